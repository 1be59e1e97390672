//! Running both sides in full, once for each seed: their answers, their nodes and a first time.

use tourlab_records::{ComparisonRow, Status, Stop, Verdict};
use tourlab_search::Budget;
use tourlab_worker::{Measure, Request};

use super::{Pairing, stats};
use crate::{Case, Result, Session, Trial, truth};

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

/// These times only size the samples, so a short batch will do.
const BATCH_NS: u64 = 500_000;
/// Enough for two different searches to part ways.
const TELLING_NODES: u64 = 50_000;
/// A single noisy run proves an order only by a wide margin.
const CLEAR_MARGIN: f64 = 2.0;

/// One side's run, without its bulk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub status: Status,
    pub stopped: Option<Stop>,
    pub nodes: Option<u64>,
    pub time_ns: f64,
    pub setup_ns: f64,
}

impl Run {
    fn of(trial: &Trial) -> Self {
        let setup_ns = trial.reply.as_ref().and_then(|reply| reply.setup_ns).unwrap_or(0) as f64;
        let time_ns = trial.time_ns().unwrap_or(0.0);
        Self {
            status: trial.status,
            stopped: trial.stopped,
            nodes: trial.nodes(),
            time_ns,
            setup_ns,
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

fn are_alike(old: &Trial, new: &Trial) -> bool {
    (old.status, old.nodes(), old.path()) == (new.status, new.nodes(), new.path())
}

/// Both sides' runs on one case.
#[derive(Default)]
pub(super) struct Checked {
    /// `[old, new]` by seed. If neither side heeds the seed, seed 0 stands for all.
    pub runs: Vec<[Run; 2]>,
    /// Whether neither side heeds the seed, so that no luck is in their answers.
    pub is_fixed: bool,
    /// Whether the sides were seen to place other nodes, where they should place the same.
    pub search_differs: bool,
    /// Whether threads make each run's nodes a matter of chance.
    pub is_threaded: bool,
    /// Whether the two count different things as nodes.
    pub units_differ: bool,
    /// The first wrong answer or error of each side.
    pub faults: [Option<String>; 2],
}

impl Checked {
    pub fn run(
        case: &Case,
        pairing: &Pairing,
        seeds: impl Iterator<Item = u64>,
        cores: &[usize],
    ) -> Result<Self> {
        let mut sessions = [&pairing.old, &pairing.new].map(|solver| Session::new(solver, cores));
        let is_fixed = pairing.old.is_fixed_on(case) && pairing.new.is_fixed_on(case);
        let is_threaded = pairing.old.is_threaded_on(case) || pairing.new.is_threaded_on(case);
        let mut checked = Self { is_fixed, is_threaded, ..Self::default() };
        for seed in seeds {
            let mut trials: [Trial; 2] = Default::default();
            for side in if seed % 2 == 0 { [OLD, NEW] } else { [NEW, OLD] } {
                trials[side] = sessions[side].measure(
                    case,
                    case.request(seed),
                    Measure::Audited { at_least_ns: BATCH_NS },
                )?;
            }
            let [old, new] = &mut trials;
            truth::cross_check(case, &mut [("the old side", old), ("the new side", new)]);
            checked.add(&trials);
            // Whether a run beats the clock is luck, even for a solver that has no other.
            let [old, new] = checked.runs[seed as usize];
            checked.is_fixed &= old.timed_out() == new.timed_out();
            if checked.is_fixed || checked.faults[NEW].is_some() || trials[OLD].hung {
                break;
            }
        }
        let is_opaque = is_threaded || checked.runs.iter().flatten().any(Run::timed_out);
        if is_opaque && !checked.search_differs && checked.faults.iter().all(Option::is_none) {
            checked.search_differs = !checked.begin_alike(case, &mut sessions)?;
        }
        Ok(checked)
    }

    /// A clock or other threads hide whether two searches are the same. Their beginnings on one
    /// thread, within a few nodes, show it.
    fn begin_alike(&self, case: &Case, sessions: &mut [Session; 2]) -> Result<bool> {
        let in_time =
            self.runs.iter().flatten().filter(|run| run.timed_out()).filter_map(|run| run.nodes);
        let nodes = in_time.map(|nodes| nodes / 2).fold(TELLING_NODES, u64::min).max(1);
        let request = Request::new(
            &case.task,
            0,
            1,
            Budget { max_nodes: case.nodes_at_most(nodes), ..case.budget },
        );
        let [old, new] = sessions;
        Ok(are_alike(&old.run(case, request.clone())?, &new.run(case, request)?))
    }

    fn add(&mut self, trials: &[Trial; 2]) {
        let [old, new] = [OLD, NEW].map(|side| Run::of(&trials[side]));
        let unit = |trial: &Trial| Some(trial.reply.as_ref()?.unit().to_owned());
        self.units_differ |=
            unit(&trials[OLD]).zip(unit(&trials[NEW])).is_some_and(|(old, new)| old != new);
        let comparable = !self.is_threaded && !old.timed_out() && !new.timed_out();
        self.search_differs |=
            comparable && !are_alike(&trials[OLD], &trials[NEW]) || self.units_differ;
        for side in [OLD, NEW] {
            self.note_fault(side, &trials[side]);
        }
        self.runs.push([old, new]);
    }

    pub fn note_fault(&mut self, side: usize, trial: &Trial) {
        if trial.status.is_fault() {
            self.faults[side].get_or_insert_with(|| format!("{}: {}", trial.status, trial.detail));
        }
    }

    pub fn is_unsupported(&self) -> bool {
        self.runs.iter().flatten().all(|run| run.status == Status::Unsupported)
    }

    pub fn success_rates(&self) -> [f64; 2] {
        [OLD, NEW].map(|side| {
            self.runs.iter().filter(|runs| runs[side].succeeded()).count() as f64
                / self.runs.len() as f64
        })
    }

    /// The seeds that both sides solve, with their runs.
    pub fn solved(&self) -> impl Iterator<Item = (u64, &[Run; 2])> {
        (0..).zip(&self.runs).filter(|(_, runs)| runs.iter().all(Run::succeeded))
    }

    /// `[old, new]` nodes on each seed that both sides solve.
    pub fn solved_nodes(&self) -> Vec<[f64; 2]> {
        let nodes =
            |(_, [old, new]): (u64, &[Run; 2])| Some([old.nodes? as f64, new.nodes? as f64]);
        self.solved().filter_map(nodes).collect()
    }

    pub fn nodes_ratio(&self) -> Option<f64> {
        let nodes = self.solved_nodes();
        let [old, new] = [OLD, NEW].map(|side| nodes.iter().map(|pair| pair[side]).sum::<f64>());
        (old > 0.0 && !self.units_differ).then(|| new / old)
    }

    /// A changed heuristic is quicker on some seeds and slower on others by luck alone. This is
    /// the factor by which that luck could move the ratio.
    pub fn seed_luck(&self, alpha: f64) -> f64 {
        if self.search_differs {
            stats::luck_of_the_seeds(&self.solved_nodes(), alpha)
        } else {
            1.0
        }
    }

    /// Completes the row of a cell that was not timed.
    pub fn describe_untimed(&self, row: ComparisonRow) -> ComparisonRow {
        let ratios = self.runs.iter().map(|[old, new]| new.time_ns / old.time_ns);
        let (least, most) = (ratios.clone().fold(f64::MAX, f64::min), ratios.fold(0.0, f64::max));
        let only_finisher = |side: usize| {
            self.runs.iter().all(|runs| runs[side].succeeded() && runs[1 - side].hit_budget())
        };
        let noted = |note: &str| ComparisonRow { note: note.to_owned(), ..row.clone() };
        match &self.faults {
            [_, Some(fault)] => noted(&format!("the new side is {fault}")),
            [Some(fault), _] => noted(&format!("the old side is {fault}")),
            // The side that hit its budget gives a bound, and so the ratio is only bounded too.
            _ if only_finisher(NEW) && most < 1.0 / CLEAR_MARGIN => ComparisonRow {
                high: Some(most),
                verdict: Verdict::Faster,
                ..noted(
                    "only the new side finishes within the budget, so the ratio is only bounded",
                )
            },
            _ if only_finisher(OLD) && least > CLEAR_MARGIN => ComparisonRow {
                low: Some(least),
                verdict: Verdict::Slower,
                ..noted(
                    "only the old side finishes within the budget, so the ratio is only bounded",
                )
            },
            _ if self.solved().next().is_some() => noted("a side reports a time of 0"),
            _ => noted("no seed is solved by both sides, and their searches differ"),
        }
    }
}
