//! Counting cycles, instructions, branches and cache misses over chosen stretches of a program.

pub(crate) mod event;
#[cfg(test)]
mod fake_pmu_tests;
pub(crate) mod hardware;
pub(crate) mod pmu;
mod proof;
mod reading;
mod software;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

pub use reading::{Reading, Source};
pub use software::preemptions;

use crate::Gap;
use crate::system_files::SystemFiles;
use event::{Event, Vendor};
use hardware::Hardware;
use pmu::{KernelPmu, Pmu};
use software::Accounts;

/// This host's PMUs. Their events are proved once, when they are first wanted.
static HOST: LazyLock<Processor<KernelPmu>> = LazyLock::new(|| {
    let files = SystemFiles::real();
    Processor::proved(KernelPmu::all(&files), Vendor::detect(&files), |_, counters| {
        proof::cause_every_event(counters);
    })
});

/// What is known of a processor's counters.
struct Processor<P> {
    pmus: Vec<P>,
    vendor: Vendor,
    /// The events that open and yet do not count.
    filtered: Vec<Event>,
}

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
        HOST.open(&Event::GROUPS)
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
/// `work` enables and disables the counters that it is given, and returns how much it did, in any
/// unit. The totals are those of its first run. Should a later run do more or less, as threads may,
/// its counts are brought to that amount and marked as scaled.
///
/// It runs once where all events fit or there is no PMU, and at most 14 times. Prefer this to
/// [`Counters::open`] for windows under a millisecond, whose shared counts cannot be scaled.
pub fn count_exactly(work: &mut dyn FnMut(&Counters) -> u64) -> Vec<Reading> {
    HOST.count_exactly(work)
}

/// Why `event` cannot be trusted here, if it failed its proof.
pub(crate) fn distrust_of(event: Event) -> Option<Gap> {
    HOST.filtered.contains(&event).then(hardware::filtered_out)
}

impl<P: Pmu> Processor<P> {
    fn proved(pmus: Vec<P>, vendor: Vendor, cause_every_event: impl Fn(&[P], &Counters)) -> Self {
        let unproved = Self { pmus, vendor, filtered: Vec::new() };
        if !unproved.open(&Event::GROUPS).hardware.has_any_event() {
            return unproved;
        }
        let readings = unproved.count_exactly(&mut |counters| {
            cause_every_event(&unproved.pmus, counters);
            1
        });
        Self { filtered: proof::failed(&readings), ..unproved }
    }

    fn open(&self, groups: &[&[Event]]) -> Counters {
        Counters {
            hardware: Hardware::open(&self.pmus, self.vendor, &self.filtered, groups),
            accounts: Accounts::default(),
            is_enabled: AtomicBool::new(false),
            windows: AtomicU64::new(0),
        }
    }

    fn count_exactly(&self, work: &mut dyn FnMut(&Counters) -> u64) -> Vec<Reading> {
        let counters = self.open(&Event::GROUPS);
        let first_amount = work(&counters);
        let mut readings = counters.read();
        drop(counters);
        let mut amounts = vec![first_amount; readings.len()];

        // Each group by itself, and then each half of a pair, for a PMU with one counter free.
        let pairs = Event::GROUPS.into_iter().filter(|group| group.len() > 1);
        for events in Event::GROUPS.into_iter().chain(pairs.flat_map(|pair| pair.chunks(1))) {
            let is_member = |at: &usize| events.iter().any(|it| it.name() == readings[*at].event);
            let members: Vec<usize> = (0..readings.len()).filter(is_member).collect();
            if members.iter().any(|&at| hardware::was_crowded(&readings[at])) {
                let counters = self.open(&[events]);
                let amount = work(&counters);
                for (at, reading) in members.into_iter().zip(counters.read()) {
                    (readings[at], amounts[at]) = (reading, amount);
                }
            }
        }

        for (reading, amount) in readings.iter_mut().zip(amounts) {
            if let Some(value) = reading.value.as_mut().filter(|_| amount != first_amount) {
                *value =
                    (*value as f64 * first_amount as f64 / amount.max(1) as f64).round() as u64;
                reading.scaled = true;
            }
        }
        readings
    }
}

fn never_enabled() -> Gap {
    Gap::new("counting was never switched on", "enable the counters around the work")
}
