//! A beam search through a graph that is built of gadgets, as the graphs of other problems' encodings are.
//!
//! The other methods rediscover the inside of a gadget at each step. Here `find` picks the gadgets out, and
//! `passages` replaces each with its few ways through. Paths then grow by a gadget at a time, and only those go
//! on that `belief` holds to have the most completions. So this can find a cycle, and never shows that there is none.

mod belief;
mod choices;
mod find;
mod lanes;
mod passages;

use self::belief::{Belief, SWEEPS};
use self::lanes::LANES;
use self::passages::Passages;
use super::cover::{Cover, Repair};
use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, Links, NONE, link};

/// Each step of a path is judged by sweeps over all arcs, so the search suits only a small graph of passages.
const MOST_ARCS: usize = 1 << 14;
const MOST_VERTICES: u32 = 1 << 16;
/// With smaller gadgets than this on average, the other methods do better.
const FEWEST_VERTICES_OF_A_GADGET: usize = 16;
/// A cycle needs three.
const FEWEST_GADGETS: usize = 3;
/// A beam gets no wider than fits about so many bytes.
const MOST_BYTES: usize = 1 << 28;

pub struct Beam {
    passages: Passages,
    belief: Belief,
    /// How many paths the next beam will keep.
    width: usize,
}

/// How a path ends.
#[derive(Clone, Copy)]
struct Tip {
    passage: u32,
    /// The place of the rest of the path among those that are one passage shorter.
    parent: u32,
}

/// Some paths of one length.
#[derive(Default)]
struct Level {
    tips: Vec<Tip>,
    /// The choices of each, end to end.
    choices: Vec<u32>,
}

impl Beam {
    /// `None` unless `graph` is built of large gadgets.
    pub fn new(graph: &Adjacency, effort: &mut Effort) -> Result<Option<Self>, Spent> {
        let mut cover = Cover::empty(graph);
        if graph.order() > MOST_VERTICES || cover.complete(effort)? != Repair::Done {
            return Ok(None);
        }
        let gadgets = find::find(graph, &cover.links, effort)?;
        let most_gadgets = graph.order() as usize / FEWEST_VERTICES_OF_A_GADGET;
        let merged: usize = gadgets.iter().map(|gadget| gadget.len() - 1).sum();
        if !(FEWEST_GADGETS..=most_gadgets).contains(&(graph.order() as usize - merged)) {
            return Ok(None);
        }
        let passages = Passages::new(graph, &gadgets, MOST_ARCS, effort)?;
        let passages = passages.filter(|passages| passages.gadgets.len() <= most_gadgets);
        Ok(passages.map(|passages| Self { belief: Belief::new(&passages), passages, width: LANES }))
    }

    /// Tries ever wider beams from random gadgets, until they have taken so many more `steps`.
    pub fn resume(&mut self, steps: u64, effort: &mut Effort) -> Result<Option<Links>, Spent> {
        let until = effort.meter.nodes().saturating_add(steps);
        while effort.meter.nodes() < until {
            let first = effort.dice.u32(..self.passages.gadgets.len() as u32) as usize;
            if let Some(cycle) = self.search_from(first, effort)? {
                return Ok(Some(cycle));
            }
            self.width = (self.width + self.width / 2).min(self.widest());
        }
        Ok(None)
    }

    fn search_from(&mut self, gadget: usize, effort: &mut Effort) -> Result<Option<Links>, Spent> {
        let mut level = Level::default();
        for first in self.passages.gadgets[gadget].clone() {
            level.tips.push(Tip { passage: first as u32, parent: NONE });
            level.choices.extend(choices::beginning_with(&self.passages, first));
        }
        let mut history = Vec::new();
        for length in 2..=self.passages.gadgets.len() {
            let longer = self.extended(&level, gadget);
            history.push(level.tips);
            level = self.best_of(longer, self.width_at(length), effort)?;
            if level.tips.is_empty() {
                return Ok(None);
            }
        }
        Ok(level.tips.iter().find_map(|&tip| self.closed(tip, &history)))
    }

    /// The estimates improve as less is left to choose. So after the first half of the gadgets, the
    /// beam narrows by half with every further twentieth, down to a sixteenth.
    fn width_at(&self, length: usize) -> usize {
        let halvings = (20 * length / self.passages.gadgets.len()).saturating_sub(9);
        self.width >> halvings.min(4)
    }

    /// Each path of `level` with each passage that can come next, short of returning to the `first` gadget.
    fn extended(&self, level: &Level, first: usize) -> Level {
        let (passages, mut longer) = (&self.passages, Level::default());
        let rows = level.choices.chunks(choices::words(passages));
        for (parent, (tip, row)) in (0..).zip(level.tips.iter().zip(rows)) {
            for &next in passages.after(tip.passage as usize) {
                if choices::has(row, choices::entry_bit(next)) && passages.all[next].gadget != first
                {
                    let start = longer.choices.len();
                    longer.choices.extend(row);
                    let own = &mut longer.choices[start..];
                    choices::extend(passages, own, tip.passage as usize, next);
                    longer.tips.push(Tip { passage: next as u32, parent });
                }
            }
        }
        longer
    }

    /// The `width` most promising paths. They keep their order, since a batch of paths that begin alike
    /// is the quicker to judge.
    fn best_of(
        &mut self,
        mut all: Level,
        width: usize,
        effort: &mut Effort,
    ) -> Result<Level, Spent> {
        let (words, mut ranked) = (choices::words(&self.passages), Vec::new());
        for (number, batch) in all.choices.chunks_mut(LANES * words).enumerate() {
            effort.steps(self.steps_of_a_batch())?;
            let places =
                (number * LANES..all.tips.len()).zip(self.belief.rank(&self.passages, batch));
            ranked.extend(places.filter_map(|(place, rank)| Some((-rank?, place))));
        }
        if ranked.len() > width {
            ranked.select_nth_unstable(width);
            ranked.truncate(width);
            ranked.sort_unstable_by_key(|&(_, place)| place);
        }
        let mut best = Level::default();
        for (_, place) in ranked {
            best.tips.push(all.tips[place]);
            best.choices.extend(&all.choices[place * words..][..words]);
        }
        Ok(best)
    }

    /// The cycle that a path through all gadgets makes, if its ends meet.
    fn closed(&self, mut tip: Tip, history: &[Vec<Tip>]) -> Option<Links> {
        let mut backwards = vec![tip.passage as usize];
        for tips in history.iter().rev() {
            tip = tips[tip.parent as usize];
            backwards.push(tip.passage as usize);
        }
        if !self.passages.after(backwards[0]).contains(&(tip.passage as usize)) {
            return None;
        }
        let paths = backwards.iter().rev().flat_map(|&number| &self.passages.all[number].path);
        let cycle: Vec<u32> = paths.copied().collect();
        let mut links = vec![[NONE; 2]; cycle.len()];
        for (&vertex, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
            link(&mut links, [vertex, next]);
        }
        Some(links)
    }

    /// Each path has a tip for each gadget, and its choices stand beside those of all its extensions.
    fn widest(&self) -> usize {
        let Passages { all, gadgets, targets } = &self.passages;
        let rows = 2 + targets.len() / all.len();
        let choices_bytes = choices::words(&self.passages) * size_of::<u32>();
        MOST_BYTES / (gadgets.len() * size_of::<Tip>() + rows * choices_bytes)
    }

    /// A step is a sweep's visit to one passage.
    fn steps_of_a_batch(&self) -> u64 {
        ((SWEEPS + 1) * self.passages.all.len()) as u64
    }
}
