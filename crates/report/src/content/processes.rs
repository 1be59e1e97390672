//! How the simulated counts of a command divide among its programs.

use tourlab_records::{ProcessRow, Records};

use crate::block::{Block, Cell, Table, group, measure, solver, words};
use crate::gather::{grouped_by, quotient};
use crate::units::{count, percent};

const MOST_ROWS_SHOWN: usize = 24;

/// A row for each program of each command that ran as several processes.
pub(crate) fn blocks(records: &Records) -> Vec<Block> {
    let mut rows = Vec::new();
    let of_simulation =
        grouped_by(&records.processes, |it| (&it.case, &it.solver, &it.model, &it.architecture));
    for ((case, label, model, _), all) in of_simulation {
        let all_instructions = sum(&all, |it| it.instructions);
        for (program, own) in grouped_by(all, |it| &it.program) {
            let instructions = sum(&own, |it| it.instructions);
            rows.push(vec![
                group("Case", case),
                solver(label),
                words("Cache\nmodel", Cell::new(model)),
                words("Program", Cell::new(program)),
                measure("Processes", Some(own.len() as f64), count),
                measure("Instr.", instructions, count),
                measure("Share", quotient(instructions, all_instructions), percent),
                measure("L1D\nmisses", sum(&own, |it| it.l1d_misses), count),
                words("Counted", Cell::new(if own[0].counted { "yes" } else { "no" })),
            ]);
        }
    }
    let shown = if rows.len() > MOST_ROWS_SHOWN { "Only some are shown. " } else { "" };
    let Some(table) = Table::new(rows.into_iter().take(MOST_ROWS_SHOWN)).block() else {
        return Vec::new();
    };
    let note = format!(
        "A shell or a system utility that only starts the program is left out of the simulated \
         counters, though not of the others. {shown}processes.csv has each process."
    );
    vec![Block::Text("Simulated counts by program:".into()), table, Block::Note(note)]
}

fn sum(rows: &[&ProcessRow], figure: fn(&ProcessRow) -> Option<u64>) -> Option<f64> {
    rows.iter().map(|row| figure(row).map(|it| it as f64)).sum()
}
