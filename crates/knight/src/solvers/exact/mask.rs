//! The links of one square, as bits.

/// Bits 0 to 7 are the directions of [`KNIGHT_MOVES`](tourlab_board::KNIGHT_MOVES). The others
/// stand in for the moves that the two ends of a path lack, so that every square has two links.
pub type Mask = u16;

pub const KNIGHT: Mask = 0xff;
/// The direction from the end of a path to the hub.
pub const TO_HUB: u32 = 8;
pub const END: Mask = 1 << TO_HUB;
/// The start's link to the hub. It is always in use and never explored.
pub const START: Mask = 1 << 9;
/// Two links that lead nowhere, so that a blocked square wants no others.
pub const BLOCKED: Mask = 0b11 << 10;

/// The direction that undoes a knight's move.
#[inline]
pub const fn reverse(direction: u32) -> u32 {
    7 - direction
}

#[inline]
pub fn directions(mut mask: Mask) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || take_direction(&mut mask))
}

#[inline]
pub fn take_direction(mask: &mut Mask) -> Option<u32> {
    (*mask != 0).then(|| {
        let direction = mask.trailing_zeros();
        *mask &= *mask - 1;
        direction
    })
}

/// Whether a mask has at least two links.
#[inline]
pub const fn has_two(mask: Mask) -> bool {
    mask & mask.wrapping_sub(1) != 0
}

/// A link, named from one of its ends. That end is never the hub.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Link(u32);

impl Link {
    #[inline]
    pub const fn new(from: u32, direction: u32) -> Self {
        Self(from << 4 | direction)
    }

    #[inline]
    pub const fn from(self) -> u32 {
        self.0 >> 4
    }

    #[inline]
    pub const fn direction(self) -> u32 {
        self.0 & 15
    }

    #[inline]
    pub const fn bit(self) -> Mask {
        1 << self.direction()
    }
}
