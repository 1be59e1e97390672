//! `exact` against labelled boards, two theorems, exhaustive search and planted tours.

mod common;

use std::collections::HashSet;
use std::time::Duration;

use common::{check, problem};
use tourlab_board::generate::{Family, Recipe, Tours};
use tourlab_board::proof::Proof;
use tourlab_board::{Board, Finish, KNIGHT_MOVES, Problem, Size, Square};
use tourlab_knight::{Answer, Goal, Outcome, Reason};
use tourlab_search::{Budget, Settings};

/// Far more than any board here needs, so that a search that stalls fails instead of hanging.
fn ample(problem: &Problem) -> Settings {
    let nodes = 2_000_000 + 20 * problem.size().area() as u64;
    Settings::default().with_budget(Budget::nodes(nodes))
}

fn solve(problem: &Problem, settings: Settings) -> Outcome {
    check("exact", problem, Goal::Find, settings)
}

fn has_tour(problem: &Problem) -> bool {
    match solve(problem, ample(problem)).answer {
        Answer::Tour(_) => true,
        Answer::NoTour(_) => false,
        _ => panic!("no answer for {problem:?}"),
    }
}

fn empty(width: u32, height: u32, start: Square, finish: Finish) -> Problem {
    let board = Board::new(Size::new(width, height).unwrap(), &[]).unwrap();
    Problem::new(board, start, finish).unwrap()
}

fn rectangles() -> impl Iterator<Item = (u32, u32)> {
    (1..=40).flat_map(|width| (1..=40).map(move |height| (width, height)))
}

#[test]
fn the_labelled_boards_are_decided_correctly() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/boards.csv");
    let text = std::fs::read_to_string(path).unwrap();
    let rows: Vec<Vec<_>> = text.lines().skip(1).map(|row| row.split(',').collect()).collect();
    assert_eq!(rows.len(), 250);
    for row in rows {
        let finish = Finish::new(row[4] == "true", None).unwrap();
        assert_eq!(
            has_tour(&problem(row[1], row[2], row[3], finish)),
            row[5] == "tour",
            "{}",
            row[0]
        );
    }
}

#[test]
fn closed_tours_follow_schwenks_theorem() {
    for (width, height) in rectangles() {
        let (m, n) = (width.min(height), width.max(height));
        let barred = m * n % 2 == 1 || matches!((m, n), (1 | 2 | 4, _) | (3, 4 | 6 | 8));
        let problem = empty(width, height, Square::new(width / 2, height / 3), Finish::Closed);
        assert_eq!(has_tour(&problem), !barred, "{width}x{height}");
    }
}

#[test]
fn open_tours_follow_their_theorem() {
    for (width, height) in rectangles() {
        let sides = (width.min(height), width.max(height));
        let barred = matches!(sides, (1, 2..) | (2, _) | (3, 3 | 5 | 6) | (4, 4));
        let mut starts = Size::new(width, height).unwrap().squares();
        let found = starts.any(|start| has_tour(&empty(width, height, start, Finish::Anywhere)));
        assert_eq!(found, !barred, "{width}x{height}");
    }
}

#[test]
fn empty_rectangles_take_a_few_nodes_a_square_from_any_start() {
    let narrow = (3..=9).flat_map(|side| [(side, 3001), (3000, side)]);
    for (width, height) in narrow.chain([(201, 203), (200, 205), (217, 200)]) {
        let (right, top) = (width - 1, height - 1);
        for (x, y) in [(0, 0), (right, top), (width / 4 * 2, 0), (0, height / 4 * 2)] {
            let on_edge = |at: u32, side: u32| side != 4 || at == 0 || at == 3;
            let problem = empty(width, height, Square::new(x, y), Finish::Anywhere);
            let outcome = solve(&problem, ample(&problem));
            let is_tour = matches!(outcome.answer, Answer::Tour(_));
            assert_eq!(is_tour, on_edge(x, width) && on_edge(y, height), "{problem:?}");
            let allowed = 40 * u64::from(width * height);
            assert!(outcome.nodes < allowed, "{} nodes for {problem:?}", outcome.nodes);
        }
    }
}

#[test]
fn small_boards_agree_with_exhaustive_search() {
    let (mut kinds, mut tours) = (HashSet::new(), 0);
    for size in ["2x3", "3x4", "4x4", "3x7", "3x9", "4x5", "4x6", "5x5", "4x7"] {
        for finish in [Tours::Open, Tours::Closed, Tours::FixedEnd] {
            let recipe = Recipe::new(Family::Scatter, size.parse().unwrap());
            let boards = recipe.with_density(0.04..=0.35).with_tours(finish).boards(1).unwrap();
            for problem in boards.take(300) {
                let truth = check("naive", &problem, Goal::Find, Settings::default()).answer;
                let answer = solve(&problem, ample(&problem)).answer;
                assert_eq!(
                    std::mem::discriminant(&answer),
                    std::mem::discriminant(&truth),
                    "{problem:?}"
                );
                tours += usize::from(matches!(answer, Answer::Tour(_)));
                if let Answer::NoTour(Reason::Proved(proof)) = answer {
                    kinds.insert(std::mem::discriminant::<Proof>(&proof));
                }
            }
        }
    }
    assert!(kinds.len() >= 5, "only {} kinds of proof came up", kinds.len());
    assert!(tours > 300, "only {tours} tours");
}

