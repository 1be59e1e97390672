//! Depth-first search for sequences of three or more turns, where a move's place in the path
//! decides which piece makes it.
//!
//! It tries the square with the fewest unvisited neighbours first, and backs out when a square
//! could be neither passed through nor ended on.

use super::Found;
use super::effort::{Effort, Spent};
use super::model::Model;
use crate::Goal;
use crate::longest::Longest;
use crate::luby::luby;

/// An attempt may take this many steps for each square, times the Luby sequence.
const STEPS_A_SQUARE: u64 = 4;

pub fn solve(model: &Model, ends: &[u32], goal: Goal, effort: &mut Effort) -> Result<Found, Spent> {
    let mut walk = Walk::new(model, ends, effort)?;
    let found = (1..).find_map(|attempt| {
        let steps = match goal {
            Goal::Find => luby(attempt) * STEPS_A_SQUARE * u64::from(model.order()),
            Goal::Count => u64::MAX,
        };
        walk.shuffles = attempt > 1 || effort.run.seed() != 0;
        walk.attempt(goal, steps, effort).transpose()
    });
    walk.longest.offer(&walk.path);
    effort.longest = walk.longest.into_path();
    found.unwrap_or(Err(Spent))
}

#[derive(Clone, Copy, Default)]
struct Square {
    /// A bit for each turn on which it has an unvisited neighbour, and above those, one for having
    /// two on any turns.
    ways: u32,
    is_visited: bool,
    may_end: bool,
}

struct Walk<'a> {
    model: &'a Model<'a>,
    squares: Vec<Square>,
    /// For each layer of the model and each square, its unvisited neighbours.
    unvisited: Vec<Vec<u8>>,
    /// The unvisited squares that cannot be passed through: those that may not end a tour, and those that may.
    stranded: [u32; 2],
    ends_left: usize,
    path: Vec<u32>,
    /// The moves not yet tried, with the length of the path that they extend, the best last.
    untried: Vec<(u32, u64)>,
    longest: Longest<u32>,
    shuffles: bool,
}

impl<'a> Walk<'a> {
    fn new(model: &'a Model<'a>, ends: &[u32], effort: &mut Effort) -> Result<Self, Spent> {
        let order = model.order() as usize;
        let mut walk = Self {
            model,
            squares: vec![Square::default(); order],
            unvisited: vec![vec![0; order]; model.layers.len()],
            stranded: [(order - ends.len()) as u32, ends.len() as u32],
            ends_left: ends.len(),
            path: Vec::with_capacity(order),
            untried: Vec::new(),
            longest: Longest::with_capacity(order),
            shuffles: false,
        };
        ends.iter().for_each(|&end| walk.squares[end as usize].may_end = true);
        for vertex in 0..model.order() {
            effort.step()?;
            walk.tell_neighbours(vertex, 1);
        }
        Ok(walk)
    }

    /// Searches from the start. Gives `None` if that takes over `steps`.
    fn attempt(
        &mut self,
        goal: Goal,
        steps: u64,
        effort: &mut Effort,
    ) -> Result<Option<Found>, Spent> {
        let mut tours = 0;
        self.untried.clear();
        self.untried.push((0, self.model.start.into()));
        for _ in 0..steps {
            let Some((length, choice)) = self.untried.pop() else {
                return Ok(Some(Found::All(tours)));
            };
            effort.step()?;
            self.retreat_to(length as usize);
            self.path.push(choice as u32);
            self.set_visited(choice as u32, true);
            if self.path.len() < self.squares.len() {
                self.offer_moves(choice as u32, effort);
            } else if goal == Goal::Find {
                return Ok(Some(Found::Tour(self.path.clone())));
            } else {
                tours += 1;
            }
        }
        Ok(None)
    }

    fn retreat_to(&mut self, length: usize) {
        self.longest.offer(&self.path);
        self.longest.retreat_to(length);
        for place in (length..self.path.len()).rev() {
            self.set_visited(self.path[place], false);
        }
        self.path.truncate(length);
    }

    fn offer_moves(&mut self, from: u32, effort: &mut Effort) {
        let (length, period, first) = (self.path.len(), self.model.period(), self.untried.len());
        let is_last = length + 1 == self.squares.len();
        for &to in self.model.turn(length - 1).neighbours(from) {
            let (square, mut stranded) = (self.squares[to as usize], self.stranded);
            if square.is_visited {
                continue;
            }
            stranded[usize::from(square.may_end)] -= u32::from(self.is_stranded(square));
            let onward = self.unvisited[length % period][to as usize];
            let goes_on = onward > 0 && self.ends_left > usize::from(square.may_end);
            if stranded[0] == 0
                && stranded[1] <= 1
                && if is_last { square.may_end } else { goes_on }
            {
                let crowd = u64::from(self.unvisited[period][to as usize]);
                let tie = if self.shuffles { effort.dice.u8(..) } else { 0 };
                self.untried
                    .push((length as u32, crowd << 40 | u64::from(tie) << 32 | u64::from(to)));
            }
        }
        self.untried[first..].sort_unstable_by(|a, b| b.cmp(a));
    }

    fn is_stranded(&self, square: Square) -> bool {
        let (ways, period) = (square.ways, self.model.period());
        let turns = ways & !(1 << period);
        let next_turns = turns >> 1 | (turns & 1) << (period - 1);
        !square.is_visited && (turns & next_turns == 0 || ways == turns)
    }

    fn change(&mut self, vertex: u32, change: impl FnOnce(&mut Square)) {
        let before = self.squares[vertex as usize];
        change(&mut self.squares[vertex as usize]);
        let kind = usize::from(before.may_end);
        self.stranded[kind] += u32::from(self.is_stranded(self.squares[vertex as usize]));
        self.stranded[kind] -= u32::from(self.is_stranded(before));
    }

    fn set_visited(&mut self, vertex: u32, is_visited: bool) {
        let difference = if is_visited { -1 } else { 1 };
        self.change(vertex, |square| square.is_visited = is_visited);
        if self.squares[vertex as usize].may_end {
            self.ends_left = self.ends_left.wrapping_add_signed(difference.into());
        }
        self.tell_neighbours(vertex, difference);
    }

    fn tell_neighbours(&mut self, vertex: u32, difference: i8) {
        for (layer, moves) in self.model.layers.iter().enumerate() {
            let enough = 1 + u8::from(layer == self.model.period());
            for &neighbour in moves.neighbours(vertex) {
                let count = &mut self.unvisited[layer][neighbour as usize];
                let had_enough = *count >= enough;
                *count = count.wrapping_add_signed(difference);
                if had_enough != (*count >= enough) {
                    self.change(neighbour, |square| square.ways ^= 1 << layer);
                }
            }
        }
    }
}
