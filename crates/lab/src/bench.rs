//! Running every solver on every case, and keeping a row for each run.

use std::time::{Duration, Instant};

use tourlab_protocol::Measure;
use tourlab_records::{AnswerRecord, MemoryRow, Records, ResultRow, RunInfo, Status};

use crate::cores::Cores;
use crate::cross_check::cross_check;
use crate::{Case, Contender, Expect, Progress, Result, Session, Suite, Trial, summary};

/// A quicker solve is timed in a batch of about this long.
const BATCH_NS: u64 = 2_000_000;

/// Runs the suite and adds its rows to `records`, whose cases must be the suite's. The runs that
/// were finished are there even if it is interrupted.
pub fn measure<'a>(
    suite: &'a Suite,
    roster: &[Contender],
    records: &mut Records,
    progress: &dyn Progress,
) -> Result<()> {
    let cores = Cores::quietest_first();
    let serving =
        |case: &Case| roster.iter().filter(|solver| solver.runs(case)).collect::<Vec<_>>();
    let runs = suite.cases.iter().map(|case| serving(case).len() * suite.runs_of(case) as usize);
    progress.stage("timing", runs.sum());
    records.info.notes.extend(notes_on_inputs(suite, roster));

    // Solvers take turns run by run, and so do the thread counts of one family, so that a change in
    // the machine's mood falls on all alike.
    let numbered: Vec<_> = suite.cases.iter().enumerate().collect();
    for family in numbered.chunk_by(|(_, a), (_, b)| a.family == b.family) {
        let cells_of = |case: &'a Case| {
            serving(case).into_iter().map(|solver| Cell::new(suite, case, solver, &cores)).collect()
        };
        let mut cells: Vec<Vec<_>> = family.iter().map(|&(_, case)| cells_of(case)).collect();
        let ending: Result<()> = (0..u64::from(suite.runs_of(family[0].1))).try_for_each(|seed| {
            cells.iter_mut().flatten().try_for_each(|cell| {
                cell.run(seed)?;
                progress.step(&format!("{} on {}", cell.solver, cell.case.id));
                Ok(())
            })
        });
        for (&(number, case), cells) in family.iter().zip(&mut cells) {
            records.info.cases[number].expect = settle(case, cells, &mut records.info);
            cells.iter().for_each(|cell| cell.record(records));
        }
        ending?;
    }
    Ok(())
}

/// What a reader must know of how a project's own programs were run.
fn notes_on_inputs(suite: &Suite, roster: &[Contender]) -> Vec<String> {
    let mut notes = Vec::new();
    let unchecked = roster.iter().filter(|solver| solver.lacks_check()).map(Contender::label);
    if let names @ [_, ..] = &unchecked.collect::<Vec<_>>()[..] {
        notes.push(format!(
            "There is no check for {}, so only a comparison of two sides can show an output to be wrong.",
            names.join(", ")
        ));
    }
    if let Some(command) = roster.iter().find(|solver| solver.is_command()) {
        let threads = suite.cases.iter().find(|case| command.runs(case)).map_or(1, |it| it.threads);
        let start = Duration::from_nanos(command.start_cost_ns());
        notes.push(format!(
            "Commands were held to {threads} core(s), which --threads sets. The cost of starting \
             one, {start:.1?} for {}, is taken off its time, up to half of that.",
            command.label()
        ));
    }
    notes
}

/// Holds a case's trials against each other, and returns its answer as far as it is now known.
fn settle(case: &Case, cells: &mut [Cell], info: &mut RunInfo) -> Option<String> {
    let RunInfo { notes, refuted, .. } = info;
    let mut trials: Vec<_> = cells.iter_mut().flat_map(Cell::labelled_trials).collect();
    let shown = cross_check(case, &mut trials);
    let has_count = |trial: &Trial| trial.count().is_some();
    let is_vouched = matches!(case.expect, Some(Expect::Count(_)))
        || trials.iter().any(|(_, trial)| has_count(trial) && !trial.is_exec());
    if !is_vouched && trials.iter().any(|(_, trial)| has_count(trial)) {
        notes.push(format!(
            "The count of {} is unchecked: it has no expect, and no built-in solver counted it.",
            case.id
        ));
    }
    for cell in cells {
        let is_silent = |it: &Trial| it.text.is_empty() && it.written.is_empty();
        if cell.trials.first().is_some_and(|it| it.status == Status::Solved && is_silent(it)) {
            let note = format!(
                "{} prints nothing. To have a file compared or checked, let it write that to {{output}}.",
                cell.solver
            );
            notes.extend((!notes.contains(&note)).then_some(note));
        }
        if let Some(doubt) = cell.trials.iter().find_map(Trial::doubt) {
            notes.push(format!("{} on {} {doubt}.", cell.solver, case.id));
        }
    }
    let shown = shown?;
    if let Some(stated) = case.expect.filter(|&stated| stated != shown) {
        let sentence = format!("{} expects {stated}, but a checked answer shows {shown}.", case.id);
        notes.push(sentence.clone());
        refuted.push(sentence);
    }
    Some(shown.to_string())
}

