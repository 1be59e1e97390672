//! Putting the moves from one square in the order of their scores.

use super::memory::{FailureMemory, History};
use super::moves::{count, directions};
use super::options::Weights;
use super::reach::{Neighbourhoods, Position, reachability};

/// For each direction, the set of those before it.
const LOWER: [u8; 8] = [0, 1, 3, 7, 15, 31, 63, 127];

/// Up to eight directions in the order to try them, four bits each.
#[derive(Clone, Copy, Default)]
pub struct Queue(u32);

impl Queue {
    /// The queue with `direction` put in after the first `rank`.
    #[inline(always)]
    fn with(self, direction: usize, rank: usize) -> Self {
        let behind = self.0 >> (4 * rank) << (4 * rank);
        Self((self.0 - behind) | (direction as u32 + 1) << (4 * rank) | behind << 4)
    }

    #[inline(always)]
    pub fn ascending(moves: u8) -> Self {
        static QUEUES: [u32; 256] = {
            let (mut queues, mut moves) = ([0; 256], 1usize);
            while moves < queues.len() {
                queues[moves] = queues[moves & (moves - 1)] << 4 | (moves.trailing_zeros() + 1);
                moves += 1;
            }
            queues
        };
        Self(QUEUES[usize::from(moves)])
    }
}

impl Iterator for Queue {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        let direction = (self.0 as u8 & 0xf).checked_sub(1);
        self.0 >>= 4;
        direction
    }
}

/// All that a move's score depends on.
pub struct Scoring<'a> {
    pub weights: Weights,
    pub position: Position<'a>,
    pub memory: &'a FailureMemory,
    pub history: History,
    /// A byte for each move that the square had before the search began, in their order.
    pub tie_breaks: [u8; 8],
}

impl Scoring<'_> {
    /// Puts `moves` in ascending order of score.
    #[inline(always)]
    pub fn line_up(&self, from: u32, moves: u8, near: &Neighbourhoods) -> Queue {
        match near {
            // The default gets a copy of the loop to itself, which never asks what the metric is.
            Neighbourhoods::TwoHops => self.sort(from, moves, &Neighbourhoods::TwoHops),
            other => self.sort(from, moves, other),
        }
    }

    #[inline(always)]
    fn sort(&self, from: u32, moves: u8, near: &Neighbourhoods) -> Queue {
        let all_moves = self.position.moves.at(from);
        let (mut queue, mut keys) = (Queue::default(), [0; 8]);
        for (earlier, direction) in directions(moves).enumerate() {
            let score = self.score(self.position.open.target(from, direction), near);
            let tie_break =
                self.tie_breaks[usize::from(count(all_moves & LOWER[direction % 8])) % 8];
            let key = u64::from(score.to_bits()) << u8::BITS | u64::from(tie_break);
            // An insertion sort. The queue depends on the scores only through its branches, so the
            // processor can guess the next move and go on before the arithmetic is done.
            let mut rank = earlier % 8;
            while rank > 0 && keys[rank - 1] > key {
                keys[rank] = keys[rank - 1];
                rank -= 1;
            }
            keys[rank] = key;
            queue = queue.with(direction, rank);
        }
        queue
    }

    #[inline(always)]
    fn score(&self, square: u32, near: &Neighbourhoods) -> f32 {
        let onward = count(self.position.open.at(square));
        let degree = count(self.position.moves.at(square));
        let mut score = self.weights.degree * f32::from(degree)
            + self.weights.reach * reachability(square, onward, near, &self.position);
        if self.memory.has_failures() {
            let penalty = self.memory.failure_penalty(square, self.history.then(onward));
            score += self.weights.penalty * f32::from(penalty);
        }
        score
    }
}
