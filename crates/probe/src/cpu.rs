//! Which cores a process may run on.
#![allow(unsafe_code)]

use libc::c_ulong;

const MAX_CORES: usize = 8192;
const WORD_BITS: usize = c_ulong::BITS as usize;
type Mask = [c_ulong; MAX_CORES / WORD_BITS];

/// The cores that the calling thread may run on, in ascending order. Never empty.
pub fn allowed() -> Vec<usize> {
    let mut mask: Mask = [0; _];
    // SAFETY: the kernel writes at most the given size into `mask`.
    let status = unsafe { libc::sched_getaffinity(0, size_of::<Mask>(), mask.as_mut_ptr().cast()) };
    if status != 0 {
        return (0..std::thread::available_parallelism().map_or(1, usize::from)).collect();
    }
    (0..MAX_CORES).filter(|core| mask[core / WORD_BITS] >> (core % WORD_BITS) & 1 == 1).collect()
}
