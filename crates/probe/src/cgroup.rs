//! The limits that this process's cgroups set on its memory and its CPU time.

use std::path::Path;

use crate::system_files::{SystemFiles, field};

/// The least of the machine's memory and the limits of this process's cgroups.
pub fn memory_limit() -> Option<u64> {
    least_memory(&SystemFiles::real())
}

fn least_memory(files: &SystemFiles) -> Option<u64> {
    let meminfo = files.text("proc/meminfo").unwrap_or_default();
    let kibibytes = field(&meminfo, "MemTotal").and_then(|it| it.strip_suffix(" kB")?.parse().ok());
    let mut limits = Vec::from_iter(kibibytes.and_then(|it: u64| it.checked_mul(1024)));
    for folder in folders(files, "memory") {
        for file in ["memory.max", "memory.limit_in_bytes"] {
            limits.extend(files.number::<u64>(&format!("{folder}/{file}")));
        }
    }
    limits.into_iter().min()
}

/// How many cores' worth of CPU time the tightest quota allows, if there is any.
pub(crate) fn cpu_quota(files: &SystemFiles) -> Option<f64> {
    let quotas = folders(files, "cpu").into_iter().filter_map(|folder| quota_in(files, &folder));
    quotas.min_by(f64::total_cmp)
}

/// Without a quota, version 2 says `max` and version 1 says -1. Neither reads as a `u64`.
fn quota_in(files: &SystemFiles, folder: &str) -> Option<f64> {
    let (quota, period): (u64, u64) = match files.text(&format!("{folder}/cpu.max")) {
        Some(both) => {
            let (quota, period) = both.split_once(' ')?;
            (quota.parse().ok()?, period.parse().ok()?)
        }
        None => (
            files.number(&format!("{folder}/cpu.cfs_quota_us"))?,
            files.number(&format!("{folder}/cpu.cfs_period_us"))?,
        ),
    };
    Some(quota as f64 / period as f64)
}

/// The folder of this process's cgroup for `controller`, and those of all the groups above it.
/// Slurm and Kubernetes set their limits on a job or a pod, some levels above the process.
fn folders(files: &SystemFiles, controller: &str) -> Vec<String> {
    let mut folders = Vec::new();
    for line in files.text("proc/self/cgroup").unwrap_or_default().lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        // Version 2 names no controller. Version 1 mounts each set of them under its own name.
        if controllers.is_empty() || controllers.split(',').any(|name| name == controller) {
            for level in Path::new(group.trim_start_matches('/')).ancestors() {
                folders.push(format!("sys/fs/cgroup/{controllers}/{}", level.display()));
            }
        }
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    const GROUPS: &str = "4:memory:/old\n3:cpu,cpuacct:/pod/task\n0::/job/task\n";

    /// Adds the files one by one, and holds `limit` to the value beside each.
    fn check(limit: fn(&SystemFiles) -> Option<f64>, steps: &[(&str, &str, Option<f64>)]) {
        let mut present = vec![("proc/self/cgroup", GROUPS)];
        for &(file, text, expected) in steps {
            present.push((file, text));
            assert_eq!(limit(&SystemFiles::fake(&present).0), expected, "{file}");
        }
    }

    #[test]
    fn the_tightest_memory_limit_counts_at_any_level_of_either_version() {
        let steps = [
            ("sys/fs/cgroup/job/task/memory.max", "max\n", None),
            ("proc/meminfo", "MemTotal:   8 kB\nMemFree: 1 kB\n", Some(8192.0)),
            ("sys/fs/cgroup/other/memory.max", "1\n", Some(8192.0)),
            ("sys/fs/cgroup/job/memory.max", "5000\n", Some(5000.0)),
            ("sys/fs/cgroup/memory.max", "4000\n", Some(4000.0)),
            ("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "3000\n", Some(3000.0)),
        ];
        check(|files| least_memory(files).map(|bytes| bytes as f64), &steps);
    }

    #[test]
    fn the_tightest_cpu_quota_counts_at_any_level_of_either_version() {
        let steps = [
            ("sys/fs/cgroup/job/task/cpu.max", "max 100000", None),
            ("sys/fs/cgroup/other/cpu.max", "1000 100000", None),
            ("sys/fs/cgroup/cpu,cpuacct/pod/task/cpu.cfs_period_us", "100000", None),
            ("sys/fs/cgroup/cpu,cpuacct/pod/task/cpu.cfs_quota_us", "-1", None),
            ("sys/fs/cgroup/job/cpu.max", "150000 100000", Some(1.5)),
            ("sys/fs/cgroup/cpu,cpuacct/pod/cpu.cfs_period_us", "100000", Some(1.5)),
            ("sys/fs/cgroup/cpu,cpuacct/pod/cpu.cfs_quota_us", "50000", Some(0.5)),
        ];
        check(cpu_quota, &steps);
    }
}
