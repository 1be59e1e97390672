//! Counting nodes against a budget for the price of one decrement.
//!
//! A meter draws nodes from its run in slices, and looks at the clock only between slices. It
//! sizes them to last about 0.1 ms: ten looks per millisecond stop a search well within 1 ms of
//! its deadline, and at some 30 ns each they cost about 0.03%.

use crate::Run;

const FIRST_SLICE: u64 = 128;
const SLICE_NS: u64 = 100_000;
/// Bounds the overshoot when cheap nodes give way to costly ones within a slice.
const LONGEST_SLICE: u64 = 1 << 20;
/// Far more than any search places, and small enough that sums cannot overflow.
const UNPOLLED_SLICE: u64 = 1 << 62;

/// One thread's node counter. See the [crate] example.
pub struct Meter<'a> {
    run: &'a Run<'a>,
    /// Nodes that may still be placed before the next look at the run.
    fuel: u64,
    drawn: u64,
    slice: u64,
    /// The nodes drawn at which the observer wants its next pause. Pauses leave the slices as they
    /// are, so that a search that is paused to be timed still pays for its looks at the clock.
    next_pause: u64,
    /// The nodes drawn at which the present slice ends.
    next_look: u64,
    last_look_ns: Option<u64>,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(run: &'a Run<'a>) -> Self {
        let slice = if run.needs_polling() { FIRST_SLICE } else { UNPOLLED_SLICE };
        let next_pause = run.observer().nodes_between_pauses().map_or(u64::MAX, u64::from);
        Self { run, fuel: 0, drawn: 0, slice, next_pause, next_look: slice, last_look_ns: None }
    }

    /// Asks to place one node. On `false` the node is not counted and the search must end.
    #[inline]
    pub fn tick(&mut self) -> bool {
        if self.fuel == 0 && !self.refuel() {
            return false;
        }
        self.fuel -= 1;
        true
    }

    /// Counts `nodes` that are already placed, for work that comes in lumps. On `false` the
    /// search must end; it has then overrun its budget by less than one lump.
    #[inline]
    pub fn spend(&mut self, mut nodes: u64) -> bool {
        while nodes > self.fuel {
            nodes -= std::mem::take(&mut self.fuel);
            if !self.refuel() {
                self.drawn += nodes;
                return false;
            }
        }
        self.fuel -= nodes;
        true
    }

    /// How many nodes may be placed without asking again; 0 means that the search must end.
    /// A hot loop counts this down in a register and then reports through [`Meter::spend`].
    #[inline]
    pub fn allowance(&mut self) -> u64 {
        if self.fuel == 0 {
            self.refuel();
        }
        self.fuel
    }

    /// The nodes counted so far.
    #[inline]
    pub fn nodes(&self) -> u64 {
        self.drawn - self.fuel
    }

    #[cold]
    fn refuel(&mut self) -> bool {
        if self.drawn >= self.next_pause {
            let observer = self.run.observer();
            observer.pause();
            let between = observer.nodes_between_pauses().map_or(u64::MAX, u64::from);
            self.next_pause = self.drawn.saturating_add(between);
        }
        // The first slice is free of the clock, so that a solve of a microsecond pays nothing.
        if self.drawn >= self.next_look {
            if self.run.needs_polling() {
                let now_ns = self.run.observer().now_ns();
                if self.run.should_stop_at(now_ns) {
                    return false;
                }
                self.resize_slice(now_ns);
            }
            self.next_look = self.drawn + self.slice;
        }
        self.fuel = self.run.draw_nodes(self.next_look.min(self.next_pause) - self.drawn);
        self.drawn += self.fuel;
        self.fuel > 0
    }

    fn resize_slice(&mut self, now_ns: u64) {
        if let Some(then_ns) = self.last_look_ns.replace(now_ns) {
            let fitting = self.slice * SLICE_NS / now_ns.saturating_sub(then_ns).max(1);
            self.slice = fitting.clamp(1, LONGEST_SLICE.min(self.slice * 2));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU64;
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
    use std::time::Duration;

    use crate::{Budget, Limit, Observer, Run, Settings, on_threads};

    #[derive(Default)]
    struct FakeClock {
        now_ns: AtomicU64,
        reads: AtomicU64,
        between_pauses: Option<NonZeroU64>,
        pauses: AtomicU64,
    }

    impl Observer for FakeClock {
        fn now_ns(&self) -> u64 {
            self.reads.fetch_add(1, Relaxed);
            self.now_ns.load(Relaxed)
        }

        fn nodes_between_pauses(&self) -> Option<NonZeroU64> {
            self.between_pauses
        }

        fn pause(&self) {
            self.pauses.fetch_add(1, Relaxed);
        }
    }

    #[test]
    fn a_timeout_is_met_within_a_millisecond_for_under_one_percent() {
        const TIMEOUT_NS: u64 = 20_000_000;
        const CLOCK_READ_NS: u64 = 50;
        for node_ns in [1, 20, 3000] {
            let clock = FakeClock::default();
            let budget = Budget::time(Duration::from_nanos(TIMEOUT_NS));
            let run = Run::observed(Settings::default().with_budget(budget), &clock);
            let mut meter = run.meter();
            while meter.tick() {
                clock.now_ns.store(meter.nodes() * node_ns, Relaxed);
            }
            assert_eq!(run.limit_hit(), Some(Limit::Time));
            assert!((TIMEOUT_NS..TIMEOUT_NS + 1_000_000).contains(&(meter.nodes() * node_ns)));
            assert!(clock.reads.load(Relaxed) * CLOCK_READ_NS < TIMEOUT_NS / 100);
        }
    }

    #[test]
    fn pauses_come_at_their_nodes_and_leave_the_looks_at_the_clock_as_they_are() {
        let reads_and_pauses = |between: u64| {
            let clock =
                FakeClock { between_pauses: NonZeroU64::new(between), ..Default::default() };
            let budget = Budget { max_nodes: Some(100_500), timeout: Some(Duration::from_secs(9)) };
            let run = Run::observed(Settings::default().with_budget(budget), &clock);
            let mut meter = run.meter();
            while meter.tick() {
                clock.now_ns.store(meter.nodes() * 300, Relaxed);
            }
            (clock.reads.load(Relaxed), clock.pauses.load(Relaxed))
        };
        let (reads, pauses) = reads_and_pauses(0);
        assert!(reads > 100 && pauses == 0);
        assert_eq!(reads_and_pauses(10_000), (reads, 10));
    }

    #[test]
    fn threads_share_one_node_budget() {
        let run = Run::new(Settings::default().with_budget(Budget::nodes(100_001)).with_threads(3));
        let placed = on_threads(3, |_| {
            let mut meter = run.meter();
            while meter.tick() {}
            meter.nodes()
        });
        assert_eq!(placed.iter().sum::<u64>(), 100_001);
    }

    #[test]
    fn a_lump_past_the_budget_is_still_counted() {
        let run = Run::new(Settings::default().with_budget(Budget::nodes(10)));
        let mut meter = run.meter();
        assert!(meter.spend(10));
        assert_eq!(run.limit_hit(), None);
        assert!(!meter.spend(3));
        assert_eq!(meter.nodes(), 13);
    }

    #[test]
    fn stopping_is_not_a_limit() {
        let run = Run::new(Settings::default().with_threads(2));
        let mut meter = run.meter();
        run.stop();
        while meter.tick() {}
        assert_eq!(run.limit_hit(), None);
    }
}
