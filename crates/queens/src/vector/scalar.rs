//! One lane, for any CPU. The searches stay free of unpredictable branches even so.

use super::{Bits512, Isa};

#[derive(Clone, Copy, Debug)]
pub struct Scalar;

impl Isa for Scalar {
    const LANES: usize = 1;
    const WORDS: usize = 1;

    type Vector = u32;
    type Selection = ();
    type Tally = u64;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn splat(self, value: u32) -> u32 {
        value
    }

    fn load(self, from: &[u32]) -> u32 {
        from[0]
    }

    fn store(self, a: u32, to: &mut [u32]) {
        to[0] = a;
    }

    fn and(self, a: u32, b: u32) -> u32 {
        a & b
    }

    fn or(self, a: u32, b: u32) -> u32 {
        a | b
    }

    fn without(self, a: u32, b: u32) -> u32 {
        a & !b
    }

    fn negate(self, a: u32) -> u32 {
        a.wrapping_neg()
    }

    fn shift_left(self, a: u32, by: u32) -> u32 {
        a << by
    }

    fn shift_right(self, a: u32, by: u32) -> u32 {
        a >> by
    }

    fn unless(self, a: u32, veto: u32) -> u32 {
        std::hint::select_unpredictable(veto == 0, a, 0)
    }

    fn nonzero(self, a: u32) -> ((), usize) {
        ((), usize::from(a != 0))
    }

    fn pack(self, a: u32, (): ()) -> u32 {
        a
    }

    fn empty_tally(self) -> u64 {
        0
    }

    #[inline(always)]
    fn tally_common<const N: usize>(self, tally: u64, rows: [&Bits512; N]) -> u64 {
        tally + u64::from((0..16).map(|lane| self.common(rows, lane).count_ones()).sum::<u32>())
    }

    fn total(self, tally: u64) -> u64 {
        tally
    }
}
