//! How much memory reading and writing ask for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cna_formats::{Compression, Header, SurfaceFormat, Value, Vector3, Xnb, xnb};

use crate::{file_of, texture};

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static COUNTING: Counting = Counting;

#[allow(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call is passed unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size());
        // SAFETY: the caller keeps the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The result of `work`, and all the bytes that it allocated on this thread.
pub fn allocated<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = ALLOCATED.get();
    (work(), ALLOCATED.get() - before)
}

#[test]
fn large_arrays_are_copied_once_when_read_and_never_when_written() {
    const LEN: usize = 3 << 20;
    for root in [
        texture(SurfaceFormat::Color, 1024, 768).into(),
        Value::list(vec![Vector3::default(); LEN / 12]),
    ] {
        let file = file_of(root.clone(), Compression::None);
        let (read, reading) = allocated(|| xnb::read(&file).unwrap());
        assert!((LEN..LEN + 8192).contains(&reading), "{reading}");
        let xnb = Xnb::new(Header::default(), read.root);
        let ((), writing) =
            allocated(|| cna_writers::xnb::write(&xnb, &mut std::io::sink()).unwrap());
        assert!(writing < 8192, "{writing}");
    }
}
