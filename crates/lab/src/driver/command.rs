//! The driver of a command, which runs from its start to its end for each solve, timed from outside.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tourlab_probe::child::{Limit, Limits};
use tourlab_probe::memory_group::MemoryGroup;
use tourlab_process::trace::names_in;
use tourlab_process::{Fault, LONGEST_OUTPUT, Process};
use tourlab_protocol::{Audit, Batch, Claim, Measure, Reply, Request};
use tourlab_records::{Status, Stop};

use super::interface::{Abilities, Driver, Setting, Turn, cannot_start, is_counting};
use crate::built::Program;
use crate::command_line::{CommandLine, Files, OUTPUT, with_seed};
use crate::input_task::file_of;
use crate::launcher::{self, Instrument, Launch, Launched};
use crate::metrics::Readings;
use crate::rehearsal::Rehearsal;
use crate::trial::Usage;
use crate::{Answer, Case, Error, Trial, judge};

/// The launcher ends a run at its timeout, which leaves out waiting for a core. The lab waits this many
/// timeouts for that, and this much more, in case a `prepare` or the launcher itself hangs.
const TIMEOUTS_OF_PATIENCE: u32 = 8;
const MORE_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct CommandDriver<'a> {
    program: &'a Program,
    launcher: Option<Process>,
    /// Holds the launcher, if there is a limit on memory and the kernel will enforce it.
    group: Option<MemoryGroup>,
}

/// A run that ended well, or at a limit.
pub(super) struct Finished {
    pub launched: Launched,
    pub printed: Vec<u8>,
    written: Vec<u8>,
}

impl<'a> CommandDriver<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, launcher: None, group: None }
    }

    /// Runs the program once with `stdin`, and undoes what it leaves. The inner error is a failed run.
    pub fn launch(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
        stdin: &[u8],
    ) -> Result<Result<Finished, Box<Trial>>, Fault> {
        let folder = self
            .program
            .line
            .contains(OUTPUT)
            .then(|| tempfile::Builder::new().prefix("tourlab-").tempdir());
        let folder = folder.transpose()?;
        let output = folder.as_ref().map(|folder| folder.path().join("output"));
        let files = Files {
            input: rehearsal.input_copy.as_deref().or(file_of(case)),
            output: output.as_deref(),
        };
        let line_of = |line| CommandLine::new(&with_seed(line, request.seed()), files);
        // Instruments slow a run and add to its memory.
        let is_limited = !is_counting(request) && setting.wrapper.is_empty();
        let timeout = request.budget().timeout.filter(|_| is_limited);
        let limits = Limits {
            time_ns: timeout.map(|timeout| timeout.as_nanos().try_into().unwrap_or(u64::MAX)),
            memory_bytes: case.memory_bytes.filter(|_| is_limited),
        };
        let launch = Launch {
            command: line_of(&self.program.line).under(&setting.wrapper),
            limits,
            answers: self.program.statuses_of_answers(),
            stdin: String::from_utf8_lossy(stdin).into_owned(),
            instrument: instrument_for(request, &self.program.line),
            variables: setting.variables(),
            prepare: setting.contender.prepare().map(line_of),
            output_folder: folder.as_ref().map(|folder| folder.path().to_owned()),
            leftovers: rehearsal.leftovers.clone(),
        };

        let patience =
            timeout.map(|it| it.saturating_mul(TIMEOUTS_OF_PATIENCE).saturating_add(MORE_PATIENCE));
        let patience = patience.or(setting.patience(request, self.launcher.is_none()));
        let _alone =
            setting.contender.build.rehearsals.take_turn_if(!rehearsal.leftovers.is_empty());
        let before = rehearsal.leftovers.before_run();
        let launched = self.ask(setting, &launch, patience);
        // The launcher tidies up after a run by itself, unless it has to be killed.
        if launched.is_err() {
            self.launcher = None;
            before.restore()?;
        }
        let launched = launched?;
        if let Some(failure) = launched.failure {
            return Ok(Err(Box::new(Trial::without_answer(Status::Error, failure))));
        }
        if launched.killed_for.is_some() {
            return Ok(Ok(Finished { launched, printed: Vec::new(), written: Vec::new() }));
        }
        let printed = with_usual_paths(fs::read(&launched.output)?, files, file_of(case));
        let written = output.as_deref().map(read_written).transpose()?.unwrap_or_default();
        Ok(Ok(Finished {
            launched,
            printed,
            written: with_usual_paths(written, files, file_of(case)),
        }))
    }

    /// Has the launcher make a run, within a cgroup if it has a limit on memory and there can be one.
    fn ask(
        &mut self,
        setting: &Setting,
        launch: &Launch,
        patience: Option<Duration>,
    ) -> Result<Launched, Fault> {
        let launcher = self.start(setting)?.id();
        if self.group.is_none() {
            let group = launch.limits.memory_bytes.and_then(MemoryGroup::new);
            self.group = group.filter(|group| group.admit(launcher).is_ok());
        }
        let launched = launcher::ask(self.start(setting)?, launch, patience);
        if !self.group.as_mut().is_some_and(MemoryGroup::has_killed) {
            return launched;
        }
        // The kernel may have chosen the launcher, if the run consists of many small processes.
        let launched = match launched {
            Err(Fault::Broke(_)) => {
                self.take_process();
                Launched::default()
            }
            launched => launched?,
        };
        Ok(Launched { failure: None, killed_for: Some(Limit::Memory), ..launched })
    }

    /// The last value of each metric in what a run printed, or else in what it wrote to standard error.
    fn metrics_of(&self, launched: &Launched, printed: &[u8]) -> Result<Readings, Fault> {
        let metrics = self.program.metrics();
        if metrics.is_empty() || launched.killed_for.is_some() {
            return Ok(Readings::new());
        }
        let (errors, mut readings) = (fs::read(&launched.errors)?, Readings::new());
        for metric in metrics {
            let value = metric.read(printed).or_else(|| metric.read(&errors));
            readings.extend(value.map(|value| (metric.name.clone(), value)));
        }
        Ok(readings)
    }

    /// Why a run that took `time_ns` gave no answer, if it gave none.
    fn stop_of(
        &self,
        launched: &Launched,
        time_ns: u64,
        case: &Case,
        request: &Request,
    ) -> Option<Stop> {
        // A run may pass a limit and end between two looks at it.
        let is_late =
            request.budget().timeout.is_some_and(|it| u128::from(time_ns) > it.as_nanos());
        let is_large = case.memory_bytes.is_some_and(|most| launched.peak_rss_bytes > most);
        let lacks_answer = !self.program.answers().is_empty()
            && self.program.answer_of(launched.exit_status).is_none();
        match launched.killed_for {
            Some(Limit::Time) => Some(Stop::Time),
            Some(Limit::Memory) => Some(Stop::Memory),
            None if is_late && !is_counting(request) => Some(Stop::Time),
            None if is_large && !is_counting(request) => Some(Stop::Memory),
            None => lacks_answer.then_some(Stop::Stuck),
        }
    }

    /// The cost of starting is known only roughly. If nearly all of a very short run were taken off
    /// as that, the error would be most of what is left.
    fn without_start(&self, ns: u64) -> u64 {
        ns - launcher::start_cost_ns(&self.program.line).min(ns / 2)
    }
}

