//! A small process that runs a command for the lab, and times it from outside.
//!
//! The lab could start the command itself, but a child inherits its parent's resident set, which
//! would hide a smaller peak of its own. The launcher also stays on the command's cores, so the end
//! of a run is seen without waking another.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::fs::{MemfdFlags, memfd_create};
use serde::{Deserialize, Serialize};
use tourlab_builds::{Variables, contents};
use tourlab_probe::child::{self, Limit, Limits, Watch};
use tourlab_probe::counters::{self, Counters, Reading, Source};
use tourlab_probe::cycles;
use tourlab_process::{Fault, LONGEST_OUTPUT, Process, STDERR_KEPT, last_words};

use crate::command_line::{CommandLine, Files, is_direct};
use crate::rehearsal::Leftovers;
use crate::{Cores, stats, worker};

/// The hidden verb by which the `tourlab` command becomes a launcher.
pub const VERB: &str = "launcher";
/// The functions that the launcher's two threads run. A profile of a command leaves them out.
pub(crate) const FRAMES: [&str; 2] =
    ["tourlab_lab::launcher::serve", "tourlab_lab::launcher::end_a_flood"];
const LONGEST_REPORT: usize = 1 << 20;
const BETWEEN_LOOKS_AT_OUTPUT: Duration = Duration::from_millis(100);
const STARTS_TIMED: usize = 25;

/// One run to make.
#[derive(Serialize, Deserialize)]
pub(crate) struct Launch {
    pub command: CommandLine,
    pub stdin: String,
    pub instrument: Instrument,
    pub variables: Variables,
    pub limits: Limits,
    /// The exit statuses that are no failure, beside 0.
    pub answers: Vec<i32>,
    /// Runs before it, untimed.
    pub prepare: Option<CommandLine>,
    /// The folder of its `{output}`, which is emptied before it.
    pub output_folder: Option<PathBuf>,
    /// What is undone after it.
    pub leftovers: Leftovers,
}

impl Launch {
    /// One that is timed, and needs nothing before or after it.
    pub fn of(command: CommandLine) -> Self {
        let (stdin, variables, prepare, output_folder, leftovers) = Default::default();
        Self {
            command,
            stdin,
            instrument: Instrument::Clock,
            variables,
            limits: Limits::default(),
            answers: Vec::new(),
            prepare,
            output_folder,
            leftovers,
        }
    }
}

/// What watches a run. Either of the last two may run the command several times.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Instrument {
    Clock,
    ClockAndMemory,
    Counters,
    CycleEstimate { at_least_ns: u64, start_cost_ns: u64 },
}

/// How a run went.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Launched {
    /// How it failed, if it did.
    pub failure: Option<String>,
    pub exit_status: Option<i32>,
    pub killed_for: Option<Limit>,
    pub cpu_ns: u64,
    pub wall_ns: u64,
    /// Its time without that in which it waited for a core.
    pub own_ns: u64,
    pub is_parallel: bool,
    pub peak_rss_bytes: u64,
    pub counters: Vec<Reading>,
    /// These hold what it printed to its two streams, until the next run.
    pub output: PathBuf,
    pub errors: PathBuf,
}

/// Starts a launcher whose commands run in `folder`, on `cores`.
pub(crate) fn start(folder: &Path, cores: &[usize]) -> io::Result<Process> {
    let argv: Vec<OsString> = worker::argv(&std::env::current_exe()?, &[VERB.to_owned()]);
    let mut command = std::process::Command::new(&argv[0]);
    command.args(&argv[1..]).current_dir(folder);
    Process::spawn_with_descendants(command, cores)
}

/// Has a running `launcher` make one run.
pub(crate) fn ask(
    launcher: &mut Process,
    launch: &Launch,
    patience: Option<Duration>,
) -> Result<Launched, Fault> {
    let mut line = serde_json::to_vec(launch).map_err(io::Error::from)?;
    line.push(b'\n');
    let report = launcher.exchange(&line, patience, LONGEST_REPORT)?;
    Ok(serde_json::from_slice(&report).map_err(io::Error::from)?)
}

/// How long a command takes that is started as `line` is, and does nothing. Both sides of a
/// comparison lose the same time to that, so it is measured only once. It is 0 if that fails.
pub(crate) fn start_cost_ns(line: &str) -> u64 {
    static DIRECT: OnceLock<u64> = OnceLock::new();
    static BY_SHELL: OnceLock<u64> = OnceLock::new();
    let (cost, nothing) = if is_direct(line) { (&DIRECT, "/bin/true") } else { (&BY_SHELL, "") };
    *cost.get_or_init(|| time_starts(nothing).unwrap_or(0))
}

fn time_starts(line: &str) -> Option<u64> {
    let mut launcher = start(Path::new("/"), Cores::quietest_first().take(1)).ok()?;
    let launch = Launch::of(CommandLine::new(line, Files::default()));
    let mut times = Vec::new();
    for _ in 0..STARTS_TIMED {
        times.push(ask(&mut launcher, &launch, None).ok()?.own_ns as f64);
    }
    Some(stats::median(times) as u64)
}

/// The launcher itself. It makes the run that each line of standard input asks for.
#[inline(never)]
pub fn serve() -> io::Result<()> {
    let streams = Streams::new()?;
    let watched = [streams.stdout.try_clone()?, streams.stderr.try_clone()?];
    std::thread::Builder::new().spawn(move || end_a_flood(&watched))?;
    for line in io::stdin().lock().lines() {
        let launch: Launch = serde_json::from_str(&line?)?;
        let launched = match launch.instrument {
            Instrument::Clock | Instrument::ClockAndMemory => streams.run(&launch, None),
            Instrument::Counters => streams.count(&launch),
            Instrument::CycleEstimate { at_least_ns, start_cost_ns } => {
                streams.estimate_cycles(&launch, at_least_ns, start_cost_ns)
            }
        };
        println!("{}", serde_json::to_string(&launched?)?);
    }
    Ok(())
}

