//! One thread's depth-first search, on an explicit stack.

use fastrand::Rng;
use tourlab_search::{Footprint, Meter, Run};

use super::memory::{FailureMemory, History};
use super::reach::Surroundings;
use super::tables::Tables;
use crate::Goal;
use crate::longest::Longest;
use crate::visited::Visited;

/// Up to eight slots of a square's row, in the order to try them, four bits each.
#[derive(Clone, Copy, Default)]
pub struct Queue(u32);

impl Queue {
    #[inline(always)]
    fn push_front(self, slot: u8) -> Self {
        Self(self.0 << 4 | u32::from(slot + 1))
    }
}

impl Iterator for Queue {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        let slot = (self.0 as u8 & 0xf).checked_sub(1);
        self.0 >>= 4;
        slot
    }
}

/// What is left to try from one square of the path.
#[derive(Clone, Copy)]
struct Frame {
    untried: Queue,
    history: History,
    /// The slots that become dead ends if the path goes elsewhere.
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

pub struct Walk<'a, V> {
    tables: &'a Tables,
    visited: V,
    /// For each square, how many unvisited squares are one move away.
    onward: Vec<u8>,
    /// How many unvisited squares a tour could end on.
    ends_left: u32,
    path: Vec<u32>,
    frames: Vec<Frame>,
    memory: Option<FailureMemory>,
    /// Breaks ties at random, unless `ties_by_index`.
    rng: Rng,
    ties_by_index: bool,
    depth_limit: usize,
    pub longest: Longest<u32>,
    pub tours: u64,
    pub meter: Meter<'a>,
}

