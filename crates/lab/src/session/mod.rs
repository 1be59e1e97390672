//! A conversation with one solver, in which every reply is checked and no fault is fatal.

mod outside;
mod rehearsing;

use std::ffi::OsString;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tourlab_probe::clock;
use tourlab_process::{Fault, Process, excerpt};
use tourlab_protocol::input::Output;
use tourlab_protocol::{Claim, Measure, Pause, Reply, Request};
use tourlab_records::Status;

pub(crate) use self::rehearsing::rehearsal_of;
use crate::built::Kind;
use crate::command_line::CommandLine;
use crate::fresh_copy::FreshCopy;
use crate::input_task::file_of;
use crate::outsider::{ALLOWED_FOR_START, Elapsed};
use crate::rehearsal::Rehearsal;
use crate::{Answer, Case, Contender, Flaw, Result, Trial, judge};

/// How long past its timeout a solver may take to reply: time to read, check and print.
const GRACE: Duration = Duration::from_secs(2);
/// Callgrind is slow, and its runs have no timeout of their own.
const PATIENCE_WITH_WRAPPER: Duration = Duration::from_secs(300);
const LONGEST_WORKER_REPLY: usize = 1 << 30;
/// An `exec:` solver's reply may be this much longer than its answer.
const LONGEST_REPLY_WITHOUT_ANSWER: usize = 1 << 20;

/// Instruments make several runs at once. Those that leave files would undo each other's work.
static LEAVING_FILES: Mutex<()> = Mutex::new(());

/// A solver's process, started when first needed and again after a fault.
pub struct Session<'a> {
    contender: &'a Contender<'a>,
    cores: &'a [usize],
    wrapper: Vec<OsString>,
    copy: Option<&'a FreshCopy>,
    process: Option<Process>,
    /// When the request was sent, while its batch is paused.
    paused_since_ns: Option<u64>,
    /// Whether each output goes to the project's check as it comes.
    checks_at_once: bool,
}

/// What a solver did with its turn.
pub(crate) enum Turn {
    Paused { step_ns: u64 },
    Done(Box<Trial>),
}

impl<'a> Session<'a> {
    /// A session on `cores`, or on any core if none are given.
    pub fn new(contender: &'a Contender<'a>, cores: &'a [usize]) -> Self {
        Self {
            contender,
            cores,
            wrapper: Vec::new(),
            copy: None,
            process: None,
            paused_since_ns: None,
            checks_at_once: true,
        }
    }

    /// Runs the worker under another program, such as valgrind.
    pub(crate) fn under(self, wrapper: Vec<OsString>) -> Self {
        Self { wrapper, ..self }
    }

    /// Runs a copy of the worker, if there is one, in place of the original.
    pub(crate) fn running(self, copy: Option<&'a FreshCopy>) -> Self {
        Self { copy, ..self }
    }

    /// Leaves it to the caller to [`Session::check`] outputs. A sampler would see the check run.
    pub(crate) fn checking_later(self) -> Self {
        Self { checks_at_once: false, ..self }
    }

    /// Lets the process end by itself, so that its wrapper writes its output.
    pub(crate) fn finish(self) {
        if let Some(process) = self.process {
            process.finish(PATIENCE_WITH_WRAPPER);
        }
    }

    /// Puts `request` to the solver and judges the reply as an answer to `case`. The only error is
    /// the lab's own, such as an interruption: all that the solver does wrong is in the trial.
    pub fn run(&mut self, case: &Case, request: Request) -> Result<Trial> {
        if self.contender.is_outside() {
            self.run_outside(case, request)
        } else {
            self.ask(case, &request)
        }
    }

    /// Puts an output for a project's own input to the project's check, if it has one.
    pub(crate) fn check(contender: &Contender, case: &Case, trial: Trial) -> Result<Trial> {
        let Some(checker) = contender.checker().filter(|_| trial.status == Status::Solved) else {
            return Ok(trial);
        };
        let flaw = checker.flaw(file_of(case), &trial)?;
        Ok(flaw.map_or(trial, |flaw| Trial::without_answer(Status::Wrong, flaw)))
    }

