//! What one run of another program costs, by the kernel's accounts.
#![allow(unsafe_code)]

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use crate::clock;
use crate::counters::{Reading, Source};

/// A finished run. Its figures take in all its descendants.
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

/// Runs `command` to its end, and whatever it left in the background to the end of that. The caller
/// must have no other child. It should be a small process, since a child's peak resident set starts
/// from what it inherits.
pub fn run(command: &mut Command) -> io::Result<Finished> {
    // With a hook, the child is made by `fork`, and inherits only the caller's private pages. Without
    // one it would share the caller's memory until `exec`, and inherit the peak of all of that.
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
    // SAFETY: this option takes no pointer. It makes orphaned descendants our own children.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
    let began_ns = clock::now_ns();
    let pid = command.spawn()?.id() as libc::pid_t;
    let (mut status, mut usages) = (0, Vec::new());
    while let Some((ended, its_status, usage)) = wait_for_any()? {
        if ended == pid {
            status = its_status;
        }
        usages.push(usage);
    }
    let wall_ns = clock::now_ns() - began_ns;

    let ns = |time: libc::timeval| time.tv_sec * 1_000_000_000 + time.tv_usec * 1000;
    let total = |of: &dyn Fn(&libc::rusage) -> i64| usages.iter().map(of).sum::<i64>();
    let accounts = [
        ("task-clock", total(&|it| ns(it.ru_utime) + ns(it.ru_stime))),
        ("page-faults", total(&|it| it.ru_minflt + it.ru_majflt)),
        ("context-switches", total(&|it| it.ru_nvcsw + it.ru_nivcsw)),
    ];
    Ok(Finished {
        status: ExitStatus::from_raw(status),
        wall_ns,
        peak_rss_bytes: usages.iter().map(|it| it.ru_maxrss as u64 * 1024).max().unwrap_or(0),
        accounts: accounts
            .map(|(event, sum)| Reading::counted(event, sum as u64, Source::Software)),
    })
}

/// The next child to end, with its status and its accounts, until there is none left.
fn wait_for_any() -> io::Result<Option<(libc::pid_t, libc::c_int, libc::rusage)>> {
    // SAFETY: `rusage` is plain integers, so zeroes are valid.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    loop {
        // SAFETY: both pointers are to live values of the types that the call writes.
        let pid = unsafe { libc::wait4(-1, &mut status, 0, &mut usage) };
        match io::Error::last_os_error() {
            _ if pid > 0 => return Ok(Some((pid, status, usage))),
            error if error.raw_os_error() == Some(libc::ECHILD) => return Ok(None),
            error if error.kind() == io::ErrorKind::Interrupted => {}
            error => return Err(error),
        }
    }
}
