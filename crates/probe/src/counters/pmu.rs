//! The kernel's counters, behind a seam narrow enough to fake.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};

use perf_event::events::{Cache, CacheId, CacheOp, CacheResult, Hardware, Raw};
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

/// How events are asked for on one type of core.
#[derive(Debug, PartialEq)]
pub(crate) enum KernelPmu {
    /// By the kernel's generic names. `core_type` is the PMU's number, or 0 where all cores are alike.
    Generic { core_type: u64 },
    /// By the codes that an Arm PMU lists for the events that it has. The generic names would not
    /// do: before Linux 6.6 they cannot be aimed at one type of core, and older kernels take
    /// `branches` for an event that Neoverse N1 lacks.
    Arm { number: u32, codes: BTreeMap<Event, u64> },
}

impl KernelPmu {
    /// One PMU, or on a hybrid processor one for each type of core.
    pub fn all(files: &SystemFiles) -> Vec<Self> {
        let mut pmus = Vec::new();
        for folder in files.entries("sys/bus/event_source/devices") {
            let is_of_cores = files.text(&format!("{folder}/cpus")).is_some();
            let Some(number) = files.number(&format!("{folder}/type")).filter(|_| is_of_cores)
            else {
                continue;
            };
            let codes = arm_codes(files, &folder);
            pmus.push(match codes.contains_key(&Event::Cycles) {
                true => Self::Arm { number, codes },
                false => Self::Generic { core_type: number.into() },
            });
        }
        match pmus[..] {
            [] | [Self::Generic { .. }] => vec![Self::Generic { core_type: 0 }],
            _ => pmus,
        }
    }

    /// `event` in user space, on the calling thread and those it starts.
    pub fn builder(&self, event: Event) -> io::Result<Builder<'static>> {
        let mut builder;
        match self {
            Self::Generic { core_type } => {
                builder = generic(event);
                builder.attrs_mut().config |= core_type << 32;
            }
            Self::Arm { number, codes } => {
                let code = codes.get(&event).ok_or(io::Error::from_raw_os_error(libc::ENOENT))?;
                builder = Builder::new(Raw::new(*code));
                builder.attrs_mut().type_ = *number;
            }
        }
        // Older drivers for Apple's PMU refuse an event that would count a guest too.
        builder.inherit(true).exclude_kernel(true).exclude_hv(true).exclude_guest(true);
        Ok(builder)
    }
}

fn generic(event: Event) -> Builder<'static> {
    let cache = |which, result| Builder::new(Cache { which, operation: CacheOp::READ, result });
    match event {
        Event::Cycles => Builder::new(Hardware::CPU_CYCLES),
        Event::Instructions => Builder::new(Hardware::INSTRUCTIONS),
        Event::Branches => Builder::new(Hardware::BRANCH_INSTRUCTIONS),
        Event::BranchMisses => Builder::new(Hardware::BRANCH_MISSES),
        Event::CacheMisses => Builder::new(Hardware::CACHE_MISSES),
        Event::L1dAccesses => cache(CacheId::L1D, CacheResult::ACCESS),
        Event::L1dMisses => cache(CacheId::L1D, CacheResult::MISS),
        Event::LlcAccesses => cache(CacheId::LL, CacheResult::ACCESS),
        Event::LlcMisses => cache(CacheId::LL, CacheResult::MISS),
    }
}

/// The kernel lists an event of an Arm PMU, as `event=0x0021`, only if the processor has it.
fn arm_codes(files: &SystemFiles, pmu: &str) -> BTreeMap<Event, u64> {
    let mut codes = BTreeMap::new();
    for event in Event::GROUPS.concat() {
        let listed =
            event.arm_names().iter().find_map(|name| files.text(&format!("{pmu}/events/{name}")));
        let digits = listed.as_deref().and_then(|text| text.strip_prefix("event=0x"));
        codes.extend(
            digits.and_then(|it| u64::from_str_radix(it, 16).ok()).map(|code| (event, code)),
        );
    }
    codes
}

impl Pmu for KernelPmu {
    fn open(&self, events: &[Event]) -> io::Result<Box<dyn Group>> {
        let times = ReadFormat::TOTAL_TIME_ENABLED | ReadFormat::TOTAL_TIME_RUNNING;
        let mut members = vec![self.builder(events[0])?.read_format(times).build()?];
        for &event in &events[1..] {
            // A follower that is enabled counts exactly while its leader does.
            let mut follower = self.builder(event)?;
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
            ("sys/bus/event_source/devices/cpu_atom/events/instructions", "event=0xc0"),
        ];
        let configs = |devices| -> Vec<u64> {
            let pmus = KernelPmu::all(&SystemFiles::fake(devices).0);
            pmus.iter()
                .map(|pmu| pmu.builder(Event::Instructions).unwrap().attrs().config)
                .collect()
        };
        assert_eq!(configs(&devices), [10 << 32 | 1, 4 << 32 | 1]);
        assert_eq!(configs(&devices[..3]), [1]);
    }

    #[test]
    fn an_arm_pmu_is_asked_by_its_own_number_and_codes() {
        let (files, _folder) = SystemFiles::fake(&[
            ("sys/bus/event_source/devices/apple_icestorm_pmu/type", "7"),
            ("sys/bus/event_source/devices/apple_icestorm_pmu/cpus", "0-3"),
            ("sys/bus/event_source/devices/apple_icestorm_pmu/events/cycles", "event=0x0002"),
            ("sys/bus/event_source/devices/armv8_neoverse_n1/type", "8"),
            ("sys/bus/event_source/devices/armv8_neoverse_n1/cpus", "4-7"),
            ("sys/bus/event_source/devices/armv8_neoverse_n1/events/cpu_cycles", "event=0x0011"),
            ("sys/bus/event_source/devices/armv8_neoverse_n1/events/br_retired", "event=0x0021"),
        ]);
        let asked = |event| -> Vec<_> {
            let builders = KernelPmu::all(&files).into_iter().map(|pmu| pmu.builder(event).ok());
            let attrs = builders.map(|builder| Some(*builder?.attrs()));
            attrs.map(|it| it.map(|it| (it.type_, it.config, it.exclude_guest()))).collect()
        };
        assert_eq!(asked(Event::Cycles), [Some((7, 0x2, 1)), Some((8, 0x11, 1))]);
        assert_eq!(asked(Event::Branches), [None, Some((8, 0x21, 1))]);
    }
}
