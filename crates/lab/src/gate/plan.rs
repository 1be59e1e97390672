//! What one timed sample of a case consists of.

use std::num::NonZeroU64;

use tourlab_protocol::Pace;
use tourlab_records::{Basis, Status};

use super::check::{Checked, Run};
use crate::sides::{Side, Sides};
use crate::stats;

/// Short enough for both sides to see the same machine, and long enough to time well.
const SAMPLE_NS: f64 = 5e6;
/// A solve up to this many samples long is timed whole.
const LONGEST_WHOLE_SOLVE: f64 = 5.0;
const FAR_APART: f64 = 32.0;

/// One request of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Piece {
    pub seed: u64,
    /// The batch size of each side.
    pub solves: Sides<u64>,
    /// Stop after this many nodes.
    pub max_nodes: Option<u64>,
    /// Scale the search time to this many nodes, so that set-up keeps its true weight.
    pub scale_to: Option<u64>,
    /// The nodes that each side places in one solve of it, where that is known.
    pub nodes: Sides<Option<u64>>,
    /// About how long one solve of it takes on the slower side.
    pub solve_ns: f64,
}

pub(super) struct Plan {
    pub basis: Basis,
    /// Pairs take these in turn. The time of a sample is the sum over its pieces.
    pub samples: Vec<Vec<Piece>>,
    /// If the searches differ, the nodes of each seed that is timed.
    work_by_seed: Vec<Sides<f64>>,
}

impl Plan {
    /// `search_changed` says whether the solver's search differs on any case at all.
    /// Returns `None` if there is nothing fair to time.
    pub fn new(checked: &Checked, search_changed: bool) -> Option<Self> {
        if checked.has_fault() || checked.doubt.is_some() {
            return None;
        }
        let solved: Vec<_> = checked.solved().collect();
        if checked.search_differs && !solved.is_empty() {
            // A node budget would hide a search that needs more nodes, or fewer.
            let share_ns = SAMPLE_NS / solved.len() as f64;
            let pieces =
                solved.iter().map(|&(seed, runs)| Piece::whole(seed, runs, share_ns)).collect();
            let work_by_seed = checked.solved_nodes();
            return Some(Self { basis: Basis::Solve, samples: vec![pieces], work_by_seed });
        }
        if checked.is_threaded && !solved.is_empty() {
            // The start of a parallel search says nothing of how well its threads end together.
            return Some(Self::whole_solves(checked));
        }

        // Two solves that the clock stopped take the same time, and without nodes that says nothing.
        let has_work = |run: &Run| !run.timed_out() || run.nodes > Some(0);
        let gave_up =
            |runs: &Sides<Run>| runs.both(|run| run.status == Status::GaveUp && has_work(run));
        let unfinished = (0..).zip(&checked.runs).filter(|(_, runs)| gave_up(runs));
        let seeds = if solved.is_empty() { unfinished.collect() } else { solved };
        let is_opaque = |runs: &Sides<Run>| checked.is_threaded || runs.either(Run::timed_out);
        // A cleverer search may cost more per node, so without an answer only equal ones compare.
        if seeds.is_empty()
            || checked.search_differs
            || search_changed && seeds.iter().any(|(_, runs)| is_opaque(runs))
        {
            return None;
        }
        let pieces: Vec<_> = seeds.iter().map(|&(seed, runs)| Piece::short(seed, runs)).collect();
        let basis = match seeds[0].1.old {
            run if run.hit_budget() => Basis::Budget,
            _ if pieces.iter().any(|piece| piece.max_nodes.is_some()) => Basis::Sample,
            _ => Basis::Solve,
        };
        let samples = pieces.into_iter().map(|piece| vec![piece]).collect();
        Some(Self { basis, samples, work_by_seed: Vec::new() })
    }

    /// Each seed that both sides solve, in full, however long it takes.
    pub fn whole_solves(checked: &Checked) -> Self {
        let samples =
            checked.solved().map(|(seed, runs)| vec![Piece::whole(seed, runs, SAMPLE_NS)]);
        Self { basis: Basis::Solve, samples: samples.collect(), work_by_seed: Vec::new() }
    }

    /// A changed heuristic is quicker on some seeds and slower on others by luck alone. This is
    /// the factor by which that luck could move the ratio, but for a chance of `alpha`.
    pub fn seed_luck(&self, alpha: f64) -> f64 {
        stats::luck_of_the_seeds(&self.work_by_seed, alpha)
    }
}

impl Piece {
    /// About how long it takes on the slower side, which has the smaller batch.
    pub fn duration_ns(&self) -> f64 {
        self.solve_ns * self.solves.old.min(self.solves.new) as f64
    }

