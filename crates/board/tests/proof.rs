//! Proofs that hold are accepted, corrupted ones are refused, and none passes where a tour exists.

use std::collections::HashSet;

use tourlab_board::generate::{Family, Recipe, Tours};
use tourlab_board::proof::Proof;
use tourlab_board::{Board, Finish, Problem, Square, check_tour, parse_squares};

/// `size`, `blocked`, `start` and `finish` (`open`, `closed` or a square), separated by slashes.
fn problem(text: &str) -> Problem {
    let [size, blocked, start, finish] = text.split('/').collect::<Vec<_>>()[..] else { panic!() };
    let board = Board::new(size.parse().unwrap(), &parse_squares(blocked).unwrap()).unwrap();
    let finish = Finish::new(finish == "closed", finish.parse().ok()).unwrap();
    Problem::new(board, start.parse().unwrap(), finish).unwrap()
}

fn proof(kind: &str, squares: &str) -> Proof {
    let names: Vec<_> = squares.split_whitespace().collect();
    let json = match kind {
        "cut-square" => serde_json::json!({"kind": kind, "square": squares}),
        "colour-count" => {
            let [dark, light] = [0, 1].map(|at| names[at].parse::<usize>().unwrap());
            serde_json::json!({"kind": kind, "dark": dark, "light": light})
        }
        _ => serde_json::json!({"kind": kind, "squares": names}),
    };
    let proof = serde_json::from_value(json.clone()).unwrap();
    assert_eq!(serde_json::to_value(&proof).unwrap(), json);
    proof
}

#[test]
fn a_sound_proof_is_accepted_and_explained() {
    for (board, kind, squares, words) in [
        ("5x5//a1/closed", "colour-count", "13 12", "a closed tour needs as many dark"),
        ("5x5//b1/open", "colour-count", "13 12", "one more light square"),
        ("3x3//a1/open", "split", "b2", "no move leads from b2 to the other 8 squares"),
        ("8x8/b3 h7/d4/closed", "dead-ends", "a1", "a closed tour has no end"),
        ("8x8/b3 g6 d4 e5/d5/open", "dead-ends", "a1 h8", "it has only one end"),
        ("8x8/b3 d4/e5/open", "dead-ends", "a1", "cannot end on a dark square"),
        ("8x8/b3 d4/c2/open", "cut-square", "c2", "starts or ends on it"),
        ("4x4//b1/closed", "sealed", "a1 d4", "no way to the other 12 squares"),
        ("4x4//b1/closed", "forced-loop", "a1 d4", "close a loop after only 4 squares of 16"),
        (
            "5x5//a1/closed",
            "too-few-neighbours",
            "a1 a5 e1 e5 c3 b2 b4 d2 d4 a3 c1 c5 e3",
            "only 24",
        ),
    ] {
        let (problem, proof) = (problem(board), proof(kind, squares));
        assert_eq!(proof.check(&problem), Ok(()), "{board} {kind}");
        assert!(proof.explain(&problem).contains(words), "{}", proof.explain(&problem));
    }
}

