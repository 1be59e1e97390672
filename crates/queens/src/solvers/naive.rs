//! The textbook search, as Wirth teaches it: a row at a time, with an array of bools for the
//! columns and one for each direction of diagonal.
//!
//! The other solvers are timed against it, so it stays plain.

use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use crate::{Outcome, Size, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("naive", "textbook backtracking on three arrays of bools")
        .counts()
        .complete()
        .up_to(Size::MAX.get() as usize),
    build: |_| Ok(Box::new(Naive)),
};

struct Naive;

impl Solver for Naive {
    fn count(&self, size: Size, run: &Run) -> Outcome {
        let n = size.get() as usize;
        let mut search = Search {
            columns: vec![false; n],
            rising: vec![false; 2 * n - 1],
            falling: vec![false; 2 * n - 1],
            meter: run.meter(),
        };
        run.setup_done(Footprint { state_bytes: 5 * n - 2, ..Footprint::default() });
        Outcome::new(search.count_from(0), search.meter.nodes())
    }
}

struct Search<'a> {
    columns: Vec<bool>,
    rising: Vec<bool>,
    falling: Vec<bool>,
    meter: Meter<'a>,
}

impl Search<'_> {
    fn count_from(&mut self, row: usize) -> Option<u128> {
        let n = self.columns.len();
        if row == n {
            return Some(1);
        }
        let mut solutions = 0;
        for column in 0..n {
            let (rising, falling) = (row + column, row + n - 1 - column);
            if self.columns[column] || self.rising[rising] || self.falling[falling] {
                continue;
            }
            if !self.meter.tick() {
                return None;
            }
            (self.columns[column], self.rising[rising], self.falling[falling]) = (true, true, true);
            solutions += self.count_from(row + 1)?;
            (self.columns[column], self.rising[rising], self.falling[falling]) =
                (false, false, false);
        }
        Some(solutions)
    }
}
