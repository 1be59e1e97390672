//! Facts about particular solvers on particular boards.

mod common;

use common::{check, problem};
use tourlab_board::{Board, Finish, Problem, Size};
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

/// Hashes the paths and nodes of a few thousand solves, with every option and kind of board.
fn fingerprint() -> u64 {
    let (mut rng, mut hash) = (fastrand::Rng::with_seed(1), 0u64);
    for _ in 0..4000 {
        let size = Size::new(rng.u32(1..=14), rng.u32(1..=14)).unwrap();
        let mut squares: Vec<_> = size.squares().collect();
        rng.shuffle(&mut squares);
        let kept = squares.len().saturating_sub(rng.u32(..6) as usize).max(1);
        let finish = [Finish::Anywhere, Finish::Closed, Finish::At(squares[kept - 1])]
            [rng.u32(..3) as usize];
        let problem =
            Problem::new(Board::new(size, &squares[kept..]).unwrap(), squares[0], finish).unwrap();
        let mut spec = "hybrid".to_owned();
        for (key, values) in [
            ("static", &["on", "on", "off"][..]),
            ("reach", &["hops", "hops", "manhattan", "off"]),
            ("radius", &["1", "2", "2", "3"]),
            ("memory", &["on", "off"]),
            ("restarts", &["on", "off"]),
            ("deepening", &["on", "off"]),
            ("weights", &["0.3,0.5,0.2", "0,0,0", "1,0.7,3"]),
        ] {
            spec += &format!(":{key}={}", values[rng.u32(..values.len() as u32) as usize]);
        }
        let goal = if rng.u32(..5) == 0 { Goal::Count } else { Goal::Find };
        let settings = Settings::default().with_seed(rng.u64(..3)).with_budget(Budget::nodes(1500));
        let outcome = check(&spec, &problem, goal, settings);
        let numbers = match outcome.answer {
            Answer::Tour(path) | Answer::GaveUp(path) => path.into_iter().map(u64::from).collect(),
            Answer::Count(tours) => vec![tours],
            Answer::NoTour(_) => Vec::new(),
        };
        for number in numbers.into_iter().chain([outcome.nodes]) {
            hash = (hash.rotate_left(5) ^ number).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
    hash
}

/// Tuned weights and stored node counts hold only while the order stays. The value is that of 1560f6f.
#[test]
fn hybrid_places_the_same_nodes_in_the_same_order_as_when_it_was_released() {
    assert_eq!(fingerprint(), 0x8b63f41236e4a3f2);
}
