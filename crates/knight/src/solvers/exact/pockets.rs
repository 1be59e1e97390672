//! Parts of the board that hang on one square, found by Hopcroft and Tarjan's depth-first search.
//!
//! A closed tour cannot take in such a pocket, and any other tour must end in it.

use super::grid::Grid;
use super::mask::{END, KNIGHT, Mask, take_direction};
use super::work::{Spent, Work};

/// Squares away from the start that can be left only by way of one other.
#[derive(Clone, Copy)]
pub struct Pocket {
    /// The square that it hangs on.
    pub cut: u32,
    /// Whether the tour can end in it. If so, the tour could so far end elsewhere too.
    pub may_hold_end: bool,
    /// Its squares are `order[first..last]`.
    first: u32,
    last: u32,
}

struct Frame {
    square: u32,
    untried: Mask,
    /// The lowest number that a move from this square or one below it leads to.
    low: u32,
    /// How many possible ends had been met before this square.
    ends_before: u32,
}

#[derive(Default)]
pub struct Pockets {
    /// The squares in the order that they were met.
    order: Vec<u32>,
    /// For each square, one more than its place in `order`.
    numbers: Vec<u32>,
    stack: Vec<Frame>,
}

impl Pockets {
    /// Finds a pocket that rules out a tour or narrows down its end, among the links that are
    /// loose or in use. A board in pieces has one that hangs on the start.
    pub fn find(&mut self, grid: &Grid, work: &mut Work) -> Result<Option<Pocket>, Spent> {
        self.numbers = vec![0; grid.used.len()];
        self.order.clear();
        self.stack.clear();
        let mut ends = 0;
        let mut narrowest: Option<(u32, Pocket)> = None;
        let mut top = self.enter(grid.start(), &mut ends, grid);
        loop {
            if let Some(direction) = take_direction(&mut top.untried) {
                let next = grid.step(top.square, direction);
                match self.numbers[next as usize] {
                    0 => {
                        work.step()?;
                        let child = self.enter(next, &mut ends, grid);
                        self.stack.push(std::mem::replace(&mut top, child));
                    }
                    number => top.low = top.low.min(number),
                }
                continue;
            }
            let Some(parent) = self.stack.pop() else { break };
            let child = std::mem::replace(&mut top, parent);
            top.low = top.low.min(child.low);
            if child.low < self.numbers[top.square as usize] {
                continue;
            }
            let (first, last) = (self.numbers[child.square as usize] - 1, self.order.len() as u32);
            let ends_inside = ends - child.ends_before;
            let may_hold_end = ends_inside > 0 && !self.stack.is_empty();
            let pocket = Pocket { cut: top.square, may_hold_end, first, last };
            if may_hold_end {
                narrowest = narrowest.or(Some((ends_inside, pocket)));
            } else if (last - first) as usize + 1 < grid.squares() {
                return Ok(Some(pocket));
            }
        }
        Ok(narrowest.filter(|&(inside, _)| inside < ends).map(|(_, pocket)| pocket))
    }

    pub fn squares(&self, pocket: Pocket) -> &[u32] {
        &self.order[pocket.first as usize..pocket.last as usize]
    }

    pub fn contains(&self, pocket: Pocket, square: u32) -> bool {
        (pocket.first + 1..=pocket.last).contains(&self.numbers[square as usize])
    }

    #[inline]
    fn enter(&mut self, square: u32, ends: &mut u32, grid: &Grid) -> Frame {
        self.order.push(square);
        let number = self.order.len() as u32;
        self.numbers[square as usize] = number;
        let links = grid.loose[square as usize] | grid.used[square as usize];
        let ends_before = *ends;
        *ends += u32::from(links & END != 0);
        Frame { square, untried: links & KNIGHT, low: number, ends_before }
    }
}
