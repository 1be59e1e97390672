//! The kernel's counters, behind a seam narrow enough to fake.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};

use perf_event::events::{Cache, CacheId, CacheOp, CacheResult, Hardware};
use perf_event::{Builder, ReadFormat};

use super::event::Event;
use crate::system_files::SystemFiles;

/// The counters of one type of core.
pub(crate) trait Pmu {
    /// Opens `events` switched off, to be scheduled all together or not at all.
    fn open(&self, events: &[Event]) -> io::Result<Box<dyn Group>>;
}

pub(crate) trait Group: Send + Sync {
    fn switch(&self, on: bool);
    fn read(&self, member: usize) -> io::Result<Tally>;
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub count: u64,
    pub enabled_ns: u64,
    /// The part of `enabled_ns` for which the event had a counter.
    pub running_ns: u64,
}

#[derive(Debug, PartialEq)]
pub(crate) struct KernelPmu {
    /// The kernel's number for this PMU, or 0 where all cores are alike.
    core_type: u64,
}

impl KernelPmu {
    /// One PMU, or on a hybrid processor one for each type of core.
    pub fn all(files: &SystemFiles) -> Vec<Self> {
        let devices = files.entries("sys/bus/event_source/devices");
        let of_cores = devices.iter().filter(|pmu| files.text(&format!("{pmu}/cpus")).is_some());
        let pmus: Vec<_> = of_cores
            .filter_map(|pmu| Some(Self { core_type: files.number(&format!("{pmu}/type"))? }))
            .collect();
        if pmus.len() > 1 { pmus } else { vec![Self { core_type: 0 }] }
    }

    /// `event` in user space, on the calling thread and those it starts.
    pub fn builder(&self, event: Event) -> Builder<'static> {
        let cache = |which, result| Builder::new(Cache { which, operation: CacheOp::READ, result });
        let mut builder = match event {
            Event::Cycles => Builder::new(Hardware::CPU_CYCLES),
            Event::Instructions => Builder::new(Hardware::INSTRUCTIONS),
            Event::Branches => Builder::new(Hardware::BRANCH_INSTRUCTIONS),
            Event::BranchMisses => Builder::new(Hardware::BRANCH_MISSES),
            Event::CacheMisses => Builder::new(Hardware::CACHE_MISSES),
            Event::L1dAccesses => cache(CacheId::L1D, CacheResult::ACCESS),
            Event::L1dMisses => cache(CacheId::L1D, CacheResult::MISS),
            Event::LlcAccesses => cache(CacheId::LL, CacheResult::ACCESS),
            Event::LlcMisses => cache(CacheId::LL, CacheResult::MISS),
        };
        builder.attrs_mut().config |= self.core_type << 32;
        builder.inherit(true).exclude_kernel(true).exclude_hv(true);
        builder
    }
}

impl Pmu for KernelPmu {
    fn open(&self, events: &[Event]) -> io::Result<Box<dyn Group>> {
        let times = ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING;
        let mut members = vec![self.builder(events[0]).read_format(times).build()?];
        for &event in &events[1..] {
            // A follower that is enabled counts exactly while its leader does.
            let mut follower = self.builder(event);
            let follower = follower.read_format(times).enabled(true);
            let follower = follower.build_with_group(&mut members[0])?;
            members.push(follower);
        }
        // SAFETY: `into_raw_fd` gives up the only ownership of an open descriptor.
        let files = members.into_iter().map(|one| unsafe { File::from_raw_fd(one.into_raw_fd()) });
        Ok(Box::new(KernelGroup { members: files.collect() }))
    }
}

/// Plain files, since `perf_event::Counter` cannot be switched through a shared reference.
struct KernelGroup {
    members: Vec<File>,
}

impl Group for KernelGroup {
    fn switch(&self, on: bool) {
        const PERF_EVENT_IOC_ENABLE: libc::Ioctl = 0x2400;
        const PERF_EVENT_IOC_DISABLE: libc::Ioctl = 0x2401;
        let request = if on { PERF_EVENT_IOC_ENABLE } else { PERF_EVENT_IOC_DISABLE };
        // SAFETY: the descriptor is an open perf event, and neither request takes a pointer.
        unsafe { libc::ioctl(self.members[0].as_raw_fd(), request, 0) };
    }

    fn read(&self, member: usize) -> io::Result<Tally> {
        let mut words = [[0; 8]; 3];
        (&self.members[member]).read_exact(words.as_flattened_mut())?;
        let [count, enabled_ns, running_ns] = words.map(u64::from_ne_bytes);
        Ok(Tally { count, enabled_ns, running_ns })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hybrid_processor_has_a_pmu_for_each_type_of_core() {
        let devices = [
            ("sys/bus/event_source/devices/software/type", "1"),
            ("sys/bus/event_source/devices/cpu_core/type", "4"),
            ("sys/bus/event_source/devices/cpu_core/cpus", "0-15"),
            ("sys/bus/event_source/devices/cpu_atom/type", "10"),
            ("sys/bus/event_source/devices/cpu_atom/cpus", "16-23"),
        ];
        let configs = |devices| -> Vec<u64> {
            let pmus = KernelPmu::all(&SystemFiles::fake(devices).0);
            pmus.iter().map(|pmu| pmu.builder(Event::Instructions).attrs().config).collect()
        };
        assert_eq!(configs(&devices), [10 << 32 | 1, 4 << 32 | 1]);
        assert_eq!(configs(&devices[..3]), [1]);
    }
}
