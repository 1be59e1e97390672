//! The judge of paths. It works on coordinates and the graph's own edges, and shares no table with
//! any solver.

use crate::{Board, Finish, Problem, Size, Square};

/// The first thing wrong with a path. Steps count from 1, which is the start, and squares go by
/// their names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Flaw {
    #[error("the path is empty")]
    Empty,
    #[error("step 1: the path begins on {found}, but the start is {start}")]
    WrongStart { found: String, start: String },
    #[error("step {step}: {square} is off the {size} board")]
    OffBoard { step: usize, square: Square, size: Size },
    #[error("step {step}: {square} is blocked")]
    Blocked { step: usize, square: String },
    #[error("step {step}: {square} was already visited")]
    Repeat { step: usize, square: String },
    #[error("step {step}: {from} to {to} is not {wanted}")]
    IllegalMove { step: usize, from: String, to: String, wanted: String },
    #[error("the path ends after step {steps} of {free}, and never visits {missed}")]
    Incomplete { steps: usize, free: usize, missed: String },
    #[error("step {step}: the tour is not closed, as {last} is not {wanted} from {start}")]
    NotClosed { step: usize, last: String, start: String, wanted: String },
    #[error("step {step}: the tour ends on {last}, but the end is {end}")]
    WrongEnd { step: usize, last: String, end: String },
    #[error("the tour does not use the fixed edge from {from} to {to}")]
    FixedEdgeUnused { from: String, to: String },
    #[error("the tour would return along its only edge; a cycle needs three vertices")]
    OneEdge,
}

pub(crate) fn is_knight_move(from: Square, to: Square) -> bool {
    matches!((from.x.abs_diff(to.x), from.y.abs_diff(to.y)), (1, 2) | (2, 1))
}

/// Checks that `path` is a tour: legal moves from the start, over every free square once, to the
/// finish, and along any fixed edges of a graph.
pub fn check_tour(problem: &Problem, path: impl IntoIterator<Item = Square>) -> Result<(), Flaw> {
    let fixed = problem.rules().graph().map_or(&[][..], |graph| graph.fixed_edges());
    if fixed.is_empty() {
        return check_cover(problem, path);
    }
    let path: Vec<_> = path.into_iter().collect();
    check_cover(problem, path.iter().copied())?;
    let mut steps = vec![None; problem.size().area()];
    for (step, vertex) in path.iter().enumerate() {
        steps[vertex.x as usize] = Some(step);
    }
    for &[a, b] in fixed {
        let gap = steps[a as usize].zip(steps[b as usize]).map(|(a, b)| a.abs_diff(b));
        let closes = problem.finish() == Finish::Closed && gap == Some(path.len() - 1);
        if gap != Some(1) && !closes {
            let [from, to] = [a, b].map(|end| name(problem.board(), Square::new(end, 0)));
            return Err(Flaw::FixedEdgeUnused { from, to });
        }
    }
    Ok(())
}

fn check_cover(problem: &Problem, path: impl IntoIterator<Item = Square>) -> Result<(), Flaw> {
    let (board, start) = (problem.board(), problem.start());
    let mut unvisited = board.free_map();
    let (step, last) = walk_once(problem, path, &mut unvisited)?.ok_or(Flaw::Empty)?;
    if let Some(index) = unvisited.iter().position(|&unvisited| unvisited) {
        let missed = name(board, board.size().square(index as u32));
        return Err(Flaw::Incomplete { steps: step, free: board.free_count(), missed });
    }
    match problem.finish() {
        Finish::Closed if !board.rules().allows(step - 1, last, start) => {
            let piece = board.rules().moves().map(|_| board.rules().describe_move(step - 1));
            let wanted = piece.unwrap_or_else(|| "one move".to_owned());
            Err(Flaw::NotClosed {
                step,
                last: name(board, last),
                start: name(board, start),
                wanted,
            })
        }
        Finish::Closed if step == 2 && board.rules().graph().is_some() => Err(Flaw::OneEdge),
        Finish::At(end) => ends_on(board, (step, last), end),
        _ => Ok(()),
    }
}

/// Checks that `path` is legal as far as it goes. An empty path is.
pub fn check_partial(
    problem: &Problem,
    path: impl IntoIterator<Item = Square>,
) -> Result<(), Flaw> {
    walk_once(problem, path, &mut problem.board().free_map()).map(drop)
}

/// Checks that `path` leads from one square to another by legal moves. Squares may recur.
pub fn check_route(
    board: &Board,
    from: Square,
    to: Square,
    path: impl IntoIterator<Item = Square>,
) -> Result<(), Flaw> {
    let last = walk(board, from, path, |square| board.is_free(square))?.ok_or(Flaw::Empty)?;
    ends_on(board, last, to)
}

/// The last step and its square.
type Last = (usize, Square);

fn ends_on(board: &Board, (step, last): Last, end: Square) -> Result<(), Flaw> {
    if last == end {
        return Ok(());
    }
    Err(Flaw::WrongEnd { step, last: name(board, last), end: name(board, end) })
}

fn walk_once(
    problem: &Problem,
    path: impl IntoIterator<Item = Square>,
    unvisited: &mut [bool],
) -> Result<Option<Last>, Flaw> {
    let enter = |square| std::mem::take(&mut unvisited[problem.size().index(square) as usize]);
    walk(problem.board(), problem.start(), path, enter)
}

fn walk(
    board: &Board,
    start: Square,
    path: impl IntoIterator<Item = Square>,
    mut enter: impl FnMut(Square) -> bool,
) -> Result<Option<Last>, Flaw> {
    let (size, rules, name) = (board.size(), board.rules(), |square| name(board, square));
    let mut last = None;
    for (step, square) in (1..).zip(path) {
        if !size.contains(square) {
            return Err(Flaw::OffBoard { step, square, size });
        }
        if !enter(square) {
            return Err(if board.is_free(square) {
                Flaw::Repeat { step, square: name(square) }
            } else {
                Flaw::Blocked { step, square: name(square) }
            });
        }
        match last {
            None if square != start => {
                return Err(Flaw::WrongStart { found: name(square), start: name(start) });
            }
            Some((_, from)) if !rules.allows(step - 2, from, square) => {
                let wanted = rules.describe_move(step - 2);
                return Err(Flaw::IllegalMove { step, from: name(from), to: name(square), wanted });
            }
            _ => last = Some((step, square)),
        }
    }
    Ok(last)
}

fn name(board: &Board, square: Square) -> String {
    board.rules().name(square).to_string()
}
