//! One thread's depth-first search, on an explicit stack.

use fastrand::Rng;
use tourlab_search::{Footprint, Meter, Run};

use super::memory::{FailureMemory, History};
use super::moves::{count, directions};
use super::order::{Queue, Scoring};
use super::reach::{Neighbourhoods, reachability};
use super::squares::{Cell, Place, Squares};
use super::tables::Tables;
use crate::Goal;
use crate::longest::Longest;

/// What is left to try from one square of the path.
#[derive(Clone, Copy)]
struct Frame {
    place: Place,
    untried: Queue,
    history: History,
    /// The moves to squares that become dead ends if the path goes elsewhere.
    tight: u8,
    has_dead_end: bool,
}

const _: () = assert!(size_of::<Frame>() <= 16);

/// How a search of one subtree ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Attempt {
    Found,
    Exhausted,
    /// It used up the nodes of this restart, or reached the depth limit.
    CutOff,
    OutOfBudget,
}

pub struct Walk<'a> {
    tables: &'a Tables,
    squares: Squares,
    /// Empty unless the neighbourhoods are listed, since nothing else looks at it.
    visited: Vec<bool>,
    /// How many unvisited squares a tour could end on.
    ends_left: u32,
    path: Vec<u32>,
    /// Those of all squares but the last, whose frame the search keeps in registers.
    frames: Vec<Frame>,
    memory: FailureMemory,
    records_failures: bool,
    /// Breaks ties at random, unless `ties_by_index`.
    rng: Rng,
    ties_by_index: bool,
    depth_limit: usize,
    pub longest: Longest<u32>,
    pub tours: u64,
    pub meter: Meter<'a>,
}

impl<'a> Walk<'a> {
    /// The walk of thread number `thread`.
    pub fn new(tables: &'a Tables, run: &'a Run, thread: usize) -> Self {
        let (config, squares, finding) = (tables.config, tables.squares, tables.goal == Goal::Find);
        let is_listed = matches!(tables.neighbourhoods, Neighbourhoods::Listed(_));
        Self {
            tables,
            visited: vec![false; if is_listed { tables.may_end.len() } else { 0 }],
            squares: Squares::new(&tables.moves, &tables.may_end),
            ends_left: tables.may_end.iter().map(|&may_end| u32::from(may_end)).sum(),
            path: Vec::with_capacity(squares),
            frames: Vec::with_capacity(squares),
            memory: FailureMemory::new(squares),
            records_failures: config.memory && finding,
            rng: Rng::with_seed(run.seed() ^ (thread as u64).reverse_bits()),
            ties_by_index: run.seed() == 0,
            depth_limit: if config.deepening && finding { 1 } else { squares },
            longest: Longest::with_capacity(squares),
            tours: 0,
            meter: run.meter(),
        }
    }

    /// The memory of `walks` walks like this one, and of their tables.
    pub fn footprint(&self, walks: usize) -> Footprint {
        let stacks = self.tables.squares * (size_of::<Frame>() + 2 * size_of::<u32>());
        let memory = if self.records_failures { self.memory.bytes() } else { 0 };
        Footprint {
            state_bytes: walks * (self.visited.len() + self.squares.bytes() + stacks + memory),
            table_bytes: self.tables.bytes(),
            frame_bytes: Some(size_of::<Frame>()),
        }
    }

    /// The tour, after [`Attempt::Found`].
    pub fn into_path(self) -> Vec<u32> {
        self.path
    }

    /// The reachability of `square` once the squares of `path` are visited.
    pub fn reachability_after(mut self, path: &[u32], square: u32) -> f32 {
        for &visited in path {
            self.mark(visited, true);
            self.squares.visit(self.squares.place_of(visited));
        }
        let place = self.squares.place_of(square);
        reachability(place, &self.tables.neighbourhoods, &self.squares, &self.visited)
    }

    /// The moves that the search would try after `prefix`, or `None` if the budget runs out.
    pub fn moves_after(&mut self, prefix: &[u8]) -> Option<Queue> {
        self.follow(prefix).map(|head| head.untried)
    }

    /// Searches the subtree under `prefix`, directions from the start, for about `nodes` nodes.
    pub fn attempt(&mut self, prefix: &[u8], nodes: u64) -> Attempt {
        let cut_off_at = self.meter.nodes().saturating_add(nodes);
        let mut placed = self.follow(prefix);
        while let Some(mut head) = placed {
            if self.path.len() >= self.depth_limit {
                if self.depth_limit < self.tables.squares {
                    self.depth_limit = self.tables.squares.min(self.depth_limit * 2);
                    return Attempt::CutOff;
                }
                self.tours += u64::from(self.tables.may_end[head.place.square() as usize]);
                if self.tours > 0 && self.tables.goal == Goal::Find {
                    return Attempt::Found;
                }
            }
            let direction = loop {
                if let Some(direction) = head.untried.next() {
                    break direction;
                }
                let Some(parent) = self.backtrack(head) else { return Attempt::Exhausted };
                head = parent;
            };
            if self.meter.nodes() >= cut_off_at {
                self.abandon(head);
                return Attempt::CutOff;
            }
            placed = self.advance(head, direction);
        }
        self.longest.offer(&self.path);
        Attempt::OutOfBudget
    }

