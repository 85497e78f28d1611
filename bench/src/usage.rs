//! What a running process uses, where Linux's `/proc` tells.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use cna_testkit::Running;

pub struct Usage(PathBuf);

impl Usage {
    pub fn of(process: &Running) -> Self {
        Self(format!("/proc/{}", process.0.id()).into())
    }

    /// How long its threads have run.
    pub fn processor_time(&self) -> Option<Duration> {
        let threads = fs::read_dir(self.0.join("task")).ok()?;
        let times = threads.map(|thread| {
            let figures = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            let nanoseconds = figures.split(' ').next()?.parse().ok()?;
            Some(Duration::from_nanos(nanoseconds))
        });
        times.sum()
    }

    /// The most bytes that have been resident.
    pub fn peak_memory(&self) -> Option<u64> {
        let status = fs::read_to_string(self.0.join("status")).ok()?;
        let (_, rest) = status.split_once("VmHWM:")?;
        Some(rest.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
    }

    /// Its open files and threads.
    pub fn handles(&self) -> Option<usize> {
        let count = |folder| Some(fs::read_dir(self.0.join(folder)).ok()?.count());
        Some(count("fd")? + count("task")?)
    }
}
