//! A private X server, to run programs in real windows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::process::{Command, Stdio};

use crate::{Picture, Running, eventually};

/// An Xvfb screen without a window manager. Its methods panic if a program is missing.
#[derive(Debug)]
pub struct Display {
    name: String,
    width: u32,
    height: u32,
    _server: Running,
    /// Where the server keeps the screen, as an XWD file.
    folder: tempfile::TempDir,
}

impl Display {
    /// Starts a screen of this size.
    pub fn new(width: u32, height: u32) -> Self {
        let (mut command, folder) =
            (Command::new("Xvfb"), tempfile::tempdir().expect("a folder can be made"));
        command.arg("-fbdir").arg(folder.path());
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-nocursor",
            "-noreset",
            "-screen",
            "0",
        ]);
        command.arg(format!("{width}x{height}x24")).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut server, mut number) =
            (Running(command.spawn().expect("Xvfb starts")), String::new());
        let output = server.0.stdout.as_mut().expect("it is piped");
        BufReader::new(output).read_line(&mut number).expect("Xvfb names its display");
        assert!(!number.is_empty(), "Xvfb ended without making a display");
        Self { name: format!(":{}", number.trim()), width, height, _server: server, folder }
    }

    /// Has a command open its windows here.
    pub fn admit<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("DISPLAY", &self.name)
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET")
    }

    /// Starts a program, and gives its window the focus once it has a title with these words.
    pub fn open(&self, command: &mut Command, title: &str) -> Running {
        let program = Running(self.admit(command).spawn().expect("the program starts"));
        let window = self.await_title(title);
        self.xdotool(&format!("windowfocus --sync {window}"));
        program
    }

    /// Waits for a window whose title matches a regular expression, and gives its number.
    #[track_caller]
    pub fn await_title(&self, pattern: &str) -> String {
        eventually(pattern, || {
            let found = self.run_xdotool(["search", "--onlyvisible", "--name", pattern]);
            String::from_utf8_lossy(&found).lines().next().map(Into::into)
        })
    }

    /// Runs `xdotool`, to press keys, move the mouse or size a window.
    pub fn xdotool(&self, words: &str) {
        self.run_xdotool(words.split(' '));
    }

    /// The whole screen.
    pub fn screenshot(&self) -> Picture {
        self.rows(0..self.height)
    }

    /// Some rows of the screen. This is quick enough to time a program by.
    pub fn rows(&self, rows: Range<u32>) -> Picture {
        let read = || {
            let mut file = File::open(self.folder.path().join("Xvfb_screen0"))?;
            let mut bytes = vec![0; 4 * self.width as usize * rows.len()];
            file.seek(SeekFrom::End(
                -4 * i64::from(self.width) * i64::from(self.height - rows.start),
            ))?;
            file.read_exact(&mut bytes).map(|()| bytes)
        };
        let bytes = read().expect("the screen is readable");
        let pixels =
            bytes.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue, 255]);
        Picture { width: self.width, pixels: pixels.collect() }
    }

    /// Waits for a screenshot that is `wanted`.
    #[track_caller]
    pub fn await_picture(&self, what: &str, wanted: impl Fn(&Picture) -> bool) -> Picture {
        eventually(what, || Some(self.screenshot()).filter(&wanted))
    }

    fn run_xdotool<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
        self.admit(Command::new("xdotool").args(arguments)).output().expect("xdotool starts").stdout
    }
}
