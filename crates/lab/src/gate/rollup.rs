//! From cases to solvers: mean ratios, lost successes, the acceptance rule and what fails the gate.

use tourlab_records::{Acceptance, Comparison, ComparisonRow, SolverVerdict, Trend, Verdict};

use super::check::{Checked, NEW, OLD, Run};
use super::sequential::Design;
use super::stats::{self, Estimate};
use super::{Cell, Pairing};
use crate::Contender;

/// The acceptance rule is a quick guide and fails nothing, so it uses the customary level.
const ACCEPTANCE_ALPHA: f64 = 0.05;

/// Fills in the solvers, faults and regressions of a comparison whose rows match `cells`.
pub(super) fn judge_solvers(
    pairings: &[Pairing],
    cells: &[Cell],
    design: &Design,
    comparison: &mut Comparison,
) {
    for (cell, row) in cells.iter().zip(&comparison.rows) {
        let fault_of = |side: usize, solver: &Contender| {
            let fault = cell.checked.faults[side].as_ref()?;
            Some(format!("{} on {} is {fault}", solver.label(), cell.case.id))
        };
        comparison.faults.extend(fault_of(NEW, &cell.pairing.new));
        comparison.old_faults.extend(fault_of(OLD, &cell.pairing.old));
        if row.verdict == Verdict::Slower {
            let how_much = row
                .ratio
                .map(|ratio| format!(" by {:.1}%", (ratio - 1.0) * 100.0))
                .unwrap_or_default();
            comparison.regressions.push(format!("{} is slower{how_much}", cell.name()));
        }
    }

    let mut verdicts = Vec::new();
    for pairing in pairings {
        let own = || cells.iter().zip(&comparison.rows).filter(|(cell, _)| cell.is_of(pairing));
        let checks: Vec<_> =
            own().map(|(cell, _)| (&cell.checked, cell.case.task.size())).collect();
        let rows: Vec<_> = own().map(|(_, row)| row).collect();
        let verdict = judge_solver(pairing.new.label(), &checks, &rows, design);
        let successes = Successes::of(checks.iter().map(|&(checked, _)| checked));
        if successes.trend(design.alpha / pairings.len() as f64) == Trend::Worse {
            let (solver, lost, gained) = (&verdict.solver, successes.lost, successes.gained);
            comparison
                .regressions
                .push(format!("{solver} succeeds less often: {lost} runs lost, {gained} gained"));
        }
        verdicts.push(verdict);
    }
    comparison.solvers.splice(0..0, verdicts);
}

/// Each check comes with the fewest nodes that could solve its case.
fn judge_solver(
    solver: &str,
    checks: &[(&Checked, usize)],
    rows: &[&ComparisonRow],
    design: &Design,
) -> SolverVerdict {
    let estimate =
        |row: &&ComparisonRow| Some(Estimate { ratio: row.ratio?, low: row.low?, high: row.high? });
    let mean = Estimate::geometric_mean(&rows.iter().filter_map(estimate).collect::<Vec<_>>());
    let verdict = mean.map_or(Verdict::Inconclusive, |mean| design.verdict(mean));
    let success_rate = |side: usize| {
        let rates = checks.iter().map(|(checked, _)| checked.success_rates()[side]);
        (!checks.is_empty()).then(|| rates.sum::<f64>() / checks.len() as f64)
    };
    let search_changed = checks.iter().any(|(checked, _)| checked.search_differs);
    SolverVerdict {
        solver: solver.to_owned(),
        ratio: mean.map(|mean| mean.ratio),
        low: mean.map(|mean| mean.low),
        high: mean.map(|mean| mean.high),
        verdict,
        old_success_rate: success_rate(OLD),
        new_success_rate: success_rate(NEW),
        nodes_ratio: stats::geometric_mean(rows.iter().filter_map(|row| row.nodes_ratio)),
        acceptance: search_changed.then(|| acceptance(checks, rows, design)),
        ..SolverVerdict::default()
    }
}

fn acceptance(
    checks: &[(&Checked, usize)],
    rows: &[&ComparisonRow],
    design: &Design,
) -> Acceptance {
    let all = || checks.iter().map(|&(checked, _)| checked);
    // Each seed's figure over its case's mean, so that a small board counts as much as a large one.
    let differences = |figure: fn(&Run) -> Option<f64>,
                       checks: &mut dyn Iterator<Item = &Checked>| {
        let of_case = |checked: &Checked| {
            let pairs: Vec<_> = checked
                .solved()
                .filter_map(|(_, [old, new])| figure(old).zip(figure(new)))
                .collect();
            let mean = pairs.iter().map(|(old, new)| old + new).sum::<f64>() / pairs.len() as f64;
            pairs
                .into_iter()
                .map(move |(old, new)| if mean > 0.0 { (new - old) / mean } else { 0.0 })
        };
        checks.flat_map(of_case).collect::<Vec<_>>()
    };
    let no_luck = all().all(|checked| checked.is_fixed);

    let mut comparable = all().filter(|checked| !checked.units_differ);
    let nodes =
        trend(&differences(|run| run.nodes.map(|nodes| nodes as f64), &mut comparable), no_luck);
    let is_least = |&(checked, least): &(&Checked, usize)| {
        checked.solved_nodes().iter().flatten().all(|&nodes| nodes == least as f64)
    };
    let nodes_at_best =
        checks.iter().all(is_least) && all().any(|checked| !checked.solved_nodes().is_empty());

    // The careful timings give the direction and size. The seeds' own times say if it is luck.
    let mean_time = stats::geometric_mean(rows.iter().filter_map(|row| row.ratio)).unwrap_or(1.0);
    let timed = design.verdict(Estimate { ratio: mean_time, low: mean_time, high: mean_time });
    let is_shown = |verdict| rows.iter().any(|row| row.verdict == verdict) && no_luck;
    let by_seed = trend(&differences(|run| Some(run.time_ns), &mut all()), false);
    let time = match timed {
        Verdict::Faster if by_seed == Trend::Improved || is_shown(timed) => Trend::Improved,
        Verdict::Slower if by_seed == Trend::Worse || is_shown(timed) => Trend::Worse,
        _ => Trend::Level,
    };
    Acceptance {
        time,
        success_rate: Successes::of(all()).trend(ACCEPTANCE_ALPHA / 2.0),
        nodes: if nodes_at_best { Trend::AtBest } else { nodes },
    }
}

