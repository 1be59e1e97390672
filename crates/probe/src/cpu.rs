//! Which cores a process may run on.
#![allow(unsafe_code)]

use std::{fs, io};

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

/// Confines every thread of the process `pid`, and those it starts later, to `cores`.
/// A `pid` of 0 means the calling thread alone.
pub fn pin(pid: u32, cores: &[usize]) -> io::Result<()> {
    let mut mask: Mask = [0; _];
    for &core in cores {
        let no_such_core =
            || io::Error::new(io::ErrorKind::InvalidInput, format!("there is no core {core}"));
        *mask.get_mut(core / WORD_BITS).ok_or_else(no_such_core)? |= 1 << (core % WORD_BITS);
    }
    pin_thread(pid, &mask)?;
    for thread in threads_of(pid).filter(|&thread| thread != pid) {
        match pin_thread(thread, &mask) {
            Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {} // It has just ended.
            outcome => outcome?,
        }
    }
    Ok(())
}

fn threads_of(pid: u32) -> impl Iterator<Item = u32> {
    let entries = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn pin_thread(thread: u32, mask: &Mask) -> io::Result<()> {
    // SAFETY: the kernel reads at most the given size from `mask`.
    match unsafe { libc::sched_setaffinity(thread as _, size_of::<Mask>(), mask.as_ptr().cast()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pinned_thread_is_allowed_that_core_alone() {
        let last = *allowed().last().unwrap();
        let seen = std::thread::spawn(move || pin(0, &[last]).map(|()| allowed()));
        assert_eq!(seen.join().unwrap().unwrap(), [last]);
    }

    #[test]
    fn impossible_sets_are_errors() {
        assert!(pin(0, &[]).is_err());
        assert_eq!(pin(0, &[9000]).unwrap_err().to_string(), "there is no core 9000");
    }
}
