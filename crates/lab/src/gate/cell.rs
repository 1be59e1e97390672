//! One solver on one case, on both sides: all that the gate learns of it, and its row.

use tourlab_records::{Basis, ComparisonRow, Verdict};

use super::check::{Checked, Checker, Run};
use super::layouts::Programs;
use super::plan::Plan;
use super::sequential::{Design, Evidence, Terms};
use super::sessions::{Conversation, Sessions};
use super::{Settings, Thresholds, heap, success};
use crate::sides::{Side, Sides};
use crate::stats;
use crate::{Case, Contender, Result};

/// A single noisy run proves an order only by a wide margin.
const CLEAR_MARGIN: f64 = 2.0;

/// Two solvers to set against each other.
#[derive(Clone, Debug)]
pub(super) struct Pairing<'a> {
    pub solvers: Sides<Contender<'a>>,
    /// For calibration: the share of extra work that the new side does.
    pub inflation: f64,
}

impl<'a> Pairing<'a> {
    pub fn new(old: Contender<'a>, new: Contender<'a>) -> Self {
        Self { solvers: Sides { old, new }, inflation: 0.0 }
    }

    /// Its name in records.
    pub fn label(&self) -> &str {
        self.solvers.new.label()
    }

    /// Whether both sides are programs of their revisions, and are started by the same command line.
    pub fn runs_same_line(&self) -> bool {
        let lines = self.solvers.map(|solver| solver.program.as_ref().map(|program| &program.line));
        self.solvers.both(Contender::is_in_tree) && lines.old == lines.new
    }

    /// Whether `case` is meant for both sides, and at least one of them takes it.
    pub fn meets_on(&self, case: &Case) -> bool {
        self.solvers.both(|solver| solver.runs(case))
            && !self.solvers.both(|solver| solver.refuses(case))
    }
}

pub(super) struct Cell<'a> {
    pub case: &'a Case,
    pub pairing: &'a Pairing<'a>,
    sessions: &'a dyn Sessions,
    cores: &'a [usize],
    pub thresholds: Thresholds,
    /// The fraction by which its interval is widened each way, for the luck of where its code lies.
    pub layout_allowance: f64,
    /// Whether the solver is the same machine code on both sides. Nothing below is then filled in.
    pub is_identical: bool,
    /// How many measured pairs bore that out.
    backing_pairs: usize,
    pub checked: Checked,
    /// Absent when there is nothing fair to time.
    pub plan: Option<Plan>,
    /// Whether it had a plan, and lost that since a pair gave no ratio.
    pub has_failed_timing: bool,
    pub evidence: Evidence,
    /// The old side's time for one solve, in each pair.
    pub old_times_ns: Vec<f64>,
}

impl<'a> Cell<'a> {
    pub fn new(
        case: &'a Case,
        pairing: &'a Pairing<'a>,
        sessions: &'a dyn Sessions,
        cores: &'a [usize],
        thresholds: Thresholds,
    ) -> Self {
        Self {
            case,
            pairing,
            sessions,
            cores,
            thresholds,
            layout_allowance: 0.0,
            is_identical: false,
            backing_pairs: 0,
            checked: Checked::default(),
            plan: None,
            has_failed_timing: false,
            evidence: Evidence::default(),
            old_times_ns: Vec::new(),
        }
    }

    /// The same cell, once it has proved to be the same program on both sides.
    pub fn into_identical(self) -> Self {
        let backing_pairs = self.checked.runs.len();
        Self { is_identical: true, backing_pairs, checked: Checked::default(), ..self }
    }

    /// What its ratio is held to.
    pub fn terms(&self, design: &Design) -> Terms {
        let seed_luck =
            self.plan.as_ref().map_or(1.0, |plan| plan.seed_luck(design.alpha_of_ratio));
        Terms {
            threshold: self.thresholds.time,
            seed_luck,
            layout_allowance: self.layout_allowance,
        }
    }

    pub fn name(&self) -> String {
        format!("{} on {}", self.pairing.label(), self.case.id)
    }

    pub fn is_of(&self, pairing: &Pairing) -> bool {
        self.pairing.label() == pairing.label()
    }

    /// Its problem and its label, since each problem may have a solver of one name.
    pub fn solver_id(&self) -> (&'static str, &'a str) {
        (self.case.task.problem(), self.pairing.label())
    }

