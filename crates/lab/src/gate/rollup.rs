//! From cases to solvers, and all that fails the gate.

use tourlab_records::{Comparison, ComparisonRow, FunctionRow, SolverVerdict, Trend, Verdict};

use super::acceptance::{self, CaseResult};
use super::cell::{Cell, Pairing};
use super::mean::{self, Mean};
use super::sequential::Design;
use super::success::{SuccessTest, Successes};
use super::{heap, sampling};
use crate::sides::{Side, Sides};
use crate::stats;

/// Fills in the solvers, faults and regressions of a comparison whose rows match `cells`.
pub(super) fn judge(
    means: &[(&Pairing, Mean)],
    cells: &[Cell],
    design: &Design,
    success_test: &SuccessTest,
    comparison: &mut Comparison,
) {
    for (cell, row) in cells.iter().zip(&mut comparison.rows) {
        comparison.faults.extend(fault_of(cell, Side::New));
        comparison.old_faults.extend(fault_of(cell, Side::Old));
        let regressions = regressions_of(cell, row, &comparison.functions);
        comparison.improvements.extend(improvements_of(
            cell,
            row,
            &comparison.functions,
            success_test,
        ));
        let has_lost = success_test.of_case(&cell.checked) == Trend::Worse;
        row.regressed = has_lost || !regressions.is_empty();
        comparison.regressions.extend(regressions);
    }

    let mut verdicts = Vec::new();
    for (pairing, mean) in means {
        let own = cells.iter().zip(&comparison.rows).filter(|(cell, _)| cell.is_of(pairing));
        let own: Vec<_> = own.collect();
        if own.is_empty() {
            continue;
        }
        let mut verdict = describe_solver(pairing, &own);
        let timed = sampling::timed_cases(pairing, cells, design);
        if let Some(estimate) = mean.estimate(&timed) {
            verdict.ratio = Some(estimate.ratio);
            (verdict.low, verdict.high) = (Some(estimate.low), Some(estimate.high));
            verdict.verdict = mean::terms_of(&timed).verdict(estimate);
        }

        let before = comparison.regressions.len();
        let has_slower_case = own.iter().any(|(_, row)| row.verdict == Verdict::Slower);
        if verdict.verdict == Verdict::Slower && !has_slower_case {
            let (label, by, cases) = (pairing.label(), by_how_much(verdict.ratio), timed.len());
            comparison
                .regressions
                .push(format!("{label} is slower{by}, in the mean of {cases} cases"));
        }
        if verdict.verdict == Verdict::Faster
            && own.iter().all(|(_, row)| row.verdict != Verdict::Faster)
        {
            let (label, by, cases) = (pairing.label(), by_how_much(verdict.ratio), timed.len());
            comparison
                .improvements
                .push(format!("{label} is faster{by}, in the mean of {cases} cases"));
        }
        let successes = Successes::of(own.iter().map(|(cell, _)| &cell.checked));
        let losing =
            own.iter().filter(|(cell, _)| success_test.of_case(&cell.checked) == Trend::Worse);
        let losing: Vec<_> = losing.map(|(cell, _)| *cell).collect();
        if !losing.is_empty() || success_test.of_solver(&successes) == Trend::Worse {
            comparison.regressions.push(lost_successes(pairing, &losing, successes));
        } else if successes.lost > successes.gained
            && own.iter().all(|(cell, _)| cell.dropped().is_none())
        {
            let Successes { lost, gained, runs, .. } = successes;
            comparison.untested.push(format!(
                "Whether {} succeeds as often is open: of {runs} runs it lost {lost} and gained \
                 {gained}, which chance could explain.",
                pairing.label()
            ));
        }
        verdict.regressed =
            comparison.regressions.len() > before || own.iter().any(|(_, row)| row.regressed);
        verdicts.push(verdict);
    }
    comparison.solvers.splice(0..0, verdicts);
}

fn fault_of(cell: &Cell, side: Side) -> Option<String> {
    let fault = cell.checked.faults[side].as_ref()?;
    Some(format!("{} on {} is {fault}", cell.pairing.solvers[side].label(), cell.case.id))
}

/// A cell's regressions as sentences, but for lost runs, which are summed up by solver.
fn regressions_of(cell: &Cell, row: &ComparisonRow, functions: &[FunctionRow]) -> Vec<String> {
    let mut regressions = Vec::new();
    if row.verdict == Verdict::Slower {
        regressions.push(change_in_time(cell, row, functions));
    }
    regressions.extend(cell.dropped().map(|how| format!("{} {how}", cell.name())));
    if let Some(peaks) = heap::rise(&cell.checked, cell.thresholds.heap) {
        regressions.push(change_in_memory(cell, peaks));
    }
    regressions
}

