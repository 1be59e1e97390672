//! Looking for a short proof that there is no tour, the plainest kind first.

mod forced;

use tourlab_board::proof::Proof;
use tourlab_board::{Finish, Square};

use super::cycles::Cycles;
use super::grid::Grid;
use super::mask::{END, KNIGHT, START, directions, has_two};
use super::pockets::Pockets;
use super::work::{Spent, Work};

/// The proof for a board on which the `crowded` squares have too few neighbours for a 2-factor.
pub fn without_factor(grid: &Grid, crowded: &[u32], work: &mut Work) -> Result<Proof, Spent> {
    let too_few = || Proof::TooFewNeighbours { squares: named(crowded.to_vec(), grid) };
    Ok(match dead_ends(grid, work)? {
        Some(proof) => proof,
        None => pieces(grid, work)?.unwrap_or_else(too_few),
    })
}

/// A proof, if one is found, for a board whose 2-factor is stuck in several cycles.
pub fn with_factor(grid: &Grid, cycles: &Cycles, work: &mut Work) -> Result<Option<Proof>, Spent> {
    if let Some(proof) = pieces(grid, work)? {
        return Ok(Some(proof));
    }
    if let Some(proof) = forced::short_loop(grid, work)? {
        return Ok(Some(proof));
    }
    sealed(grid, cycles.square_of_smallest(), work)
}

fn named(mut squares: Vec<u32>, grid: &Grid) -> Vec<Square> {
    squares.sort_unstable();
    squares.into_iter().map(|square| grid.size().square(square)).collect()
}

fn dead_ends(grid: &Grid, work: &mut Work) -> Result<Option<Proof>, Spent> {
    let mut end = None;
    for square in (0..grid.hub()).filter(|&square| grid.is_free(square)) {
        work.step()?;
        let links = grid.moves[square as usize] | grid.used[square as usize] & START;
        let squares = if !has_two(links) {
            vec![square]
        } else if !has_two(links & !END)
            && let Some(other) = end.replace(square)
        {
            vec![other, square]
        } else {
            continue;
        };
        return Ok(Some(Proof::DeadEnds { squares: named(squares, grid) }));
    }
    Ok(None)
}

/// A split board or a cut square.
fn pieces(grid: &Grid, work: &mut Work) -> Result<Option<Proof>, Spent> {
    let pocket = Pockets::default().find(grid, work)?.filter(|pocket| !pocket.may_hold_end);
    let Some(pocket) = pocket else { return Ok(None) };
    let neighbours = |square: u32| neighbours(square, grid);
    let (part, is_inside) = flood(grid.start(), grid, work, neighbours)?;
    if part.len() == grid.squares() {
        return Ok(Some(Proof::CutSquare { square: grid.size().square(pocket.cut) }));
    }
    let stray = (0..grid.hub()).find(|&square| grid.is_free(square) && !is_inside[square as usize]);
    let (other, _) = flood(stray.unwrap_or(grid.start()), grid, work, neighbours)?;
    Ok(Some(Proof::Split { squares: named(std::cmp::min_by_key(part, other, Vec::len), grid) }))
}

/// Squares of one colour whose neighbours have no moves to spare. Those and their neighbours are a
/// union of cycles of any factor, so a flood from one cycle finds them or their complement.
fn sealed(grid: &Grid, seed: u32, work: &mut Work) -> Result<Option<Proof>, Spent> {
    let mut smallest: Option<Vec<u32>> = None;
    for colour in [false, true] {
        let is_sealing = |square: u32| grid.has_end_colour(square) == colour;
        let next = |square: u32| {
            let (moves, used) = (grid.moves[square as usize], grid.used[square as usize]);
            let links = if is_sealing(square) { moves } else { used };
            // If the tour may end among the squares, they must make do with one move fewer.
            let end = grid.end.filter(|_| is_sealing(square) && links & END != 0);
            directions(links & KNIGHT).map(move |direction| grid.step(square, direction)).chain(end)
        };
        let (part, is_inside) = flood(seed, grid, work, next)?;
        // A tour that is free to end elsewhere has a move to spare at a neighbour that ends it now.
        let has_spare = |end: u32| is_inside[end as usize] && !is_sealing(end);
        if grid.finish() == Finish::Anywhere && grid.end.is_some_and(has_spare) {
            continue;
        }
        if part.len() < smallest.as_ref().map_or(grid.squares(), |squares| 2 * squares.len()) {
            smallest = Some(part.into_iter().filter(|&square| is_sealing(square)).collect());
        }
    }
    Ok(smallest.map(|squares| Proof::Sealed { squares: named(squares, grid) }))
}

fn neighbours(square: u32, grid: &Grid) -> impl Iterator<Item = u32> {
    directions(grid.moves[square as usize] & KNIGHT).map(move |to| grid.step(square, to))
}

/// The squares that `next` leads to from `seed`, as a list and as a map.
fn flood<Next: Iterator<Item = u32>>(
    seed: u32,
    grid: &Grid,
    work: &mut Work,
    next: impl Fn(u32) -> Next,
) -> Result<(Vec<u32>, Vec<bool>), Spent> {
    let (mut part, mut is_inside) = (vec![seed], vec![false; grid.used.len()]);
    is_inside[seed as usize] = true;
    let mut done = 0;
    while let Some(&square) = part.get(done) {
        work.step()?;
        done += 1;
        part.extend(
            next(square).filter(|&to| !std::mem::replace(&mut is_inside[to as usize], true)),
        );
    }
    Ok((part, is_inside))
}
