//! Other pieces and plain graphs, against a brute force that knows only the checker's rules.

#[allow(dead_code, reason = "these problems are not posed in words")]
mod common;

use common::check;
use fastrand::Rng;
use tourlab_board::{Board, Finish, Graph, Problem, Size, Square, check_route};
use tourlab_knight::{Answer, Goal, SOLVERS, shortest_route};
use tourlab_search::{Budget, Settings};

const RULES: [&str; 12] = [
    "knight/king",
    "king/knight",
    "knight/wazir",
    "wazir/ferz",
    "knight/knight/king",
    "wazir/ferz/knight/dabbaba",
    "king",
    "wazir",
    "knight+wazir",
    "ferz+dabbaba",
    "gnu",
    "camel+0,1",
];

fn solvers() -> impl Iterator<Item = &'static str> {
    SOLVERS.iter().filter(|entry| entry.info.any_rules).map(|entry| entry.info.name)
}

/// The tours that begin with `path`.
fn brute_force(problem: &Problem, path: &mut Vec<Square>) -> u64 {
    let (number, last) = (path.len() - 1, path[path.len() - 1]);
    if path.len() == problem.board().free_count() {
        return u64::from(match problem.finish() {
            Finish::Anywhere => true,
            Finish::Closed if path.len() < 3 && problem.rules().graph().is_some() => false,
            Finish::Closed => problem.rules().allows(number, last, path[0]),
            Finish::At(end) => last == end,
        });
    }
    let mut tours = 0;
    for next in problem.board().free_squares() {
        if problem.rules().allows(number, last, next) && !path.contains(&next) {
            path.push(next);
            tours += brute_force(problem, path);
            path.pop();
        }
    }
    tours
}

/// Returns whether there is a tour.
fn agrees_with_brute_force(problem: &Problem, seed: u64) -> bool {
    let tours = brute_force(problem, &mut vec![problem.start()]);
    let settings = Settings::default().with_seed(seed);
    let turns = problem.rules().moves().map_or(1, |moves| moves.turns().len());
    for name in solvers().filter(|&name| name != "frontier" || turns <= 2) {
        let counted = check(name, problem, Goal::Count, settings).answer;
        assert_eq!(counted, Answer::Count(tours), "{name} on {problem:?}");
        match check(name, problem, Goal::Find, settings).answer {
            Answer::Tour(_) => {}
            Answer::NoTour(_) => assert_eq!(tours, 0, "{name} on {problem:?}"),
            other => panic!("{name} said {other:?} on {problem:?}"),
        }
    }
    tours > 0
}

/// Blocks squares until at most `most` are left, and picks a start and a finish among those.
fn pose(board: Board, most: usize, rng: &mut Rng) -> Problem {
    let mut squares: Vec<_> = board.free_squares().collect();
    rng.shuffle(&mut squares);
    let kept = squares.len().saturating_sub(rng.usize(..3)).clamp(1, most);
    let finish = [Finish::Anywhere, Finish::Closed, Finish::At(squares[kept - 1])][rng.usize(..3)];
    Problem::new(board.without(&squares[kept..]).unwrap(), squares[0], finish).unwrap()
}

fn board(rule: &str, width: u32, height: u32) -> Board {
    Board::new(Size::new(width, height).unwrap(), &[]).unwrap().with_moves(rule.parse().unwrap())
}

fn graph(order: u32, edges: impl IntoIterator<Item = [u32; 2]>) -> Board {
    Board::of_graph(Graph::new((0..order).map(|name| name.to_string()), edges).unwrap())
}

fn random_graph(order: u32, density: f64, rng: &mut Rng) -> Board {
    let pairs = (0..order).flat_map(|a| (0..a).map(move |b| [a, b]));
    graph(order, pairs.filter(|_| rng.f64() < density))
}

/// A ring of `n` with a spoke from each to a star of `n`. With 5 it is the Petersen graph, and with
/// 10 the dodecahedron.
fn generalised_petersen(n: u32) -> Board {
    graph(2 * n, (0..n).flat_map(|k| [[k, (k + 1) % n], [k, n + k], [n + k, n + (k + 2) % n]]))
}

