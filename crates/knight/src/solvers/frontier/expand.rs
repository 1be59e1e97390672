//! Taking one bucket of states through a step.
//!
//! Which edges a step may choose depends only on a state's *degrees*, that is, on how many edges
//! each slot has. Dozens of states have the same degrees, and differ in how their ends are paired.
//! They lie side by side, so the choices are worked out once for the whole run, and those that lead
//! nowhere are dropped before any state takes them. The successors with the same degrees are then
//! summed in a table of their own, which is small enough for the level 1 cache.

use super::layer::{Block, Count, Entry, Writer};
use super::step::{Choice, Step};
use crate::adjacency::NONE;
use crate::mates::{Mates, StateTable};

/// A guess at the states in a run, by which the table of targets is first sized.
const USUAL_RUN: usize = 4;

/// A run of states with the same degrees, and the edges that they all take.
#[derive(Clone, Copy)]
struct Source {
    block: u32,
    start: u16,
    end: u16,
    choice: Choice,
    /// The place of another source whose successors have the same degrees, or `NONE`.
    next: u32,
}

/// The sources whose successors have the same degrees.
#[derive(Clone, Copy, Default)]
struct Target<S> {
    /// A state with those degrees.
    sample: S,
    /// The place of the first, which links to the others.
    first: u32,
    states: u32,
}

/// One thread's tables, which it uses again for each bucket.
#[derive(Default)]
pub struct Expander<S, C> {
    sources: Vec<Source>,
    /// By the degrees of the successors.
    targets: StateTable<S, Target<S>>,
    sums: StateTable<S, C>,
}

impl<S: Mates, C: Count> Expander<S, C> {
    pub fn bytes(&self) -> usize {
        self.sources.capacity() * size_of::<Source>() + self.targets.bytes() + self.sums.bytes()
    }

    /// Writes the successors of all states in `bucket`.
    pub fn expand(&mut self, step: &Step<S>, bucket: &[Block<S, C>], writer: &mut Writer<S, C>) {
        self.find_sources(step, bucket);
        for &(_, Target { sample, first, states }) in self.targets.entries() {
            if !step.is_viable(sample) {
                continue;
            }
            self.sums.clear(states as usize);
            let mut next = first;
            while let Some(source) = self.sources.get(next as usize) {
                let run = &bucket[source.block as usize][source.start.into()..source.end.into()];
                let change = step.change(run[0].state, source.choice);
                for &Entry { state, count } in run {
                    if let (successor, true) = change.apply(state) {
                        self.sums.insert(successor, count, |sum| *sum = sum.plus(count));
                    }
                }
                next = source.next;
            }
            writer.push_run(self.sums.entries());
        }
    }

    fn find_sources(&mut self, step: &Step<S>, bucket: &[Block<S, C>]) {
        self.sources.clear();
        self.targets.clear(bucket.iter().map(Vec::len).sum::<usize>() / USUAL_RUN);
        for (block, entries) in (0..).zip(bucket) {
            let mut start = 0;
            while let Some(&Entry { state, .. }) = entries.get(usize::from(start)) {
                let states = entries[start.into()..].iter().map(|entry| entry.state);
                let run = states.take_while(|other| other.degrees() == state.degrees());
                let end = start + run.count() as u16;
                step.choices(state, |choice| {
                    let (sample, _) = step.change(state, choice).apply(state);
                    self.add_source(sample, Source { block, start, end, choice, next: NONE });
                });
                start = end;
            }
        }
    }

    /// `sample` has the degrees of the source's successors.
    #[inline(always)]
    fn add_source(&mut self, sample: S, mut source: Source) {
        let (first, states) = (self.sources.len() as u32, u32::from(source.end - source.start));
        self.targets.insert(sample.degrees(), Target { sample, first, states }, |target| {
            source.next = std::mem::replace(&mut target.first, first);
            target.states += states;
        });
        self.sources.push(source);
    }
}
