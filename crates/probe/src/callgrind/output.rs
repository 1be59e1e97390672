//! Reading the file that Callgrind writes, in the uncompressed form that [`super::command`] asks for.

use std::collections::BTreeMap;
use std::path::Path;

use addr2line::Loader;
use serde::{Deserialize, Serialize};

use super::CacheModel;
use crate::Gap;
use crate::counters::event::Event;
use crate::counters::{Reading, Source};
use crate::source_lines::own_line;

const COLUMNS: &str = "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim";

/// What Callgrind counted: the host's code on a modelled cache.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Simulation {
    /// A reading for each hardware event. Cycles are not simulated, and so are unavailable.
    pub readings: Vec<Reading>,
    /// The lines that missed a data cache or mispredicted a branch, most L1D misses first.
    /// Inlined code of the standard library counts towards the line that called it, if the
    /// simulated program is still in place.
    pub lines: Vec<LineCosts>,
}

/// The simulated costs of one source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LineCosts {
    /// The source file, or `???` for code without line tables.
    pub file: String,
    /// The line, counted from 1, or 0 for code that belongs to no one line.
    pub line: u32,
    /// Instructions executed.
    pub instructions: u64,
    /// Loads and stores.
    pub l1d_accesses: u64,
    /// Loads and stores that missed L1D.
    pub l1d_misses: u64,
    /// Loads and stores that missed the model's L2 as well.
    pub llc_misses: u64,
    /// Mispredicted branches.
    pub branch_misses: u64,
}

/// A number for each of [`COLUMNS`].
#[derive(Clone, Copy, Default, PartialEq)]
struct Costs([u64; 13]);

impl Costs {
    /// Trailing columns that are 0 may be left out.
    fn add(&mut self, numbers: &str) -> Option<()> {
        for (sum, number) in self.0.iter_mut().zip(numbers.split_whitespace()) {
            *sum = sum.checked_add(number.parse().ok()?)?;
        }
        Some(())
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
    /// Reads the `output` of a finished [`super::command`] for the same `model`.
    pub fn read(output: &Path, model: &CacheModel) -> Result<Self, Gap> {
        let bytes = std::fs::read(output)
            .map_err(|error| broken(&format!("cannot be read at {}: {error}", output.display())))?;
        Self::parse(&String::from_utf8_lossy(&bytes), model)
    }

    /// Reads the files of a finished [`super::command_for_whole_program`], and adds them up.
    pub fn read_all(folder: &Path, model: &CacheModel) -> Result<Self, Gap> {
        let mut sum: Option<Self> = None;
        for file in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let part = Self::read(&file.path(), model)?;
            let Some(sum) = &mut sum else {
                sum = Some(part);
                continue;
            };
            for (total, reading) in sum.readings.iter_mut().zip(part.readings) {
                total.value = total.value.zip(reading.value).map(|(total, more)| total + more);
            }
            sum.lines.extend(part.lines);
            sum.lines.sort_by_key(|line| std::cmp::Reverse((line.l1d_misses, line.branch_misses)));
        }
        sum.ok_or_else(|| broken("was never written"))
    }

    /// Parses such a file's text. A run that counted nothing is an error.
    pub fn parse(text: &str, model: &CacheModel) -> Result<Self, Gap> {
        let header = |key| text.lines().find_map(|line| line.strip_prefix(key)).map(str::trim);
        let mut total = Costs::default();
        header("totals:").and_then(|sums| total.add(sums)).ok_or_else(|| broken("is cut short"))?;
        if header("events:") != Some(COLUMNS) {
            return Err(broken("lacks the cache and branch simulation"));
        }
        if total == Costs::default() {
            return Err(Gap::new(
                "Callgrind counted nothing",
                "the program must call `start_collecting` before its work",
            ));
        }
        let by_line = costs_by_line(text).ok_or_else(|| broken("has a malformed line"))?;
        let mut lines: Vec<_> = by_line
            .into_iter()
            .map(|((file, line), costs)| LineCosts {
                file,
                line,
                instructions: costs.of(Event::Instructions),
                l1d_accesses: costs.of(Event::L1dAccesses),
                l1d_misses: costs.of(Event::L1dMisses),
                llc_misses: costs.of(Event::LlcMisses),
                branch_misses: costs.of(Event::BranchMisses),
            })
            .filter(|line| line.l1d_misses + line.branch_misses > 0)
            .collect();
        lines.sort_by_key(|line| std::cmp::Reverse((line.l1d_misses, line.branch_misses)));
        let events = Event::GROUPS.concat();
        Ok(Self { readings: events.iter().map(|&e| reading(e, total, model)).collect(), lines })
    }
}

/// A row of costs is an address in the current object, a line in the current file, and the numbers.
fn costs_by_line(text: &str) -> Option<BTreeMap<(String, u32), Costs>> {
    let mut by_line: BTreeMap<_, Costs> = BTreeMap::new();
    let mut line_tables = BTreeMap::new();
    let (mut object, mut file) = ("", "???");
    let mut rows = text.lines();
    while let Some(row) = rows.next() {
        if let Some(row) = row.strip_prefix("0x") {
            let mut fields = row.splitn(3, ' ');
            let address = u64::from_str_radix(fields.next()?, 16).ok()?;
            let innermost = (file.to_owned(), fields.next()?.parse().ok()?);
            let tables = line_tables.entry(object).or_insert_with(|| Loader::new(object).ok());
            let place = tables.as_ref().and_then(|tables| own_line(tables, address));
            let costs = by_line.entry(place.unwrap_or(innermost)).or_default();
            costs.add(fields.next().unwrap_or_default())?;
        }
        match row.split_once('=') {
            Some(("ob", name)) => object = name,
            Some(("fl" | "fi" | "fe", name)) => file = name,
            // The next row is the cost of the callee, which has rows of its own.
            Some(("calls", _)) => _ = rows.next(),
            _ => {}
        }
    }
    Some(by_line)
}

fn reading(event: Event, total: Costs, model: &CacheModel) -> Reading {
    let meaning = match event {
        Event::Cycles => {
            let gap = Gap::new("Callgrind does not simulate cycles", "count them on a PMU");
            return Reading::unavailable(event.name(), gap);
        }
        Event::Instructions => None,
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
    Gap::new(
        format!("Callgrind's output {fault}"),
        "see valgrind's messages; it cannot run AVX-512 or SVE code, so build without \
         `-C target-cpu=native`",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(body: &str) -> Result<Simulation, Gap> {
        Simulation::parse(&format!("events: {COLUMNS}\n{body}"), &"zen3".parse().unwrap())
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
            simulation.lines.iter().map(|l| (l.file.as_str(), l.line, l.l1d_misses)).collect();
        assert_eq!(lines, [("b.rs", 7, 40), ("a.rs", 3, 3)]);
        let values: Vec<_> = simulation.readings.iter().map(|reading| reading.value).collect();
        assert_eq!(values[0], None);
        assert_eq!(values[1..], [106, 0, 0, 6, 57, 43, 43, 6].map(Some));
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