impl Driver for CommandDriver<'_> {
    fn abilities(&self, rehearsal: &Rehearsal) -> Abilities {
        Abilities::by_files_of(rehearsal)
    }

    fn start(&mut self, setting: &Setting) -> Result<&mut Process, Fault> {
        let launcher = match self.launcher.take() {
            Some(launcher) => launcher,
            None => {
                self.group = None;
                launcher::start(&self.program.folder, setting.cores).map_err(cannot_start)?
            }
        };
        Ok(self.launcher.insert(launcher))
    }

    fn take_turn(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Turn, Fault> {
        let Finished { launched, printed, written } =
            match self.launch(setting, case, request, rehearsal, &[])? {
                Ok(finished) => finished,
                Err(failed) => return Ok(Turn::Done(failed)),
            };
        // Nothing tells a parallel program's waiting for its own threads from its waiting for others.
        let is_parallel = launched.is_parallel && setting.cores.len() != 1;
        let time_ns =
            if is_parallel { launched.wall_ns } else { launched.own_ns.min(launched.wall_ns) };
        let audit = Audit { peak_rss_bytes: Some(launched.peak_rss_bytes), ..Audit::default() };
        let stopped = self.stop_of(&launched, time_ns, case, request);
        let reply = Reply {
            time_ns: Some(self.without_start(time_ns)),
            audit: Some(audit),
            ..Reply::new(if stopped.is_some() { Claim::GaveUp } else { Claim::Solved })
        };
        let named_answer =
            self.program.answer_of(launched.exit_status).filter(|_| stopped.is_none());
        let digest =
            named_answer.map_or_else(|| Answer::digest_of((&printed, &written)), Answer::digest_of);
        let answer = Answer { digest, ..Answer::default() };
        let trial = Trial {
            stopped,
            named_answer: named_answer.map(String::from),
            metrics: self.metrics_of(&launched, &printed)?,
            usage: Some(Usage { cpu_ns: launched.cpu_ns, wall_ns: launched.wall_ns }),
            text: printed,
            written,
            is_parallel,
            wall_time_ns: Some(self.without_start(launched.wall_ns) as f64),
            ..judge(case, request.budget(), reply, Ok(answer), launched.wall_ns)
        };
        let trial = if is_counting(request) { as_whole_process(trial, launched) } else { trial };
        Ok(Turn::Done(Box::new(trial)))
    }

    fn take_process(&mut self) -> Option<Process> {
        self.launcher.take()
    }
}

fn instrument_for(request: &Request, line: &str) -> Instrument {
    match request.measure {
        Some(Measure::Counters { .. }) => Instrument::Counters,
        Some(Measure::EstimateCycles { at_least_ns, .. }) => {
            Instrument::CycleEstimate { at_least_ns, start_cost_ns: launcher::start_cost_ns(line) }
        }
        Some(Measure::Audited { .. } | Measure::PeakMemory) => Instrument::ClockAndMemory,
        _ => Instrument::Clock,
    }
}

/// Adds the counts of a run to its trial. They are the whole process's, so nodes would be no divisor for them.
pub(super) fn as_whole_process(mut trial: Trial, launched: Launched) -> Trial {
    if let Some(reply) = &mut trial.reply {
        reply.batch = Some(Batch { solves: 1, nodes: 0, time_ns: launched.wall_ns });
        (reply.nodes, reply.counters) = (None, launched.counters);
    }
    trial
}

/// What a command wrote to its `{output}`. A file that it never made counts as empty, unless it took
/// that name for the start of others.
fn read_written(file: &Path) -> Result<Vec<u8>, Fault> {
    // A link could lead to a file that has been tidied away by now.
    match file.symlink_metadata() {
        Err(_) => match file.parent().map(names_in).unwrap_or_default().first() {
            None => Ok(Vec::new()),
            Some(other) => Err(Fault::Lab(Error::BadInput(format!(
                "a command wrote {} and not {{output}}, so its answer would go unchecked; have it move \
                 that file to {{output}}",
                other.to_string_lossy().replacen("output", OUTPUT, 1)
            )))),
        },
        Ok(found) if !found.is_file() => {
            Err(Fault::Broke("its {output} is no ordinary file".to_owned()))
        }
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
