//! Runs solvers on request, and measures them from inside their process.
//!
//! A worker writes a [`Hello`], then answers each [`Request`] line with a [`Reply`] line. It checks
//! no answers: that is the lab's job, and the lab trusts no worker.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.
//!
//! ```
//! use tourlab_worker::{Claim, Request, answer};
//!
//! let request: Request = serde_json::from_str(r#"{"problem":"queens","n":8}"#)?;
//! let reply = answer(&request);
//! assert_eq!((reply.status, reply.count), (Claim::Count, Some(92)));
//! # Ok::<(), serde_json::Error>(())
//! ```

mod greeting;
mod instruments;
mod job;
mod scatter;
mod stopwatch;
mod task;
mod timing;

use std::io::{self, BufRead, Write};
use std::sync::{Mutex, PoisonError};

pub use job::check_spec;
pub use task::{Family, Task};
/// A program that serves as a worker installs this, or its memory audits come back empty.
pub use tourlab_probe::memory::CountingAllocator as Allocator;
pub use tourlab_protocol::{
    Audit, Batch, Claim, Hello, Measure, PROTOCOL, Pace, Pause, Reply, Request, SolverCard,
};

use tourlab_board::Rules;

use job::Job;
use stopwatch::Stopwatch;

/// The solver spec that stands for the best solver for the task.
pub const AUTO: &str = "auto";

/// Carries out one request in this process.
pub fn answer(request: &Request) -> Reply {
    answer_with_pauses(request, &drop)
}

fn answer_with_pauses(request: &Request, wait: &(dyn Fn(Pause) + Sync)) -> Reply {
    let job = match Job::new(request) {
        Ok(job) => job,
        Err(refusal) => return *refusal,
    };
    match &request.measure {
        None => timing::once(&job),
        Some(Measure::Audited { at_least_ns }) => timing::audited(&job, *at_least_ns),
        Some(Measure::PeakMemory) => instruments::peak_memory(&job),
        Some(Measure::Batch { solves, inflation, pace }) => {
            let _padding = scatter::scatter_heap();
            let pace = pace.filter(|_| job.repeatable);
            timing::batch(&job, *solves, &Stopwatch::new(pace, *inflation, wait))
        }
        Some(Measure::Counters { at_least_ns, with_setup }) => {
            instruments::count(&job, *at_least_ns, *with_setup)
        }
        Some(Measure::Simulate { with_setup }) => instruments::simulate(&job, *with_setup),
        Some(Measure::Profile { settings }) => instruments::profile(&job, settings),
    }
}

/// Greets, and then answers requests until `input` ends.
pub fn serve(input: impl BufRead + Send, output: impl Write + Send) -> io::Result<()> {
    // A solver may pause on a thread of its own.
    let pipes = Mutex::new((input.lines(), output));
    let trade = |message: Vec<u8>| {
        let (lines, output) = &mut *pipes.lock().unwrap_or_else(PoisonError::into_inner);
        output.write_all(&message).and_then(|()| output.flush())?;
        lines.next().transpose()
    };
    // If the lab has gone, the reply will be the next to find out.
    let wait = |pause: Pause| drop(pause.to_line().and_then(trade));

    let mut message = greeting::hello().to_line()?;
    while let Some(line) = trade(message)? {
        message = match Request::from_line(&line) {
            Ok(request) => answer_with_pauses(&request, &wait).into_line(&request.naming())?,
            // A newer lab may ask for what this worker has never heard of.
            Err(cause) => {
                Reply::refusal(Claim::Unsupported, format!("cannot read the request: {cause}"))
                    .into_line(&Rules::Knight)?
            }
        };
    }
    Ok(())
}
