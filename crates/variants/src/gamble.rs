//! One random move, and whether a tour survives it.
//!
//! It follows a tour to a random square where there is a choice, makes any of the legal moves, and
//! has `exact` finish the board. Its reading is how well `hybrid`'s reachability score thinks of
//! that move. A lower score is tried sooner, so the reading is the score with its sign changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use tourlab_board::{Board, Finish, MoveTable, Problem};
use tourlab_knight::{Answer, Goal, Outcome, Solver, reachability, solver};
use tourlab_search::{Budget, Entry, Meter, OptionInfo, Run, Settings, SolverInfo};

const READING: OptionInfo = OptionInfo {
    key: "reading",
    default: "score",
    help: "score, or margin: the score against that of the best move from the same square",
};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("study-gamble", "makes one random move, and notes its reachability")
        .options(&[READING])
        .node_unit("step")
        .up_to(4096),
    build: |options| {
        Ok(Box::new(Gamble {
            by_margin: options.choice(&READING, &[("score", false), ("margin", true)])?,
        }))
    },
};

/// For each of its two searches.
const MOST_NODES: u64 = 10_000_000;

struct Gamble {
    by_margin: bool,
}

impl Solver for Gamble {
    fn solve(&self, problem: &Problem, _: Goal, run: &Run) -> Outcome {
        let mut meter = run.meter();
        let (answer, reading) = match self.play(problem, run, &mut meter) {
            Some((answer, reading)) => (answer, Some(reading.into())),
            None => (Answer::GaveUp(Vec::new()), None),
        };
        let mut outcome = Outcome::new(answer, meter.nodes());
        outcome.reading = reading;
        outcome
    }
}

impl Gamble {
    /// Returns `None` if there is no tour to follow, no choice on it, or no word on the rest.
    fn play(&self, problem: &Problem, run: &Run, meter: &mut Meter) -> Option<(Answer, f32)> {
        let Answer::Tour(mut path) = solve_by("hybrid", problem, meter)? else { return None };
        let moves = MoveTable::build(problem.board(), || run.should_stop())?;
        let choices = |length: usize| -> Vec<u32> {
            let targets = moves.targets(path[length - 1]).iter();
            targets.copied().filter(|to| !path[..length].contains(to)).collect()
        };
        // With the seed alone, every board would gamble at the same point of its tour.
        let mut hasher = DefaultHasher::new();
        (run.seed(), &path).hash(&mut hasher);
        let mut rng = Rng::with_seed(hasher.finish());
        let forks: Vec<_> = (1..path.len()).filter(|&length| choices(length).len() > 1).collect();
        let length = rng.choice(forks)?;
        let choices = choices(length);
        let chosen = rng.usize(..choices.len());
        path.truncate(length);

        let score = |&to: &u32| reachability(problem, &path, to, run);
        let scores: Vec<_> = choices.iter().map(score).collect::<Option<_>>()?;
        let par = if self.by_margin { scores.iter().copied().reduce(f32::min)? } else { 0.0 };

        match solve_by("exact", &rest_of(problem, &path, choices[chosen])?, meter)? {
            Answer::Tour(rest) => path.extend(rest),
            Answer::NoTour(_) => path.push(choices[chosen]),
            _ => return None,
        }
        let answer = if crate::is_tour(problem, &path) { Answer::Tour } else { Answer::GaveUp };
        Some((answer(path), par - scores[chosen]))
    }
}

/// What is left of an open tour after `path`, from `next`.
fn rest_of(problem: &Problem, path: &[u32], next: u32) -> Option<Problem> {
    let size = problem.size();
    let taken = problem.board().blocked().iter().chain(path).map(|&index| size.square(index));
    let board = Board::new(size, &taken.collect::<Vec<_>>()).ok()?;
    let finish = Some(problem.finish()).filter(|&finish| finish == Finish::Anywhere)?;
    Problem::new(board, size.square(next), finish).ok()
}

fn solve_by(spec: &str, problem: &Problem, meter: &mut Meter) -> Option<Answer> {
    let run = Run::new(Settings::default().with_budget(Budget::nodes(MOST_NODES)));
    let outcome = solver(spec).ok()?.1.solve(problem, Goal::Find, &run);
    meter.spend(outcome.nodes).then_some(outcome.answer)
}
