//! Event counts for one solver on one case: from the PMU, else from Callgrind, else none.

use std::sync::LazyLock;
use std::time::Duration;

use tourlab_probe::Gap;
use tourlab_probe::callgrind::{self, CacheModel, Simulation};
use tourlab_probe::counters::{self, Counters, Reading};
use tourlab_protocol::{Batch, Measure, Request};
use tourlab_records::{CounterRow, LineMissRow, Source};
use tourlab_search::Budget;

use super::source::display_path;
use crate::input_task::is_input;
use crate::{Case, Contender, Result, Session, Trial};

/// Long enough for multiplexed counters to each get their turns.
const COUNT_FOR_NS: u64 = 50_000_000;
const LONGEST_COUNTED_SOLVE: Duration = Duration::from_millis(250);
/// Callgrind is some fifty times slower, and a run without nodes cannot be cut short.
const LONGEST_SIMULATED_RUN: Duration = Duration::from_millis(500);
const WHOLE_PROCESS: &str = "Counted over the whole process, from its start to its end.";
const LINES_KEPT: usize = 10;
/// The events that get a row even when nothing could be counted.
const HEADLINE_EVENTS: [&str; 4] = ["cycles", "instructions", "branch-misses", "cache-misses"];

static VALGRIND: LazyLock<Result<String, Gap>> = LazyLock::new(callgrind::availability);

pub(crate) struct Plan<'a> {
    /// Simulated whatever the host can count.
    pub models: &'a [CacheModel],
    /// The most nodes to simulate.
    pub simulated_nodes: u64,
    /// The most nodes to count on the PMU. Without it, a long solve is cut by time.
    pub counted_nodes: Option<u64>,
    pub with_setup: bool,
    pub seed: u64,
}

impl<'a> Plan<'a> {
    pub fn for_report(models: &'a [CacheModel]) -> Self {
        Self { models, simulated_nodes: 1_000_000, counted_nodes: None, with_setup: false, seed: 0 }
    }
}

#[derive(Default)]
pub(crate) struct Counted {
    pub rows: Vec<CounterRow>,
    pub lines: Vec<LineMissRow>,
}

pub(crate) fn has_pmu() -> bool {
    let counters = Counters::open();
    counters.enable();
    counters.read().iter().any(|reading| reading.source == counters::Source::Hardware)
}

pub(crate) fn count(case: &Case, solver: &Contender, plan: &Plan) -> Result<Counted> {
    let cell = Cell { case, solver, plan };
    let (rows, run_time) = cell.on_the_host()?;
    let mut counted = Counted { rows, lines: Vec::new() };
    let lacks_pmu = counted.rows.iter().all(|row| row.source != Source::Hardware);
    let host_model = [CacheModel::host()];
    for model in if plan.models.is_empty() && lacks_pmu { &host_model } else { plan.models } {
        match cell.simulate(model, run_time)? {
            Ok(simulated) => {
                let is_simulated =
                    |event: &str| simulated.rows.iter().any(|row| row.event == event);
                counted.rows.retain(|row| {
                    row.source != Source::Unavailable
                        || !row.model.is_empty()
                        || !is_simulated(&row.event)
                });
                counted.rows.extend(simulated.rows);
                counted.lines.extend(simulated.lines);
            }
            Err(gap) if plan.models.is_empty() => {
                for row in counted
                    .rows
                    .iter_mut()
                    .filter(|row| row.source == Source::Unavailable && row.event != "cycles")
                {
                    row.advice = format!(
                        "{}. Nor could it be simulated: {gap}",
                        row.advice.trim_end_matches('.')
                    );
                }
            }
            Err(gap) => counted.rows.extend(cell.unavailable(&gap, &model.to_string())),
        }
    }
    Ok(counted)
}

struct Cell<'a> {
    case: &'a Case,
    solver: &'a Contender<'a>,
    plan: &'a Plan<'a>,
}

