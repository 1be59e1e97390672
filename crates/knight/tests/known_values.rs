//! Facts about particular solvers on particular boards.

mod common;

use common::{check, problem};
use tourlab_board::{Board, Finish, Problem};
use tourlab_knight::{Answer, Goal};
use tourlab_search::{Budget, Settings};

#[test]
fn plain_search_reaches_its_first_tour_at_the_known_node() {
    let nodes = |spec, size| {
        let outcome = check(
            spec,
            &problem(size, "", "a1", Finish::Anywhere),
            Goal::Find,
            Settings::default(),
        );
        assert!(matches!(outcome.answer, Answer::Tour(_)));
        outcome.nodes
    };
    assert_eq!(nodes("naive", "8"), 17_739_768);
    assert_eq!(nodes("bitmask", "8"), 17_739_768);
    assert_eq!(nodes("bitmask", "9"), 99_295_391);
}

#[test]
fn hybrid_solves_the_board_that_defeats_warnsdorff() {
    let problem = problem("10", "c5 c6 d7 f6", "a1", Finish::Anywhere);
    let answer = |spec| check(spec, &problem, Goal::Find, Settings::default()).answer;
    assert!(matches!(answer("warnsdorff"), Answer::GaveUp(path) if path.len() == 82));
    assert!(matches!(answer("hybrid"), Answer::Tour(_)));
}

#[test]
fn hybrid_finds_a_tour_from_every_start() {
    for size in ["8", "12", "16"] {
        let board = Board::new(size.parse().unwrap(), &[]).unwrap();
        for start in board.free_squares() {
            let problem = Problem::new(board.clone(), start, Finish::Anywhere).unwrap();
            let settings = Settings::default().with_budget(Budget::nodes(200_000));
            let answer = check("hybrid", &problem, Goal::Find, settings).answer;
            assert!(matches!(answer, Answer::Tour(_)), "{size} from {start}");
        }
    }
}

#[test]
fn atomic_on_one_thread_is_hybrid() {
    let problem = problem("14", "c5 c6 d7 f6", "b2", Finish::Closed);
    let [hybrid, atomic] =
        ["hybrid", "atomic"].map(|spec| check(spec, &problem, Goal::Find, Settings::default()));
    assert_eq!(hybrid, atomic);
}

#[test]
fn atomic_counts_the_tours_from_a_corner_of_6x6() {
    let problem = problem("6", "", "a1", Finish::Anywhere);
    let outcome = check("atomic", &problem, Goal::Count, Settings::default().with_threads(2));
    assert_eq!(outcome.answer, Answer::Count(524_486));
}

#[test]
fn other_seeds_break_ties_another_way() {
    let problem = problem("8", "", "a1", Finish::Anywhere);
    for spec in ["warnsdorff", "hybrid"] {
        let answer =
            |seed| check(spec, &problem, Goal::Find, Settings::default().with_seed(seed)).answer;
        assert!((1..5).any(|seed| answer(seed) != answer(0)), "{spec}");
    }
}
