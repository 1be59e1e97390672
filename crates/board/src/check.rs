//! The judge of paths. It works on coordinates alone and shares no table with any solver.

use crate::{Finish, Problem, Size, Square};

/// The first thing wrong with a path. Steps count from 1, which is the start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Flaw {
    #[error("the path is empty")]
    Empty,
    #[error("step 1: the path begins on {found}, but the start is {start}")]
    WrongStart { found: Square, start: Square },
    #[error("step {step}: {square} is off the {size} board")]
    OffBoard { step: usize, square: Square, size: Size },
    #[error("step {step}: {square} is blocked")]
    Blocked { step: usize, square: Square },
    #[error("step {step}: {square} was already visited")]
    Repeat { step: usize, square: Square },
    #[error("step {step}: {from} to {to} is not a knight's move")]
    IllegalMove { step: usize, from: Square, to: Square },
    #[error("the path ends after step {steps} of {free}, and never visits {missed}")]
    Incomplete { steps: usize, free: usize, missed: Square },
    #[error("step {step}: the tour is not closed, as {last} is not one move from {start}")]
    NotClosed { step: usize, last: Square, start: Square },
    #[error("step {step}: the tour ends on {last}, but the end is {end}")]
    WrongEnd { step: usize, last: Square, end: Square },
}

pub(crate) fn is_knight_move(from: Square, to: Square) -> bool {
    matches!((from.x.abs_diff(to.x), from.y.abs_diff(to.y)), (1, 2) | (2, 1))
}

/// Checks that `path` is a tour: legal moves from the start, over every free square once, to the
/// finish.
pub fn check_tour(problem: &Problem, path: impl IntoIterator<Item = Square>) -> Result<(), Flaw> {
    let Walk { steps, last, unvisited } = walk(problem, path)?;
    let last = last.ok_or(Flaw::Empty)?;
    if let Some(index) = unvisited.iter().position(|&unvisited| unvisited) {
        let (free, missed) = (problem.board().free_count(), problem.size().square(index as u32));
        return Err(Flaw::Incomplete { steps, free, missed });
    }
    match problem.finish() {
        Finish::Closed if !is_knight_move(last, problem.start()) => {
            Err(Flaw::NotClosed { step: steps, last, start: problem.start() })
        }
        Finish::At(end) if last != end => Err(Flaw::WrongEnd { step: steps, last, end }),
        _ => Ok(()),
    }
}

/// Checks that `path` is legal as far as it goes. An empty path is.
pub fn check_partial(
    problem: &Problem,
    path: impl IntoIterator<Item = Square>,
) -> Result<(), Flaw> {
    walk(problem, path).map(drop)
}

struct Walk {
    steps: usize,
    last: Option<Square>,
    unvisited: Vec<bool>,
}

fn walk(problem: &Problem, path: impl IntoIterator<Item = Square>) -> Result<Walk, Flaw> {
    let (size, start) = (problem.size(), problem.start());
    let mut walk = Walk { steps: 0, last: None, unvisited: problem.board().free_map() };
    for (step, square) in (1..).zip(path) {
        if !size.contains(square) {
            return Err(Flaw::OffBoard { step, square, size });
        }
        if !std::mem::take(&mut walk.unvisited[size.index(square) as usize]) {
            let free = problem.board().is_free(square);
            return Err(if free {
                Flaw::Repeat { step, square }
            } else {
                Flaw::Blocked { step, square }
            });
        }
        match walk.last {
            None if square != start => return Err(Flaw::WrongStart { found: square, start }),
            Some(from) if !is_knight_move(from, square) => {
                return Err(Flaw::IllegalMove { step, from, to: square });
            }
            _ => (walk.steps, walk.last) = (step, Some(square)),
        }
    }
    Ok(walk)
}
