//! A study is only as good as its variants: each must be the search that it says it is.

use tourlab_board::{Board, Finish, Problem, Square, check_partial, check_tour, parse_squares};
use tourlab_knight::{Answer, Goal, Outcome, SOLVERS};
use tourlab_search::{Budget, Entry, Run, Settings};
use tourlab_variants::VARIANTS;

fn problem(size: &str, blocked: &str, finish: Finish) -> Problem {
    let board = Board::new(size.parse().unwrap(), &parse_squares(blocked).unwrap()).unwrap();
    Problem::new(board, Square::A1, finish).unwrap()
}

fn solve(spec: &str, problem: &Problem, goal: Goal, settings: Settings) -> Outcome {
    let (_, solver) = Entry::resolve(VARIANTS, spec).or(Entry::resolve(SOLVERS, spec)).unwrap();
    let outcome = solver.solve(problem, goal, &Run::new(settings));
    let squares = |path: &[u32]| Vec::from_iter(path.iter().map(|&at| problem.size().square(at)));
    match &outcome.answer {
        Answer::Tour(path) => assert_eq!(check_tour(problem, squares(path)), Ok(()), "{spec}"),
        Answer::GaveUp(path) => assert_eq!(check_partial(problem, squares(path)), Ok(()), "{spec}"),
        _ => {}
    }
    outcome
}

fn find(spec: &str, problem: &Problem, seed: u64) -> Outcome {
    solve(spec, problem, Goal::Find, Settings::default().with_seed(seed))
}

#[test]
fn plain_search_is_naives_with_either_frame_and_a_shuffle_changes_only_its_order() {
    let solvable = problem("5x5", "", Finish::Anywhere);
    let unsolvable = problem("4x5", "c3", Finish::Closed);
    for problem in [&solvable, &unsolvable] {
        for spec in ["study-plain", "study-plain:frames=paths"] {
            assert_eq!(find(spec, problem, 0), find("naive", problem, 0), "{spec}");
        }
    }
    let shuffled = |problem, seed| find("study-plain:order=shuffled", problem, seed);
    assert_ne!(shuffled(&solvable, 1).nodes, shuffled(&solvable, 2).nodes);
    assert_eq!(shuffled(&unsolvable, 1), find("naive", &unsolvable, 0));
}

#[test]
fn the_textbook_rule_walks_as_warnsdorff_does_wherever_its_table_lies() {
    for problem in
        [problem("8", "", Finish::Anywhere), problem("10", "c5 c6 d7 f6", Finish::Anywhere)]
    {
        for offset in [0, 16, 60] {
            let spec = format!("study-warnsdorff:offset={offset}");
            assert_eq!(find(&spec, &problem, 0), find("warnsdorff", &problem, 0));
        }
    }
    assert!(Entry::resolve(VARIANTS, "study-warnsdorff:offset=2").is_err());
}

#[test]
fn every_mask_walks_the_same_tree_to_the_published_count() {
    let problem = problem("3x10", "", Finish::Closed);
    let count = |mask, threads| {
        let settings = Settings::default().with_threads(threads);
        solve(&format!("study-mask:mask={mask}"), &problem, Goal::Count, settings)
    };
    let plain = count("plain", 1);
    assert_eq!(plain.answer, Answer::Count(2 * 16));
    for mask in ["plain", "atomic", "locked", "mutex"] {
        assert_eq!(count(mask, 3), plain, "{mask}");
    }
}

#[test]
fn a_gamble_sometimes_wins_and_never_beats_the_best_move() {
    let problem = problem("8", "", Finish::Anywhere);
    let games: Vec<_> =
        (0..100).map(|seed| find("study-gamble:reading=margin", &problem, seed)).collect();
    let won = games.iter().filter(|game| matches!(game.answer, Answer::Tour(_))).count();
    assert!((10..95).contains(&won), "{won}");
    assert!(games.iter().all(|game| game.reading.unwrap() <= 0.0));
    assert!(games.iter().any(|game| game.reading.unwrap() < 0.0));
}

#[test]
fn a_clock_is_read_once_for_each_node() {
    let settings = Settings::default().with_budget(Budget::nodes(500));
    for spec in ["study-clock:source=raw", "study-clock:source=std"] {
        assert_eq!(
            solve(spec, &problem("1", "", Finish::Anywhere), Goal::Find, settings).nodes,
            500
        );
    }
}
