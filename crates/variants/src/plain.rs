//! Plain depth-first search on an explicit stack, with a choice of move order and of frame.

use fastrand::Rng;
use tourlab_board::{KNIGHT_MOVES, Problem};
use tourlab_knight::{Answer, Goal, Outcome, Reason, Solver};
use tourlab_search::{Entry, OptionInfo, Run, SolverInfo};

const ORDER: OptionInfo = OptionInfo {
    key: "order",
    default: "fixed",
    help: "fixed, as naive has it, or shuffled: the seed picks one order of the eight moves",
};
const FRAMES: OptionInfo = OptionInfo {
    key: "frames",
    default: "small",
    help: "small, of 16 bytes, or paths: each frame also holds the path that led to it",
};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("study-plain", "depth-first search, with any order of moves")
        .options(&[ORDER, FRAMES])
        .complete()
        // A path in every frame takes memory by the square of the board.
        .up_to(4096),
    build: |options| {
        Ok(Box::new(Plain {
            shuffles: options.choice(&ORDER, &[("fixed", false), ("shuffled", true)])?,
            keeps_paths: options.choice(&FRAMES, &[("small", false), ("paths", true)])?,
        }))
    },
};

/// Cells around the board that are never open, so that a move needs no bounds check.
const MARGIN: usize = 2;

struct Plain {
    shuffles: bool,
    keeps_paths: bool,
}

struct Frame {
    cell: usize,
    /// A bit for each move to an open cell that is still to be tried.
    untried: usize,
}

const _: () = assert!(size_of::<Frame>() <= 16);

impl Solver for Plain {
    fn solve(&self, problem: &Problem, _: Goal, run: &Run) -> Outcome {
        let (width, squares) = (problem.size().width() as usize, problem.board().free_count());
        let stride = width + 2 * MARGIN;
        let cell_of = |index: u32| {
            (index as usize / width + MARGIN) * stride + index as usize % width + MARGIN
        };
        let index_of =
            |cell: usize| ((cell / stride - MARGIN) * width + cell % stride - MARGIN) as u32;
        let path_of =
            |stack: &[Frame]| stack.iter().map(|frame| index_of(frame.cell)).collect::<Vec<_>>();

        let mut open = vec![false; stride * (problem.size().height() as usize + 2 * MARGIN)];
        for square in problem.board().free_squares() {
            open[cell_of(problem.size().index(square))] = true;
        }
        let mut steps = KNIGHT_MOVES.map(|(dx, dy)| dy as isize * stride as isize + dx as isize);
        if self.shuffles {
            Rng::with_seed(run.seed()).shuffle(&mut steps);
        }
        let mut stack: Vec<Frame> = Vec::with_capacity(squares);
        let mut paths = Vec::with_capacity(if self.keeps_paths { squares } else { 0 });

        let (mut meter, mut cell) = (run.meter(), cell_of(problem.start_index()));
        while meter.tick() {
            open[cell] = false;
            let moves = steps.iter().map(|&step| usize::from(open[cell.wrapping_add_signed(step)]));
            stack.push(Frame {
                cell,
                untried: moves.rev().fold(0, |bits, is_open| bits << 1 | is_open),
            });
            if self.keeps_paths {
                paths.push(path_of(&stack));
            }
            if stack.len() == squares && crate::is_tour(problem, &path_of(&stack)) {
                return Outcome::new(Answer::Tour(path_of(&stack)), meter.nodes());
            }
            while let Some(spent) = stack.pop_if(|frame| frame.untried == 0) {
                open[spent.cell] = true;
                paths.pop();
            }
            let Some(frame) = stack.last_mut() else {
                return Outcome::new(Answer::NoTour(Reason::Exhausted), meter.nodes());
            };
            cell = frame.cell.wrapping_add_signed(steps[frame.untried.trailing_zeros() as usize]);
            frame.untried &= frame.untried - 1;
        }
        Outcome::new(Answer::GaveUp(path_of(&stack)), meter.nodes())
    }
}
