//! The merge gate: is the new side really faster, or slower, than the old?
//!
//! `check` runs both sides in full, once. `plan` decides what a sample of each case is, and
//! `pair` times one in a pair of fresh processes. `sequential` asks for pairs until a verdict
//! stands, `explain` adds what the counters say, and `rollup` judges each solver.
//! `docs/method.md` gives the reasoning.

mod calibrate;
mod check;
mod explain;
mod pair;
mod plan;
mod rollup;
mod sampling;
mod sequential;
mod stats;
mod steps;

use std::time::Duration;

use tourlab_records::{
    Basis, Comparison, ComparisonRow, Presence, Profile, Records, Side, SolverVerdict, Verdict,
};

pub use calibrate::{Calibration, CalibrationTrial, Rates};

use self::check::Checked;
use self::plan::Plan;
use self::sequential::{Design, Evidence};
use crate::cores::Cores;
use crate::intervals::CONFIDENCE;
use crate::{Case, Contender, Error, Progress, Result, Suite, Worker};

const NARROWEST_BAND: f64 = 0.01;
const SAMPLING_TIME_PER_CELL: Duration = Duration::from_secs(2);
const LEAST_SAMPLING_TIME: Duration = Duration::from_secs(8);
/// With the rest of a run, this keeps a small suite within a minute.
const MOST_SAMPLING_TIME: Duration = Duration::from_secs(20);

/// How the gate decides, and how much it explains.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The least change that counts as `faster` or `slower`, as a fraction.
    pub threshold: f64,
    /// When to stop sampling cases that are still open. Each gets its first look regardless.
    pub max_time: Option<Duration>,
    /// Whether to compare instructions and misses.
    pub counters: bool,
    /// Whether to profile both sides of a solver whose time changed.
    pub profiles: bool,
    /// Whether to go on after a verdict, when the size of a change is wanted too.
    pub(crate) refines: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: 0.005, max_time: None, counters: true, profiles: true, refines: false }
    }
}

/// Two solvers to set against each other.
#[derive(Clone, Debug)]
pub struct Pairing<'a> {
    old: Contender<'a>,
    new: Contender<'a>,
    /// For calibration: the share of extra work that the new side does.
    inflation: f64,
}

/// The two sides of a comparison.
pub struct Contest<'a> {
    pairings: Vec<Pairing<'a>>,
    /// What is known before anything runs.
    opening: Comparison,
}

impl<'a> Contest<'a> {
    /// Two solver specs on one worker.
    pub fn of_solvers(old: Contender<'a>, new: Contender<'a>) -> Self {
        let side = |solver: &Contender| Side {
            label: solver.label().to_owned(),
            build: solver.worker.build.clone(),
        };
        let opening = Comparison { old: side(&old), new: side(&new), ..Comparison::default() };
        Self { pairings: vec![Pairing { old, new, inflation: 0.0 }], opening }
    }

