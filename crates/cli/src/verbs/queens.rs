//! `tourlab queens`.

use std::io;
use std::ops::ControlFlow;

use clap::Args;
use tourlab_lab::{Case, Result, SolverChoice, interrupt};
use tourlab_probe::clock;
use tourlab_queens::{ListOptions, Size, is_solution, list};
use tourlab_report::units;
use tourlab_search::{Run, Settings};
use tourlab_worker::{AUTO, Family, Task, check_spec};

use crate::answering::answer;
use crate::args::{BudgetArgs, Format};
use crate::exit::Exit;
use crate::terminal::{emit, print, print_json, say};

/// List or count the ways to place N queens
#[derive(Args)]
#[command(after_help = "Examples:\n  tourlab queens 8\n  tourlab queens 14 --count")]
pub struct Queens {
    /// The size of the board, from 1 to 32
    #[arg(default_value = "8", allow_negative_numbers = true)]
    n: Size,
    /// Print the total alone
    #[arg(long)]
    count: bool,
    /// The solver that counts: NAME, NAME:key=value or exec:COMMAND
    #[arg(long, value_name = "SPEC", default_value = AUTO)]
    solver: String,
    /// How to print the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    budget: BudgetArgs,
}

impl Queens {
    pub fn run(&self) -> Result<Exit> {
        if self.count { self.count() } else { self.list() }
    }

    fn count(&self) -> Result<Exit> {
        let mut case = Case::new("", Task::Queens(self.n));
        (case.budget, case.threads) = (self.budget.budget(), self.budget.threads());
        let found = answer(&case, &SolverChoice::new(&self.solver), 0)?;
        match (self.format, found.count) {
            (Format::Json, _) => print_json(&found)?,
            (Format::Text, Some(count)) => print(count)?,
            (Format::Text, None) => say(format_args!("gave-up ({})", found.cost())),
        }
        Ok(found.exit())
    }

    fn list(&self) -> Result<Exit> {
        check_spec(Family::Queens, &self.solver).map_err(tourlab_lab::Error::bad_input)?;
        interrupt::exit_at_once()?;
        let run = Run::new(
            Settings::default()
                .with_budget(self.budget.budget())
                .with_threads(self.budget.threads()),
        );
        let began_ns = clock::now_ns();
        emit(|out| {
            let mut written = Ok(());
            let listed = list(self.n, ListOptions::default(), &run, |columns| {
                let from_one: Vec<_> =
                    columns.iter().map(|column| (column + 1).to_string()).collect();
                written = match self.format {
                    _ if !is_solution(columns) => {
                        Err(io::Error::other("a listed placement is no solution"))
                    }
                    Format::Text => writeln!(out, "{}", from_one.join(" ")),
                    Format::Json => writeln!(out, "[{}]", from_one.join(",")),
                };
                if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            written.and_then(|()| out.flush())?;
            say(format_args!(
                "{} solutions in {}",
                listed.solutions,
                units::duration((clock::now_ns() - began_ns) as f64)
            ));
            Ok(())
        })?;
        Ok(if run.limit_hit().is_some() { Exit::GaveUp } else { Exit::Done })
    }
}
