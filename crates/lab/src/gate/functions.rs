//! Which functions account for a change in time.
//!
//! A profile gives each function's share of its side's time. Two profiles are taken at different
//! moments, when the machine has different speeds, so their own times cannot be compared. The gate's
//! paired times can, and each share is therefore multiplied by those.

use std::collections::{BTreeMap, BTreeSet};

use tourlab_records::{ComparisonRow, FunctionRow, Profile};

use crate::sides::{Side, Sides};

/// The part of a command's time in which it ran no code of its own.
const UNSAMPLED: &str = "[in the kernel, or waiting]";
/// A difference counts if it is this many times what the luck of sampling typically gives.
const STANDARD_ERRORS: f64 = 3.0;
/// A function accounts for a change if it holds this much of it. So then do all its callers.
const MOST_OF_A_CHANGE: f64 = 0.75;
/// How far the share of a command's time that samples cover is apt to stray by itself.
const ERROR_OF_COVERAGE: f64 = 0.03;
/// A function with less of both sides' time than this is left out.
const LEAST_SHARE: f64 = 0.005;

/// One function on one side.
#[derive(Clone, Copy, Default)]
struct Cost {
    ns: f64,
    variance: f64,
    /// How many frames lie above it, on average.
    depth: f64,
}

/// Every function of the two `profiles` of `row`. First come those that account for the change, from
/// the innermost out, and then the others by the size of theirs.
pub(super) fn rows(row: &ComparisonRow, profiles: Sides<&Profile>) -> Vec<FunctionRow> {
    let Some(times) = (Sides { old: row.old_time_ns, new: row.new_time_ns }).transpose() else {
        return Vec::new();
    };
    if profiles.either(|profile| profile.folded.is_empty()) {
        return Vec::new();
    }
    let costs = Sides::from_fn(|side| costs_of(profiles[side], times[side]));
    let names: BTreeSet<_> = costs.old.keys().chain(costs.new.keys()).collect();

    let mut ranked = Vec::new();
    for name in names {
        let cost = costs.map(|costs| costs.get(name).copied().unwrap_or_default());
        if Side::BOTH.iter().all(|&side| cost[side].ns < LEAST_SHARE * times[side]) {
            continue;
        }
        let change = cost.new.ns - cost.old.ns;
        let changed =
            change.abs() > STANDARD_ERRORS * (cost.old.variance + cost.new.variance).sqrt();
        let accounts = changed && change / (times.new - times.old) >= MOST_OF_A_CHANGE;
        let rank = if accounts { cost.old.depth.max(cost.new.depth) } else { change.abs() };
        let row = FunctionRow {
            case: row.case.clone(),
            solver: row.solver.clone(),
            function: (*name).to_owned(),
            old_ns: cost.old.ns,
            new_ns: cost.new.ns,
            changed,
        };
        ranked.push(((accounts, changed), rank, row));
    }
    ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    ranked.into_iter().map(|(.., row)| row).collect()
}

/// The function to name beside the change of `row`, if one holds most of it.
pub(super) fn cause_of<'a>(row: &ComparisonRow, functions: &'a [FunctionRow]) -> Option<&'a str> {
    let first = functions.iter().find(|it| (&it.case, &it.solver) == (&row.case, &row.solver))?;
    let share = (first.new_ns - first.old_ns) / (row.new_time_ns? - row.old_time_ns?);
    (first.changed && share >= 0.5).then_some(&first.function)
}

/// Each function's part of a solve of `time_ns`, with its callees.
fn costs_of(profile: &Profile, time_ns: f64) -> BTreeMap<&str, Cost> {
    let mut tallies: BTreeMap<&str, (f64, f64)> = BTreeMap::new();
    let mut all = 0.0;
    for (stack, samples) in profile.folded.lines().filter_map(|line| line.rsplit_once(' ')) {
        let samples: f64 = samples.parse().unwrap_or(0.0);
        all += samples;
        let mut seen = BTreeSet::new();
        for (depth, name) in stack.split(';').enumerate().filter(|&(_, name)| seen.insert(name)) {
            let (own_samples, depths) = tallies.entry(name).or_default();
            *own_samples += samples;
            *depths += samples * depth as f64;
        }
    }

    let sampled_ns = time_ns * profile.coverage.unwrap_or(1.0);
    let mut costs = BTreeMap::new();
    for (name, (samples, depths)) in tallies {
        let share = samples / all;
        // The samples in a function are binomial. One more keeps a handful from seeming certain.
        let variance = sampled_ns.powi(2) * (share * (1.0 - share) + 1.0 / all) / all;
        costs.insert(name, Cost { ns: sampled_ns * share, variance, depth: depths / samples });
    }
    if profile.coverage.is_some() {
        let variance = (ERROR_OF_COVERAGE * time_ns).powi(2);
        costs.insert(UNSAMPLED, Cost { ns: time_ns - sampled_ns, variance, depth: 0.0 });
    }
    costs
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The functions that changed, in their order, and the one that is named.
    fn changes(old: (&str, f64), new: (&str, f64)) -> (Vec<(String, f64, f64)>, Option<String>) {
        let profile = |folded: &str| Profile { folded: folded.into(), ..Profile::default() };
        let row = ComparisonRow {
            old_time_ns: Some(old.1),
            new_time_ns: Some(new.1),
            ..Default::default()
        };
        let rows = rows(&row, Sides { old: &profile(old.0), new: &profile(new.0) });
        let changed = rows.iter().filter(|it| it.changed);
        let changed = changed.map(|it| (it.function.clone(), it.old_ns.round(), it.new_ns.round()));
        (changed.collect(), cause_of(&row, &rows).map(String::from))
    }

    #[test]
    fn the_innermost_function_that_holds_the_change_comes_first() {
        // The new profile has twice the samples for its time, as on a machine that has slowed down.
        let old = "main;a 1000\nmain;b 1000\nmain;c 1000\n";
        let new = "main;a 2000\nmain;b 2000\nmain;b;helper 2000\nmain;c 2000\n";
        let (changed, cause) = changes((old, 300.0), (new, 400.0));
        let expected = [("helper", 0.0, 100.0), ("b", 100.0, 200.0), ("main", 300.0, 400.0)];
        assert_eq!(changed, expected.map(|(name, old, new)| (name.to_owned(), old, new)));
        assert_eq!(cause.unwrap(), "helper");
    }

    #[test]
    fn a_difference_that_sampling_could_explain_is_no_change() {
        let (changed, cause) = changes(("a 50\nb 50\n", 100.0), ("a 55\nb 45\n", 102.0));
        assert_eq!((changed, cause), (Vec::new(), None));
    }
}
