//! From cases to solvers, and all that fails the gate.

use std::collections::BTreeMap;

use tourlab_records::{
    Basis, Comparison, ComparisonRow, FunctionRow, SetVerdict, SolverVerdict, Trend, Verdict,
};

use super::matchup::Matchup;
use super::pairing::Pairing;
use super::wording;
use crate::decide::acceptance::{self, CaseResult};
use crate::decide::findings::Judge;
use crate::decide::memory;
use crate::decide::success::{SuccessTest, Successes};
use crate::sides::Side;
use crate::stats;

/// One of a solver's matchups, with its row.
type Judged<'a> = (&'a Matchup<'a>, &'a ComparisonRow);

/// Fills in the solvers, faults and regressions of a comparison whose rows match `matchups`.
pub(super) fn judge(
    pairings: &[Pairing],
    matchups: &[Matchup],
    (judge, success_test): (&Judge, &SuccessTest),
    sets: &BTreeMap<String, SetVerdict>,
    comparison: &mut Comparison,
) {
    let Comparison { rows, functions, faults, old_faults, regressions, improvements, .. } =
        comparison;
    for (matchup, row) in matchups.iter().zip(rows) {
        faults.extend(wording::fault(matchup, Side::New));
        old_faults.extend(wording::fault(matchup, Side::Old));
        if matchup.is_in_set {
            row.open = sets.get(&row.solver).is_some_and(|set| set.open);
            continue;
        }
        improvements.extend(improvements_of(matchup, row, functions, success_test));
        let own = regressions_of(matchup, row, functions);
        row.regressed = !own.is_empty() || success_test.of_case(&matchup.checked) == Trend::Worse;
        regressions.extend(own);
    }

    let (mut rows, mut verdicts) = (std::mem::take(&mut comparison.rows), Vec::new());
    for pairing in pairings {
        leave_open_if_all_gave_up(pairing, matchups, &mut rows);
        let own: Vec<_> =
            matchups.iter().zip(&rows).filter(|(matchup, _)| matchup.is_of(pairing)).collect();
        if !own.is_empty() {
            let regressions_before = comparison.regressions.len();
            let mut verdict = describe_solver(pairing, &own);
            judge_mean(&mut verdict, &own, judge, comparison);
            judge_success(pairing.label(), &own, success_test, comparison);
            if let Some(&set) = sets.get(pairing.label()) {
                add_set(&mut verdict, set, comparison);
            }
            verdict.regressed = comparison.regressions.len() > regressions_before
                || own.iter().any(|(_, row)| row.regressed);
            verdicts.push(verdict);
        }
    }
    comparison.rows = rows;
    comparison.solvers.splice(0..0, verdicts);
}

/// A case that neither side finishes says nothing. If a solver has no other, nothing shows that it passes.
fn leave_open_if_all_gave_up(pairing: &Pairing, matchups: &[Matchup], rows: &mut [ComparisonRow]) {
    let mut own: Vec<_> =
        matchups.iter().zip(rows).filter(|(matchup, _)| matchup.is_of(pairing)).collect();
    let says_nothing = |matchup: &Matchup, row: &ComparisonRow| {
        let runs = &matchup.checked.runs;
        row.basis == Basis::Untimed
            && runs.iter().all(|runs| runs.both(|run| run.hit_budget() && run.nodes.is_none()))
    };
    if own.iter().all(|(matchup, row)| says_nothing(matchup, row)) {
        own.iter_mut().for_each(|(_, row)| row.open = true);
    }
}

/// The set's ratio stands for the solver's mean, unless its other cases have a verdict of their own.
fn add_set(verdict: &mut SolverVerdict, set: SetVerdict, comparison: &mut Comparison) {
    verdict.set = Some(set);
    if set.time == Verdict::Slower || verdict.verdict != Verdict::Slower {
        (verdict.ratio, verdict.low, verdict.high) = (Some(set.ratio), set.low, set.high);
        verdict.verdict = set.time;
    }
    let (regressions, improvements) = wording::changes_in_set(&verdict.solver, &set);
    comparison.regressions.extend(regressions);
    comparison.improvements.extend(improvements);
}

