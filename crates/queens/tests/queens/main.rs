//! What every solver and the lister must do.

mod counts;
mod listing;
mod plans;

use tourlab_queens::{SOLVERS, Size, Solver, vector_sets};
use tourlab_search::{Budget, Run, Settings};

const PUBLISHED: &str = include_str!("../../../../datasets/queens.csv");

/// Each size up to the largest tested, with its total and its count up to symmetry.
fn published() -> impl Iterator<Item = (Size, u128, u128)> {
    let emulated = std::env::var_os("TOURLAB_WORKER_RUNNER").is_some();
    PUBLISHED.lines().skip(1).take(if emulated { 11 } else { 13 }).map(|line| {
        let fields: Vec<_> = line.split(',').collect();
        (fields[0].parse().unwrap(), fields[1].parse().unwrap(), fields[2].parse().unwrap())
    })
}

/// Every solver, once for each instruction set that it can use on this CPU.
fn specs() -> Vec<String> {
    let mut specs = Vec::new();
    for info in SOLVERS.iter().map(|entry| entry.info) {
        if info.options.iter().any(|option| option.key == "vectors") {
            specs.extend(vector_sets().iter().map(|set| format!("{}:vectors={set}", info.name)));
        } else {
            specs.push(info.name.to_owned());
        }
    }
    specs
}

fn solver(spec: &str) -> Box<dyn Solver> {
    tourlab_queens::solver(spec).unwrap().1
}

fn size(n: u32) -> Size {
    Size::new(n).unwrap()
}

fn on(threads: usize) -> Run<'static> {
    within(Budget::default(), threads)
}

fn within(budget: Budget, threads: usize) -> Run<'static> {
    Run::new(Settings::default().with_budget(budget).with_threads(threads))
}