#[test]
fn a_corrupted_proof_is_refused_with_the_cause() {
    for (board, kind, squares, cause) in [
        ("5x5//a1/closed", "colour-count", "14 11", "13 dark and 12 light squares, not 14 and 11"),
        ("5x5//a1/open", "colour-count", "13 12", "does not rule out"),
        ("3x3//a1/open", "split", "", "names no squares"),
        ("3x3//a1/open", "split", "b2 b2", "b2 is named twice"),
        ("3x3//a1/open", "split", "b2 a1", "the move from a1 to c2 leaves"),
        ("3x3/b2/a1/open", "split", "a1 a2 a3 b1 b3 c1 c2 c3", "the whole board"),
        ("3x3//a1/open", "split", "mwlqkwu4294967295", "off the 3x3 board"),
        ("1x1//a1/open", "dead-ends", "a1", "a single square"),
        ("8x8/b3 d4/d5/open", "dead-ends", "a1", "the tour may end on a1"),
        ("8x8/b3 d4/d5/open", "dead-ends", "b3", "b3 is blocked"),
        ("8x8//a1/closed", "dead-ends", "h8", "no dead end: it has 2 moves"),
        ("8x8//a1/closed", "cut-square", "c2", "does not fall apart"),
        ("8x8/b3 d4/d5/open", "cut-square", "c2", "may cross c2 once"),
        ("4x4//b1/closed", "sealed", "a1 a4", "differ in colour"),
        ("4x4//b1/open", "sealed", "a1 d4", "only 3 of their neighbours' 4 moves"),
        (
            "4x4//b1/closed",
            "too-few-neighbours",
            "a1 d4",
            "need 4 moves and their neighbours can take 4",
        ),
        ("4x4//b1/closed", "forced-loop", "a1", "a way on"),
        ("4x4//b1/closed", "forced-loop", "b2", "b2 has 4 moves left, not 2"),
        ("4x4//b1/open", "forced-loop", "a1 d4", "the tour may end on a1"),
    ] {
        let (problem, proof) = (problem(board), proof(kind, squares));
        let error = proof.check(&problem).unwrap_err().to_string();
        assert!(error.contains(cause), "{board} {kind}: {error}");
        assert!(proof.explain(&problem).contains(cause));
    }
}

fn extends_to_tour(path: &mut Vec<Square>, problem: &Problem) -> bool {
    if path.len() == problem.board().free_count() {
        return check_tour(problem, path.iter().copied()).is_ok();
    }
    let last = path[path.len() - 1];
    problem.board().free_squares().any(|next| {
        if last.x.abs_diff(next.x) * last.y.abs_diff(next.y) != 2 || path.contains(&next) {
            return false;
        }
        path.push(next);
        extends_to_tour(path, problem) || path.pop().is_none()
    })
}

/// Every kind of proof over every set of the squares, and a chain of forced moves as it grows.
fn every_proof(problem: &Problem) -> Vec<Proof> {
    let free: Vec<_> = problem.board().free_squares().collect();
    let mut proofs: Vec<_> = free.iter().map(|&square| Proof::CutSquare { square }).collect();
    for set in 0..1u32 << free.len() {
        let chosen = || (0..).zip(&free).filter(|(bit, _)| set >> bit & 1 == 1).map(|(_, &at)| at);
        proofs.extend([
            Proof::Split { squares: chosen().collect() },
            Proof::DeadEnds { squares: chosen().collect() },
            Proof::TooFewNeighbours { squares: chosen().collect() },
            Proof::Sealed { squares: chosen().collect() },
            Proof::ForcedLoop { squares: chosen().collect() },
        ]);
    }
    let mut chain = Vec::new();
    for &square in free.iter().cycle().take(free.len() * free.len()) {
        let proof = Proof::ForcedLoop { squares: [&chain[..], &[square]].concat() };
        let ending = |error: String| error.contains("a way on") || error.contains("whole tour");
        if proof.check(problem).err().is_none_or(|error| ending(error.to_string())) {
            chain.push(square);
        }
        proofs.push(proof);
    }
    proofs
}

#[test]
fn no_proof_is_accepted_for_a_board_with_a_tour() {
    let (mut tried, mut finishes) = (0, HashSet::new());
    for size in ["2x3", "3x3", "3x4", "4x4"] {
        for tours in [Tours::Open, Tours::Closed, Tours::FixedEnd] {
            let recipe = Recipe::new(Family::Scatter, size.parse().unwrap());
            let boards = recipe.with_density(0.05..=0.7).with_tours(tours).boards(1).unwrap();
            let solvable: HashSet<_> = boards
                .take(3000)
                .filter(|problem| problem.board().free_count() <= 10)
                .filter(|problem| extends_to_tour(&mut vec![problem.start()], problem))
                .take(40)
                .collect();
            for problem in solvable {
                for proof in every_proof(&problem) {
                    assert!(proof.check(&problem).is_err(), "{proof:?} passed for {problem:?}");
                }
                finishes.insert(tours);
                tried += 1;
            }
        }
    }
    assert!(tried > 200 && finishes.len() == 3, "only {tried} boards");
}
