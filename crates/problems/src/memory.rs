//! How much memory a solver's tables may take in this process.

use std::fs;

use tourlab_probe::cgroup;
use tourlab_search::SolverInfo;

/// The limits of `ulimit -v` and `ulimit -d`, each with the line of the process's status that says
/// how much of it is used.
const PROCESS_LIMITS: [[&str; 2]; 2] =
    [["Max address space", "VmSize:"], ["Max data size", "VmData:"]];

/// Three quarters of what the machine, its cgroups and this process's own limits allow. The rest is
/// left for the allocator's waste and for everything besides the tables.
pub fn allowance() -> u64 {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let own_room = room_under(&read("/proc/self/limits"), &read("/proc/self/status"));
    own_room.into_iter().chain(cgroup::memory_limit()).min().map_or(u64::MAX, |bytes| bytes / 4 * 3)
}

/// `spec` with its option `memory` lowered to the allowance, if it has that option and leaves it at
/// a default that this process cannot have.
pub fn fitted(spec: &str, info: &SolverInfo) -> Option<String> {
    let option = info.options.iter().find(|option| option.key == "memory")?;
    if spec.split(':').skip(1).any(|setting| setting.trim_start().starts_with(option.key)) {
        return None;
    }
    let mebibytes = (allowance() >> 20).max(1);
    (mebibytes < option.default.parse().ok()?).then(|| format!("{spec}:memory={mebibytes}"))
}

/// The bytes that the tightest of the process's limits still leaves, if it has any.
fn room_under(limits: &str, status: &str) -> Option<u64> {
    let rooms = PROCESS_LIMITS.iter().filter_map(|[limit, use_of_it]| {
        let used_kibibytes = number_after(status, use_of_it).unwrap_or(0);
        Some(number_after(limits, limit)?.saturating_sub(used_kibibytes * 1024))
    });
    rooms.min()
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_room_is_what_the_tightest_soft_limit_leaves() {
        let room = |data, space| {
            let limits = format!(
                "Max data size  {data}  unlimited  bytes\nMax address space  {space}  99999  bytes\n"
            );
            room_under(&limits, "VmSize:\t   3 kB\nVmData:\t   1 kB\n")
        };
        assert_eq!(room("unlimited", "unlimited"), None);
        assert_eq!(room("unlimited", "5000"), Some(5000 - 3072));
        assert_eq!(room("2000", "5000"), Some(2000 - 1024));
        assert_eq!(room("2000", "3000"), Some(0));
    }
}
