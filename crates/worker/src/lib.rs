//! Runs solvers on request, and measures them from inside their process.
//!
//! A worker writes a [`Hello`], then answers each [`Request`] line with a [`Reply`] line. It checks
//! no answers: that is the lab's job, and the lab trusts no worker.
//!
//! ```
//! use tourlab_worker::{Claim, Request, answer};
//!
//! let request: Request = serde_json::from_str(r#"{"problem":"queens","n":8}"#)?;
//! let reply = answer(&request);
//! assert_eq!((reply.status, reply.count), (Claim::Count, Some(92)));
//! # Ok::<(), serde_json::Error>(())
//! ```

mod hello;
mod instruments;
mod job;
mod reply;
mod request;
mod task;
mod timing;

use std::io::{self, BufRead, Write};

use serde::Serialize;

pub use hello::{Hello, PROTOCOL, SolverCard};
pub use job::check_spec;
pub use reply::{Audit, Batch, Claim, Reply};
pub use request::{Measure, Request};
pub use task::{Family, Task};
/// A program that serves as a worker installs this, or its memory audits come back empty.
pub use tourlab_probe::memory::CountingAllocator as Allocator;

use job::Job;

/// The solver spec that stands for the best solver for the task.
pub const AUTO: &str = "auto";

/// Carries out one request in this process.
pub fn answer(request: &Request) -> Reply {
    let job = match Job::new(request) {
        Ok(job) => job,
        Err(refusal) => return *refusal,
    };
    match &request.measure {
        None => timing::once(&job),
        Some(Measure::Audited { at_least_ns }) => timing::audited(&job, *at_least_ns),
        Some(Measure::Batch { solves, inflation }) => timing::batch(&job, *solves, *inflation),
        Some(Measure::Counters { at_least_ns, with_setup }) => {
            instruments::count(&job, *at_least_ns, *with_setup)
        }
        Some(Measure::Simulate { with_setup }) => instruments::simulate(&job, *with_setup),
        Some(Measure::Profile { settings }) => instruments::profile(&job, settings),
    }
}

/// Greets, and then answers requests until `input` ends.
pub fn serve(input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    send(&mut output, &Hello::of_this_build())?;
    for line in input.lines() {
        let reply = match serde_json::from_str(&line?) {
            Ok(request) => answer(&request),
            // A newer lab may ask for what this worker has never heard of.
            Err(cause) => {
                Reply::refusal(Claim::Unsupported, format!("cannot read the request: {cause}"))
            }
        };
        send(&mut output, &reply)?;
    }
    Ok(())
}

fn send(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    output.write_all(&line)?;
    output.flush()
}
