//! Counting by dynamic programming, against the OEIS and at its limits.

mod common;

use common::{check, problem};
use tourlab_board::{Board, Finish, Graph, Problem, Square};
use tourlab_knight::{Answer, Beyond, Goal, Outcome, suits_frontier};
use tourlab_search::{Budget, Settings};

fn tours(outcome: Outcome) -> u128 {
    match (outcome.answer, outcome.beyond.map(|beyond| *beyond)) {
        (Answer::Count(tours), None) => tours.into(),
        (Answer::GaveUp(_), Some(Beyond::Count(tours))) if tours > u64::MAX.into() => tours,
        other => panic!("{other:?}"),
    }
}

fn count(problem: &Problem, threads: usize) -> Outcome {
    check("frontier", problem, Goal::Count, Settings::default().with_threads(threads))
}

#[track_caller]
fn assert_limit(outcome: Outcome, cause: &str) {
    assert!(matches!(outcome.answer, Answer::GaveUp(_)));
    assert!(
        matches!(outcome.beyond.as_deref(), Some(Beyond::Limit(words)) if words.contains(cause)),
        "{outcome:?}"
    );
}

/// A070030, A175855 and A175881.
#[test]
fn closed_tours_are_twice_the_published_numbers() {
    for (size, undirected) in [
        ("3x10", 16),
        ("20x3", 1_448_416),
        ("3x40", 11_010_065_269_439_104),
        ("5x6", 8),
        ("10x5", 13_311_268),
        ("5x20", 53_034_853_662_012_222_798),
        ("6x6", 9_862),
        ("6x7", 1_067_638),
    ] {
        assert_eq!(
            tours(count(&problem(size, "", "a1", Finish::Closed), 2)),
            2 * undirected,
            "{size}"
        );
    }
}

/// A169696, A079137 and A306281.
#[test]
fn open_tours_from_all_starts_are_twice_the_published_numbers() {
    for (size, undirected) in
        [("3x20", 1_322_849_752), ("4x16", 29_819_231_288), ("6x6", 3_318_960)]
    {
        let board = Board::new(size.parse().unwrap(), &[]).unwrap();
        let from = |start| Problem::new(board.clone(), start, Finish::Anywhere).unwrap();
        let all: u128 = board.free_squares().map(|start| tours(count(&from(start), 1))).sum();
        assert_eq!(all, 2 * undirected, "{size}");
    }
}

#[test]
fn threads_change_neither_the_count_nor_the_nodes() {
    let problem = problem("6x7", "", "a1", Finish::At("d3".parse().unwrap()));
    assert_eq!(count(&problem, 1), count(&problem, 3));
}

/// A hub next to every vertex of a ring has a cycle for each edge of the ring, and each order of
/// the other vertices of a complete graph is a cycle.
#[test]
fn a_wheel_and_a_complete_graph_are_counted() {
    let closed = |order: u32, edges: Vec<[u32; 2]>| {
        let graph = Graph::new((0..order).map(|name| name.to_string()), edges).unwrap();
        Problem::new(Board::of_graph(graph), Square::A1, Finish::Closed).unwrap()
    };
    let wheel = (0..300).flat_map(|at| [[at, (at + 1) % 300], [at, 300]]).collect();
    assert_eq!(tours(count(&closed(301, wheel), 1)), 600);
    let complete = (0..12).flat_map(|a| (0..a).map(move |b| [a, b])).collect();
    assert_eq!(tours(count(&closed(12, complete), 1)), (1..12).product());
}

#[test]
fn a_strip_is_decided_along_its_sweep_in_few_states() {
    let settings = Settings::default().with_budget(Budget::nodes(20_000_000));
    let outcome =
        check("frontier", &problem("5x12", "", "a1", Finish::Closed), Goal::Find, settings);
    assert!(matches!(outcome.answer, Answer::Tour(_)), "{outcome:?}");
}

#[test]
fn each_limit_is_named() {
    assert_limit(count(&problem("3x200", "", "a1", Finish::Closed), 1), "2^128");
    let large = problem("20x20", "", "a1", Finish::Closed);
    assert!(!suits_frontier(&large));
    assert_limit(count(&large, 1), "no sweep of width 25");
    assert_limit(check("frontier", &large, Goal::Find, Settings::default()), "no decomposition");

    let chessboard = problem("8x8", "", "a1", Finish::Closed);
    assert!(suits_frontier(&chessboard));
    for threads in [1, 2] {
        let settings = Settings::default().with_threads(threads);
        assert_limit(
            check("frontier:memory=8", &chessboard, Goal::Count, settings),
            "its 8 MiB at step",
        );
        let spent = check(
            "frontier",
            &chessboard,
            Goal::Count,
            settings.with_budget(Budget::nodes(300_000)),
        );
        // Threads draw nodes in slices, and each may end with part of one unused.
        let least = if threads == 1 { 299_000 } else { 280_000 };
        assert!(spent.beyond.is_none() && (least..301_000).contains(&spent.nodes), "{spent:?}");
    }
    let strip = problem("5x40", "", "a1", Finish::Closed);
    assert_limit(check("frontier:memory=1", &strip, Goal::Find, Settings::default()), "its 1 MiB");
}
