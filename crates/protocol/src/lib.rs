//! The lines that the lab trades with a worker: a [`Hello`], and then a [`Reply`] to each [`Request`].
//!
//! Reading and writing JSON is most of a worker's code. It is compiled here, in functions that are
//! not generic and in a crate that depends on no solver, so an edit to a solver leaves it built.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.
//!
//! ```
//! use tourlab_protocol::{Posed, Request};
//!
//! let request = Request::from_line(r#"{"problem":"queens","n":8}"#)?;
//! assert_eq!(request.posed()?, Posed::Queens(8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod hello;
mod reply;
mod request;

use std::io;

pub use hello::{Hello, PROTOCOL, SolverCard};
pub use reply::{Audit, Batch, Claim, Pause, Reply};
pub use request::{Measure, Pace, Posed, Request};

fn line_of(message: &impl serde::Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
