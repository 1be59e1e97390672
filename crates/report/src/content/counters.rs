//! Counters: per node, as rates and as totals, always with their source.

use tourlab_records::{CounterRow, Records, Source};

use crate::block::{Block, Cell, Entry, Table, Tone, figure, group, measure, solver, words};
use crate::gather::{distinct, finite, grouped_by, quotient};
use crate::run::Run;
use crate::units::{count, percent, plural, rate, three_digits};

/// An L1D hit rate under this is flagged.
const GOOD_HIT_RATE: f64 = 0.95;
/// With more readings than this, only one case is shown unfolded.
const FEW_READINGS: usize = 30;
const L1D_PAIR: [&str; 2] = ["l1d-misses", "l1d-accesses"];
const PER_NODE: [(&str, &str); 7] = [
    ("cycles", "Cycles"),
    (CounterRow::ESTIMATED_CYCLES, "Est.\ncycles"),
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
    /// Whose code was counted.
    pub architecture: &'a str,
    /// Whether the run holds figures for another architecture than its host's.
    is_among_others: bool,
}

fn is_counted(row: &CounterRow) -> bool {
    row.source != Source::Unavailable && finite(row.value).is_some()
}

fn is_estimate(row: &CounterRow) -> bool {
    [CounterRow::ESTIMATED_CYCLES, CounterRow::ESTIMATED_IPC].contains(&&*row.event)
}

fn architecture<'a>(row: &'a CounterRow, records: &'a Records) -> &'a str {
    if row.architecture.is_empty() { &records.info.host.architecture } else { &row.architecture }
}

fn has_foreign_rows(records: &Records) -> bool {
    records.counters.iter().any(|row| architecture(row, records) != records.info.host.architecture)
}

/// The hardware, simulated and estimated readings, with those of one case and solver together.
///
/// Estimated cycles are the host's. They join the simulation of the host's own caches, and stand
/// apart from any other, where they would be taken for the cycles of the modelled processor. They
/// also stand apart from the simulation of a first part, since they cover the whole solve.
pub(crate) fn readings(records: &Records) -> Vec<Reading<'_>> {
    let is_among_others = has_foreign_rows(records);
    let rows = records.counters.iter().filter(|row| is_counted(row));
    let rows = rows.filter(|row| row.source != Source::Software || is_estimate(row));
    let mut readings = Vec::new();
    for (_, of_case) in grouped_by(rows, |row| &row.case) {
        for (_, mut of_solver) in grouped_by(of_case, |row| &row.solver) {
            of_solver.sort_by_key(|row| is_estimate(row));
            let source = |row: &&'_ CounterRow| match is_estimate(row) {
                true => (Source::Simulated, "host".to_owned(), row.architecture.clone(), None),
                false => (
                    row.source,
                    row.model.clone(),
                    row.architecture.clone(),
                    row.first_instructions,
                ),
            };
            for (_, rows) in grouped_by(of_solver, source) {
                let (first, architecture) = (rows[0], architecture(rows[0], records));
                readings.push(Reading { first, rows, architecture, is_among_others });
            }
        }
    }
    readings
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

    /// An x86-64 PMU counts as L1D misses things that are not among its L1D accesses, such as
    /// prefetches and the misses of stores. Their ratio can pass 1, and is no rate.
    fn l1d_miss_rate(&self) -> Option<f64> {
        let is_rate = self.first.source == Source::Simulated || self.architecture == "aarch64";
        self.rate("l1d-misses", "l1d-accesses").filter(|&rate| is_rate && rate <= 1.0)
    }

    fn hit_rate_is_low(&self) -> bool {
        self.l1d_miss_rate().is_some_and(|misses| 1.0 - misses < GOOD_HIT_RATE)
    }

    /// An event for each node, or for the solve where there are no nodes.
    fn figure_of(&self, event: &str) -> Cell {
        let row = self.event(event);
        match self.first.nodes {
            Some(_) => self.cell(row.and_then(|it| it.per_node), rate, &[event]),
            None => self.cell(row.and_then(|it| it.value), count, &[event]),
        }
    }

    fn names(&self) -> Vec<Entry<'static>> {
        names(self.first, if self.is_among_others { self.architecture } else { "" })
    }

    fn hit_rate(&self) -> Entry<'static> {
        let hits = self.cell(self.l1d_miss_rate(), |misses| percent(1.0 - misses), &L1D_PAIR);
        let flagged = || Cell::new(format!("{} low", hits.text)).toned(Tone::Bad);
        figure("L1D\nhit rate", if self.hit_rate_is_low() { flagged() } else { hits })
    }

    fn per_node(&self) -> Vec<Entry<'static>> {
        let mut entries = self.names();
        // Only the exception is marked, since a column of blanks is left out.
        let per = match (self.first.nodes, self.first.first_instructions) {
            (Some(_), _) => "",
            (None, Some(_)) => "first part",
            (None, None) => "solve",
        };
        entries.push(words("Per", Cell::new(per)));
        entries.extend(PER_NODE.map(|(event, title)| figure(title, self.figure_of(event))));
        entries.push(figure("IPC", self.rate_cell("instructions", "cycles", three_digits)));
        let estimated_ipc = self.event(CounterRow::ESTIMATED_IPC).and_then(|row| row.value);
        entries.push(measure("Est.\nIPC", estimated_ipc, three_digits));
        entries.push(self.hit_rate());
        entries
    }

    fn rates(&self) -> Vec<Entry<'static>> {
        let mut entries = self.names();
        entries.extend([
            figure("IPC", self.rate_cell("instructions", "cycles", three_digits)),
            figure("Branch miss rate", self.rate_cell("branch-misses", "branches", percent)),
            figure("L1D miss rate", self.cell(self.l1d_miss_rate(), percent, &L1D_PAIR)),
            figure(
                "L1D misses per 1,000 instructions",
                self.rate_cell("l1d-misses", "instructions", |it| rate(it * 1000.0)),
            ),
            figure("LLC miss rate", self.rate_cell("llc-misses", "llc-accesses", percent)),
        ]);
        entries
    }
}

