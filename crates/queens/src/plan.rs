//! A count cut into numbered units, for threads, progress, checkpoints and shards.

use std::ops::ControlFlow;
use std::sync::{Mutex, Once, PoisonError};

use tourlab_search::{Footprint, MAX_THREADS, Meter, Run, Tickets, on_threads};

use crate::{Outcome, Size};

/// One solver's division of one count into units `0..units()`, whose counts add up to the total.
///
/// The division depends on the solver and the size, and never on the threads or the CPU. Units may
/// be counted in any order, at any time and on any machine, as long as the [`id`](Self::id)s agree.
///
/// - A **checkpoint** stores the id, the finished units and their sum, and resumes with the rest.
/// - **Shard** `k` of `n` takes the units with `unit % n == k`. Neighbouring units cost about the
///   same and distant ones do not, so a stride balances shards where ranges would not.
/// - For **progress**, count the units in a scattered order, for the same reason. The share that is
///   finished then estimates the share of the time.
///
/// ```
/// use std::ops::ControlFlow;
/// use tourlab_queens::{Size, solver};
/// use tourlab_search::{Run, Settings};
///
/// let plan = solver("join")?.1.plan(Size::new(10)?);
/// let mut total = 0;
/// for shard in 0..3 {
///     let units: Vec<_> = (shard..plan.units()).step_by(3).collect();
///     plan.count_units(&units, &Run::new(Settings::default()), |finished| {
///         total += finished.count;
///         ControlFlow::Continue(())
///     })?;
/// }
/// assert_eq!(total, 724);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Plan {
    size: Size,
    division: Box<dyn Division>,
}

/// A unit that has been counted to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finished {
    /// The unit's number in its plan.
    pub unit: usize,
    /// Its share of the total, with symmetries already weighed in.
    pub count: u128,
    /// The work it took, which is the same on every run.
    pub nodes: u64,
}

/// Why a list of units cannot be counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UnitError {
    /// The plan has no unit of this number.
    #[error("this count has no unit {0}")]
    Unknown(usize),
    /// The unit would be counted twice.
    #[error("unit {0} is listed twice")]
    Repeated(usize),
}

/// Counts one unit after another on one thread. `None` means that the run ended first.
pub(crate) type UnitCounter<'a> = Box<dyn FnMut(usize, &mut Meter) -> Option<u128> + 'a>;

/// The solver's side of a [`Plan`].
pub(crate) trait Division: Send + Sync {
    /// A name for the kind of division, and a hash of all that decides each unit's count.
    fn identity(&self) -> (&'static str, u64);

    fn units(&self) -> usize;

    fn most_threads(&self) -> usize {
        MAX_THREADS
    }

    /// Every thread calls this first, to share in building any tables.
    fn prepare(&self, _run: &Run) {}

    /// What so many threads hold once they have prepared.
    fn footprint(&self, threads: usize) -> Footprint;

    /// The most that so many threads will come to hold, told before any of it is taken.
    fn foretold_bytes(&self, threads: usize) -> u64 {
        let footprint = self.footprint(threads);
        (footprint.state_bytes + footprint.table_bytes) as u64
    }

    fn counter<'a>(&'a self, run: &'a Run) -> UnitCounter<'a>;
}

impl Plan {
    pub(crate) fn new(size: Size, division: impl Division + 'static) -> Self {
        Self { size, division: Box::new(division) }
    }

    /// Names the division, as in `join-16-0123456789abcdef`, in characters fit for a file name.
    /// Plans with equal ids give equal counts unit by unit, even if their solvers differ.
    pub fn id(&self) -> String {
        let (kind, hash) = self.division.identity();
        format!("{kind}-{}-{hash:016x}", self.size)
    }

    /// How many units there are: at least one, and fewer than two million.
    pub fn units(&self) -> usize {
        self.division.units()
    }

    /// An estimate of the memory that a count on so many threads needs.
    pub fn foretold_bytes(&self, threads: usize) -> u64 {
        self.division.foretold_bytes(threads.min(self.division.most_threads()))
    }

    /// Counts every unit.
    pub fn count(&self, run: &Run) -> Outcome {
        self.count_each(self.units(), |unit| unit, run, |_| ControlFlow::Continue(()))
    }

    /// Counts the given units on the run's threads, starting them in the order given. The outcome
    /// holds their sum if all of them finished. It calls [`Run::setup_done`], so use a run once.
    ///
    /// `on_finish` hears of each unit that finishes, once, and of none that is cut short. Calls
    /// come from any of the threads, one at a time and in no fixed order, and other threads wait
    /// for a slow one. Breaking stops the run; units that finish meanwhile are still reported.
    /// [`Run::stop`] from another thread takes effect between units at the latest.
    pub fn count_units(
        &self,
        units: &[usize],
        run: &Run,
        on_finish: impl FnMut(Finished) -> ControlFlow<()> + Send,
    ) -> Result<Outcome, UnitError> {
        let mut listed = vec![false; self.units()];
        for &unit in units {
            if std::mem::replace(listed.get_mut(unit).ok_or(UnitError::Unknown(unit))?, true) {
                return Err(UnitError::Repeated(unit));
            }
        }
        let on_finish = Mutex::new(on_finish);
        let report = |unit| on_finish.lock().unwrap_or_else(PoisonError::into_inner)(unit);
        Ok(self.count_each(units.len(), |place| units[place], run, report))
    }

    fn count_each(
        &self,
        wanted: usize,
        unit_at: impl Fn(usize) -> usize + Sync,
        run: &Run,
        report: impl Fn(Finished) -> ControlFlow<()> + Sync,
    ) -> Outcome {
        let threads = run.threads().min(self.division.most_threads()).min(wanted).max(1);
        let (tickets, setup) = (Tickets::default(), Once::new());
        let shares = on_threads(threads, |_| {
            self.division.prepare(run);
            setup.call_once(|| run.setup_done(self.division.footprint(threads)));
            let (mut counter, mut meter) = (self.division.counter(run), run.meter());
            let (mut finished, mut sum) = (0, 0);
            let places = std::iter::repeat_with(|| tickets.claim());
            for place in places.take_while(|&place| place < wanted && !run.should_stop()) {
                let (unit, nodes_before) = (unit_at(place), meter.nodes());
                let Some(count) = counter(unit, &mut meter) else { break };
                (finished, sum) = (finished + 1, sum + count);
                if report(Finished { unit, count, nodes: meter.nodes() - nodes_before }).is_break()
                {
                    run.stop();
                }
            }
            (finished, sum, meter.nodes())
        });
        let whole = shares.iter().map(|&(finished, ..)| finished).sum::<usize>() == wanted;
        let count = shares.iter().map(|&(_, sum, _)| sum).sum();
        Outcome::new(whole.then_some(count), shares.iter().map(|&(.., nodes)| nodes).sum())
    }
}
