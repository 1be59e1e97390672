//! 128-bit vectors on ARM64. Lanes are packed by a byte shuffle looked up from their mask.
//!
//! A vector holds only two `u64`, too few to repay a shuffle, so sifting stays scalar.
#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::arch::is_aarch64_feature_detected;

use super::{Bits512, Isa};

#[derive(Clone, Copy, Debug)]
pub struct Neon(());

impl Neon {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

/// For each mask, the shuffle that brings the masked lanes to the front, and their number.
static PACK_LANES: [([u8; 16], usize); 16] = {
    let mut table = [([0; 16], 0); 16];
    let mut mask = 0;
    while mask < 16 {
        let (mut packed, mut byte) = (0, 0);
        while byte < 16 {
            table[mask].0[packed] = byte;
            packed += mask >> (byte / 4) & 1;
            byte += 1;
        }
        table[mask].1 = packed / 4;
        mask += 1;
    }
    table
};

impl Isa for Neon {
    const LANES: usize = 4;
    const WORDS: usize = 1;

    type Vector = uint32x4_t;
    type Selection = uint8x16_t;
    type Tally = uint64x2_t;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[target_feature(enable = "neon")]
        fn with_neon<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: `self` exists only if `detect` found NEON.
        unsafe { with_neon(work) }
    }

    on_registers! {
        fn splat(value: u32) -> uint32x4_t { vdupq_n_u32(value) }
        fn and(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t { vandq_u32(a, b) }
        fn or(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t { vorrq_u32(a, b) }
        fn without(a: uint32x4_t, b: uint32x4_t) -> uint32x4_t { vbicq_u32(a, b) }
        fn negate(a: uint32x4_t) -> uint32x4_t { vsubq_u32(vdupq_n_u32(0), a) }
        fn shift_left(a: uint32x4_t, by: u32) -> uint32x4_t { vshlq_u32(a, vdupq_n_s32(by as i32)) }
        fn shift_right(a: uint32x4_t, by: u32) -> uint32x4_t {
            vshlq_u32(a, vdupq_n_s32(-(by as i32)))
        }
        fn unless(a: uint32x4_t, veto: uint32x4_t) -> uint32x4_t { vandq_u32(a, vceqzq_u32(veto)) }
        fn pack(a: uint32x4_t, shuffle: uint8x16_t) -> uint32x4_t {
            vreinterpretq_u32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(a), shuffle))
        }
        fn empty_tally() -> uint64x2_t { vdupq_n_u64(0) }
        fn total(tally: uint64x2_t) -> u64 { vaddvq_u64(tally) }
    }

    #[inline(always)]
    fn load(self, from: &[u32]) -> uint32x4_t {
        // SAFETY: `self` proves NEON, and the slice is cut to the 16 bytes read.
        unsafe { vld1q_u32(from[..4].as_ptr()) }
    }

    #[inline(always)]
    fn nonzero(self, a: uint32x4_t) -> (uint8x16_t, usize) {
        // SAFETY: `self` proves NEON, and a shuffle is the 16 bytes read.
        unsafe {
            let mask = vaddvq_u32(self.and(vtstq_u32(a, a), self.load(&[1, 2, 4, 8])));
            let (shuffle, lanes) = &PACK_LANES[mask as usize & 0xf];
            (vld1q_u8(shuffle.as_ptr()), *lanes)
        }
    }

    #[inline(always)]
    fn store(self, a: uint32x4_t, to: &mut [u32]) {
        let to = to[..4].as_mut_ptr();
        // SAFETY: `self` proves NEON, and the slice is cut to the 16 bytes written.
        unsafe { vst1q_u32(to, a) }
    }

    #[inline(always)]
    fn tally_common<const N: usize>(self, tally: uint64x2_t, rows: [&Bits512; N]) -> uint64x2_t {
        // SAFETY: `self` proves NEON, and these instructions touch no memory.
        unsafe {
            let mut by_byte = vdupq_n_u8(0);
            for lane in [0, 4, 8, 12] {
                let common = self.common(rows, lane);
                by_byte = vaddq_u8(by_byte, vcntq_u8(vreinterpretq_u8_u32(common)));
            }
            vpadalq_u32(tally, vpaddlq_u16(vpaddlq_u8(by_byte)))
        }
    }
}
