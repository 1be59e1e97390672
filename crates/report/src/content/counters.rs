//! Counters: per node, as rates and as totals, always with their source.

use tourlab_records::{CounterRow, Source};

use crate::block::{Block, Cell, Entry, Table, Tone, figure, group, measure, solver, words};
use crate::gather::{distinct, finite, grouped_by, quotient};
use crate::run::Run;
use crate::units::{count, percent, plural, three_digits};

/// An L1D hit rate under this is flagged.
const GOOD_HIT_RATE: f64 = 0.95;
/// With more readings than this, only one case is shown unfolded.
const FEW_READINGS: usize = 30;
const PER_NODE: [(&str, &str); 6] = [
    ("cycles", "Cycles"),
    ("instructions", "Instr."),
    ("branch-misses", "Branch\nmisses"),
    ("cache-misses", "Cache\nmisses"),
    ("l1d-misses", "L1D\nmisses"),
    ("llc-misses", "LLC\nmisses"),
];

/// The events of one solver on one case from one source. A rate never mixes two readings.
pub(crate) struct Reading<'a> {
    pub first: &'a CounterRow,
    rows: Vec<&'a CounterRow>,
}

fn is_counted(row: &CounterRow) -> bool {
    row.source != Source::Unavailable && finite(row.value).is_some()
}

/// The hardware and simulated readings.
pub(crate) fn readings(rows: &[CounterRow]) -> Vec<Reading<'_>> {
    let rows = rows.iter().filter(|row| is_counted(row) && row.source != Source::Software);
    let by_case = grouped_by(rows, |row| &row.case).into_iter().map(|(_, rows)| rows);
    by_case
        .flat_map(|rows| grouped_by(rows, |row| (&row.solver, row.source, &row.model)))
        .map(|(_, rows)| Reading { first: rows[0], rows })
        .collect()
}

impl Reading<'_> {
    fn event(&self, name: &str) -> Option<&CounterRow> {
        self.rows.iter().copied().find(|row| row.event == name)
    }

    pub fn rate(&self, over: &str, under: &str) -> Option<f64> {
        let (over, under) = (self.event(over)?, self.event(under)?);
        match over.nodes == under.nodes {
            true => quotient(over.value, under.value),
            false => quotient(over.per_node, under.per_node),
        }
    }

    /// A figure drawn from `events`, marked if any of them was scaled up.
    fn cell(&self, value: Option<f64>, unit: fn(f64) -> String, events: &[&str]) -> Cell {
        let scaled = events.iter().filter_map(|name| self.event(name)).any(|row| row.scaled);
        Cell::figure(value, |value| format!("{}{}", if scaled { "~" } else { "" }, unit(value)))
    }

    fn rate_cell(&self, over: &str, under: &str, unit: fn(f64) -> String) -> Cell {
        self.cell(self.rate(over, under), unit, &[over, under])
    }

    fn hit_rate_is_low(&self) -> bool {
        self.rate("l1d-misses", "l1d-accesses").is_some_and(|misses| 1.0 - misses < GOOD_HIT_RATE)
    }

    fn hit_rate(&self) -> Entry<'static> {
        let hits = self.rate_cell("l1d-misses", "l1d-accesses", |misses| percent(1.0 - misses));
        let flagged = || Cell::new(format!("{} low", hits.text)).toned(Tone::Bad);
        figure("L1D\nhit rate", if self.hit_rate_is_low() { flagged() } else { hits })
    }

    fn per_node(&self) -> Vec<Entry<'static>> {
        let mut entries = names(self.first);
        // Only the exception is marked, since a column of blanks is left out.
        entries
            .push(words("Per", Cell::new(if self.first.nodes.is_some() { "" } else { "solve" })));
        entries.extend(PER_NODE.map(|(event, title)| {
            let row = self.event(event);
            match self.first.nodes {
                Some(_) => {
                    figure(title, self.cell(row.and_then(|it| it.per_node), three_digits, &[event]))
                }
                None => figure(title, self.cell(row.and_then(|it| it.value), count, &[event])),
            }
        }));
        entries.push(figure("IPC", self.rate_cell("instructions", "cycles", three_digits)));
        entries.push(self.hit_rate());
        entries
    }

    fn rates(&self) -> Vec<Entry<'static>> {
        let mut entries = names(self.first);
        entries.extend([
            figure("IPC", self.rate_cell("instructions", "cycles", three_digits)),
            figure("Branch miss rate", self.rate_cell("branch-misses", "branches", percent)),
            figure("L1D miss rate", self.rate_cell("l1d-misses", "l1d-accesses", percent)),
            figure("LLC miss rate", self.rate_cell("llc-misses", "llc-accesses", percent)),
        ]);
        entries
    }
}

fn names(row: &CounterRow) -> Vec<Entry<'static>> {
    let source = match &*row.model {
        "" => row.source.to_string(),
        model => format!("{} ({model})", row.source),
    };
    vec![group("Case", &row.case), solver(&row.solver), words("Source", Cell::new(source))]
}

