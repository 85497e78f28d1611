//! A temporary working directory, with a `Content` folder, in which the program is run.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use cna_formats::{Texture2D, Value, Xnb};
use cna_testkit::{files_below, write_file};
use serde_json::Value as Json;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_cna-content");

pub struct Studio(tempfile::TempDir);

impl Studio {
    pub fn new() -> Self {
        let studio = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(studio.path("Content")).unwrap();
        studio
    }

    /// A studio with a different small picture at each of these paths in `Content`.
    pub fn with_pictures(names: &[&str]) -> Self {
        let studio = Self::new();
        names.iter().zip(0..).for_each(|(name, seed)| studio.write(name, noise(8, seed)));
        studio
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn source(&self, name: &str) -> PathBuf {
        self.path("Content").join(name)
    }

    pub fn output(&self, name: &str) -> PathBuf {
        self.source("bin").join(name)
    }

    /// Writes a file in `Content`.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        write_file(self.source(name), contents);
    }

    pub fn delete(&self, name: &str) {
        std::fs::remove_file(self.source(name)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        std::fs::create_dir_all(self.source(to).parent().unwrap()).unwrap();
        std::fs::rename(self.source(from), self.source(to)).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(self.path("")).env_remove("CNA_CONTENT_CACHE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs `build --json` with these further arguments.
    pub fn try_build(&self, arguments: &[&str]) -> Run {
        self.run(&[&["build", "--json"], arguments].concat())
    }

    /// Like [`try_build`](Self::try_build), for a build that must succeed.
    pub fn build(&self, arguments: &[&str]) -> Run {
        self.try_build(arguments).succeeded()
    }

    pub fn outputs(&self) -> Vec<String> {
        contents(&self.output("")).into_keys().collect()
    }

    pub fn asset(&self, name: &str) -> Value {
        read_xnb(&self.output(&format!("{name}.xnb"))).root
    }

    pub fn texture(&self, name: &str) -> Texture2D {
        self.asset(name).try_into().unwrap()
    }
}

pub fn read_xnb(path: &Path) -> Xnb {
    cna_formats::xnb::read(&std::fs::read(path).unwrap()).unwrap()
}

/// Every file below `folder` but the build's state, by its path from there.
pub fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = if folder.exists() { files_below(folder) } else { Vec::new() };
    let named = files.into_iter().map(|file| {
        (file.strip_prefix(folder).unwrap().to_str().unwrap().replace('\\', "/"), file)
    });
    let outputs = named.filter(|(name, _)| !name.starts_with(".cna-content"));
    outputs.map(|(name, file)| (name, std::fs::read(file).unwrap())).collect()
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the program is installed");
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts the exit status, and that standard error has each of `phrases`.
    #[track_caller]
    pub fn assert(&self, status: i32, phrases: &[&str]) {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in:\n{}", self.stderr);
        }
    }

    pub fn events(&self, kind: &str) -> Vec<Json> {
        let events = self.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
        events.filter(|event| event["event"] == kind).collect()
    }

    /// One field of every event of a kind, sorted.
    pub fn each(&self, kind: &str, field: &str) -> Vec<String> {
        let mut values: Vec<_> = self
            .events(kind)
            .iter()
            .map(|event| event[field].as_str().unwrap().to_owned())
            .collect();
        values.sort();
        values
    }

    pub fn built(&self) -> Vec<String> {
        self.each("built", "source")
    }

    pub fn codes(&self) -> Vec<String> {
        self.each("diagnostic", "code")
    }

    pub fn summary(&self) -> Json {
        self.events("summary").pop().unwrap()
    }
}

pub fn encoded(
    format: image::ImageFormat,
    width: u32,
    height: u32,
    mut pixel: impl FnMut(u32, u32) -> [u8; 4],
) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image::RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into())
        .write_to(&mut file, format)
        .unwrap();
    file.into_inner()
}

pub fn png(width: u32, height: u32, pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    encoded(image::ImageFormat::Png, width, height, pixel)
}

/// A square PNG of opaque noise.
pub fn noise(side: u32, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    png(side, side, |_, _| [random.u8(..), random.u8(..), random.u8(..), 255])
}

/// The peak signal-to-noise ratio, in decibels, of the chosen channels of two RGBA images.
pub fn psnr(ours: &[u8], expected: &[u8], channels: std::ops::Range<usize>) -> f64 {
    assert_eq!(ours.len(), expected.len());
    let chosen =
        ours.iter().zip(expected).enumerate().filter(|(index, _)| channels.contains(&(index % 4)));
    let squares: f64 = chosen.map(|(_, (&a, &b))| f64::from(a.abs_diff(b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * (ours.len() / 4 * channels.len()) as f64 / squares).log10()
}

/// The largest difference between two runs of bytes.
pub fn worst_difference(ours: &[u8], expected: &[u8]) -> u8 {
    assert_eq!(ours.len(), expected.len());
    ours.iter().zip(expected).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
