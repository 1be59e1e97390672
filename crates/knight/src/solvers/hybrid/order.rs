//! Putting the moves from one square in the order of their scores.

use super::memory::{FailureMemory, History};
use super::moves::{count, directions};
use super::options::Weights;
use super::reach::Neighbourhoods::{TwoHops, TwoHopsPruned};
use super::reach::{Neighbourhoods, reachability};
use super::squares::{Place, Squares};

/// For each set of moves and each direction, how many of the moves come before it.
static PLACES: [[u8; 8]; 256] = {
    let (mut places, mut entry) = ([[0; 8]; 256], 0usize);
    while entry < 256 * 8 {
        let (moves, direction) = (entry / 8, entry % 8);
        places[moves][direction] = (moves % (1 << direction)).count_ones() as u8;
        entry += 1;
    }
    places
};

/// Up to eight directions in the order to try them, four bits each.
#[derive(Clone, Copy, Default)]
pub struct Queue(u32);

impl Queue {
    /// The queue with `direction` put in after the first `rank`.
    #[inline(always)]
    fn with(self, direction: usize, rank: usize) -> Self {
        let behind = self.0 >> (4 * rank);
        // Adding fifteen times those behind moves them up by four bits.
        Self(self.0 + ((15 * behind + direction as u32 + 1) << (4 * rank)))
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
    pub squares: &'a Squares,
    pub visited: &'a [bool],
    pub memory: &'a FailureMemory,
    pub history: History,
    /// The moves that the square had before the search began.
    pub all_moves: u8,
    /// A byte for each of those, in their order.
    pub tie_breaks: u64,
}

impl Scoring<'_> {
    /// Puts `moves` in ascending order of score.
    #[inline(always)]
    pub fn line_up(&self, from: Place, moves: u8, near: &Neighbourhoods) -> Queue {
        // The default metric gets copies of the loop to itself, which never ask what the metric
        // is. The first is for a search that goes straight through, and has no penalties either.
        let has_failures = self.memory.has_failures();
        match near {
            TwoHops if !has_failures => self.sort(from, moves, &TwoHops, false),
            TwoHops | TwoHopsPruned => self.sort(from, moves, &TwoHopsPruned, has_failures),
            other => self.sort(from, moves, other, has_failures),
        }
    }

    #[inline(always)]
    fn sort(&self, from: Place, moves: u8, near: &Neighbourhoods, has_failures: bool) -> Queue {
        let places = &PLACES[usize::from(self.all_moves)];
        let tie_breaks = self.tie_breaks.to_le_bytes();
        let (mut queue, mut keys) = (Queue::default(), [0; 8]);
        for (earlier, direction) in directions(moves).enumerate() {
            let score = self.score(self.squares.target(from, direction), near, has_failures);
            let tie_break = tie_breaks[usize::from(places[direction % 8]) % 8];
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
    fn score(&self, place: Place, near: &Neighbourhoods, has_failures: bool) -> f32 {
        let (cell, _) = self.squares.around(place);
        let mut score = self.weights.degree * f32::from(count(cell.moves))
            + self.weights.reach * reachability(place, near, self.squares, self.visited);
        if has_failures {
            let penalty =
                self.memory.failure_penalty(place.square(), self.history.then(count(cell.open)));
            score += self.weights.penalty * f32::from(penalty);
        }
        score
    }
}
