//! More seeds than the suite asks for, where a changed search makes the outcome a matter of luck.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use tourlab_records::Trend;

use super::Settings;
use super::cell::Cell;
use super::check::Checked;
use super::success::{SuccessTest, Successes};
use crate::{Progress, Result};

/// Enough to tell the mean work of two searches apart, and to meet a loss of one run in ten.
const SEEDS_OF_A_CHANGED_SEARCH: usize = 32;
const MOST_SEEDS: usize = 4096;
/// Every pair times all the seeds that there are when it is planned, so those must stay cheap.
const MOST_NS_IN_A_PAIR: f64 = 25e6;
/// The most solving that one cell gets for seeds that are run on spec.
pub(super) const MOST_NS_FOR_A_CELL: f64 = 1e9;
/// How long each of the steps below may take, unless the user gives a time.
const USUAL_TIME: Duration = Duration::from_secs(10);

/// The solvers that place other nodes on the new side, on any case.
pub(super) fn changed_searches<'a>(cells: &[Cell<'a>]) -> HashSet<(&'static str, &'a str)> {
    cells.iter().filter(|cell| cell.checked.search_differs).map(Cell::solver_id).collect()
}

/// A changed heuristic is quicker on some seeds and slower on others. More of them narrow that doubt.
pub(super) fn add_for_timing(cells: &mut [Cell], settings: &Settings) -> Result<()> {
    let deadline = Deadline::new(settings);
    for cell in cells.iter_mut().filter(|cell| cell.checked.search_differs) {
        if !deadline.has_passed() {
            cell.check(seeds_within(&cell.checked, MOST_NS_IN_A_PAIR))?;
        }
    }
    Ok(())
}

/// Looks for lost runs on all the cases of a changed search. Where runs are lost or gained and
/// chance could explain it, doubles the seeds until it cannot.
pub(super) fn add_for_success(
    cells: &mut [Cell],
    test: &SuccessTest,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<()> {
    let changed = changed_searches(cells);
    if cells.iter().any(|cell| changed.contains(&cell.solver_id()) && cell.checked.can_go_on()) {
        progress.stage("trying more seeds", 0);
    }
    let deadline = Deadline::new(settings);
    for cell in cells.iter_mut().filter(|cell| changed.contains(&cell.solver_id())) {
        if !deadline.has_passed() && !cell.is_identical {
            cell.check(seeds_within(&cell.checked, MOST_NS_FOR_A_CELL))?;
        }
    }

    let deadline = Deadline::new(settings);
    loop {
        let mut has_added = false;
        for number in 0..cells.len() {
            let cell = &cells[number];
            if !is_open(&cell.checked, test, deadline.has_passed()) || has_failed(cell, cells, test)
            {
                continue;
            }
            // A slow case gets a few seeds at a time, so that the clock is looked at often.
            let seeds = cell.checked.runs.len();
            let affordable = affordable(&cell.checked, MOST_NS_FOR_A_CELL);
            cells[number].check(seeds + affordable.clamp(1, seeds))?;
            progress.step(&cells[number].name());
            has_added = true;
        }
        if !has_added {
            return Ok(());
        }
    }
}

/// Whether more seeds should settle a difference in success on this case. A case that has only
/// lost, and on half of its runs or more, is close to a verdict and goes on past the time.
fn is_open(checked: &Checked, test: &SuccessTest, time_is_up: bool) -> bool {
    let Successes { runs, lost, gained, .. } = Successes::of([checked]);
    let is_nearly_settled = gained == 0 && 2 * lost >= runs;
    lost + gained > 0
        && runs < MOST_SEEDS
        && checked.can_go_on()
        && !checked.has_fault()
        && (!time_is_up || is_nearly_settled)
        && test.of_case(checked) == Trend::Level
}

/// Whether the solver of `cell` is already shown to succeed less often over all its cases.
fn has_failed(cell: &Cell, cells: &[Cell], test: &SuccessTest) -> bool {
    let own = cells.iter().filter(|other| other.is_of(cell.pairing));
    test.of_solver(&Successes::of(own.map(|other| &other.checked))) == Trend::Worse
}

/// The [`affordable`] seeds, up to the number that a changed search gets.
fn seeds_within(checked: &Checked, time_ns: f64) -> usize {
    SEEDS_OF_A_CHANGED_SEARCH.min(affordable(checked, time_ns))
}

/// How many seeds the slower side solves in `time_ns`.
pub(super) fn affordable(checked: &Checked, time_ns: f64) -> usize {
    let total: f64 = checked.runs.iter().map(|runs| runs.map(|run| run.cost_ns).larger()).sum();
    (time_ns / (total / checked.runs.len() as f64).max(1.0)) as usize
}

struct Deadline {
    began: Instant,
    allowed: Duration,
}

impl Deadline {
    fn new(settings: &Settings) -> Self {
        Self { began: Instant::now(), allowed: settings.max_time.unwrap_or(USUAL_TIME) }
    }

    fn has_passed(&self) -> bool {
        self.began.elapsed() >= self.allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_are_added_while_chance_could_explain_a_difference() {
        let test = SuccessTest::new(&[], 0.01);
        let goes_on = |nodes: &[[u64; 2]]| {
            let checked = Checked::of_nodes(nodes.iter().copied());
            [false, true].map(|time_is_up| is_open(&checked, &test, time_is_up))
        };
        assert_eq!(goes_on(&[[64, 64]; 3]), [false, false]);
        assert_eq!(goes_on(&[[64, 0], [64, 64], [64, 64]]), [true, false]);
        assert_eq!(goes_on(&[[64, 0]; 3]), [true, true]);
        assert_eq!(goes_on(&[[64, 0]; 12]), [false, false]);
    }
}
