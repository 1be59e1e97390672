//! Backtracking steered by three tiers: static degrees (`pruning`), reachability (`reach`) and a
//! memory of failures (`memory`). Moves go in ascending order of their weighted sum, and restarts
//! (`schedule`) keep one bad opening from costing the whole budget.
//!
//! With `deepening=on`, the search starts afresh each time it first reaches a depth limit of
//! 1, 2, 4, ... squares. It does not exhaust each level, which would take longer than any tour.

mod memory;
mod moves;
mod near;
pub mod options;
mod order;
mod pruning;
mod reach;
pub mod schedule;
mod squares;
pub mod tables;
pub mod walk;

use tourlab_board::Problem;
use tourlab_search::{Entry, Run, SolverInfo};

use self::options::{Config, OPTIONS};
use self::schedule::Schedule;
use self::tables::Tables;
use self::walk::Walk;
use crate::{Goal, Outcome, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new(
        "hybrid",
        "backtracking steered by degrees, reachability and past failures",
    )
    .options(OPTIONS)
    .counts()
    .complete()
    .up_to(1 << 20),
    build: |options| Ok(Box::new(Hybrid(Config::read(options)?))),
};

struct Hybrid(Config);

impl Solver for Hybrid {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let tables = match Tables::build(self.0, problem, goal, run) {
            Ok(tables) => tables,
            Err(outcome) => return outcome,
        };
        let whole_tree = Schedule::new(&tables, run, [Vec::new()]);
        let walk = Walk::new(&tables, run, 0);
        run.setup_done(walk.footprint(1));
        whole_tree.outcome([whole_tree.work(walk)])
    }
}

/// The score that `hybrid`, at its defaults, gives `square` after `path`, for the study of how well
/// it predicts success. Returns `None` if the search would never begin.
pub fn reachability(problem: &Problem, path: &[u32], square: u32, run: &Run) -> Option<f32> {
    const CONFIG: &[Entry<Config>] =
        &[Entry { info: ENTRY.info, build: |options| Config::read(options).map(Box::new) }];
    let (_, config) = Entry::resolve(CONFIG, ENTRY.info.name).ok()?;
    let tables = Tables::build(*config, problem, Goal::Find, run).ok()?;
    Some(Walk::new(&tables, run, 0).reachability_after(path, square))
}
