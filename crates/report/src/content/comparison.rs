//! The figures behind a verdict.

use tourlab_records::{Basis, Comparison, ComparisonRow, Presence, SolverVerdict, Source, Verdict};

use super::verdict::tone;
use crate::block::{Block, Cell, Entry, Table, Tone, figure, group, measure, short_list};
use crate::block::{solver, words};
use crate::gather::{distinct, finite, grouped_by};
use crate::text::some_of;
use crate::units::{percent, plural, ratio, three_digits};

const FEW_ROWS: usize = 30;

/// The geometric mean of each solver, and the acceptance rule where its search changed.
pub(crate) fn by_solver(comparison: &Comparison) -> Vec<Block> {
    if comparison.identical {
        return Vec::new();
    }
    let table = Table::new(comparison.solvers.iter().map(|entry| {
        vec![
            solver(&entry.solver),
            words("Verdict", solver_verdict(entry)),
            measure("Time ratio\n(geometric mean)", entry.ratio, ratio),
            figure("Interval", interval(entry.low, entry.high)),
            measure("Change", entry.ratio, change),
            measure("Nodes ratio", entry.nodes_ratio, ratio),
            figure("Success", success(entry.old_success_rate, entry.new_success_rate)),
        ]
    }));
    let rules = comparison.solvers.iter().filter_map(|entry| {
        let rule = entry.acceptance?;
        let outcome = if rule.accepted() { "accepted" } else { "not accepted" };
        Some(Block::Text(format!(
            "Acceptance rule for {}: {outcome}. Mean time {}, success rate {}, mean nodes {}; two \
             of the three must improve.",
            entry.solver, rule.time, rule.success_rate, rule.nodes
        )))
    });
    table.block().into_iter().chain(rules).collect()
}

fn solver_verdict(entry: &SolverVerdict) -> Cell {
    match entry.presence {
        Presence::Both => verdict(entry.verdict),
        Presence::New => Cell::new("new solver"),
        Presence::Removed => Cell::new("removed"),
    }
}

fn verdict(verdict: Verdict) -> Cell {
    Cell::new(verdict.to_string()).toned(tone(verdict))
}

fn change(ratio: f64) -> String {
    match ratio {
        0.01..10.0 => format!("{:+.1}%", (ratio - 1.0) * 100.0),
        _ => format!("{}×", three_digits(ratio)),
    }
}

fn interval(low: Option<f64>, high: Option<f64>) -> Cell {
    let ends = finite(low).zip(finite(high));
    ends.map_or_else(Cell::absent, |(low, high)| {
        Cell::new(format!("{}–{}", ratio(low), ratio(high)))
    })
}

fn success(old: Option<f64>, new: Option<f64>) -> Cell {
    match (finite(old), finite(new)) {
        (Some(old), Some(new)) if old != new => {
            let tone = if new < old { Tone::Warning } else { Tone::Plain };
            Cell::new(format!("{} → {}", percent(old), percent(new))).toned(tone)
        }
        (old, new) => Cell::figure(new.or(old), percent),
    }
}

/// The rows that most need a look, in their own order: all of them if they are few.
pub(crate) fn notable(comparison: &Comparison) -> Vec<&ComparisonRow> {
    let urgency = |row: &ComparisonRow| match row.verdict {
        Verdict::Slower => 0,
        Verdict::Faster => 1,
        Verdict::Inconclusive => 2,
        Verdict::Unchanged => 3,
    };
    let size = |row: &ComparisonRow| finite(row.ratio.map(f64::ln)).map_or(0.0, f64::abs);
    let mut rows: Vec<_> = comparison.rows.iter().enumerate().collect();
    rows.sort_by(|(_, a), (_, b)| urgency(a).cmp(&urgency(b)).then(size(b).total_cmp(&size(a))));
    rows.truncate(FEW_ROWS);
    rows.sort_by_key(|&(place, _)| place);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// The ratios of each case, what they say changed, and how to read them.
pub(crate) fn by_case(comparison: &Comparison) -> Vec<Block> {
    if comparison.identical || comparison.rows.is_empty() {
        return Vec::new();
    }
    let shown = notable(comparison);
    let mut blocks = vec![Block::Table(Table::new(shown.iter().copied().map(entries)))];
    if shown.len() < comparison.rows.len() {
        let tally = grouped_by(&comparison.rows, |row| row.verdict).into_iter();
        let tally: Vec<_> = tally.map(|(word, rows)| format!("{} {word}", rows.len())).collect();
        blocks.push(Block::Note(format!(
            "The {} rows that most need a look. comparison.csv has them all: {}.",
            shown.len(),
            tally.join(", ")
        )));
        blocks.extend(Table::new(comparison.rows.iter().map(entries)).folded("Every case"));
    }
    let noted = comparison.rows.iter().filter(|row| !row.note.is_empty());
    let notes = grouped_by(noted, |row| (&row.solver, &row.note)).into_iter().map(|(key, rows)| {
        let cases: Vec<_> = rows.iter().map(|row| &*row.case).collect();
        format!("{} on {}: {}", key.0, some_of(&cases, 3), key.1)
    });
    blocks.extend(short_list(notes.collect(), 10, "comparison.csv"));
    blocks.push(Block::Note(legend(comparison)));
    blocks
}

fn entries(row: &ComparisonRow) -> Vec<Entry<'static>> {
    let counter = |value: Option<f64>| value.filter(|_| row.counter_source != Source::Unavailable);
    let moved = row.old_success_rate != row.new_success_rate;
    let success = moved.then(|| success(row.old_success_rate, row.new_success_rate));
    vec![
        group("Case", &row.case),
        solver(&row.solver),
        words("Verdict", verdict(row.verdict)),
        measure("Time", row.ratio, ratio),
        figure("Interval", interval(row.low, row.high)),
        measure("Nodes", row.nodes_ratio, ratio),
        measure("Instr.", counter(row.instructions_ratio), ratio),
        measure("L1D\nmisses", counter(row.cache_misses_ratio), ratio),
        measure("Branch\nmisses", counter(row.branch_misses_ratio), ratio),
        figure("Success", success.unwrap_or_default()),
        words("Timed", Cell::new(row.basis.to_string()).toned(Tone::Quiet)),
    ]
}

fn legend(comparison: &Comparison) -> String {
    let mut legend = format!(
        "Ratios are new over old, so under 1 is less. The intervals hold together with {} \
         confidence. Faster and slower need an interval that excludes 1 and a change over {}; \
         unchanged is shown to lie within ±{}.",
        percent(comparison.confidence),
        percent(comparison.threshold),
        percent(comparison.band)
    );
    for basis in distinct(comparison.rows.iter().map(|row| row.basis)) {
        legend += match basis {
            Basis::Sample => " A sample is the start of a search that is the same on both sides.",
            Basis::Budget => " On a budget neither side finishes, so only speed per node counts.",
            Basis::Solve | Basis::Identical | Basis::Untimed => "",
        };
    }
    let sources = grouped_by(&comparison.rows, |row| row.counter_source);
    let phrases = sources.iter().map(|(source, rows)| match sources.len() {
        1 => source.to_string(),
        _ => format!("{source} in {}", plural(rows.len(), "row")),
    });
    legend + &format!(" Instructions and misses: {}.", phrases.collect::<Vec<_>>().join(", "))
}
