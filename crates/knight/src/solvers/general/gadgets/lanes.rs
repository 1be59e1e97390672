//! Arithmetic on one number for each of several drafts, in a form that the compiler turns into vector code.

use std::ops::{Add, Div, Mul, Sub};

pub const LANES: usize = 32;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    pub const ZERO: Self = Self::all(0.0);
    pub const ONE: Self = Self::all(1.0);

    #[inline(always)]
    pub const fn all(value: f32) -> Self {
        Self([value; LANES])
    }

    /// 1 in the lanes whose word has this `bit`, and 0 in the others.
    #[inline(always)]
    pub fn of_bit(words: &[u32; LANES], bit: usize) -> Self {
        let mut lanes = Self::ZERO;
        for (lane, word) in lanes.0.iter_mut().zip(words) {
            *lane = if word & 1 << bit != 0 { 1.0 } else { 0.0 };
        }
        lanes
    }

    /// `then` in the lanes in which this is above 0, and `otherwise` in the rest.
    #[inline(always)]
    pub fn choose(mut self, then: Self, otherwise: Self) -> Self {
        for lane in 0..LANES {
            self.0[lane] = if self.0[lane] > 0.0 { then.0[lane] } else { otherwise.0[lane] };
        }
        self
    }

    /// 1 over each number, to within 0.3%, which is quicker than dividing. Subtracting the bits from a constant negates
    /// the exponent, and one step of Newton's method improves on that. The processor's own estimate varies with its maker.
    #[inline(always)]
    pub fn rough_reciprocal(mut self) -> Self {
        for lane in &mut self.0 {
            let guess = f32::from_bits(0x7EF3_11C7_u32.wrapping_sub(lane.to_bits()));
            *lane = guess * (2.0 - *lane * guess);
        }
        self
    }

    /// `f32::max` would take several instructions, for the sake of NaN.
    #[inline(always)]
    pub fn at_least(mut self, floor: Self) -> Self {
        for (lane, floor) in self.0.iter_mut().zip(floor.0) {
            *lane = if *lane > floor { *lane } else { floor };
        }
        self
    }
}

macro_rules! by_lane {
    ($($operation:ident::$method:ident),*) => {$(
        impl $operation for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(mut self, other: Self) -> Self {
                for lane in 0..LANES {
                    self.0[lane] = self.0[lane].$method(other.0[lane]);
                }
                self
            }
        }
    )*};
}

by_lane!(Add::add, Sub::sub, Mul::mul, Div::div);

/// A product of so many factors that an `f32` could not hold it.
pub struct Product {
    /// Each lies from 1 to 2.
    mantissas: Lanes,
    exponents: [i32; LANES],
}

impl Product {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const MANTISSA: u32 = (1 << Self::MANTISSA_BITS) - 1;
    pub const ONE: Self = Self { mantissas: Lanes::ONE, exponents: [0; LANES] };

    #[inline(always)]
    pub fn multiply(&mut self, factor: Lanes) {
        let product = self.mantissas * factor;
        for lane in 0..LANES {
            let bits = product.0[lane].to_bits();
            self.exponents[lane] += (bits >> Self::MANTISSA_BITS) as i32 - (f32::MAX_EXP - 1);
            self.mantissas.0[lane] = f32::from_bits(bits & Self::MANTISSA | 1_f32.to_bits());
        }
    }

    /// A whole number that rises with this `share` of the product. Unlike a logarithm, it is the same on every machine.
    pub fn rank_of_share(&self, lane: usize, share: f32) -> i64 {
        let bits = (self.mantissas.0[lane] * share).to_bits();
        (i64::from(self.exponents[lane]) << Self::MANTISSA_BITS) + i64::from(bits)
    }
}
