//! The `tourlab` command. Each verb is a file in `verbs/`.

mod answering;
mod args;
mod exit;
mod own_worker;
mod progress;
mod run_folder;
mod terminal;
mod verbs;

use std::process::ExitCode;

use clap::Parser;

use crate::exit::Exit;
use crate::verbs::Verb;

#[global_allocator]
static ALLOCATOR: tourlab_worker::Allocator = tourlab_worker::Allocator;

/// A benchmarking and profiling laboratory for backtracking search
#[derive(Parser)]
#[command(name = "tourlab", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return exit::after_usage_error(&error).into(),
    };
    // The lab reads a worker's panic from its standard error, and makes a row of it.
    if !matches!(cli.verb, Verb::Worker) {
        exit::report_panics_plainly();
    }
    cli.verb.run().unwrap_or_else(|error| Exit::after(&error)).into()
}
