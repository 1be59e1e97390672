//! The solvers' move table. The checker does not use it, so one bug cannot fool both.

use aligned_vec::{AVec, ConstAlign};

use crate::Board;

/// The knight's moves as `(dx, dy)`, in ascending order of the target's index.
pub const KNIGHT_MOVES: [(i32, i32); 8] = {
    let mut moves = [(0, 0); 8];
    let (mut found, mut cell) = (0, 0);
    while cell < 25 {
        let (dx, dy) = (cell % 5 - 2, cell / 5 - 2);
        if dx * dx + dy * dy == 5 {
            moves[found] = (dx, dy);
            found += 1;
        }
        cell += 1;
    }
    assert!(found == moves.len());
    moves
};

const CACHE_LINE: usize = 64;
/// Some tens of microseconds of work.
const SQUARES_BETWEEN_POLLS: usize = 2048;

/// For each square, the free squares one move away, ascending. A blocked square has none.
///
/// The table starts on a cache line, and each line holds two whole rows.
#[derive(Clone, Debug)]
pub struct MoveTable {
    rows: AVec<[u32; 8], ConstAlign<CACHE_LINE>>,
    degrees: Vec<u8>,
}

impl MoveTable {
    /// Generates the table. On a large board it asks `should_stop` now and then, and returns
    /// `None` as soon as that says yes.
    pub fn build(board: &Board, should_stop: impl Fn() -> bool) -> Option<Self> {
        let size = board.size();
        let free = board.free_map();
        let mut table = Self {
            rows: AVec::with_capacity(CACHE_LINE, size.area()),
            degrees: Vec::with_capacity(size.area()),
        };
        for (index, from) in size.squares().enumerate() {
            if (index + 1) % SQUARES_BETWEEN_POLLS == 0 && should_stop() {
                return None;
            }
            let (mut row, mut degree) = ([0; 8], 0);
            for (dx, dy) in KNIGHT_MOVES {
                let (x, y) = (from.x.wrapping_add_signed(dx), from.y.wrapping_add_signed(dy));
                if x < size.width() && y < size.height() {
                    let target = y * size.width() + x;
                    row[degree] = target;
                    degree += usize::from(free[target as usize]);
                }
            }
            table.rows.push(row);
            table.degrees.push(if free[index] { degree as u8 } else { 0 });
        }
        debug_assert!(table.is_sorted_and_symmetric());
        Some(table)
    }

    /// The squares one move from `square`, ascending.
    #[inline]
    pub fn targets(&self, square: u32) -> &[u32] {
        &self.rows[square as usize][..usize::from(self.degrees[square as usize]).min(8)]
    }

    /// All eight slots of `square`'s row, and a bit for each that is in use. The others hold some
    /// index of the board, so a loop can read all eight without a branch and mask afterwards.
    #[inline]
    pub fn row(&self, square: u32) -> (&[u32; 8], u8) {
        (&self.rows[square as usize], ((1u32 << self.degrees[square as usize]) - 1) as u8)
    }

    /// For each square, how many moves it has.
    #[inline]
    pub fn degrees(&self) -> &[u8] {
        &self.degrees
    }

    /// Removes the move between two squares, in both directions, if it is there.
    pub fn remove(&mut self, a: u32, b: u32) {
        for (from, to) in [(a, b), (b, a)] {
            if let Some(slot) = self.targets(from).iter().position(|&target| target == to) {
                self.rows[from as usize].copy_within(slot + 1.., slot);
                self.degrees[from as usize] -= 1;
            }
        }
    }

    /// The memory it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows) + size_of_val(&*self.degrees)
    }

    fn is_sorted_and_symmetric(&self) -> bool {
        (0..self.degrees.len() as u32).all(|from| {
            let targets = self.targets(from);
            targets.is_sorted_by(|a, b| a < b)
                && targets.iter().all(|&to| self.targets(to).contains(&from))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::is_knight_move;
    use crate::{Size, Square};

    #[test]
    fn every_table_is_aligned_and_agrees_with_the_checker() {
        for (width, height) in (1..=9).flat_map(|width| (1..=9).map(move |height| (width, height)))
        {
            let size = Size::new(width, height).unwrap();
            let board = Board::new(size, &[Square::new(width / 2, height / 3)]).unwrap();
            let table = MoveTable::build(&board, || false).unwrap();
            assert_eq!(table.rows.as_ptr() as usize % 64, 0);
            for from in size.squares() {
                let expected: Vec<_> = board
                    .free_squares()
                    .filter(|&to| board.is_free(from) && is_knight_move(from, to))
                    .map(|to| size.index(to))
                    .collect();
                assert_eq!(table.targets(size.index(from)), expected, "{from} on {size}");
            }
        }
    }

    #[test]
    fn a_large_table_can_be_abandoned() {
        let board = Board::new("100".parse().unwrap(), &[]).unwrap();
        assert!(MoveTable::build(&board, || true).is_none());
    }
}
