//! `tourlab profile`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use tourlab_knight::Goal;
use tourlab_lab::input::parse_duration;
use tourlab_lab::instruments::{self, ProfilePlan};
use tourlab_lab::{Case, Contender, Error, Result, Suite, describe_run, interrupt};
use tourlab_probe::sampler::{Event, Sampler, Settings};
use tourlab_records::Records;
use tourlab_worker::Task;

use crate::args::{BoardArgs, BudgetArgs, SolverArgs};
use crate::exit::Exit;
use crate::own_worker::own_worker;
use crate::run_folder::RunFolder;
use crate::terminal::{colour, print};

/// Sample one solver, draw its flamegraph and show its hottest source lines
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab profile --solver hybrid --board 16
  tourlab profile --solver bitmask --asm
  tourlab profile --queens 14 --solver simd --threads 2")]
pub struct Profile {
    /// Profile counting N-Queens, and no tour
    #[arg(long, value_name = "N", conflicts_with = "BoardArgs")]
    queens: Option<tourlab_queens::Size>,
    /// Profile counting all tours
    #[arg(long, conflicts_with = "queens")]
    count: bool,
    /// How long to repeat the solve
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = parse_duration)]
    duration: Duration,
    /// auto, perf (inlined frames and source lines) or pprof (needs no permission)
    #[arg(long, value_name = "NAME", default_value = "auto")]
    sampler: Sampler,
    /// What to sample: task-clock, or with a PMU an event such as cache-misses or branch-misses
    #[arg(long, value_name = "NAME", default_value = "task-clock")]
    event: Event,
    /// Show the hottest instructions too
    #[arg(long)]
    asm: bool,
    /// The folder for the flamegraph and the report [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    budget: BudgetArgs,
}

impl Profile {
    pub fn run(&self) -> Result<Exit> {
        let mut suite = Suite::new("profile", vec![self.case()?])?;
        suite.runs = 1;
        interrupt::defer()?;
        let worker = own_worker()?;
        let solver = Contender::new(&worker, self.solver.choice()?, &suite.cases)?;
        let folder = RunFolder::claim(self.out.as_deref(), "profile")?;

        let mut settings = Settings::default();
        (settings.sampler, settings.event, settings.duration) =
            (self.sampler, self.event, self.duration);
        let plan = ProfilePlan { settings, seed: self.solver.seed, with_instructions: self.asm };
        let profile = instruments::profile(&suite.cases[0], &solver, &plan)?;
        if profile.folded.is_empty() {
            return Err(Error::failure(format!("no flamegraph: {}", profile.note)));
        }
        print(tourlab_report::terminal::profile(&profile, colour()))?;
        let mut info = describe_run(&suite, &worker, &[solver]);
        info.seeds = vec![self.solver.seed];
        folder.close(Records { info, profiles: vec![profile], ..Records::default() }, Ok(()))?;
        Ok(Exit::Done)
    }

    fn case(&self) -> Result<Case> {
        let mut case = match self.queens {
            Some(n) => Case::new(format!("queens-{}", n.get()), Task::Queens(n)),
            None => {
                let problem = self.board.problem()?;
                Case::new(
                    problem.size().to_string(),
                    Task::Tour(problem, if self.count { Goal::Count } else { Goal::Find }),
                )
            }
        };
        (case.budget, case.threads) = (self.budget.budget(), self.budget.threads_or(1));
        Ok(case)
    }
}
