//! Walking two programs in step, to see whether all that is reachable is the same.
//!
//! Parts are paired by the references that lead to them, and never by name. So it does not matter
//! that a function was renamed, or that the compiler merged two equal ones on one side only.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::parts::{Kind, Part, Program, Reference, Target};

#[derive(Clone)]
pub(super) struct Walk<'a> {
    old: &'a Program,
    new: &'a Program,
    /// Pairs of parts that were reached, and are not compared yet.
    waiting: Vec<(usize, usize)>,
    /// Pairs that were found equal, provided that all they lead to is.
    compared: HashSet<(usize, usize)>,
    /// The partner of each variable. Two variables are not the same as one that is used twice.
    partner_of_old: HashMap<usize, usize>,
    partner_of_new: HashMap<usize, usize>,
}

impl<'a> Walk<'a> {
    pub fn new(old: &'a Program, new: &'a Program) -> Self {
        Self {
            old,
            new,
            waiting: Vec::new(),
            compared: HashSet::new(),
            partner_of_old: HashMap::new(),
            partner_of_new: HashMap::new(),
        }
    }

    /// Sets out from where the programs begin to run. Returns `false` if that already differs.
    pub fn begin_at_roots(&mut self) -> bool {
        let mut is_same = self.old.roots.len() == self.new.roots.len();
        for (&(old, old_offset), &(new, new_offset)) in self.old.roots.iter().zip(&self.new.roots) {
            is_same &= old_offset == new_offset;
            self.waiting.push((old, new));
        }
        is_same
    }

    /// Compares some `bytes` of two parts, and sets out from the references among them.
    pub fn begin_at(&mut self, old: usize, new: usize, bytes: Range<u64>) -> bool {
        let (old, new) = (&self.old.parts[old], &self.new.parts[new]);
        let shape = |part: &Part| (part.kind, part.alignment, part.size);
        let span = bytes.start as usize..bytes.end as usize;
        if shape(old) != shape(new) || old.bytes.get(span.clone()) != new.bytes.get(span) {
            return false;
        }
        let (old, new) = (references_in(old, &bytes), references_in(new, &bytes));
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.follow(old, new))
    }

    /// Compares all that is reachable, but for the pairs of parts at which it `stops`. Returns
    /// whether it is all the same.
    pub fn finish(&mut self, mut stops: impl FnMut(usize, usize) -> bool) -> bool {
        let mut stopped_at = HashSet::new();
        while let Some(pair @ (old, new)) = self.waiting.pop() {
            if self.compared.contains(&pair) || stopped_at.contains(&pair) {
                continue;
            }
            if stops(old, new) {
                stopped_at.insert(pair);
                continue;
            }
            self.compared.insert(pair);
            let whole = 0..self.new.parts[new].size;
            if !self.keeps_partners(old, new) || !self.begin_at(old, new, whole) {
                return false;
            }
        }
        true
    }

    /// Forgets which pairs were compared. A walk that stopped somewhere took what lies behind on
    /// trust, and so did every pair on the way there. The next walk must not inherit that trust.
    pub fn start_over(&self) -> Self {
        Self { waiting: Vec::new(), compared: HashSet::new(), ..self.clone() }
    }

    fn follow(&mut self, old: &Reference, new: &Reference) -> bool {
        if (old.offset, old.encoding, old.addend) != (new.offset, new.encoding, new.addend) {
            return false;
        }
        if let (&Target::Part(old), &Target::Part(new)) = (&old.target, &new.target) {
            self.waiting.push((old, new));
            return true;
        }
        old.target == new.target
    }

    fn keeps_partners(&mut self, old: usize, new: usize) -> bool {
        self.new.parts[new].kind != Kind::Variable
            || *self.partner_of_old.entry(old).or_insert(new) == new
                && *self.partner_of_new.entry(new).or_insert(old) == old
    }
}

fn references_in<'p>(part: &'p Part, bytes: &Range<u64>) -> &'p [Reference] {
    let before = |end: u64| part.references.partition_point(|reference| reference.offset < end);
    &part.references[before(bytes.start)..before(bytes.end)]
}
