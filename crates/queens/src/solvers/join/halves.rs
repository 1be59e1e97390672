//! Joining an upper and a lower quadrant into half-boards.

use tourlab_search::Meter;

use super::quadrants::Shelf;
use super::signature::Corner;
use super::signatures::Signatures;
use crate::vector::Isa;

/// Two shelves, moved to the quadrants of one half of the board.
#[derive(Default)]
pub struct Halves {
    signatures: [Vec<u64>; 2],
    starts: [Vec<u32>; 2],
}

impl Halves {
    /// Takes an upper and a lower shelf, whose rows together are as many as a half has columns.
    pub fn load(&mut self, isa: impl Isa, shelves: [&Shelf; 2], far: bool) {
        for (index, shelf) in shelves.into_iter().enumerate() {
            let (corner, moved) = (Corner { far, lower: index == 1 }, &mut self.signatures[index]);
            moved.resize(shelf.signatures.len(), 0);
            isa.enable(
                #[inline(always)]
                || {
                    for (moved, &signature) in moved.iter_mut().zip(&shelf.signatures) {
                        *moved = corner.reflect(signature);
                    }
                },
            );
            shelf.starts[..].clone_into(&mut self.starts[index]);
        }
    }

    /// Appends the half-boards whose upper quadrant has a pattern of columns at one of `places`,
    /// with the bits of `mark` set. Each is a node; `None` means that the meter ran dry.
    pub fn join(
        &self,
        isa: impl Isa,
        places: impl Iterator<Item = usize>,
        mark: u64,
        boards: &mut Signatures,
        meter: &mut Meter,
    ) -> Option<()> {
        let last = self.starts[0].len() - 2;
        isa.enable(
            #[inline(always)]
            || {
                for place in places {
                    let before = boards.len();
                    boards.join(isa, self.cell(0, place), self.cell(1, last - place), mark);
                    meter.spend((boards.len() - before) as u64).then_some(())?;
                }
                Some(())
            },
        )
    }

    #[inline(always)]
    fn cell(&self, index: usize, place: usize) -> &[u64] {
        let starts = &self.starts[index];
        &self.signatures[index][starts[place] as usize..starts[place + 1] as usize]
    }
}
