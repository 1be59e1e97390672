//! The driver of a harness's benchmark. Each solve is a short run of the harness, on that benchmark alone.

use std::fs;
use std::path::Path;
use std::time::Duration;

use tourlab_process::{Fault, Process};
use tourlab_protocol::{Batch, Claim, Measure, Reply, Request};
use tourlab_records::Status;

use super::interface::{Abilities, Driver, Setting, Turn, cannot_start};
use crate::benches::Benches;
use crate::built::Program;
use crate::command_line::CommandLine;
use crate::harness::clock::{Mode, Obstacle, Report};
use crate::harness::{Length, Reported, Said};
use crate::input_task::benchmark_of;
use crate::launcher::{self, Launch};
use crate::rehearsal::Rehearsal;
use crate::trial::Stretch;
use crate::{Case, Trial};

/// Long enough for the kernel to swap two sides some twenty times.
const TIMED: Duration = Duration::from_millis(40);
/// A sampler is given several runs, and would otherwise see little but their starts.
const SAMPLED: Duration = Duration::from_millis(250);
/// Under Callgrind, this is a few milliseconds of work.
const SIMULATED: Duration = Duration::from_millis(300);
const SIMULATED_WORK_NS: f64 = 3e6;

pub(super) struct BenchmarkDriver<'a> {
    program: &'a Program,
    benches: &'a Benches,
    launcher: Option<Process>,
}

/// A run in which the harness measured the benchmark.
struct Measured {
    reported: Reported,
    clock: Option<Report>,
    mode: Mode,
    wall_ns: u64,
}

impl<'a> BenchmarkDriver<'a> {
    pub fn new(program: &'a Program, benches: &'a Benches) -> Self {
        Self { program, benches, launcher: None }
    }

    /// Gives `None` if the harness skipped the benchmark.
    fn measure(
        &mut self,
        setting: &Setting,
        (case, request, rehearsal): (&Case, &Request, &Rehearsal),
        (length, mode): (Length, Mode),
    ) -> Result<Option<Measured>, Fault> {
        let benchmark = name_of(case);
        let folder = tempfile::Builder::new().prefix("tourlab-").tempdir()?;
        let command =
            self.benches.timing(&self.program.line, benchmark, (length, mode), folder.path());
        let launch =
            Launch { leftovers: rehearsal.leftovers.clone(), ..launch_of(command, setting) };

        let _alone =
            setting.contender.build.rehearsals.take_turn_if(!rehearsal.leftovers.is_empty());
        let before = rehearsal.leftovers.before_run();
        let launched =
            launcher::ask(self.start(setting)?, &launch, setting.patience(request, false));
        // The launcher tidies up after a run by itself, unless it has to be killed.
        if launched.is_err() {
            self.launcher = None;
            before.restore()?;
        }
        let launched = launched?;
        let printed = String::from_utf8_lossy(&fs::read(&launched.output)?).into_owned();
        if let Some(failure) = launched.failure {
            return Err(Fault::Broke(self.benches.harness.cause_in(&printed).unwrap_or(failure)));
        }
        let said = Said { printed: &printed, output: folder.path() };
        let reported = self.benches.harness.read_timing(benchmark, &said).map_err(Fault::Broke)?;
        Ok(reported.filter(|it| it.iterations > 0).map(|reported| Measured {
            clock: Report::read(folder.path(), &reported),
            reported,
            mode,
            wall_ns: launched.wall_ns,
        }))
    }
}

