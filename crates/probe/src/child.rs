//! What one run of another program costs, by the kernel's accounts.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};

use serde::{Deserialize, Serialize};

use crate::clock;
use crate::counters::{Reading, Source};
use crate::family::{Accounts, Family, own_children};

/// A run is looked at about this many times whenever its age doubles, within the two limits below.
const LOOKS_PER_DOUBLING: u64 = 6;
const SHORTEST_PAUSE_NS: u64 = 500_000;
const LONGEST_PAUSE_NS: u64 = 5_000_000;
/// Weighing its memory may take up one part in this many of the time.
const SHARE_OF_WEIGHING: u64 = 20;
/// A run is parallel if it does several things at once for more than this share of its time.
const LEAST_PARALLEL_SHARE: f64 = 0.05;

/// How closely a run is followed.
#[derive(Clone, Copy, PartialEq)]
pub enum Watch {
    /// Not at all, so that the caller's own work stays out of any counters.
    Never,
    /// Enough to tell its own waiting from waiting for a core.
    Time,
    /// Likewise, and the memory of its processes is added up.
    TimeAndMemory,
}

/// What a run may use, in all its processes together. One that is watched is killed once it passes either.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Limits {
    /// Its time. Unless it is parallel, that leaves out its waiting for a core.
    pub time_ns: Option<u64>,
    /// Its resident memory.
    pub memory_bytes: Option<u64>,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    /// That on time.
    Time,
    /// That on memory.
    Memory,
}

/// A finished run. Its figures take in all its descendants.
pub struct Finished {
    /// How it ended.
    pub status: ExitStatus,
    /// The limit for which it was killed, if it was.
    pub killed_for: Option<Limit>,
    /// The time for which it ran on any core, in the kernel too.
    pub cpu_ns: u64,
    /// From before its start until after its end.
    pub wall_ns: u64,
    /// What it would have taken with one core to itself: its CPU time, and the time in which it slept
    /// or waited for its own input and output.
    pub own_ns: u64,
    /// Whether it would have taken longer on one core than on several.
    pub is_parallel: bool,
    /// The most memory that its processes held together.
    pub peak_rss_bytes: u64,
    /// Its CPU time, page faults and context switches.
    pub accounts: [Reading; 3],
}

/// Runs `command` to its end, and whatever it left in the background to the end of that. The caller
/// must have no other child. It should be a small process, since a child's peak resident set starts
/// from what it inherits.
pub fn run(command: &mut Command, watch: Watch, limits: Limits) -> io::Result<Finished> {
    // With a hook, the child is made by `fork`, and inherits only the caller's private pages. Without
    // one it would share the caller's memory until `exec`, and inherit the peak of all of that.
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
    // SAFETY: this option takes no pointer. It makes orphaned descendants our own children.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
    let mut seen = Seen::from(clock::now_ns(), limits);
    let first = command.spawn()?.id();
    let (mut status, mut usages) = (0, Vec::new());
    while let Some(ended) = seen.next_to_end(watch)? {
        seen.threads.extend(Accounts::of(ended).map(|accounts| (ended, accounts)));
        let (its_status, usage) = reap(ended)?;
        if ended == first {
            status = its_status;
        }
        usages.push(usage);
    }

    let ns = |time: libc::timeval| time.tv_sec * 1_000_000_000 + time.tv_usec * 1000;
    let total = |of: &dyn Fn(&libc::rusage) -> i64| usages.iter().map(of).sum::<i64>() as u64;
    let cpu_ns = total(&|it| ns(it.ru_utime) + ns(it.ru_stime));
    let accounts = [
        ("task-clock", cpu_ns),
        ("page-faults", total(&|it| it.ru_minflt + it.ru_majflt)),
        ("context-switches", total(&|it| it.ru_nvcsw + it.ru_nivcsw)),
    ];
    let largest_process = usages.iter().map(|it| it.ru_maxrss as u64 * 1024).max().unwrap_or(0);
    Ok(Finished {
        status: ExitStatus::from_raw(status),
        killed_for: seen.killed_for,
        cpu_ns,
        wall_ns: seen.wall_ns(),
        own_ns: seen.own_ns(cpu_ns, total(&|it| it.ru_nvcsw)),
        is_parallel: !seen.has_looked || seen.is_parallel_within(seen.wall_ns(), cpu_ns),
        peak_rss_bytes: largest_process.max(seen.joint_bytes),
        accounts: accounts.map(|(event, sum)| Reading::counted(event, sum, Source::Software)),
    })
}

