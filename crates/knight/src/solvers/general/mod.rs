//! A complete solver for any move rules and any graph. It assumes no colours and no bound on degree.
//!
//! 1. `survey` and `ends` settle what parity, connectivity and cut vertices can.
//! 2. `circuit` turns the problem into one of a cycle through a plain graph.
//! 3. `walk` covers that with paths, `cover` closes them, and `merge` joins the cycles. This finds
//!    most tours in about linear time.
//! 4. `branch` searches over `edges`, in a few turns with `merge`. It also does the counting.
//! 5. `pieces` decides the rest: it splits the graph, and adds dynamic programming, clause learning and a
//!    beam search.
//!
//! A sequence of three or more turns has no plain graph, and goes to `sequence` after step 1.

mod branch;
pub(super) mod circuit;
mod cover;
mod cuts;
pub(super) mod edges;
pub(super) mod effort;
mod ends;
mod gadgets;
mod learn;
mod merge;
pub(super) mod model;
pub(super) mod narrow;
mod piece;
mod pieces;
mod sequence;
mod survey;
mod walk;

use tourlab_board::{Finish, Problem};
use tourlab_search::{Entry, Footprint, Run, SolverInfo};

use self::branch::{Search, Stop};
use self::circuit::Circuit;
use self::cover::Cover;
use self::edges::Edges;
use self::effort::{Effort, Spent};
use self::merge::Merged;
use self::model::Model;
use self::survey::Survey;
use crate::{Answer, Goal, Outcome, Reason, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("general", "any moves or graph: joins cycles, then branches on edges")
        .complete()
        .counts()
        .any_rules()
        .up_to(2048 * 2048)
        .node_unit("step"),
    build: |_| Ok(Box::new(General)),
};

/// The steps for each vertex that merging gets before the first search.
const HEAD_START: u64 = 64;

/// How often searching and merging take turns before it is worth preparing the heavier methods.
const QUICK_ROUNDS: usize = 3;

struct General;

/// What a search that ran to its end found.
pub(super) enum Found {
    Tour(Vec<u32>),
    /// It looked everywhere, and met this many tours.
    All(u64),
    /// Why there is no tour.
    Obstacle(String),
}

impl Found {
    /// The answer when the forced edges leave a vertex with fewer than two.
    pub fn left_short(circuit: &Circuit, vertex: u32) -> Self {
        Self::Obstacle(format!("the forced moves leave too few for {}", circuit.name(vertex)))
    }

    pub fn into_answer(self, model: &Model, goal: Goal) -> Answer {
        match (self, goal) {
            (Self::Tour(path), _) => Answer::Tour(model.indices(path)),
            (Self::All(tours), _) => Answer::after_exhausting(goal, tours),
            (Self::Obstacle(words), Goal::Find) => Answer::NoTour(Reason::Argued(words)),
            (Self::Obstacle(_), Goal::Count) => Answer::Count(0),
        }
    }
}

/// What is known before any search.
pub(super) enum Opening {
    Settled(Found),
    /// The vertices on which a tour could end.
    Ends(Vec<u32>),
}

impl Solver for General {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let Some(model) = Model::build(problem, run) else { return Outcome::unstarted() };
        // The stages allocate as they are reached, so there is no state yet.
        let frame_bytes = Some(Search::FRAME_BYTES);
        run.setup_done(Footprint { state_bytes: 0, table_bytes: model.bytes(), frame_bytes });
        let mut effort = Effort::new(run);
        let answer = match decide(&model, goal, &mut effort) {
            Ok(found) => found.into_answer(&model, goal),
            Err(Spent) => Answer::GaveUp(model.indices(effort.longest)),
        };
        Outcome::new(answer, effort.meter.nodes())
    }
}

