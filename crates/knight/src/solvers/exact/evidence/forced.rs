//! Playing out forced moves until they close a loop, and keeping the steps that led to it.

use std::collections::{BTreeSet, HashMap};

use tourlab_board::Finish;
use tourlab_board::proof::Proof;

use super::super::grid::Grid;
use super::super::mask::{END, KNIGHT, Mask, START, directions, has_two, reverse};
use super::super::work::{Spent, Work};
use super::neighbours;

/// A square that was left with no choice.
struct Step {
    square: u32,
    /// The moves that it forced, and those that it had lost to full neighbours.
    forced: Mask,
    lost: Mask,
}

struct Play<'a> {
    grid: &'a Grid,
    /// For each square, the moves forced so far.
    forced: Vec<Mask>,
    /// For each square, the moves that a full neighbour has ruled out.
    lost: Vec<Mask>,
    steps: Vec<Step>,
    /// The square where the tour must end, once that is known.
    end: Option<u32>,
}

/// Call only on a board with a 2-factor, where forced moves cannot contradict each other.
pub fn short_loop(grid: &Grid, work: &mut Work) -> Result<Option<Proof>, Spent> {
    let blank = || vec![0; grid.used.len()];
    let end = grid.end.filter(|_| grid.finish() != Finish::Anywhere);
    let mut play = Play { grid, forced: blank(), lost: blank(), steps: Vec::new(), end };
    let mut pending = Vec::new();
    // Once the first sweep has found the end, the squares of its colour may be forced too.
    for _ in 0..1 + usize::from(grid.finish() == Finish::Anywhere) {
        for square in (0..grid.hub()).filter(|&square| grid.is_free(square)) {
            pending.push(square);
            while let Some(square) = pending.pop() {
                work.step()?;
                play.try_square(square, &mut pending);
            }
        }
    }
    let Some(squares) = play.shortest_loop(work)? else { return Ok(None) };
    Ok(Some(play.proof(&squares)))
}

impl Play<'_> {
    /// The stand-in links that a square is known to have.
    fn stand_ins(&self, square: u32) -> Mask {
        self.grid.used[square as usize] & START | if self.end == Some(square) { END } else { 0 }
    }

    fn is_full(&self, square: u32) -> bool {
        has_two(self.forced[square as usize] | self.stand_ins(square))
    }

    #[inline]
    fn try_square(&mut self, square: u32, pending: &mut Vec<u32>) {
        let (grid, lost) = (self.grid, self.lost[square as usize]);
        let left = grid.moves[square as usize] & !lost;
        let end = if self.end.is_none() { left & END } else { 0 };
        let links = left & KNIGHT | end | self.stand_ins(square);
        if has_two(links & links.wrapping_sub(1)) || self.is_full(square) {
            return;
        }
        if end != 0 {
            self.end = Some(square);
        }
        let forced = left & KNIGHT & !self.forced[square as usize];
        self.steps.push(Step { square, forced, lost });
        self.forced[square as usize] |= forced;
        for direction in directions(forced) {
            let next = grid.step(square, direction);
            self.forced[next as usize] |= 1 << reverse(direction);
            if self.is_full(next) {
                for other in
                    directions(grid.moves[next as usize] & KNIGHT & !self.forced[next as usize])
                {
                    let loser = grid.step(next, other);
                    self.lost[loser as usize] |= 1 << reverse(other);
                    pending.push(loser);
                }
            }
        }
    }

    /// The squares of the smallest cycle of the factor that is forced throughout and is no tour.
    fn shortest_loop(&self, work: &mut Work) -> Result<Option<Vec<u32>>, Spent> {
        let mut seen = vec![false; self.forced.len()];
        let mut shortest: Option<Vec<u32>> = None;
        for first in
            std::iter::once(self.grid.start()).chain(self.steps.iter().map(|step| step.square))
        {
            let mut cycle = Vec::new();
            for square in self.grid.walk(first).take_while(|&square| !seen[square as usize]) {
                work.step()?;
                cycle.push(square);
            }
            cycle.iter().for_each(|&square| seen[square as usize] = true);
            let longest = shortest.as_ref().map_or(self.grid.squares(), Vec::len);
            if (1..longest).contains(&cycle.len()) && cycle.iter().all(|&at| self.is_full(at)) {
                shortest = Some(cycle);
            }
        }
        Ok(shortest)
    }

    /// The steps that fill `squares`, and those that they rest on.
    fn proof(&self, squares: &[u32]) -> Proof {
        let grid = self.grid;
        let numbers: HashMap<_, _> = self.steps.iter().map(|step| step.square).zip(0..).collect();
        let fillers = |square: u32| {
            let touches = move |step: &Step| {
                step.square == square
                    || directions(step.forced).any(|to| grid.step(step.square, to) == square)
            };
            let near = neighbours(square, grid).chain([square]);
            near.filter_map(|at| numbers.get(&at).copied())
                .filter(move |&number: &usize| touches(&self.steps[number]))
        };
        let mut pending: Vec<_> = squares.iter().flat_map(|&square| fillers(square)).collect();
        let last = pending.iter().copied().max().unwrap_or(0);
        let mut needed = BTreeSet::new();
        while let Some(number) = pending.pop() {
            if needed.insert(number) {
                let Step { square, lost, .. } = self.steps[number];
                pending.extend(directions(lost).flat_map(|to| fillers(grid.step(square, to))));
                let might_have_ended = grid.moves[square as usize] & END != 0;
                pending.extend(
                    self.end.filter(|_| might_have_ended).and_then(|end| numbers.get(&end)),
                );
            }
        }
        let steps = needed.range(..=last).map(|&number| self.steps[number].square);
        Proof::ForcedLoop { squares: steps.map(|square| grid.size().square(square)).collect() }
    }
}
