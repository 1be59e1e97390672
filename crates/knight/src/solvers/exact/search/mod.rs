//! The complete search: conflict-driven clause learning (Marques-Silva and Sakallah) on whether
//! each link is in the tour, with a 2-factor kept in step as its guide.
//!
//! It deduces from four things: two links to a square, the clauses that it has learnt, the links
//! that are in every 2-factor or in none, and the pockets of the graph that is left.

mod clauses;
mod components;
mod learn;
mod propagate;
mod trail;

use self::clauses::Clauses;
use self::components::Components;
use self::trail::{Cause, Literal, Trail};
use super::alternating::Explorer;
use super::cycles::Cycles;
use super::grid::Grid;
use super::pockets::Pockets;
use super::shake::shake;
use super::work::{Spent, Work};
use crate::luby::luby;

/// The unit of the restart schedule.
const CONFLICTS_PER_DIVE: u64 = 32;
/// Rounds of shaking without progress between two dives.
const PATIENCE: u32 = 4;

/// Why deduction stopped.
enum Halt {
    /// These literals cannot all be false, and yet they are.
    Conflict(Vec<Literal>),
    Spent,
}

impl From<Spent> for Halt {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

struct Search<'a, 'run> {
    grid: &'a mut Grid,
    explorer: &'a mut Explorer,
    work: &'a mut Work<'run>,
    trail: Trail,
    clauses: Clauses,
    components: Components,
    pockets: Pockets,
    activity: learn::Activity,
}

/// Returns whether there is a tour. If so, it is in `cycles`.
pub fn run(
    grid: &mut Grid,
    cycles: &mut Cycles,
    explorer: &mut Explorer,
    work: &mut Work,
) -> Result<bool, Spent> {
    let mut search = Search {
        trail: Trail::new(grid),
        clauses: Clauses::new(grid),
        components: Components::default(),
        pockets: Pockets::default(),
        activity: learn::Activity::new(grid),
        grid,
        explorer,
        work,
    };
    for round in 1.. {
        if let Some(verdict) = search.dive(CONFLICTS_PER_DIVE * luby(round), cycles)? {
            return Ok(verdict);
        }
        search.trail.backtrack(0, search.grid);
        search.clauses.forget_some();
        if shake(PATIENCE, search.grid, cycles, search.explorer, search.work)? {
            break;
        }
    }
    Ok(true)
}

impl Search<'_, '_> {
    /// Searches until it knows whether there is a tour, or has met so many conflicts.
    fn dive(&mut self, mut conflicts: u64, cycles: &mut Cycles) -> Result<Option<bool>, Spent> {
        loop {
            match self.deduce() {
                Err(Halt::Spent) => return Err(Spent),
                Err(Halt::Conflict(clause)) => {
                    if !self.learn(clause)? {
                        return Ok(Some(false));
                    }
                    conflicts = conflicts.saturating_sub(1);
                }
                Ok(()) if conflicts == 0 => return Ok(None),
                Ok(()) if cycles.join(self.grid, self.work)? => return Ok(Some(true)),
                Ok(()) => {
                    let choice = self.choose(cycles)?;
                    self.trail.open_level();
                    self.trail.assign(choice, Cause::Choice, self.grid);
                }
            }
        }
    }

    /// The move out of a stray cycle that has had most to do with recent conflicts.
    fn choose(&mut self, cycles: &Cycles) -> Result<Literal, Spent> {
        let exits = cycles.exits(self.grid, self.work)?;
        let first = self.work.random_below(exits.len() as u32) as usize;
        let exits = exits[first..].iter().chain(&exits[..first]);
        let literals = exits.map(|&(_, link)| Literal::takes(link, self.grid));
        Ok(literals
            .max_by(|&a, &b| self.activity.of(a).total_cmp(&self.activity.of(b)))
            .expect("a graph with no pockets has a move out of every cycle"))
    }
}

#[cfg(test)]
mod tests {
    use tourlab_board::Problem;
    use tourlab_board::generate::{Family, Recipe, Tours};
    use tourlab_search::{Run, Settings};

    use super::super::factor;
    use super::*;
    use crate::{Answer, Goal, solver};

    /// The verdict of the search with no proofs and no shaking before it, if a factor exists.
    fn search_alone(problem: &Problem) -> Result<Option<bool>, Spent> {
        let settings = Run::new(Settings::default());
        let work = &mut Work::new(&settings);
        let grid = &mut Grid::new(problem, work)?;
        let (explorer, cycles) = (&mut Explorer::new(grid), &mut Cycles::new(grid));
        match factor::complete(grid, explorer, work)? {
            Some(_) => Ok(None),
            None => run(grid, cycles, explorer, work).map(Some),
        }
    }

    #[test]
    fn the_search_alone_agrees_with_other_methods() {
        let mut verdicts = [0, 0];
        for (judge, family, size, density, boards) in [
            ("naive", Family::Scatter, "4x6", 0.3, 300),
            ("naive", Family::Scatter, "3x9", 0.2, 300),
            ("exact", Family::Strips, "50", 0.05, 500),
            ("exact", Family::Mazes, "34x22", 0.02, 200),
        ] {
            let recipe = Recipe::new(family, size.parse().unwrap()).with_density(0.0..=density);
            let sets = [Tours::Open, Tours::Closed, Tours::FixedEnd]
                .map(|tours| recipe.clone().with_tours(tours).boards(1).unwrap().take(boards));
            for problem in sets.into_iter().flatten() {
                let Ok(Some(verdict)) = search_alone(&problem) else { continue };
                let run = Run::new(Settings::default());
                let truth = solver(judge).unwrap().1.solve(&problem, Goal::Find, &run).answer;
                assert_eq!(verdict, matches!(truth, Answer::Tour(_)), "{problem:?}");
                verdicts[usize::from(verdict)] += 1;
            }
        }
        assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
    }
}
