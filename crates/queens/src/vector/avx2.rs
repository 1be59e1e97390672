//! 256-bit vectors on x86-64. Lanes are packed by a permutation looked up from their mask.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Bits512, Isa, Sieve};

#[derive(Clone, Copy, Debug)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

static PACK_LANES: [__m256i; 256] = packings();
static PACK_WORDS: [__m256i; 16] = packings();

/// For each mask, the permutation of `u32` lanes that brings the masked items to the front.
const fn packings<const MASKS: usize>() -> [__m256i; MASKS] {
    let lanes_per_item = 8 / MASKS.ilog2();
    let mut table = [vector_of([0; 8]); MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let (mut order, mut packed, mut lane) = ([0; 8], 0, 0);
        while lane < 8 {
            order[packed] = lane;
            packed += mask >> (lane / lanes_per_item) & 1;
            lane += 1;
        }
        table[mask] = vector_of(order);
        mask += 1;
    }
    table
}

const fn vector_of(lanes: [u32; 8]) -> __m256i {
    // SAFETY: both types are 32 bytes of plain integers.
    unsafe { transmute(lanes) }
}

impl Isa for Avx2 {
    const LANES: usize = 8;
    const WORDS: usize = 4;

    type Vector = __m256i;
    type Selection = __m256i;
    type Tally = __m256i;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx2,bmi2,popcnt")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists only if `detect` found these features.
        unsafe { with_avx2(work) }
    }

    on_registers! {
        fn splat(value: u32) -> __m256i { _mm256_set1_epi32(value as i32) }
        fn and(a: __m256i, b: __m256i) -> __m256i { _mm256_and_si256(a, b) }
        fn or(a: __m256i, b: __m256i) -> __m256i { _mm256_or_si256(a, b) }
        fn without(a: __m256i, b: __m256i) -> __m256i { _mm256_andnot_si256(b, a) }
        fn negate(a: __m256i) -> __m256i { _mm256_sub_epi32(_mm256_setzero_si256(), a) }
        fn shift_left(a: __m256i, by: u32) -> __m256i {
            _mm256_sllv_epi32(a, _mm256_set1_epi32(by as i32))
        }
        fn shift_right(a: __m256i, by: u32) -> __m256i {
            _mm256_srlv_epi32(a, _mm256_set1_epi32(by as i32))
        }
        fn unless(a: __m256i, veto: __m256i) -> __m256i {
            _mm256_and_si256(a, _mm256_cmpeq_epi32(veto, _mm256_setzero_si256()))
        }
        fn nonzero(a: __m256i) -> (__m256i, usize) {
            let zero = _mm256_cmpeq_epi32(a, _mm256_setzero_si256());
            let mask = !_mm256_movemask_ps(_mm256_castsi256_ps(zero)) as usize & 0xff;
            (PACK_LANES[mask], mask.count_ones() as usize)
        }
        fn pack(a: __m256i, order: __m256i) -> __m256i { _mm256_permutevar8x32_epi32(a, order) }
        fn empty_tally() -> __m256i { _mm256_setzero_si256() }
        fn total(tally: __m256i) -> u64 { transmute::<__m256i, [u64; 4]>(tally).iter().sum() }
    }

    #[inline(always)]
    fn load(self, from: &[u32]) -> __m256i {
        // SAFETY: `self` proves AVX2, and the slice is cut to the 32 bytes read.
        unsafe { _mm256_loadu_si256(from[..8].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, a: __m256i, to: &mut [u32]) {
        let to = to[..8].as_mut_ptr().cast();
        // SAFETY: `self` proves AVX2, and the slice is cut to the 32 bytes written.
        unsafe { _mm256_storeu_si256(to, a) }
    }

    #[inline(always)]
    fn sift(self, items: &[u64], sieve: Sieve, to: &mut [u64]) -> usize {
        let to = to[..4].as_mut_ptr().cast();
        // SAFETY: `self` proves AVX2. The load is masked to the length of `items`, and `to` is cut
        // to the 32 bytes written.
        unsafe {
            let length = _mm256_set1_epi64x(items.len() as i64);
            let present = _mm256_cmpgt_epi64(length, _mm256_setr_epi64x(0, 1, 2, 3));
            let items = _mm256_maskload_epi64(items.as_ptr().cast(), present);
            let tested = self.and(items, _mm256_set1_epi64x(sieve.test as i64));
            let passed = _mm256_cmpeq_epi64(tested, _mm256_set1_epi64x(sieve.want as i64));
            let mask = _mm256_movemask_pd(_mm256_castsi256_pd(self.and(passed, present))) as usize;
            let joined = self.or(items, _mm256_set1_epi64x(sieve.add as i64));
            _mm256_storeu_si256(to, _mm256_permutevar8x32_epi32(joined, PACK_WORDS[mask & 0xf]));
            mask.count_ones() as usize
        }
    }

    /// Few bits are left, so the two halves hardly ever have one in the same place. They are
    /// therefore laid over each other and counted as one, and any bit that both have is counted again.
    #[inline(always)]
    fn tally_common<const N: usize>(self, mut tally: __m256i, rows: [&Bits512; N]) -> __m256i {
        let (low, high) = (self.common(rows, 0), self.common(rows, 8));
        // SAFETY: `self` proves AVX2, and this instruction touches no memory.
        if unsafe { _mm256_testz_si256(low, high) } == 0 {
            tally = self.tally_bits(tally, self.and(low, high));
        }
        self.tally_bits(tally, self.or(low, high))
    }
}

impl Avx2 {
    /// Counts bits by looking up each nibble with a shuffle, which is Wojciech Muła's method.
    #[inline(always)]
    fn tally_bits(self, tally: __m256i, bits: __m256i) -> __m256i {
        const ONES: [u32; 4] = [0x0201_0100, 0x0302_0201, 0x0302_0201, 0x0403_0302];
        const FOURS: u32 = 0x0404_0404;
        // The instruction that adds up bytes takes their differences first. So one nibble's count is
        // looked up as that much over four, and the other's as that much under.
        let over = vector_of(std::array::from_fn(|lane| FOURS + ONES[lane % 4]));
        let under = vector_of(std::array::from_fn(|lane| FOURS - ONES[lane % 4]));
        let nibble = self.splat(0x0f0f_0f0f);
        // SAFETY: `self` proves AVX2, and these instructions touch no memory.
        unsafe {
            let low = _mm256_shuffle_epi8(over, self.and(bits, nibble));
            let high = _mm256_shuffle_epi8(under, self.and(_mm256_srli_epi32::<4>(bits), nibble));
            _mm256_add_epi64(tally, _mm256_sad_epu8(low, high))
        }
    }
}
