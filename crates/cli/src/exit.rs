//! How the program ends: its exit status, and the one line that explains a failure.

use std::process::ExitCode;

use clap::error::ErrorKind;
use tourlab_lab::{Error, interrupt};

use crate::terminal::say;

pub const HELP: &str = "Exit status: 0 done, 1 a wrong answer or a failure, 2 bad input, \
                        3 a regression, 4 a solver gave up or a comparison stayed open, 130 interrupted.";

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Exit {
    Done = 0,
    Failure = 1,
    BadInput = 2,
    Regression = 3,
    /// A solver found no answer, or the gate no verdict, in the time that it had.
    GaveUp = 4,
    Interrupted = interrupt::EXIT_STATUS,
}

impl Exit {
    /// Prints the error, and gives the status that goes with it.
    pub fn after(error: &Error) -> Self {
        say(format_args!("error: {error}"));
        match error {
            Error::BadInput(_) => Self::BadInput,
            Error::Failure(_) => Self::Failure,
            Error::Interrupted => Self::Interrupted,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints help as clap lays it out, and a mistake as one line without the usage text.
pub fn after_usage_error(error: &clap::Error) -> Exit {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _ = error.print();
        return if error.use_stderr() { Exit::BadInput } else { Exit::Done };
    }
    let message = error.to_string();
    let lines = message
        .lines()
        .take_while(|line| !line.starts_with("Usage:") && !line.starts_with("For more"));
    let lines: Vec<_> = lines.map(str::trim).filter(|line| !line.is_empty()).collect();
    say(lines.join(" ").replace(" tip: ", "; "));
    Exit::BadInput
}

/// A solver under development may panic inside `solve`. That is a failure like any other.
pub fn report_panics_plainly() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {}:{}", place.file(), place.line()));
        let cause = panic.payload_as_str().unwrap_or("no message");
        say(format_args!("error: a bug{}: {cause}", place.unwrap_or_default()));
        std::process::exit(Exit::Failure as i32);
    }));
}