/// How a figure moved, where less is better. With `no_luck`, any difference is a real one.
fn trend(differences: &[f64], no_luck: bool) -> Trend {
    let sum: f64 = differences.iter().sum();
    match sum != 0.0 && (no_luck || stats::chance_of_sum(differences) <= ACCEPTANCE_ALPHA) {
        true if sum < 0.0 => Trend::Improved,
        true => Trend::Worse,
        false => Trend::Level,
    }
}

/// The runs that only one side solves.
struct Successes {
    lost: usize,
    gained: usize,
    /// Whether every run is solved by both.
    perfect: bool,
    /// Whether no seed or clock had a part in any loss or gain.
    no_luck: bool,
}

impl Successes {
    fn of<'a>(checks: impl Iterator<Item = &'a Checked>) -> Self {
        let mut successes = Self { lost: 0, gained: 0, perfect: true, no_luck: true };
        for checked in checks {
            for [old, new] in &checked.runs {
                successes.lost +=
                    usize::from(old.succeeded() && !new.succeeded() && !new.status.is_fault());
                successes.gained += usize::from(!old.succeeded() && new.succeeded());
                successes.perfect &= old.succeeded() && new.succeeded();
                successes.no_luck &= checked.is_fixed || old.succeeded() == new.succeeded();
            }
        }
        successes
    }

    /// McNemar's exact test, one-sided at `alpha`.
    fn trend(&self, alpha: f64) -> Trend {
        let (fewer, tosses) = (self.lost.min(self.gained), self.lost + self.gained);
        match self.lost != self.gained
            && (self.no_luck || stats::at_most_heads(fewer, tosses) <= alpha)
        {
            true if self.lost > self.gained => Trend::Worse,
            true => Trend::Improved,
            false if self.perfect => Trend::AtBest,
            false => Trend::Level,
        }
    }
}

#[cfg(test)]
mod tests {
    use tourlab_records::Status;

    use super::*;

    /// Runs from `[old, new]` nodes at 10 ns each, where 0 nodes stands for giving up.
    fn checked(nodes: impl IntoIterator<Item = [u64; 2]>) -> Checked {
        let run = |nodes: u64| Run {
            status: if nodes == 0 { Status::GaveUp } else { Status::Tour },
            stopped: None,
            nodes: Some(nodes),
            time_ns: nodes as f64 * 10.0,
            setup_ns: 0.0,
        };
        Checked {
            runs: nodes.into_iter().map(|pair| pair.map(run)).collect(),
            search_differs: true,
            ..Checked::default()
        }
    }

    fn accept(checked: &Checked) -> Acceptance {
        let row = ComparisonRow { ratio: checked.nodes_ratio(), ..ComparisonRow::default() };
        acceptance(&[(checked, 64)], &[&row], &Design::new(1, 0.99, 0.005, 0.01))
    }

    #[test]
    fn fewer_nodes_in_less_time_is_accepted() {
        let acceptance = accept(&checked((0..10).map(|seed| [200 + seed, 100 + seed])));
        assert_eq!(
            acceptance,
            Acceptance {
                time: Trend::Improved,
                success_rate: Trend::AtBest,
                nodes: Trend::Improved
            }
        );
        assert!(acceptance.accepted());
    }

    #[test]
    fn luck_with_the_seeds_is_not_accepted() {
        let acceptance =
            accept(&checked([[100, 200], [900, 100], [100, 150], [300, 200], [100, 120]]));
        assert_eq!(
            (acceptance.time, acceptance.nodes, acceptance.accepted()),
            (Trend::Level, Trend::Level, false)
        );
    }

    #[test]
    fn a_node_for_each_square_cannot_be_bettered() {
        assert_eq!(accept(&checked([[64, 64]; 4])).nodes, Trend::AtBest);
    }

    #[test]
    fn lost_successes_count_only_beyond_chance() {
        let trend = |checked: &Checked| Successes::of([checked].into_iter()).trend(0.002);
        assert_eq!(trend(&checked([[64, 0], [64, 0], [0, 64], [64, 64]])), Trend::Level);
        assert_eq!(trend(&checked([[64, 0]; 10])), Trend::Worse);
        assert_eq!(trend(&Checked { is_fixed: true, ..checked([[64, 0]]) }), Trend::Worse);
    }
}
