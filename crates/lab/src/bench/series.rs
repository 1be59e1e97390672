//! The runs of one solver on one case.

use std::time::{Duration, Instant};

use tourlab_protocol::Measure;
use tourlab_records::journal::FinishedRun;
use tourlab_records::{AnswerRecord, MemoryRow, MetricRow, ResultRow, Status};

use crate::decide::plan::pace_for;
use crate::input_task::benchmark_of;
use crate::schedule::{self, Entrant};
use crate::{Case, Contender, Result, Session, Suite, Trial};

/// An audit only has to show about how long a quick solve takes.
const AUDIT_NS: u64 = 200_000;
/// A quicker solve is timed in a batch of about this long.
const BATCH_NS: f64 = 2e6;
const TURN_NS: f64 = 200e3;
/// A longer solve keeps the time of its audit, since the machine's moods average out in it.
const LONGEST_SOLVE_IN_TURNS_NS: f64 = 500e6;
/// A worker's process can be several percent slower than the next for its whole life, so it is replaced once
/// it has timed this many solves. With fewer, it could miss a cost that comes with every thousandth call.
const SOLVES_OF_A_PROCESS: u64 = 1000;

pub(super) struct Series<'a> {
    pub case: &'a Case,
    pub solver: &'a Contender<'a>,
    pub session: Session<'a>,
    pub finished: Vec<FinishedRun>,
    /// The run that has been made, and may yet be timed again in turns.
    latest: Option<Trial>,
    /// Its first run, if every seed gives the same solve.
    fixed_audit: Option<Trial>,
    /// How much longer its runs may go on, where more of them would only repeat the first.
    time_left: Option<Duration>,
    /// Whether it can take short turns with the case's other solvers.
    takes_turns: bool,
    /// How many solves its present process has timed in turns.
    solves_of_process: u64,
    threads: usize,
}

impl<'a> Series<'a> {
    /// It goes on from the runs that are already `finished`.
    pub fn new(
        suite: &Suite,
        (case, solver): (&'a Case, &'a Contender),
        session: Session<'a>,
        finished: Vec<FinishedRun>,
    ) -> Self {
        let spent = Duration::from_nanos(finished.iter().filter_map(|run| run.row.batch_ns).sum());
        let time_left = suite.repeat_for.filter(|_| solver.is_fixed_on(case));
        let is_held = solver.cores_on(case) == case.threads;
        Self {
            case,
            solver,
            threads: if is_held { case.threads } else { session.cores().len() },
            session,
            finished,
            latest: None,
            fixed_audit: None,
            time_left: time_left.map(|time| time.saturating_sub(spent)),
            takes_turns: false,
            solves_of_process: 0,
        }
    }

    /// Makes the run of this `seed`, unless that is finished or there is no time for it.
    pub fn run(&mut self, seed: u64) -> Result<()> {
        if seed != self.finished.len() as u64 || seed > 0 && self.time_left == Some(Duration::ZERO)
        {
            return Ok(());
        }
        if self.solves_of_process >= SOLVES_OF_A_PROCESS {
            self.session.stop();
            // The next process is audited afresh, since that also warms it up.
            (self.solves_of_process, self.fixed_audit) = (0, None);
        }
        let case = self.case;
        self.takes_turns = case.threads == 1 && self.session.abilities(case)?.can_pause;
        let began = Instant::now();
        let trial = if let Some(run) = self.finished.iter().position(|run| run.hung) {
            Trial::without_answer(Status::Error, format!("not run, since it hung on run {run}"))
        } else if let Some(audit) = &self.fixed_audit {
            // Its audit would be the same again, and its answer is checked as it is timed in turns.
            audit.clone()
        } else {
            let at_least_ns = match (self.takes_turns, self.session.is_taken_as_tidy()) {
                (true, _) => AUDIT_NS,
                // A command with many inputs has those to average its noise over.
                (false, true) => 0,
                (false, false) => BATCH_NS as u64,
            };
            self.session.measure(case, case.request(seed), Measure::Audited { at_least_ns })?
        };
        let spent = began.elapsed().max(Duration::from_nanos(trial.total_time_ns()));
        self.time_left = self.time_left.map(|left| left.saturating_sub(spent));
        self.latest = Some(trial);
        if self.fixed_audit.is_none() && self.solver.is_fixed_on(case) && self.awaits_turns() {
            self.fixed_audit = self.latest.clone();
        }
        Ok(())
    }

    /// Whether its latest run is to be timed again, in turns with the case's other solvers.
    pub fn awaits_turns(&self) -> bool {
        let is_quick = |audit: &Trial| {
            !audit.hit_timeout()
                && audit.time_ns().is_some_and(|ns| ns <= LONGEST_SOLVE_IN_TURNS_NS)
        };
        self.takes_turns && self.latest.as_ref().is_some_and(is_quick)
    }

