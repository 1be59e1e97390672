//! Running both sides in full, once for each seed: their answers, nodes, heaps and a first time.

use tourlab_protocol::{Measure, Request};
use tourlab_records::{Status, Stop};
use tourlab_search::Budget;

use super::sessions::Conversation;
use crate::cross_check::{cross_check, hold_to_same_output};
use crate::sides::{Side, Sides};
use crate::{Case, Contender, Result, Trial, stats};

/// These times only size the samples, so a short batch will do.
const BATCH_NS: u64 = 500_000;
/// Enough for two different searches to part ways.
const TELLING_NODES: u64 = 50_000;

/// One side's run, without its bulk.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub status: Status,
    pub stopped: Option<Stop>,
    pub nodes: Option<u64>,
    pub time_ns: f64,
    pub setup_ns: f64,
    /// What one more solve would cost the lab. For an `exec:` solver that is more than its time.
    pub cost_ns: f64,
    pub heap_bytes: Option<u64>,
    pub resident_bytes: Option<u64>,
    pub answer_digest: u64,
}

impl Run {
    fn of(trial: &Trial) -> Self {
        let time_ns = trial.time_ns().unwrap_or(0.0);
        Self {
            status: trial.status,
            stopped: trial.stopped,
            nodes: trial.nodes(),
            time_ns,
            setup_ns: trial.reply.as_ref().and_then(|reply| reply.setup_ns).unwrap_or(0) as f64,
            cost_ns: trial.elapsed.map_or(time_ns, |elapsed| elapsed.ns),
            heap_bytes: trial.peak_heap_bytes(),
            resident_bytes: trial.peak_rss_bytes,
            answer_digest: trial.answer.digest,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.status.is_success()
    }

    pub fn hit_budget(&self) -> bool {
        matches!(self.stopped, Some(Stop::Nodes | Stop::Time))
    }

    pub fn timed_out(&self) -> bool {
        self.stopped == Some(Stop::Time)
    }
}

/// Both sides' runs on one case.
#[derive(Default)]
pub(super) struct Checked {
    /// By seed. If neither side heeds the seed, seed 0 stands for all.
    pub runs: Vec<Sides<Run>>,
    /// Whether neither side heeds the seed, so that no luck is in their answers.
    pub is_fixed: bool,
    /// Whether the sides were seen to place other nodes, where they should place the same.
    pub search_differs: bool,
    /// Whether threads make each run's nodes a matter of chance.
    pub is_threaded: bool,
    /// Whether the two count different things as nodes.
    pub units_differ: bool,
    /// Whether resident sets are compared, in place of heaps.
    pub weighs_resident_set: bool,
    /// Whether a side has no check, so that its outputs are right only if they are all the same.
    pub needs_same_output: bool,
    /// How the new side's output differs, if it must not.
    pub other_output: Option<String>,
    /// The first wrong answer or error of each side.
    pub faults: Sides<Option<String>>,
    /// Why a side's own times cannot be believed, if they cannot.
    pub doubt: Option<String>,
    /// Whether the old side hung, which it would do again on every seed.
    old_side_hung: bool,
}

impl Checked {
    /// Whether another seed could show anything new.
    pub fn can_go_on(&self) -> bool {
        !self.is_fixed && self.faults.new.is_none() && !self.old_side_hung
    }

    pub fn has_fault(&self) -> bool {
        self.faults.either(Option::is_some)
    }

    pub fn note_fault(&mut self, side: Side, trial: &Trial) {
        if trial.status.is_fault() {
            self.faults[side].get_or_insert_with(|| format!("{}: {}", trial.status, trial.detail));
        }
    }

    pub fn is_unsupported(&self) -> bool {
        self.runs.iter().all(|runs| runs.both(|run| run.status == Status::Unsupported))
    }

    pub fn success_rates(&self) -> Sides<f64> {
        Sides::from_fn(|side| {
            let successes = self.runs.iter().filter(|runs| runs[side].succeeded());
            successes.count() as f64 / self.runs.len() as f64
        })
    }

    /// The seeds that both sides solve, with their runs.
    pub fn solved(&self) -> impl Iterator<Item = (u64, &Sides<Run>)> {
        (0..).zip(&self.runs).filter(|(_, runs)| runs.both(Run::succeeded))
    }

    /// The nodes on each seed that both sides solve.
    pub fn solved_nodes(&self) -> Vec<Sides<f64>> {
        let mut nodes = Vec::new();
        for (_, runs) in self.solved() {
            nodes.extend(runs.map(|run| run.nodes.map(|nodes| nodes as f64)).transpose());
        }
        nodes
    }

    pub fn nodes_ratio(&self) -> Option<f64> {
        let nodes = self.solved_nodes();
        let totals = Sides::from_fn(|side| nodes.iter().map(|nodes| nodes[side]).sum::<f64>());
        (totals.old > 0.0 && !self.units_differ).then(|| totals.ratio())
    }

    pub fn mean_solved_time_ns(&self, side: Side) -> Option<f64> {
        let solved = self.runs.iter().map(|runs| runs[side]).filter(Run::succeeded);
        stats::mean(solved.map(|run| run.time_ns))
    }

