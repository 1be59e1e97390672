//! Scattering single obstacles, and choosing the ends of the tour.

use super::dice::Dice;
use super::walls::Plan;
use crate::{Board, Size, Square};

/// The squares not blocked yet, dark and light.
pub struct FreeSquares {
    size: Size,
    by_colour: [Vec<Square>; 2],
}

impl FreeSquares {
    pub fn new(plan: &Plan) -> Self {
        let of_colour = |dark| plan.floor().filter(|square| square.is_dark() == dark).collect();
        Self { size: plan.size(), by_colour: [true, false].map(of_colour) }
    }

    pub fn count(&self) -> usize {
        self.by_colour.iter().map(Vec::len).sum()
    }

    /// Blocks squares of any colour until `keep` are left.
    pub fn thin(&mut self, keep: usize, dice: &mut Dice) {
        while self.count() > keep {
            let (colour, place) = self.locate(dice.below(self.count()));
            self.by_colour[colour].swap_remove(place);
        }
    }

    /// Blocks squares until at most `keep` are left and the colours are level, or one apart if
    /// that is allowed.
    pub fn thin_evenly(&mut self, keep: usize, may_be_odd: bool, dice: &mut Dice) {
        let each = self.by_colour.iter().map(Vec::len).fold(keep / 2, usize::min);
        let mut spare = may_be_odd && keep > 2 * each;
        let first = dice.below(2);
        for colour in [first, 1 - first] {
            let squares = &mut self.by_colour[colour];
            let quota = each + usize::from(squares.len() > each && std::mem::take(&mut spare));
            while squares.len() > quota {
                squares.swap_remove(dice.below(squares.len()));
            }
        }
    }

    /// Two different squares. If `balanced`, their colours suit a tour from one to the other.
    pub fn pick_ends(&self, balanced: bool, dice: &mut Dice) -> (Square, Square) {
        let [dark, light] = &self.by_colour;
        let pool = match dark.len().cmp(&light.len()) {
            _ if !balanced => 0..self.count(),
            std::cmp::Ordering::Greater => 0..dark.len(),
            std::cmp::Ordering::Less => dark.len()..self.count(),
            std::cmp::Ordering::Equal => {
                let ends = [dark, light].map(|squares| squares[dice.below(squares.len())]);
                let first = dice.below(2);
                return (ends[first], ends[1 - first]);
            }
        };
        let first = dice.below(pool.len());
        let second = (first + 1 + dice.below(pool.len() - 1)) % pool.len();
        let square = |number| {
            let (colour, place) = self.locate(pool.start + number);
            self.by_colour[colour][place]
        };
        (square(first), square(second))
    }

    pub fn into_board(self) -> Board {
        let mut free = vec![false; self.size.area()];
        for &square in self.by_colour.iter().flatten() {
            free[self.size.index(square) as usize] = true;
        }
        let blocked: Vec<_> =
            self.size.squares().zip(free).filter(|(_, free)| !free).map(|(at, _)| at).collect();
        Board::new(self.size, &blocked).expect("the squares come from the board")
    }

    /// The colour and place of a square, counting the dark ones first.
    fn locate(&self, number: usize) -> (usize, usize) {
        number.checked_sub(self.by_colour[0].len()).map_or((0, number), |place| (1, place))
    }
}
