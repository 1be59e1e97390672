//! `tourlab profile`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use tourlab_board::{Board, BoardError, Finish, Problem, Size, Square};
use tourlab_lab::input::parse_duration;
use tourlab_lab::instruments::{self, ProfilePlan};
use tourlab_lab::{
    Build, Case, Contender, Error, Result, SolverChoice, Suite, Trial, contender, describe_run,
    interrupt, roster,
};
use tourlab_probe::sampler::{Event, Sampler, Settings};
use tourlab_problems::queens;
use tourlab_problems::tour::{Task, usual_id};
use tourlab_records::{Records, RunKind, Status};

use crate::args::{BoardArgs, BudgetArgs, CommandArgs, SolverArgs};
use crate::exit::Exit;
use crate::progress::Bar;
use crate::run_folder::RunFolder;
use crate::terminal::{colour, print};
use crate::workbench::Workbench;

/// Large enough that the search, and not the set-up, fills the profile of every solver.
const DEFAULT_QUEENS: u32 = 15;

/// Sample one solver, draw its flamegraph and show its hottest source lines
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab profile --solver hybrid --board 16
  tourlab profile --solver bitmask --asm
  tourlab profile --solver join --queens 16 --threads 2
  tourlab profile --solver exec:./mine
  tourlab profile --solver 'run:./sudoku hard.txt'

If no flamegraph can be drawn, as from too few samples, the exit status is 1.")]
pub struct Profile {
    /// Profile counting N-Queens, and no tour [default for a solver of N-Queens alone: 15]
    #[arg(long, value_name = "N", conflicts_with = "BoardArgs")]
    queens: Option<tourlab_queens::Size>,
    /// Profile counting all tours
    #[arg(long, conflicts_with = "queens")]
    count: bool,
    /// In a project, the input to profile [default: the solver's first]
    #[arg(long, value_name = "GLOB", conflicts_with_all = ["queens", "count", "BoardArgs"])]
    case: Option<String>,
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
    board: Option<BoardArgs>,
    #[command(flatten)]
    solver: SolverArgs,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    commands: CommandArgs,
}

impl Profile {
    pub fn run(&self) -> Result<Exit> {
        if self.sampler == Sampler::Pprof && self.event != Event::TaskClock {
            let event = self.event;
            return Err(Error::BadInput(format!(
                "pprof cannot sample {event}; use --sampler perf"
            )));
        }
        let specs = Vec::from_iter(self.solver.given()?);
        let bench = Workbench::open(&specs, &self.commands)?;
        interrupt::defer()?;
        let main = bench.at_hand(&Bar::new())?.build;
        let (mut suite, solver) = self.subject(&bench, &main)?;
        suite.set_runs(1);
        let holds_results =
            |out: &&PathBuf| Records::load(out).is_ok_and(|run| !run.results.is_empty());
        if let Some(out) = self.out.as_ref().filter(holds_results) {
            return Err(Error::bad_input(
                "it holds a benchmark run, which a profile would replace; choose another --out",
            )
            .within(out.display()));
        }
        let folder = RunFolder::claim_for(RunKind::Suite, self.out.as_deref(), "profile")?;

        let mut settings = Settings::default();
        (settings.sampler, settings.event, settings.duration) =
            (self.sampler, self.event, self.duration);
        let plan = ProfilePlan { settings, seed: self.solver.seed, with_instructions: self.asm };
        let (profile, last) = instruments::profile_with_trial(&suite.cases[0], &solver, &plan)?;
        last.map_or(Ok(()), |trial| check(solver.label(), &trial))?;
        if profile.folded.is_empty() {
            return Err(Error::failure(format!("no flamegraph: {}", profile.note)));
        }
        let printed = print(tourlab_report::terminal::profile(&profile, colour()));
        let mut info = describe_run(&suite, solver.build, std::slice::from_ref(&solver));
        info.seeds = vec![self.solver.seed];
        folder.close(Records { info, profiles: vec![profile], ..Records::default() }, Ok(()))?;
        printed.map(|()| Exit::Done)
    }

    /// The solver, and a suite of the one case to sample it on.
    fn subject<'a>(&self, bench: &'a Workbench, main: &'a Build) -> Result<(Suite, Contender<'a>)> {
        let inputs = bench.project.suite_of_inputs()?;
        let choice = match self.solver.given()? {
            None if bench.needs_project() => only_solver(main)?,
            _ => self.solver.choice()?,
        };
        let Some(mut suite) = inputs.filter(|_| bench.project.takes_inputs(&choice.spec)) else {
            if self.case.is_some() {
                return Err(Error::bad_input(
                    "--case chooses among a project's inputs; for a board, give --board",
                ));
            }
            let suite = Suite::new("profile", vec![self.case(&choice.spec)?])?;
            let solver = contender(&bench.builds(main), choice, &suite.cases)?;
            return Ok((suite, solver));
        };
        if self.board.is_some() || self.queens.is_some() || self.count {
            return Err(Error::BadInput(format!("{} takes inputs, and no board", choice.label)));
        }
        suite.narrow(self.case.as_slice(), &[])?;
        suite.choose_solvers(vec![choice]);
        let mut solvers = roster(&bench.builds(main), &suite)?;
        suite.keep_cases_of(&solvers)?;
        suite.cases.truncate(1);
        self.budget.amend(&mut suite);
        Ok((suite, solvers.remove(0)))
    }

    fn case(&self, spec: &str) -> Result<Case> {
        let file = self.board.as_ref().and_then(BoardArgs::graph_file);
        let tour = |problem| Case::new(usual_id(&problem, file), Task::new(problem, self.count));
        let mut case = match (self.queens, &self.board, is_for_queens_alone(spec)) {
            (Some(n), ..) => queens::case(n),
            (None, None, true) => {
                queens::case(tourlab_queens::Size::new(DEFAULT_QUEENS).map_err(Error::failure)?)
            }
            (None, Some(_), true) => {
                let cause = format!("{spec} solves N-Queens, so give --queens N and no board");
                return Err(Error::BadInput(cause));
            }
            (None, Some(board), false) => tour(board.problem()?),
            (None, None, false) => tour(usual_problem().map_err(Error::failure)?),
        };
        (case.budget, case.threads) = (self.budget.budget(), self.budget.threads());
        Ok(case)
    }
}

fn usual_problem() -> Result<Problem, BoardError> {
    Problem::new(Board::new(Size::new(8, 8)?, &[])?, Square::A1, Finish::Anywhere)
}

fn only_solver(project: &Build) -> Result<SolverChoice> {
    match project.solver_names()[..] {
        [only] => Ok(SolverChoice::new(only)),
        ref names => {
            Err(Error::BadInput(format!("give --solver, and choose from {}", names.join(", "))))
        }
    }
}

fn is_for_queens_alone(spec: &str) -> bool {
    let choice = SolverChoice::new(spec);
    tourlab_queens::SOLVERS.iter().any(|entry| entry.info.name == choice.name())
        && tourlab_knight::SOLVERS.iter().all(|entry| entry.info.name != choice.name())
}

/// Giving up is no fault here: the search up to then was sampled.
fn check(solver: &str, trial: &Trial) -> Result<()> {
    let detail = &trial.detail;
    match trial.status {
        Status::Unsupported if detail.is_empty() => {
            Err(Error::bad_input(format!("{solver} does not take this problem")))
        }
        Status::Unsupported => Err(Error::bad_input(detail)),
        Status::Wrong => Err(Error::failure(format!("{solver} is wrong: {detail}"))),
        Status::Error => Err(Error::failure(format!("{solver} failed: {detail}"))),
        _ => Ok(()),
    }
}
