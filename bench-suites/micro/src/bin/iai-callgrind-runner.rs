//! The program that the `instructions` bench hands its work to.

use std::process::ExitCode;

use iai_callgrind_runner::error::Error;

fn main() -> ExitCode {
    let Err(error) = iai_callgrind_runner::runner::run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    // A regression exits as it does everywhere in tourlab.
    ExitCode::from(if matches!(error.downcast_ref(), Some(Error::RegressionError(_))) {
        3
    } else {
        1
    })
}