impl<'a, V: Visited> Walk<'a, V> {
    /// The walk of thread number `thread`.
    pub fn new(tables: &'a Tables, run: &'a Run, thread: usize) -> Self {
        let (config, squares, finding) = (tables.config, tables.squares, tables.goal == Goal::Find);
        Self {
            tables,
            visited: V::empty(tables.may_end.len()),
            onward: tables.moves.degrees().to_vec(),
            ends_left: tables.may_end.iter().map(|&may_end| u32::from(may_end)).sum(),
            path: Vec::with_capacity(squares),
            frames: Vec::with_capacity(squares),
            memory: (config.memory && finding).then(|| FailureMemory::new(squares)),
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
        let memory = self.memory.as_ref().map_or(0, FailureMemory::bytes);
        Footprint {
            state_bytes: walks * (self.visited.bytes() + self.onward.len() + stacks + memory),
            table_bytes: self.tables.bytes(),
            frame_bytes: Some(size_of::<Frame>()),
        }
    }

    /// The tour, after [`Attempt::Found`].
    pub fn into_path(self) -> Vec<u32> {
        self.path
    }

    /// The moves that the search would try after `prefix`, or `None` if the budget runs out.
    pub fn moves_after(&mut self, prefix: &[u8]) -> Option<Queue> {
        self.follow(prefix)?;
        self.frames.last().map(|frame| frame.untried)
    }

    /// Searches the subtree under `prefix`, a list of slots from the start, for about `nodes` nodes.
    pub fn attempt(&mut self, prefix: &[u8], nodes: u64) -> Attempt {
        let cut_off_at = self.meter.nodes().saturating_add(nodes);
        let mut placed = self.follow(prefix);
        while let Some(square) = placed {
            if self.path.len() >= self.depth_limit {
                if self.depth_limit < self.tables.squares {
                    self.depth_limit = self.tables.squares.min(self.depth_limit * 2);
                    return Attempt::CutOff;
                }
                self.tours += u64::from(self.tables.may_end[square as usize]);
                if self.tours > 0 && self.tables.goal == Goal::Find {
                    return Attempt::Found;
                }
            }
            let Some(slot) = self.next_move() else { return Attempt::Exhausted };
            if self.meter.nodes() >= cut_off_at {
                self.abandon();
                return Attempt::CutOff;
            }
            placed = self.advance(slot);
        }
        self.longest.offer(&self.path);
        Attempt::OutOfBudget
    }

    /// Starts afresh and walks `prefix`, leaving no other move to try along it.
    fn follow(&mut self, prefix: &[u8]) -> Option<u32> {
        self.longest.offer(&self.path);
        while self.retreat().is_some() {}
        let mut square =
            self.place(self.tables.start, History::default(), self.tables.has_dead_end)?;
        for &slot in prefix {
            self.frames.last_mut()?.untried = Queue::default();
            square = self.advance(slot)?;
        }
        Some(square)
    }

    /// Backtracks until a square has a move left, and takes that move from it.
    #[inline(always)]
    fn next_move(&mut self) -> Option<u8> {
        loop {
            if let Some(slot) = self.frames.last_mut()?.untried.next() {
                return Some(slot);
            }
            self.backtrack();
        }
    }

    /// Gives up the whole path as a failure, so that the next attempt takes another.
    fn abandon(&mut self) {
        while !self.path.is_empty() {
            self.backtrack();
        }
        self.ties_by_index = false;
    }

    #[inline(always)]
    fn backtrack(&mut self) {
        self.longest.offer(&self.path);
        if let (Some((square, frame)), Some(memory)) = (self.retreat(), &mut self.memory) {
            memory.record_failure(square, frame.history);
        }
    }

    #[inline(always)]
    fn retreat(&mut self) -> Option<(u32, Frame)> {
        let (square, frame) = (self.path.pop()?, self.frames.pop()?);
        self.longest.retreat_to(self.path.len());
        self.visited.remove(square);
        self.ends_left += u32::from(self.tables.may_end[square as usize]);
        let (row, used) = self.tables.moves.row(square);
        for (slot, &neighbour) in row.iter().enumerate() {
            self.onward[neighbour as usize] += used >> slot & 1;
        }
        Some((square, frame))
    }

    #[inline(always)]
    fn advance(&mut self, slot: u8) -> Option<u32> {
        let (&from, frame) = (self.path.last()?, self.frames.last()?);
        let square = self.tables.moves.row(from).0[usize::from(slot)];
        let has_dead_end = frame.has_dead_end || frame.tight & !(1 << slot) != 0;
        self.place(square, frame.history.then(self.onward[square as usize]), has_dead_end)
    }

    /// Puts the knight on `square` and lines up its moves. Returns `None` if the budget is spent.
    #[inline(always)]
    fn place(&mut self, square: u32, history: History, has_dead_end: bool) -> Option<u32> {
        self.meter.tick().then_some(())?;
        self.path.push(square);
        self.visited.insert(square);
        self.ends_left -= u32::from(self.tables.may_end[square as usize]);

        let around = self.survey(square);
        let cuts = self.tables.config.reach.is_some() && self.path.len() + 1 < self.tables.squares;
        let slots =
            if cuts { around.cut_dead_ends(has_dead_end, self.ends_left) } else { around.open };
        let untried = self.line_up(square, slots, history);
        self.frames.push(Frame { untried, history, tight: around.tight, has_dead_end });
        Some(square)
    }

    /// Takes `square` from its neighbours' onward moves, and sees what that leaves them.
    #[inline(always)]
    fn survey(&mut self, square: u32) -> Surroundings {
        let (row, used) = self.tables.moves.row(square);
        let open = self.visited.unvisited_slots(&self.tables.moves, square);
        let (mut stranded, mut tight, mut may_end) = (0, 0, 0);
        for (slot, &neighbour) in row.iter().enumerate() {
            let onward = &mut self.onward[neighbour as usize];
            *onward -= used >> slot & 1;
            stranded |= u8::from(*onward == 0) << slot;
            tight |= u8::from(*onward == 1) << slot;
            may_end |= u8::from(self.tables.may_end[neighbour as usize]) << slot;
        }
        Surroundings {
            open,
            stranded: stranded & open,
            tight: tight & open,
            may_end: may_end & open,
        }
    }

    /// Puts `slots` in ascending order of score.
    #[inline(always)]
    fn line_up(&mut self, from: u32, slots: u8, history: History) -> Queue {
        if self.tables.goal == Goal::Count || slots & slots.wrapping_sub(1) == 0 {
            return highest_first(slots).fold(Queue::default(), Queue::push_front);
        }
        let row = self.tables.moves.row(from).0;
        let tie_breaks = if self.ties_by_index { 0 } else { self.rng.u64(..) }.to_le_bytes();
        let (mut keys, mut count) = ([0; 8], 0);
        for slot in highest_first(slots) {
            let score = self.score(row[usize::from(slot)], history);
            let tie_break = u16::from_be_bytes([tie_breaks[usize::from(slot)], slot]);
            keys[count] = u64::from(score.to_bits()) << u16::BITS | u64::from(tie_break);
            count += 1;
        }
        keys[..count].sort_unstable();
        keys[..count].iter().rev().fold(Queue::default(), |queue, &key| queue.push_front(key as u8))
    }

    #[inline(always)]
    fn score(&self, square: u32, history: History) -> f32 {
        let (weights, onward) = (self.tables.config.weights, self.onward[square as usize]);
        let reach = self
            .tables
            .neighbourhoods
            .as_ref()
            .map(|near| near.reachability(square, onward, &self.visited));
        let penalty =
            self.memory.as_ref().map(|memory| memory.failure_penalty(square, history.then(onward)));
        weights.degree * f32::from(self.tables.static_degree(square))
            + weights.reach * reach.unwrap_or(0.0)
            + weights.penalty * f32::from(penalty.unwrap_or(0))
    }
}

#[inline(always)]
fn highest_first(mut slots: u8) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let slot = slots.checked_ilog2()? as u8;
        slots ^= 1 << slot;
        Some(slot)
    })
}