impl Cell<'_> {
    /// Also gives the time of one run, if that has no nodes by which to cut it short.
    fn on_the_host(&self) -> Result<(Vec<CounterRow>, Option<Duration>)> {
        let Self { case, plan, .. } = self;
        let budget = match plan.counted_nodes {
            // A whole process is counted over its whole solve. Without a meter no solve can be cut.
            _ if self.solver.is_outside() => case.budget,
            None if is_input(case) => case.budget,
            Some(most) => Budget { max_nodes: case.nodes_at_most(most), ..case.budget },
            None => Budget {
                timeout: case.budget.timeout.into_iter().chain([LONGEST_COUNTED_SOLVE]).min(),
                ..case.budget
            },
        };
        let measure = Measure::Counters { at_least_ns: COUNT_FOR_NS, with_setup: plan.with_setup };
        let trial = Session::new(self.solver, &[]).measure(
            case,
            case.request_within(plan.seed, budget),
            measure,
        )?;
        let batch = match self.batch_of(&trial) {
            Ok(batch) => batch,
            Err(gap) => {
                let run_time = self.solver.is_outside().then_some(Duration::MAX);
                return Ok((self.unavailable(&gap, ""), run_time));
            }
        };
        let readings = trial.reply.iter().flat_map(|reply| &reply.counters);
        let rows = readings.map(|reading| self.row(reading, Some(batch), "")).collect();
        let run_time = Duration::from_nanos(batch.time_ns / batch.solves.max(1));
        Ok((rows, trial.nodes().is_none().then_some(run_time)))
    }

    fn simulate(
        &self,
        model: &CacheModel,
        run_time: Option<Duration>,
    ) -> Result<Result<Counted, Gap>> {
        let Self { case, plan, .. } = self;
        if crate::worker::emulator().is_some() {
            return Ok(Err(Gap::new(
                "Callgrind cannot run an emulated worker",
                "run on the worker's own architecture",
            )));
        }
        if let Err(gap) = &*VALGRIND {
            return Ok(Err(gap.clone()));
        }
        if run_time > Some(LONGEST_SIMULATED_RUN) {
            let cause = format!(
                "it does not end within {LONGEST_SIMULATED_RUN:?}, so simulating it would take too long"
            );
            return Ok(Err(Gap::new(cause, "give it a smaller input too")));
        }
        let folder = tempfile::tempdir()?;
        let output = folder.path().join("callgrind.out");
        // One thread and no clock, so that the counts repeat.
        let (max_nodes, wrapper) = match self.solver.is_outside() {
            true => {
                (case.budget.max_nodes, callgrind::command_for_whole_program(model, folder.path()))
            }
            false => (case.nodes_at_most(plan.simulated_nodes), callgrind::command(model, &output)),
        };
        let request = Request::new(plan.seed, 1, Budget { max_nodes, timeout: None });
        let mut session = Session::new(self.solver, &[]).under(wrapper);
        let trial =
            session.measure(case, request, Measure::Simulate { with_setup: plan.with_setup })?;
        session.finish();
        crate::interrupt::check()?;
        Ok(self.batch_of(&trial).and_then(|batch| {
            Ok(self.rows_of(
                &Simulation::read_all(folder.path(), model)?,
                batch,
                &model.to_string(),
            ))
        }))
    }

    fn batch_of(&self, trial: &Trial) -> Result<Batch, Gap> {
        match trial.reply.as_ref().and_then(|reply| reply.batch) {
            None => Err(Gap::new(
                format!("the solver failed while it was counted: {}", trial.detail),
                "see whether it fails alone",
            )),
            Some(_) if trial.nodes() == Some(0) && !self.plan.with_setup => Err(Gap::new(
                "the solver placed no node, so there was no search to count",
                "choose a harder case",
            )),
            Some(batch) => Ok(batch),
        }
    }

    fn rows_of(&self, simulation: &Simulation, batch: Batch, model: &str) -> Counted {
        let simulated = simulation.readings.iter().filter(|reading| reading.value.is_some());
        let missing = simulation.lines.iter().filter(|line| line.l1d_misses > 0 && line.line > 0);
        let line_row = |line: &callgrind::LineCosts| LineMissRow {
            case: self.case.id.clone(),
            solver: self.solver.label().to_owned(),
            model: model.to_owned(),
            file: display_path(&line.file, self.solver),
            line: line.line,
            l1d_misses: line.l1d_misses,
            llc_misses: line.llc_misses,
        };
        let advice = match self.case.threads {
            _ if self.solver.is_outside() => WHOLE_PROCESS,
            1 => "",
            _ => "Cases with several threads are simulated on one, so that the counts repeat.",
        };
        let row = |reading| CounterRow {
            advice: advice.to_owned(),
            ..self.row(reading, Some(batch), model)
        };
        Counted {
            rows: simulated.map(row).collect(),
            lines: missing.take(LINES_KEPT).map(line_row).collect(),
        }
    }

    fn unavailable(&self, gap: &Gap, model: &str) -> Vec<CounterRow> {
        HEADLINE_EVENTS
            .map(|event| self.row(&Reading::unavailable(event, gap.clone()), None, model))
            .into()
    }

    fn row(&self, reading: &Reading, batch: Option<Batch>, model: &str) -> CounterRow {
        let total = reading.value.zip(batch);
        CounterRow {
            case: self.case.id.clone(),
            solver: self.solver.label().to_owned(),
            event: reading.event.clone(),
            value: total.map(|(value, batch)| value as f64 / batch.solves as f64),
            source: match reading.source {
                counters::Source::Hardware => Source::Hardware,
                counters::Source::Software => Source::Software,
                counters::Source::Simulated => Source::Simulated,
                counters::Source::Unavailable => Source::Unavailable,
            },
            nodes: total.map(|(_, batch)| batch.nodes / batch.solves).filter(|&nodes| nodes > 0),
            per_node: total
                .filter(|(_, batch)| batch.nodes > 0)
                .map(|(value, batch)| value as f64 / batch.nodes as f64),
            model: model.to_owned(),
            meaning: reading.meaning.clone().unwrap_or_default(),
            scaled: reading.scaled,
            advice: match &reading.gap {
                Some(gap) => gap.to_string(),
                None if self.solver.is_outside() => WHOLE_PROCESS.to_owned(),
                None => String::new(),
            },
        }
    }
}
