//! What an instruction set must offer.

/// The largest [`Isa::LANES`], and so the slack that a buffer of `u32` needs at its end.
pub const MOST_LANES: usize = 16;
/// The largest [`Isa::WORDS`], and so the slack that a buffer of `u64` needs at its end.
pub const MOST_WORDS: usize = 8;

/// One cache line of bits.
pub type Bits512 = [u32; 16];

/// Keeps each item for which `item & test == want`, and sets the bits of `add` in it.
#[derive(Clone, Copy, Debug)]
pub struct Sieve {
    pub test: u64,
    pub want: u64,
    pub add: u64,
}

impl Sieve {
    /// Keeps the items that have all of `bits`.
    pub fn having(bits: u64) -> Self {
        Self { test: bits, want: bits, add: 0 }
    }

    /// Keeps the items that have none of `bits`.
    pub fn lacking(bits: u64) -> Self {
        Self { test: bits, want: 0, add: 0 }
    }

    /// Adds `bits` to the items that have none of them, and drops the others.
    pub fn joining(bits: u64) -> Self {
        Self { test: bits, want: 0, add: bits }
    }
}

/// An instruction set. Methods that take a slice panic if it is shorter than a vector.
pub trait Isa: Copy + Send + Sync + 'static {
    /// How many `u32` a [`Self::Vector`] holds.
    const LANES: usize;
    /// How many `u64` [`Self::sift`] takes at once.
    const WORDS: usize;

    type Vector: Copy;
    /// Some of a vector's lanes.
    type Selection: Copy;
    /// A running count of bits.
    type Tally: Copy;

    /// Runs `work` with this set enabled. The other methods become single instructions only in
    /// code inlined here, so `work` and all between it and them must be `#[inline(always)]`.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    fn splat(self, value: u32) -> Self::Vector;
    fn load(self, from: &[u32]) -> Self::Vector;
    fn store(self, a: Self::Vector, to: &mut [u32]);
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `a & !b`.
    fn without(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn negate(self, a: Self::Vector) -> Self::Vector;
    fn shift_left(self, a: Self::Vector, by: u32) -> Self::Vector;
    fn shift_right(self, a: Self::Vector, by: u32) -> Self::Vector;
    /// `a` in the lanes where `veto` is zero, and zero elsewhere.
    fn unless(self, a: Self::Vector, veto: Self::Vector) -> Self::Vector;
    /// The lanes that are not zero, and how many they are.
    fn nonzero(self, a: Self::Vector) -> (Self::Selection, usize);
    /// A vector that begins with the selected lanes.
    fn pack(self, a: Self::Vector, selection: Self::Selection) -> Self::Vector;

    /// Passes 1 to [`Self::WORDS`] items through a sieve. Writes [`Self::WORDS`] words that begin
    /// with those kept, and returns how many were kept.
    #[inline(always)]
    fn sift(self, items: &[u64], sieve: Sieve, to: &mut [u64]) -> usize {
        to[0] = items[0] | sieve.add;
        usize::from(items[0] & sieve.test == sieve.want)
    }

    fn empty_tally(self) -> Self::Tally;
    /// Adds the number of bits that are set in all of `rows`.
    fn tally_common<const N: usize>(self, tally: Self::Tally, rows: [&Bits512; N]) -> Self::Tally;
    fn total(self, tally: Self::Tally) -> u64;

    /// The intersection of `rows`, for one vector's worth from `lane` on.
    #[inline(always)]
    fn common<const N: usize>(self, rows: [&Bits512; N], lane: usize) -> Self::Vector {
        let mut common = self.splat(u32::MAX);
        for row in rows {
            common = self.and(common, self.load(&row[lane..]));
        }
        common
    }
}