    /// The pace at which `side` gets through it in about `steps` steps.
    pub fn pace(&self, side: Side, steps: u64) -> Option<Pace> {
        let solves = self.solves[side];
        match self.nodes[side].filter(|_| solves < steps) {
            Some(nodes) => {
                NonZeroU64::new(nodes.saturating_mul(solves).div_ceil(steps)).map(Pace::Nodes)
            }
            None => NonZeroU64::new(solves.div_ceil(steps)).map(Pace::Solves),
        }
    }

    /// Whole solves, batched to last about `wanted_ns`.
    fn whole(seed: u64, runs: &Sides<Run>, wanted_ns: f64) -> Self {
        let times = runs.map(|run| run.time_ns.max(1.0));
        let solve_ns = times.larger();
        let batch = |time_ns: f64| (wanted_ns / time_ns).ceil() as u64;
        // Each step begins cold, so unequal batches would favour the longer one. These times are
        // single runs, and only other searches that lie far apart are given batches of their own.
        let is_lopsided =
            runs.old.nodes != runs.new.nodes && solve_ns > FAR_APART * times.old.min(times.new);
        let solves = if is_lopsided {
            times.map(|&time_ns| batch(time_ns))
        } else {
            Sides::from_fn(|_| batch((times.old * times.new).sqrt()))
        };
        Self {
            seed,
            solves,
            max_nodes: None,
            scale_to: None,
            nodes: runs.map(|run| run.nodes),
            solve_ns,
        }
    }

    /// A search that is the same on both sides: its beginning if it is long, or else all of it.
    fn short(seed: u64, runs: &Sides<Run>) -> Self {
        let whole = Self::whole(seed, runs, SAMPLE_NS);
        let (Some(old_nodes @ 1..), Some(new_nodes @ 1..)) = (runs.old.nodes, runs.new.nodes)
        else {
            return whole;
        };
        let ns_per_node = |run: Run, nodes: u64| (run.time_ns - run.setup_ns) / nodes as f64;
        let slower_ns = ns_per_node(runs.old, old_nodes).max(ns_per_node(runs.new, new_nodes));
        let (fitting, full) = (((SAMPLE_NS / slower_ns) as u64).max(1), old_nodes.min(new_nodes));
        if runs.either(Run::timed_out) || fitting as f64 * LONGEST_WHOLE_SOLVE < full as f64 {
            let solve_ns = SAMPLE_NS + runs.old.setup_ns;
            let max_nodes = Some(fitting.min(full));
            return Self {
                seed,
                solves: Sides { old: 1, new: 1 },
                max_nodes,
                scale_to: Some(full),
                nodes: Sides { old: max_nodes, new: max_nodes },
                solve_ns,
            };
        }
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan(old: Run, new: Run, search_differs: bool) -> Option<(Basis, Option<u64>, [u64; 2])> {
        let mut checked = Checked::of([Sides { old, new }]);
        checked.search_differs = search_differs;
        let plan = Plan::new(&checked, search_differs)?;
        let Piece { max_nodes, solves, .. } = plan.samples[0][0];
        Some((plan.basis, max_nodes, [solves.old, solves.new]))
    }

    #[test]
    fn an_equal_search_is_sampled_for_five_milliseconds() {
        let (long, quick) = (Run::solved_in(20_000_000), Run::solved_in(100));
        assert_eq!(plan(long, long, false), Some((Basis::Sample, Some(500_000), [1, 1])));
        assert_eq!(plan(quick, quick, false), Some((Basis::Solve, None, [5000, 5000])));
    }

    #[test]
    fn a_disturbed_check_does_not_unbalance_the_batches() {
        let (calm, disturbed) =
            (Run::solved_in(100), Run { time_ns: 100_000.0, ..Run::solved_in(100) });
        assert_eq!(plan(calm, disturbed, false), Some((Basis::Solve, None, [500, 500])));
    }

    #[test]
    fn a_changed_search_is_timed_whole() {
        assert_eq!(
            plan(Run::solved_in(20_000_000), Run::solved_in(30_000_000), true),
            Some((Basis::Solve, None, [1, 1]))
        );
    }

    #[test]
    fn unfinished_searches_compare_only_if_they_are_the_same() {
        let spent = Run::out_of_nodes(20_000_000);
        assert_eq!(plan(spent, spent, false), Some((Basis::Budget, Some(500_000), [1, 1])));
        assert_eq!(plan(spent, spent, true), None);
        let blind = Run { nodes: None, stopped: Some(tourlab_records::Stop::Time), ..spent };
        assert_eq!(plan(blind, blind, false), None);
        assert_eq!(plan(spent, Run::solved_in(100), true), None);
    }
}
