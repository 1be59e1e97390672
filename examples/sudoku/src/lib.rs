//! A Sudoku solver, which always fills the cell that has the fewest digits left.

use std::fmt;
use std::str::FromStr;

const ALL_DIGITS: u16 = 0b11_1111_1110;

/// The 81 cells, row by row. An empty one is 0.
#[derive(Clone, PartialEq)]
pub struct Grid([u8; 81]);

/// The solution, if there is one.
pub fn solve(puzzle: &Grid) -> Option<Grid> {
    solve_while(puzzle, || true)
}

/// Like [`solve`], but it asks before it places each digit, and gives up when it may not.
pub fn solve_while(puzzle: &Grid, mut may_place: impl FnMut() -> bool) -> Option<Grid> {
    let mut grid = puzzle.clone();
    fill(&mut grid, &mut may_place).then_some(grid)
}

fn fill(grid: &mut Grid, may_place: &mut impl FnMut() -> bool) -> bool {
    let empty = (0..81).filter(|&cell| grid.0[cell] == 0);
    let choices = empty.map(|cell| (cell, digits_left(grid, cell)));
    let Some((cell, digits)) = choices.min_by_key(|(_, digits)| digits.count_ones()) else {
        return true;
    };
    for digit in (1..=9).filter(|digit| digits & 1 << digit != 0) {
        if !may_place() {
            break;
        }
        grid.0[cell] = digit;
        if fill(grid, may_place) {
            return true;
        }
    }
    grid.0[cell] = 0;
    false
}

/// A bit for each digit that the cell's row, column and box all lack.
fn digits_left(grid: &Grid, cell: usize) -> u16 {
    let (row, column) = (cell / 9, cell % 9);
    let corner = row / 3 * 27 + column / 3 * 3;
    let mut used = 0;
    for step in 0..9 {
        used |= 1 << grid.0[row * 9 + step];
        used |= 1 << grid.0[step * 9 + column];
        used |= 1 << grid.0[corner + step / 3 * 9 + step % 3];
    }
    ALL_DIGITS & !used
}

impl FromStr for Grid {
    type Err = String;

    /// Reads 81 digits, with a dot or 0 for an empty cell. White space does not count.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut cells = Vec::new();
        for mark in text.replace('.', "0").chars().filter(|mark| !mark.is_whitespace()) {
            cells.push(mark.to_digit(10).ok_or(format!("{mark:?} is no digit"))? as u8);
        }
        let found = cells.len();
        cells.try_into().map(Self).map_err(|_| format!("it has {found} cells, and not 81"))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|digit| write!(out, "{digit}"))
    }
}
