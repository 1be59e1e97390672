//! A rectangle with some squares removed.

use crate::{BoardError, Size, Square};

/// A rectangle and its blocked squares. It stores only those, so a huge empty board costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    size: Size,
    blocked: Vec<u32>,
}

impl Board {
    /// Fails if a blocked square is off the board. Naming one twice does no harm.
    pub fn new(size: Size, blocked: &[Square]) -> Result<Self, BoardError> {
        if let Some(outside) = blocked.iter().find(|&&square| !size.contains(square)) {
            return Err(BoardError(format!(
                "the blocked square {outside} is off the {size} board"
            )));
        }
        let mut blocked: Vec<_> = blocked.iter().map(|&square| size.index(square)).collect();
        blocked.sort_unstable();
        blocked.dedup();
        Ok(Self { size, blocked })
    }

    /// The rectangle.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// The indices of the blocked squares, ascending.
    pub fn blocked(&self) -> &[u32] {
        &self.blocked
    }

    /// The blocked squares, in ascending order of index.
    pub fn blocked_squares(&self) -> impl Iterator<Item = Square> {
        self.blocked.iter().map(|&index| self.size.square(index))
    }

    /// How many squares a tour must visit.
    #[inline]
    pub fn free_count(&self) -> usize {
        self.size.area() - self.blocked.len()
    }

    /// Whether the square is on the board and not blocked. This searches the blocked squares, so
    /// a loop over the board is better served by [`Board::free_map`].
    pub fn is_free(&self, square: Square) -> bool {
        self.size.contains(square) && self.blocked.binary_search(&self.size.index(square)).is_err()
    }

    /// For each index, whether that square is free.
    pub fn free_map(&self) -> Vec<bool> {
        let mut free = vec![true; self.size.area()];
        for &index in &self.blocked {
            free[index as usize] = false;
        }
        free
    }

    /// The free squares, in ascending order of index.
    pub fn free_squares(&self) -> impl Iterator<Item = Square> {
        let mut blocked = self.blocked.iter().peekable();
        self.size
            .squares()
            .filter(move |&square| blocked.next_if_eq(&&self.size.index(square)).is_none())
    }
}
