//! Ending with a reason and an exit status when the system refuses memory.
//!
//! Rust aborts the program at a failed allocation, and stable Rust has no hook before that. So the
//! allocator itself ends the program. Solvers with large tables keep within the limits that they can
//! see, and this is for everything else, such as a large file under `ulimit -v`.
#![allow(unsafe_code, reason = "an allocator, which writes without allocating")]

use std::alloc::{GlobalAlloc, Layout};
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::{FromRawFd, RawFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tourlab_runner::Allocator;

use crate::args::Format;
use crate::exit::Exit;

const REASON: &str = "it ran out of memory; a limit such as ulimit -v may be the cause";
const STDOUT: RawFd = 1;
const STDERR: RawFd = 2;

static ANSWER_FORMAT: OnceLock<Format> = OnceLock::new();
static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// From now on, running out of memory is the answer `gave-up` in this format, and not a failure.
pub fn gives_up_as(format: Format) {
    ANSWER_FORMAT.get_or_init(|| format);
}

/// The counting allocator, which ends the program where it would return nothing.
pub struct EndingAllocator;

// SAFETY: every call goes to another allocator unchanged, and `or_end` neither allocates nor unwinds.
unsafe impl GlobalAlloc for EndingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        or_end(unsafe { Allocator.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        or_end(unsafe { Allocator.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        or_end(unsafe { Allocator.realloc(block, layout, new_size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { Allocator.dealloc(block, layout) }
    }
}

#[inline]
fn or_end(block: *mut u8) -> *mut u8 {
    if block.is_null() { end() } else { block }
}

#[cold]
fn end() -> ! {
    // Several threads may be refused at once. The first speaks, and the others wait for the exit.
    if IS_ENDING.swap(true, Relaxed) {
        loop {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
    }
    let (stream, [before, after], exit) = match ANSWER_FORMAT.get() {
        Some(Format::Text) => (STDOUT, ["gave-up: ", "\n"], Exit::GaveUp),
        Some(Format::Json) => {
            (STDOUT, [r#"{"status":"gave-up","reason":""#, "\"}\n"], Exit::GaveUp)
        }
        None => (STDERR, ["error: ", "\n"], Exit::Failure),
    };
    // The standard library's streams take a lock that may be held, and allocate their buffers.
    // SAFETY: the standard streams stay open while the program runs, and this never closes one.
    let mut stream = ManuallyDrop::new(unsafe { File::from_raw_fd(stream) });
    let _ = write!(stream, "{before}{REASON}{after}");
    std::process::exit(exit as i32)
}
