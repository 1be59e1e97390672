//! The quick rule for a changed heuristic: did two of time, success and nodes improve?

use tourlab_records::{Acceptance, ComparisonRow, Trend, Verdict};

use super::checked::{Checked, Run};
use super::success::Successes;
use crate::stats;

/// The rule is a quick guide and fails nothing, so it uses the customary level.
const ALPHA: f64 = 0.05;

/// One of the solver's cases.
pub(crate) struct CaseResult<'a> {
    pub checked: &'a Checked,
    pub row: &'a ComparisonRow,
    /// The fewest nodes that could solve it.
    pub least_nodes: usize,
}

/// `threshold` is the least change in time that counts.
pub(crate) fn judge(cases: &[CaseResult], threshold: f64) -> Acceptance {
    Acceptance {
        time: time_trend(cases, threshold),
        success_rate: Successes::of(cases.iter().map(|case| case.checked)).trend(ALPHA),
        nodes: nodes_trend(cases),
    }
}

/// The timed pairs give the direction and the size. The seeds' own times say whether it is luck.
fn time_trend(cases: &[CaseResult], threshold: f64) -> Trend {
    let is_shown = |verdict| cases.iter().any(|case| case.row.verdict == verdict);
    let Some(mean) = stats::geometric_mean(cases.iter().filter_map(|case| case.row.ratio)) else {
        // Where only one side finishes, a row has a verdict and no ratio.
        return match (is_shown(Verdict::Faster), is_shown(Verdict::Slower)) {
            (true, false) => Trend::Improved,
            (false, true) => Trend::Worse,
            _ => Trend::NotMeasured,
        };
    };
    let by_seed = trend_of(&differences(cases, |run| Some(run.time_ns)), false);
    let is_fixed = cases.iter().all(|case| case.checked.is_fixed);
    if mean < 1.0 - threshold
        && (by_seed == Trend::Improved || is_fixed && is_shown(Verdict::Faster))
    {
        Trend::Improved
    } else if mean > 1.0 + threshold
        && (by_seed == Trend::Worse || is_fixed && is_shown(Verdict::Slower))
    {
        Trend::Worse
    } else {
        Trend::Level
    }
}

fn nodes_trend(cases: &[CaseResult]) -> Trend {
    if cases.iter().any(|case| case.checked.units_differ) {
        return Trend::NotComparable;
    }
    let differences = differences(cases, |run| run.nodes.map(|nodes| nodes as f64));
    if differences.is_empty() {
        return Trend::NotMeasured;
    }
    let is_least = |case: &CaseResult| {
        let solved = case.checked.solved_nodes();
        solved.iter().all(|nodes| nodes.both(|&nodes| nodes == case.least_nodes as f64))
    };
    if cases.iter().all(is_least) {
        return Trend::AtBest;
    }
    trend_of(&differences, cases.iter().all(|case| case.checked.is_fixed))
}

/// New less old, for each seed that both sides solve. Each is divided by its case's mean, so that a
/// small board counts as much as a large one.
fn differences(cases: &[CaseResult], figure: fn(&Run) -> Option<f64>) -> Vec<f64> {
    let mut differences = Vec::new();
    for case in cases {
        let solved = case.checked.solved();
        let pairs: Vec<_> = solved.filter_map(|(_, runs)| runs.map(figure).transpose()).collect();
        let mean = pairs.iter().map(|pair| pair.old + pair.new).sum::<f64>() / pairs.len() as f64;
        for pair in pairs {
            differences.push(if mean > 0.0 { (pair.new - pair.old) / mean } else { 0.0 });
        }
    }
    differences
}

/// How a figure moved, where less is better. If the solver `is_fixed`, any difference is a real one.
fn trend_of(differences: &[f64], is_fixed: bool) -> Trend {
    let sum: f64 = differences.iter().sum();
    if sum == 0.0 || !is_fixed && stats::chance_of_sum(differences) > ALPHA {
        Trend::Level
    } else if sum < 0.0 {
        Trend::Improved
    } else {
        Trend::Worse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accept(checked: &Checked) -> Acceptance {
        let row = ComparisonRow { ratio: checked.nodes_ratio(), ..ComparisonRow::default() };
        judge(&[CaseResult { checked, row: &row, least_nodes: 64 }], 0.005)
    }

    #[test]
    fn fewer_nodes_in_less_time_is_accepted() {
        let acceptance = accept(&Checked::of_nodes((0..10).map(|seed| [200 + seed, 100 + seed])));
        let (time, nodes) = (Trend::Improved, Trend::Improved);
        assert_eq!(acceptance, Acceptance { time, success_rate: Trend::AtBest, nodes });
        assert!(acceptance.accepted());
    }

    #[test]
    fn luck_with_the_seeds_is_not_accepted() {
        let nodes = [[100, 200], [900, 100], [100, 150], [300, 200], [100, 120]];
        let acceptance = accept(&Checked::of_nodes(nodes));
        assert_eq!(
            (acceptance.time, acceptance.nodes, acceptance.accepted()),
            (Trend::Level, Trend::Level, false)
        );
    }

    #[test]
    fn a_node_for_each_square_cannot_be_bettered() {
        assert_eq!(accept(&Checked::of_nodes([[64, 64]; 4])).nodes, Trend::AtBest);
    }

    #[test]
    fn a_figure_that_no_seed_gives_on_both_sides_is_not_called_level() {
        let acceptance = accept(&Checked::of_nodes([[64, 0]; 3]));
        assert_eq!((acceptance.time, acceptance.nodes), (Trend::NotMeasured, Trend::NotMeasured));
    }
}