    fn add(&mut self, trials: &Sides<Trial>) {
        let runs = trials.map(Run::of);
        let units = trials
            .map(|trial| trial.nodes().and(trial.reply.as_ref()).map(|it| it.unit()))
            .transpose();
        self.units_differ |= units.is_some_and(|units| units.old != units.new);
        let should_be_alike = !self.is_threaded && !runs.either(Run::timed_out);
        self.search_differs |= should_be_alike && !are_alike(trials) || self.units_differ;
        // Whether a run beats the clock is luck, even for a solver that has no other.
        self.is_fixed &= runs.old.timed_out() == runs.new.timed_out();
        self.old_side_hung |= trials.old.hung;
        for (side, name) in [(Side::Old, "old"), (Side::New, "new")] {
            self.note_fault(side, &trials[side]);
            if let Some(doubt) = trials[side].doubt() {
                self.doubt.get_or_insert(format!("the {name} side {doubt}"));
            }
        }
        self.runs.push(runs);
    }
}

fn are_alike(Sides { old, new }: &Sides<Trial>) -> bool {
    // An output may hold more than the answer, such as a time, so it says nothing of the search.
    let is_same_answer = old.status == Status::Solved || old.answer.digest == new.answer.digest;
    (old.status, old.nodes()) == (new.status, new.nodes()) && is_same_answer
}

/// A process of each side, for one case.
pub(super) struct Checker<'a> {
    case: &'a Case,
    solvers: &'a Sides<Contender<'a>>,
    sessions: Sides<Box<dyn Conversation + 'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(
        case: &'a Case,
        solvers: &'a Sides<Contender<'a>>,
        sessions: Sides<Box<dyn Conversation + 'a>>,
    ) -> Self {
        Self { case, solvers, sessions }
    }

    /// Adds the next seeds to `checked` until it has `seeds`, or no more can tell anything.
    pub fn run(&mut self, checked: &mut Checked, seeds: usize) -> Result<()> {
        let is_first = checked.runs.is_empty();
        if is_first {
            checked.is_fixed = self.solvers.both(|solver| solver.is_fixed_on(self.case));
            checked.is_threaded = self.solvers.either(|solver| solver.is_threaded_on(self.case));
            checked.needs_same_output = self.solvers.either(Contender::lacks_check);
            // Two different exec: solvers may well be in different languages, with different runtimes.
            checked.weighs_resident_set = self.solvers.both(Contender::is_command)
                || self.solvers.both(Contender::is_in_tree);
        }
        while checked.runs.is_empty() || checked.runs.len() < seeds && checked.can_go_on() {
            let mut trials = self.solve(checked.runs.len())?;
            if checked.needs_same_output && trials.new.status == Status::Solved {
                hold_to_same_output(&trials.old, &mut trials.new);
                checked.other_output =
                    trials.new.status.is_fault().then(|| trials.new.detail.clone());
            }
            checked.add(&trials);
        }
        let is_opaque =
            checked.is_threaded || checked.runs.iter().any(|runs| runs.either(Run::timed_out));
        let has_nodes = checked.runs.iter().all(|runs| runs.both(|run| run.nodes.is_some()));
        if is_first && is_opaque && has_nodes && !checked.search_differs && !checked.has_fault() {
            checked.search_differs = !self.begin_alike(checked)?;
        }
        Ok(())
    }

    fn solve(&mut self, seed: usize) -> Result<Sides<Trial>> {
        let mut trials = Sides::<Trial>::default();
        for side in Side::order_of(seed) {
            let mut request = self.case.request(seed as u64);
            request.measure = Some(Measure::Audited { at_least_ns: BATCH_NS });
            trials[side] = self.sessions[side].run(self.case, request)?;
        }
        let named = &mut [("the old side", &mut trials.old), ("the new side", &mut trials.new)];
        cross_check(self.case, named);
        Ok(trials)
    }

    /// A clock or other threads hide whether two searches are the same. Their beginnings on one
    /// thread, within a few nodes, show it.
    fn begin_alike(&mut self, checked: &Checked) -> Result<bool> {
        let mut nodes = TELLING_NODES;
        for run in checked.runs.iter().flat_map(|runs| [runs.old, runs.new]) {
            // Half of what fitted into the timeout will fit again.
            if let Some(placed) = run.nodes.filter(|_| run.timed_out()) {
                nodes = nodes.min(placed / 2).max(1);
            }
        }
        let budget = Budget { max_nodes: self.case.nodes_at_most(nodes), ..self.case.budget };
        let request = Request::new(0, 1, budget);
        let old = self.sessions.old.run(self.case, request.clone())?;
        let new = self.sessions.new.run(self.case, request)?;
        Ok(are_alike(&Sides { old, new }))
    }
}

/// Made-up runs at 10 ns a node, for the tests of the gate.
#[cfg(test)]
mod made_up {
    use super::*;

    impl Run {
        pub fn solved_in(nodes: u64) -> Self {
            let time_ns = nodes as f64 * 10.0;
            let status = Status::Tour;
            Self { status, nodes: Some(nodes), time_ns, cost_ns: time_ns, ..Self::default() }
        }

        pub fn out_of_nodes(nodes: u64) -> Self {
            Self { status: Status::GaveUp, stopped: Some(Stop::Nodes), ..Self::solved_in(nodes) }
        }
    }

    impl Checked {
        /// Two different searches.
        pub fn of(runs: impl IntoIterator<Item = Sides<Run>>) -> Self {
            Self { runs: runs.into_iter().collect(), search_differs: true, ..Self::default() }
        }

        /// The same from `[old, new]` nodes, where 0 stands for giving up.
        pub fn of_nodes(nodes: impl IntoIterator<Item = [u64; 2]>) -> Self {
            let run = |nodes| if nodes == 0 { Run::out_of_nodes(0) } else { Run::solved_in(nodes) };
            Self::of(nodes.into_iter().map(|[old, new]| Sides { old: run(old), new: run(new) }))
        }

        pub fn fixed(self) -> Self {
            Self { is_fixed: true, ..self }
        }
    }
}