/// What the looks at a run have shown.
#[derive(Default)]
struct Seen {
    limits: Limits,
    killed_for: Option<Limit>,
    began_ns: u64,
    last_look_ns: u64,
    ended_ns: u64,
    has_looked: bool,
    /// How long this process waited for a core before it saw the end.
    late_ns: u64,
    /// The last accounts of each thread. One that came and went between two looks is missing.
    threads: HashMap<u32, Accounts>,
    /// The time that is covered by looks at which no thread was ready to run.
    asleep_ns: u64,
    /// The part of that in which no thread ran at all, so that it was asleep from one look to the next.
    surely_asleep_ns: u64,
    /// The time that is covered by looks at which several threads were ready, or all were asleep and there were several.
    parallel_ns: u64,
    joint_bytes: u64,
    weighing_ns: u64,
}

impl Seen {
    fn from(began_ns: u64, limits: Limits) -> Self {
        Self { limits, began_ns, last_look_ns: began_ns, ..Self::default() }
    }

    /// The next child to end, until there is none left. It is not reaped, so its accounts can be read.
    fn next_to_end(&mut self, watch: Watch) -> io::Result<Option<u32>> {
        loop {
            let children = if watch == Watch::Never { Vec::new() } else { own_children() };
            let pause_ns = ((clock::now_ns() - self.began_ns) / LOOKS_PER_DOUBLING)
                .clamp(SHORTEST_PAUSE_NS, LONGEST_PAUSE_NS);
            let before = Accounts::own().filter(|_| !children.is_empty());
            let can_watch = wait_for_any_of(&children, pause_ns);
            self.has_looked |= can_watch;
            let ended = match ended_child(!can_watch) {
                Err(cause) if cause.raw_os_error() == Some(libc::ECHILD) => return Ok(None),
                ended => ended?,
            };
            if ended.is_some() {
                self.ended_ns = clock::now_ns();
                let after = before.and_then(|before| Some(Accounts::own()?.since(before)));
                self.late_ns = after.map_or(0, |accounts| accounts.delay_ns);
                return Ok(ended);
            }
            self.look_at(&children, watch);
        }
    }

    fn look_at(&mut self, children: &[u32], watch: Watch) {
        let mut family = Family::of(children);
        // A look takes a while, and can miss the moment at which one process hands over to another.
        if family.runnable != 1 {
            family = Family::of(children);
        }
        let now_ns = clock::now_ns();
        let covered_ns = now_ns - std::mem::replace(&mut self.last_look_ns, now_ns);
        let cpu_before_ns = self.cpu_so_far_ns();
        self.threads.extend(family.threads.iter().copied());
        let cpu_gain_ns = self.cpu_so_far_ns().saturating_sub(cpu_before_ns);
        if family.runnable == 0 && family.childless > 0 {
            self.asleep_ns += covered_ns;
            self.surely_asleep_ns += if cpu_gain_ns == 0 { covered_ns } else { 0 };
        }
        if family.runnable == 0 && family.childless > 1 {
            self.parallel_ns += covered_ns;
        } else if family.runnable > 1 {
            // On a busy machine, a shell and the child that it has just started may both wait long for a core.
            self.parallel_ns += covered_ns.min(cpu_gain_ns);
        }
        if watch == Watch::TimeAndMemory
            && self.weighing_ns * SHARE_OF_WEIGHING <= now_ns - self.began_ns
        {
            self.joint_bytes = self.joint_bytes.max(family.joint_bytes().unwrap_or(0));
            self.weighing_ns += clock::now_ns() - now_ns;
        }
        self.killed_for = self.killed_for.or_else(|| self.limit_passed_by(&family));
        // A process that is started while the others are being killed is met at the next look.
        if self.killed_for.is_some() {
            family.kill();
        }
    }

    fn limit_passed_by(&self, family: &Family) -> Option<Limit> {
        if self.limits.time_ns.is_some_and(|most_ns| self.time_so_far_ns() > most_ns) {
            return Some(Limit::Time);
        }
        self.limits.memory_bytes.filter(|&most| family.holds_more_than(most)).map(|_| Limit::Memory)
    }

    fn cpu_so_far_ns(&self) -> u64 {
        self.threads.values().map(|it| it.cpu_ns).sum()
    }

