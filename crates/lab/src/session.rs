//! A conversation with one solver, in which every reply is checked and no fault is fatal.

use std::ffi::OsString;
use std::time::Duration;

use tourlab_probe::clock;
use tourlab_records::Status;
use tourlab_worker::{Batch, Measure, Pause, Reply, Request};

use crate::fresh_copy::FreshCopy;
use crate::outsider::{ALLOWED_FOR_START, Elapsed};
use crate::process::{Fault, Process, excerpt};
use crate::{Case, Contender, Result, Trial, judge};

/// How long past its timeout a solver may take to reply: time to read, check and print.
const GRACE: Duration = Duration::from_secs(2);
/// Callgrind is slow, and its runs have no timeout of their own.
const PATIENCE_WITH_WRAPPER: Duration = Duration::from_secs(300);
const LONGEST_WORKER_REPLY: usize = 1 << 30;
/// Trading lines with a quick `exec:` solver takes far longer than its solves, so a batch ends
/// after this long by the lab's clock, however little time the solver claims.
const LONGEST_EXEC_BATCH_NS: u64 = 20_000_000;

/// How long a busy machine may keep every reply late.
const LONGEST_HOLD_UP_NS: u64 = 200_000_000;

/// A solver's process, started when first needed and again after a fault.
pub struct Session<'a> {
    contender: &'a Contender<'a>,
    cores: &'a [usize],
    wrapper: Vec<OsString>,
    copy: Option<&'a FreshCopy>,
    process: Option<Process>,
    /// When the request was sent, while its batch is paused.
    paused_since_ns: Option<u64>,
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

    /// Lets the process end by itself, so that its wrapper writes its output.
    pub(crate) fn finish(self) {
        if let Some(process) = self.process {
            process.finish(PATIENCE_WITH_WRAPPER);
        }
    }

    /// Puts `request` to the solver and judges the reply as an answer to `case`. The only error is
    /// the lab's own, such as an interruption: all that the solver does wrong is in the trial.
    pub fn run(&mut self, case: &Case, mut request: Request) -> Result<Trial> {
        if !self.contender.is_exec() {
            return self.ask(case, &request);
        }
        match request.measure.take() {
            Some(Measure::Audited { at_least_ns }) => {
                let mut trial =
                    self.exec_batch(case, &request, |batch| batch.time_ns >= at_least_ns)?;
                trial.peak_rss_bytes = self.process.as_ref().and_then(Process::peak_rss_bytes);
                Ok(trial.held_to(request.budget()))
            }
            Some(Measure::Batch { solves, .. }) => {
                self.exec_batch(case, &request, |batch| batch.solves >= solves)
            }
            _ => Ok(self.ask_outsider(case, &request)?.held_to(request.budget())),
        }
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

    /// An `exec:` solver knows nothing of batches, so it is asked again and again.
    fn exec_batch(
        &mut self,
        case: &Case,
        request: &Request,
        is_enough: impl Fn(Batch) -> bool,
    ) -> Result<Trial> {
        let mut trial = self.ask_outsider(case, request)?;
        let (Some(first), Some(elapsed)) = (&trial.reply, trial.elapsed) else { return Ok(trial) };
        let mut batch = Batch {
            solves: 1,
            nodes: first.nodes.unwrap_or(0),
            time_ns: first.time_ns.unwrap_or(0),
        };
        let deadline_ns = clock::now_ns() + LONGEST_EXEC_BATCH_NS.saturating_sub(elapsed.ns as u64);
        while !is_enough(batch) && clock::now_ns() < deadline_ns {
            let next = self.ask(case, request)?;
            let Some(reply) = &next.reply else { return Ok(next) };
            if next.status != trial.status {
                break;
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
    fn ask_outsider(&mut self, case: &Case, request: &Request) -> Result<Trial> {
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

    /// Takes one turn at a paced request: begins it, or lets it go on from its last pause.
    pub(crate) fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        if self.contender.is_exec() {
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
        let trial = match self.exchange(case, request) {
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

    fn exchange(&mut self, case: &Case, request: &Request) -> Result<Turn, Fault> {
        let (patience, is_exec) = (self.patience(request), self.contender.is_exec());
        let bytes_a_square = if case.task.rules().graph().is_some() { 1024 } else { 32 };
        let longest = match case.task.problem() {
            _ if !is_exec => LONGEST_WORKER_REPLY,
            problem => {
                (1 << 20) + bytes_a_square * problem.map_or(0, |problem| problem.size().area())
            }
        };
        let (began_ns, mut line) = match self.paused_since_ns.take() {
            Some(began_ns) => (began_ns, Vec::new()),
            None => self.line_of(request).map(|line| (clock::now_ns(), line))?,
        };
        line.push(b'\n');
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
        let reply = Reply::from_line(&line, case.task.rules())
            .map_err(|cause| Fault::Broke(format!("printed junk ({cause}): {}", excerpt(&line))))?;
        match process.unasked_output() {
            [] => {
                let mut trial = judge(case, request.budget(), reply, elapsed_ns);
                trial.elapsed = is_exec.then(|| Elapsed::new(elapsed_ns, bytes_sent + line.len()));
                Ok(Turn::Done(Box::new(trial)))
            }
            extra => Err(Fault::Broke(format!(
                "flooded its output with more than one reply: {}",
                excerpt(extra)
            ))),
        }
    }

    fn start(&self) -> Result<Process, Fault> {
        let Some(command) = self.contender.choice.command() else {
            return self.contender.worker.start(self.copy, &self.wrapper, self.cores);
        };
        Process::spawn(&["sh", "-c", command].map(OsString::from), self.cores, true)
            .map_err(|cause| Fault::Broke(format!("could not start: {cause}")))
    }

    fn line_of(&self, request: &Request) -> Result<Vec<u8>, Fault> {
        let mut request = request.clone();
        request.solver = (!self.contender.is_exec()).then(|| self.contender.choice.spec.clone());
        serde_json::to_vec(&request).map_err(|cause| Fault::Broke(cause.to_string()))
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