    /// [`Session::run`] with a measure.
    pub(crate) fn measure(
        &mut self,
        case: &Case,
        mut request: Request,
        measure: Measure,
    ) -> Result<Trial> {
        request.measure = Some(measure);
        self.run(case, request)
    }

    /// Takes one turn at a paced request: begins it, or lets it go on from its last pause.
    pub(crate) fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        if self.contender.is_outside() {
            return Ok(Turn::Done(Box::new(self.run(case, request.clone())?)));
        }
        self.trade(case, request)
    }

    fn ask(&mut self, case: &Case, request: &Request) -> Result<Trial> {
        loop {
            if let Turn::Done(trial) = self.trade(case, request)? {
                return Ok(*trial);
            }
        }
    }

    fn trade(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        let trial = match self.exchange_tidily(case, request) {
            Ok(Turn::Done(trial)) if self.checks_at_once => {
                return Ok(Turn::Done(Box::new(Self::check(self.contender, case, *trial)?)));
            }
            Ok(turn) => return Ok(turn),
            Err(Fault::Lab(error)) => return Err(error),
            Err(Fault::Broke(cause)) => Trial::without_answer(Status::Error, cause),
            Err(Fault::Hung(patience)) => {
                let cause = format!("hung: no reply within {:.1} s", patience.as_secs_f64());
                Trial { hung: true, ..Trial::without_answer(Status::Error, cause) }
            }
        };
        (self.process, self.paused_since_ns) = (None, None);
        Ok(Turn::Done(Box::new(trial)))
    }

    /// Whatever a run leaves on disk is undone, so that the next run does the same work.
    fn exchange_tidily(&mut self, case: &Case, request: &Request) -> Result<Turn, Fault> {
        let rehearsal = rehearsal_of(self.contender, case).map_err(Fault::Lab)?;
        let Some(program) = &self.contender.program else {
            return self.exchange(case, request, None);
        };
        let leftovers = &rehearsal.leftovers;
        let _alone = (!leftovers.is_empty())
            .then(|| LEAVING_FILES.lock().unwrap_or_else(PoisonError::into_inner));
        let before = leftovers.before_run();
        if program.kind == Kind::Command || request.measure.is_some() {
            let launched = self.launch(program, case, request, &rehearsal);
            // The launcher tidies up by itself, unless it has been killed.
            if launched.is_err() || self.process.is_none() {
                self.process = None;
                before.restore()?;
            }
            return Ok(Turn::Done(Box::new(launched?)));
        }
        let mut turn = self.exchange(case, request, rehearsal.input_copy.as_deref());
        self.end_request(&mut turn, &rehearsal);
        match self.process {
            Some(_) if rehearsal.input_copy.is_some() => leftovers.restore_originals()?,
            Some(_) => {}
            None => before.restore()?,
        }
        turn
    }

    /// An `exec:` program's files cannot be taken from under it. So one that would read back what it
    /// has left is started afresh for each request.
    fn end_request(&mut self, turn: &mut Result<Turn, Fault>, rehearsal: &Rehearsal) {
        if !rehearsal.kept_state.is_empty() {
            self.process = None;
            if let Ok(Turn::Done(trial)) = turn {
                trial.elapsed = trial.elapsed.map(Elapsed::including_start);
            }
        }
    }

    fn exchange(
        &mut self,
        case: &Case,
        request: &Request,
        input: Option<&Path>,
    ) -> Result<Turn, Fault> {
        let (patience, is_exec) = (self.patience(request), self.contender.is_outside());
        let longest = match is_exec {
            true => LONGEST_REPLY_WITHOUT_ANSWER + case.task.longest_answer(),
            false => LONGEST_WORKER_REPLY,
        };
        let (began_ns, line) = match self.paused_since_ns.take() {
            Some(began_ns) => (began_ns, b"\n".to_vec()),
            None => self.line_of(case, request, input).map(|line| (clock::now_ns(), line))?,
        };
        let process = match self.process.take() {
            Some(process) => self.process.insert(process),
            None => self.process.insert(self.start()?),
        };

        let bytes_sent = line.len();
        let line = process.exchange(&line, patience, longest)?;
        let elapsed_ns = clock::now_ns() - began_ns;
        if let Some(Pause { step_ns }) = serde_json::from_slice(&line).ok().filter(|_| !is_exec) {
            self.paused_since_ns = Some(began_ns);
            return Ok(Turn::Paused { step_ns });
        }
        let (unasked, bytes) = (excerpt(process.unasked_output()), bytes_sent + line.len());
        let mut trial = self.judge_line(case, request, line, elapsed_ns)?;
        if !unasked.is_empty() {
            return Err(Fault::Broke(format!(
                "flooded its output with more than one reply: {unasked}"
            )));
        }
        trial.elapsed = is_exec.then(|| Elapsed::new(elapsed_ns, bytes));
        Ok(Turn::Done(Box::new(trial)))
    }

    fn judge_line(
        &self,
        case: &Case,
        request: &Request,
        line: Vec<u8>,
        elapsed_ns: u64,
    ) -> Result<Trial, Fault> {
        let junk =
            |cause: String| Fault::Broke(format!("printed junk ({cause}): {}", excerpt(&line)));
        let reply = Reply::from_line(&line).map_err(|cause| junk(cause.to_string()))?;
        let mut checked = match case.task.check(reply.status, &line) {
            Ok(answer) => Ok(answer),
            Err(Flaw::Wrong(flaw)) => Err(flaw),
            Err(Flaw::Unreadable(cause)) => return Err(junk(cause)),
        };
        let mut output = None;
        if let (Claim::Solved, Ok(answer)) = (reply.status, &mut checked) {
            let read: Output =
                serde_json::from_slice(&line).map_err(|cause| junk(cause.to_string()))?;
            answer.digest = Answer::digest_of(output.insert(read.output.into_bytes()));
        }
        let trial = judge(case, request.budget(), reply, checked, elapsed_ns);
        Ok(Trial { text: output.unwrap_or(line), ..trial })
    }

    fn start(&self) -> Result<Process, Fault> {
        match (&self.contender.program, self.contender.worker()) {
            (Some(program), _) => {
                let line = CommandLine::by_shell(&program.line);
                let command = rehearsing::in_own_folder(self.contender, &line);
                Process::spawn_with_descendants(command, self.cores).map_err(cannot_start)
            }
            (None, Some(worker)) => worker.start(self.copy, &self.wrapper, self.cores),
            (None, None) => Err(Fault::Broke("this side has no worker".to_owned())),
        }
    }

    fn line_of(
        &self,
        case: &Case,
        request: &Request,
        input: Option<&Path>,
    ) -> Result<Vec<u8>, Fault> {
        let line = rehearsing::request_line(self.contender, case, request, input);
        line.map_err(|cause| Fault::Broke(cause.to_string()))
    }

    /// How long to wait before calling the solver hung. A solve without a timeout may take any time.
    fn patience(&self, request: &Request) -> Option<Duration> {
        if !self.wrapper.is_empty() {
            return Some(PATIENCE_WITH_WRAPPER);
        }
        let sampling = match &request.measure {
            // Reading debug information comes on top of the sampling.
            Some(Measure::Profile { settings }) => {
                settings.duration.saturating_mul(2) + Duration::from_secs(60)
            }
            _ => Duration::ZERO,
        };
        let grace = if self.process.is_none() { ALLOWED_FOR_START } else { GRACE };
        // An audit solves once more than it times.
        request.budget().timeout?.checked_mul(2)?.checked_add(grace + sampling)
    }
}

fn cannot_start(cause: std::io::Error) -> Fault {
    Fault::Broke(format!("could not start: {cause}"))
}
