//! Tier 1, static pruning: moves that no tour can use, found from degrees before any move is made.
//!
//! A tour uses two moves at every square, and one at each of its ends. A square that has no more
//! than it needs therefore forces them all, and a square whose needs are met by forced moves loses
//! the rest. That lowers other degrees, so the rule runs until nothing changes. No tour is lost,
//! which makes it fit for counting too.

use tourlab_board::{Finish, Problem};
use tourlab_search::Run;

use super::moves::{MoveSets, count, directions};

/// A pass over this many squares takes some tens of microseconds, and the largest board under 1 ms.
const SQUARES_WORTH_A_POLL: usize = 1 << 15;

pub enum Pruned {
    /// `dead_end` says whether some square can only be the last.
    Done {
        dead_end: bool,
    },
    NoTour,
    OutOfTime,
}

/// Removes useless moves. `may_end` marks the squares on which a tour could end.
pub fn prune(problem: &Problem, moves: &mut MoveSets, may_end: &[bool], run: &Run) -> Pruned {
    let start = problem.start_index();
    // A closed tour is a cycle here, so that the move back to the start counts as well.
    let closed = problem.finish() == Finish::Closed;
    let fixed_end = problem.finish().end().map(|end| problem.size().index(end));
    let least_needed =
        |square: u32| if !closed && (square == start || may_end[square as usize]) { 1 } else { 2 };
    let most_used =
        |square: u32| if !closed && (square == start || Some(square) == fixed_end) { 1 } else { 2 };
    let is_forced = |moves: &MoveSets, square: u32| count(moves.at(square)) <= least_needed(square);

    let mut tight = Vec::new();
    let mut sets = moves.all().iter();
    while let Some(&set) = sets.find(|&&set| count(set) <= 2) {
        let square = (moves.all().len() - sets.len() - 1) as u32;
        // A blocked square has no moves either.
        let is_free = set != 0 || problem.board().blocked().binary_search(&square).is_err();
        if is_free && is_forced(moves, square) {
            tight.push(square);
        }
    }
    if moves.all().len() >= SQUARES_WORTH_A_POLL && run.should_stop() {
        return Pruned::OutOfTime;
    }
    let mut dead_ends = 0;
    while let Some(square) = tight.pop() {
        let degree = count(moves.at(square));
        if degree < least_needed(square) {
            return Pruned::NoTour;
        }
        dead_ends += usize::from(square != start && degree == 1);
        for direction in directions(moves.at(square)) {
            let neighbour = moves.target(square, direction);
            let forced = moves.targets(neighbour).filter(|&other| is_forced(moves, other)).count();
            if forced > most_used(neighbour) {
                return Pruned::NoTour;
            }
            if forced < most_used(neighbour) {
                continue;
            }
            for onward in directions(moves.at(neighbour)) {
                let other = moves.target(neighbour, onward);
                if !is_forced(moves, other) {
                    moves.remove(neighbour, onward);
                    tight.extend(
                        [other, neighbour].into_iter().filter(|&end| is_forced(moves, end)),
                    );
                }
            }
        }
    }
    if dead_ends > 1 { Pruned::NoTour } else { Pruned::Done { dead_end: dead_ends == 1 } }
}
