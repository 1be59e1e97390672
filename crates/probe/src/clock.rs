//! Clocks that time adjustments do not bend.
#![allow(unsafe_code)]

/// Nanoseconds since an arbitrary moment, from `CLOCK_MONOTONIC_RAW`, which NTP does not slew.
#[inline]
pub fn now_ns() -> u64 {
    read(libc::CLOCK_MONOTONIC_RAW).or_else(|| read(libc::CLOCK_MONOTONIC)).unwrap_or_default()
}

/// The CPU time of all threads of this process, those that have ended included.
pub fn process_cpu_ns() -> Option<u64> {
    read(libc::CLOCK_PROCESS_CPUTIME_ID)
}

pub(crate) fn thread_cpu_ns() -> Option<u64> {
    read(libc::CLOCK_THREAD_CPUTIME_ID)
}

#[inline]
fn read(clock: libc::clockid_t) -> Option<u64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the one `timespec` that the call writes.
    let status = unsafe { libc::clock_gettime(clock, &mut time) };
    (status == 0).then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_clock_counts_nanoseconds() {
        let start = super::now_ns();
        std::thread::sleep(std::time::Duration::from_millis(20));
        assert!((15_000_000..15_000_000_000).contains(&(super::now_ns() - start)));
    }
}