    /// Starts afresh and walks `prefix`, leaving no other move to try along it.
    fn follow(&mut self, prefix: &[u8]) -> Option<Frame> {
        self.longest.offer(&self.path);
        while let Some(&square) = self.path.last() {
            self.retreat_from(self.squares.place_of(square));
        }
        self.frames.clear();
        let start = self.squares.place_of(self.tables.start);
        let mut head = self.place(start, None, self.tables.has_dead_end)?;
        for &direction in prefix {
            head = self.advance(Frame { untried: Queue::default(), ..head }, direction)?;
        }
        Some(head)
    }

    /// Gives up the whole path as a failure, so that the next attempt takes another.
    fn abandon(&mut self, mut head: Frame) {
        while let Some(parent) = self.backtrack(head) {
            head = parent;
        }
        self.ties_by_index = false;
    }

    /// Takes back the last square as a failure, and returns the frame before it.
    #[inline(always)]
    fn backtrack(&mut self, head: Frame) -> Option<Frame> {
        self.longest.offer(&self.path);
        self.retreat_from(head.place);
        if self.records_failures {
            self.memory.record_failure(head.place.square(), head.history);
        }
        self.frames.pop()
    }

    #[inline(always)]
    fn retreat_from(&mut self, place: Place) {
        self.path.pop();
        self.longest.retreat_to(self.path.len());
        self.mark(place.square(), false);
        self.ends_left += u32::from(self.squares.leave(place).may_end);
    }

    #[inline(always)]
    fn advance(&mut self, head: Frame, direction: u8) -> Option<Frame> {
        // A copy of the whole would read wide words that were just written in parts, which stalls.
        let Frame { place, untried, history, tight, has_dead_end } = head;
        self.frames.push(Frame { place, untried, history, tight, has_dead_end });
        let place = self.squares.target(head.place, direction.into());
        let has_dead_end = head.has_dead_end | (head.tight & !(1 << direction) != 0);
        self.place(place, Some(head.history), has_dead_end)
    }

    /// Puts the knight on a square and lines up its moves. The start has no history `before` it.
    /// Returns `None` if the budget is spent.
    #[inline(always)]
    fn place(
        &mut self,
        place: Place,
        before: Option<History>,
        has_dead_end: bool,
    ) -> Option<Frame> {
        self.meter.tick().then_some(())?;
        self.path.push(place.square());
        self.mark(place.square(), true);
        let (cell, around) = self.squares.visit(place);
        self.ends_left -= u32::from(cell.may_end);
        let history = before.map_or(History::default(), |before| before.then(count(cell.open)));

        let mut moves = around.open;
        if self.path.len() < self.tables.cuts_before {
            let to_ends = |moves| self.moves_to_ends(place, moves);
            moves = around.cut_dead_ends(has_dead_end, self.ends_left, to_ends);
        }
        let untried = self.line_up(place, cell, moves, history);
        Some(Frame { place, untried, history, tight: around.tight, has_dead_end })
    }

    #[inline(always)]
    fn mark(&mut self, square: u32, is_visited: bool) {
        if let Some(mark) = self.visited.get_mut(square as usize) {
            *mark = is_visited;
        }
    }

    /// Those of `moves` that lead to a square on which a tour could end.
    #[inline(always)]
    fn moves_to_ends(&self, from: Place, moves: u8) -> u8 {
        let mut to_ends = 0;
        for direction in directions(moves) {
            let may_end =
                self.tables.may_end[self.squares.target(from, direction).square() as usize];
            to_ends |= u8::from(may_end) << direction;
        }
        to_ends
    }

    /// Puts `moves` in ascending order of score.
    #[inline(always)]
    fn line_up(&mut self, from: Place, cell: Cell, moves: u8, history: History) -> Queue {
        if self.tables.goal == Goal::Count || count(moves) < 2 {
            return Queue::ascending(moves);
        }
        let scoring = Scoring {
            tie_breaks: if self.ties_by_index { 0 } else { self.rng.u64(..) },
            weights: self.tables.config.weights,
            squares: &self.squares,
            visited: &self.visited,
            memory: &self.memory,
            history,
            all_moves: cell.moves,
        };
        scoring.line_up(from, moves, &self.tables.neighbourhoods)
    }
}
