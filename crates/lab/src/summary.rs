//! What the runs of one solver on one case add up to.

use std::collections::HashSet;

use tourlab_records::{CaseInfo, ResultRow, Status, Stop, SummaryRow};

use crate::stats;

/// A row for each stretch of `results` with one case and solver.
pub(crate) fn of(results: &[ResultRow], cases: &[CaseInfo]) -> Vec<SummaryRow> {
    let has_tour = |case: &&CaseInfo| !case.count && case.expect.as_deref() == Some("tour");
    let solvable: HashSet<_> = cases.iter().filter(has_tour).map(|case| &case.id).collect();
    let cells = results.chunk_by(|a, b| (&a.case, &a.solver) == (&b.case, &b.solver));
    cells.map(|runs| summarise(runs, solvable.contains(&runs[0].case))).collect()
}

fn summarise(runs: &[ResultRow], solvable: bool) -> SummaryRow {
    let those = |keep: fn(&ResultRow) -> bool| runs.iter().filter(move |run| keep(run));
    let successes = || those(|run| run.status.is_success());
    let bounded = || those(|run| matches!(run.stopped, Some(Stop::Nodes | Stop::Time)));
    let share = |count: usize| count as f64 / runs.len() as f64;
    let times: Vec<f64> =
        successes().filter_map(|run| run.time_ns).map(|time| time as f64).collect();
    SummaryRow {
        problem: runs[0].problem.clone(),
        case: runs[0].case.clone(),
        solver: runs[0].solver.clone(),
        runs: runs.len(),
        success_rate: share(successes().count()),
        mean_time_ns: mean(successes().map(|run| run.time_ns)),
        mean_nodes: mean(successes().map(|run| run.nodes)),
        median_time_ns: (!times.is_empty()).then(|| stats::median(times.iter().copied())),
        stddev_time_ns: stats::standard_deviation(&times),
        min_time_ns: successes().filter_map(|run| run.time_ns).min(),
        max_time_ns: successes().filter_map(|run| run.time_ns).max(),
        ns_per_node: ns_per_node(runs),
        solve_rate: solvable.then(|| share(those(|run| run.status == Status::Tour).count())),
        budget_hits: bounded().count(),
        bound_time_ns: mean(bounded().map(|run| run.time_ns)),
        bound_nodes: mean(bounded().map(|run| run.nodes)),
        stuck: those(|run| run.stopped == Some(Stop::Stuck)).count(),
        faults: those(|run| run.status.is_fault()).count(),
        unsupported: those(|run| run.status == Status::Unsupported).count(),
        peak_heap_bytes: runs.iter().filter_map(|run| run.peak_heap_bytes).max(),
        peak_rss_bytes: runs.iter().filter_map(|run| run.peak_rss_bytes).max(),
    }
}

fn mean(values: impl Iterator<Item = Option<u64>>) -> Option<f64> {
    stats::mean(values.flatten().map(|value| value as f64))
}

fn ns_per_node(runs: &[ResultRow]) -> Option<f64> {
    let searched = || runs.iter().filter(|run| run.nodes > Some(0));
    let search_ns =
        searched().map(|run| Some(run.time_ns?.saturating_sub(run.setup_ns.unwrap_or(0))));
    Some(mean(search_ns)? / mean(searched().map(|run| run.nodes))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(status: Status, time_ns: u64, stopped: Option<Stop>) -> ResultRow {
        ResultRow {
            status,
            stopped,
            time_ns: Some(time_ns),
            setup_ns: Some(10),
            nodes: Some(10),
            ..ResultRow::default()
        }
    }

    #[test]
    fn a_run_that_hit_its_budget_is_a_bound_and_no_part_of_the_mean() {
        let runs = [
            run(Status::Tour, 110, None),
            run(Status::Tour, 310, None),
            run(Status::GaveUp, 1010, Some(Stop::Nodes)),
            run(Status::GaveUp, 210, Some(Stop::Stuck)),
        ];
        let row = summarise(&runs, true);
        assert_eq!((row.success_rate, row.solve_rate), (0.5, Some(0.5)));
        assert_eq!((row.mean_time_ns, row.median_time_ns), (Some(210.0), Some(210.0)));
        assert_eq!((row.budget_hits, row.bound_time_ns, row.stuck), (1, Some(1010.0), 1));
        assert_eq!(row.ns_per_node, Some(40.0));
    }

    #[test]
    fn without_a_success_the_means_are_empty() {
        let row = summarise(&[run(Status::GaveUp, 50, Some(Stop::Time))], false);
        assert_eq!((row.mean_time_ns, row.mean_nodes, row.solve_rate), (None, None, None));
    }

    #[test]
    fn no_tour_is_a_success() {
        assert_eq!(summarise(&[run(Status::NoTour, 50, None)], false).success_rate, 1.0);
    }
}
