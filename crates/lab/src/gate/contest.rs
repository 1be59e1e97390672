//! Who is compared with whom, and the order of the gate's steps.

use tourlab_records::{self as records, Comparison, Presence, Profile, Records, SolverVerdict};
use tourlab_worker::AUTO;

use super::cell::{Cell, Pairing};
use super::layouts::Layouts;
use super::sampling::Sampler;
use super::sequential::Design;
use super::sessions::{Processes, Sessions};
use super::settings::band_of;
use super::success::SuccessTest;
use super::{Settings, explain, heap, remarks, rollup, seeds};
use crate::build::{CodeChange, differences};
use crate::cores::Cores;
use crate::sides::Sides;
use crate::stats::CONFIDENCE;
use crate::{Case, Contender, Error, Progress, Result, Suite, Worker};

/// The two sides of a comparison.
pub struct Contest<'a> {
    pub(super) pairings: Vec<Pairing<'a>>,
    pub(super) workers: Sides<&'a Worker>,
    pub(super) sessions: &'a dyn Sessions,
    /// How the code of two builds differs. Two specs on one worker have none.
    pub(super) code: Option<CodeChange>,
    /// Whether solvers that are the same code on both sides are settled without running.
    takes_shortcut: bool,
    /// What is known before anything runs.
    opening: Comparison,
}

impl<'a> Contest<'a> {
    /// Two solver specs.
    pub fn of_solvers(old: Contender<'a>, new: Contender<'a>) -> Self {
        let opening = opening((old.label(), old.worker), (new.label(), new.worker));
        let workers = Sides { old: old.worker, new: new.worker };
        let pairings = vec![Pairing::new(old, new)];
        Self { pairings, workers, sessions: &Processes, code: None, takes_shortcut: false, opening }
    }

