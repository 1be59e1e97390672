//! A clock that stands still while a paced batch waits for its turn.

use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tourlab_probe::clock;
use tourlab_protocol::{Pace, Pause};
use tourlab_search::{Footprint, Observer};

/// What hears that so many steps of so many are done.
pub type Show<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// The clock of a solve or a batch.
pub struct Stopwatch<'a> {
    pace: Option<Pace>,
    inflation: f64,
    wait: &'a (dyn Fn(Pause) + Sync),
    show: Show<'a>,
    /// The reading of the real clock at which this one would have read 0.
    origin_ns: AtomicU64,
    last_pause_ns: AtomicU64,
}

impl<'a> Stopwatch<'a> {
    /// Starts from 0. Each pause lasts as long as `wait` does.
    pub(crate) fn new(
        pace: Option<Pace>,
        inflation: f64,
        wait: &'a (dyn Fn(Pause) + Sync),
    ) -> Self {
        let (origin_ns, last_pause_ns) = (clock::now_ns().into(), 0.into());
        Self { pace, inflation, wait, show: &|_, _| {}, origin_ns, last_pause_ns }
    }

    /// The same clock, which passes a solver's progress on.
    pub(crate) fn showing(self, show: Show<'a>) -> Self {
        Self { show, ..self }
    }

    /// Starts from 0, and never pauses.
    pub fn unpaced() -> Self {
        Self::new(None, 0.0, &drop)
    }

    /// The time now, after any busy work that a calibration adds to the step.
    pub(crate) fn end_step(&self) -> u64 {
        let mut now_ns = self.now_ns();
        let step_ns = now_ns - self.last_pause_ns.load(Relaxed);
        let until_ns = now_ns + (step_ns as f64 * self.inflation) as u64;
        while now_ns < until_ns {
            now_ns = self.now_ns();
        }
        now_ns
    }

    /// How many solves go between pauses.
    pub(crate) fn solves_between_pauses(&self) -> u64 {
        match self.pace {
            Some(Pace::Solves(solves)) => solves.get(),
            _ => u64::MAX,
        }
    }

    /// The same clock, with a hook for the end of set-up.
    pub fn on_setup(&self, hook: impl Fn(Footprint) + Sync) -> impl Observer {
        Hooked(self, hook)
    }
}

impl Observer for Stopwatch<'_> {
    fn now_ns(&self) -> u64 {
        clock::now_ns() - self.origin_ns.load(Relaxed)
    }

    fn nodes_between_pauses(&self) -> Option<NonZeroU64> {
        match self.pace {
            Some(Pace::Nodes(nodes)) => Some(nodes),
            _ => None,
        }
    }

    fn pause(&self) {
        let now_ns = self.end_step();
        (self.wait)(Pause { step_ns: now_ns - self.last_pause_ns.swap(now_ns, Relaxed) });
        self.origin_ns.store(clock::now_ns() - now_ns, Relaxed);
    }
}

struct Hooked<'a, F>(&'a Stopwatch<'a>, F);

impl<F: Fn(Footprint) + Sync> Observer for Hooked<'_, F> {
    fn now_ns(&self) -> u64 {
        self.0.now_ns()
    }

    fn setup_done(&self, footprint: Footprint) {
        self.1(footprint);
    }

    fn progress(&self, done: u64, steps: u64) {
        (self.0.show)(done, steps);
    }

    fn nodes_between_pauses(&self) -> Option<NonZeroU64> {
        self.0.nodes_between_pauses()
    }

    fn pause(&self) {
        self.0.pause();
    }
}
