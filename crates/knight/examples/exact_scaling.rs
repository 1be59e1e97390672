//! Times `exact` on generated and empty boards, for the figures in `docs/exact.md`.
//!
//!     cargo run --release -p tourlab-knight --example exact_scaling

use std::error::Error;
use std::time::Instant;

use tourlab_board::generate::{Family, Recipe};
use tourlab_board::{Board, Finish, Problem, Square, check_tour};
use tourlab_knight::{Answer, Goal, Reason, solver};
use tourlab_search::{Run, Settings};

type Fallible<T> = Result<T, Box<dyn Error>>;

const SEED: u64 = 1;

/// The seconds that one solve takes and whether it finds a tour. The answer is checked afterwards.
fn timed(problem: &Problem) -> Fallible<(f64, bool)> {
    let (_, exact) = solver("exact")?;
    let began = Instant::now();
    let answer = exact.solve(problem, Goal::Find, &Run::new(Settings::default())).answer;
    let seconds = began.elapsed().as_secs_f64();
    match &answer {
        Answer::Tour(path) => {
            check_tour(problem, path.iter().map(|&at| problem.size().square(at)))?
        }
        Answer::NoTour(Reason::Proved(proof)) => proof.check(problem)?,
        Answer::NoTour(_) => {}
        _ => return Err("exact did not decide the board".into()),
    }
    Ok((seconds, matches!(answer, Answer::Tour(_))))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn small_boards() -> Fallible<()> {
    let boards = Recipe::new(Family::Scatter, "14".parse()?).boards(SEED)?.take(1000);
    let results = boards.map(|problem| timed(&problem)).collect::<Fallible<Vec<_>>>()?;
    let (seconds, found): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    println!(
        "1000 boards of 14x14, {} with a tour: slowest {:.3} ms, median {:.3} ms",
        found.iter().filter(|&&found| found).count(),
        seconds.iter().copied().fold(0.0, f64::max) * 1e3,
        median(seconds) * 1e3,
    );
    Ok(())
}

/// The sizes take turns, so that a drift in the machine's speed touches them alike.
fn light_obstacles() -> Fallible<()> {
    let mut sizes = [("316x316", Vec::new()), ("1000x1000", Vec::new())];
    for number in 0..21 {
        for (size, samples) in &mut sizes {
            let recipe = Recipe::new(Family::Scatter, size.parse()?).with_density(0.01..=0.01);
            let problem = recipe.boards(SEED)?.nth(number).ok_or("the boards ran out")?;
            if let (seconds, true) = timed(&problem)? {
                samples.push(seconds * 1e9 / problem.size().area() as f64);
            }
        }
    }
    for (size, samples) in sizes {
        let tours = samples.len();
        println!(
            "{size} with 1% obstacles, {tours} tours: median {:.1} ns a square",
            median(samples)
        );
    }
    Ok(())
}

fn empty_boards() -> Fallible<()> {
    for (size, finish) in [
        ("1000x1000", Finish::Closed),
        ("999x999", Finish::Anywhere),
        ("3x333334", Finish::Closed),
        ("4x250000", Finish::Anywhere),
        ("4096x4096", Finish::Closed),
    ] {
        let problem = Problem::new(Board::new(size.parse()?, &[])?, Square::A1, finish)?;
        let seconds = (0..5).map(|_| Ok(timed(&problem)?.0)).collect::<Fallible<_>>()?;
        println!("empty {size}, {finish:?}: median {:.1} ms", median(seconds) * 1e3);
    }
    Ok(())
}

fn main() -> Fallible<()> {
    small_boards()?;
    light_obstacles()?;
    empty_boards()
}