    /// What its time would be if it had ended at the last look.
    fn time_so_far_ns(&self) -> u64 {
        let wall_ns = self.last_look_ns - self.began_ns;
        let cpu_ns = self.cpu_so_far_ns();
        let delay_ns: u64 = self.threads.values().map(|it| it.delay_ns).sum();
        match self.is_parallel_within(wall_ns, cpu_ns) {
            true => wall_ns,
            false => wall_ns.saturating_sub(delay_ns).max(cpu_ns),
        }
    }

    fn wall_ns(&self) -> u64 {
        self.ended_ns - self.began_ns
    }

    /// `sleeps` is how often its threads gave up their cores of their own accord, as each does at its end.
    fn own_ns(&self, cpu_ns: u64, sleeps: u64) -> u64 {
        if !self.has_looked || self.threads.is_empty() {
            return self.wall_ns();
        }
        let delay_ns = self.late_ns + self.threads.values().map(|it| it.delay_ns).sum::<u64>();
        let unexplained_ns = self.wall_ns().saturating_sub(cpu_ns + delay_ns);
        // The delays of a thread that was never seen are not known. So if there was any such thread,
        // only as much is put down to sleep as the looks bear out.
        let seen_cpu_ns = self.cpu_so_far_ns();
        let is_alone = self.threads.len() == 1 && seen_cpu_ns + SHORTEST_PAUSE_NS / 2 >= cpu_ns;
        let most_sleep_ns = match is_alone {
            // A sleep that no look has met was shorter than the pause between two of them.
            true if self.asleep_ns == 0 => sleeps.saturating_sub(1) * LONGEST_PAUSE_NS,
            true => u64::MAX,
            false => 2 * self.asleep_ns,
        };
        // Two processes can wait for a core at once, and their delays then explain away too much.
        cpu_ns + unexplained_ns.min(most_sleep_ns).max(self.surely_asleep_ns)
    }

    fn is_parallel_within(&self, wall_ns: u64, cpu_ns: u64) -> bool {
        // Two processes overlap for a moment whenever one starts another.
        let least_ns = (wall_ns as f64 * LEAST_PARALLEL_SHARE) as u64 + 2 * SHORTEST_PAUSE_NS;
        self.parallel_ns > least_ns || cpu_ns > wall_ns + least_ns
    }
}

/// Waits until one of `children` has ended, or for `pause_ns`. Returns `false` at once if this kernel
/// cannot do that.
fn wait_for_any_of(children: &[u32], pause_ns: u64) -> bool {
    let mut handles = Vec::new();
    for &child in children {
        // SAFETY: the call takes no pointer.
        let handle = unsafe { libc::syscall(libc::SYS_pidfd_open, child, 0) };
        if handle >= 0 {
            // SAFETY: the descriptor is new, and nothing else owns it.
            handles.push(unsafe { OwnedFd::from_raw_fd(handle as i32) });
        }
    }
    let to_poll = |handle: &OwnedFd| libc::pollfd {
        fd: handle.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    let mut polled: Vec<_> = handles.iter().map(to_poll).collect();
    if polled.is_empty() {
        return false;
    }
    let pause = libc::timespec { tv_sec: 0, tv_nsec: pause_ns as i64 };
    // SAFETY: the pointers are to `polled.len()` live entries, and to one live `timespec`.
    unsafe {
        libc::ppoll(polled.as_mut_ptr(), polled.len() as libc::nfds_t, &pause, std::ptr::null())
    };
    true
}

/// A child that has ended. If it `may_block`, this waits for one.
fn ended_child(may_block: bool) -> io::Result<Option<u32>> {
    let options = libc::WEXITED | libc::WNOWAIT | if may_block { 0 } else { libc::WNOHANG };
    // SAFETY: `siginfo_t` is plain integers, so zeroes are valid.
    let mut info = unsafe { std::mem::zeroed::<libc::siginfo_t>() };
    // SAFETY: the pointer is to a live value of the type that the call writes.
    if unsafe { libc::waitid(libc::P_ALL, 0, &mut info, options) } == -1 {
        let error = io::Error::last_os_error();
        return if error.kind() == io::ErrorKind::Interrupted { Ok(None) } else { Err(error) };
    }
    // SAFETY: the call has either filled in this field, or left it at zero.
    Ok(Some(unsafe { info.si_pid() } as u32).filter(|&child| child != 0))
}

/// The status and the accounts of a `child` that has ended.
fn reap(child: u32) -> io::Result<(libc::c_int, libc::rusage)> {
    // SAFETY: `rusage` is plain integers, so zeroes are valid.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live values of the types that the call writes.
    match unsafe { libc::wait4(child as libc::pid_t, &mut status, 0, &mut usage) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok((status, usage)),
    }
}
