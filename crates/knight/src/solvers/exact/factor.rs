//! Completing a 2-factor: greedily, then by short augmenting paths, then by long ones.

use std::collections::BTreeMap;

use tourlab_board::{KNIGHT_MOVES, Square};

use super::alternating::{Explorer, Found};
use super::grid::Grid;
use super::mask::{KNIGHT, Link, Mask, directions, reverse};
use super::work::{Spent, Work};

/// How many squares a search for a short path may look at.
const NEARBY: usize = 16;
/// How many squares a search for a smaller proof may look at.
const SMALL_PROOF: usize = 400;
/// Within this distance of its goal, a path needs more care than [`carry`] takes.
const CLOSE: i32 = 5;
/// How many steps in a row [`carry`] may take without getting closer.
const SETBACKS: u32 = 6;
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
            let goal = sinks.near(grid.size().square(source), grid);
            if let Some(square) = carry(source, goal, grid, work)?
                && explorer.augment_towards(square, goal, grid, work)? == Found::Nothing
            {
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

/// Moves a square's want of a link towards `goal` without searching: takes a link in that
/// direction, which robs a square beyond of one. Returns where the want is once it is close or
/// makes no headway, or `None` if it has been met on the way.
fn carry(
    mut square: u32,
    goal: Square,
    grid: &mut Grid,
    work: &mut Work,
) -> Result<Option<u32>, Spent> {
    let from = grid.size().square(square);
    let (mut dx, mut dy) = (goal.x as i32 - from.x as i32, goal.y as i32 - from.y as i32);
    let (mut closest, mut setbacks) = (dx.abs() + dy.abs(), 0);
    while closest > CLOSE && setbacks < SETBACKS {
        work.step()?;
        let headway = KNIGHT_MOVES.map(|(x, y)| x * dx + y * dy);
        let best = |links: Mask| {
            let rank = |at: usize| {
                if links >> at & 1 == 1 { headway[at] << 3 | at as i32 } else { i32::MIN }
            };
            (0..8).map(rank).fold(i32::MIN, i32::max) as usize & 7
        };
        let unused = grid.moves[square as usize] & !grid.used[square as usize] & KNIGHT;
        if unused == 0 {
            break;
        }
        let take = best(unused);
        let between = grid.step(square, take as u32);
        let is_met = grid.is_short(between);
        let give = best(grid.used[between as usize]);
        grid.toggle(Link::new(square, take as u32));
        if is_met {
            return Ok(None);
        }
        grid.toggle(Link::new(between, give as u32));
        square = grid.step(between, give as u32);
        dx -= KNIGHT_MOVES[take].0 + KNIGHT_MOVES[give].0;
        dy -= KNIGHT_MOVES[take].1 + KNIGHT_MOVES[give].1;
        setbacks = if dx.abs() + dy.abs() < closest { 0 } else { setbacks + 1 };
        closest = closest.min(dx.abs() + dy.abs());
    }
    Ok(Some(square))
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
        let limit = SMALL_PROOF.min(2 * smallest.len());
        if grid.is_short(square) && explorer.augment(square, limit, grid, work)? == Found::Nothing {
            smallest = std::cmp::min_by_key(smallest, crowd(explorer), Vec::len);
        }
    }
    Ok(smallest)
}

/// The squares that long paths may aim at, along Morton's curve, which keeps near squares together.
struct Sinks(BTreeMap<u64, Square>);

impl Sinks {
    /// How many squares to consider each way along the curve.
    const CANDIDATES: usize = 6;

    fn new(squares: &[u32], grid: &Grid) -> Self {
        let squares = squares.iter().map(|&square| grid.size().square(square));
        Self(squares.map(|square| (morton(square), square)).collect())
    }

    /// A square near `from` that is still short of a link, or `from` if there is none.
    fn near(&mut self, from: Square, grid: &Grid) -> Square {
        let place = morton(from);
        loop {
            let before = self.0.range(..place).rev().take(Self::CANDIDATES);
            let after = self.0.range(place..).take(Self::CANDIDATES);
            let distance = |to: &Square| to.x.abs_diff(from.x) + to.y.abs_diff(from.y);
            match before.chain(after).min_by_key(|(_, sink)| distance(sink)) {
                None => return from,
                Some((_, &sink)) if grid.is_short(grid.size().index(sink)) => return sink,
                Some((&key, _)) => self.0.remove(&key),
            };
        }
    }
}

fn morton(square: Square) -> u64 {
    // Each step moves the upper half of every group of bits up, to leave a gap as wide.
    let spread = |value: u32| {
        [16, 8, 4, 2, 1].iter().fold(u64::from(value), |bits, width| {
            (bits | bits << width) & (u64::MAX / ((1 << width) + 1))
        })
    };
    spread(square.x) | spread(square.y) << 1
}
