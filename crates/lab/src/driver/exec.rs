//! The driver of an `exec:` solver, which stays running, answers request lines and times itself.

use std::path::Path;
use std::time::{Duration, Instant};

use tourlab_probe::clock;
use tourlab_probe::family::{Accounts, Family};
use tourlab_process::{Fault, Process};
use tourlab_protocol::{Measure, Request};
use tourlab_records::Status;

use super::command::{CommandDriver, as_whole_process};
use super::interface::{Abilities, Driver, Setting, Turn, cannot_start, is_counting};
use super::lines::{Exchange, judge_line, refuse_more_replies, request_line};
use crate::built::Program;
use crate::command_line::CommandLine;
use crate::outsider::{ALLOWED_FOR_START, Elapsed};
use crate::rehearsal::Rehearsal;
use crate::{Case, Trial};

/// A reply may be this much longer than its answer.
const LONGEST_REPLY_WITHOUT_ANSWER: usize = 1 << 20;
/// How long a busy machine may keep every reply late.
const LONGEST_HOLD_UP_NS: u64 = 200_000_000;

pub(super) struct ExecDriver<'a> {
    program: &'a Program,
    process: Option<Process>,
    /// When its events are counted, it is run from its start to its end as a command is.
    as_command: CommandDriver<'a>,
}

impl<'a> ExecDriver<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, process: None, as_command: CommandDriver::new(program) }
    }

    /// A reply that takes much longer than it claims may have paid for the program's start, or been held
    /// up by the machine. So the program is asked again: once after its start, and then for as long as a
    /// hold-up could last.
    fn ask_until_believed(
        &mut self,
        ask: impl Fn(&mut Self) -> Result<Trial, Fault>,
        request: &Request,
    ) -> Result<Trial, Fault> {
        let is_starting = self.process.is_none();
        let mut trial = ask(self)?;
        if is_starting && trial.is_contradicted(request.budget()) {
            match ask(self) {
                Err(Fault::Lab(error)) => return Err(Fault::Lab(error)),
                Ok(second) if second.status != Status::Error => trial = second,
                // It answers once and ends, so there is no telling its start from its solve.
                _ => {
                    self.process = None;
                    trial.elapsed = trial.elapsed.map(Elapsed::including_start);
                    return Ok(trial);
                }
            }
        }
        let deadline_ns = clock::now_ns() + LONGEST_HOLD_UP_NS;
        while trial.is_contradicted(request.budget()) && clock::now_ns() < deadline_ns {
            trial = ask(self)?;
        }
        Ok(trial)
    }

    /// The files of a running program cannot be taken from under it. So one that would read back what it
    /// has left is started afresh for each request.
    fn ask_tidily(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Trial, Fault> {
        let before = rehearsal.leftovers.before_run();
        let mut trial = self.ask(setting, case, request, rehearsal.input_copy.as_deref());
        if !rehearsal.kept_state.is_empty() {
            self.process = None;
            before.restore()?;
            if let Ok(trial) = &mut trial {
                trial.elapsed = trial.elapsed.map(Elapsed::including_start);
            }
        } else if rehearsal.input_copy.is_some() {
            rehearsal.leftovers.restore_originals()?;
        }
        trial
    }

    fn ask(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        input: Option<&Path>,
    ) -> Result<Trial, Fault> {
        let line = line_for(case, request, input)?;
        let exchange = Exchange {
            line: &line,
            patience: setting.patience(request, self.process.is_none()),
            longest_reply: LONGEST_REPLY_WITHOUT_ANSWER + case.task.longest_answer(),
            core: setting.only_core(request),
            has_family: true,
        };
        let (lab_before, began_ns) = (Accounts::own(), clock::now_ns());
        let process = self.spawn(setting)?;
        let (reply, accounts) = exchange.with(process)?;
        let (elapsed_ns, bytes) = (clock::now_ns() - began_ns, line.len() + reply.len());
        let lab = Accounts::own().zip(lab_before).map(|(now, before)| now.since(before));
        let mut trial = judge_line(case, request, reply, elapsed_ns)?;
        refuse_more_replies(process)?;
        trial.take_off(accounts.lost_to_others(trial.total_time_ns()));
        let own_ns = elapsed_ns - accounts.lost_to_others(elapsed_ns);
        // The lab waits for a core too, before it sends the line and before it reads the reply. That
        // excuses a late reply, except for the time in which the program itself was running.
        let lab_delay_ns = lab.unwrap_or_default().delay_ns;
        let excused_ns = lab_delay_ns.min(own_ns.saturating_sub(accounts.cpu_ns));
        trial.elapsed = Some(Elapsed::new(own_ns, bytes).excusing(excused_ns));
        if matches!(request.measure, Some(Measure::Audited { .. })) {
            let family = Family::of(&[process.id()]);
            trial.peak_rss_bytes = family.greatest_peak_bytes().max(family.joint_bytes());
        }
        Ok(trial)
    }

    fn spawn(&mut self, setting: &Setting) -> Result<&mut Process, Fault> {
        let process = match self.process.take() {
            Some(process) => process,
            None => {
                let line = CommandLine::by_shell(&self.program.line);
                let command = setting.contender.in_own_folder(&line, &setting.variables());
                Process::spawn_with_descendants(command, setting.cores).map_err(cannot_start)?
            }
        };
        Ok(self.process.insert(process))
    }
}

impl Driver for ExecDriver<'_> {
    fn abilities(&self, rehearsal: &Rehearsal) -> Abilities {
        Abilities { stays_running: true, ..Abilities::by_files_of(rehearsal) }
    }

    /// It sends no greeting, so it counts as started once it has nothing left to do but wait.
    fn start(&mut self, setting: &Setting) -> Result<&mut Process, Fault> {
        let (process, began) = (self.spawn(setting)?, Instant::now());
        while Family::of(&[process.id()]).runnable > 0 && began.elapsed() < ALLOWED_FOR_START {
            std::thread::sleep(Duration::from_millis(1));
        }
        Ok(process)
    }

    fn take_turn(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Turn, Fault> {
        let trial =
            if is_counting(request) && !matches!(request.measure, Some(Measure::Profile { .. })) {
                let line = line_for(case, request, rehearsal.input_copy.as_deref())?;
                match self.as_command.launch(setting, case, request, rehearsal, &line)? {
                    Ok(run) => as_whole_process(
                        judge_line(case, request, run.printed, run.launched.wall_ns)?,
                        run.launched,
                    ),
                    Err(failed) => *failed,
                }
            } else {
                let ask = |driver: &mut Self| driver.ask_tidily(setting, case, request, rehearsal);
                self.ask_until_believed(ask, request)?.held_to(request.budget())
            };
        Ok(Turn::Done(Box::new(trial)))
    }

    fn take_process(&mut self) -> Option<Process> {
        self.process.take().or(self.as_command.take_process())
    }
}

/// It is told nothing of how it is measured.
pub(super) fn line_for(
    case: &Case,
    request: &Request,
    input: Option<&Path>,
) -> Result<Vec<u8>, Fault> {
    let mut request = request.clone();
    request.measure = None;
    request_line(case, &request, input)
}
