//! Getting cycles that have no rail between them to join.
//!
//! Each round forces a move out of every stray cycle into the factor, repairs the factor around it
//! and joins again. One round serves all the cycles, so a large board needs few passes.

use super::alternating::{Explorer, Found};
use super::cycles::Cycles;
use super::grid::Grid;
use super::work::{Spent, Work};

/// How many squares a repair may look at, beyond its cycle's share of the board.
const REPAIR_LIMIT: usize = 64;
/// How many ways out of each cycle a round tries.
const TRIES: usize = 4;

/// Shakes until the factor is a tour, or `patience` rounds have brought no progress. Returns
/// whether it is a tour. Either way `cycles` describes it.
pub fn shake(
    patience: u32,
    grid: &mut Grid,
    cycles: &mut Cycles,
    explorer: &mut Explorer,
    work: &mut Work,
) -> Result<bool, Spent> {
    let (mut fewest, mut idle) = (usize::MAX, 0);
    while !cycles.join(grid, work)? {
        idle = if cycles.count() < fewest { 0 } else { idle + 1 };
        fewest = fewest.min(cycles.count());
        if idle == patience {
            return Ok(false);
        }
        force_exits(grid, cycles, explorer, work)?;
    }
    Ok(true)
}

fn force_exits(
    grid: &mut Grid,
    cycles: &Cycles,
    explorer: &mut Explorer,
    work: &mut Work,
) -> Result<(), Spent> {
    let limit = REPAIR_LIMIT + 2 * grid.squares() / cycles.count();
    for exits in cycles.exits(grid, work)?.chunk_by(|a, b| a.0 == b.0) {
        for _ in 0..TRIES.min(exits.len()) {
            let (_, exit) = exits[work.random_below(exits.len() as u32) as usize];
            if grid.is_used(exit) || explorer.reroute(exit, limit, grid, work)? == Found::Toggled {
                break;
            }
        }
    }
    Ok(())
}
