//! Opening as many events as the PMUs will take, and judging what each count is worth.

use std::io;

use super::event::{Event, Vendor};
use super::pmu::{Group, Pmu, Tally};
use super::{Reading, Source};
use crate::Gap;

/// Groups are switched one after another, which takes microseconds. In a shorter window than this,
/// that time would distort the share for which each had a counter.
const SHORTEST_SCALABLE_WINDOW_NS: u64 = 1_000_000;

pub(super) struct Hardware {
    vendor: Vendor,
    events: Vec<Event>,
    filtered: Vec<Event>,
    groups: Vec<(Vec<Event>, Box<dyn Group>)>,
    refusals: Vec<(Event, io::Error)>,
}

impl Hardware {
    pub fn open(
        pmus: &[impl Pmu],
        vendor: Vendor,
        filtered: &[Event],
        groups: &[&[Event]],
    ) -> Self {
        let (events, filtered) = (groups.concat(), filtered.to_vec());
        let mut hardware =
            Self { vendor, events, filtered, groups: Vec::new(), refusals: Vec::new() };
        for pmu in pmus {
            groups.iter().for_each(|events| hardware.add(pmu, events));
        }
        hardware
    }

    fn add(&mut self, pmu: &impl Pmu, events: &[Event]) {
        match (pmu.open(events), events) {
            (Ok(group), _) => self.groups.push((events.to_vec(), group)),
            (Err(error), &[event]) => self.refusals.push((event, error)),
            (Err(_), _) => events.iter().for_each(|&event| self.add(pmu, &[event])),
        }
    }

    pub fn has_any_event(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The first group is on for the shortest time, so it counts least of the switching.
    pub fn enable(&self) {
        self.groups.iter().rev().for_each(|(_, group)| group.switch(true));
    }

    pub fn disable(&self) {
        self.groups.iter().for_each(|(_, group)| group.switch(false));
    }

    /// The totals over `windows` spells of counting.
    pub fn read(&self, windows: u64) -> Vec<Reading> {
        let reading = |&event: &Event| match self.total(event, windows) {
            Ok((value, scaled)) => Reading {
                scaled,
                meaning: event.meaning(self.vendor).map(str::to_owned),
                ..Reading::counted(event.name(), value, Source::Hardware)
            },
            Err(gap) => Reading::unavailable(event.name(), gap),
        };
        self.events.iter().map(reading).collect()
    }

    /// The value of `event`, and whether it is scaled.
    fn total(&self, event: Event, windows: u64) -> Result<(u64, bool), Gap> {
        let refusal = self.refusals.iter().find(|(refused, _)| *refused == event);
        let Some(Tally { count, enabled_ns, running_ns }) = self.tally(event)? else {
            return Err(refusal.map_or_else(unsupported, |(_, error)| self.explain(event, error)));
        };
        if windows == 0 {
            Err(super::never_enabled())
        } else if self.filtered.contains(&event) {
            Err(filtered_out())
        } else if running_ns > 0 && running_ns >= enabled_ns {
            Ok((count, false))
        } else if refusal.is_some() {
            Err(Gap::new(
                "the work ran on a type of core that lacks this event",
                "keep it on one type, as in `taskset -c $(cat /sys/devices/cpu_core/cpus) ...`",
            ))
        } else if running_ns == 0 || enabled_ns / windows < SHORTEST_SCALABLE_WINDOW_NS {
            Err(crowded_out())
        } else {
            Ok(((u128::from(count) * u128::from(enabled_ns) / u128::from(running_ns)) as u64, true))
        }
    }

    /// The sum over all types of core. Each is enabled throughout, and runs while the work is on it.
    fn tally(&self, event: Event) -> Result<Option<Tally>, Gap> {
        let mut sum: Option<Tally> = None;
        for (events, group) in &self.groups {
            let Some(member) = events.iter().position(|&member| member == event) else { continue };
            let part = group.read(member).map_err(|error| Gap::of_perf_error(&error))?;
            sum = Some(sum.map_or(part, |sum| Tally {
                count: sum.count + part.count,
                enabled_ns: sum.enabled_ns.min(part.enabled_ns),
                running_ns: sum.running_ns + part.running_ns,
            }));
        }
        Ok(sum)
    }

    fn explain(&self, event: Event, error: &io::Error) -> Gap {
        // Intel's last-level events need a register that guests are denied, which gives ENXIO.
        let unknown = [libc::ENOENT, libc::EINVAL, libc::EOPNOTSUPP, libc::ENXIO];
        if !self.has_any_event() || !unknown.map(Some).contains(&error.raw_os_error()) {
            Gap::of_perf_error(error)
        } else if self.vendor == Vendor::AmdZen && event.is_last_level() {
            absent_by_design()
        } else {
            unsupported()
        }
    }
}

pub(crate) fn absent_by_design() -> Gap {
    Gap::new(
        "the cores of AMD Zen have no event for the last-level cache",
        "go by cache-misses, which are those of L2",
    )
}

pub(super) fn filtered_out() -> Gap {
    Gap::new(
        "the PMU accepts this event, but did not count it on work that must cause it",
        "a hypervisor may filter it, so use a whole socket or bare metal",
    )
}

fn unsupported() -> Gap {
    Gap::new("this PMU does not have the event", "simulate it with a cache model, under valgrind")
}

fn crowded_out() -> Gap {
    Gap::new(
        "no counter was free for this event for long enough",
        "stop other profilers, and free one with `sudo sysctl kernel.nmi_watchdog=0`",
    )
}

/// Whether `reading` would be better with fewer events competing for counters.
pub(super) fn was_crowded(reading: &Reading) -> bool {
    reading.scaled || reading.gap == Some(crowded_out())
}
