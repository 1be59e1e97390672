//! Seeded sets of boards. A recipe and a seed give the same boards on every machine and in every
//! release.
//!
//! ```
//! use tourlab_board::generate::{Family, Recipe, Tours};
//! use tourlab_board::proof::Proof;
//!
//! let recipe = Recipe::new(Family::Scatter, "14x14".parse()?)
//!     .with_density(0.05..=0.20)
//!     .with_tours(Tours::Closed);
//! for problem in recipe.boards(7)?.take(10) {
//!     assert!(problem.board().free_count() < 14 * 14);
//!     assert_eq!(Proof::by_colour(&problem), None);
//! }
//! # Ok::<(), tourlab_board::BoardError>(())
//! ```

mod dice;
mod kinds;
mod obstacles;
mod walls;

use std::ops::RangeInclusive;

use self::dice::Dice;
pub use self::kinds::{Family, Tours};
use self::obstacles::FreeSquares;
use crate::{BoardError, Finish, Problem, Size};

/// What kind of boards to make.
#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    family: Family,
    size: Size,
    density: RangeInclusive<f64>,
    tours: Tours,
    balanced: bool,
}

impl Recipe {
    /// Colour-balanced boards, open and closed mixed, at the family's usual density.
    pub fn new(family: Family, size: Size) -> Self {
        Self { family, size, density: family.usual_density(), tours: Tours::Mixed, balanced: true }
    }

    /// Sets the share of squares, walls aside, that single obstacles take. Each board draws its
    /// own share from the range, and keeps at least two squares.
    pub fn with_density(self, density: RangeInclusive<f64>) -> Self {
        Self { density, ..self }
    }

    /// Sets where the tours must end.
    pub fn with_tours(self, tours: Tours) -> Self {
        Self { tours, ..self }
    }

    /// Sets whether every board must pass the colour count. That can take a few more obstacles
    /// than the density asks for.
    pub fn with_balance(self, balanced: bool) -> Self {
        Self { balanced, ..self }
    }

    /// The endless sequence of boards for a seed. Fails if the recipe cannot be met.
    pub fn boards(&self, seed: u64) -> Result<Boards, BoardError> {
        let (low, high) = (*self.density.start(), *self.density.end());
        if !(0.0 <= low && low <= high && high < 1.0) {
            let [low, high] = [low, high].map(|share| (100.0 * share) as f32);
            return Err(BoardError(format!(
                "the density must rise from 0% to under 100%, and {low}% to {high}% does not"
            )));
        }
        self.family.check_size(self.size)?;
        Ok(Boards { recipe: self.clone(), seed, made: 0 })
    }

    fn make(&self, dice: &mut Dice) -> Problem {
        let mut free = FreeSquares::new(&walls::plan(self.family, self.size, dice));
        let tours = match self.tours {
            Tours::Mixed => [Tours::Open, Tours::Closed][dice.below(2)],
            tours => tours,
        };
        let share = dice.within(&self.density);
        let keep = (free.count() - (share * free.count() as f64).round() as usize).max(2);
        if self.balanced {
            free.thin_evenly(keep, tours != Tours::Closed, dice);
        } else {
            free.thin(keep, dice);
        }
        let (start, end) = free.pick_ends(self.balanced, dice);
        let finish = match tours {
            Tours::Closed => Finish::Closed,
            Tours::FixedEnd => Finish::At(end),
            Tours::Open | Tours::Mixed => Finish::Anywhere,
        };
        Problem::new(free.into_board(), start, finish).expect("the ends are two free squares")
    }
}

/// The boards of a [`Recipe`]. It never ends, so `take` as many as are wanted.
#[derive(Clone, Debug)]
pub struct Boards {
    recipe: Recipe,
    seed: u64,
    made: u64,
}

impl Iterator for Boards {
    type Item = Problem;

    fn next(&mut self) -> Option<Problem> {
        self.nth(0)
    }

    /// Each board has a random stream of its own, so skipping costs nothing.
    fn nth(&mut self, skipped: usize) -> Option<Problem> {
        let number = self.made.wrapping_add(skipped as u64);
        self.made = number.wrapping_add(1);
        Some(self.recipe.make(&mut Dice::new(self.seed, number)))
    }
}
