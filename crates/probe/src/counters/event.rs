//! The hardware events, and what each really counts on each make of processor.

use crate::system_files::{SystemFiles, field};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Event {
    Cycles,
    Instructions,
    Branches,
    BranchMisses,
    CacheMisses,
    L1dAccesses,
    L1dMisses,
    LlcAccesses,
    LlcMisses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vendor {
    Intel,
    AmdZen,
    Arm,
    Other,
}

impl Vendor {
    pub fn detect(files: &SystemFiles) -> Self {
        const FIRST_ZEN_FAMILY: u32 = 0x17;
        let cpuinfo = files.text("proc/cpuinfo").unwrap_or_default();
        let family = field(&cpuinfo, "cpu family").and_then(|family| family.parse().ok());
        match field(&cpuinfo, "vendor_id") {
            Some("GenuineIntel") => Self::Intel,
            Some("AuthenticAMD") if family >= Some(FIRST_ZEN_FAMILY) => Self::AmdZen,
            None if cfg!(target_arch = "aarch64") => Self::Arm,
            _ => Self::Other,
        }
    }
}

impl Event {
    /// Events whose ratio matters share a group, so that they count over the same moments.
    /// No group has more than two, since some PMUs have only two counters.
    pub const GROUPS: [&[Self]; 5] = [
        &[Self::Cycles, Self::Instructions],
        &[Self::Branches, Self::BranchMisses],
        &[Self::CacheMisses],
        &[Self::L1dAccesses, Self::L1dMisses],
        &[Self::LlcAccesses, Self::LlcMisses],
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cycles => "cycles",
            Self::Instructions => "instructions",
            Self::Branches => "branches",
            Self::BranchMisses => "branch-misses",
            Self::CacheMisses => "cache-misses",
            Self::L1dAccesses => "l1d-accesses",
            Self::L1dMisses => "l1d-misses",
            Self::LlcAccesses => "llc-accesses",
            Self::LlcMisses => "llc-misses",
        }
    }

    /// Its names among the events that an Arm PMU lists, which are Arm's own and then Apple's.
    pub fn arm_names(self) -> &'static [&'static str] {
        match self {
            Self::Cycles => &["cpu_cycles", "cycles"],
            Self::Instructions => &["inst_retired", "instructions"],
            Self::Branches => &["br_retired"],
            Self::BranchMisses => &["br_mis_pred_retired"],
            Self::L1dAccesses => &["l1d_cache"],
            Self::CacheMisses | Self::L1dMisses => &["l1d_cache_refill"],
            Self::LlcAccesses => &["ll_cache_rd"],
            Self::LlcMisses => &["ll_cache_miss_rd"],
        }
    }

    pub fn is_last_level(self) -> bool {
        matches!(self, Self::LlcAccesses | Self::LlcMisses)
    }

    /// What the kernel's driver for `vendor` maps a cache event to.
    pub fn meaning(self, vendor: Vendor) -> Option<&'static str> {
        use Vendor::{AmdZen, Arm, Intel};
        Some(match (self, vendor) {
            (Self::Cycles | Self::Instructions | Self::Branches | Self::BranchMisses, _) => {
                return None;
            }
            (Self::CacheMisses, Intel) => "L3 misses",
            (Self::CacheMisses, AmdZen) => "L2 misses",
            (Self::CacheMisses | Self::L1dMisses, Arm) => "L1D refills, by loads and stores",
            (Self::CacheMisses, _) => "misses at a level that this CPU's driver chooses",
            (Self::L1dAccesses, Arm | AmdZen) => "L1D loads and stores",
            (Self::L1dAccesses, _) => "L1D loads",
            (Self::L1dMisses, AmdZen) => "L2 requests from L1D misses, prefetches included",
            (Self::L1dMisses, Intel) => {
                "lines brought into L1D, by stores and prefetches too; from Sapphire Rapids on, \
                 demand reads of L2"
            }
            (Self::L1dMisses, _) => "L1D misses, as this CPU's driver defines them",
            (Self::LlcAccesses, Intel) => "L3 loads",
            (Self::LlcMisses, Intel) => "L3 load misses",
            (Self::LlcAccesses, Arm) => "reads of the level that the firmware counts as the last",
            (Self::LlcMisses, Arm) => {
                "read misses of the level that the firmware counts as the last"
            }
            (Self::LlcAccesses, _) => "last-level cache loads",
            (Self::LlcMisses, _) => "last-level cache load misses",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cache_misses_name_their_level() {
        for (cpuinfo, level) in [
            ("vendor_id\t: GenuineIntel\ncpu family\t: 6", "L3"),
            ("vendor_id\t: AuthenticAMD\ncpu family\t: 25", "L2"),
            ("vendor_id\t: AuthenticAMD\ncpu family\t: 21", "misses at a level"),
        ] {
            let (files, _folder) = SystemFiles::fake(&[("proc/cpuinfo", cpuinfo)]);
            assert!(Event::CacheMisses.meaning(Vendor::detect(&files)).unwrap().starts_with(level));
        }
        assert!(Event::CacheMisses.meaning(Vendor::Arm).unwrap().starts_with("L1D"));
    }
}
