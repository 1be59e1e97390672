//! A complete solver for any move rules and any graph. It assumes no colours and no bound on degree.
//!
//! 1. `survey` and `ends` settle what parity, connectivity and cut vertices can.
//! 2. `circuit` turns the problem into one of a cycle through a plain graph.
//! 3. `walk` covers that with paths, `cover` closes them, and `merge` joins the cycles. This finds
//!    most tours in about linear time.
//! 4. `branch` decides the rest, over `edges`. It takes turns with `merge`, each longer than the last.
//!
//! A sequence of three or more turns has no plain graph, and goes to `sequence` after step 1.

mod branch;
mod circuit;
mod cover;
mod edges;
mod effort;
mod ends;
mod merge;
mod model;
mod sequence;
mod survey;
mod walk;

use fastrand::Rng;
use tourlab_board::{Finish, Problem};
use tourlab_search::{Entry, Footprint, Run, SolverInfo};

use self::branch::{Search, Stop};
use self::circuit::Circuit;
use self::cover::{Cover, Repair};
use self::edges::Edges;
use self::effort::{Effort, Spent};
use self::merge::Cycles;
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

struct General;

/// What a search that ran to its end found.
enum Found {
    Tour(Vec<u32>),
    /// It looked everywhere, and met this many tours.
    All(u64),
    /// Why there is no tour.
    Obstacle(String),
}

impl Solver for General {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let Some(model) = Model::build(problem, run) else { return Outcome::unstarted() };
        // The stages allocate as they are reached, so there is no state yet.
        let frame_bytes = Some(Search::FRAME_BYTES);
        run.setup_done(Footprint { state_bytes: 0, table_bytes: model.bytes(), frame_bytes });
        let dice = Rng::with_seed(run.seed());
        let mut effort = Effort { run, meter: run.meter(), dice, longest: Vec::new() };
        let answer = match (decide(&model, goal, &mut effort), goal) {
            (Err(Spent), _) => Answer::GaveUp(model.indices(effort.longest)),
            (Ok(Found::Tour(path)), _) => Answer::Tour(model.indices(path)),
            (Ok(Found::All(tours)), _) => Answer::after_exhausting(goal, tours),
            (Ok(Found::Obstacle(words)), Goal::Find) => Answer::NoTour(Reason::Argued(words)),
            (Ok(Found::Obstacle(_)), Goal::Count) => Answer::Count(0),
        };
        Outcome::new(answer, effort.meter.nodes())
    }
}

fn decide(model: &Model, goal: Goal, effort: &mut Effort) -> Result<Found, Spent> {
    effort.step()?;
    effort.longest.push(model.start);
    if model.order() == 1 {
        return Ok(match (model.problem.finish(), goal) {
            (Finish::Closed, _) => Found::Obstacle("a closed tour needs a move".to_owned()),
            (_, Goal::Find) => Found::Tour(vec![model.start]),
            (_, Goal::Count) => Found::All(1),
        });
    }
    let mut survey = Survey::default();
    survey.make(model.union(), model.start, |_| true, effort)?;
    let ends = match ends::possible(model, &survey) {
        Ok(ends) => ends,
        Err(words) => return Ok(Found::Obstacle(words)),
    };
    drop(survey);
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
        Err(short) => {
            let place = circuit.name(short);
            return Ok(Found::Obstacle(format!("the forced moves leave too few for {place}")));
        }
    };
    let mut tours = 0;
    loop {
        match search.resume(steps, &cover.links, effort)? {
            Stop::Exhausted => return Ok(Found::All(tours)),
            Stop::Cycle if goal == Goal::Count => tours += circuit.directions(),
            Stop::Cycle => return Ok(Found::Tour(circuit.path(&search.edges.links()))),
            Stop::Paused if goal == Goal::Count => {}
            Stop::Paused => {
                if let Some(found) = merge(circuit, cover, steps / 2, effort)? {
                    return Ok(found);
                }
                search.restart();
                steps += steps / 2;
            }
        }
    }
}

/// Completes the cover, and works on joining its cycles for about `steps`.
fn merge(
    circuit: &Circuit,
    cover: &mut Cover,
    steps: u64,
    effort: &mut Effort,
) -> Result<Option<Found>, Spent> {
    let until = effort.meter.nodes() + steps;
    loop {
        match cover.complete(effort)? {
            Repair::Done => break,
            Repair::Failed if effort.meter.nodes() < until => {}
            Repair::Failed => return Ok(None),
            Repair::Impossible(hole) => {
                return Ok(Some(Found::Obstacle(format!(
                    "too many need the same few neighbours, so no choice of moves gives each a way \
                     in and out; {} is left short",
                    circuit.name(hole)
                ))));
            }
        }
    }
    let (mut cycles, mut spare) = (Cycles::default(), Cycles::default());
    cycles.join(cover, effort)?;
    while cycles.count > 1 && effort.meter.nodes() < until {
        cycles.shake(&mut spare, cover, effort)?;
    }
    if cycles.count == 1 {
        return Ok(Some(Found::Tour(circuit.path(&cover.links))));
    }
    circuit.offer(&cover.links, effort);
    Ok(None)
}
