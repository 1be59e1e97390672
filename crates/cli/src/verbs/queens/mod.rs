//! `tourlab queens`.

mod counting;
mod listing;
mod total;
mod watch;

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args};
use tourlab_lab::input::parse_duration;
use tourlab_lab::{Error, Result, SolverChoice};
use tourlab_protocol::AUTO;
use tourlab_queens::Size;
use tourlab_records::Shard;
use tourlab_search::Settings;

use crate::answering::answer;
use crate::args::{BudgetArgs, Format};
use crate::exit::Exit;
use crate::out_of_memory;
pub use total::Total;

const EXAMPLES: &str = "Examples:
  tourlab queens 8
  tourlab queens 12 --unique --limit 4 --draw
  tourlab queens 16 --count
  tourlab queens 21 --count --checkpoint 21.json
  tourlab queens 22 --count --shard 3/64";

/// List or count the ways to place N queens
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("listing").multiple(true).conflicts_with_all(["count", "checkpoint", "shard"]))]
pub struct Queens {
    /// The size of the board, from 1 to 32
    #[arg(default_value = "8", allow_negative_numbers = true)]
    n: Size,
    /// Print the total alone
    #[arg(long)]
    count: bool,
    /// Take solutions that are rotations or reflections of each other as one
    #[arg(long)]
    unique: bool,
    /// The solver that counts: NAME, NAME:key=value or exec:COMMAND
    #[arg(long, value_name = "SPEC", default_value = AUTO)]
    solver: String,
    /// How to print the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// List the first K solutions only
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    #[arg(group = "listing", help_heading = "Listing")]
    limit: Option<u64>,
    /// Draw each solution as a board
    #[arg(long, group = "listing", help_heading = "Listing")]
    draw: bool,
    #[arg(long, value_name = "FILE", group = "listing", help_heading = "Listing")]
    #[arg(help = format!("Also draw the first {} solutions into this file", listing::MOST_PICTURED))]
    svg: Option<PathBuf>,

    /// Keep the count's progress in this file, and resume from it if it exists
    #[arg(long, value_name = "FILE", help_heading = "Long counts")]
    checkpoint: Option<PathBuf>,
    /// The time between saves of the checkpoint
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = parse_duration)]
    #[arg(requires = "checkpoint", help_heading = "Long counts")]
    checkpoint_every: Duration,
    /// Count part K of N, from 1, and write a result for `tourlab merge`
    #[arg(long, value_name = "K/N", allow_hyphen_values = true, help_heading = "Long counts")]
    shard: Option<Shard>,
    /// The file for the shard's result [default: as in queens-22-shard-3-of-64.json]
    #[arg(long, value_name = "FILE", requires = "shard", help_heading = "Long counts")]
    out: Option<PathBuf>,

    #[command(flatten)]
    budget: BudgetArgs,
}

impl Queens {
    pub fn run(&self) -> Result<Exit> {
        out_of_memory::gives_up_as(self.format);
        let choice = SolverChoice::new(&self.solver);
        let needs_units = self.checkpoint.is_some() || self.shard.is_some();
        if self.shard.is_some() && self.unique {
            Err(Error::bad_input("a shard has no unique count; give --unique to tourlab merge"))
        } else if !self.count && !needs_units {
            listing::run(self)
        } else if choice.command().is_none() {
            counting::run(self)
        } else if needs_units {
            Err(Error::bad_input("an exec: solver cannot take --checkpoint or --shard"))
        } else {
            let mut case = tourlab_problems::queens::case(self.n);
            (case.budget, case.threads) = (self.budget.budget(), self.budget.threads());
            let total = Total::of_answer(self.n, answer(&case, &choice, 0)?);
            let left = total::left_of(case.budget, total.nodes.unwrap_or(0), total.time_ns);
            total.conclude(self.unique.then_some(left), self.format)
        }
    }

    fn settings(&self) -> Settings {
        Settings::default().with_budget(self.budget.budget()).with_threads(self.budget.threads())
    }
}