    /// Adds its latest run to those that are finished, if it has one, and returns it.
    pub fn finish_latest(&mut self, input: &Option<String>) -> Option<&FinishedRun> {
        let trial = self.latest.take()?;
        let row = self.row(&trial);
        let (case, solver) = (row.case.clone(), row.solver.clone());
        let metric_row = |(metric, value): &(String, f64)| MetricRow {
            case: case.clone(),
            solver: solver.clone(),
            run: row.run,
            metric: metric.clone(),
            value: *value,
        };
        let has_no_output =
            trial.text.is_empty() && trial.written.is_empty() && row.answer.is_none();
        let mut run = FinishedRun {
            metrics: trial.metrics.iter().map(metric_row).collect(),
            is_proved: trial.answer.is_proved,
            hung: trial.hung,
            is_silent: trial.status == Status::Solved
                && has_no_output
                && benchmark_of(self.case).is_none(),
            doubt: trial.doubt(),
            input: input.clone(),
            row,
            ..FinishedRun::default()
        };
        if let Some(reply) = trial.reply.as_ref().filter(|_| self.finished.is_empty()) {
            let audit = reply.audit.unwrap_or_default();
            run.memory = Some(MemoryRow {
                case: case.clone(),
                solver: solver.clone(),
                state_bytes: audit.state_bytes,
                table_bytes: audit.table_bytes,
                frame_bytes: audit.frame_bytes,
                search_allocations: audit.search_allocations,
                peak_heap_bytes: audit.peak_heap_bytes,
                peak_rss_bytes: trial.peak_rss_bytes,
            });
            let answer = self.case.task.stored_answer(reply.status, &trial.text);
            run.answer =
                answer.map(|answer| AnswerRecord { case, solver, status: trial.status, answer });
        }
        self.finished.push(run);
        self.finished.last()
    }

    fn row(&self, trial: &Trial) -> ResultRow {
        let (case, run) = (self.case, self.finished.len() as u32);
        let row = ResultRow {
            problem: case.task.problem().to_owned(),
            case: case.id.clone(),
            solver: self.solver.label().to_owned(),
            run,
            status: trial.status,
            seed: run.into(),
            threads: self.threads,
            detail: trial.detail.clone(),
            ..ResultRow::default()
        };
        let Some(reply) = &trial.reply else { return row };
        ResultRow {
            nodes: reply.nodes,
            time_ns: reply.time_ns,
            setup_ns: reply.setup_ns,
            node_unit: reply.nodes.map(|_| reply.unit().to_owned()).unwrap_or_default(),
            batch: reply.batch.map_or(1, |batch| batch.solves),
            batch_ns: reply.batch.map(|batch| batch.time_ns),
            stopped: trial.stopped,
            path_length: trial.answer.length.filter(|&length| length > 0),
            count: trial.count().map(|count| count.to_string()),
            peak_heap_bytes: trial.peak_heap_bytes(),
            peak_rss_bytes: trial.peak_rss_bytes,
            elapsed_ns: trial.elapsed.map(|elapsed| elapsed.ns as u64),
            answer: trial.named_answer.clone(),
            cpu_ns: trial.usage.map(|usage| usage.cpu_ns),
            wall_ns: trial.usage.map(|usage| usage.wall_ns),
            ..row
        }
    }
}

/// Times the latest solve of each solver that can pause once more, with all of them taking short turns on
/// their core. A change in the machine's speed then falls on all alike.
pub(super) fn time_in_turns(series: &mut [Series], seed: u64) -> Result<()> {
    let Some(case) = series.first().map(|series| series.case) else { return Ok(()) };
    let (mut entrants, mut audits) = (Vec::<Entrant>::new(), Vec::new());
    for series in series.iter_mut().filter(|series| series.awaits_turns()) {
        let Series { session, latest, solves_of_process, .. } = series;
        let Some(audit) = latest else { continue };
        let solve_ns = audit.time_ns().unwrap_or(0.0).max(1.0);
        let solves = (BATCH_NS / solve_ns).ceil();
        let pace = pace_for(solves as u64, audit.nodes(), (solves * solve_ns / TURN_NS) as u64);
        let mut request = case.request(seed);
        request.measure = Some(Measure::Batch { solves: solves as u64, inflation: 0.0, pace });
        *solves_of_process += solves as u64;
        entrants.push((session, request));
        audits.push(audit);
    }
    let timed = schedule::take_turns(case, &mut entrants, &mut fastrand::Rng::with_seed(seed))?;
    for (audit, timed) in audits.into_iter().zip(timed) {
        audit.take_time_of(timed);
    }
    Ok(())
}
