//! What one run of another program costs, by the kernel's accounts.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use crate::clock;
use crate::counters::{Reading, Source};

/// A finished run. Its figures take in the descendants that it waited for.
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// From before its start until after its end.
    pub wall_ns: u64,
    /// The greatest resident set that any one of its processes had.
    pub peak_rss_bytes: u64,
    /// Its CPU time, page faults and context switches.
    pub accounts: [Reading; 3],
}

/// Runs `command` to its end. The caller should be a small process, since a child's peak resident
/// set starts from what it inherits.
pub fn run(command: &mut Command) -> io::Result<Finished> {
    // With a hook, the child is made by `fork`, and inherits only the caller's private pages. Without
    // one it would share the caller's memory until `exec`, and inherit the peak of all of that.
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
    let began_ns = clock::now_ns();
    let pid = command.spawn()?.id() as libc::pid_t;
    // SAFETY: `rusage` is plain integers, so zeroes are valid.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live values of the types that the call writes.
    while unsafe { libc::wait4(pid, &mut status, 0, &mut usage) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let wall_ns = clock::now_ns() - began_ns;

    let ns = |time: libc::timeval| time.tv_sec * 1_000_000_000 + time.tv_usec * 1000;
    let accounts = [
        ("task-clock", ns(usage.ru_utime) + ns(usage.ru_stime)),
        ("page-faults", usage.ru_minflt + usage.ru_majflt),
        ("context-switches", usage.ru_nvcsw + usage.ru_nivcsw),
    ];
    Ok(Finished {
        status: ExitStatus::from_raw(status),
        wall_ns,
        peak_rss_bytes: usage.ru_maxrss as u64 * 1024,
        accounts: accounts
            .map(|(event, sum)| Reading::counted(event, sum as u64, Source::Software)),
    })
}