/// The output lies in memory, which a command that prints without end would fill.
#[inline(never)]
fn end_a_flood(files: &[File]) {
    loop {
        std::thread::sleep(BETWEEN_LOOKS_AT_OUTPUT);
        if files.iter().any(|it| it.metadata().is_ok_and(|it| it.len() > LONGEST_OUTPUT as u64)) {
            eprintln!("it printed more than the limit of {} MiB", LONGEST_OUTPUT >> 20);
            std::process::exit(1);
        }
    }
}

/// A command's standard streams. They are files in memory, since pipes would have to be drained
/// while it is being timed.
struct Streams {
    stdin: File,
    stdout: File,
    stderr: File,
}

impl Streams {
    fn new() -> io::Result<Self> {
        let file = || memfd_create("tourlab-stream", MemfdFlags::CLOEXEC).map(File::from);
        Ok(Self { stdin: file()?, stdout: file()?, stderr: file()? })
    }

    /// Makes one run from a clean start. Only the command itself is timed, or seen by `counters`.
    fn run(&self, launch: &Launch, counters: Option<&Counters>) -> io::Result<Launched> {
        let before = launch.leftovers.before_run();
        if let Some(folder) = &launch.output_folder {
            contents::remove(folder)?;
            std::fs::create_dir(folder)?;
        }
        let prepared = launch
            .prepare
            .as_ref()
            .map(|it| self.run_command(it, launch, Limits::default(), &[]))
            .transpose()?;
        let launched = match prepared.and_then(|prepared| prepared.failure) {
            Some(failure) => Launched {
                failure: Some(format!("its `prepare` {failure}")),
                ..Launched::default()
            },
            None => {
                counters.inspect(|it| it.enable());
                let launched =
                    self.run_command(&launch.command, launch, launch.limits, &launch.answers);
                counters.inspect(|it| it.disable());
                launched?
            }
        };
        before.restore()?;
        Ok(launched)
    }

    fn run_command(
        &self,
        line: &CommandLine,
        launch: &Launch,
        limits: Limits,
        answers: &[i32],
    ) -> io::Result<Launched> {
        for mut file in [&self.stdin, &self.stdout, &self.stderr] {
            file.set_len(0).and_then(|()| file.rewind())?;
        }
        (&self.stdin).write_all(launch.stdin.as_bytes()).and_then(|()| (&self.stdin).rewind())?;
        let mut command = line.command();
        launch.variables.apply(&mut command);
        command.stdin(self.stdin.try_clone()?);
        command.stdout(self.stdout.try_clone()?).stderr(self.stderr.try_clone()?);

        let watch = match launch.instrument {
            Instrument::Clock => Watch::Time,
            Instrument::ClockAndMemory => Watch::TimeAndMemory,
            Instrument::Counters | Instrument::CycleEstimate { .. } => Watch::Never,
        };
        let finished = match child::run(&mut command, watch, limits) {
            Ok(finished) => finished,
            Err(cause) => {
                let failure = format!("could not start {}: {cause}", line.words[0]);
                return Ok(Launched { failure: Some(failure), ..Launched::default() });
            }
        };
        let mut failure = None;
        let is_answer = finished.status.code().is_some_and(|it| it == 0 || answers.contains(&it));
        if !is_answer && finished.killed_for.is_none() {
            let words = last_words(&self.end_of_stderr()?).map(|words| format!(": {words}"));
            failure = Some(format!("ended with {}{}", finished.status, words.unwrap_or_default()));
        }
        let path_of = |file: &File| format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
        Ok(Launched {
            failure,
            exit_status: finished.status.code(),
            killed_for: finished.killed_for,
            cpu_ns: finished.cpu_ns,
            wall_ns: finished.wall_ns,
            own_ns: finished.own_ns,
            is_parallel: finished.is_parallel,
            peak_rss_bytes: finished.peak_rss_bytes,
            counters: finished.accounts.into(),
            output: path_of(&self.stdout).into(),
            errors: path_of(&self.stderr).into(),
        })
    }

    /// A child inherits hardware counters. The software events of this process are not the child's.
    fn count(&self, launch: &Launch) -> io::Result<Launched> {
        let mut last = Ok(Launched::default());
        let mut readings = counters::count_exactly(&mut |counters| {
            last = self.run(launch, Some(counters));
            1
        });
        let mut launched = last?;
        readings.retain(|reading| reading.source != Source::Software);
        launched.counters.splice(0..0, readings);
        Ok(launched)
    }

    /// As with its time, the cost of starting a command is taken off, up to half.
    fn estimate_cycles(
        &self,
        launch: &Launch,
        at_least_ns: u64,
        start_cost_ns: u64,
    ) -> io::Result<Launched> {
        let mut last = Ok(Launched::default());
        let estimate = cycles::estimate(at_least_ns, &mut || {
            last = self.run(launch, None);
            let mut accounts = last.iter().flat_map(|launched| &launched.counters);
            let cpu_ns =
                accounts.find(|it| it.event == "task-clock").and_then(|it| it.value).unwrap_or(0);
            cpu_ns - start_cost_ns.min(cpu_ns / 2)
        });
        Ok(Launched { counters: vec![estimate], ..last? })
    }

    fn end_of_stderr(&self) -> io::Result<Vec<u8>> {
        let (mut file, mut end) = (&self.stderr, Vec::new());
        let length = file.metadata()?.len() as i64;
        file.seek(io::SeekFrom::End(-length.min(STDERR_KEPT as i64)))?;
        file.read_to_end(&mut end)?;
        Ok(end)
    }
}
