//! 512-bit vectors on x86-64, which can pack lanes and count bits in one instruction each.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::{Bits512, Isa, Sieve};

#[derive(Clone, Copy, Debug)]
pub struct Avx512(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

impl Isa for Avx512 {
    const LANES: usize = 16;
    const WORDS: usize = 8;

    type Vector = __m512i;
    type Selection = __mmask16;
    type Tally = __m512i;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "avx512f,avx512dq,avx512vpopcntdq,bmi2,popcnt")]
        fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists only if `detect` found these features.
        unsafe { with_avx512(work) }
    }

    on_registers! {
        fn splat(value: u32) -> __m512i { _mm512_set1_epi32(value as i32) }
        fn and(a: __m512i, b: __m512i) -> __m512i { _mm512_and_si512(a, b) }
        fn or(a: __m512i, b: __m512i) -> __m512i { _mm512_or_si512(a, b) }
        fn without(a: __m512i, b: __m512i) -> __m512i { _mm512_andnot_si512(b, a) }
        fn negate(a: __m512i) -> __m512i { _mm512_sub_epi32(_mm512_setzero_si512(), a) }
        fn shift_left(a: __m512i, by: u32) -> __m512i {
            _mm512_sllv_epi32(a, _mm512_set1_epi32(by as i32))
        }
        fn shift_right(a: __m512i, by: u32) -> __m512i {
            _mm512_srlv_epi32(a, _mm512_set1_epi32(by as i32))
        }
        fn unless(a: __m512i, veto: __m512i) -> __m512i {
            _mm512_maskz_mov_epi32(_mm512_testn_epi32_mask(veto, veto), a)
        }
        fn nonzero(a: __m512i) -> (__mmask16, usize) {
            let mask = _mm512_test_epi32_mask(a, a);
            (mask, mask.count_ones() as usize)
        }
        fn pack(a: __m512i, mask: __mmask16) -> __m512i { _mm512_maskz_compress_epi32(mask, a) }
        fn empty_tally() -> __m512i { _mm512_setzero_si512() }
        fn total(tally: __m512i) -> u64 { _mm512_reduce_add_epi64(tally) as u64 }
    }

    #[inline(always)]
    fn load(self, from: &[u32]) -> __m512i {
        // SAFETY: `self` proves AVX-512, and the slice is cut to the 64 bytes read.
        unsafe { _mm512_loadu_si512(from[..16].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, a: __m512i, to: &mut [u32]) {
        let to = to[..16].as_mut_ptr().cast();
        // SAFETY: `self` proves AVX-512, and the slice is cut to the 64 bytes written.
        unsafe { _mm512_storeu_si512(to, a) }
    }

    #[inline(always)]
    fn sift(self, items: &[u64], sieve: Sieve, to: &mut [u64]) -> usize {
        let to = to[..8].as_mut_ptr().cast();
        let present = !(u32::MAX << items.len().min(8)) as __mmask8;
        // SAFETY: `self` proves AVX-512. The load is masked to the length of `items`, and `to` is
        // cut to the 64 bytes written.
        unsafe {
            let items = _mm512_maskz_loadu_epi64(present, items.as_ptr().cast());
            let tested = self.and(items, _mm512_set1_epi64(sieve.test as i64));
            let want = _mm512_set1_epi64(sieve.want as i64);
            let mask = _mm512_mask_cmpeq_epi64_mask(present, tested, want);
            let joined = self.or(items, _mm512_set1_epi64(sieve.add as i64));
            _mm512_storeu_si512(to, _mm512_maskz_compress_epi64(mask, joined));
            mask.count_ones() as usize
        }
    }

    #[inline(always)]
    fn tally_common<const N: usize>(self, tally: __m512i, rows: [&Bits512; N]) -> __m512i {
        // SAFETY: `self` proves AVX-512 with bit counting, and these instructions touch no memory.
        unsafe { _mm512_add_epi64(tally, _mm512_popcnt_epi64(self.common(rows, 0))) }
    }
}
