//! Counting a unit: list the halves on both sides, and match them.

use tourlab_search::{Footprint, Meter, Run, Tickets};

use super::halves::Halves;
use super::matcher::{Matcher, TIED};
use super::memory;
use super::patterns::{Pattern, Patterns};
use super::quadrants::{Kind, Quadrants, Shelf};
use super::signatures::Signatures;
use super::units::{Rule, Unit, WEIGHTS, units};
use crate::Size;
use crate::fingerprint::fingerprint;
use crate::plan::{Division, UnitCounter};
use crate::vector::Isa;

/// Up to this side the tables take milliseconds, and are built as set-up. Larger ones are built
/// as units need them, so that a small budget or shard does not wait for them all.
const LONGEST_PREPARED_SIDE: usize = 9;

pub struct Joining<I> {
    isa: I,
    size: Size,
    most_threads: usize,
    patterns: Patterns,
    units: Vec<Unit>,
    /// Indexed by [`Kind`]. An even board needs only the first.
    tables: Vec<Quadrants>,
    /// The patterns of rows whose shelves no thread has set out to prepare.
    unfilled: Tickets,
}

impl<I: Isa> Joining<I> {
    pub fn new(isa: I, size: Size, most_threads: usize) -> Self {
        let patterns = Patterns::new(size.get() as usize / 2);
        let kinds = [Kind::Plain, Kind::AroundCentre, Kind::WithMiddle];
        let kinds = if size.get() % 2 == 1 { &kinds[..] } else { &kinds[..1] };
        let tables = kinds.iter().map(|&kind| Quadrants::new(size, kind, &patterns)).collect();
        Self {
            isa,
            size,
            most_threads,
            units: units(size, &patterns),
            patterns,
            tables,
            unfilled: Tickets::default(),
        }
    }

    fn shelf(&self, kind: Kind, rows: Pattern) -> &Shelf {
        self.tables[kind as usize].shelf(self.isa, &self.patterns, rows)
    }
}

impl<I: Isa> Division for Joining<I> {
    fn identity(&self) -> (&'static str, u64) {
        let words = |unit: &Unit| [unit.rule as u32, unit.upper.into(), unit.lower.into()];
        let weights = WEIGHTS.into_iter().flatten();
        ("join", fingerprint(weights.chain(self.units.iter().flat_map(words))))
    }

    fn units(&self) -> usize {
        self.units.len()
    }

    fn most_threads(&self) -> usize {
        self.most_threads
    }

    fn prepare(&self, run: &Run) {
        if self.patterns.side > LONGEST_PREPARED_SIDE {
            return;
        }
        // The second pass waits for the shelves that other threads are still filling.
        let claimed = std::iter::from_fn(|| self.patterns.all().nth(self.unfilled.claim()));
        for rows in claimed.chain(self.patterns.all()).take_while(|_| !run.should_stop()) {
            for table in &self.tables {
                table.shelf(self.isa, &self.patterns, rows);
            }
        }
    }

    fn footprint(&self, threads: usize) -> Footprint {
        let tables: usize = self.tables.iter().map(Quadrants::bytes).sum();
        Footprint {
            state_bytes: threads * Matcher::FIXED_BYTES,
            table_bytes: tables + size_of_val(&*self.units),
            frame_bytes: None,
        }
    }

    fn foretold_bytes(&self, threads: usize) -> u64 {
        memory::bytes(self.size, threads)
    }

    fn counter<'a>(&'a self, run: &'a Run) -> UnitCounter<'a> {
        let mut counter = Counter {
            joining: self,
            run,
            halves: Halves::default(),
            matcher: Matcher::new(self.patterns.side),
            near: Signatures::default(),
            far: Signatures::default(),
        };
        Box::new(move |unit, meter| {
            let Unit { rule, upper, lower } = self.units[unit];
            counter.near.clear();
            counter.far.clear();
            match rule {
                Rule::GreatestSplitOnTop => counter.count_by_splits([upper, lower], meter),
                Rule::MiddleQueensNear => counter.count_by_middle([upper, lower], meter),
            }
        })
    }
}

/// One thread's lists.
struct Counter<'a, I> {
    joining: &'a Joining<I>,
    run: &'a Run<'a>,
    halves: Halves,
    matcher: Matcher,
    near: Signatures,
    far: Signatures,
}

impl<I: Isa> Counter<'_, I> {
    fn count_by_splits(&mut self, rows: [Pattern; 2], meter: &mut Meter) -> Option<u128> {
        let &Joining { isa, size, ref patterns, .. } = self.joining;
        let kind = if size.get() % 2 == 1 { Kind::AroundCentre } else { Kind::Plain };
        let [top, bottom] = rows.map(|rows| patterns.split(rows));
        let far_rows = rows.map(|rows| patterns.complement(rows));
        for (far, rows, boards) in [(false, rows, &mut self.near), (true, far_rows, &mut self.far)]
        {
            self.halves.load(isa, rows.map(|rows| self.joining.shelf(kind, rows)), far);
            let columns = patterns.like(rows[0]);
            let split = |place: usize| patterns.split(columns[place]);
            let lesser = (0..columns.len()).filter(|&place| split(place) < top);
            self.halves.join(isa, lesser, 0, boards, meter)?;
            let tied = (0..columns.len()).filter(|&place| split(place) == top);
            self.halves.join(isa, tied, TIED, boards, meter)?;
        }
        let by_ties = self.matcher.count(isa, &self.far, &self.near, self.run)?;
        let weights = WEIGHTS[usize::from(bottom == top)];
        Some((0..3).map(|ties| u128::from(by_ties[ties]) * u128::from(weights[ties])).sum())
    }

    fn count_by_middle(&mut self, rows: [Pattern; 2], meter: &mut Meter) -> Option<u128> {
        let &Joining { isa, ref patterns, .. } = self.joining;
        let far_rows = rows.map(|rows| patterns.complement(rows));
        let mut join = |kinds: [Kind; 2], rows: [Pattern; 2], far, boards: &mut Signatures| {
            self.halves.load(isa, [0, 1].map(|at| self.joining.shelf(kinds[at], rows[at])), far);
            self.halves.join(isa, 0..patterns.like(rows[0]).len(), 0, boards, meter)
        };
        join([Kind::Plain, Kind::Plain], far_rows, true, &mut self.far)?;
        join([Kind::WithMiddle, Kind::Plain], rows, false, &mut self.near)?;
        if rows[0] != rows[1] {
            join([Kind::Plain, Kind::WithMiddle], rows, false, &mut self.near)?;
        }
        let [pairs, ..] = self.matcher.count(isa, &self.far, &self.near, self.run)?;
        Some(8 * u128::from(pairs))
    }
}
