//! The states of dynamic programming over a cycle, each packed into one word.
//!
//! Take the edges of a cycle that lie in one part of a graph. They form paths, and all that the
//! rest of the graph needs to know of them is what they do to the vertices on the part's boundary.
//! Each such vertex has a slot, which names its *mate*, as in Knuth's SIMPATH:
//!
//! - itself, if no edge touches it;
//! - the other end of its path, if it has one edge;
//! - [`Mates::FULL`], if it has two.

use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr};

pub(crate) trait Mates:
    Copy
    + Default
    + Eq
    + Send
    + Sync
    + From<u32>
    + Add<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    const SLOT_BITS: u32;
    const SLOTS: u32;
    const FULL: u32 = (1 << Self::SLOT_BITS) - 1;
    /// The state in which no slot is touched.
    const UNTOUCHED: Self;
    /// The highest bit of each slot. A set of slots is a word with some of these bits.
    const MARKS: Self;
    /// All other bits of each slot.
    const BELOW_MARKS: Self;

    fn low_bits(self) -> u32;

    /// The word that has `value` in one slot, and zeros in all others.
    fn placed(slot: u32, value: u32) -> Self;

    /// The word without its lowest bit that is set.
    fn without_lowest(self) -> Self;

    /// A hash, whose high bits are the best.
    fn scrambled(self) -> u64;

    #[inline(always)]
    fn mate(self, slot: u32) -> u32 {
        (self >> (slot * Self::SLOT_BITS)).low_bits() & Self::FULL
    }

    #[inline(always)]
    fn with_mate(self, slot: u32, mate: u32) -> Self {
        self & !Self::placed(slot, Self::FULL) | Self::placed(slot, mate)
    }

    /// The state after a path is added between two slots that are not full. If they are each
    /// other's mates, that closes a cycle, which the caller must look out for.
    #[inline(always)]
    fn linked(self, one: u32, other: u32) -> Self {
        let (far_one, far_other) = (self.mate(one), self.mate(other));
        let filled = self.with_mate(one, Self::FULL).with_mate(other, Self::FULL);
        if far_one == other {
            return filled;
        }
        // A slot that was untouched is its own far end, so this makes it an end and not full.
        filled.with_mate(far_one, far_other).with_mate(far_other, far_one)
    }

    /// The set of one slot.
    #[inline(always)]
    fn mark(slot: u32) -> Self {
        Self::from(1) << (slot * Self::SLOT_BITS + Self::SLOT_BITS - 1)
    }

    /// The set of slots with one edge or two.
    #[inline(always)]
    fn touched(self) -> Self {
        (self ^ Self::UNTOUCHED).nonzero_slots()
    }

    /// The set of slots with no edge or one.
    #[inline(always)]
    fn unfilled(self) -> Self {
        (!self).nonzero_slots()
    }

    /// A word that is the same for two states if each slot has as many edges in both.
    #[inline(always)]
    fn degrees(self) -> Self {
        self.touched() | self.unfilled() >> 1
    }

    /// Adding ones to the low bits of a slot carries into its mark, unless they are all zero.
    #[inline(always)]
    fn nonzero_slots(self) -> Self {
        (((self & Self::BELOW_MARKS) + Self::BELOW_MARKS) | self) & Self::MARKS
    }
}

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;

/// A word whose slots hold `first`, `first + step`, `first + 2 * step` and so on.
const fn series(slots: u32, slot_bits: u32, first: u32, step: u32) -> u128 {
    let (mut word, mut slot) = (0, 0);
    while slot < slots {
        word |= ((first + slot * step) as u128) << (slot * slot_bits);
        slot += 1;
    }
    word
}

impl Mates for u64 {
    const SLOT_BITS: u32 = 4;
    const SLOTS: u32 = 15;
    const UNTOUCHED: Self = series(15, 4, 0, 1) as Self;
    const MARKS: Self = series(15, 4, 0b1000, 0) as Self;
    const BELOW_MARKS: Self = series(15, 4, 0b0111, 0) as Self;

