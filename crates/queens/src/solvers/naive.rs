//! The textbook search, as Wirth teaches it: a row at a time, with an array of bools for the
//! columns and one for each direction of diagonal.
//!
//! The other solvers are timed against it, so it stays plain.

use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use crate::tree::{Prefix, Region, SubtreeSearch, Subtrees};
use crate::{Outcome, Plan, Size, Solver};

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
        let (mut board, mut meter) = (Board::new(size), run.meter());
        run.setup_done(self.footprint(size));
        Outcome::new(board.count_from(0, &mut meter), meter.nodes())
    }

    fn plan(&self, size: Size) -> Plan {
        Subtrees::plain(size, Self)
    }
}

impl SubtreeSearch for Naive {
    const THREADED: bool = false;

    fn footprint(&self, size: Size) -> Footprint {
        Footprint { state_bytes: 5 * size.get() as usize - 2, ..Footprint::default() }
    }

    fn searcher(&self, size: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        move |_, prefix, meter| {
            let mut board = Board::new(size);
            for row in 0..prefix.rows {
                board.mark(row, prefix.columns[row].into(), true);
            }
            board.count_from(prefix.rows, meter)
        }
    }
}

/// Which lines hold a queen.
struct Board {
    columns: Vec<bool>,
    rising: Vec<bool>,
    falling: Vec<bool>,
}

impl Board {
    fn new(size: Size) -> Self {
        let n = size.get() as usize;
        Self {
            columns: vec![false; n],
            rising: vec![false; 2 * n - 1],
            falling: vec![false; 2 * n - 1],
        }
    }

    fn is_safe(&self, row: usize, column: usize) -> bool {
        let last = self.columns.len() - 1;
        !self.columns[column] && !self.rising[row + column] && !self.falling[row + last - column]
    }

    fn mark(&mut self, row: usize, column: usize, taken: bool) {
        let last = self.columns.len() - 1;
        self.columns[column] = taken;
        self.rising[row + column] = taken;
        self.falling[row + last - column] = taken;
    }

    fn count_from(&mut self, row: usize, meter: &mut Meter) -> Option<u128> {
        let n = self.columns.len();
        if row == n {
            return Some(1);
        }
        let mut solutions = 0;
        for column in 0..n {
            if self.is_safe(row, column) {
                meter.tick().then_some(())?;
                self.mark(row, column, true);
                solutions += self.count_from(row + 1, meter)?;
                self.mark(row, column, false);
            }
        }
        Some(solutions)
    }
}
