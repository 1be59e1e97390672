//! What both micro benches run: one small, fixed piece of work for every registered solver.
//!
//! ```
//! for workload in tourlab_micro::workloads() {
//!     assert!(workload.run() > 0, "{} did no work", workload.name);
//! }
//! ```

use tourlab_board::{Board, Finish, Problem, Size, Square};
use tourlab_knight::Goal;
use tourlab_search::{Budget, Run, Settings};

/// About a millisecond of plain search.
const MAX_NODES: u64 = 100_000;
const QUEENS: u32 = 10;

/// One solver on its problem.
pub struct Workload {
    /// `tour/NAME` or `queens/NAME`.
    pub name: String,
    solve: Box<dyn Fn(&Run) -> u64>,
}

impl Workload {
    /// Solves once, and returns the nodes. Callgrind collects within this function, by its name.
    #[inline(never)]
    pub fn run(&self) -> u64 {
        (self.solve)(&Run::new(Settings::default().with_budget(Budget::nodes(MAX_NODES))))
    }
}

/// An open tour of the empty 8x8 board from a1.
pub fn chessboard() -> Problem {
    let board = Size::new(8, 8).and_then(|size| Board::new(size, &[]));
    board
        .and_then(|board| Problem::new(board, Square::A1, Finish::Anywhere))
        .expect("8x8 is a board")
}

/// A workload for each solver in the registries.
pub fn workloads() -> Vec<Workload> {
    let tours = tourlab_knight::SOLVERS.iter().map(|entry| {
        let (_, solver) = tourlab_knight::solver(entry.info.name).expect("it is registered");
        let problem = chessboard();
        let goal = if entry.info.for_counting { Goal::Count } else { Goal::Find };
        let solve = Box::new(move |run: &Run| solver.solve(&problem, goal, run).nodes);
        Workload { name: format!("tour/{}", entry.info.name), solve }
    });
    let queens = tourlab_queens::SOLVERS.iter().map(|entry| {
        let (_, solver) = tourlab_queens::solver(entry.info.name).expect("it is registered");
        let size = tourlab_queens::Size::new(QUEENS).expect("it is in range");
        let solve = Box::new(move |run: &Run| solver.count(size, run).nodes);
        Workload { name: format!("queens/{}", entry.info.name), solve }
    });
    tours.chain(queens).collect()
}
