//! Reading the files that Callgrind writes, in the uncompressed form that the lab asks for.

use std::collections::BTreeMap;
use std::path::Path;

use super::CacheModel;
use super::model::LINE_BYTES;
use crate::counters::event::Event;
use crate::counters::{Reading, Source};
use crate::source_lines::own_line;
use crate::{Gap, debug_file};

const COLUMNS: &str = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim";

/// What Callgrind counted: a program's code on a modelled cache.
#[derive(Clone, Debug)]
pub struct Simulation {
    model: CacheModel,
    total: Costs,
    /// By the path of a program or library, and an address in it.
    instructions: BTreeMap<String, BTreeMap<u64, Instruction>>,
    /// By the ID of a process.
    fetched_lines: BTreeMap<String, u64>,
}

#[derive(Clone, Debug)]
struct Instruction {
    /// Its innermost file and line, which may be the standard library's.
    place: (String, u32),
    costs: Costs,
}

/// The simulated costs of one source line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineCosts {
    /// The source file, or `???` for code without line tables.
    pub file: String,
    /// The line, counted from 1, or 0 for code that belongs to no one line.
    pub line: u32,
    /// The short name of the function that it is in, or nothing if that is not known.
    pub function: String,
    /// Loads and stores that missed L1D.
    pub l1d_misses: u64,
    /// Loads and stores that missed the model's L2 as well.
    pub llc_misses: u64,
}

/// A number for each of [`COLUMNS`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Costs([u64; 13]);

impl Costs {
    /// Trailing columns that are 0 may be left out.
    fn parse(numbers: &str) -> Option<Self> {
        let mut costs = Self::default();
        for (cost, number) in costs.0.iter_mut().zip(numbers.split_whitespace()) {
            *cost = number.parse().ok()?;
        }
        Some(costs)
    }

    fn add(&mut self, more: Self) {
        self.0.iter_mut().zip(more.0).for_each(|(sum, more)| *sum += more);
    }

    fn of(self, event: Event) -> u64 {
        let [ir, dr, dw, _, d1mr, d1mw, _, dlmr, dlmw, bc, bcm, bi, bim] = self.0;
        match event {
            Event::Cycles => unreachable!("cycles are not simulated"),
            Event::Instructions => ir,
            Event::Branches => bc + bi,
            Event::BranchMisses => bcm + bim,
            Event::L1dAccesses => dr + dw,
            Event::L1dMisses | Event::LlcAccesses => d1mr + d1mw,
            Event::LlcMisses | Event::CacheMisses => dlmr + dlmw,
        }
    }
}

impl Simulation {
    /// Adds up the files that a finished command for the same `model` left in `folder`.
    pub fn read(folder: &Path, model: &CacheModel) -> Result<Self, Gap> {
        Self::parse(&super::files_in(folder, "out"), model)
    }

    /// Parses the text of each file, of which a process may have several. A run that counted nothing is an error.
    fn parse(texts: &[String], model: &CacheModel) -> Result<Self, Gap> {
        let (total, instructions, fetched_lines) = Default::default();
        let mut simulation = Self { model: model.clone(), total, instructions, fetched_lines };
        for text in texts {
            let header = |key| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
            let total = header("totals:").and_then(Costs::parse);
            simulation.total.add(total.ok_or_else(|| broken("is cut short"))?);
            if header("events:") != Some(COLUMNS) {
                return Err(broken("lacks the cache and branch simulation"));
            }
            let process = header("pid:").unwrap_or_default();
            simulation.add_rows(text, process).ok_or_else(|| broken("has a malformed line"))?;
        }
        match simulation.total == Costs::default() {
            true if texts.is_empty() => Err(broken("was never written")),
            true => Err(Gap::new(
                "Callgrind counted nothing",
                "the program must call `start_collecting` before its work",
            )),
            false => Ok(simulation),
        }
    }

    /// A row of costs is an address in the current object, a line in the current file, and the numbers.
    fn add_rows(&mut self, text: &str, process: &str) -> Option<()> {
        let (mut object, mut file, mut fetched_lines) = ("", "???", 0);
        let mut rows = text.lines();
        while let Some(row) = rows.next() {
            if let Some(row) = row.strip_prefix("0x") {
                let mut fields = row.splitn(3, ' ');
                let address = u64::from_str_radix(fields.next()?, 16).ok()?;
                let place = (file.to_owned(), fields.next()?.parse().ok()?);
                let costs = Costs::parse(fields.next().unwrap_or_default())?;
                let in_object = self.instructions.entry(object.to_owned()).or_default();
                let unseen = Instruction { place, costs: Costs::default() };
                in_object.entry(address).or_insert(unseen).costs.add(costs);
                if !is_loader(object) {
                    fetched_lines += costs.of(Event::LlcMisses);
                }
            }
            match row.split_once('=') {
                Some(("ob", name)) => object = name,
                Some(("fl" | "fi" | "fe", name)) => file = name,
                // The next row is the cost of the callee, which has rows of its own.
                Some(("calls", _)) => _ = rows.next(),
                _ => {}
            }
        }
        *self.fetched_lines.entry(process.to_owned()).or_default() += fetched_lines;
        Some(())
    }

    /// A reading for each hardware event but cycles, which are not simulated.
    pub fn readings(&self) -> Vec<Reading> {
        let events = Event::GROUPS.concat().into_iter().filter(|&event| event != Event::Cycles);
        events.map(|event| reading(event, self.total, &self.model)).collect()
    }

