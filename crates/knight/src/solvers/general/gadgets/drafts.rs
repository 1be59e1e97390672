//! The unfinished cycles that the beam holds.
//!
//! A *draft* is a set of arcs that join the gadgets into paths. A gadget that has no arc yet is a path of its own.
//! Each step joins two paths, and the last step closes the only path that is left.

use std::ops::Range;

use super::choices;
use super::passages::Passages;

/// An arc to add to a draft. There are few enough arcs for 16 bits to number them, and so the passages and gadgets too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub draft: u32,
    /// The passage that the arc leaves.
    pub from: u16,
    pub arc: u16,
}

/// Drafts with equally many arcs. Each has one row in each table.
pub struct Drafts {
    arcs: usize,
    choices: Vec<u32>,
    choices_a_row: usize,
    /// For a gadget at an end of a path, the gadget at its other end.
    other_ends: Vec<u16>,
    gadgets: usize,
}

impl Drafts {
    /// The one draft that has no arc.
    pub fn empty(passages: &Passages) -> Self {
        let (choices, gadgets) = (choices::all(passages), passages.gadgets.len());
        let other_ends = (0..gadgets as u16).collect();
        Self { arcs: 0, choices_a_row: choices.len(), choices, other_ends, gadgets }
    }

    pub fn bytes_of_one(passages: &Passages) -> usize {
        choices::words(passages) * size_of::<u32>() + passages.gadgets.len() * size_of::<u16>()
    }

    pub fn len(&self) -> usize {
        self.other_ends.len() / self.gadgets
    }

    pub fn choices_mut(&mut self, drafts: Range<usize>) -> &mut [u32] {
        &mut self.choices[drafts.start * self.choices_a_row..drafts.end * self.choices_a_row]
    }

    /// The arcs by which `draft` can leave `gadget` without closing a cycle too soon.
    pub fn steps_out_of<'a>(
        &'a self,
        passages: &'a Passages,
        draft: usize,
        gadget: usize,
    ) -> impl Iterator<Item = Step> + 'a {
        let (choices, other_ends) = self.rows(draft);
        let is_last = self.arcs + 1 == self.gadgets;
        let may_leave = |&from: &usize| choices::has(choices, choices::exit_bit(from));
        let may_take = move |&arc: &usize| {
            let to = passages.targets[arc];
            let closes = passages.all[to].gadget == usize::from(other_ends[gadget]);
            choices::has(choices, choices::entry_bit(to)) && closes == is_last
        };
        passages.gadgets[gadget].clone().filter(may_leave).flat_map(move |from| {
            let arcs = passages.all[from].arcs_out.clone().filter(may_take);
            arcs.map(move |arc| Step { draft: draft as u32, from: from as u16, arc: arc as u16 })
        })
    }

    /// A draft for each of the `steps`.
    pub fn after(&self, passages: &Passages, steps: &[Step]) -> Self {
        let mut all_choices = vec![0; steps.len() * self.choices_a_row];
        let mut all_ends = vec![0; steps.len() * self.gadgets];
        let rows =
            all_choices.chunks_mut(self.choices_a_row).zip(all_ends.chunks_mut(self.gadgets));
        for (step, (choices, other_ends)) in steps.iter().zip(rows) {
            let (old_choices, old_ends) = self.rows(step.draft as usize);
            let (from, to) = (usize::from(step.from), passages.targets[usize::from(step.arc)]);
            choices.copy_from_slice(old_choices);
            choices::join(passages, choices, from, to);

            let [first, last] = [from, to].map(|passage| old_ends[passages.all[passage].gadget]);
            other_ends.copy_from_slice(old_ends);
            other_ends[usize::from(first)] = last;
            other_ends[usize::from(last)] = first;
        }
        Self { arcs: self.arcs + 1, choices: all_choices, other_ends: all_ends, ..*self }
    }

    fn rows(&self, draft: usize) -> (&[u32], &[u16]) {
        let choices = &self.choices[draft * self.choices_a_row..][..self.choices_a_row];
        (choices, &self.other_ends[draft * self.gadgets..][..self.gadgets])
    }
}
