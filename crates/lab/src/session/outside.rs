//! Measuring a program that is no worker: an `exec:` solver, or a command.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tourlab_probe::clock;
use tourlab_process::{Fault, LONGEST_OUTPUT, Process};
use tourlab_protocol::{Audit, Batch, Claim, Measure, Reply, Request};
use tourlab_records::Status;

use super::Session;
use crate::built::{Kind, Program};
use crate::command_line::{CommandLine, Files, OUTPUT};
use crate::input_task::file_of;
use crate::launcher::{self, Instrument, Launch};
use crate::outsider::Elapsed;
use crate::rehearsal::Rehearsal;
use crate::{Answer, Case, Result, Trial, judge};

/// Trading lines with a quick `exec:` solver takes far longer than its solves, so a batch ends
/// after this long by the lab's clock, however little time the solver claims.
const LONGEST_BATCH_NS: u64 = 20_000_000;
/// How long a busy machine may keep every reply late.
const LONGEST_HOLD_UP_NS: u64 = 200_000_000;

impl Session<'_> {
    /// The lab carries out the measures that a worker would have.
    pub(super) fn run_outside(&mut self, case: &Case, mut request: Request) -> Result<Trial> {
        match request.measure.clone() {
            Some(Measure::Audited { at_least_ns }) => {
                request.measure = None;
                let mut trial =
                    self.repeat(case, &request, |batch| batch.time_ns >= at_least_ns)?;
                if !self.contender.is_command() {
                    trial.peak_rss_bytes = self.process.as_ref().and_then(Process::peak_rss_bytes);
                }
                Ok(trial.held_to(request.budget()))
            }
            Some(Measure::Batch { solves, .. }) => {
                request.measure = None;
                self.repeat(case, &request, |batch| batch.solves >= solves)
            }
            Some(
                Measure::Counters { .. }
                | Measure::EstimateCycles { .. }
                | Measure::Simulate { .. }
                | Measure::SimulateCold { .. },
            ) => self.ask(case, &request),
            _ => {
                request.measure = None;
                Ok(self.ask_until_believed(case, &request)?.held_to(request.budget()))
            }
        }
    }

    /// A program outside a worker knows nothing of batches, so it is asked again and again.
    fn repeat(
        &mut self,
        case: &Case,
        request: &Request,
        is_enough: impl Fn(Batch) -> bool,
    ) -> Result<Trial> {
        let mut trial = self.ask_until_believed(case, request)?;
        let Some(first) = &trial.reply else { return Ok(trial) };
        let mut batch = Batch {
            solves: 1,
            nodes: first.nodes.unwrap_or(0),
            time_ns: first.time_ns.unwrap_or(0),
        };
        let spent_ns = trial.elapsed.map_or(batch.time_ns, |elapsed| elapsed.ns as u64);
        let deadline_ns = clock::now_ns() + LONGEST_BATCH_NS.saturating_sub(spent_ns);
        let first_answer = trial.answer;
        while !is_enough(batch) && clock::now_ns() < deadline_ns {
            let next = self.ask(case, request)?;
            let Some(reply) = &next.reply else { return Ok(next) };
            if next.status != trial.status {
                break;
            }
            // The gate holds a batch's output to the one that it checked, so any other must show.
            if next.status == Status::Solved && next.answer != first_answer {
                trial.answer = next.answer;
            }
            batch.solves += 1;
            batch.nodes = batch.nodes.saturating_add(reply.nodes.unwrap_or(0));
            batch.time_ns += reply.time_ns.unwrap_or(0);
        }
        if let Some(reply) = &mut trial.reply {
            let mean_ns = batch.time_ns / batch.solves;
            // The first solve's share of set-up stands for all of them.
            let share = |setup_ns: u64| setup_ns as f64 / reply.time_ns.unwrap_or(0).max(1) as f64;
            reply.setup_ns =
                reply.setup_ns.map(|setup_ns| (share(setup_ns) * mean_ns as f64) as u64);
            (reply.time_ns, reply.batch) = (Some(mean_ns), Some(batch));
        }
        Ok(trial)
    }

    /// A reply that takes much longer than it claims may have paid for the program's start, or
    /// been held up by the machine. So the program is asked again: once after its start, and then
    /// for as long as a hold-up could last.
    fn ask_until_believed(&mut self, case: &Case, request: &Request) -> Result<Trial> {
        let is_starting = self.process.is_none();
        let mut trial = self.ask(case, request)?;
        if is_starting && trial.is_contradicted(request.budget()) {
            let second = self.ask(case, request)?;
            if second.status == Status::Error {
                // It answers once and ends, so there is no telling its start from its solve.
                trial.elapsed = trial.elapsed.map(Elapsed::including_start);
                return Ok(trial);
            }
            trial = second;
        }
        let deadline_ns = clock::now_ns() + LONGEST_HOLD_UP_NS;
        while trial.is_contradicted(request.budget()) && clock::now_ns() < deadline_ns {
            trial = self.ask(case, request)?;
        }
        Ok(trial)
    }

    /// Runs the program from its start to its end, through a launcher. A command always runs so. An
    /// `exec:` solver does when its events are counted, and then gets one request.
    pub(super) fn launch(
        &mut self,
        program: &Program,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Trial, Fault> {
        let folder = program
            .line
            .contains(OUTPUT)
            .then(|| tempfile::Builder::new().prefix("tourlab-").tempdir());
        let folder = folder.transpose()?;
        let output_file = folder.as_ref().map(|folder| folder.path().join("output"));
        let input = rehearsal.input_copy.as_deref().or(file_of(case));
        let files = Files { input, output: output_file.as_deref() };
        let mut launch = Launch {
            command: CommandLine::new(&program.line, files),
            stdin: String::new(),
            variables: self.contender.variables(),
            prepare: self.contender.prepare().map(|line| CommandLine::new(line, files)),
            output_folder: folder.as_ref().map(|folder| folder.path().to_owned()),
            leftovers: rehearsal.leftovers.clone(),
            instrument: match request.measure {
                Some(Measure::Counters { .. }) => Instrument::Counters,
                Some(Measure::EstimateCycles { at_least_ns, .. }) => Instrument::CycleEstimate {
                    at_least_ns,
                    start_cost_ns: self.contender.start_cost_ns(),
                },
                _ => Instrument::Clock,
            },
        };
        let wrapper = self.wrapper.iter().map(|word| word.to_string_lossy().into_owned());
        launch.command.words.splice(0..0, wrapper);
        if program.kind == Kind::Exec {
            launch.stdin =
                String::from_utf8_lossy(&self.line_of(case, request, input)?).into_owned();
        }

        let timeout = request.budget().timeout.filter(|_| request.measure.is_none());
        let patience = timeout
            .map(|it| it.saturating_add(Duration::from_millis(100)))
            .or(self.patience(request));
        let process = match self.process.take() {
            Some(process) => self.process.insert(process),
            None => self
                .process
                .insert(launcher::start(&program.folder, self.cores).map_err(super::cannot_start)?),
        };
        let launched = match (launcher::ask(process, &launch, patience), timeout) {
            (Err(Fault::Hung(_)), Some(timeout)) => {
                self.process = None;
                let cause = format!("it did not end within its timeout of {timeout:?}");
                return Ok(Trial { hung: true, ..Trial::without_answer(Status::Error, cause) });
            }
            (launched, _) => launched?,
        };
        if let Some(failure) = launched.failure {
            return Ok(Trial::without_answer(Status::Error, failure));
        }

        let output = fs::read(&launched.output)?;
        let mut trial = match program.kind {
            Kind::Exec => self.judge_line(case, request, output, launched.wall_ns)?,
            Kind::Command => {
                let reply = self.reply_of_command(launched.wall_ns, launched.peak_rss_bytes);
                let written =
                    output_file.as_deref().map(read_written).transpose()?.unwrap_or_default();
                let [text, written] =
                    [output, written].map(|it| with_usual_paths(it, files, file_of(case)));
                let answer =
                    Answer { digest: Answer::digest_of((&text, &written)), ..Answer::default() };
                Trial {
                    text,
                    written,
                    ..judge(case, request.budget(), reply, Ok(answer), launched.wall_ns)
                }
            }
        };
        if let Some(reply) = trial.reply.as_mut().filter(|_| request.measure.is_some()) {
            // The counts are the whole process's, so its nodes would be no divisor for them.
            reply.batch = Some(Batch { solves: 1, nodes: 0, time_ns: launched.wall_ns });
            (reply.nodes, reply.counters) = (None, launched.counters);
        }
        Ok(trial)
    }

    /// The cost of starting is known only roughly. If nearly all of a very short run were taken off
    /// as that, the error would be most of what is left.
    fn reply_of_command(&self, wall_ns: u64, peak_rss_bytes: u64) -> Reply {
        let time_ns = wall_ns - self.contender.start_cost_ns().min(wall_ns / 2);
        let audit = Audit { peak_rss_bytes: Some(peak_rss_bytes), ..Audit::default() };
        Reply { time_ns: Some(time_ns), audit: Some(audit), ..Reply::new(Claim::Solved) }
    }
}

/// What a command wrote to its `{output}`. A file that it never made counts as empty.
fn read_written(file: &Path) -> Result<Vec<u8>, Fault> {
    match file.metadata() {
        Err(_) => Ok(Vec::new()),
        Ok(found) if !found.is_file() => Err(Fault::Broke("its {output} is no file".to_owned())),
        Ok(found) if found.len() > LONGEST_OUTPUT as u64 => Err(Fault::Broke(format!(
            "it wrote more than the limit of {} MiB",
            LONGEST_OUTPUT >> 20
        ))),
        Ok(_) => Ok(fs::read(file)?),
    }
}

/// A program may repeat the paths that it was given, and those of temporary files differ from run
/// to run. So they are replaced by the path of the user's `input`, and by `{output}`.
fn with_usual_paths(mut text: Vec<u8>, given: Files, input: Option<&Path>) -> Vec<u8> {
    for (given, usual) in [(given.input, input), (given.output, Some(Path::new(OUTPUT)))] {
        if let Some((given, usual)) = given.zip(usual).filter(|(given, usual)| given != usual) {
            let [given, usual] = [given, usual].map(|path| path.as_os_str().as_encoded_bytes());
            text = bstr::ByteSlice::replace(&text[..], given, usual);
        }
    }
    text
}
