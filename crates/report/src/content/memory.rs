//! The memory audit.

use tourlab_records::MemoryRow;

use crate::block::{Block, Cell, Table, figure, group, measure, solver};
use crate::units::{bytes, count};

const FEW_ROWS: usize = 30;

pub(crate) fn audit(rows: &[MemoryRow]) -> Vec<Block> {
    let size = |size: Option<u64>| size.map_or_else(Cell::absent, |size| Cell::new(bytes(size)));
    let table = Table::new(rows.iter().map(|row| {
        vec![
            group("Case", &row.case),
            solver(&row.solver),
            figure("State", size(row.state_bytes)),
            figure("Tables", size(row.table_bytes)),
            figure("Stack frame", size(row.frame_bytes)),
            measure("Allocations in search", row.search_allocations.map(|n| n as f64), count),
            figure("Peak heap", size(row.peak_heap_bytes)),
            figure("Peak resident", size(row.peak_rss_bytes)),
        ]
    }));
    let note = "State, tables and frame are as the solver reports them. The resident set is that \
                of the whole process. A dash is a figure that was not counted.";
    let table = if rows.len() > FEW_ROWS { table.folded("Every case") } else { table.block() };
    table.into_iter().flat_map(|table| [table, Block::Note(note.into())]).collect()
}
