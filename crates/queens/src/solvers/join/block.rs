//! Testing a signature against 512 others in a few instructions.
//!
//! The 512 are transposed, which gives for each diagonal the set of those that use it. Diagonals
//! are then taken six at a time, as in the method of the Four Russians: for each of the 64 ways to
//! use six diagonals, a table has the set that avoids them. A query intersects one set from each
//! table and counts what is left.
//!
//! The last table takes up to eight diagonals, where that spares a table. Those are the outermost, which
//! few signatures use, so most of its sets never need a place in the cache.

use super::signature::{FIRST_BIT, LONGEST_SIDE, crossing_bits};
use crate::vector::{Bits512, Isa};

pub const BLOCK: usize = 512;
const TABLE_BITS: usize = 6;
const TABLE_SETS: usize = 1 << TABLE_BITS;
const MOST_LAST_BITS: usize = 8;
const SET_BYTES: usize = size_of::<Bits512>();
const FEWEST_TABLES: usize = 4;
const MOST_TABLES: usize = tables_for(crossing_bits(LONGEST_SIDE));
const MOST_SETS: usize = (MOST_TABLES - 1) * TABLE_SETS + (1 << MOST_LAST_BITS);
/// The bit that tells a signature from the padding of a block that is not full. It is below
/// [`FIRST_BIT`], so it is free.
const PRESENT: usize = 0;

const fn tables_for(bits: usize) -> usize {
    bits.saturating_sub(MOST_LAST_BITS).div_ceil(TABLE_BITS) + 1
}

#[repr(C, align(64))]
pub struct Block {
    /// At first the low and then the high words of the signatures; after transposing, the users of
    /// each bit.
    matrix: [Bits512; 64],
    /// The tables, one after another.
    sets: [Bits512; MOST_SETS],
    bits: usize,
    /// How far a query is shifted for each table. On x86-64 a shift by a register leaves its source as it is,
    /// while one by a constant needs a copy first. The queries' loop is bound by its number of instructions.
    shifts: [u32; MOST_TABLES],
}

impl Block {
    /// A block that compares at least `bits` bits, from [`FIRST_BIT`] on.
    pub fn new(bits: usize) -> Box<Self> {
        Box::new(Self {
            matrix: [Bits512::default(); 64],
            sets: [Bits512::default(); MOST_SETS],
            bits: bits.max(FEWEST_TABLES * TABLE_BITS),
            shifts: std::array::from_fn(|table| (table * TABLE_BITS) as u32),
        })
    }

    /// Takes up to [`BLOCK`] signatures in place of those it had.
    pub fn load(&mut self, isa: impl Isa, signatures: &[u64]) {
        isa.enable(
            #[inline(always)]
            || {
                self.fill(signatures);
                self.transpose(isa);
                self.tabulate(isa);
            },
        );
    }

    /// How many pairs of a query and a signature of the block have no bit in common.
    pub fn count_disjoint(&self, isa: impl Isa, queries: &[u64]) -> u64 {
        match tables_for(self.bits) {
            4 => self.count_with::<4>(isa, queries),
            5 => self.count_with::<5>(isa, queries),
            6 => self.count_with::<6>(isa, queries),
            7 => self.count_with::<7>(isa, queries),
            _ => self.count_with::<MOST_TABLES>(isa, queries),
        }
    }

    fn count_with<const TABLES: usize>(&self, isa: impl Isa, queries: &[u64]) -> u64 {
        isa.enable(
            #[inline(always)]
            || {
                let mut tally = isa.empty_tally();
                let shifts = self.shifts;
                let last_bits = self.bits - (TABLES - 1) * TABLE_BITS;
                // The second mask removes nothing, but shows the compiler that no index needs a check.
                let last_mask = ((1 << last_bits) - 1) & ((1 << MOST_LAST_BITS) - 1);
                for &query in queries {
                    // After this, the bits of a table are its set's offset in bytes.
                    let query = query << (SET_BYTES.ilog2() as usize - FIRST_BIT);
                    let sets: [&Bits512; TABLES] = std::array::from_fn(|table| {
                        let mask = if table == TABLES - 1 { last_mask } else { TABLE_SETS - 1 };
                        let first = (query >> shifts[table]) as usize & (mask * SET_BYTES);
                        let sets = &self.sets[table * TABLE_SETS..];
                        let words = &sets.as_flattened()[first / size_of::<u32>()..];
                        words.first_chunk().expect("a table has a set for any bits")
                    });
                    tally = isa.tally_common(tally, sets);
                }
                isa.total(tally)
            },
        )
    }

    #[inline(always)]
    fn fill(&mut self, signatures: &[u64]) {
        let (low, high) = self.matrix.as_flattened_mut().split_at_mut(BLOCK);
        for ((low, high), &signature) in low.iter_mut().zip(high).zip(signatures) {
            (*low, *high) = (signature as u32 | 1 << PRESENT, (signature >> 32) as u32);
        }
        low[signatures.len()..].fill(0);
    }

    /// Transposes 32 by 32 matrices, one in each lane, by swapping ever smaller corners.
    #[inline(always)]
    fn transpose(&mut self, isa: impl Isa) {
        self.swap_corners::<16, _>(isa);
        self.swap_corners::<8, _>(isa);
        self.swap_corners::<4, _>(isa);
        self.swap_corners::<2, _>(isa);
        self.swap_corners::<1, _>(isa);
    }

    #[inline(always)]
    fn swap_corners<const SIDE: usize, I: Isa>(&mut self, isa: I) {
        let (low_bits, by) = (isa.splat(u32::MAX / ((1 << SIDE) + 1)), SIDE as u32);
        let rows_used = FIRST_BIT + self.bits;
        for square in self.matrix.chunks_exact_mut(2 * SIDE).take(rows_used.div_ceil(2 * SIDE)) {
            let (upper, lower) = square.split_at_mut(SIDE);
            let vectors = |rows| <[Bits512]>::as_flattened_mut(rows).chunks_exact_mut(I::LANES);
            for (upper, lower) in vectors(upper).zip(vectors(lower)) {
                let (a, b) = (isa.load(upper), isa.load(lower));
                let (a_high, b_low) = (isa.without(a, low_bits), isa.and(b, low_bits));
                isa.store(isa.or(isa.and(a, low_bits), isa.shift_left(b_low, by)), upper);
                isa.store(isa.or(isa.without(b, low_bits), isa.shift_right(a_high, by)), lower);
            }
        }
    }

    #[inline(always)]
    fn tabulate<I: Isa>(&mut self, isa: I) {
        let users = &self.matrix[FIRST_BIT..][..self.bits];
        let (narrow, last) = users.split_at((tables_for(self.bits) - 1) * TABLE_BITS);
        for (number, users) in narrow.chunks_exact(TABLE_BITS).chain([last]).enumerate() {
            let table = &mut self.sets[number * TABLE_SETS..];
            table[0] = self.matrix[PRESENT];
            for (bit, users) in users.iter().enumerate() {
                let (without_bit, with_bit) = table.split_at_mut(1 << bit);
                for (from, to) in without_bit.iter().zip(with_bit) {
                    for lane in (0..users.len()).step_by(I::LANES) {
                        let set = isa.without(isa.load(&from[lane..]), isa.load(&users[lane..]));
                        isa.store(set, &mut to[lane..]);
                    }
                }
            }
        }
    }
}
