//! The only window from a solver to whoever measures it.

use std::num::NonZeroU64;
use std::sync::LazyLock;
use std::time::Instant;

/// Supplies the time and hears when the search proper begins.
pub trait Observer: Sync {
    /// Nanoseconds on a monotonic clock, from any origin.
    fn now_ns(&self) -> u64;

    /// Called at most once per solve, when the tables are built and before the first node.
    fn setup_done(&self, _footprint: Footprint) {}

    /// Called now and then by a solver that knows how far it has come: `done` steps of `steps`.
    fn progress(&self, _done: u64, _steps: u64) {}

    /// If this gives a number, [`Observer::pause`] is called after every so many nodes.
    fn nodes_between_pauses(&self) -> Option<NonZeroU64> {
        None
    }

    /// A chance to hold the search still, so that two searches can take turns on one core.
    fn pause(&self) {}
}

/// The bytes a solver holds as its search begins, summed over its threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Footprint {
    /// What the search changes: visited sets, stacks, scores. With 0, none is reported.
    pub state_bytes: usize,
    /// What the search only reads.
    pub table_bytes: usize,
    /// One frame of an explicit stack. `None` for a solver that recurses or keeps no stack.
    pub frame_bytes: Option<usize>,
}

/// Serves library users who want timeouts to work and measure nothing.
pub(crate) struct StandardClock;

impl Observer for StandardClock {
    fn now_ns(&self) -> u64 {
        static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
        ORIGIN.elapsed().as_nanos() as u64
    }
}
