//! A beam search through a graph that is built of gadgets, as the graphs of other problems' encodings are.
//!
//! The other methods rediscover the inside of a gadget at each step. Here `find` picks the gadgets out, and
//! `passages` replaces each with its few ways through. The `drafts` of a cycle then grow by an arc at a time, and
//! only those go on that `belief` holds to have the most completions. So this can find a cycle, and never shows that
//! there is none.

mod belief;
mod choices;
mod drafts;
mod find;
mod lanes;
mod passages;

use std::cmp::Reverse;

use self::belief::{Belief, SWEEPS};
use self::drafts::{Drafts, Step};
use self::lanes::LANES;
use self::passages::Passages;
use super::cover::{Cover, Repair};
use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, Links, NONE, link};

/// Each draft is judged by sweeps over all arcs, so the search suits only a small graph of passages.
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
    /// How many drafts the next beam will keep.
    width: usize,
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
        let (mut drafts, mut history) = (Drafts::empty(&self.passages), Vec::new());
        let mut steps = drafts.steps_out_of(&self.passages, 0, gadget).collect::<Vec<_>>();
        loop {
            drafts = drafts.after(&self.passages, &steps);
            history.push(steps);
            if history.len() == self.passages.gadgets.len() {
                return Ok(Some(self.cycle_of(&history)));
            }
            steps = self.best_steps(&mut drafts, self.width_at(history.len()), effort)?;
            if steps.is_empty() {
                return Ok(None);
            }
        }
    }

    /// The estimates improve as less is left to choose. So once about half of the arcs are chosen, the
    /// beam narrows by half with every further twentieth, down to a sixteenth.
    fn width_at(&self, arcs: usize) -> usize {
        let halvings = (20 * arcs / self.passages.gadgets.len()).saturating_sub(9);
        (self.width >> halvings.min(4)).max(LANES)
    }

    /// The `width` most promising steps from any of the `drafts`. Each draft goes on from the gadget whose way
    /// out is least in doubt, since a step there is the least likely to be a mistake.
    fn best_steps(
        &mut self,
        drafts: &mut Drafts,
        width: usize,
        effort: &mut Effort,
    ) -> Result<Vec<Step>, Spent> {
        let (passages, mut ranked) = (&self.passages, Vec::new());
        for first in (0..drafts.len()).step_by(LANES) {
            // The budget counts each visit of a sweep to a passage.
            effort.steps(((SWEEPS + 1) * passages.all.len()) as u64)?;
            let batch = first..drafts.len().min(first + LANES);
            self.belief.judge(passages, drafts.choices_mut(batch.clone()));
            for (lane, draft) in batch.enumerate() {
                let Some(gadget) = self.belief.surest_gadget(lane) else { continue };
                for step in drafts.steps_out_of(passages, draft, gadget) {
                    let rank = self.belief.rank_with(step.arc as usize, lane);
                    ranked.extend(rank.map(|rank| (Reverse(rank), step)));
                }
            }
        }
        if ranked.len() > width {
            ranked.select_nth_unstable(width);
            ranked.truncate(width);
        }
        // A batch of drafts that are alike is the quicker to judge.
        let mut steps: Vec<Step> = ranked.into_iter().map(|(_, step)| step).collect();
        steps.sort_unstable();
        Ok(steps)
    }

    /// The cycle that the first of the last steps has closed.
    fn cycle_of(&self, history: &[Vec<Step>]) -> Links {
        let Passages { all, gadgets, targets } = &self.passages;
        let order = gadgets.iter().map(|passages| all[passages.start].path.len()).sum();
        let (mut links, mut draft) = (vec![[NONE; 2]; order], 0);
        for steps in history.iter().rev() {
            let step = steps[draft];
            let (path, next) =
                (&all[step.from as usize].path, &all[targets[step.arc as usize]].path);
            for (&vertex, &following) in path.iter().zip(path[1..].iter().chain(next)) {
                link(&mut links, [vertex, following]);
            }
            draft = step.draft as usize;
        }
        links
    }

    /// Each place in the beam holds a step for each gadget, and the drafts before and after the latest.
    fn widest(&self) -> usize {
        let history_bytes = self.passages.gadgets.len() * size_of::<Step>();
        MOST_BYTES / (history_bytes + 2 * Drafts::bytes_of_one(&self.passages))
    }
}
