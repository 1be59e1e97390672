//! What running both sides in full has shown, seed by seed: their answers, nodes, memory and a first time.

use std::collections::BTreeSet;

use tourlab_records::{Status, Stop};

use crate::driver::Abilities;
use crate::harness::clock::Obstacle;
use crate::metrics::Readings;
use crate::sides::{Side, Sides};
use crate::{Trial, stats};

/// One side's run, without its bulk.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    pub status: Status,
    pub stopped: Option<Stop>,
    pub nodes: Option<u64>,
    pub time_ns: f64,
    /// What one more solve would cost the lab. For an `exec:` solver that is more than its time.
    pub cost_ns: f64,
    pub heap_bytes: Option<u64>,
    pub resident_bytes: Option<u64>,
    pub answer_digest: u64,
    pub is_parallel: bool,
}

impl Run {
    fn of(trial: &Trial) -> Self {
        let time_ns = trial.time_ns().unwrap_or(0.0);
        Self {
            status: trial.status,
            stopped: trial.stopped,
            nodes: trial.nodes(),
            time_ns,
            cost_ns: trial.elapsed.map(|elapsed| elapsed.ns).or(trial.cost_ns).unwrap_or(time_ns),
            heap_bytes: trial.peak_heap_bytes(),
            resident_bytes: trial.peak_rss_bytes,
            answer_digest: trial.answer.digest,
            is_parallel: trial.is_parallel,
        }
    }

    pub fn succeeded(&self) -> bool {
        self.status.is_success()
    }

    pub fn hit_budget(&self) -> bool {
        self.stopped.is_some_and(Stop::is_limit)
    }

    pub fn ran_out_of_nodes(&self) -> bool {
        self.stopped == Some(Stop::Nodes)
    }

    pub fn timed_out(&self) -> bool {
        self.stopped == Some(Stop::Time)
    }
}

/// The names of the metrics that both sides of a command printed. Only whole numbers can count steps of a search.
#[derive(Default)]
pub(crate) struct MetricsSeen {
    pub compared: BTreeSet<String>,
    /// Those in which the sides differed on one seed.
    pub differing: BTreeSet<String>,
    /// Those that were no whole numbers, or in which two runs of one side differed.
    pub unsteady: BTreeSet<String>,
}

impl MetricsSeen {
    fn add(&mut self, readings: Sides<&Readings>) {
        for (name, values) in in_common(readings) {
            self.compared.insert(name.clone());
            if values.either(|value| value.fract() != 0.0) {
                self.unsteady.insert(name.clone());
            } else if values.old != values.new {
                self.differing.insert(name.clone());
            }
        }
    }

    /// Takes note of two runs of one side with the same seed.
    pub fn add_repeat(&mut self, first: &Readings, again: &Readings) {
        let moved = in_common(Sides { old: first, new: again }).filter(|(_, it)| it.old != it.new);
        self.unsteady.extend(moved.map(|(name, _)| name.clone()));
    }
}

fn in_common(readings: Sides<&Readings>) -> impl Iterator<Item = (&String, Sides<f64>)> {
    readings.old.iter().filter_map(move |(name, old)| {
        let &(_, new) = readings.new.iter().find(|(other, _)| other == name)?;
        Some((name, Sides { old: *old, new }))
    })
}

/// Both sides' runs on one case.
#[derive(Default)]
pub(crate) struct Checked {
    /// By seed. If neither side heeds the seed, seed 0 stands for all.
    pub runs: Vec<Sides<Run>>,
    pub abilities: Sides<Abilities>,
    /// Whether neither side heeds the seed, so that no luck is in their answers.
    pub is_fixed: bool,
    /// Whether the sides were seen to place other nodes, where they should place the same.
    pub search_differs: bool,
    pub metrics: MetricsSeen,
    /// Whether threads make each run's nodes a matter of chance.
    pub is_threaded: bool,
    /// Whether the two count different things as nodes.
    pub units_differ: bool,
    /// Whether resident sets are compared, in place of heaps.
    pub weighs_resident_set: bool,
    /// The most resident memory that a command held in any of its timed pairs.
    pub timed_peaks: Sides<u64>,
    /// Whether a side has no check, so that its outputs are right only if they are all the same.
    pub needs_same_output: bool,
    /// How the new side's output differs, if it must not.
    pub other_output: Option<String>,
    /// The first wrong answer or error of each side.
    pub faults: Sides<Option<String>>,
    /// Why a side's own times cannot be believed, if they cannot.
    pub doubt: Option<String>,
    /// Why a side cannot share a core, though it may not be parallel.
    pub obstacle: Option<Obstacle>,
    /// Whether the old side hung, which it would do again on every seed.
    old_side_hung: bool,
}

