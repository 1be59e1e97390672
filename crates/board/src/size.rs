//! The dimensions of a board, and the numbering of its squares.

use std::fmt;
use std::str::FromStr;

use crate::error::quoted;
use crate::square::whole_number;
use crate::{BoardError, Square};

/// The most squares a board may have: 4096x4096, or any other shape of that area.
pub const MAX_SQUARES: usize = 1 << 24;

/// Files by ranks. It reads as `8`, `10x8` or `10×8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u32,
    height: u32,
}

impl Size {
    /// Fails if a side is 0 or the area is over [`MAX_SQUARES`].
    pub fn new(width: u32, height: u32) -> Result<Self, BoardError> {
        match u64::from(width) * u64::from(height) {
            0 => Err(BoardError(format!(
                "a {width}x{height} board has no squares; each side must be at least 1"
            ))),
            area if area > MAX_SQUARES as u64 => Err(BoardError(format!(
                "a {width}x{height} board has {area} squares; the limit is {MAX_SQUARES}"
            ))),
            _ => Ok(Self { width, height }),
        }
    }

    /// The number of files.
    #[inline]
    pub const fn width(self) -> u32 {
        self.width
    }

    /// The number of ranks.
    #[inline]
    pub const fn height(self) -> u32 {
        self.height
    }

    /// The number of squares, blocked ones included.
    #[inline]
    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Whether the square lies within the rectangle.
    #[inline]
    pub const fn contains(self, square: Square) -> bool {
        square.x < self.width && square.y < self.height
    }

    /// The index of a square within the rectangle.
    #[inline]
    pub const fn index(self, square: Square) -> u32 {
        square.y * self.width + square.x
    }

    /// The square with this index.
    #[inline]
    pub const fn square(self, index: u32) -> Square {
        Square::new(index % self.width, index / self.width)
    }

    /// All squares, in ascending order of index.
    pub fn squares(self) -> impl Iterator<Item = Square> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| Square::new(x, y)))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        match (whole_number(width.trim()), whole_number(height.trim())) {
            (Some(width), Some(height)) => Self::new(width, height),
            _ => Err(BoardError(format!(
                "{} is not a board size such as 8 or 10x8, of at most {MAX_SQUARES} squares",
                quoted(text)
            ))),
        }
    }
}