fn ask(name: &str, board: Board, finish: Finish, goal: Goal) -> Answer {
    let problem = Problem::new(board, Square::A1, finish).unwrap();
    check(name, &problem, goal, Settings::default()).answer
}

#[test]
fn the_petersen_graph_has_a_path_and_no_cycle_and_the_dodecahedron_has_a_cycle() {
    assert!(solvers().count() > 0);
    for name in solvers() {
        let ask = |n, finish, goal| ask(name, generalised_petersen(n), finish, goal);
        assert!(matches!(ask(5, Finish::Anywhere, Goal::Find), Answer::Tour(_)));
        assert!(matches!(ask(5, Finish::Closed, Goal::Find), Answer::NoTour(_)));
        assert!(matches!(ask(10, Finish::Closed, Goal::Find), Answer::Tour(_)));
        // Hamilton's 30 cycles, in both directions.
        assert_eq!(ask(10, Finish::Closed, Goal::Count), Answer::Count(60));
    }
}

#[test]
fn one_edge_is_a_path_and_no_cycle() {
    let beside_a_blocked_vertex = graph(3, [[0, 1], [1, 2], [0, 2]]).without(&[Square::new(2, 0)]);
    for board in [graph(2, [[0, 1]]), beside_a_blocked_vertex.unwrap()] {
        for name in solvers() {
            let ask = |finish, goal| ask(name, board.clone(), finish, goal);
            assert_eq!(ask(Finish::Anywhere, Goal::Count), Answer::Count(1));
            assert_eq!(ask(Finish::Closed, Goal::Count), Answer::Count(0));
            assert!(matches!(ask(Finish::Closed, Goal::Find), Answer::NoTour(_)));
        }
    }
}

/// Robertson's theorem.
#[test]
fn a_generalised_petersen_graph_has_a_cycle_unless_its_ring_is_5_modulo_6() {
    for (name, n) in solvers().flat_map(|name| (5..=24).map(move |n| (name, n))) {
        let answer = ask(name, generalised_petersen(n), Finish::Closed, Goal::Find);
        assert_eq!(matches!(answer, Answer::NoTour(_)), n % 6 == 5, "{name} with {n}");
        assert_eq!(matches!(answer, Answer::Tour(_)), n % 6 != 5, "{name} with {n}");
    }
}

/// Isaacs's flower snark: `k` stars in a ring, whose tips form one cycle of `k` and one of `2k`.
fn flower_snark(k: u32) -> Vec<[u32; 2]> {
    let star = |n| [[n, k + n], [n, 2 * k + n], [n, 3 * k + n], [k + n, k + (n + 1) % k]];
    let long_cycle = (0..2 * k).map(|n| [2 * k + n, 2 * k + (n + 1) % (2 * k)]);
    (0..k).flat_map(star).chain(long_cycle).collect()
}

#[test]
fn narrow_graphs_of_two_thousand_vertices_are_decided_however_they_are_numbered() {
    let petersen = |n| generalised_petersen(n).rules().graph().unwrap().edges().to_vec();
    let mut rng = Rng::with_seed(5);
    for (edges, has_cycle) in
        [(petersen(999), true), (petersen(1001), false), (flower_snark(501), false)]
    {
        let mut numbers: Vec<u32> = (0..2 * edges.len() as u32 / 3).collect();
        rng.shuffle(&mut numbers);
        let renumbered = edges.iter().map(|edge| edge.map(|end| numbers[end as usize]));
        let board = graph(numbers.len() as u32, renumbered);
        for name in solvers() {
            let answer = ask(name, board.clone(), Finish::Closed, Goal::Find);
            assert_eq!(matches!(answer, Answer::Tour(_)), has_cycle, "{name}");
            assert_eq!(matches!(answer, Answer::NoTour(_)), !has_cycle, "{name}");
        }
    }
}

#[test]
fn knight_then_king_matches_brute_force_from_every_start() {
    let mut solvable = 0;
    for (width, height) in [(1, 1), (2, 2), (2, 3), (2, 5), (2, 6), (3, 3), (3, 4), (4, 3), (3, 5)]
    {
        let board = board("knight/king", width, height);
        for start in board.free_squares() {
            for finish in [Finish::Anywhere, Finish::Closed] {
                let problem = Problem::new(board.clone(), start, finish).unwrap();
                solvable += usize::from(agrees_with_brute_force(&problem, 0));
            }
        }
    }
    assert!(solvable > 50, "{solvable}");
}

