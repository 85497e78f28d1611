//! Renames and deletes files that other programs may have open.
//!
//! Windows refuses both while a game or a virus scanner reads the file, which seldom takes long.

use std::time::Duration;
use std::{fs, io};

use camino::Utf8Path;

use crate::Diagnostic;

/// The pauses between tries double from a millisecond, to half a second in all.
const RETRIES: u32 = 9;

pub(crate) fn rename(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

pub(crate) fn remove(file: &Utf8Path) -> io::Result<()> {
    patiently(|| fs::remove_file(file))
}

/// The error "cannot `verb` `path`", with a remedy if another program may be the cause.
pub(crate) fn failure(verb: &str, path: &Utf8Path, error: &io::Error) -> Diagnostic {
    let failure = Diagnostic::io(verb, path, error);
    match may_be_open(error) {
        true => failure.with_help("close the program that has it open, or make it writable"),
        false => failure,
    }
}

fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for retry in 0..RETRIES {
        match attempt() {
            Err(error) if may_be_open(&error) => {
                std::thread::sleep(Duration::from_millis(1 << retry));
            }
            result => return result,
        }
    }
    attempt()
}

fn may_be_open(error: &io::Error) -> bool {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}
