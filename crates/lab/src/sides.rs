//! The two sides of a comparison.

use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Old,
    New,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Old, Self::New];

    /// Who goes first in pair `number`. Going first may help or harm, so the sides take turns at it.
    pub fn order_of(number: usize) -> [Self; 2] {
        if number.is_multiple_of(2) { [Self::Old, Self::New] } else { [Self::New, Self::Old] }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Old => "old",
            Self::New => "new",
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Old => Self::New,
            Self::New => Self::Old,
        }
    }
}

/// One of something for each side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Sides<T> {
    pub old: T,
    pub new: T,
}

impl<T> Sides<T> {
    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self { old: make(Side::Old), new: make(Side::New) }
    }

    pub fn map<'s, U>(&'s self, mut change: impl FnMut(&'s T) -> U) -> Sides<U> {
        Sides { old: change(&self.old), new: change(&self.new) }
    }

    pub fn both(&self, holds: impl Fn(&T) -> bool) -> bool {
        holds(&self.old) && holds(&self.new)
    }

    pub fn either(&self, holds: impl Fn(&T) -> bool) -> bool {
        holds(&self.old) || holds(&self.new)
    }
}

impl<T> Sides<Option<T>> {
    /// Both, unless a side has none.
    pub fn transpose(self) -> Option<Sides<T>> {
        Some(Sides { old: self.old?, new: self.new? })
    }
}

impl Sides<f64> {
    /// New over old.
    pub fn ratio(self) -> f64 {
        self.new / self.old
    }

    pub fn larger(self) -> f64 {
        self.old.max(self.new)
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Old => &mut self.old,
            Side::New => &mut self.new,
        }
    }
}
