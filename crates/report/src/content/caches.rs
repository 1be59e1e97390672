//! Whether each solver's data fits the caches that were simulated.

use tourlab_records::{CacheModelInfo, Level, Records, WorkingSetRow};

use crate::block::{Block, short_list};
use crate::gather::{distinct, grouped_by};
use crate::units::{bytes, count, percent, rate, three_digits};

const MOST_LINES_NAMED: usize = 3;
const MOST_SOLVERS_SHOWN: usize = 40;
/// Misses that are rarer than this, for each thousand instructions, are not worth tracing.
const FEW_MISSES: f64 = 0.01;

/// For each model, a line for each solver and case.
pub(crate) fn blocks(records: &Records) -> Vec<Block> {
    let mut blocks = Vec::new();
    for (name, rows) in grouped_by(&records.working_sets, |row| &row.model) {
        let Some(model) = records.info.cache_models.iter().find(|model| model.name == *name) else {
            continue;
        };
        blocks.push(Block::Heading(format!("Does it fit {name}? Simulated on {}", model.geometry)));
        let by_cell = grouped_by(rows, |row| (&row.case, &row.solver));
        let lines =
            by_cell.into_iter().flat_map(|(_, rows)| rows).map(|row| line(row, model, records));
        blocks.extend(short_list(lines.collect(), MOST_SOLVERS_SHOWN, "working_sets.csv"));
    }
    if !blocks.is_empty() {
        let note = "What is touched is counted in lines of 64 bytes: for a command that of its largest \
                    process, and otherwise without set-up. MPKI is data misses for each thousand instructions. No \
                    prefetcher and no L3 is modelled.";
        blocks.push(Block::Note(note.into()));
    }
    blocks
}

fn line(row: &WorkingSetRow, model: &CacheModelInfo, records: &Records) -> String {
    let has_others = distinct(records.counters.iter().map(|row| &row.architecture)).len() > 1;
    let is_foreign = row.architecture != records.info.host.architecture;
    let code =
        if has_others || is_foreign { format!(" ({})", row.architecture) } else { String::new() };
    let first =
        row.first_nodes.zip(Some("nodes")).or(row.first_instructions.zip(Some("instructions")));
    let so_far =
        first.map(|(number, unit)| format!(" in its first {} {unit}", count(number as f64)));
    let times = |cache_bytes: u64| three_digits(row.touched_bytes as f64 / cache_bytes as f64);
    let place = match row.level {
        Level::L1 => "fits L1".to_owned(),
        Level::L2 => format!("is {}× L1, and fits L2", times(model.l1d_bytes)),
        Level::BeyondL2 => format!("is {}× L2, so it needs L3 or memory", times(model.l2_bytes)),
    };
    let besides = row.other_bytes.filter(|&other| other > 0).map(|other| {
        format!(
            " The misses also cover {} that the dynamic loader or other processes touch.",
            bytes(other)
        )
    });
    format!(
        "{}{code} on {} touches {}{}, which {place}. MPKI: {} in L1D, {} in L2.{}{}",
        row.solver,
        row.case,
        bytes(row.touched_bytes),
        so_far.unwrap_or_default(),
        rate(row.l1d_mpki),
        rate(row.l2_mpki),
        besides.unwrap_or_default(),
        causes(row, records).unwrap_or_default()
    )
}

/// The lines that cause most of the L1D misses, each with its share.
fn causes(row: &WorkingSetRow, records: &Records) -> Option<String> {
    let own = [&row.case, &row.solver, &row.model, &row.architecture];
    let counted = records.counters.iter().find(|it| {
        [&it.case, &it.solver, &it.model, &it.architecture] == own && it.event == "l1d-misses"
    });
    let misses = counted?.value.filter(|_| row.l1d_mpki >= FEW_MISSES)?;
    let lines = records
        .line_misses
        .iter()
        .filter(|it| [&it.case, &it.solver, &it.model, &it.architecture] == own);
    let mut places = Vec::new();
    for line in lines.take(MOST_LINES_NAMED) {
        let file = line.file.rsplit('/').next().unwrap_or_default();
        let mut place =
            format!("{file}:{} ({})", line.line, percent(line.l1d_misses as f64 / misses));
        if !line.function.is_empty() {
            place += &format!(" in {}", line.function);
        }
        places.push(place);
    }
    (!places.is_empty()).then(|| format!(" L1D misses: {}.", places.join(", ")))
}
