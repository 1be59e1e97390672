//! Counting cycles, instructions, branches and cache misses over chosen stretches of a program.

pub(crate) mod event;
#[cfg(test)]
mod fake_pmu_tests;
mod hardware;
pub(crate) mod pmu;
mod reading;
mod software;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub use reading::{Reading, Source};

use crate::Gap;
use crate::system_files::SystemFiles;
use event::{Event, Vendor};
use hardware::Hardware;
use pmu::{KernelPmu, Pmu};
use software::Accounts;

/// A set of counters that add up while they are enabled. See the [crate] example.
///
/// Hardware events cover user space, on the thread that opened them and on threads that it starts
/// afterwards. Software events cover the whole process.
pub struct Counters {
    hardware: Hardware,
    accounts: Accounts,
    is_enabled: AtomicBool,
    windows: AtomicU64,
}

impl Counters {
    /// Opens every event that this host offers, disabled. The rest will read as unavailable.
    pub fn open() -> Self {
        let files = SystemFiles::real();
        Self::open_on(&KernelPmu::all(&files), Vendor::detect(&files), &Event::GROUPS)
    }

    fn open_on(pmus: &[impl Pmu], vendor: Vendor, groups: &[&[Event]]) -> Self {
        Self {
            hardware: Hardware::open(pmus, vendor, groups),
            accounts: Accounts::default(),
            is_enabled: AtomicBool::new(false),
            windows: AtomicU64::new(0),
        }
    }

    /// Starts or resumes counting. It does not allocate, and does nothing if counting is on.
    pub fn enable(&self) {
        if !self.is_enabled.swap(true, Relaxed) {
            self.accounts.switch_usage(true);
            self.hardware.enable();
            self.accounts.switch_clock(true);
        }
    }

    /// Pauses counting, if it is on.
    pub fn disable(&self) {
        if self.is_enabled.swap(false, Relaxed) {
            self.accounts.switch_clock(false);
            self.hardware.disable();
            self.accounts.switch_usage(false);
            self.windows.fetch_add(1, Relaxed);
        }
    }

    /// Pauses counting and gives the totals since opening, one for every event, counted or not.
    pub fn read(&self) -> Vec<Reading> {
        self.disable();
        let windows = self.windows.load(Relaxed);
        let mut readings = self.hardware.read(windows);
        readings.extend(self.accounts.read(windows > 0));
        readings
    }
}

/// Counts `work` without multiplexing, by running it again for events that had to share a counter.
///
/// `work` enables and disables the counters that it is given, and must do the same thing each time.
/// It runs once where all events fit or there is no PMU, and at most 14 times. Prefer this to
/// [`Counters::open`] for windows under a millisecond, whose shared counts cannot be scaled.
pub fn count_exactly(work: &mut dyn FnMut(&Counters)) -> Vec<Reading> {
    let files = SystemFiles::real();
    count_exactly_on(&KernelPmu::all(&files), Vendor::detect(&files), work)
}

fn count_exactly_on(
    pmus: &[impl Pmu],
    vendor: Vendor,
    work: &mut dyn FnMut(&Counters),
) -> Vec<Reading> {
    let mut count = |groups: &[&[Event]]| {
        let counters = Counters::open_on(pmus, vendor, groups);
        work(&counters);
        counters.read()
    };
    let mut readings = count(&Event::GROUPS);
    // Each group by itself, and then each half of a pair, for a PMU with one counter free.
    let pairs = Event::GROUPS.into_iter().filter(|group| group.len() > 1);
    for events in Event::GROUPS.into_iter().chain(pairs.flat_map(|pair| pair.chunks(1))) {
        let is_member = |reading: &Reading| events.iter().any(|it| it.name() == reading.event);
        if readings.iter().any(|reading| is_member(reading) && hardware::was_crowded(reading)) {
            let members = readings.iter_mut().filter(|reading| is_member(reading));
            members.zip(count(&[events])).for_each(|(old, new)| *old = new);
        }
    }
    readings
}

fn never_enabled() -> Gap {
    Gap::new("counting was never switched on", "enable the counters around the work")
}
