//! Telling Callgrind from inside the program what to count.
//!
//! A client request is a run of instructions that does nothing on a processor and that Valgrind
//! recognises. Instrumentation is one switch for the process, and throwing it discards all
//! translated code, so it is thrown once. Collection is a cheap switch on each thread, and starts
//! on, which is how threads spawned by the work come to be counted.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::sync::Once;

const CALLGRIND: usize = (b'C' as usize) << 24 | (b'T' as usize) << 16;
const ZERO_STATS: usize = CALLGRIND + 1;
const TOGGLE_COLLECT: usize = CALLGRIND + 2;
const START_INSTRUMENTATION: usize = CALLGRIND + 4;

static INSTRUMENTATION: Once = Once::new();

thread_local! {
    static IS_COLLECTING: Cell<bool> = const { Cell::new(true) };
}

/// Starts or resumes counting on this thread. Any other thread that runs from now on is counted
/// until it ends. Outside Callgrind this does nothing.
#[inline]
pub fn start_collecting() {
    INSTRUMENTATION.call_once(|| request(START_INSTRUMENTATION));
    if !IS_COLLECTING.replace(true) {
        request(TOGGLE_COLLECT);
    }
}

/// Pauses counting on this thread. The modelled caches go on following the program.
#[inline]
pub fn stop_collecting() {
    if INSTRUMENTATION.is_completed() && IS_COLLECTING.replace(false) {
        request(TOGGLE_COLLECT);
    }
}

/// Forgets what has been counted so far, on every thread. The modelled caches and the branch
/// predictor stay as they are, so the work up to here has warmed them.
#[inline]
pub fn discard_collected() {
    request(ZERO_STATS);
}

#[inline]
fn request(code: usize) {
    let arguments = [code, 0, 0, 0, 0, 0];
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the rotations add up to two full turns and the exchange is of a register with itself.
    // Valgrind reads the six words and writes rdx.
    unsafe {
        std::arch::asm!(
            "rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") arguments.as_ptr(), inout("rdx") 0_usize => _, options(nostack),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the rotations add up to two full turns and the `orr` is of a register with itself.
    // Valgrind reads the six words and writes x3.
    unsafe {
        std::arch::asm!(
            "ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61",
            "orr x10, x10, x10",
            in("x4") arguments.as_ptr(), inout("x3") 0_usize => _, options(nostack),
        );
    }
}
