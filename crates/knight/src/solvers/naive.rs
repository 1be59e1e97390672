//! The textbook search: recursion over a grid of bools, with coordinates and bounds checks.
//!
//! Every other solver is held to its answers and timed against it, so it stays plain.

use std::ops::ControlFlow;
use std::thread;

use tourlab_board::{KNIGHT_MOVES, Problem, Square};
use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use crate::finish::may_end_on;
use crate::longest::Longest;
use crate::{Answer, Beyond, Goal, Outcome, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("naive", "textbook depth-first search on a 2D array of bools")
        .counts()
        .complete()
        .ignores_seed()
        .up_to(1 << 20),
    build: |_| Ok(Box::new(Naive)),
};

/// The recursion goes one call deep per square. Larger boards get a stack of their own.
const SQUARES_ON_ANY_STACK: usize = 1024;
/// Well above the frame of `Search::visit`, even in an unoptimised build.
const STACK_BYTES_PER_SQUARE: usize = 1024;

struct Naive;

impl Solver for Naive {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let search = || Search::new(problem, goal, run).answer();
        let squares = problem.board().free_count();
        if squares <= SQUARES_ON_ANY_STACK {
            return search();
        }
        thread::scope(|scope| {
            let deep = thread::Builder::new().stack_size(squares * STACK_BYTES_PER_SQUARE);
            match deep.spawn_scoped(scope, search) {
                Ok(thread) => {
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => {
                    let reason = "the system has no memory for naive's stack".to_owned();
                    Outcome { beyond: Some(Beyond::Limit(reason).into()), ..Outcome::unstarted() }
                }
            }
        })
    }
}

enum Stop {
    Found,
    OutOfBudget,
}

struct Search<'a> {
    problem: &'a Problem,
    goal: Goal,
    squares: usize,
    /// By rank, then file. Blocked squares count as visited.
    visited: Vec<Vec<bool>>,
    path: Vec<Square>,
    longest: Longest<Square>,
    tours: u64,
    meter: Meter<'a>,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem, goal: Goal, run: &'a Run) -> Self {
        let (size, squares) = (problem.size(), problem.board().free_count());
        let mut visited = vec![vec![false; size.width() as usize]; size.height() as usize];
        for square in problem.board().blocked_squares() {
            visited[square.y as usize][square.x as usize] = true;
        }
        let (path, longest) = (Vec::with_capacity(squares), Longest::with_capacity(squares));
        run.setup_done(Footprint {
            state_bytes: size_of_val(&*visited) + size.area() + 2 * squares * size_of::<Square>(),
            table_bytes: size_of_val(&KNIGHT_MOVES),
            frame_bytes: None,
        });
        Self { problem, goal, squares, visited, path, longest, tours: 0, meter: run.meter() }
    }

    fn answer(mut self) -> Outcome {
        let size = self.problem.size();
        let indices =
            |path: Vec<Square>| path.into_iter().map(|square| size.index(square)).collect();
        let answer = match self.visit(self.problem.start()) {
            ControlFlow::Break(Stop::Found) => Answer::Tour(indices(self.path)),
            ControlFlow::Break(Stop::OutOfBudget) => {
                Answer::GaveUp(indices(self.longest.into_path()))
            }
            ControlFlow::Continue(()) => Answer::after_exhausting(self.goal, self.tours),
        };
        Outcome::new(answer, self.meter.nodes())
    }

    fn visit(&mut self, square: Square) -> ControlFlow<Stop> {
        if !self.meter.tick() {
            return ControlFlow::Break(Stop::OutOfBudget);
        }
        self.visited[square.y as usize][square.x as usize] = true;
        self.path.push(square);
        self.longest.offer(&self.path);

        if self.path.len() == self.squares && may_end_on(self.problem, square) {
            self.tours += 1;
            if self.goal == Goal::Find {
                return ControlFlow::Break(Stop::Found);
            }
        }
        for (dx, dy) in KNIGHT_MOVES {
            let next =
                Square::new(square.x.wrapping_add_signed(dx), square.y.wrapping_add_signed(dy));
            if self.problem.size().contains(next) && !self.visited[next.y as usize][next.x as usize]
            {
                self.visit(next)?;
            }
        }

        self.path.pop();
        self.longest.retreat_to(self.path.len());
        self.visited[square.y as usize][square.x as usize] = false;
        ControlFlow::Continue(())
    }
}
