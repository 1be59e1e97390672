//! A complete solver that works on 2-factors instead of paths.
//!
//! A 2-factor gives every square two moves, and so covers the board with cycles. A tour is a
//! 2-factor with one cycle. The knight's graph is bipartite, so a 2-factor is a flow problem.
//!
//! 1. `tiles` lays ready-made blocks on a large board that is nearly empty.
//! 2. `factor` completes a 2-factor, or finds the squares that stand in the way of one.
//! 3. `cycles` and `shake` join its cycles, which settles nearly every board that has a tour.
//! 4. `evidence` looks for a short proof that there is none.
//! 5. `search` decides the rest by branching on moves and learning from its failures.
//!    On a long board of width three, `sweep` does that instead. On one a little wider, `beam`
//!    first looks for a tour where many cycles are left.

mod alternating;
mod beam;
mod cycles;
mod evidence;
mod factor;
mod grid;
mod mask;
mod pockets;
mod search;
mod shake;
mod sweep;
mod tiles;
mod work;

use tourlab_board::Problem;
use tourlab_board::proof::Proof;
use tourlab_search::{Entry, Footprint, Run, SolverInfo};

use self::alternating::Explorer;
use self::cycles::Cycles;
use self::grid::Grid;
use self::shake::shake;
use self::work::{Spent, Work};
use crate::{Answer, Goal, Outcome, Reason, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("exact", "joins the cycles of a 2-factor, or proves that no tour exists")
        .complete()
        .node_unit("square examined"),
    build: |_| Ok(Box::new(Exact)),
};

/// Tracing a longer path after the budget has run out would overrun a timeout.
const LONGEST_PARTIAL_PATH: usize = 4096;
/// Rounds of shaking without progress before looking for a proof, and then before searching.
const PATIENCE: [u32; 2] = [3, 8];
/// The search joins this many cycles in less time than a beam takes to cross the board.
const FEW_CYCLES: usize = 8;

struct Exact;

impl Solver for Exact {
    fn solve(&self, problem: &Problem, _goal: Goal, run: &Run) -> Outcome {
        let start = problem.start_index();
        if let Some(proof) = Proof::by_colour(problem) {
            run.setup_done(Footprint::default());
            return Outcome::new(Answer::NoTour(Reason::Proved(proof)), 0);
        }
        let mut work = Work::new(run);
        let Ok(mut grid) = Grid::new(problem, &work) else {
            run.setup_done(Footprint::default());
            return Outcome::new(Answer::GaveUp(vec![start]), 0);
        };
        run.setup_done(grid.footprint());
        let answer = decide(problem, &mut grid, &mut work).unwrap_or_else(|Spent| {
            // Blocks that are still being laid run over the obstacles.
            let is_free = |&square: &u32| problem.board().blocked().binary_search(&square).is_err();
            Answer::GaveUp(
                grid.walk(start).take_while(is_free).take(LONGEST_PARTIAL_PATH).collect(),
            )
        });
        Outcome::new(answer, work.nodes())
    }
}

/// Decides a problem that passes the colour count. The tour of a block is also left in `grid`.
fn decide(problem: &Problem, grid: &mut Grid, work: &mut Work) -> Result<Answer, Spent> {
    let proved = |proof: Proof| {
        debug_assert_eq!(proof.check(problem), Ok(()));
        Ok(Answer::NoTour(Reason::Proved(proof)))
    };
    if grid.squares() == 1 {
        return work.step().map(|()| Answer::Tour(vec![grid.start()]));
    }
    tiles::lay(problem, grid, work)?;
    let mut explorer = Explorer::new(grid);
    if let Some(crowded) = factor::complete(grid, &mut explorer, work)? {
        return proved(evidence::without_factor(grid, &crowded, work)?);
    }
    let mut cycles = Cycles::new(grid);
    if shake(PATIENCE[0], grid, &mut cycles, &mut explorer, work)? {
        return Ok(Answer::Tour(cycles.into_tour()));
    }
    if let Some(proof) = evidence::with_factor(grid, &cycles, work)? {
        return proved(proof);
    }
    decide_stubborn(problem, grid, cycles, explorer, work)
}

/// Decides a problem that has a factor, and neither an easy tour nor a short proof.
#[inline(never)]
fn decide_stubborn(
    problem: &Problem,
    grid: &mut Grid,
    mut cycles: Cycles,
    mut explorer: Explorer,
    work: &mut Work,
) -> Result<Answer, Spent> {
    let is_tour = if sweep::suits(grid) {
        sweep::run(grid, work)? && cycles.join(grid, work)?
    } else if shake(PATIENCE[1], grid, &mut cycles, &mut explorer, work)? {
        true
    } else if cycles.count() > FEW_CYCLES
        && beam::suits(problem)
        && let Some(tour) = work.lend(|effort| beam::find(problem, effort))?
    {
        return Ok(Answer::Tour(tour));
    } else {
        search::run(grid, &mut cycles, &mut explorer, work)?
    };
    if is_tour {
        return Ok(Answer::Tour(cycles.into_tour()));
    }
    Ok(Answer::NoTour(Reason::Exhausted))
}
