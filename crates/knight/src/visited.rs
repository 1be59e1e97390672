//! Sets of visited squares, a bit for each.

use tourlab_board::MoveTable;

/// Which word holds `square`, and its bit there.
#[inline(always)]
pub(crate) fn locate(square: u32) -> (usize, u64) {
    ((square / u64::BITS) as usize, 1 << (square % u64::BITS))
}

pub(crate) struct Visited(Vec<u64>);

impl Visited {
    /// An empty set for squares with indices below `area`.
    pub fn empty(area: usize) -> Self {
        Self(vec![0; area.div_ceil(u64::BITS as usize)])
    }

    #[inline(always)]
    pub fn contains(&self, square: u32) -> bool {
        let (word, bit) = locate(square);
        self.0[word] & bit != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, square: u32) {
        let (word, bit) = locate(square);
        self.0[word] |= bit;
    }

    #[inline(always)]
    pub fn remove(&mut self, square: u32) {
        let (word, bit) = locate(square);
        self.0[word] &= !bit;
    }

    /// A bit for each slot of `square`'s row whose target is not in the set.
    #[inline(always)]
    pub fn unvisited_slots(&self, moves: &MoveTable, square: u32) -> u8 {
        // All eight slots, used or not: a loop of varying length would be mispredicted.
        let (row, used) = moves.row(square);
        let slots = row.iter().enumerate();
        slots.fold(0, |open, (slot, &to)| open | u8::from(!self.contains(to)) << slot) & used
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