#[test]
fn other_pieces_match_brute_force() {
    let (mut rng, mut solvable) = (Rng::with_seed(1), 0);
    for (seed, rule) in (0..1500).zip(RULES.iter().cycle()) {
        let board = board(rule, rng.u32(1..=5), rng.u32(2..=4));
        solvable += usize::from(agrees_with_brute_force(&pose(board, 12, &mut rng), seed % 3));
    }
    assert!((300..1200).contains(&solvable), "{solvable}");
}

#[test]
fn random_graphs_match_brute_force() {
    let (mut rng, mut solvable) = (Rng::with_seed(2), 0);
    for seed in 0..1500 {
        let board = random_graph(rng.u32(1..=11), 0.2 + 0.5 * rng.f64(), &mut rng);
        solvable += usize::from(agrees_with_brute_force(&pose(board, 11, &mut rng), seed % 3));
    }
    assert!((300..1200).contains(&solvable), "{solvable}");
}

#[test]
fn large_boards_and_graphs_of_high_degree_get_tours() {
    let dense = random_graph(400, 0.5, &mut Rng::with_seed(3));
    let boards = [board("knight/king", 30, 30), board("fiveleaper", 8, 8), board("zebra", 10, 10)];
    for board in boards.into_iter().chain([dense]) {
        let answer = ask("general", board, Finish::Closed, Goal::Find);
        assert!(matches!(answer, Answer::Tour(_)), "{answer:?}");
    }
}

#[test]
fn a_spent_budget_leaves_a_legal_path() {
    for rule in RULES {
        let problem = Problem::new(board(rule, 12, 12), Square::A1, Finish::Anywhere).unwrap();
        for max_nodes in [0, 1, 50, 200, 400, 1000, 3000] {
            let settings = Settings::default().with_budget(Budget::nodes(max_nodes));
            let outcome = check("general", &problem, Goal::Find, settings);
            assert!(outcome.nodes <= max_nodes, "{rule}");
            assert!(max_nodes > 50 || matches!(outcome.answer, Answer::GaveUp(_)), "{rule}");
        }
    }
}

/// The least number of moves after which a piece can stand on `to`.
fn fewest_moves(board: &Board, from: Square, to: Square) -> Option<usize> {
    let mut reached = vec![from];
    // No shortest route has a square twice on one turn, and no rule here has over four turns.
    (0..4 * board.free_count()).find(|&number| {
        let has_arrived = reached.contains(&to);
        let is_next = |&next: &_| reached.iter().any(|&at| board.rules().allows(number, at, next));
        reached = board.free_squares().filter(is_next).collect();
        has_arrived
    })
}

#[test]
fn a_route_is_legal_and_none_is_shorter() {
    let (mut rng, mut routes) = (Rng::with_seed(4), 0);
    let rules = RULES.iter().chain(&["knight", "camel", "zebra/alfil"]).map(Some).chain([None]);
    for rule in rules.cycle().take(800) {
        let whole = match rule {
            Some(rule) => board(rule, rng.u32(1..=8), rng.u32(1..=7)),
            None => random_graph(rng.u32(1..=30), 0.1, &mut rng),
        };
        let most = whole.free_count() * rng.usize(5..=10) / 10;
        let board = pose(whole, most.max(1), &mut rng).board().clone();
        let free: Vec<_> = board.free_squares().collect();
        let [from, to] = [(); 2].map(|()| free[rng.usize(..free.len())]);

        let path = shortest_route(&board, from, to).path;
        let moves = path.as_ref().map(|path| path.len() - 1);
        assert_eq!(moves, fewest_moves(&board, from, to), "{from} to {to} on {board:?}");
        if let Some(path) = path {
            assert_eq!(check_route(&board, from, to, path), Ok(()));
            routes += 1;
        }
    }
    assert!((200..750).contains(&routes), "{routes}");
}