    #[inline(always)]
    fn placed(slot: u32, value: u32) -> Self {
        Self::from(value) << (slot * Self::SLOT_BITS)
    }

    #[inline(always)]
    fn low_bits(self) -> u32 {
        self as u32
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_sub(1)
    }

    #[inline(always)]
    fn scrambled(self) -> u64 {
        (self ^ self >> 29).wrapping_mul(GOLDEN_RATIO)
    }
}

/// Each value in each slot of a wide state. Looking one up is quicker than shifting 128 bits.
static PLACED: [[u128; 32]; 32] = {
    let (mut table, mut cell) = ([[0; 32]; 32], 0);
    while cell < u128::SLOTS as usize * 32 {
        table[cell / 32][cell % 32] = ((cell % 32) as u128) << (cell / 32 * 5);
        cell += 1;
    }
    table
};

impl Mates for u128 {
    const SLOT_BITS: u32 = 5;
    const SLOTS: u32 = 25;
    const UNTOUCHED: Self = series(25, 5, 0, 1);
    const MARKS: Self = series(25, 5, 0b10000, 0);
    const BELOW_MARKS: Self = series(25, 5, 0b01111, 0);

    #[inline(always)]
    fn placed(slot: u32, value: u32) -> Self {
        PLACED[slot as usize % 32][value as usize % 32]
    }

    #[inline(always)]
    fn low_bits(self) -> u32 {
        self as u32
    }

    #[inline(always)]
    fn without_lowest(self) -> Self {
        self & self.wrapping_sub(1)
    }

    #[inline(always)]
    fn scrambled(self) -> u64 {
        (self as u64 ^ ((self >> u64::BITS) as u64).scrambled()).scrambled()
    }
}

/// A hash table from states to values, which is meant to be cleared and used again.
///
/// The entries lie side by side in the order of their arrival, and the hashed array holds only
/// their numbers. So it is small enough to be kept sparse, and reading the entries out is quick.
#[derive(Default)]
pub(crate) struct StateTable<S, V> {
    entries: Vec<(S, V)>,
    /// An entry's place plus one, or 0.
    numbers: Vec<u32>,
    /// What leaves of a hash just enough bits for a place in `numbers`.
    shift: u32,
}

impl<S: Mates, V: Copy> StateTable<S, V> {
    const NUMBERS_PER_ENTRY: usize = 4;

    /// Empties the table, and makes room for about `expected` entries.
    pub fn clear(&mut self, expected: usize) {
        self.entries.clear();
        self.spread_over((expected.max(4) * Self::NUMBERS_PER_ENTRY).next_power_of_two());
    }

    /// Adds a state. If it is there already, `merge` gets its value instead.
    #[inline(always)]
    pub fn insert(&mut self, state: S, value: V, merge: impl FnOnce(&mut V)) {
        let mut place = (state.scrambled() >> self.shift) as usize;
        while let Some(entry) = self.numbers[place].checked_sub(1) {
            let (other, other_value) = &mut self.entries[entry as usize];
            if *other == state {
                return merge(other_value);
            }
            place = (place + 1) & (self.numbers.len() - 1);
        }
        self.entries.push((state, value));
        self.numbers[place] = self.entries.len() as u32;
        if self.entries.len() * 2 > self.numbers.len() {
            self.spread_over(self.numbers.len() * 4);
        }
    }

    pub fn entries(&self) -> &[(S, V)] {
        &self.entries
    }

    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<(S, V)>() + self.numbers.capacity() * size_of::<u32>()
    }

    fn spread_over(&mut self, places: usize) {
        self.numbers.clear();
        self.numbers.resize(places, 0);
        self.shift = u64::BITS - places.ilog2();
        for (number, (state, _)) in (1..).zip(&self.entries) {
            let mut place = (state.scrambled() >> self.shift) as usize;
            while self.numbers[place] != 0 {
                place = (place + 1) & (places - 1);
            }
            self.numbers[place] = number;
        }
    }
}
