//! The outcome of a comparison in one line, and the reasons for it.

use tourlab_records::{Comparison, RunInfo, Side, Verdict};

use super::provenance::commit;
use crate::block::{Block, Tone, short_list};
use crate::gather::distinct;
use crate::text::some_of;
use crate::units::{percent, plural};

pub(crate) fn tone(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Faster => Tone::Good,
        Verdict::Slower => Tone::Bad,
        Verdict::Unchanged => Tone::Plain,
        Verdict::Inconclusive => Tone::Warning,
    }
}

/// The verdict, what was compared, and each fault, regression and difference between the builds.
pub(crate) fn blocks(comparison: &Comparison, info: &RunInfo) -> Vec<Block> {
    let (tone, headline) = headline(comparison, info.incomplete);
    let sides = format!(
        "Compared {} (new) against {} (old).",
        side(&comparison.new),
        side(&comparison.old)
    );
    let mut blocks = vec![Block::Banner(tone, headline), Block::Text(sides)];
    for reasons in [&comparison.faults, &comparison.regressions] {
        blocks.extend(short_list(reasons.clone(), 12, "comparison.json"));
    }
    if !comparison.build_differences.is_empty() {
        let differences = comparison.build_differences.join("; ");
        blocks.push(Block::Text(format!("The two sides were built differently: {differences}.")));
    }
    blocks
}

fn side(side: &Side) -> String {
    match commit(&side.build) {
        commit if commit.is_empty() || side.label.contains(&commit) => side.label.clone(),
        commit => format!("{} at {commit}", side.label),
    }
}

/// The solvers with this verdict, on one case or over all.
fn solvers_that_are(comparison: &Comparison, verdict: Verdict) -> String {
    let overall = comparison.solvers.iter().map(|entry| (entry.verdict, &*entry.solver));
    let by_case = comparison.rows.iter().map(|row| (row.verdict, &*row.solver));
    let names = overall.chain(by_case).filter(|entry| entry.0 == verdict).map(|entry| entry.1);
    some_of(&distinct(names), 5)
}

/// The worst news comes first, and only a whole and conclusive comparison is called unchanged.
fn headline(comparison: &Comparison, incomplete: bool) -> (Tone, String) {
    let rows = &comparison.rows;
    let open = rows.iter().filter(|row| row.verdict == Verdict::Inconclusive).count();
    let of_all = format!("{open} of {}", plural(rows.len(), "comparison"));
    let slower = solvers_that_are(comparison, Verdict::Slower);
    let faster = solvers_that_are(comparison, Verdict::Faster);
    if !comparison.faults.is_empty() {
        (Tone::Bad, "Failed: the new side gave a wrong answer or an error.".into())
    } else if !comparison.regressions.is_empty() && slower.is_empty() {
        (Tone::Bad, "Regression: the new side does worse.".into())
    } else if !comparison.regressions.is_empty() {
        (Tone::Bad, format!("Regression: slower in {slower}."))
    } else if !slower.is_empty() {
        (Tone::Bad, format!("Slower: {slower}."))
    } else if comparison.identical {
        (Tone::Plain, "Identical: both sides are the same program, so nothing was timed.".into())
    } else if incomplete {
        (Tone::Warning, "No verdict: the comparison was cut short.".into())
    } else if rows.is_empty() {
        let advice = "To gate a new solver, compare with a revision that has it.";
        (
            Tone::Warning,
            format!("No verdict: the two sides have no case and solver in common. {advice}"),
        )
    } else if !faster.is_empty() && open > 0 {
        (Tone::Good, format!("Faster: {faster}. No regression found; {of_all} inconclusive."))
    } else if !faster.is_empty() {
        (Tone::Good, format!("Faster: {faster}. No regression."))
    } else if open > 0 {
        (Tone::Warning, format!("Inconclusive: no regression found, but {of_all} stayed open."))
    } else {
        (Tone::Good, format!("Unchanged: every time is within ±{}.", percent(comparison.band)))
    }
}