/// Works out `records.summary` from `records.results`.
pub fn summarise(records: &mut Records) {
    records.summary = summary::of(&records.results, &records.info.cases);
}

/// One solver on one case. It has a process to itself, so that its peak memory is its own.
struct Cell<'a> {
    case: &'a Case,
    solver: &'a str,
    session: Session<'a>,
    trials: Vec<Trial>,
    /// How much longer its runs may go on, where more of them would only repeat the first.
    time_left: Option<Duration>,
}

impl<'a> Cell<'a> {
    fn new(suite: &Suite, case: &'a Case, solver: &'a Contender, cores: &'a Cores) -> Self {
        Self {
            case,
            solver: solver.label(),
            session: Session::new(solver, cores.take(case.threads)),
            trials: Vec::new(),
            time_left: suite.repeat_for.filter(|_| solver.is_fixed_on(case)),
        }
    }

    fn run(&mut self, seed: u64) -> Result<()> {
        if seed > 0 && self.time_left == Some(Duration::ZERO) {
            return Ok(());
        }
        let (case, began) = (self.case, Instant::now());
        let mut trial = match self.trials.iter().position(|trial| trial.hung) {
            Some(run) => {
                Trial::without_answer(Status::Error, format!("not run, since it hung on run {run}"))
            }
            None => self.session.measure(
                case,
                case.request(seed),
                Measure::Audited { at_least_ns: BATCH_NS },
            )?,
        };
        self.time_left = self.time_left.map(|left| left.saturating_sub(began.elapsed()));
        // Only the first run's answer may go into the records, and the others would fill the memory.
        if !self.trials.is_empty() {
            (trial.text, trial.written) = Default::default();
        }
        self.trials.push(trial);
        Ok(())
    }

    fn labelled_trials(&mut self) -> impl Iterator<Item = (&'a str, &mut Trial)> {
        self.trials.iter_mut().map(|trial| (self.solver, trial))
    }

    fn record(&self, records: &mut Records) {
        let case = self.case;
        records.results.extend((0..).zip(&self.trials).map(|(run, trial)| self.row(run, trial)));
        let Some((first, reply)) =
            self.trials.first().and_then(|first| Some((first, first.reply.as_ref()?)))
        else {
            return;
        };
        let (id, solver) = (case.id.clone(), self.solver.to_owned());
        let audit = reply.audit.unwrap_or_default();
        records.memory.push(MemoryRow {
            case: id.clone(),
            solver: solver.clone(),
            state_bytes: audit.state_bytes,
            table_bytes: audit.table_bytes,
            frame_bytes: audit.frame_bytes,
            search_allocations: audit.search_allocations,
            peak_heap_bytes: audit.peak_heap_bytes,
            peak_rss_bytes: first.peak_rss_bytes,
        });
        if let Some(answer) = case.task.stored_answer(reply.status, &first.text) {
            records.answers.push(AnswerRecord { case: id, solver, status: first.status, answer });
        }
    }

    fn row(&self, run: u32, trial: &Trial) -> ResultRow {
        let case = self.case;
        let row = ResultRow {
            problem: case.task.problem().to_owned(),
            case: case.id.clone(),
            solver: self.solver.to_owned(),
            run,
            status: trial.status,
            seed: run.into(),
            threads: case.threads,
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
            stopped: trial.stopped,
            path_length: trial.answer.length.filter(|&length| length > 0),
            count: trial.count().map(|count| count.to_string()),
            peak_heap_bytes: trial.peak_heap_bytes(),
            peak_rss_bytes: trial.peak_rss_bytes,
            elapsed_ns: trial.elapsed.map(|elapsed| elapsed.ns as u64),
            ..row
        }
    }
}
