//! Running other programs, and waiting for things.

use std::process::{Child, Command};
use std::time::{Duration, Instant};

/// How long to wait for something before a test fails. It says nothing about speed.
const PATIENCE: Duration = Duration::from_secs(60);

/// A program that is killed when this is dropped.
#[derive(Debug)]
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// Asks until there is an answer, and panics with `what` if none comes.
#[track_caller]
pub fn eventually<T>(what: &str, mut ask: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = ask() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Runs FFmpeg with the arguments that `add` gives it, and returns what it prints.
///
/// # Panics
/// If it is missing or fails.
#[track_caller]
pub fn ffmpeg(add: impl FnOnce(&mut Command) -> &mut Command) -> Vec<u8> {
    let mut command = Command::new("ffmpeg");
    let output = add(command.args(["-nostdin", "-v", "error", "-y"])).output();
    let output = output.expect("FFmpeg is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