    /// The `roster` of the new worker, on two workers that come with their labels.
    pub fn of_workers(
        suite: &Suite,
        roster: &[Contender<'a>],
        old: (&str, &'a Worker),
        new: (&str, &'a Worker),
    ) -> Result<Self> {
        let mut opening = opening(old, new);
        let workers = Sides { old: old.1, new: new.1 };
        opening.build_differences = differences(&workers.old.build, &workers.new.build);

        let mut pairings = Vec::new();
        for solver in roster {
            if solver.is_exec() {
                opening.untested.push(format!(
                    "{} was not compared: an exec: solver is not built, so it is the same program \
                     on both sides.",
                    solver.label()
                ));
                continue;
            }
            match solver.in_worker(workers.old, &suite.cases) {
                Ok(old) => pairings.push(Pairing::new(old, solver.clone())),
                Err(Error::BadInput(_)) => {
                    opening.solvers.push(alone(solver.label(), Presence::New))
                }
                Err(other) => return Err(other),
            }
        }
        if suite.solvers.is_empty() {
            for card in &workers.old.hello.solvers {
                let is_posed = suite.cases.iter().any(|it| it.task.family().name() == card.problem);
                let is_named = opening.solvers.iter().any(|named| named.solver == card.name);
                if is_posed && !is_named && !workers.new.has_solver(&card.name) {
                    opening.solvers.push(alone(&card.name, Presence::Removed));
                }
            }
        }
        let code = Some(CodeChange::between(workers.old, workers.new));
        Ok(Self { pairings, workers, sessions: &Processes, code, takes_shortcut: true, opening })
    }

    /// Has even those solvers timed that are the same code on both sides.
    pub fn without_shortcut(self) -> Self {
        Self { takes_shortcut: false, ..self }
    }

    /// Whether the gate will run the solver of this label on `case`, on both sides.
    pub fn will_run(&self, label: &str, case: &Case) -> bool {
        let mut pairings = self.pairings.iter().filter(|pairing| pairing.label() == label);
        pairings.any(|pairing| pairing.meets_on(case) && !self.is_identical(pairing, case))
    }

    /// The labels of the solvers that it will settle on `case` as the same code, without running them.
    pub fn spared_on(&self, case: &Case) -> Vec<String> {
        let spared =
            self.pairings.iter().filter(|it| it.meets_on(case) && self.is_identical(it, case));
        spared.map(|pairing| pairing.label().to_owned()).collect()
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
        let mut cells = self.cells(suite, settings, &cores);
        check(&mut cells, suite, progress)?;
        if !settings.refines {
            seeds::add_for_timing(&mut cells, settings)?;
        }
        plan(&mut cells);
        let success_test = SuccessTest::new(&cells, 1.0 - CONFIDENCE);
        if !settings.refines {
            seeds::add_for_success(&mut cells, &success_test, settings, progress)?;
            cells.iter_mut().try_for_each(heap::confirm_rise)?;
        }

        let layouts = Layouts::choose(self, &cells);
        let design = Design::of(&cells, CONFIDENCE, layouts.allowance(), settings.refines);
        let mut sampler = Sampler::new(&self.pairings, &design, &layouts, progress);
        sampler.sample(&mut cells, settings.max_time)?;

        let mut comparison = Comparison {
            identical: self.takes_shortcut
                && self.code == Some(CodeChange::None)
                && !cells.is_empty(),
            threshold: settings.thresholds.time,
            heap_threshold: Some(settings.thresholds.heap),
            band: band_of(settings.thresholds.time) + layouts.allowance(),
            confidence: CONFIDENCE,
            layouts: layouts.kind(),
            layout_allowance: layouts.allowance(),
            rows: cells.iter().map(|cell| cell.row(&design, settings)).collect(),
            ..self.opening.clone()
        };
        explain::add_causes(&cells, &mut comparison.rows, settings.counters, progress)?;
        rollup::judge(&sampler.means, &cells, &design, &success_test, &mut comparison);
        remarks::add(self, suite, settings, &cells, &layouts, &mut comparison);
        let mut profiles = Vec::new();
        if settings.profiles {
            profiles = explain::profile_changes(&cells, &comparison.rows, progress)?;
        }
        Ok((comparison, profiles))
    }

    fn is_identical(&self, pairing: &Pairing, case: &Case) -> bool {
        let Some(code) = self.code.as_ref().filter(|_| self.takes_shortcut) else { return false };
        match pairing.solvers.new.choice.name() {
            // It stands for whichever solver the worker chooses.
            AUTO => *code == CodeChange::None,
            name => code.spares(case.task.family().name(), name),
        }
    }

    /// Each pairing on each case that is meant for it.
    fn cells<'s>(
        &'s self,
        suite: &'s Suite,
        settings: &Settings,
        cores: &'s Cores,
    ) -> Vec<Cell<'s>> {
        let mut cells = Vec::new();
        for case in &suite.cases {
            for pairing in self.pairings.iter().filter(|pairing| pairing.meets_on(case)) {
                let thresholds = settings.thresholds_for(&pairing.solvers.new.choice, case);
                let cores = cores.take(case.threads);
                let mut cell = Cell::new(case, pairing, self.sessions, cores, thresholds);
                cell.is_identical = self.is_identical(pairing, case);
                cells.push(cell);
            }
        }
        cells
    }
}

fn opening(old: (&str, &Worker), new: (&str, &Worker)) -> Comparison {
    let [old, new] = [old, new].map(|(label, worker)| records::Side {
        label: label.to_owned(),
        build: worker.build.clone(),
    });
    Comparison { old, new, ..Comparison::default() }
}

/// A solver that only one side has.
fn alone(label: &str, presence: Presence) -> SolverVerdict {
    SolverVerdict { solver: label.to_owned(), presence, ..SolverVerdict::default() }
}

/// Runs the suite's seeds, and drops the cells that both sides refuse.
fn check(cells: &mut Vec<Cell>, suite: &Suite, progress: &dyn Progress) -> Result<()> {
    let changed: Vec<_> = cells.iter_mut().filter(|cell| !cell.is_identical).collect();
    if !changed.is_empty() {
        progress.stage("checking both sides", changed.len());
    }
    for cell in changed {
        cell.check(suite.runs_of(cell.case) as usize)?;
        progress.step(&cell.name());
    }
    cells.retain(|cell| cell.is_identical || !cell.checked.is_unsupported());
    Ok(())
}

fn plan(cells: &mut [Cell]) {
    let changed_searches = seeds::changed_searches(cells);
    for cell in cells.iter_mut().filter(|cell| !cell.is_identical) {
        let search_changed = changed_searches.contains(&cell.solver_id());
        cell.plan = super::plan::Plan::new(&cell.checked, search_changed);
    }
}