/// The counters per node, what they mean, and how to get those that are missing.
pub(crate) fn per_node(run: &Run) -> Vec<Block> {
    let all = readings(&run.records.counters);
    let mut shown: Vec<&Reading> = all.iter().collect();
    let mut blocks = Vec::new();
    if all.len() > FEW_READINGS {
        let cases = grouped_by(all.iter(), |reading| &*reading.first.case);
        let number = plural(cases.len(), "case");
        let size = |case| run.info(case).map(|info| info.size);
        let fullest = cases.into_iter().max_by_key(|(case, rows)| (rows.len(), size(case)));
        shown = fullest.map(|(_, readings)| readings).unwrap_or_default();
        blocks.push(Block::Note(format!("Of {number} counted, one is shown. See counters.csv.")));
    }
    blocks.splice(0..0, Table::new(shown.iter().map(|reading| reading.per_node())).block());
    blocks.extend(legend(&run.records.counters, &all).into_iter().map(Block::Note));
    if shown.len() < all.len() {
        blocks.extend(Table::new(all.iter().map(Reading::per_node)).folded("Every case, per node"));
    }
    blocks.extend(advice(&run.records.counters));
    blocks
}

/// Where a solver counts no nodes, its figures are those of a whole solve.
pub(crate) fn title(run: &Run) -> &'static str {
    let readings = readings(&run.records.counters);
    match readings.iter().filter(|reading| reading.first.nodes.is_none()).count() {
        0 => "Counters per node",
        per_solve if per_solve == readings.len() => "Counters per solve",
        _ => "Counters per node, or per solve where marked",
    }
}

/// The same under a heading, if there is any.
pub(crate) fn section(run: &Run) -> Vec<Block> {
    let blocks = per_node(run);
    let heading = (!blocks.is_empty()).then(|| Block::Heading(title(run).into()));
    heading.into_iter().chain(blocks).collect()
}

fn legend(rows: &[CounterRow], readings: &[Reading]) -> Vec<String> {
    let mut notes = Vec::new();
    let counted = rows.iter().filter(|row| is_counted(row));
    if counted.clone().any(|row| row.source == Source::Simulated) {
        let simulated = "Simulated figures are this host's code on a modelled cache and branch \
                         predictor (Callgrind), not measurements of that processor.";
        notes.push(simulated.into());
    }
    if counted.clone().any(|row| row.scaled) {
        notes.push("~ marks a counter that ran part of the time and was scaled up.".into());
    }
    let low = readings.iter().filter(|reading| reading.hit_rate_is_low()).count();
    if low > 0 {
        let (limit, readings) = (percent(GOOD_HIT_RATE), plural(low, "reading"));
        notes.push(format!("The L1D hit rate is low (under {limit}) in {readings}."));
    }
    let levelled = counted.filter(|row| ["cache-misses", "llc-misses"].contains(&&*row.event));
    let meanings = levelled.filter(|row| !row.meaning.is_empty());
    for ((source, meaning), rows) in grouped_by(meanings, |row| (row.source, &row.meaning)) {
        let events = distinct(rows.iter().map(|row| &*row.event)).join(" and ");
        notes.push(format!("{events} ({source}): {meaning}"));
    }
    notes
}

/// Each piece of advice once, with the events it is about.
fn advice(rows: &[CounterRow]) -> Vec<Block> {
    let advised = rows.iter().filter(|row| !is_counted(row) || !row.advice.is_empty());
    let line = |(advice, rows): (&String, Vec<&CounterRow>)| {
        let missing = distinct(rows.iter().filter(|row| !is_counted(row)).map(|row| &*row.event));
        Block::Text(match missing.is_empty() {
            true => advice.clone(),
            false => format!("Unavailable ({}): {advice}", missing.join(", ")),
        })
    };
    grouped_by(advised, |row| &row.advice).into_iter().map(line).collect()
}

/// The rates, every total, and simulated misses by source line, each folded away.
pub(crate) fn details(run: &Run) -> Vec<Block> {
    let records = run.records;
    let rates = Table::new(readings(&records.counters).iter().map(Reading::rates));
    let totals = Table::new(records.counters.iter().map(total));
    let lines = Table::new(records.line_misses.iter().map(|row| {
        vec![
            group("Case", &row.case),
            solver(&row.solver),
            words("Cache model", Cell::new(&row.model)),
            words("Line", Cell::new(format!("{}:{}", row.file, row.line))),
            measure("L1D misses", Some(row.l1d_misses as f64), count),
            measure("Last-level misses", Some(row.llc_misses as f64), count),
        ]
    }));
    let tables = [(rates, "Rates"), (totals, "Totals"), (lines, "Simulated misses by source line")];
    tables.into_iter().filter_map(|(table, title)| table.folded(title)).collect()
}

fn total(row: &CounterRow) -> Vec<Entry<'static>> {
    let if_counted = |value: Option<f64>| value.filter(|_| is_counted(row));
    let mark = if row.scaled { "~" } else { "" };
    let marked = |value| Cell::figure(if_counted(value), |value| format!("{mark}{}", count(value)));
    let mut entries = names(row);
    entries.extend([
        words("Event", Cell::new(&row.event)),
        figure("Total", marked(row.value)),
        measure("Over nodes", if_counted(row.nodes.map(|nodes| nodes as f64)), count),
        figure("Per node", marked(row.per_node)),
        words("What it counts", Cell::new(&row.meaning).toned(Tone::Quiet)),
    ]);
    entries
}
