//! What every registered solver must do. A new solver is held to all of it without a word here.

mod common;

use std::time::Duration;

use common::{check, problem};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tourlab_board::{Board, Finish, Problem, Size};
use tourlab_knight::{Answer, Goal, SOLVERS, solver};
use tourlab_search::{Budget, Settings};

const VARIANTS: &[&str] = &[
    "hybrid:static=off",
    "hybrid:reach=off",
    "hybrid:reach=manhattan",
    "hybrid:radius=3:memory=off",
    "hybrid:radius=1",
    "hybrid:restarts=off:weights=0,0,1",
    "hybrid:deepening=on",
    "atomic:deepening=on:static=off",
];

fn specs() -> impl Iterator<Item = &'static str> {
    SOLVERS.iter().map(|entry| entry.info.name).chain(VARIANTS.iter().copied())
}

fn on(threads: usize) -> Settings {
    Settings::default().with_threads(threads)
}

/// Half are random, and seldom have a tour. The others are the squares of a random walk, which
/// have at least that one when they are open.
fn small_problem(seed: u64) -> Problem {
    let mut rng = fastrand::Rng::with_seed(seed);
    let size = Size::new(rng.u32(1..=7), rng.u32(1..=6)).unwrap();
    let mut free: Vec<_> = size.squares().collect();
    rng.shuffle(&mut free);
    let mut kept = 1;
    if rng.bool() {
        kept = free.len().saturating_sub(rng.usize(..4)).clamp(1, 24);
    } else {
        while let Some(next) = (kept..free.len()).find(|&next| {
            let (from, to) = (free[kept - 1], free[next]);
            kept < 26 && from.x.abs_diff(to.x) * from.y.abs_diff(to.y) == 2
        }) {
            free.swap(kept, next);
            kept += 1;
        }
    }
    let finish = [Finish::Anywhere, Finish::Closed, Finish::At(free[kept - 1])][rng.usize(..3)];
    Problem::new(Board::new(size, &free[kept..]).unwrap(), free[0], finish).unwrap()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_solver_gives_naives_answers(
        problem in any::<u64>().prop_map(small_problem),
        seed in 0..3u64,
        threads in 1..=3usize,
    ) {
        let truth = check("naive", &problem, Goal::Count, on(1)).answer;
        for spec in specs() {
            let (info, settings) = (solver(spec).unwrap().0, on(threads).with_seed(seed));
            match check(spec, &problem, Goal::Find, settings).answer {
                Answer::Tour(_) => prop_assert_ne!(&truth, &Answer::Count(0), "{}", spec),
                Answer::NoTour(_) => prop_assert_eq!(&truth, &Answer::Count(0), "{}", spec),
                Answer::GaveUp(_) => prop_assert!(!info.complete, "{} gave up", spec),
                Answer::Count(_) => prop_assert!(false, "{} counted unasked", spec),
            }
            if info.counts {
                prop_assert_eq!(&check(spec, &problem, Goal::Count, settings).answer, &truth, "{}", spec);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn bitmask_places_naives_nodes_in_naives_order(
        (width, height) in (3..=24u32, 3..=24u32),
        blocked in prop::collection::vec(1..576u32, 0..40),
        max_nodes in 0..60_000u64,
    ) {
        let size = Size::new(width, height).unwrap();
        let blocked: Vec<_> = blocked.into_iter().map(|index| size.square(index)).filter(|&square| size.contains(square)).collect();
        let problem = Problem::new(Board::new(size, &blocked).unwrap(), size.square(0), Finish::Anywhere).unwrap();
        let settings = on(1).with_budget(Budget::nodes(max_nodes));
        prop_assert_eq!(check("bitmask", &problem, Goal::Find, settings), check("naive", &problem, Goal::Find, settings));
    }
}

/// These searches are long enough for bitmask's scouts to wait, to be dropped and to meet tours. The
/// whole count of 5x5 has 1,735,079 nodes.
#[test]
fn bitmask_and_naive_agree_wherever_a_long_search_is_cut_off() {
    for (size, finish) in [
        ("5x5", Finish::Anywhere),
        ("6x6", Finish::Closed),
        ("7x7", Finish::Anywhere),
        ("8x8", Finish::Anywhere),
        ("13x11", Finish::Anywhere),
    ] {
        let problem = problem(size, "", "a1", finish);
        for goal in [Goal::Find, Goal::Count] {
            for max_nodes in [16_400, 333_333, 1_735_078, 1_735_079, 4_000_000] {
                let settings = on(1).with_budget(Budget::nodes(max_nodes));
                let [bitmask, naive] =
                    ["bitmask", "naive"].map(|name| check(name, &problem, goal, settings));
                assert_eq!(bitmask, naive, "{size} with {max_nodes} nodes");
            }
        }
    }
}

#[test]
fn published_counts_come_out_on_any_number_of_threads() {
    let known = [
        ("5x5", "a1", Finish::Anywhere, 304),
        ("5x5", "c3", Finish::Anywhere, 64),
        ("5x5", "b2", Finish::Anywhere, 56),
        ("5x5", "a3", Finish::Anywhere, 56),
        ("5x5", "b1", Finish::Anywhere, 0),
        // From one start, each closed tour is met in both directions.
        ("5x6", "a1", Finish::Closed, 2 * 8),
        ("3x10", "a1", Finish::Closed, 2 * 16),
    ];
    for info in SOLVERS.iter().map(|entry| entry.info).filter(|info| info.counts) {
        for &threads in if info.threaded { &[1, 2, 3, 8][..] } else { &[1] } {
            for (size, start, finish, count) in known {
                let outcome =
                    check(info.name, &problem(size, "", start, finish), Goal::Count, on(threads));
                assert_eq!(
                    outcome.answer,
                    Answer::Count(count),
                    "{} {size} {start} {threads}",
                    info.name
                );
            }
        }
    }
}

#[test]
fn a_seed_fixes_the_outcome() {
    let problem = problem("12x12", "c5 c6 d7 f6", "e3", Finish::Closed);
    for spec in specs() {
        let settings = on(1).with_seed(7).with_budget(Budget::nodes(50_000));
        assert_eq!(
            check(spec, &problem, Goal::Find, settings),
            check(spec, &problem, Goal::Find, settings)
        );
    }
}

#[test]
fn a_solver_that_says_so_ignores_the_seed() {
    let problem = problem("12x12", "c5 c6", "e3", Finish::Anywhere);
    for info in SOLVERS.iter().map(|entry| entry.info).filter(|info| !info.seeded) {
        let settings = |seed| on(1).with_seed(seed).with_budget(Budget::nodes(50_000));
        let [first, second] =
            [0, 1].map(|seed| check(info.name, &problem, Goal::Find, settings(seed)));
        assert_eq!(first, second, "{}", info.name);
    }
}

#[test]
fn a_node_budget_gives_the_longest_path_so_far() {
    let problem = problem("20x20", "c5 c6", "a1", Finish::Anywhere);
    for spec in specs().filter(|spec| solver(spec).unwrap().0.node_unit == "placement") {
        for max_nodes in [0, 1, 30] {
            let outcome =
                check(spec, &problem, Goal::Find, on(1).with_budget(Budget::nodes(max_nodes)));
            let Answer::GaveUp(path) = outcome.answer else { panic!("{spec} ignored its budget") };
            assert_eq!((outcome.nodes, path.is_empty()), (max_nodes, max_nodes == 0), "{spec}");
        }
    }
}

#[test]
fn a_spent_timeout_stops_the_search() {
    let problem = problem("200x200", "c5 c6", "a1", Finish::Anywhere);
    for spec in specs() {
        let outcome =
            check(spec, &problem, Goal::Find, on(2).with_budget(Budget::time(Duration::ZERO)));
        assert!(matches!(outcome.answer, Answer::GaveUp(_)), "{spec}");
    }
}

#[test]
fn a_million_squares_do_not_overflow_the_stack() {
    let problem = problem("1024x1024", "", "a1", Finish::Anywhere);
    for entry in SOLVERS {
        let outcome = check(
            entry.info.name,
            &problem,
            Goal::Find,
            on(1).with_budget(Budget::nodes(1_100_000)),
        );
        assert!(matches!(outcome.answer, Answer::Tour(_) | Answer::GaveUp(_)));
    }
}
