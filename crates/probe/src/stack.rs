//! How deep a piece of work goes into the call stack.
//!
//! The stack is painted first, and afterwards the paint is searched for the deepest mark.

use std::fs::File;
use std::hint::black_box;
use std::os::unix::fs::FileExt;

const PAINT: u8 = 0xa5;
const PAINTED_BYTES: usize = 256 << 10;
/// A frame may leave gaps, so only this much whole paint shows that the work went no deeper.
const MARGIN_BYTES: usize = 32 << 10;

/// Runs `work`, and gives the bytes of this thread's stack that it used, if those are under 224 KiB.
pub fn depth_of<T>(work: impl FnOnce() -> T) -> (T, Option<u64>) {
    // Rust may not read frames that have returned, but the kernel may.
    let (memory, mut afterwards) = (File::open("/proc/self/mem"), vec![0; PAINTED_BYTES]);
    let bottom = paint();
    let result = in_own_frame(work);
    let read = memory.and_then(|memory| memory.read_exact_at(&mut afterwards, bottom));
    let untouched = afterwards.iter().take_while(|&&byte| byte == PAINT).count();
    let is_known = read.is_ok() && untouched >= MARGIN_BYTES;
    (result, is_known.then_some((PAINTED_BYTES - untouched) as u64))
}

/// Returns the lowest address that it painted.
#[inline(never)]
fn paint() -> u64 {
    let mut frame = [PAINT; PAINTED_BYTES];
    black_box(&mut frame).as_ptr().addr() as u64
}

#[inline(never)]
fn in_own_frame<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth_with<const BYTES: usize>() -> Option<u64> {
        depth_of(|| _ = black_box(&mut [0_u8; BYTES])).1
    }

    #[test]
    fn a_frame_of_known_size_is_measured_and_a_huge_one_is_unknown() {
        let depth = depth_with::<50_000>().unwrap();
        assert!((49_500..51_000).contains(&depth), "{depth}");
        assert!(depth_with::<0>().unwrap() < 2000);
        assert_eq!(depth_with::<300_000>(), None);
    }
}
