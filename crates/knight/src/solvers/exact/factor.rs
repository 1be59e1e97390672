//! Completing a 2-factor: greedily, then by short augmenting paths, then by long ones.

use std::collections::BTreeMap;

use tourlab_board::Square;

use super::alternating::{Explorer, Found};
use super::grid::Grid;
use super::mask::{KNIGHT, Link, Mask, directions, reverse};
use super::work::{Spent, Work};

/// How many squares a search for a short path may look at.
const NEARBY: usize = 400;
/// The directions to squares of a higher index.
const FORWARD: Mask = 0xf0;

/// Gives every square two links. If that cannot be done, returns squares of one colour that have
/// too few neighbours.
pub fn complete(
    grid: &mut Grid,
    explorer: &mut Explorer,
    work: &mut Work,
) -> Result<Option<Vec<u32>>, Spent> {
    let short = link_greedily(grid, work)?;
    let mut stuck = Vec::new();
    for &square in &short {
        while grid.is_short(square) {
            match explorer.augment(square, NEARBY, grid, work)? {
                Found::Toggled => {}
                Found::Nothing => return smallest_crowd(&short, grid, explorer, work).map(Some),
                Found::Unknown => {
                    stuck.push(square);
                    break;
                }
            }
        }
    }
    let (sources, sinks): (Vec<_>, Vec<_>) =
        stuck.iter().partition(|&&square| grid.has_end_colour(square));
    let mut sinks = Sinks::new(&sinks, grid);
    for source in sources {
        while grid.is_short(source) {
            let goal = sinks.near(source, grid).unwrap_or(source);
            if explorer.augment_towards(source, goal, grid, work)? == Found::Nothing {
                return smallest_crowd(&stuck, grid, explorer, work).map(Some);
            }
        }
    }
    Ok(None)
}

/// Links each square in turn to the later ones with the fewest chances left. Returns the squares
/// that stay short of links.
fn link_greedily(grid: &mut Grid, work: &mut Work) -> Result<Vec<u32>, Spent> {
    let mut short = Vec::with_capacity(64);
    for square in 0..grid.hub() {
        work.poll(square as usize)?;
        while grid.is_short(square) {
            work.step()?;
            let unused = grid.moves[square as usize] & !grid.used[square as usize];
            let ranked = directions(unused & FORWARD).map(|direction| {
                let next = grid.step(square, direction) as usize;
                let chances = (grid.moves[next] & KNIGHT) >> reverse(direction);
                let rank = chances.count_ones() + u32::from(grid.used[next] != 0);
                if grid.is_short(next as u32) { rank << 3 | direction } else { u32::MAX }
            });
            match ranked.fold(u32::MAX, u32::min) {
                u32::MAX => {
                    short.push(square);
                    break;
                }
                best => grid.toggle(Link::new(square, best & 7)),
            }
        }
    }
    Ok(short)
}

/// The squares that a failed search reached, or a smaller set around another short square.
fn smallest_crowd(
    short: &[u32],
    grid: &mut Grid,
    explorer: &mut Explorer,
    work: &mut Work,
) -> Result<Vec<u32>, Spent> {
    let crowd = |explorer: &Explorer| -> Vec<u32> {
        explorer.reached().iter().filter(|visit| !visit.by_used).map(|visit| visit.vertex).collect()
    };
    let mut smallest = crowd(explorer);
    for &square in short {
        let limit = NEARBY.min(2 * smallest.len());
        if grid.is_short(square) && explorer.augment(square, limit, grid, work)? == Found::Nothing {
            smallest = std::cmp::min_by_key(smallest, crowd(explorer), Vec::len);
        }
    }
    Ok(smallest)
}

/// The squares that long paths may aim at, along Morton's curve, which keeps near squares together.
struct Sinks(BTreeMap<u64, u32>);

impl Sinks {
    /// How many squares to consider each way along the curve.
    const CANDIDATES: usize = 8;

    fn new(squares: &[u32], grid: &Grid) -> Self {
        Self(squares.iter().map(|&square| (morton(grid.size().square(square)), square)).collect())
    }

    /// A square near `source` that is still short of a link.
    fn near(&mut self, source: u32, grid: &Grid) -> Option<u32> {
        let from = grid.size().square(source);
        loop {
            let before = self.0.range(..morton(from)).rev().take(Self::CANDIDATES);
            let after = self.0.range(morton(from)..).take(Self::CANDIDATES);
            let (&key, &sink) = before.chain(after).min_by_key(|&(_, &sink)| {
                let to = grid.size().square(sink);
                to.x.abs_diff(from.x) + to.y.abs_diff(from.y)
            })?;
            if grid.is_short(sink) {
                return Some(sink);
            }
            self.0.remove(&key);
        }
    }
}

fn morton(square: Square) -> u64 {
    let spread =
        |value: u32| (0..32).map(|bit| u64::from(value >> bit & 1) << (2 * bit)).sum::<u64>();
    spread(square.x) | spread(square.y) << 1
}