    /// Each of the suite's solvers on two workers, which come with their labels.
    pub fn of_workers(
        suite: &Suite,
        old: (&str, &'a Worker),
        new: (&str, &'a Worker),
    ) -> Result<Self> {
        let side = |(label, worker): (&str, &Worker)| Side {
            label: label.to_owned(),
            build: worker.build.clone(),
        };
        let build_differences = crate::build::differences(&old.1.build, &new.1.build);
        let mut opening = Comparison {
            old: side(old),
            new: side(new),
            build_differences,
            ..Comparison::default()
        };
        let mut alone = |solver: &Contender, presence| {
            opening.solvers.push(SolverVerdict {
                solver: solver.label().to_owned(),
                presence,
                ..SolverVerdict::default()
            });
        };

        let roster = Contender::roster(new.1, suite)?;
        let mut pairings = Vec::new();
        // An exec: solver is the same program whichever worker is built.
        for solver in roster.iter().filter(|solver| !solver.is_exec()) {
            match Contender::new(old.1, solver.choice.clone(), &suite.cases) {
                Ok(old) => pairings.push(Pairing { old, new: solver.clone(), inflation: 0.0 }),
                Err(Error::BadInput(_)) => alone(solver, Presence::New),
                Err(other) => return Err(other),
            }
        }
        if suite.solvers.is_empty() {
            let is_gone = |old: &&Contender| roster.iter().all(|new| new.label() != old.label());
            Contender::roster(old.1, suite)?
                .iter()
                .filter(is_gone)
                .for_each(|old| alone(old, Presence::Removed));
        }
        Ok(Self { pairings, opening })
    }

    /// The comparison of two sides that are known to be the same program. Nothing runs.
    pub fn identical(self, suite: &Suite, settings: &Settings) -> Comparison {
        let (one, verdict) = (Some(1.0), Verdict::Unchanged);
        let row = |(case, pairing): (&Case, &Pairing)| ComparisonRow {
            case: case.id.clone(),
            solver: pairing.new.label().to_owned(),
            ratio: one,
            low: one,
            high: one,
            verdict,
            basis: Basis::Identical,
            note: "the two workers are the same program".to_owned(),
            ..ComparisonRow::default()
        };
        let solver = |pairing: &Pairing| SolverVerdict {
            solver: pairing.new.label().to_owned(),
            ratio: one,
            low: one,
            high: one,
            verdict,
            ..SolverVerdict::default()
        };
        let (rows, solvers) =
            (self.meetings(suite).map(row).collect(), self.pairings.iter().map(solver).collect());
        Comparison { identical: true, rows, solvers, ..self.blank(settings) }
    }

    /// Runs the gate, and adds its comparison and its profiles to `records`.
    pub fn run_into(
        &self,
        suite: &Suite,
        settings: &Settings,
        records: &mut Records,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (comparison, profiles) = self.run(suite, settings, progress)?;
        records.comparison = Some(comparison);
        records.profiles.extend(profiles);
        Ok(())
    }

    pub(crate) fn run(
        &self,
        suite: &Suite,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<(Comparison, Vec<Profile>)> {
        let cores = Cores::quietest_first();
        let mut cells = self.check(suite, &cores, progress)?;
        let mut comparison = self.blank(settings);
        let timed = cells.iter().filter(|cell| cell.plan.is_some()).count();
        let mut design = Design::new(timed, CONFIDENCE, comparison.threshold, comparison.band);
        design.refines = settings.refines;

        progress.stage("timing pairs", 0);
        let allowed =
            (SAMPLING_TIME_PER_CELL * timed as u32).clamp(LEAST_SAMPLING_TIME, MOST_SAMPLING_TIME);
        sampling::sample(&mut cells, &design, settings.max_time.unwrap_or(allowed), progress)?;
        for cell in &mut cells {
            sampling::audit_short_samples(cell, &design)?;
        }
        sampling::sample(&mut cells, &design, Duration::ZERO, progress)?;

        comparison.rows = cells.iter().map(|cell| cell.row(&design)).collect();
        explain::add_causes(&cells, &mut comparison.rows, settings.counters, progress)?;
        rollup::judge_solvers(&self.pairings, &cells, &design, &mut comparison);
        let profiles = if settings.profiles {
            explain::profile_changes(&cells, &comparison.rows, progress)?
        } else {
            Vec::new()
        };
        Ok((comparison, profiles))
    }

    fn blank(&self, settings: &Settings) -> Comparison {
        let (threshold, band) = (settings.threshold, NARROWEST_BAND.max(2.0 * settings.threshold));
        Comparison { threshold, band, confidence: CONFIDENCE, ..self.opening.clone() }
    }

    /// Each case with each pairing that serves it.
    fn meetings<'s>(
        &'s self,
        suite: &'s Suite,
    ) -> impl Iterator<Item = (&'s Case, &'s Pairing<'a>)> {
        let all = suite
            .cases
            .iter()
            .flat_map(|case| self.pairings.iter().map(move |pairing| (case, pairing)));
        all.filter(|(case, pairing)| {
            pairing.old.serves(&case.task) && pairing.new.serves(&case.task)
        })
    }

    fn check<'s>(
        &'s self,
        suite: &'s Suite,
        cores: &'s Cores,
        progress: &dyn Progress,
    ) -> Result<Vec<Cell<'s>>> {
        progress.stage("checking both sides", self.meetings(suite).count());
        let mut cells = Vec::new();
        for (case, pairing) in self.meetings(suite) {
            let cores = cores.take(case.threads);
            let checked = Checked::run(case, pairing, suite.seeds(), cores)?;
            let cell =
                Cell { case, pairing, cores, checked, plan: None, evidence: Evidence::default() };
            progress.step(&cell.name());
            cells.extend(Some(cell).filter(|cell| !cell.checked.is_unsupported()));
        }
        for pairing in &self.pairings {
            let search_changed =
                cells.iter().any(|cell| cell.is_of(pairing) && cell.checked.search_differs);
            for cell in cells.iter_mut().filter(|cell| cell.is_of(pairing)) {
                cell.plan = Plan::new(&cell.checked, search_changed);
            }
        }
        Ok(cells)
    }
}

/// One pairing on one case.
struct Cell<'a> {
    case: &'a Case,
    pairing: &'a Pairing<'a>,
    cores: &'a [usize],
    checked: Checked,
    /// Absent when there is nothing fair to time.
    plan: Option<Plan>,
    evidence: Evidence,
}

impl Cell<'_> {
    fn name(&self) -> String {
        format!("{} on {}", self.pairing.new.label(), self.case.id)
    }

    fn is_of(&self, pairing: &Pairing) -> bool {
        self.pairing.new.label() == pairing.new.label()
    }

    fn row(&self, design: &Design) -> ComparisonRow {
        let [old_success_rate, new_success_rate] = self.checked.success_rates().map(Some);
        let row = ComparisonRow {
            case: self.case.id.clone(),
            solver: self.pairing.new.label().to_owned(),
            nodes_ratio: self.checked.nodes_ratio(),
            old_success_rate,
            new_success_rate,
            ..ComparisonRow::default()
        };
        let Some((plan, estimate)) = self.plan.as_ref().zip(self.evidence.estimate) else {
            return self.checked.describe_untimed(row);
        };
        ComparisonRow {
            ratio: Some(estimate.ratio),
            low: Some(estimate.low),
            high: Some(estimate.high),
            verdict: design.verdict(estimate),
            basis: plan.basis,
            pairs: self.evidence.pairs(),
            ..row
        }
    }
}