fn names(row: &CounterRow, architecture: &str) -> Vec<Entry<'static>> {
    let source = match &*row.model {
        "" if is_estimate(row) => "estimated (host)".to_owned(),
        "" => row.source.to_string(),
        model => format!("{} ({model})", row.source),
    };
    let code = words("Code", Cell::new(architecture));
    vec![group("Case", &row.case), solver(&row.solver), code, words("Source", Cell::new(source))]
}

/// The counters per node, what they mean, and how to get those that are missing.
pub(crate) fn per_node(run: &Run) -> Vec<Block> {
    let all = readings(run.records);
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
    blocks.extend(legend(run.records, &all).into_iter().map(Block::Note));
    if shown.len() < all.len() {
        blocks.extend(Table::new(all.iter().map(Reading::per_node)).folded("Every case, per node"));
    }
    blocks.extend(advice(&run.records.counters));
    blocks.extend(super::processes::blocks(run.records));
    blocks
}

/// Where a solver counts no nodes, its figures are those of a whole solve.
pub(crate) fn title(run: &Run) -> &'static str {
    let readings = readings(run.records);
    if readings.iter().any(|reading| reading.first.first_instructions.is_some()) {
        return "Counters, some of only the first part of a solve";
    }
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

fn legend(records: &Records, readings: &[Reading]) -> Vec<String> {
    let mut notes = Vec::new();
    let counted = records.counters.iter().filter(|row| is_counted(row));
    if counted.clone().any(|row| row.source == Source::Simulated) {
        let code =
            if has_foreign_rows(records) { "each architecture's own" } else { "this host's" };
        notes.push(format!(
            "Simulated figures are {code} code on a modelled cache and branch predictor (Callgrind), \
             not measurements of that processor."
        ));
    }
    notes.extend(
        records.info.cache_models.iter().map(|it| format!("{}: {}.", it.name, it.geometry)),
    );
    if records.working_sets.is_empty()
        && records.info.cache_models.iter().any(|it| it.name == "host")
    {
        notes.push(
            "A high hit rate does not mean that the data fits. --cache-model host tells that."
                .into(),
        );
    }
    if counted.clone().any(is_estimate) {
        let estimate = "Est. marks an estimate: cycles are the time on this processor multiplied by its clock \
                        rate, and IPC is simulated instructions over those.";
        notes.push(estimate.into());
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
    // A simulation's last level is the L2 of its model, whose geometry is given above.
    let has_models = !records.info.cache_models.is_empty();
    if has_models {
        notes.push("Simulated cache misses and LLC misses are data misses in L2.".into());
    }
    let levelled = levelled.filter(|row| row.source != Source::Simulated || !has_models);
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
    let (records, has_others) = (run.records, has_foreign_rows(run.records));
    let code = |architecture| if has_others { architecture } else { "" };
    let rates = Table::new(readings(records).iter().map(Reading::rates));
    let totals = Table::new(records.counters.iter().map(|row| total(row, code(&row.architecture))));
    let lines = Table::new(records.line_misses.iter().map(|row| {
        vec![
            group("Case", &row.case),
            solver(&row.solver),
            words("Code", Cell::new(code(&row.architecture))),
            words("Cache model", Cell::new(&row.model)),
            words("Line", Cell::new(format!("{}:{}", row.file, row.line))),
            words("Function", Cell::new(&row.function)),
            measure("L1D misses", Some(row.l1d_misses as f64), count),
            measure("Last-level misses", row.llc_misses.map(|it| it as f64), count),
        ]
    }));
    let tables = [(rates, "Rates"), (totals, "Totals"), (lines, "Simulated misses by source line")];
    tables.into_iter().filter_map(|(table, title)| table.folded(title)).collect()
}

fn total(row: &CounterRow, architecture: &str) -> Vec<Entry<'static>> {
    let if_counted = |value: Option<f64>| value.filter(|_| is_counted(row));
    let mark = if row.scaled { "~" } else { "" };
    let marked = |value, unit: fn(f64) -> String| {
        Cell::figure(if_counted(value), |value| format!("{mark}{}", unit(value)))
    };
    let mut entries = names(row, architecture);
    entries.extend([
        words("Event", Cell::new(&row.event)),
        figure("Total", marked(row.value, count)),
        measure("Over nodes", if_counted(row.nodes.map(|nodes| nodes as f64)), count),
        measure("Over first instructions", row.first_instructions.map(|it| it as f64), count),
        figure("Per node", marked(row.per_node, rate)),
        words("What it counts", Cell::new(&row.meaning).toned(Tone::Quiet)),
    ]);
    entries
}
