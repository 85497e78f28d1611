//! Keeps a decoder that panics on one strange file from taking the other files with it.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::{Diagnostic, Result};

/// Runs `work`, and turns a panic into the error `internal` in `file`.
pub fn catch_panic<T>(file: impl Display, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let owned = panic.downcast_ref::<String>().map(String::as_str);
        let reason = owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        Err(Diagnostic::error("internal", format!("the compiler failed on this file: {reason}"))
            .in_file(file)
            .with_help("this is a bug; please report it, with the file"))
    })
}
