//! The functions in which a solver's time changed.

use tourlab_records::FunctionRow;

use crate::block::{Block, Cell, Table, Tone, figure, measure, words};
use crate::gather::grouped_by;
use crate::text::shortened;
use crate::units::duration;

const MOST_SHOWN: usize = 6;
const LONGEST_NAME: usize = 64;

/// A table for each solver that was profiled on both sides.
pub(crate) fn blocks(functions: &[FunctionRow]) -> Vec<Block> {
    let mut blocks = Vec::new();
    for ((case, solver), rows) in grouped_by(functions, |row| (&row.case, &row.solver)) {
        blocks.push(Block::Heading(format!("Where the time of {solver} changed, on {case}")));
        let changed = rows.into_iter().filter(|row| row.changed).take(MOST_SHOWN);
        let table = Table::new(changed.map(|row| {
            let change = row.new_ns - row.old_ns;
            let (sign, tone) = if change > 0.0 { ('+', Tone::Bad) } else { ('-', Tone::Good) };
            vec![
                words("Function", Cell::new(shortened(&row.function, LONGEST_NAME))),
                measure("Old", Some(row.old_ns), duration),
                measure("New", Some(row.new_ns), duration),
                figure(
                    "Change",
                    Cell::new(format!("{sign}{}", duration(change.abs()))).toned(tone),
                ),
            ]
        }));
        let too_small = "The change is too small or too spread out for the samples to place it.";
        blocks.push(table.block().unwrap_or_else(|| Block::Text(too_small.into())));
    }
    if !blocks.is_empty() {
        let note = "Time per solve, callees included, estimated from samples. functions.csv has every function.";
        blocks.push(Block::Note(note.into()));
    }
    blocks
}