fn improvements_of(
    cell: &Cell,
    row: &ComparisonRow,
    functions: &[FunctionRow],
    test: &SuccessTest,
) -> Vec<String> {
    let mut improvements = Vec::new();
    if row.verdict == Verdict::Faster {
        improvements.push(change_in_time(cell, row, functions));
    }
    if let Some(peaks) = heap::fall(&cell.checked, cell.thresholds.heap) {
        improvements.push(change_in_memory(cell, peaks));
    }
    if cell.checked.faults.old.is_some() && cell.checked.faults.new.is_none() {
        improvements.push(format!("{} no longer fails", cell.name()));
    } else if test.of_case(&cell.checked) == Trend::Improved {
        improvements.push(format!("{} succeeds more often", cell.name()));
    }
    improvements
}

fn change_in_time(cell: &Cell, row: &ComparisonRow, functions: &[FunctionRow]) -> String {
    let cause = FunctionRow::cause_of(row, functions).map(|name| format!(", mostly in {name}"));
    format!(
        "{} is {}{}{}",
        cell.name(),
        row.verdict,
        by_how_much(row.ratio),
        cause.unwrap_or_default()
    )
}

fn change_in_memory(cell: &Cell, peaks: Sides<u64>) -> String {
    let (amount, way) = if peaks.new > peaks.old { ("more", "up") } else { ("less", "down") };
    let kind = if cell.checked.weighs_resident_set { "resident memory" } else { "heap" };
    let Sides { old, new } = peaks.map(|&bytes| bytes as f64 / 1024.0);
    format!("{} needs {amount} {kind}: {new:.1} KiB, {way} from {old:.1} KiB", cell.name())
}

fn by_how_much(ratio: Option<f64>) -> String {
    ratio.map(|ratio| format!(" by {:.1}%", (ratio - 1.0).abs() * 100.0)).unwrap_or_default()
}

/// The runs that a solver lost: on the `losing` cases if any fail by themselves, or else over all.
fn lost_successes(pairing: &Pairing, losing: &[&Cell], over_all: Successes) -> String {
    let (successes, place) = match losing {
        [] => (over_all, String::new()),
        [only] => (Successes::of([&only.checked]), format!(" on {}", only.case.id)),
        [first, others @ ..] => (
            Successes::of(losing.iter().map(|cell| &cell.checked)),
            format!(" on {} and {} more", first.case.id, others.len()),
        ),
    };
    let Successes { lost, gained, runs, .. } = successes;
    let label = pairing.label();
    format!("{label} succeeds less often{place}: of {runs} runs, {lost} lost and {gained} gained")
}

/// All of a solver's verdict but its time.
fn describe_solver(pairing: &Pairing, own: &[(&Cell, &ComparisonRow)]) -> SolverVerdict {
    let solver = pairing.label().to_owned();
    let mut cases = Vec::new();
    for (cell, row) in own.iter().filter(|(cell, _)| !cell.is_identical) {
        cases.push(CaseResult { checked: &cell.checked, row, least_nodes: cell.case.task.size() });
    }
    if cases.is_empty() {
        let (one, verdict) = (Some(1.0), Verdict::Unchanged);
        let same = SolverVerdict { solver, verdict, identical: true, ..SolverVerdict::default() };
        return SolverVerdict { ratio: one, low: one, high: one, heap_ratio: one, ..same };
    }
    let success_rate = |side: Side| {
        let rates = cases.iter().map(|case| case.checked.success_rates()[side]);
        Some(rates.sum::<f64>() / cases.len() as f64)
    };
    // A wrong answer is no new heuristic to be weighed.
    let search_changed = cases.iter().any(|case| case.checked.search_differs)
        && !cases.iter().any(|case| case.checked.has_fault());
    let threshold = own.iter().map(|(cell, _)| cell.thresholds.time).fold(f64::MAX, f64::min);
    SolverVerdict {
        solver,
        old_success_rate: success_rate(Side::Old),
        new_success_rate: success_rate(Side::New),
        nodes_ratio: stats::geometric_mean(cases.iter().filter_map(|case| case.row.nodes_ratio)),
        heap_ratio: cases.iter().filter_map(|case| case.row.heap_ratio).reduce(f64::max),
        acceptance: search_changed.then(|| acceptance::judge(&cases, threshold)),
        ..SolverVerdict::default()
    }
}
