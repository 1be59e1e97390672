//! The side of a board.

use std::fmt;
use std::str::FromStr;

/// The n of N-Queens, from 1 to 32, so that a row fits a `u32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size(u32);

/// A size that is out of range or no number. The message gives the range.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the number of queens must be a whole number from 1 to {max}, not {0:?}", max = Size::MAX)]
pub struct SizeError(String);

impl Size {
    /// The largest board.
    pub const MAX: Self = Self(32);

    /// A board of `n` by `n` squares.
    pub fn new(n: u32) -> Result<Self, SizeError> {
        if (1..=Self::MAX.0).contains(&n) { Ok(Self(n)) } else { Err(SizeError(n.to_string())) }
    }

    /// The number of rows, of columns and of queens.
    pub const fn get(self) -> u32 {
        self.0
    }

    /// A bit for each column.
    pub(crate) const fn full_row(self) -> u32 {
        u32::MAX >> (u32::BITS - self.0)
    }
}

impl FromStr for Size {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let size = text.trim().parse().ok().and_then(|n| Self::new(n).ok());
        size.ok_or_else(|| SizeError(text.to_owned()))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_size_gives_the_range() {
        for text in ["0", "33", "x", "", "-1", "8.5", "99999999999999999999"] {
            let message = text.parse::<Size>().unwrap_err().to_string();
            assert!(message.ends_with(&format!("from 1 to 32, not {text:?}")), "{message}");
        }
    }

    #[test]
    fn the_masks_of_the_smallest_and_largest_board_are_right() {
        assert_eq!("1".parse().map(Size::full_row), Ok(1));
        assert_eq!("32".parse().map(Size::full_row), Ok(u32::MAX));
    }
}
