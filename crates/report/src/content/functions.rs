//! The time in each function: of one profile, or where it changed between two.

use tourlab_records::{FunctionRow, Profile};

use crate::block::{Block, Cell, Table, Tone, figure, measure, words};
use crate::gather::{grouped_by, quotient};
use crate::text::shortened;
use crate::units::{duration, percent};

const MOST_CHANGES_SHOWN: usize = 6;
const MOST_FUNCTIONS_SHOWN: usize = 12;
const LEAST_SHARE_SHOWN: f64 = 0.01;
const LONGEST_NAME: usize = 72;

/// A table for each solver that was profiled on both sides.
pub(crate) fn blocks(functions: &[FunctionRow]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (_, rows) in grouped_by(functions, |row| (&row.case, &row.solver)) {
        blocks.extend(of_change(&rows));
    }
    blocks
}

/// The table of one solver on one case.
pub(crate) fn of_change(rows: &[&FunctionRow]) -> Vec<Block> {
    let Some(FunctionRow { solver, case, .. }) = rows.first() else { return Vec::new() };
    let heading = Block::Heading(format!("Where the time of {solver} changed, on {case}"));
    let changed = rows.iter().filter(|row| row.changed).take(MOST_CHANGES_SHOWN);
    let table = Table::new(changed.map(|row| {
        let change = row.new_ns - row.old_ns;
        let (sign, tone) = if change > 0.0 { ('+', Tone::Bad) } else { ('-', Tone::Good) };
        vec![
            words("Function", Cell::new(shortened(&row.function, LONGEST_NAME))),
            measure("Old", Some(row.old_ns), duration),
            measure("New", Some(row.new_ns), duration),
            figure("Change", Cell::new(format!("{sign}{}", duration(change.abs()))).toned(tone)),
        ]
    }));
    let too_small = "The change is too small or too spread out for the samples to place it.";
    let note = "Time per solve, callees included, estimated from samples. functions.csv has every function.";
    vec![
        heading,
        table.block().unwrap_or_else(|| Block::Text(too_small.into())),
        Block::Note(note.into()),
    ]
}

/// The time of a solve, how it splits into set-up and search, and the functions that take most of it.
pub(crate) fn of_profile(profile: &Profile) -> Vec<Block> {
    let mut blocks =
        Vec::from_iter(profile.time_ns.map(|time_ns| split(time_ns, profile.setup_ns)));
    // A share of the misses is no share of the time.
    let time_ns = profile.time_ns.filter(|_| ["task-clock", "cycles"].contains(&&*profile.event));
    let mut functions = Vec::from_iter(profile.functions(1.0));
    functions.retain(|(_, share)| share.total >= LEAST_SHARE_SHOWN);
    functions.sort_by(|a, b| b.1.total.total_cmp(&a.1.total));
    let table = Table::new(functions.iter().take(MOST_FUNCTIONS_SHOWN).map(|(name, share)| {
        vec![
            words("Function", Cell::new(shortened(name, LONGEST_NAME))),
            measure("Per solve", time_ns.map(|time_ns| time_ns * share.total), duration),
            measure("Share", Some(share.total), percent),
            measure("Without\ncallees", Some(share.own), percent),
        ]
    }));
    blocks.extend(table.block());
    blocks.extend(running(profile));
    blocks
}

/// In a deep program the table above is all callers, so this names the functions that do the work.
fn running(profile: &Profile) -> Option<Block> {
    let mut rows = Vec::new();
    for hot in &profile.hot_functions {
        let share = quotient(Some(hot.samples as f64), Some(profile.samples as f64));
        if share >= Some(LEAST_SHARE_SHOWN) {
            let name = Cell::new(shortened(&hot.function, LONGEST_NAME));
            rows.push(vec![
                words("Running function", name),
                measure("With inlined\ncallees", share, percent),
            ]);
        }
    }
    Table::new(rows).block()
}

fn split(time_ns: f64, setup_ns: Option<f64>) -> Block {
    let whole = format!("One solve takes {}", duration(time_ns));
    let part = |ns: f64| format!("{} ({})", duration(ns), percent(ns / time_ns));
    Block::Text(match setup_ns.map(|setup_ns| setup_ns.min(time_ns)) {
        Some(setup_ns) => format!(
            "{whole}: {} of set-up, and {} of search.",
            part(setup_ns),
            part(time_ns - setup_ns)
        ),
        None => format!("{whole}."),
    })
}
