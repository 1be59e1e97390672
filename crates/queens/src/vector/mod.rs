//! The few vector operations that the searches need, for each instruction set.
//!
//! A value of an [`Isa`] type is proof that the CPU has its instructions, so the searches are
//! written once, in safe code.

use tourlab_search::{OptionInfo, Options, SpecError};

/// Writes trait methods whose bodies call intrinsics that work on registers alone.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! on_registers {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: $type),*) -> $result {
            // SAFETY: `self` proves that the CPU has the instructions, and they touch no memory.
            unsafe { $body }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod isa;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;

pub use isa::{Bits512, Isa, MOST_LANES, MOST_WORDS, Sieve};

/// The option by which a spec forces an instruction set.
pub const VECTORS: OptionInfo = OptionInfo {
    key: "vectors",
    default: "auto",
    help: "the instruction set: auto (the widest this CPU has), scalar, avx2, avx512 or neon",
};

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug)]
pub enum Vectors {
    Scalar(scalar::Scalar),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(neon::Neon),
}

/// Evaluates an expression that is generic over [`Isa`], for the one that a [`Vectors`] holds.
macro_rules! with_isa {
    ($vectors:expr, $isa:ident => $body:expr) => {
        match $vectors {
            $crate::vector::Vectors::Scalar($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::vector::Vectors::Avx2($isa) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::vector::Vectors::Avx512($isa) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::vector::Vectors::Neon($isa) => $body,
        }
    };
}
pub(crate) use with_isa;

impl Vectors {
    /// Every set that this CPU has, with its name, the widest last.
    pub fn available() -> impl Iterator<Item = (&'static str, Self)> {
        let sets = [
            Some(("scalar", Self::Scalar(scalar::Scalar))),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(|isa| ("avx2", Self::Avx2(isa))),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(|isa| ("avx512", Self::Avx512(isa))),
            #[cfg(target_arch = "aarch64")]
            neon::Neon::detect().map(|isa| ("neon", Self::Neon(isa))),
        ];
        sets.into_iter().flatten()
    }

    pub fn widest() -> Self {
        Self::available().last().map_or(Self::Scalar(scalar::Scalar), |(_, vectors)| vectors)
    }

    /// The set that a spec asks for.
    pub fn chosen(options: &Options) -> Result<Self, SpecError> {
        let choices: Vec<_> =
            [("auto", Self::widest())].into_iter().chain(Self::available()).collect();
        options.choice(&VECTORS, &choices).map_err(|_| {
            let names = vector_sets().join(", ");
            options.reject(&VECTORS, format!("on this CPU, expected one of auto, {names}"))
        })
    }
}

/// The values of the `vectors` option that this CPU can run. `auto` stands for the last.
pub fn vector_sets() -> Vec<&'static str> {
    Vectors::available().map(|(name, _)| name).collect()
}
