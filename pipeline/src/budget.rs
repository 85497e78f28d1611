//! Bounds the memory of the assets that are being built at once.

use std::sync::Mutex;
use std::time::Duration;

/// Bytes that running jobs share. A job that alone needs more than all of them runs by itself.
pub(crate) struct Budget {
    limit: u64,
    usage: Mutex<Usage>,
}

#[derive(Default)]
struct Usage {
    bytes: u64,
    /// Jobs that hold bytes and are not waiting, and so will give them back.
    running: usize,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, usage: Mutex::default() }
    }

    pub fn share(&self) -> Share<'_> {
        Share { budget: self, bytes: 0 }
    }

    fn usage(&self) -> std::sync::MutexGuard<'_, Usage> {
        self.usage.lock().expect("nothing panics under this lock")
    }
}

/// One job's part of a [`Budget`], given back when dropped.
pub(crate) struct Share<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Share<'_> {
    /// Takes `bytes` more. Until they fit, this thread helps the jobs that hold them.
    pub fn grow(&mut self, bytes: u64) {
        let bytes = bytes.clamp(1, self.budget.limit);
        let mut usage = self.budget.usage();
        usage.running -= usize::from(self.bytes > 0);
        while usage.bytes + bytes > self.budget.limit && usage.running > 0 {
            drop(usage);
            if rayon::yield_now() != Some(rayon::Yield::Executed) {
                std::thread::sleep(Duration::from_micros(200));
            }
            usage = self.budget.usage();
        }
        usage.bytes += bytes;
        usage.running += 1;
        self.bytes += bytes;
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        if self.bytes > 0 {
            let mut usage = self.budget.usage();
            usage.bytes -= self.bytes;
            usage.running -= 1;
        }
    }
}
