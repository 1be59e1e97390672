//! The named choices of a recipe.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::error::quoted;
use crate::{BoardError, Size};

/// How a board is laid out before single obstacles are scattered on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// The plain rectangle.
    Scatter,
    /// Two or four rooms, with doors in walls too thick to jump.
    Rooms,
    /// A grid of small rooms, with doors along a random spanning tree and a few more.
    Mazes,
    /// Three to five ranks, as long as the longer side of the size.
    Strips,
    /// A cross, a ring, a disc or a diamond.
    Shapes,
}

impl Family {
    /// Every family.
    pub const ALL: &[Self] = &[Self::Scatter, Self::Rooms, Self::Mazes, Self::Strips, Self::Shapes];

    /// The name that it reads and prints as.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Scatter => "scatter",
            Self::Rooms => "rooms",
            Self::Mazes => "mazes",
            Self::Strips => "strips",
            Self::Shapes => "shapes",
        }
    }

    pub(super) fn usual_density(self) -> RangeInclusive<f64> {
        match self {
            Self::Scatter => 0.02..=0.20,
            Self::Strips => 0.0..=0.05,
            Self::Rooms | Self::Mazes | Self::Shapes => 0.0..=0.0,
        }
    }

    pub(super) fn check_size(self, size: Size) -> Result<(), BoardError> {
        let (short, long) = (size.width().min(size.height()), size.width().max(size.height()));
        let (least_short, least_long) = match self {
            Self::Scatter | Self::Strips => (1, 2),
            Self::Rooms | Self::Mazes => (4, 10),
            Self::Shapes => (6, 6),
        };
        if short < least_short || long < least_long {
            return Err(BoardError(format!(
                "{size} is too small for {self}; the least is {least_long}x{least_short}"
            )));
        }
        match self {
            Self::Strips => Size::new(long, super::walls::WIDEST_STRIP).map(drop),
            _ => Ok(()),
        }
    }
}

/// Where the tours of a set must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tours {
    /// Anywhere.
    Open,
    /// One move from the start.
    Closed,
    /// Open or closed, at random.
    Mixed,
    /// On a random square.
    FixedEnd,
}

impl Tours {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Open, Self::Closed, Self::Mixed, Self::FixedEnd];

    /// The name that it reads and prints as.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Closed => "closed",
            Self::Mixed => "mixed",
            Self::FixedEnd => "fixed-end",
        }
    }
}

macro_rules! read_and_print_by_name {
    ($kind:ty, $what:literal) => {
        impl fmt::Display for $kind {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.pad(self.name())
            }
        }

        impl FromStr for $kind {
            type Err = BoardError;

            fn from_str(text: &str) -> Result<Self, BoardError> {
                Self::ALL.iter().copied().find(|kind| kind.name() == text).ok_or_else(|| {
                    let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
                    let (text, names) = (quoted(text), names.join(", "));
                    BoardError(format!("{text} is not {}; choose from {names}", $what))
                })
            }
        }
    };
}

read_and_print_by_name!(Family, "a family of boards");
read_and_print_by_name!(Tours, "a kind of tour");
