//! The time in each function, worked out from profiles.
//!
//! A profile gives each function's share of its side's time. Two profiles are taken at different
//! moments, when the machine has different speeds, so their own times cannot be compared. The gate's
//! paired times can, and each share is therefore multiplied by those.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{ComparisonRow, Profile};

/// The part of a command's time in which it ran no code of its own.
const UNSAMPLED: &str = "[in the kernel, or waiting]";
/// A difference counts if it is this many times what the luck of sampling typically gives.
const STANDARD_ERRORS: f64 = 3.0;
/// A function accounts for a change if it holds this much of it. So then do all its callers.
const MOST_OF_A_CHANGE: f64 = 0.75;
/// The callers of such a function only repeat its change, so few of them come before other changes.
const ACCOUNTING_ROWS_FIRST: usize = 3;
/// How far the share of a command's time that samples cover is apt to stray by itself.
const ERROR_OF_COVERAGE: f64 = 0.03;
/// A function with less of both sides' time than this is left out.
const LEAST_SHARE: f64 = 0.005;

/// A row of `functions.csv`: the time per solve in one function and its callees, on both sides. The
/// rows of one case and solver begin with the function that best accounts for the change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FunctionRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// The function.
    pub function: String,
    /// Its share of the old side's samples, times that side's time in the comparison.
    pub old_ns: f64,
    /// Likewise for the new side.
    pub new_ns: f64,
    /// Whether the two differ by more than the luck of sampling could explain.
    pub changed: bool,
}

/// One function in one profile.
#[derive(Clone, Copy, Debug, Default)]
pub struct FunctionCost {
    /// Its part of a solve, with its callees.
    pub total: f64,
    /// Likewise without them.
    pub own: f64,
    variance: f64,
    /// How many frames lie above it, on average.
    depth: f64,
}

impl FunctionRow {
    /// Every function of two profiles, each with the time of one solve. First come those that account
    /// for the change, led by the innermost that an edit could be in, and then the others by the size of theirs.
    pub fn between((old, old_ns): (&Profile, f64), (new, new_ns): (&Profile, f64)) -> Vec<Self> {
        if old.folded.is_empty() || new.folded.is_empty() {
            return Vec::new();
        }
        let (old_costs, new_costs) = (old.functions(old_ns), new.functions(new_ns));
        let mut costs = Vec::new();
        for name in BTreeSet::from_iter(old_costs.keys().chain(new_costs.keys())) {
            let was = old_costs.get(name).copied().unwrap_or_default();
            costs.push((name, was, new_costs.get(name).copied().unwrap_or_default()));
        }
        // A command's change is split between its code and its waiting, so even its outermost
        // function may hold only a part. The others are then measured against that part.
        let share_of =
            |was: &FunctionCost, is: &FunctionCost| (is.total - was.total) / (new_ns - old_ns);
        let shares = costs.iter().map(|(_, was, is)| share_of(was, is));
        let greatest_share = shares.fold(LEAST_SHARE, f64::max).min(1.0);
        let mut ranked = Vec::new();
        for (name, was, is) in costs {
            if was.total < LEAST_SHARE * old_ns && is.total < LEAST_SHARE * new_ns {
                continue;
            }
            let change = is.total - was.total;
            let changed = change.abs() > STANDARD_ERRORS * (was.variance + is.variance).sqrt();
            let accounts = changed && share_of(&was, &is) >= MOST_OF_A_CHANGE * greatest_share;
            // An edit is not in a library, and a function that only one side runs is called by it.
            let is_library =
                [old, new].iter().any(|side| side.library_functions.iter().any(|it| it == *name));
            let may_be_edited = accounts && !is_library && was.total > 0.0 && is.total > 0.0;
            let rank = if accounts { was.depth.max(is.depth) } else { change.abs() };
            let row = Self {
                case: new.case.clone(),
                solver: new.solver.clone(),
                function: (*name).to_owned(),
                old_ns: was.total,
                new_ns: is.total,
                changed,
            };
            ranked.push(((accounts, changed), rank, may_be_edited, row));
        }
        ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        if let Some(place) = ranked.iter().position(|&(_, _, may_be_edited, _)| may_be_edited) {
            ranked[..=place].rotate_right(1);
        }
        let accounting = ranked.iter().filter(|((accounts, _), ..)| *accounts).count();
        let changed = ranked.iter().filter(|((_, changed), ..)| *changed).count();
        if let Some(surplus) = accounting.checked_sub(ACCOUNTING_ROWS_FIRST) {
            ranked[ACCOUNTING_ROWS_FIRST..changed].rotate_left(surplus);
        }
        ranked.into_iter().map(|(.., row)| row).collect()
    }

