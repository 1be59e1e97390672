//! The textbook search, node for node, on bits.
//!
//! The visited set is a word for every 64 squares. Nearly all the nodes of a plain search lie deep
//! in its tree, where few squares can still be reached. So once a subtree proves large and reaches
//! at most 64 squares, they are renumbered into one word and `kernel` takes over. On a board of
//! up to 64 squares that happens at the start.

mod kernel;
mod lane;
mod region;

use std::ops::ControlFlow;

use tourlab_board::{MoveTable, Problem};
use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use self::kernel::{Kernel, Pause};
use self::region::Region;
use crate::finish::may_end_on;
use crate::longest::Longest;
use crate::visited::Visited;
use crate::{Answer, Goal, Outcome, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("bitmask", "the same search as naive, on bit sets and an explicit stack")
        .counts()
        .complete()
        .ignores_seed()
        .up_to(1 << 20),
    build: |_| Ok(Box::new(Bitmask)),
};

/// Renumbering costs about as much as this many nodes, so a smaller subtree is not worth it.
const NODES_BEFORE_RENUMBERING: u64 = 128;

struct Bitmask;

impl Solver for Bitmask {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        match MoveTable::build(problem.board(), || run.should_stop()) {
            Some(moves) => Search::new(problem, goal, &moves, run).answer(),
            None => Outcome::unstarted(),
        }
    }
}

/// What is left to try from one square of the path.
#[derive(Clone, Copy)]
struct Frame {
    /// The node count when the square was placed.
    entered_at: u64,
    /// A bit for each slot of the square's row in the move table.
    untried: u8,
}

const _: () = assert!(size_of::<Frame>() <= 16);

enum Stop {
    Found,
    OutOfBudget,
}

struct Search<'a> {
    problem: &'a Problem,
    goal: Goal,
    squares: usize,
    moves: &'a MoveTable,
    visited: Visited,
    path: Vec<u32>,
    frames: Vec<Frame>,
    region: Region,
    kernel: Kernel,
    longest: Longest<u32>,
    tours: u64,
    meter: Meter<'a>,
}

impl<'a> Search<'a> {
    fn new(problem: &'a Problem, goal: Goal, moves: &'a MoveTable, run: &'a Run) -> Self {
        let (area, squares) = (problem.size().area(), problem.board().free_count());
        let search = Self {
            problem,
            goal,
            squares,
            moves,
            visited: Visited::empty(area),
            path: Vec::with_capacity(squares),
            frames: Vec::with_capacity(squares),
            region: Region::new(area),
            kernel: Kernel::default(),
            longest: Longest::with_capacity(squares),
            tours: 0,
            meter: run.meter(),
        };
        run.setup_done(Footprint {
            state_bytes: search.visited.bytes()
                + squares * (size_of::<Frame>() + 2 * size_of::<u32>())
                + size_of::<Kernel>(),
            table_bytes: moves.bytes() + search.region.bytes(),
            frame_bytes: Some(size_of::<Frame>()),
        });
        search
    }

    fn answer(mut self) -> Outcome {
        let answer = match self.search() {
            ControlFlow::Break(Stop::Found) => Answer::Tour(self.path),
            ControlFlow::Break(Stop::OutOfBudget) => Answer::GaveUp(self.longest.into_path()),
            ControlFlow::Continue(()) => Answer::after_exhausting(self.goal, self.tours),
        };
        Outcome::new(answer, self.meter.nodes())
    }

    fn search(&mut self) -> ControlFlow<Stop> {
        self.place(self.problem.start_index())?;
        // Paths of up to this length are known to reach more squares than a word holds.
        let mut too_wide = 0;
        while let (Some(frame), Some(&square)) = (self.frames.last_mut(), self.path.last()) {
            let Frame { entered_at, untried } = *frame;
            let depth = self.path.len();
            if untried == 0 {
                self.retreat(square);
                too_wide = too_wide.min(depth - 1);
                continue;
            }
            let large = depth == 1 || self.meter.nodes() - entered_at >= NODES_BEFORE_RENUMBERING;
            if large && depth > too_wide {
                match self.region.gather(self.moves, &self.visited, square, untried) {
                    Some(first_moves) => {
                        frame.untried = 0;
                        self.search_region(first_moves)?;
                        continue;
                    }
                    None => too_wide = depth,
                }
            }
            frame.untried &= untried - 1;
            self.place(self.moves.targets(square)[untried.trailing_zeros() as usize])?;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn place(&mut self, square: u32) -> ControlFlow<Stop> {
        if !self.meter.tick() {
            return ControlFlow::Break(Stop::OutOfBudget);
        }
        self.visited.insert(square);
        self.path.push(square);
        let untried = self.visited.unvisited_slots(self.moves, square);
        self.frames.push(Frame { entered_at: self.meter.nodes(), untried });
        self.consider_path()
    }

    #[inline(always)]
    fn retreat(&mut self, square: u32) {
        self.visited.remove(square);
        self.frames.pop();
        self.path.pop();
        self.longest.retreat_to(self.path.len());
    }

    /// Notes the path if it is the longest yet, or a tour.
    #[inline(always)]
    fn consider_path(&mut self) -> ControlFlow<Stop> {
        self.longest.offer(&self.path);
        let last = self.path.get(self.squares - 1);
        if last.is_some_and(|&last| may_end_on(self.problem, self.problem.size().square(last))) {
            self.tours += 1;
            if self.goal == Goal::Find {
                return ControlFlow::Break(Stop::Found);
            }
        }
        ControlFlow::Continue(())
    }

    /// Searches the subtrees under `first_moves`, which are bits of the gathered region.
    fn search_region(&mut self, first_moves: u64) -> ControlFlow<Stop> {
        let (depth, region_squares) = (self.path.len(), self.region.len());
        self.kernel.begin(region_squares, first_moves);
        loop {
            // The kernel pauses only for a path that sets a record or covers the board.
            let notable_length = (self.longest.len() + 1).min(self.squares);
            let alarm = (depth + region_squares + 1).saturating_sub(notable_length);
            let (pause, placed) =
                self.kernel.run(self.region.moves(), self.meter.allowance(), alarm);
            self.meter.spend(placed);
            match pause {
                Pause::Exhausted => return ControlFlow::Continue(()),
                Pause::OutOfFuel if placed == 0 => return ControlFlow::Break(Stop::OutOfBudget),
                Pause::OutOfFuel => {}
                Pause::Alarm { free } => {
                    self.path.extend(self.kernel.trail(free).map(|bit| self.region.square(bit)));
                    self.consider_path()?;
                    self.path.truncate(depth);
                    self.longest.retreat_to(depth);
                }
            }
        }
    }
}