pub(super) fn open(model: &Model, goal: Goal, effort: &mut Effort) -> Result<Opening, Spent> {
    effort.step()?;
    effort.longest.push(model.start);
    if model.has_blocked_fixed_edge() {
        return Ok(Opening::Settled(Found::Obstacle("a fixed edge has a blocked end".to_owned())));
    }
    if model.order() == 1 {
        return Ok(Opening::Settled(match (model.problem.finish(), goal) {
            (Finish::Closed, _) => Found::Obstacle("a closed tour needs a move".to_owned()),
            (_, Goal::Find) => Found::Tour(vec![model.start]),
            (_, Goal::Count) => Found::All(1),
        }));
    }
    let is_graph = model.problem.rules().graph().is_some();
    if is_graph && model.order() == 2 && model.problem.finish() == Finish::Closed {
        return Ok(Opening::Settled(Found::Obstacle("a cycle needs three vertices".to_owned())));
    }
    let mut survey = Survey::default();
    survey.make(model.union(), model.start, |_| true, effort)?;
    Ok(match ends::possible(model, &survey) {
        Ok(ends) => Opening::Ends(ends),
        Err(words) => Opening::Settled(Found::Obstacle(words)),
    })
}

fn decide(model: &Model, goal: Goal, effort: &mut Effort) -> Result<Found, Spent> {
    let ends = match open(model, goal, effort)? {
        Opening::Settled(found) => return Ok(found),
        Opening::Ends(ends) => ends,
    };
    if model.period() > 2 {
        return sequence::solve(model, &ends, goal, effort);
    }
    let circuit = Circuit::build(model, &ends, effort.run).ok_or(Spent)?;
    let mut cover = Cover::empty(circuit.graph());
    let found = find_cycle(&circuit, &mut cover, goal, effort);
    if found.is_err() {
        circuit.offer(&cover.links, effort);
    }
    found
}

fn find_cycle(
    circuit: &Circuit,
    cover: &mut Cover,
    goal: Goal,
    effort: &mut Effort,
) -> Result<Found, Spent> {
    walk::lay_paths(circuit, cover, effort)?;
    circuit.offer(&cover.links, effort);
    let mut steps = HEAD_START * u64::from(circuit.graph().order());
    if let Some(found) = merge(circuit, cover, if goal == Goal::Find { steps } else { 0 }, effort)?
        && (goal == Goal::Find || matches!(found, Found::Obstacle(_)))
    {
        return Ok(found);
    }
    let mut search = match Search::new(Edges::new(circuit.graph(), effort)?, effort)? {
        Ok(search) => search,
        Err(short) => return Ok(Found::left_short(circuit, short)),
    };
    if goal == Goal::Count {
        let mut tours = 0;
        while let Stop::Cycle = search.resume(u64::MAX, &cover.links, effort)? {
            tours += circuit.directions();
        }
        return Ok(Found::All(tours));
    }
    for _ in 0..QUICK_ROUNDS {
        match search.resume(steps, &cover.links, effort)? {
            Stop::Exhausted => return Ok(Found::All(0)),
            Stop::Cycle => return Ok(Found::Tour(circuit.path(&search.edges.links()))),
            Stop::Paused => {}
        }
        if let Some(found) = merge(circuit, cover, steps / 2, effort)? {
            return Ok(found);
        }
        search.restart();
        steps += steps / 2;
    }
    let cycle = pieces::decide(search.edges.remaining(effort)?, effort)?;
    Ok(cycle.map_or(Found::All(0), |links| Found::Tour(circuit.path(&links))))
}

fn merge(
    circuit: &Circuit,
    cover: &mut Cover,
    steps: u64,
    effort: &mut Effort,
) -> Result<Option<Found>, Spent> {
    Ok(match merge::merge(cover, steps, effort)? {
        Merged::Cycle => Some(Found::Tour(circuit.path(&cover.links))),
        Merged::Impossible(hole) => Some(Found::Obstacle(format!(
            "too many need the same few neighbours, so no choice of moves gives each a way in and \
             out; {} is left short",
            circuit.name(hole)
        ))),
        Merged::NotYet => {
            circuit.offer(&cover.links, effort);
            None
        }
    })
}
