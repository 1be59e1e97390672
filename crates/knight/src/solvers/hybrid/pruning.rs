//! Tier 1, static pruning: moves that no tour can use, found from degrees before any move is made.
//!
//! A tour uses two moves at every square, and one at each of its ends. A square that has no more
//! than it needs therefore forces them all, and a square whose needs are met by forced moves loses
//! the rest. That lowers other degrees, so the rule runs until nothing changes. No tour is lost,
//! which makes it fit for counting too.

use tourlab_board::{Finish, MoveTable, Problem};
use tourlab_search::Run;

const SQUARES_BETWEEN_POLLS: u32 = 8192;

pub enum Pruned {
    /// `dead_end` says whether some square can only be the last.
    Done {
        dead_end: bool,
    },
    NoTour,
    OutOfTime,
}

/// Removes useless moves. `may_end` marks the squares on which a tour could end.
pub fn prune(problem: &Problem, moves: &mut MoveTable, may_end: &[bool], run: &Run) -> Pruned {
    let start = problem.start_index();
    // A closed tour is a cycle here, so that the move back to the start counts as well.
    let closed = problem.finish() == Finish::Closed;
    let fixed_end = problem.finish().end().map(|end| problem.size().index(end));
    let least_needed =
        |square: u32| if !closed && (square == start || may_end[square as usize]) { 1 } else { 2 };
    let most_used =
        |square: u32| if !closed && (square == start || Some(square) == fixed_end) { 1 } else { 2 };
    let degree = |moves: &MoveTable, square: u32| moves.targets(square).len();

    let mut dead_ends = 0;
    let mut tight = Vec::new();
    for (seen, square) in (1..).zip(problem.board().free_squares()) {
        if seen % SQUARES_BETWEEN_POLLS == 0 && run.should_stop() {
            return Pruned::OutOfTime;
        }
        let square = problem.size().index(square);
        if degree(moves, square) <= least_needed(square) {
            tight.push(square);
        }
    }
    while let Some(square) = tight.pop() {
        if degree(moves, square) < least_needed(square) {
            return Pruned::NoTour;
        }
        dead_ends += usize::from(square != start && degree(moves, square) == 1);
        for neighbour in targets(moves, square) {
            let is_forced =
                |moves: &MoveTable, other: u32| degree(moves, other) <= least_needed(other);
            let forced = targets(moves, neighbour).filter(|&other| is_forced(moves, other)).count();
            if forced > most_used(neighbour) {
                return Pruned::NoTour;
            }
            if forced < most_used(neighbour) {
                continue;
            }
            for other in targets(moves, neighbour) {
                if !is_forced(moves, other) {
                    moves.remove(neighbour, other);
                    tight.extend(
                        [other, neighbour].into_iter().filter(|&end| is_forced(moves, end)),
                    );
                }
            }
        }
    }
    if dead_ends > 1 { Pruned::NoTour } else { Pruned::Done { dead_end: dead_ends == 1 } }
}

/// A copy of a square's row, so that the table can change while it is walked.
fn targets(moves: &MoveTable, square: u32) -> impl Iterator<Item = u32> + use<> {
    (*moves.row(square).0).into_iter().take(moves.targets(square).len())
}
