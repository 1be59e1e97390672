//! Why something could not be measured, and what to do about it.

use std::io;

use serde::{Deserialize, Serialize};

use crate::system_files::SystemFiles;

/// Why something could not be measured, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{cause}; {advice}")]
#[non_exhaustive]
pub struct Gap {
    /// What is missing.
    pub cause: String,
    /// How to get it.
    pub advice: String,
}

impl Gap {
    /// A gap from two clauses, each without a capital or a full stop.
    pub fn new(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self { cause: cause.into(), advice: advice.into() }
    }

    /// Explains a failure of `perf_event_open`.
    pub(crate) fn of_perf_error(error: &io::Error) -> Self {
        match error.raw_os_error() {
            Some(libc::ENOENT | libc::ENODEV | libc::EOPNOTSUPP) => Self::new(
                "this machine exposes no performance monitoring unit (PMU)",
                "use bare metal or a virtual machine with a PMU (under KVM, `-cpu host,pmu=on`)",
            ),
            Some(libc::ENOSYS) => Self::new(
                "there is no perf_event_open system call, as under qemu-user and gVisor",
                "run natively on a kernel built with CONFIG_PERF_EVENTS",
            ),
            Some(libc::EACCES | libc::EPERM) => {
                Self::of_refusal(SystemFiles::real().number("proc/sys/kernel/perf_event_paranoid"))
            }
            Some(libc::EMFILE) => Self::new(
                "perf events ran out of file descriptors",
                "raise the limit with `ulimit -n 4096`",
            ),
            _ => Self::new(
                format!("perf_event_open failed: {error}"),
                "see whether `perf stat true` works here",
            ),
        }
    }

    fn of_refusal(paranoia: Option<i32>) -> Self {
        match paranoia {
            Some(level @ 3..) => Self::new(
                format!("no permission for perf events: kernel.perf_event_paranoid is {level}"),
                "run `sudo sysctl kernel.perf_event_paranoid=2`",
            ),
            _ => Self::new(
                "no permission for perf events: a seccomp filter or security module refuses them",
                "start the container with `--cap-add PERFMON`, and keep \
                 kernel.perf_event_paranoid at 2 or lower",
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_failure_has_its_own_advice() {
        let advice = |code| Gap::of_perf_error(&io::Error::from_raw_os_error(code)).advice;
        assert!(advice(libc::ENOENT).contains("pmu=on"));
        assert!(advice(libc::ENOSYS).contains("CONFIG_PERF_EVENTS"));
        assert!(advice(libc::EACCES).contains("perf_event_paranoid"));
        assert!(Gap::of_refusal(Some(4)).advice.contains("sysctl kernel.perf_event_paranoid=2"));
        assert!(Gap::of_refusal(Some(2)).advice.contains("--cap-add PERFMON"));
    }
}