impl Checked {
    /// Whether another seed could show anything new.
    pub fn can_go_on(&self) -> bool {
        !self.is_fixed && self.faults.new.is_none() && !self.old_side_hung
    }

    /// Whether nodes or metrics show the two sides to make the same search here.
    pub fn is_shown_alike(&self) -> bool {
        let has_counted = !self.solved_nodes().is_empty() && !self.is_threaded
            || !self.metrics.compared.is_subset(&self.metrics.unsteady);
        has_counted && !self.search_differs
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

    /// Whether a side uses several cores, so that it cannot be timed on one.
    pub fn is_parallel(&self) -> bool {
        self.is_threaded || self.runs.iter().any(|runs| runs.either(|run| run.is_parallel))
    }

    /// Whether the two sides' work differs by the luck of a seed, or of which thread gets there first.
    pub fn has_luck(&self) -> bool {
        let do_nodes_differ = self.solved_nodes().iter().any(|nodes| nodes.old != nodes.new);
        self.search_differs && !self.is_fixed || self.is_threaded && do_nodes_differ
    }

    /// What one more seed would cost on the slower side.
    pub fn mean_cost_ns(&self) -> f64 {
        stats::mean(self.runs.iter().map(|runs| runs.map(|run| run.cost_ns).larger()))
            .unwrap_or(0.0)
    }

    /// How many seeds the slower side solves in `time_ns`.
    pub fn seeds_within(&self, time_ns: f64) -> usize {
        (time_ns / self.mean_cost_ns().max(1.0)) as usize
    }

    pub fn add(&mut self, trials: &Sides<Trial>) {
        let runs = trials.map(Run::of);
        let units = trials
            .map(|trial| trial.nodes().and(trial.reply.as_ref()).map(|it| it.unit()))
            .transpose();
        self.units_differ |= units.is_some_and(|units| units.old != units.new);
        let is_cut_off = |run: &Run| run.timed_out() || run.stopped == Some(Stop::Memory);
        let should_be_alike = !self.is_threaded && !runs.either(is_cut_off);
        if runs.both(Run::succeeded) {
            self.metrics.add(trials.map(|trial| &trial.metrics));
        }
        self.search_differs |= should_be_alike && !are_alike(trials) || self.units_differ;
        // Whether a run beats the clock is luck, even for a solver that has no other.
        self.is_fixed &= runs.old.timed_out() == runs.new.timed_out();
        self.old_side_hung |= trials.old.hung;
        self.obstacle = self.obstacle.or(trials.old.obstacle).or(trials.new.obstacle);
        for (side, name) in [(Side::Old, "old"), (Side::New, "new")] {
            self.note_fault(side, &trials[side]);
            if let Some(doubt) = trials[side].doubt() {
                self.doubt.get_or_insert(format!("the {name} side {doubt}"));
            }
        }
        self.runs.push(runs);
    }
}

pub(crate) fn are_alike(Sides { old, new }: &Sides<Trial>) -> bool {
    // An output may hold more than the answer, such as a time, so it says nothing of the search.
    let is_same_answer = old.status == Status::Solved || old.answer.digest == new.answer.digest;
    (old.status, old.nodes()) == (new.status, new.nodes()) && is_same_answer
}

/// Made-up runs at 10 ns a node, for the tests of the gate.
#[cfg(test)]
mod made_up {
    use super::*;

    impl Run {
        pub fn solved_in(nodes: u64) -> Self {
            let time_ns = nodes as f64 * 10.0;
            let status = Status::Found;
            Self { status, nodes: Some(nodes), time_ns, cost_ns: time_ns, ..Self::default() }
        }

        pub fn out_of_nodes(nodes: u64) -> Self {
            Self { status: Status::GaveUp, stopped: Some(Stop::Nodes), ..Self::solved_in(nodes) }
        }
    }

    impl Checked {
        /// Two different searches.
        pub fn of(runs: impl IntoIterator<Item = Sides<Run>>) -> Self {
            let abilities = Sides::from_fn(|_| Abilities {
                can_pause: true,
                can_overlap: true,
                stays_running: true,
                ..Abilities::default()
            });
            Self {
                runs: runs.into_iter().collect(),
                abilities,
                search_differs: true,
                ..Self::default()
            }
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
