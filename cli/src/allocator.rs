//! The program's memory.
#![allow(unsafe_code, reason = "an allocator is a foreign interface, and so is the kernel")]

use std::alloc::{GlobalAlloc, Layout};

use mimalloc::MiMalloc;

/// The allocator that `cna-content` has, for a program of your own to name as its
/// `#[global_allocator]`.
///
/// It is mimalloc, which keeps freed memory for the next asset, where the system's allocator would
/// fault it in anew. On Linux, large blocks get huge pages. That saves a third of the time of a
/// large asset, while a small build would spend a tenth of its time clearing them.
pub struct Allocator;

// SAFETY: every call goes to mimalloc unchanged, and advice does not change what memory holds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        advised(unsafe { MiMalloc.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        advised(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, len: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        advised(unsafe { MiMalloc.realloc(block, layout, len) }, len)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}

#[cfg(target_os = "linux")]
#[inline]
fn advised(block: *mut u8, len: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    if len >= HUGE_PAGE && !block.is_null() {
        let start = block.map_addr(|it| it / HUGE_PAGE * HUGE_PAGE);
        let end = (block.addr() + len).next_multiple_of(HUGE_PAGE);
        // SAFETY: neither call reads or writes memory. If one fails, pages stay small.
        unsafe {
            // mimalloc's `no_thp` has turned them off for the whole process.
            libc::prctl(libc::PR_SET_THP_DISABLE, 0_usize, 0_usize, 0_usize, 0_usize);
            libc::madvise(start.cast(), end - start.addr(), libc::MADV_HUGEPAGE);
        }
    }
    block
}

#[cfg(not(target_os = "linux"))]
fn advised(block: *mut u8, _len: usize) -> *mut u8 {
    block
}