/// A matchup's regressions, but for lost runs, which are summed up by solver.
fn regressions_of(
    matchup: &Matchup,
    row: &ComparisonRow,
    functions: &[FunctionRow],
) -> Vec<String> {
    let mut regressions = Vec::new();
    if row.verdict == Verdict::Slower {
        regressions.push(wording::change_in_time(matchup, row, functions));
    }
    if let Some(how) = matchup.dropped() {
        regressions.push(wording::dropped(matchup, how));
    }
    if let Some(peaks) = memory::rise(&matchup.checked, matchup.thresholds.heap) {
        regressions.push(wording::change_in_memory(matchup, peaks));
    }
    regressions
}

fn improvements_of(
    matchup: &Matchup,
    row: &ComparisonRow,
    functions: &[FunctionRow],
    test: &SuccessTest,
) -> Vec<String> {
    let (checked, mut improvements) = (&matchup.checked, Vec::new());
    if row.verdict == Verdict::Faster {
        improvements.push(wording::change_in_time(matchup, row, functions));
    }
    if let Some(peaks) = memory::fall(checked, matchup.thresholds.heap) {
        improvements.push(wording::change_in_memory(matchup, peaks));
    }
    if checked.faults.old.is_some() && checked.faults.new.is_none() {
        improvements.push(wording::mended(matchup));
    } else if test.of_case(checked) == Trend::Improved {
        improvements.push(wording::gained_successes(matchup));
    }
    improvements
}

/// Adds the solver's mean time. It is a finding of its own only where no single case shows the same.
fn judge_mean(
    verdict: &mut SolverVerdict,
    own: &[Judged],
    judge: &Judge,
    comparison: &mut Comparison,
) {
    let timed: Vec<_> =
        own.iter().filter(|(it, _)| it.plan.is_some()).map(|(it, _)| &it.timing).collect();
    let mean = judge.findings(&timed).mean;
    let Some(estimate) = mean.estimate else { return };
    (verdict.ratio, (verdict.low, verdict.high)) = (Some(estimate.ratio), estimate.ends());
    verdict.verdict = mean.verdict;
    let findings = match mean.verdict {
        _ if own.iter().any(|(_, row)| row.verdict == mean.verdict) => return,
        Verdict::Slower => &mut comparison.regressions,
        Verdict::Faster => &mut comparison.improvements,
        Verdict::Unchanged | Verdict::Inconclusive => return,
    };
    findings.push(wording::change_in_mean(
        &verdict.solver,
        mean.verdict,
        verdict.ratio,
        timed.len(),
    ));
}

fn judge_success(solver: &str, own: &[Judged], test: &SuccessTest, comparison: &mut Comparison) {
    let matchups = || own.iter().map(|&(matchup, _)| matchup).filter(|it| !it.is_in_set);
    let successes = Successes::of(matchups().map(|matchup| &matchup.checked));
    let losing: Vec<_> =
        matchups().filter(|it| test.of_case(&it.checked) == Trend::Worse).collect();
    if !losing.is_empty() || test.of_solver(&successes) == Trend::Worse {
        comparison.regressions.push(wording::lost_successes(solver, &losing, successes));
    } else if successes.lost > successes.gained && matchups().all(|it| it.dropped().is_none()) {
        comparison.untested.push(wording::open_success(solver, successes));
    }
}

/// All of a solver's verdict but its time.
fn describe_solver(pairing: &Pairing, own: &[Judged]) -> SolverVerdict {
    let solver = pairing.label().to_owned();
    let mut cases = Vec::new();
    for (matchup, row) in own.iter().filter(|(matchup, _)| !matchup.is_identical) {
        cases.push(CaseResult {
            checked: &matchup.checked,
            row,
            least_nodes: matchup.case.task.size(),
        });
    }
    if cases.is_empty() {
        let (one, verdict) = (Some(1.0), Verdict::Unchanged);
        let same = SolverVerdict { solver, verdict, identical: true, ..SolverVerdict::default() };
        return SolverVerdict { ratio: one, low: one, high: one, heap_ratio: one, ..same };
    }
    let success_rate =
        |side: Side| stats::mean(cases.iter().map(|case| case.checked.success_rates()[side]));
    // Skip the acceptance rule if either side failed, or if a set gives the verdict.
    let search_changed = cases.iter().any(|case| case.checked.search_differs)
        && !own.iter().any(|(matchup, _)| matchup.is_in_set)
        && !cases.iter().any(|case| case.checked.has_fault());
    let threshold = own.iter().map(|(matchup, _)| matchup.thresholds.time).fold(f64::MAX, f64::min);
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
