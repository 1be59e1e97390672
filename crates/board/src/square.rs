//! Squares and their names.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::BoardError;
use crate::error::quoted;

/// A square, counted from 0 at the bottom left. It reads and prints as `a1`, and files after `z`
/// are `aa`, `ab` and so on. It also reads as `x,y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Square {
    /// The file, or column.
    pub x: u32,
    /// The rank, or row.
    pub y: u32,
}

impl Square {
    /// The bottom left square.
    pub const A1: Self = Self::new(0, 0);

    /// The square in file `x` and rank `y`.
    pub const fn new(x: u32, y: u32) -> Self {
        Self { x, y }
    }

    /// Whether it has the colour of a1. A knight changes colour with every move.
    #[inline]
    pub const fn is_dark(self) -> bool {
        (self.x ^ self.y) & 1 == 0
    }

    /// The letters of its file.
    pub fn file(self) -> impl fmt::Display {
        File(self.x)
    }

    fn from_name(name: &str) -> Option<Self> {
        let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
        let file = letters.bytes().try_fold(0u32, |file, letter| {
            file.checked_mul(26)?.checked_add(u32::from(letter.to_ascii_lowercase() - b'a') + 1)
        })?;
        Some(Self::new(file.checked_sub(1)?, whole_number(digits)?.checked_sub(1)?))
    }
}

/// Digits alone: `u32`'s own parser also takes a sign.
pub(crate) fn whole_number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

struct File(u32);

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 >= 26 {
            File(self.0 / 26 - 1).fmt(out)?;
        }
        fmt::Write::write_char(out, char::from(b'a' + (self.0 % 26) as u8))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.file(), u64::from(self.y) + 1)
    }
}

impl FromStr for Square {
    type Err = BoardError;

    fn from_str(text: &str) -> Result<Self, BoardError> {
        let square = match text.split_once(',') {
            Some((x, y)) => {
                whole_number(x.trim()).zip(whole_number(y.trim())).map(|(x, y)| Self::new(x, y))
            }
            None => Self::from_name(text.trim()),
        };
        square.ok_or_else(|| BoardError(format!("{} is not a square such as e4", quoted(text))))
    }
}

impl Serialize for Square {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Square {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Cow::<str>::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// Reads square names separated by white space, commas or semicolons.
pub fn parse_squares(text: &str) -> Result<Vec<Square>, BoardError> {
    text.split(|c: char| c.is_whitespace() || c == ',' || c == ';')
        .filter(|name| !name.is_empty())
        .map(str::parse)
        .collect()
}