    /// A fresh process of each side, on the cell's cores.
    pub fn open<'p>(&self, programs: &'p Programs) -> Sides<Box<dyn Conversation + 'p>>
    where
        'a: 'p,
    {
        Sides::from_fn(|side| {
            self.sessions.open(&self.pairing.solvers[side], self.cores, programs[side].as_ref())
        })
    }

    /// Runs both sides until `seeds` seeds are checked, or no more can tell anything.
    pub fn check(&mut self, seeds: usize) -> Result<()> {
        let originals = Programs::default();
        let mut checker = Checker::new(self.case, &self.pairing.solvers, self.open(&originals));
        checker.run(&mut self.checked, seeds)?;
        if self.checked.has_fault() {
            self.plan = None;
        }
        Ok(())
    }

    /// Likewise, but goes on even if the solver ignores its seed, since its time or its memory may still
    /// differ from run to run.
    pub fn repeat_runs(&mut self, runs: usize) -> Result<()> {
        let is_fixed = std::mem::take(&mut self.checked.is_fixed);
        let checked = self.check(runs);
        self.checked.is_fixed = is_fixed;
        checked
    }

    /// How the new side has dropped the case altogether, if it has.
    pub fn dropped(&self) -> Option<&'static str> {
        let Sides { old, new } = &self.pairing.solvers;
        success::dropped(&self.checked, old.choice.spec == new.choice.spec)
    }

    pub fn row(&self, design: &Design, settings: &Settings) -> ComparisonRow {
        let mut row = ComparisonRow {
            case: self.case.id.clone(),
            solver: self.pairing.label().to_owned(),
            threshold: Some(self.thresholds.time).filter(|&own| own != settings.thresholds.time),
            ..ComparisonRow::default()
        };
        if self.is_identical {
            [row.ratio, row.low, row.high, row.heap_ratio] = [Some(1.0); 4];
            (row.verdict, row.basis) = (Verdict::Unchanged, Basis::Identical);
            row.pairs = self.backing_pairs;
            row.note = "the same machine code on both sides".to_owned();
            return row;
        }
        let success_rates = self.checked.success_rates();
        row.old_success_rate = Some(success_rates.old);
        row.new_success_rate = Some(success_rates.new);
        row.nodes_ratio = self.checked.nodes_ratio();
        row.heap_ratio = heap::peaks(&self.checked).and_then(heap::ratio);

        let Some((plan, estimate)) = self.plan.as_ref().zip(self.evidence.estimate) else {
            match self.dropped() {
                Some(how) => row.note = format!("the new side {how}"),
                None => describe_untimed(self, &mut row),
            }
            return row;
        };
        let old_time_ns = stats::median(self.old_times_ns.iter().copied());
        ComparisonRow {
            ratio: Some(estimate.ratio),
            low: Some(estimate.low),
            high: Some(estimate.high),
            verdict: self.terms(design).verdict(estimate),
            basis: plan.basis,
            pairs: self.evidence.pairs(),
            old_time_ns: Some(old_time_ns),
            new_time_ns: Some(old_time_ns * estimate.ratio),
            ..row
        }
    }
}

/// Says why a cell was not timed, and gives what its checks alone show of its times.
fn describe_untimed(cell: &Cell, row: &mut ComparisonRow) {
    let checked = &cell.checked;
    if let Some(fault) = &checked.faults.new {
        row.note = format!("the new side is {fault}");
        return;
    }
    if let Some(fault) = &checked.faults.old {
        row.note = format!("the old side is {fault}");
        return;
    }
    if let Some(doubt) = &checked.doubt {
        row.note = format!("no ratio can be trusted, since {doubt}");
        return;
    }
    let times = Sides::from_fn(|side| checked.mean_solved_time_ns(side));
    (row.old_time_ns, row.new_time_ns) = (times.old, times.new);

    // A side that hit its budget would have taken longer still, so its time bounds the ratio.
    let ratios = checked.runs.iter().map(|runs| runs.map(|run| run.time_ns).ratio());
    let (least, most) = (ratios.clone().fold(f64::MAX, f64::min), ratios.fold(0.0, f64::max));
    let bounded = "side finishes within the budget, so the ratio is only bounded";
    if finishes_alone(checked, Side::New) && most < 1.0 / CLEAR_MARGIN {
        (row.high, row.verdict) = (Some(most), Verdict::Faster);
        row.note = format!("only the new {bounded}");
    } else if finishes_alone(checked, Side::Old) && least > CLEAR_MARGIN {
        (row.low, row.verdict) = (Some(least), Verdict::Slower);
        row.note = format!("only the old {bounded}");
    } else if cell.has_failed_timing {
        row.note = "a side reports a time of 0, or gave up while it was timed".to_owned();
    } else if checked.solved().next().is_some() {
        // These turned up only among the further seeds that test success.
        row.note = "too few seeds are solved by both sides, and their searches differ".to_owned();
    } else {
        row.note = "no seed is solved by both sides, and their searches differ".to_owned();
    }
}

fn finishes_alone(checked: &Checked, side: Side) -> bool {
    let is_alone = |runs: &Sides<Run>| runs[side].succeeded() && runs[side.other()].hit_budget();
    checked.runs.iter().all(is_alone)
}
