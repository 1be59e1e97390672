//! Counting cycles, instructions, branches and cache misses over chosen stretches of a program.

pub(crate) mod event;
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

fn never_enabled() -> Gap {
    Gap::new("counting was never switched on", "enable the counters around the work")
}