    /// Data misses for each thousand instructions, of L1D and of L2.
    pub fn misses_per_thousand_instructions(&self) -> (f64, f64) {
        let thousands = self.total.of(Event::Instructions) as f64 / 1000.0;
        let rate = |event| self.total.of(event) as f64 / thousands;
        (rate(Event::L1dMisses), rate(Event::LlcMisses))
    }

    /// The data that came from memory, in the process that fetched most, and apart from what the
    /// dynamic loader read. If the caches began empty and lost nothing, that is all that it touched.
    pub fn fetched_bytes(&self) -> u64 {
        self.fetched_lines.values().max().map_or(0, |lines| lines * LINE_BYTES)
    }

    /// The lines that missed L1D, the worst first. Inlined code of the standard library counts
    /// towards the line that called it, if the simulated program is still in place.
    pub fn lines(&self) -> Vec<LineCosts> {
        let mut by_line: BTreeMap<_, (String, Costs)> = BTreeMap::new();
        for (object, instructions) in &self.instructions {
            let tables = debug_file::line_tables(object.as_ref());
            for (&address, Instruction { place, costs }) in instructions {
                if costs.of(Event::L1dMisses) > 0 {
                    let own = tables.as_ref().and_then(|tables| own_line(tables, address));
                    let (place, function) = match own {
                        Some(own) => ((own.file, own.line), own.function),
                        None => (place.clone(), String::new()),
                    };
                    by_line.entry(place).or_insert((function, Costs::default())).1.add(*costs);
                }
            }
        }
        let mut lines = Vec::new();
        for ((file, line), (function, costs)) in by_line {
            let (l1d_misses, llc_misses) = (costs.of(Event::L1dMisses), costs.of(Event::LlcMisses));
            lines.push(LineCosts { file, line, function, l1d_misses, llc_misses });
        }
        lines.sort_by_key(|line| std::cmp::Reverse(line.l1d_misses));
        lines
    }

    /// How often each instruction ran: its program or library, its address there, and the count.
    pub fn executions(&self) -> impl Iterator<Item = (&Path, u64, u64)> {
        self.instructions.iter().flat_map(|(object, instructions)| {
            let counts = instructions.iter();
            counts.map(move |(&at, it)| (Path::new(object), at, it.costs.of(Event::Instructions)))
        })
    }
}

/// It reads some 100 KiB of symbol tables as any program starts, and never again.
fn is_loader(object: &str) -> bool {
    object.rsplit('/').next().is_some_and(|name| name.starts_with("ld-") && name.contains(".so"))
}

fn reading(event: Event, total: Costs, model: &CacheModel) -> Reading {
    let meaning = match event {
        Event::Cycles | Event::Instructions => None,
        Event::Branches => Some("conditional and indirect branches".to_owned()),
        Event::BranchMisses => Some("misses of a predictor far simpler than a real one".to_owned()),
        Event::L1dAccesses => Some("L1D loads and stores".to_owned()),
        Event::L1dMisses => Some(format!("L1D misses on a modelled {} cache", model.l1d)),
        Event::LlcAccesses => Some("L2 data accesses".to_owned()),
        Event::LlcMisses | Event::CacheMisses => {
            Some(format!("L2 data misses on a modelled {} cache", model.l2))
        }
    };
    Reading { meaning, ..Reading::counted(event.name(), total.of(event), Source::Simulated) }
}

fn broken(fault: &str) -> Gap {
    Gap::new(format!("Callgrind's output {fault}"), "see whether `valgrind true` works here")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(body: &str) -> Result<Simulation, Gap> {
        Simulation::parse(&[format!("events: {COLUMNS}\n{body}")], &"zen3".parse().unwrap())
    }

    #[test]
    fn lines_get_their_own_costs_and_not_their_callees() {
        let simulation = parse(
            "fl=a.rs\nfn=f\n0x1 3 10 4 2 0 1 1\ncfi=b.rs\ncfn=g\ncalls=1 0x9 7\n0x2 3 90 50 0 0 40\n\
             fi=inlined.rs\n0x3 9 5\nfe=a.rs\n0x4 3 1 1 0 0 1\n\n\
             fl=b.rs\nfn=g\n0x9 7 90 50 0 0 40 0 0 6\n\n\
             totals: 106 55 2 0 42 1 0 6\n",
        )
        .unwrap();
        let lines: Vec<_> =
            simulation.lines().into_iter().map(|l| (l.file, l.line, l.l1d_misses)).collect();
        assert_eq!(lines, [("b.rs".into(), 7, 40), ("a.rs".into(), 3, 3)]);
        let values: Vec<_> = simulation.readings().iter().map(|reading| reading.value).collect();
        assert_eq!(values, [106, 0, 0, 6, 57, 43, 43, 6].map(Some));
    }

    #[test]
    fn what_the_loader_reads_is_no_part_of_what_a_program_touches() {
        let body = "ob=/lib/ld-linux-x86-64.so.2\n0x1 0 9 9 0 0 9 0 0 9\n\
                    ob=/mine\n0x1 0 5 2 1 0 2 1 0 2 1\ntotals: 14 11 1 0 11 1 0 11 1\n";
        assert_eq!(parse(body).unwrap().fetched_bytes(), 3 * 64);
    }

    #[test]
    fn empty_and_broken_output_is_refused() {
        for (body, cause) in [
            ("totals: 0\n", "counted nothing"),
            ("fl=a.rs\n3 10\n", "cut short"),
            ("0x1 3 x\ntotals: 1\n", "malformed"),
        ] {
            assert!(parse(body).unwrap_err().cause.contains(cause), "{body}");
        }
    }
}
