//! Runs FFmpeg, for the codecs that no library provides.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::thread::JoinHandle;

/// How much of FFmpeg's complaints is kept.
const MAX_LOG_LEN: u64 = 1000;

/// A running FFmpeg. Dropping it ends the process.
pub struct Ffmpeg {
    child: Child,
    log: Option<JoinHandle<Vec<u8>>>,
}

impl Ffmpeg {
    /// A command to add arguments to.
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        // FFREPORT would make it write a log into the working directory.
        command.env_remove("FFREPORT").args(["-nostdin", "-loglevel", "error"]);
        command
    }

    /// The argument for a file, which cannot be taken for an option or for another protocol.
    pub fn file_argument(path: impl AsRef<Path>) -> OsString {
        [OsStr::new("file:"), path.as_ref().as_os_str()].into_iter().collect()
    }

    /// Has `command` read a file. Naming the demuxer keeps FFmpeg from treating the file as a
    /// playlist and opening what it lists.
    pub fn read_from(command: &mut Command, demuxer: &str, path: impl AsRef<Path>) {
        command
            .args(["-protocol_whitelist", "file", "-f", demuxer, "-i"])
            .arg(Self::file_argument(path));
    }

    /// Starts `command` with pipes for its input and output.
    pub fn start(command: &mut Command) -> io::Result<(Self, ChildStdin)> {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command
            .spawn()
            .map_err(|error| io::Error::new(error.kind(), format!("cannot run ffmpeg: {error}")))?;
        let (input, mut errors) =
            child.stdin.take().zip(child.stderr.take()).expect("both are piped");
        let log = std::thread::spawn(move || {
            // The rest is drained, or FFmpeg would stop when the pipe is full.
            let mut log = Vec::new();
            let _ = (&mut errors).take(MAX_LOG_LEN).read_to_end(&mut log);
            let _ = io::copy(&mut errors, &mut io::sink());
            log
        });
        Ok((Self { child, log: Some(log) }, input))
    }

    /// Waits for it to end, and gives its own words if it failed.
    pub fn finish(&mut self) -> io::Result<()> {
        if self.child.wait()?.success() {
            return Ok(());
        }
        Err(io::Error::other(format!("FFmpeg failed: {}", self.complaints())))
    }

    /// The errors that it printed, once it has ended. It passes over some, such as a file cut short.
    pub fn complaints(&mut self) -> String {
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        String::from_utf8_lossy(&log).lines().collect::<Vec<_>>().join("; ")
    }
}

/// Reads its output. The end comes only if it succeeded.
impl Read for Ffmpeg {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.child.stdout.as_mut().expect("it is piped").read(buffer)? {
            0 if !buffer.is_empty() => self.finish().map(|()| 0),
            len => Ok(len),
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // Both do nothing if it has already been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
