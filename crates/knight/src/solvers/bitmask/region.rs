//! The squares that a path can still reach, renumbered to fit one word.
//!
//! The new numbers keep the order of the old ones, so moves are tried in the same order.

use tourlab_board::MoveTable;

use super::lane::{WORD, WordMoves};
use crate::visited::Visited;

const OUTSIDE: u8 = u8::MAX;

pub struct Region {
    moves: WordMoves,
    /// The board index of each bit.
    squares: Vec<u32>,
    /// The bit of each board index, or `OUTSIDE`.
    bits: Vec<u8>,
}

impl Region {
    pub fn new(area: usize) -> Self {
        Self {
            moves: WordMoves([0; WORD + 1]),
            squares: Vec::with_capacity(WORD),
            bits: vec![OUTSIDE; area],
        }
    }

    /// Gathers all that can be reached from `head` through the `untried` slots of its row, and
    /// returns those moves as bits. Returns `None` if there is more than a word holds.
    pub fn gather(
        &mut self,
        table: &MoveTable,
        visited: &Visited,
        head: u32,
        untried: u8,
    ) -> Option<u64> {
        for square in self.squares.drain(..) {
            self.bits[square as usize] = OUTSIDE;
        }
        let slots = table.targets(head).iter().enumerate();
        let first_moves = slots.filter(|(slot, _)| untried >> slot & 1 == 1).map(|(_, &to)| to);
        first_moves.clone().try_for_each(|square| self.include(square))?;
        let mut expanded = 0;
        while let Some(&square) = self.squares.get(expanded) {
            for &next in table.targets(square).iter().filter(|&&next| !visited.contains(next)) {
                self.include(next)?;
            }
            expanded += 1;
        }

        self.squares.sort_unstable();
        for (bit, &square) in (0..).zip(&self.squares) {
            self.bits[square as usize] = bit;
        }
        for bit in 0..self.squares.len() {
            self.moves.0[bit] = self.word(table.targets(self.squares[bit]).iter().copied());
        }
        Some(self.word(first_moves))
    }

    pub fn moves(&self) -> &WordMoves {
        &self.moves
    }

    pub fn len(&self) -> usize {
        self.squares.len()
    }

    pub fn square(&self, bit: u8) -> u32 {
        self.squares[usize::from(bit)]
    }

    pub fn bytes(&self) -> usize {
        size_of::<WordMoves>() + WORD * size_of::<u32>() + self.bits.len()
    }

    fn include(&mut self, square: u32) -> Option<()> {
        if self.bits[square as usize] == OUTSIDE {
            if self.squares.len() == WORD {
                return None;
            }
            // Any bit marks it for now. The real ones are dealt out after sorting.
            self.bits[square as usize] = 0;
            self.squares.push(square);
        }
        Some(())
    }

    /// The bits of those `squares` that lie in the region.
    fn word(&self, squares: impl Iterator<Item = u32>) -> u64 {
        squares.fold(0, |word, square| word | 1u64.unbounded_shl(self.bits[square as usize].into()))
    }
}