#[test]
fn each_obstacle_gets_its_plainest_proof() {
    for (size, blocked, finish, words) in [
        ("5x5", "", Finish::Closed, "changes colour"),
        ("8x8", "g6 d4", Finish::Closed, "only one move leads to h8"),
        ("12x5", "f1 f2 f3 f4 f5 g1 g2 g3 g4 g5", Finish::Anywhere, "the board is split"),
        ("4x4", "", Finish::Closed, "close a loop"),
        ("30x4", "", Finish::Closed, "leaves no way to the other 60 squares"),
    ] {
        let problem = problem(size, blocked, "a1", finish);
        let answer = solve(&problem, ample(&problem)).answer;
        let Answer::NoTour(Reason::Proved(proof)) = answer else { panic!("{size}: {answer:?}") };
        assert!(proof.explain(&problem).contains(words), "{}", proof.explain(&problem));
    }
}

/// The squares of a random walk, which have few other tours and so reach deep into the search.
fn planted(seed: u64) -> Problem {
    let mut random = fastrand::Rng::with_seed(seed);
    let size = Size::new(random.u32(8..40), random.u32(3..12)).unwrap();
    let mut path = vec![size.square(random.u32(..size.area() as u32))];
    let length = random.usize(size.area() / 2..size.area() * 4 / 5);
    for _ in 0..10 * length {
        let (last, (dx, dy)) = (path[path.len() - 1], KNIGHT_MOVES[random.usize(..8)]);
        let next = Square::new(last.x.wrapping_add_signed(dx), last.y.wrapping_add_signed(dy));
        match path.iter().position(|&square| square == next) {
            Some(place) => path[place + 1..].reverse(),
            None if size.contains(next) && path.len() < length => path.push(next),
            None => path.reverse(),
        }
    }
    let blocked: Vec<_> = size.squares().filter(|square| !path.contains(square)).collect();
    let (first, last) = (path[0], path[path.len() - 1]);
    let finish = match first.x.abs_diff(last.x) * first.y.abs_diff(last.y) {
        2 => Finish::Closed,
        _ if random.bool() => Finish::At(last),
        _ => Finish::Anywhere,
    };
    Problem::new(Board::new(size, &blocked).unwrap(), first, finish).unwrap()
}

#[test]
fn a_planted_tour_is_never_denied() {
    for problem in (0..1500).map(planted) {
        assert!(has_tour(&problem), "{problem:?}");
    }
}

#[test]
fn every_family_gets_the_same_verdict_from_every_seed() {
    for (&family, &tours) in
        Family::ALL.iter().flat_map(|family| Tours::ALL.iter().map(move |tours| (family, tours)))
    {
        let recipe = Recipe::new(family, "34x22".parse().unwrap()).with_density(0.0..=0.03);
        for problem in recipe.with_tours(tours).boards(2).unwrap().take(100) {
            let other = solve(&problem, ample(&problem).with_seed(9)).answer;
            assert_eq!(has_tour(&problem), matches!(other, Answer::Tour(_)), "{problem:?}");
        }
    }
}

#[test]
fn large_boards_with_obstacles_take_a_few_nodes_a_square() {
    for &tours in Tours::ALL {
        let recipe = Recipe::new(Family::Scatter, "301x250".parse().unwrap()).with_tours(tours);
        for problem in recipe.with_density(0.001..=0.02).boards(3).unwrap().take(3) {
            let nodes = solve(&problem, ample(&problem)).nodes;
            assert!(nodes < 15 * problem.size().area() as u64, "{nodes} nodes");
        }
    }
}

/// On these two, a surplus of one colour must flow along thousands of squares. The search alone
/// spends over 70 million nodes on each.
#[test]
fn strips_whose_factors_lock_into_small_cycles_get_their_tours() {
    let recipe = Recipe::new(Family::Scatter, "6x4000".parse().unwrap()).with_density(0.0..=0.001);
    let boards = Vec::from_iter(recipe.boards(0).unwrap().take(148));
    for problem in [&boards[140], &boards[147]] {
        let settings = Settings::default().with_budget(Budget::nodes(5_000_000));
        assert!(matches!(solve(problem, settings).answer, Answer::Tour(_)));
    }
}

#[test]
fn any_budget_is_kept_and_leaves_a_legal_path() {
    let mazes = Recipe::new(Family::Mazes, "30x22".parse().unwrap()).with_density(0.0..=0.02);
    let tiled = problem("64x64", "c5 c6", "e3", Finish::Anywhere);
    for problem in mazes.boards(4).unwrap().take(100).chain([tiled]) {
        let needed = solve(&problem, ample(&problem)).nodes;
        for budget in (0..8).map(|eighths| needed * eighths / 8).chain([needed - 1]) {
            let outcome = solve(&problem, Settings::default().with_budget(Budget::nodes(budget)));
            assert!(matches!(outcome.answer, Answer::GaveUp(_)));
            assert_eq!(outcome.nodes, budget);
        }
    }
    let huge = empty(4096, 4096, Square::A1, Finish::Closed);
    let outcome = solve(&huge, Settings::default().with_budget(Budget::time(Duration::ZERO)));
    assert_eq!((outcome.answer, outcome.nodes), (Answer::GaveUp(vec![0]), 0));
}
