//! How the backtracking solvers divide a count: a unit is the subtree below the first few rows.

use tourlab_search::{Footprint, MAX_THREADS, Meter, Run};

use super::{Attacks, MOST_ROWS, Prefix, Prefixes, Region};
use crate::fingerprint::fingerprint;
use crate::plan::{Division, UnitCounter};
use crate::{Plan, Size, symmetry};

/// Four rows make 700,000 units at n = 32. A fifth would take long to list.
const DEEPEST: usize = 4;

/// A region, each of whose solutions stands for `weight` solutions of the whole board.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub region: Region,
    pub weight: u32,
}

/// How a solver counts below a prefix.
pub trait SubtreeSearch: Send + Sync + 'static {
    const THREADED: bool;

    /// What one thread holds.
    fn footprint(&self, size: Size) -> Footprint;

    /// One thread's search. It gives `None` if the meter runs dry.
    fn searcher(&self, size: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128>;
}

/// A prefix in few bytes.
struct Unit {
    case: u16,
    nodes: u16,
    columns: [u8; DEEPEST],
}

pub struct Subtrees<S> {
    kind: &'static str,
    size: Size,
    depth: usize,
    cases: Vec<Case>,
    units: Vec<Unit>,
    search: S,
}

impl<S: SubtreeSearch> Subtrees<S> {
    /// Searches the whole board.
    pub fn plain(size: Size, search: S) -> Plan {
        Self::plan("rows", size, vec![Case { region: Region::whole(size), weight: 1 }], search)
    }

    /// Searches about an eighth of the solutions.
    pub fn symmetric(size: Size, search: S) -> Plan {
        Self::plan("edges", size, symmetry::cases(size), search)
    }

    fn plan(kind: &'static str, size: Size, cases: Vec<Case>, search: S) -> Plan {
        let depth = DEEPEST.min(size.get() as usize / 5);
        let mut units = Vec::new();
        for (case, Case { region, .. }) in (0..).zip(&cases) {
            units.extend(Prefixes::new(*region, depth).map(|prefix| Unit {
                case,
                nodes: prefix.nodes as u16,
                columns: std::array::from_fn(|row| prefix.columns[row]),
            }));
        }
        Plan::new(size, Self { kind, size, depth, cases, units, search })
    }

    fn prefix(&self, unit: &Unit) -> Prefix {
        let mut columns = [0; MOST_ROWS];
        columns[..DEEPEST].copy_from_slice(&unit.columns);
        let place = |attacks: Attacks, column: &u8| attacks.below(1 << column);
        let attacks = columns[..self.depth].iter().fold(Attacks::none(self.size), place);
        Prefix { columns, rows: self.depth, attacks, nodes: unit.nodes.into() }
    }
}

impl<S: SubtreeSearch> Division for Subtrees<S> {
    fn identity(&self) -> (&'static str, u64) {
        let cases =
            self.cases.iter().flat_map(|case| case.region.allowed.into_iter().chain([case.weight]));
        let units =
            self.units.iter().flat_map(|unit| [unit.case.into(), u32::from_le_bytes(unit.columns)]);
        (self.kind, fingerprint(cases.chain(units)))
    }

    fn units(&self) -> usize {
        self.units.len()
    }

    fn most_threads(&self) -> usize {
        if S::THREADED { MAX_THREADS } else { 1 }
    }

    fn footprint(&self, threads: usize) -> Footprint {
        let each = self.search.footprint(self.size);
        Footprint {
            state_bytes: threads * each.state_bytes,
            table_bytes: size_of_val(&*self.cases) + size_of_val(&*self.units),
            ..each
        }
    }

    fn counter<'a>(&'a self, _: &'a Run) -> UnitCounter<'a> {
        let mut search = self.search.searcher(self.size);
        Box::new(move |unit, meter| {
            let unit = &self.units[unit];
            let (case, prefix) = (&self.cases[usize::from(unit.case)], self.prefix(unit));
            meter.spend(prefix.nodes).then_some(())?;
            Some(search(&case.region, &prefix, meter)? * u128::from(case.weight))
        })
    }
}
