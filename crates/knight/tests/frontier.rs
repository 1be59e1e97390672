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

/// On a board only one of the first moves that are alike is counted, and on a graph all are.
#[test]
fn a_symmetric_board_has_as_many_tours_as_its_graph() {
    for (moves, size, blocked, start, end) in [
        ("knight", "5x5", "", "c3", ""),
        ("knight", "5x5", "", "a1", "e5"),
        ("knight", "5x5", "", "a1", "a5"),
        ("knight", "5x6", "", "c1", ""),
        ("knight", "6x6", "b3 c4", "a1", ""),
        ("knight", "6x6", "b4 d2 c4 d3", "a1", ""),
        ("wazir", "5x5", "b1 e2 d5 a4 a1 e1 e5 a5", "c3", ""),
        ("king", "4x4", "", "a1", ""),
    ] {
        let finish = end.parse().map_or(Finish::Anywhere, Finish::At);
        let on_board = problem(size, blocked, start, finish).with_moves(moves.parse().unwrap());
        let squares = Vec::from_iter(on_board.board().free_squares());
        let pairs = (0..squares.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let edges = pairs.filter(|&[a, b]| on_board.rules().allows(0, squares[a], squares[b]));
        let names = squares.iter().map(Square::to_string);
        let graph = Graph::new(names, edges.map(|edge| edge.map(|end| end as u32))).unwrap();
        let board = Board::of_graph(graph);
        let [start, end] = [start, end].map(|name| board.rules().square(name));
        let finish = end.map_or(Finish::Anywhere, Finish::At);
        let on_graph = Problem::new(board, start.unwrap(), finish).unwrap();
        assert_eq!(tours(count(&on_board, 1)), tours(count(&on_graph, 1)), "{on_board:?}");
    }
}

/// A306281. These counts are long enough to get an improved order.
#[test]
fn a_long_count_is_right_and_the_same_on_any_threads() {
    let from = |x, y| {
        let board = Board::new("6x7".parse().unwrap(), &[]).unwrap();
        Problem::new(board, Square::new(x, y), Finish::Anywhere).unwrap()
    };
    // Each of these starts has four mirror images, or two on the middle rank.
    let starts = (0..3).flat_map(|x| (0..4).map(move |y| (from(x, y), if y == 3 { 2 } else { 4 })));
    let all: u128 = starts.map(|(problem, images)| images * tours(count(&problem, 1))).sum();
    assert_eq!(all, 2 * 389_969_466);
    assert_eq!(count(&from(1, 0), 1), count(&from(1, 0), 3));
}

#[test]
fn a_count_that_is_far_too_large_is_given_up_before_the_memory_is_used() {
    let outcome = count(&problem("10x10", "", "a1", Finish::Closed), 1);
    assert!(outcome.nodes < 20_000_000, "{outcome:?}");
    assert_limit(outcome, "where it expects to need roughly");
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
