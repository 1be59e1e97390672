//! How much memory this process may take.

use std::fs;
use std::path::Path;

/// The least of the machine's memory and the limits of this process's cgroups.
pub fn bytes() -> Option<u64> {
    least_limit(Path::new("/"))
}

fn least_limit(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
    let installed = read("proc/meminfo".as_ref()).lines().find_map(|line| {
        let kibibytes = line.strip_prefix("MemTotal:")?.split_whitespace().next()?;
        kibibytes.parse::<u64>().ok()?.checked_mul(1024)
    });
    let mut limits = Vec::from_iter(installed);
    for line in read("proc/self/cgroup".as_ref()).lines() {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        // Slurm sets the limit on the job, some levels above the task.
        for level in Path::new(group.trim_start_matches('/')).ancestors() {
            limits.extend(read(&Path::new(mount).join(level).join(file)).trim().parse::<u64>());
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_counts_at_any_level_of_either_kind_of_cgroup() {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(least_limit(root.path()), None);
        for (file, text, least) in [
            ("proc/meminfo", "MemTotal:   8 kB\nMemFree: 1 kB\n", 8192),
            ("proc/self/cgroup", "4:memory:/old\n1:cpu:/\n0::/job/task\n", 8192),
            ("sys/fs/cgroup/job/task/memory.max", "max\n", 8192),
            ("sys/fs/cgroup/other/memory.max", "1\n", 8192),
            ("sys/fs/cgroup/job/memory.max", "5000\n", 5000),
            ("sys/fs/cgroup/memory.max", "4000\n", 4000),
            ("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "3000\n", 3000),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            assert_eq!(least_limit(root.path()), Some(least), "{file}");
        }
    }
}
