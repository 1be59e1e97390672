//! The rule for a tour's last square.

use tourlab_board::{Finish, Problem, Square};

/// Whether a path that covers the board and ends on `last` is a tour.
#[inline]
pub(crate) fn may_end_on(problem: &Problem, last: Square) -> bool {
    let start = problem.start();
    match problem.finish() {
        Finish::Anywhere => true,
        Finish::Closed => last.x.abs_diff(start.x) * last.y.abs_diff(start.y) == 2,
        Finish::At(end) => last == end,
    }
}
