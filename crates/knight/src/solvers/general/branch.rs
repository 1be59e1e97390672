//! The complete search: take an edge, and if that fails, do without it.
//!
//! It branches where there are fewest choices for the most failures so far, which is Boussemart,
//! Hemery, Lecoutre and Sais's dom/wdeg, and now and then looks for cut vertices and uneven sides.

use super::edges::{Edges, State};
use super::effort::{Effort, Spent};
use super::survey::Survey;

/// With more unfinished vertices than this, it looks only at those near the latest changes.
const FEW: usize = 512;
const VERTICES_A_STEP: u64 = 8;

pub enum Stop {
    /// The edges that are in make a cycle through every vertex.
    Cycle,
    Exhausted,
    /// It has had its steps.
    Paused,
}

struct Decision {
    changes: usize,
    from: u32,
    arc: u32,
}

pub struct Search<'a> {
    pub edges: Edges<'a>,
    decisions: Vec<Decision>,
    failures: Vec<f32>,
    survey: Survey,
    /// The count of steps at which another survey is worth its cost.
    survey_due: u64,
    /// Whether the present branch has failed, or has been reported.
    is_over: bool,
}

impl<'a> Search<'a> {
    pub const FRAME_BYTES: usize = size_of::<Decision>();

    /// Fails with the vertex that the forced edges alone leave short.
    pub fn new(mut edges: Edges<'a>, effort: &mut Effort) -> Result<Result<Self, u32>, Spent> {
        Ok(edges.propagate(effort)?.map_or(Ok(()), Err).map(|()| Self {
            failures: vec![1.0; edges.vertices.len()],
            edges,
            decisions: Vec::new(),
            survey: Survey::default(),
            survey_due: 0,
            is_over: false,
        }))
    }

    /// Goes on to the next cycle, for about `steps` at most. It tries the edges of `hint` first.
    pub fn resume(
        &mut self,
        steps: u64,
        hint: &[[u32; 2]],
        effort: &mut Effort,
    ) -> Result<Stop, Spent> {
        let until = effort.meter.nodes().saturating_add(steps);
        loop {
            while self.is_over {
                let Some(Decision { changes, from, arc }) = self.decisions.pop() else {
                    return Ok(Stop::Exhausted);
                };
                self.edges.undo_to(changes);
                self.edges.discard(from, arc as usize);
                self.is_over = self.fails(effort)? || self.falls_apart(effort)?;
            }
            if self.edges.unfinished().is_empty() {
                self.is_over = true;
                return Ok(Stop::Cycle);
            }
            if effort.meter.nodes() >= until {
                return Ok(Stop::Paused);
            }
            let from = self.hardest_vertex(effort)?;
            let arc = self.likeliest_arc(from, hint[from as usize], effort)?;
            self.decisions.push(Decision {
                changes: self.edges.trail.len(),
                from,
                arc: arc as u32,
            });
            self.edges.take(from, arc);
            self.is_over = self.fails(effort)?;
        }
    }

    /// After a pause, takes back every decision. What was ruled out before the first stays so.
    pub fn restart(&mut self) {
        if let Some(first) = self.decisions.first() {
            self.edges.undo_to(first.changes);
        }
        self.decisions.clear();
        self.failures.iter_mut().for_each(|failures| *failures = (*failures + 1.0) / 2.0);
    }

    fn fails(&mut self, effort: &mut Effort) -> Result<bool, Spent> {
        let short = self.edges.propagate(effort)?;
        Ok(short.map(|vertex| self.failures[vertex as usize] += 1.0).is_some())
    }

    /// A survey that prunes is repeated at once. One that does not must be earned by other work.
    fn falls_apart(&mut self, effort: &mut Effort) -> Result<bool, Spent> {
        if effort.meter.nodes() < self.survey_due {
            return Ok(false);
        }
        let Edges { graph, states, .. } = &self.edges;
        self.survey.make(graph, 0, |arc| states[arc] != State::Out, effort)?;
        if self.survey.allows_cycle() {
            self.survey_due = effort.meter.nodes() + 4 * u64::from(graph.order());
        }
        Ok(!self.survey.allows_cycle())
    }

    fn hardest_vertex(&self, effort: &mut Effort) -> Result<u32, Spent> {
        let (unfinished, vertices) = (self.edges.unfinished(), &self.edges.vertices);
        let mut best = (0.0, unfinished[0]);
        let mut offer = |vertex: u32| {
            let (state, failures) = (vertices[vertex as usize], self.failures[vertex as usize]);
            let hardness = failures / (state.open * state.needs) as f32;
            if state.needs > 0 && hardness > best.0 {
                best = (hardness, vertex);
            }
        };
        let looked_at = if unfinished.len() <= FEW || self.decisions.is_empty() {
            unfinished.iter().copied().for_each(offer);
            unfinished.len()
        } else {
            let latest = self.edges.trail.iter().rev().take(FEW / 2);
            latest.flat_map(|change| change.ends).for_each(&mut offer);
            FEW
        };
        effort.steps(looked_at as u64 / VERTICES_A_STEP)?;
        Ok(best.1)
    }

    fn likeliest_arc(
        &self,
        from: u32,
        hint: [u32; 2],
        effort: &mut Effort,
    ) -> Result<usize, Spent> {
        let Edges { graph, states, vertices, .. } = &self.edges;
        effort.examine(graph.degree(from))?;
        let twist = effort.dice.u32(..);
        let open = graph.arcs(from).filter(|&arc| states[arc] == State::Open);
        let best = open.min_by_key(|&arc| {
            let to = graph.target(arc);
            (!hint.contains(&to), vertices[to as usize].open, to ^ twist)
        });
        Ok(best.expect("an unfinished vertex has open edges"))
    }
}
