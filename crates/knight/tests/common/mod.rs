//! Posing problems in a few words, and solving them with every path checked.

use tourlab_board::{Board, Finish, Problem, check_partial, check_tour, parse_squares};
use tourlab_knight::{Answer, Goal, Outcome, Reason, solver};
use tourlab_search::{Run, Settings};

pub fn problem(size: &str, blocked: &str, start: &str, finish: Finish) -> Problem {
    let board = Board::new(size.parse().unwrap(), &parse_squares(blocked).unwrap()).unwrap();
    Problem::new(board, start.parse().unwrap(), finish).unwrap()
}

pub fn check(spec: &str, problem: &Problem, goal: Goal, settings: Settings) -> Outcome {
    let outcome = solver(spec).unwrap().1.solve(problem, goal, &Run::new(settings));
    let squares =
        |path: &[u32]| path.iter().map(|&index| problem.size().square(index)).collect::<Vec<_>>();
    match &outcome.answer {
        Answer::Tour(path) => assert_eq!(check_tour(problem, squares(path)), Ok(()), "{spec}"),
        Answer::GaveUp(path) => assert_eq!(check_partial(problem, squares(path)), Ok(()), "{spec}"),
        Answer::NoTour(Reason::Proved(proof)) => assert_eq!(proof.check(problem), Ok(()), "{spec}"),
        _ => {}
    }
    outcome
}
