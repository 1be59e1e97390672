//! A worker's side of the protocol. It checks no answers: the lab does that, and trusts no worker.

use std::io::{self, BufRead, Write};
use std::sync::{Mutex, PoisonError};

use tourlab_protocol::{
    Claim, Fields, Hello, Measure, PROTOCOL, Pause, Reply, Request, SolverCard,
};

use crate::job::{Job, Measured, Prepared};
use crate::stopwatch::{Show, Stopwatch};
use crate::{counting, instruments, scatter, timing};

/// A kind of problem, with its solvers.
pub trait Problem {
    /// Its solvers, the baseline first.
    fn solvers(&self) -> Vec<SolverCard>;

    /// Its solvers that run only where they are named.
    fn variants(&self) -> Vec<SolverCard> {
        Vec::new()
    }

    /// Whether a request with this `problem` field is one of its own.
    fn takes(&self, problem: &str) -> bool;

    /// Makes a job of the instance in `line` and the request's solver, and has `asked` measure it.
    /// The error is a reply that says why there is no answer.
    fn answer(&self, asked: &Asked, line: &[u8]) -> Result<Answered, Box<Reply>>;
}

/// A reply, and the problem's own fields to go with it.
pub struct Answered {
    /// The claim and the figures.
    pub reply: Reply,
    /// The answer, or why it cannot be written.
    pub answer: serde_json::Result<Fields>,
}

/// A request that is being carried out.
pub struct Asked<'a> {
    /// The request.
    pub request: &'a Request,
    wait: &'a (dyn Fn(Pause) + Sync),
    show: Show<'a>,
}

impl<'a> Asked<'a> {
    /// A request from within this process, which waits for nobody at its pauses.
    pub fn new(request: &'a Request) -> Self {
        Self { request, wait: &drop, show: &|_, _| {} }
    }

    /// The same request. If it is for one solve, `show` hears how many steps of how many are done.
    pub fn showing(self, show: &'a (dyn Fn(u64, u64) + Sync)) -> Self {
        Self { show, ..self }
    }

    /// The reply to a line whose instance makes no sense. A newer lab may ask for what this worker
    /// has never heard of, so that is no error.
    pub fn unreadable(cause: impl std::fmt::Display) -> Box<Reply> {
        Box::new(Reply::refusal(Claim::Unsupported, format!("cannot read the request: {cause}")))
    }

    /// Solves `job` under whichever instrument the request names.
    pub fn measure<J: Job>(&self, job: &J) -> Result<Measured<J::Answer>, Box<Reply>> {
        let job = &Prepared::new(job, self.request);
        Ok(match &self.request.measure {
            None => timing::once(job, self.show),
            Some(Measure::Audited { at_least_ns }) => timing::audited(job, *at_least_ns)?,
            Some(Measure::PeakMemory) => instruments::peak_memory(job),
            Some(Measure::Batch { solves, inflation, pace }) => {
                let _padding = scatter::scatter_heap();
                let pace = pace.filter(|_| job.is_repeatable);
                timing::batch(job, *solves, &Stopwatch::new(pace, *inflation, self.wait))?
            }
            Some(Measure::Counters { at_least_ns, with_setup }) => {
                counting::count(job, *at_least_ns, *with_setup)
            }
            Some(Measure::EstimateCycles { at_least_ns, with_setup }) => {
                counting::estimate_cycles(job, *at_least_ns, *with_setup)
            }
            Some(Measure::Simulate { with_setup }) => instruments::simulate(job, *with_setup),
            Some(Measure::SimulateCold { with_setup }) => {
                instruments::simulate_cold(job, *with_setup)
            }
            Some(Measure::Profile { settings }) => instruments::profile(job, settings),
        })
    }
}

/// Greets, and then answers requests until `input` ends.
pub fn serve(
    problems: &[&dyn Problem],
    input: &mut (dyn BufRead + Send),
    output: &mut (dyn Write + Send),
) -> io::Result<()> {
    // A solver may pause on a thread of its own.
    let pipes = Mutex::new((input.split(b'\n'), output));
    let trade = |message: Vec<u8>| {
        let (lines, output) = &mut *pipes.lock().unwrap_or_else(PoisonError::into_inner);
        output.write_all(&message).and_then(|()| output.flush())?;
        lines.next().transpose()
    };
    // If the lab has gone, the reply will be the next to find out.
    let wait = |pause: Pause| drop(pause.to_line().map(trade));

    let mut message = hello(problems).to_line()?;
    while let Some(line) = trade(message)? {
        message = match answer(problems, &line, &wait) {
            Ok(Answered { mut reply, answer }) => {
                reply.limit = reply.limit.filter(|_| reply.status == Claim::GaveUp);
                reply.to_line(&answer?)?
            }
            Err(refusal) => refusal.to_line(&Fields::default())?,
        };
    }
    Ok(())
}

fn hello(problems: &[&dyn Problem]) -> Hello {
    Hello {
        protocol: PROTOCOL,
        compiler: env!("TOURLAB_COMPILER").to_owned(),
        flags: env!("TOURLAB_FLAGS").split('\t').map(String::from).collect(),
        solvers: problems.iter().flat_map(|problem| problem.solvers()).collect(),
        variants: problems.iter().flat_map(|problem| problem.variants()).collect(),
    }
}

fn answer(
    problems: &[&dyn Problem],
    line: &[u8],
    wait: &(dyn Fn(Pause) + Sync),
) -> Result<Answered, Box<Reply>> {
    let request = Request::from_line(line).map_err(Asked::unreadable)?;
    match problems.iter().find(|problem| problem.takes(request.problem())) {
        Some(problem) => problem.answer(&Asked { wait, ..Asked::new(&request) }, line),
        None => Err(Asked::unreadable(format!("there is no problem {:?}", request.problem()))),
    }
}