impl Driver for BenchmarkDriver<'_> {
    fn abilities(&self, rehearsal: &Rehearsal) -> Abilities {
        Abilities { sizes_own_batch: true, ..Abilities::by_files_of(rehearsal) }
    }

    fn makes_batches(&self) -> bool {
        true
    }

    fn start(&mut self, setting: &Setting) -> Result<&mut Process, Fault> {
        let launcher = match self.launcher.take() {
            Some(launcher) => launcher,
            None => launcher::start(&self.program.folder, setting.cores).map_err(cannot_start)?,
        };
        Ok(self.launcher.insert(launcher))
    }

    fn can_start(&mut self, setting: &Setting) -> bool {
        let Ok(folder) = tempfile::tempdir() else { return false };
        self.benches.listings(&self.program.line, folder.path()).into_iter().any(|command| {
            let launched = self
                .start(setting)
                .and_then(|it| launcher::ask(it, &launch_of(command, setting), None));
            launched.is_ok_and(|launched| launched.failure.is_none())
        })
    }

    fn take_turn(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Turn, Fault> {
        let job = (case, request, rehearsal);
        let lasting = |time| Length { time, iterations_to_count: None };
        let (real, stopping) = (Mode::default(), Mode { stops: true, ..Mode::default() });
        let measured = match request.measure {
            Some(Measure::Batch { solves, .. }) => {
                let mode = if setting.cores.len() == 1 { stopping } else { real };
                self.measure(setting, job, (lasting(TIMED * solves as u32), mode))?
            }
            Some(Measure::Audited { .. }) => {
                match self.measure(setting, job, (lasting(TIMED), stopping))? {
                    // The stopping clock is right only for a benchmark that computes on one thread.
                    Some(first)
                        if matches!(
                            first.obstacle(),
                            Some(Obstacle::Threads | Obstacle::Sleep)
                        ) =>
                    {
                        self.measure(setting, job, (lasting(TIMED), real))?
                    }
                    first => first,
                }
            }
            Some(Measure::Simulate { .. } | Measure::SimulateCold { .. }) => {
                let iterations_to_count = request.budget().max_nodes;
                let mode = Mode { marks_stretches: true, ..stopping };
                self.measure(setting, job, (Length { time: SIMULATED, iterations_to_count }, mode))?
            }
            _ => self.measure(setting, job, (lasting(SAMPLED), real))?,
        };
        let skipped = || Trial::without_answer(Status::Unsupported, "its harness skips it");
        Ok(Turn::Done(Box::new(measured.map_or_else(skipped, Measured::into_trial))))
    }

    fn take_process(&mut self) -> Option<Process> {
        self.launcher.take()
    }
}

/// How many iterations of `time_ns` each to ask for in a simulation, as its budget of nodes.
pub(crate) fn iterations_to_simulate(time_ns: f64) -> u64 {
    (SIMULATED_WORK_NS / time_ns.max(0.1)).ceil() as u64
}

/// The command of a rehearsal, which is as short as the harness allows.
pub(super) fn rehearsed(
    program: &Program,
    benches: &Benches,
    case: &Case,
    output: &Path,
) -> CommandLine {
    let length = Length { time: TIMED / 8, iterations_to_count: None };
    benches.timing(&program.line, name_of(case), (length, Mode::default()), output)
}

fn name_of(case: &Case) -> &str {
    benchmark_of(case).map_or(&case.id, |benchmark| &benchmark.name)
}

fn launch_of(mut command: CommandLine, setting: &Setting) -> Launch {
    if let Some(copy) = setting.copy {
        command.words[0] = copy.path().to_string_lossy().into_owned();
    }
    Launch { variables: setting.variables(), ..Launch::of(command.under(&setting.wrapper)) }
}

impl Measured {
    fn obstacle(&self) -> Option<Obstacle> {
        self.clock
            .as_ref()
            .map_or(Some(Obstacle::NoClock), |clock| clock.obstacle(&self.reported, self.mode))
    }

    fn into_trial(self) -> Trial {
        let Reported { iterations, time_ns, last_sample: (sampled, sample_ns), .. } = self.reported;
        let Some(time_ns) = time_ns.or(self.clock.as_ref().map(|clock| clock.shown_ns(self.mode)))
        else {
            return Trial::without_answer(Status::Error, "it measures something other than time");
        };
        let stretch = self.clock.as_ref().and_then(|clock| {
            Some(Stretch {
                process: clock.process,
                number: clock.stretch_of(sample_ns)?,
                iterations: sampled,
            })
        });
        let mut trial = Trial {
            status: Status::Solved,
            reply: Some(Reply::new(Claim::Solved)),
            cost_ns: Some(self.wall_ns as f64),
            obstacle: self.obstacle(),
            stretch,
            ..Trial::default()
        };
        trial.set_time(Batch { solves: iterations, nodes: 0, time_ns: time_ns.round() as u64 });
        trial
    }
}
