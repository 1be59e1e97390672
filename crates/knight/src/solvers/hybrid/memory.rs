//! Tier 3, failure memory: decisions that had to be taken back are tried later next time.
//!
//! A pattern is a move together with the onward-move counts of the last few squares, such as a run
//! of squares that each had one way out. Every retreat raises its pattern's penalty by one, up to
//! 100. Patterns share a hash table without keys, since a collision only misorders a move.

const MAX_PENALTY: u8 = 100;
const BITS_PER_DECISION: u32 = 3;
const DECISIONS_REMEMBERED: u32 = 3;
const SLOTS_PER_SQUARE: usize = 32;
/// Beyond this the table would no longer stay in the cache.
const MOST_SLOTS: usize = 1 << 18;

/// The onward-move counts of the last few squares of a path.
#[derive(Clone, Copy, Default)]
pub struct History(u16);

impl History {
    /// The history after a move to a square with `onward` moves.
    #[inline(always)]
    pub fn then(self, onward: u8) -> Self {
        let kept = (1 << (BITS_PER_DECISION * DECISIONS_REMEMBERED)) - 1;
        Self((self.0 << BITS_PER_DECISION | u16::from(onward)) & kept)
    }
}

pub struct FailureMemory {
    /// Empty until the first failure, since many searches never have one.
    penalties: Vec<u8>,
    slots: usize,
}

impl FailureMemory {
    pub fn new(squares: usize) -> Self {
        let slots = (squares * SLOTS_PER_SQUARE).next_power_of_two().min(MOST_SLOTS);
        Self { penalties: Vec::new(), slots }
    }

    #[inline(always)]
    pub fn has_failures(&self) -> bool {
        !self.penalties.is_empty()
    }

    /// From 0 to 100. There must have been a failure.
    #[inline(always)]
    pub fn failure_penalty(&self, square: u32, history: History) -> u8 {
        self.penalties[self.slot(square, history)]
    }

    #[inline(always)]
    pub fn record_failure(&mut self, square: u32, history: History) {
        if !self.has_failures() {
            self.penalties = vec![0; self.slots];
        }
        let slot = self.slot(square, history);
        self.penalties[slot] = (self.penalties[slot] + 1).min(MAX_PENALTY);
    }

    /// What it takes once there has been a failure.
    pub fn bytes(&self) -> usize {
        self.slots
    }

    #[inline(always)]
    fn slot(&self, square: u32, history: History) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let pattern = u64::from(square) << u16::BITS | u64::from(history.0);
        (pattern.wrapping_mul(GOLDEN_RATIO) >> 40) as usize & (self.slots - 1)
    }
}