    /// The function to name beside the change of `row`, if one of `functions` holds most of it.
    pub fn cause_of<'a>(row: &ComparisonRow, functions: &'a [Self]) -> Option<&'a str> {
        let first =
            functions.iter().find(|it| (&it.case, &it.solver) == (&row.case, &row.solver))?;
        let share = (first.new_ns - first.old_ns) / (row.new_time_ns? - row.old_time_ns?);
        // A function that was only renamed or inlined gains or loses all of its time, whatever the edit.
        let has_moved = (first.old_ns == 0.0 || first.new_ns == 0.0) && share > 1.5;
        (first.changed && share >= 0.5 && !has_moved).then_some(&first.function)
    }
}

impl Profile {
    /// Each function's part of a solve that costs `whole`, in nanoseconds or any other unit.
    pub fn functions(&self, whole: f64) -> BTreeMap<&str, FunctionCost> {
        let mut costs: BTreeMap<&str, FunctionCost> = BTreeMap::new();
        let mut all = 0.0;
        for (stack, samples) in self.folded.lines().filter_map(|line| line.rsplit_once(' ')) {
            let samples = samples.parse::<u64>().unwrap_or(0) as f64;
            all += samples;
            let mut seen = BTreeSet::new();
            for (depth, name) in stack.split(';').enumerate().filter(|&(_, name)| seen.insert(name))
            {
                let cost = costs.entry(name).or_default();
                cost.total += samples;
                cost.depth += samples * depth as f64;
            }
            costs.entry(stack.rsplit(';').next().unwrap_or(stack)).or_default().own += samples;
        }

        // So far each figure is a number of samples.
        let sampled = whole * self.coverage.unwrap_or(1.0);
        for cost in costs.values_mut() {
            let share = cost.total / all;
            *cost = FunctionCost {
                total: sampled * share,
                own: sampled * cost.own / all,
                // The samples in a function are binomial. One more keeps a handful from seeming certain.
                variance: sampled.powi(2) * (share * (1.0 - share) + 1.0 / all) / all,
                depth: cost.depth / cost.total,
            };
        }
        if self.coverage.is_some() {
            let (rest, variance) = (whole - sampled, (ERROR_OF_COVERAGE * whole).powi(2));
            costs.insert(UNSAMPLED, FunctionCost { total: rest, own: rest, variance, depth: 0.0 });
        }
        costs
    }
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
        let rows = FunctionRow::between((&profile(old.0), old.1), (&profile(new.0), new.1));
        let changed = rows.iter().filter(|it| it.changed);
        let changed = changed.map(|it| (it.function.clone(), it.old_ns.round(), it.new_ns.round()));
        (changed.collect(), FunctionRow::cause_of(&row, &rows).map(String::from))
    }

    #[test]
    fn the_innermost_function_that_holds_the_change_comes_first() {
        // The new profile has twice the samples for its time, as on a machine that has slowed down.
        let old = "main;a 1000\nmain;b 1000\nmain;c 1000\n";
        let new = "main;a 2000\nmain;b 2000\nmain;b;helper 2000\nmain;c 2000\n";
        let (changed, cause) = changes((old, 300.0), (new, 400.0));
        let expected = [("b", 100.0, 200.0), ("helper", 0.0, 100.0), ("main", 300.0, 400.0)];
        assert_eq!(changed, expected.map(|(name, old, new)| (name.to_owned(), old, new)));
        assert_eq!(cause.unwrap(), "b");
    }

    #[test]
    fn a_library_that_is_called_more_does_not_come_before_its_caller() {
        let profile = |folded: &str| Profile {
            folded: folded.into(),
            library_functions: vec!["malloc".into()],
            ..Profile::default()
        };
        let (old, new) = (profile("f 900\nf;malloc 100\n"), profile("f 900\nf;malloc 1100\n"));
        assert_eq!(FunctionRow::between((&old, 100.0), (&new, 200.0))[0].function, "f");
    }

    #[test]
    fn a_command_that_also_waits_still_has_its_edited_function_first() {
        let profile = |folded: &str| Profile {
            folded: folded.into(),
            coverage: Some(0.5),
            ..Profile::default()
        };
        let (old, new) =
            (profile("start;a 500\nstart;b 500\n"), profile("start;a 500\nstart;b 1500\n"));
        assert_eq!(FunctionRow::between((&old, 100.0), (&new, 200.0))[0].function, "b");
    }

    #[test]
    fn a_long_chain_of_callers_does_not_hide_a_second_change() {
        let (old, new) = ("s;t;u;v;a 5000\nb 5000\n", "s;t;u;v;a 15000\nb 7000\n");
        let (changed, _) = changes((old, 100.0), (new, 220.0));
        let names: Vec<_> = changed.iter().map(|(name, ..)| name).collect();
        assert_eq!(names, ["a", "v", "u", "b", "t", "s"]);
    }

    #[test]
    fn a_renamed_function_is_not_named_as_the_cause() {
        assert_eq!(changes(("old 1000\n", 100.0), ("new 1000\n", 110.0)).1, None);
    }

    #[test]
    fn a_difference_that_sampling_could_explain_is_no_change() {
        let (changed, cause) = changes(("a 50\nb 50\n", 100.0), ("a 55\nb 45\n", 102.0));
        assert_eq!((changed, cause), (Vec::new(), None));
    }
}
