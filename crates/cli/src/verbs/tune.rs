//! `tourlab tune`.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tourlab_board::Size;
use tourlab_board::generate::{Family, Recipe, Tours};
use tourlab_lab::input::{MAX_CASES, MAX_RUNS, parse_duration};
use tourlab_lab::{Build, Error, Progress, Result, interrupt};
use tourlab_problems::tour::input::parse_density;
use tourlab_problems::tune::{Boards, Plan, Tuner};
use tourlab_records::tuning::{HeldOutRow, Objective, Sampler, TrialRow, Tuning};
use tourlab_records::{OutDir, OutFile, RunKind};
use tourlab_report::tuning as report;

use crate::args::one_to;
use crate::exit::Exit;
use crate::own_worker::own_worker;
use crate::progress::Bar;
use crate::run_folder::{REPORTS, new_folder, refuse_other_kind};
use crate::terminal::{colour, print, say};

/// Search for the hybrid's best weights, and test them on other boards
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab tune
  tourlab tune --density 10-15 --objective success --deadline 5ms
  tourlab tune --boards mine.csv --solver hybrid:reach=manhattan --out mine
  tourlab tune --boards mine.csv --solver hybrid:reach=manhattan --out mine --trials 400")]
pub struct Tune {
    /// The solver, with any options but its weights
    #[arg(long, value_name = "SPEC", default_value = "hybrid")]
    solver: String,
    /// Mean nodes, mean time, or the success rate within the deadline
    #[arg(long, default_value = "nodes", value_parser = one_of(&[
        ("nodes", Objective::Nodes), ("time", Objective::Time), ("success", Objective::Success),
    ]))]
    objective: Objective,
    /// How many sets of weights to try in all; more extends a finished run
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = one_to::<usize>(MAX_RUNS.into()))]
    trials: usize,
    /// How to choose them
    #[arg(long, default_value = "tpe", value_parser = one_of(&[("tpe", Sampler::Tpe), ("random", Sampler::Random)]))]
    sampler: Sampler,
    /// The time within which a solve is a success
    #[arg(long, visible_alias = "timeout", value_name = "TIME", default_value = "100ms", value_parser = parse_duration)]
    deadline: Duration,
    /// Fail a solve after this many nodes [default: 500 a square; for time and success, 100 for each microsecond of the deadline]
    #[arg(long, value_name = "N", value_parser = one_to::<u64>(1 << 48))]
    max_nodes: Option<u64>,
    /// Fixes the boards, which of them are held out, and the sampler
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The folder of the run; one that is already there is resumed [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    boards: BoardSource,
}

#[derive(Args)]
#[command(next_help_heading = "Boards")]
struct BoardSource {
    /// A CSV board set, in place of generated boards
    #[arg(long, value_name = "SET.csv", conflicts_with_all = ["kind", "board", "density", "tours", "count"])]
    boards: Option<PathBuf>,
    /// scatter, rooms, mazes, strips or shapes
    #[arg(long, default_value = "scatter")]
    kind: Family,
    /// The size of each board
    #[arg(long, value_name = "WxH", default_value = "14")]
    board: Size,
    /// The percentage of scattered obstacles, or a range
    #[arg(long, value_name = "PERCENT", default_value = "2-8", value_parser = parse_density)]
    density: RangeInclusive<f64>,
    /// open, closed, mixed or fixed-end
    #[arg(long, value_name = "KIND", default_value = "mixed")]
    tours: Tours,
    /// How many solvable boards to train on
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = one_to::<usize>(MAX_CASES as u64))]
    count: usize,
    /// How many other boards judge the winner [default: as many; of a board set, a third]
    #[arg(long, value_name = "N", value_parser = one_to::<usize>(MAX_CASES as u64))]
    held_out: Option<usize>,
}

impl Tune {
    pub fn run(&self) -> Result<Exit> {
        let Self { objective, sampler, seed, deadline, max_nodes, trials, .. } = *self;
        let solver = self.solver.clone();
        let plan = Plan { solver, objective, sampler, seed, deadline, max_nodes, trials };
        plan.check()?;
        interrupt::defer()?;
        let worker = own_worker()?;
        let mut tuner = Tuner::new(&worker, &plan, self.boards.load(seed, &worker)?)?;
        let folder = self.out.clone().map_or_else(|| new_folder(REPORTS.as_ref(), "tune"), Ok)?;
        let mut out = OutDir::claim(&folder)?;
        refuse_other_kind(RunKind::Tuning, &folder)?;
        if out.holds_run() {
            tuner.resume(Tuning::load(&folder)?).map_err(|error| error.within(folder.display()))?;
        }
        // Writing every file now shows whether any of their names is taken.
        let mut files = all_files(tuner.record())?;
        if tuner.record().held_out.is_none() {
            files.push(HeldOutRow::to_file(&[])?);
        }
        out.update(&files)?;

        let ended = search(&mut tuner, &mut out);
        let saved = all_files(tuner.record()).and_then(|files| Ok(out.update(&files)?));
        print(report::summary(tuner.record(), colour()))?;
        saved?;
        say(format_args!("report: {}", folder.join("index.html").display()));
        if matches!(ended, Err(Error::Interrupted)) {
            say(format_args!("to resume, give the same flags with --out {}", folder.display()));
        }
        ended.map(|()| Exit::Done)
    }
}

/// Runs the trials that are left, saving each, and then the comparison.
fn search(tuner: &mut Tuner, out: &mut OutDir) -> Result<()> {
    let (bar, left) = (Bar::new(), tuner.record().trials.len()..tuner.record().planned_trials);
    if !left.is_empty() {
        bar.stage(&format!("trials {} to {}", left.start, left.end - 1), left.len());
    }
    for number in left {
        tuner.run_trial()?;
        out.update(&tuner.record().to_files()?)?;
        let standing = report::standing(tuner.record());
        if TrialRow::best(&tuner.record().trials).is_some_and(|best| best.trial == number) {
            bar.say(&format!("trial {number}: {standing}"));
        }
        bar.step(&standing);
    }
    if tuner.record().verdict().is_none() {
        out.update(&[HeldOutRow::to_file(&tuner.compare(&bar)?)?])?;
    }
    Ok(())
}

fn all_files(record: &Tuning) -> Result<Vec<OutFile>> {
    Ok([record.to_files()?, report::render(record).map_err(Error::failure)?].concat())
}

impl BoardSource {
    fn load(&self, seed: u64, worker: &Build) -> Result<Boards> {
        let Self { kind, board, density, tours, count, held_out, .. } = self;
        if let Some(file) = &self.boards {
            return Boards::read(file, seed, *held_out, worker);
        }
        let recipe = Recipe::new(*kind, *board).with_density(density.clone()).with_tours(*tours);
        let [least, most] = [density.start(), density.end()].map(|share| (100.0 * share) as f32);
        let origin = format!("{board} {kind}, {least}% to {most}% obstacles, {tours} tours");
        Boards::generate(&recipe, origin, seed, [*count, held_out.unwrap_or(*count)])
    }
}

fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(|word| {
        choices
            .iter()
            .find(|choice| choice.0 == word)
            .map(|choice| choice.1)
            .ok_or("no such choice")
    })
}
