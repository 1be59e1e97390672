//! The `tourlab` command. Each verb is a file in `verbs/`.

mod answering;
mod args;
mod board_args;
mod exit;
mod one_case;
mod out_of_memory;
mod own_worker;
mod progress;
mod run_folder;
mod source_state;
mod target;
mod terminal;
mod verbs;
mod verdict;
mod workbench;

use std::process::ExitCode;

use clap::Parser;
use tourlab_lab::interrupt;

use crate::exit::Exit;
use crate::verbs::Verb;

#[global_allocator]
static ALLOCATOR: out_of_memory::EndingAllocator = out_of_memory::EndingAllocator;

const EXAMPLES: &str = "Examples:
  tourlab bench
  tourlab solve --board 10 --block c5,c6 --svg tour.svg
  tourlab compare naive bitmask
  tourlab init                (to gate a project of your own)
  tourlab help bench";

/// A benchmarking and profiling laboratory for backtracking search
#[derive(Parser)]
#[command(name = "tourlab", version, after_help = format!("{EXAMPLES}\n\n{}", exit::HELP))]
#[command(mut_subcommand("doctor", |verb| verb.after_help("Example:\n  tourlab doctor")))]
#[command(mut_subcommand("solvers", |verb| verb.after_help("Example:\n  tourlab solvers")))]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[allow(unsafe_code, reason = "changing the environment")]
fn main() -> ExitCode {
    // SAFETY: no other thread has been started yet.
    unsafe { tourlab_builds::leave_git_hook() };
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return exit::after_usage_error(&error).into(),
    };
    // The lab reads a worker's panic from its standard error, and makes a row of it.
    if !matches!(cli.verb, Verb::Worker) {
        exit::report_panics_plainly();
    }
    let ended = interrupt::survive_file_size_limit().and_then(|()| cli.verb.run());
    ended.unwrap_or_else(|error| Exit::after(&error)).into()
}
