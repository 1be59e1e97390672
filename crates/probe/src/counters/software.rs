//! Events from the kernel's own accounts, which need neither a PMU nor permission.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Reading, Source};
use crate::{Gap, clock};

/// How far a running total grew over all windows.
#[derive(Default)]
pub(super) struct Growth {
    at_start: AtomicU64,
    sum: AtomicU64,
}

impl Growth {
    fn mark(&self, on: bool, total: u64) {
        if on {
            self.at_start.store(total, Relaxed);
        } else {
            self.sum.fetch_add(total.saturating_sub(self.at_start.load(Relaxed)), Relaxed);
        }
    }
}

#[derive(Default)]
pub(super) struct Accounts {
    cpu_ns: Growth,
    page_faults: Growth,
    context_switches: Growth,
}

impl Accounts {
    pub fn switch_clock(&self, on: bool) {
        if let Some(cpu_ns) = clock::process_cpu_ns() {
            self.cpu_ns.mark(on, cpu_ns);
        }
    }

    pub fn switch_usage(&self, on: bool) {
        if let Some(usage) = usage() {
            self.page_faults.mark(on, (usage.ru_minflt + usage.ru_majflt) as u64);
            self.context_switches.mark(on, (usage.ru_nvcsw + usage.ru_nivcsw) as u64);
        }
    }

    pub fn read(&self, was_enabled: bool) -> [Reading; 3] {
        let reading = |event, growth: &Growth, is_kept| match (is_kept, was_enabled) {
            (true, true) => Reading::counted(event, growth.sum.load(Relaxed), Source::Software),
            (true, false) => Reading::unavailable(event, super::never_enabled()),
            (false, _) => Reading::unavailable(
                event,
                Gap::new("the kernel withholds this account", "run outside the sandbox"),
            ),
        };
        [
            reading("task-clock", &self.cpu_ns, clock::process_cpu_ns().is_some()),
            reading("page-faults", &self.page_faults, usage().is_some()),
            reading("context-switches", &self.context_switches, usage().is_some()),
        ]
    }
}

/// How often the kernel has taken the processor from this process while it could have run on.
pub fn preemptions() -> u64 {
    usage().map_or(0, |usage| usage.ru_nivcsw as u64)
}

fn usage() -> Option<libc::rusage> {
    // SAFETY: `rusage` is plain integers, so zeroes are valid, and the call writes one of them.
    unsafe {
        let mut usage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)
    }
}
