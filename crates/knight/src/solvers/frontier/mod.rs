//! Dynamic programming, for boards and graphs that are narrow.
//!
//! To count, it sweeps the vertices in a good `order`. All that matters of the swept ones is how
//! their paths end on the frontier, so partial tours that agree there are counted as one state
//! (`count`). A count that proves long begins again, in an order that `anneal` has improved.
//!
//! To find a tour, it uses the tables of [`narrow`], along that sweep or over a tree decomposition.

mod anneal;
mod count;
mod cut;
mod expand;
mod layer;
mod mirror;
pub(super) mod order;
pub(super) mod step;

use tourlab_board::Problem;
use tourlab_search::{Entry, Footprint, OptionInfo, Run, Settings, SolverInfo};

use self::count::{Halt, Sweep};
use self::order::Order;
use super::general::circuit::Circuit;
use super::general::edges::Edges;
use super::general::effort::{Effort, Spent};
use super::general::model::Model;
use super::general::narrow::{self, Decided, Narrow};
use super::general::{Found, Opening, open};
use crate::adjacency::Adjacency;
use crate::{Answer, Beyond, Goal, Outcome, Solver};

const MEMORY: OptionInfo =
    OptionInfo { key: "memory", default: "3800", help: "the most MiB that its states may take" };

/// A tree's branches are joined state by state, in time that is the product of their tables' sizes.
/// So it is quicker than a sweep only if it is this much narrower.
const LEAD_OF_A_TREE: usize = 3;

/// Some tens of milliseconds of sweeping.
const STATES_OF_A_SHORT_COUNT: usize = 1 << 19;

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("frontier", "dynamic programming over narrow boards and graphs")
        .options(&[MEMORY])
        .for_counting()
        .threaded()
        .ignores_seed()
        .any_rules()
        .up_to(1 << 20)
        .node_unit("state"),
    build: |options| Ok(Box::new(Frontier { mebibytes: options.get(&MEMORY)? })),
};

struct Frontier {
    mebibytes: u32,
}

/// Why there is no [`Found`].
enum Failure {
    Spent,
    Beyond(Beyond),
}

impl From<Spent> for Failure {
    fn from(_: Spent) -> Self {
        Self::Spent
    }
}

fn limit(words: String) -> Failure {
    Failure::Beyond(Beyond::Limit(words))
}

impl Solver for Frontier {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        let Some(model) = Model::build(problem, run) else { return Outcome::unstarted() };
        run.setup_done(Footprint { table_bytes: model.bytes(), ..Footprint::default() });
        let (mut effort, mut other_nodes) = (Effort::new(run), 0);
        let found = self.decide(&model, goal, &mut effort, &mut other_nodes);
        let nodes = effort.meter.nodes() + other_nodes;
        let gave_up = Outcome::new(Answer::GaveUp(model.indices(effort.longest)), nodes);
        match found {
            Ok(found) => Outcome::new(found.into_answer(&model, goal), nodes),
            Err(Failure::Spent) => gave_up,
            Err(Failure::Beyond(beyond)) => Outcome { beyond: Some(beyond.into()), ..gave_up },
        }
    }
}

impl Frontier {
    fn decide(
        &self,
        model: &Model,
        goal: Goal,
        effort: &mut Effort,
        other_nodes: &mut u64,
    ) -> Result<Found, Failure> {
        let ends = match open(model, goal, effort)? {
            Opening::Settled(found) => return Ok(found),
            Opening::Ends(ends) => ends,
        };
        if model.period() > 2 {
            return Err(limit("frontier takes no sequence of three or more turns".to_owned()));
        }
        let circuit = Circuit::build(model, &ends, effort.run).ok_or(Spent)?;
        let mut edges = Edges::new(circuit.graph(), effort)?;
        let images = match goal {
            Goal::Find => 1,
            Goal::Count => mirror::keep_distinct_first_moves(model, &mut edges),
        };
        if let Some(short) = edges.propagate(effort)? {
            return Ok(Found::left_short(&circuit, short));
        }
        let graph = edges.remaining(effort)?;
        match goal {
            Goal::Find => self.find(&circuit, &graph, effort),
            Goal::Count => self.count(&circuit, &graph, images, effort, other_nodes),
        }
    }

    fn find(
        &self,
        circuit: &Circuit,
        graph: &Adjacency,
        effort: &mut Effort,
    ) -> Result<Found, Failure> {
        let Some(mut tables) = self.tables(circuit, graph, effort)? else {
            let widest = narrow::WIDEST;
            return Err(limit(format!(
                "frontier found no decomposition of width {widest} or less"
            )));
        };
        match tables.resume(u64::MAX, effort)? {
            Decided::Cycle(links) => Ok(Found::Tour(circuit.path(&links))),
            Decided::NoCycle => Ok(Found::All(0)),
            Decided::TooLarge => Err(self.out_of_memory("")),
            Decided::Paused => Err(Failure::Spent),
        }
    }

    fn tables<'a>(
        &self,
        circuit: &Circuit,
        graph: &'a Adjacency,
        effort: &mut Effort,
    ) -> Result<Option<Narrow<'a>>, Spent> {
        let sweep = order::best(circuit, graph).filter(|it| it.width as usize <= narrow::WIDEST);
        let Some(sweep) = sweep else {
            return Narrow::new(graph, narrow::WIDEST, self.bytes(), effort);
        };
        let widest_tree = (sweep.width as usize).saturating_sub(LEAD_OF_A_TREE);
        match Narrow::new(graph, widest_tree, self.bytes(), effort)? {
            None => Narrow::in_order(graph, sweep.vertices, self.bytes(), effort).map(Some),
            tree => Ok(tree),
        }
    }

    /// Each tour that is left in `graph` stands for so many mirror `images`.
    fn count(
        &self,
        circuit: &Circuit,
        graph: &Adjacency,
        images: u32,
        effort: &mut Effort,
        other_nodes: &mut u64,
    ) -> Result<Found, Failure> {
        let Some(order) = order::best(circuit, graph) else {
            let widest = order::WIDEST;
            return Err(limit(format!("frontier found no sweep of width {widest} or less")));
        };
        let sweep = Sweep::new(graph, effort.run, self.bytes());
        let cycles = count_cycles(&sweep, graph, order, effort);
        *other_nodes = sweep.shared_nodes();
        let too_many = || limit("there are 2^128 tours or more, which is too many to count".into());
        match cycles {
            Ok(cycles) => {
                let tours_a_cycle = u128::from(circuit.directions()) * u128::from(images);
                let tours = cycles.checked_mul(tours_a_cycle).ok_or_else(too_many)?;
                let fitting =
                    u64::try_from(tours).map_err(|_| Failure::Beyond(Beyond::Count(tours)));
                fitting.map(Found::All)
            }
            Err(Halt::Budget | Halt::Long) => Err(Failure::Spent),
            Err(Halt::Overflow) => Err(too_many()),
            Err(Halt::Memory { swept, states }) => Err(self.out_of_memory(&format!(
                " at step {swept} of {}, with {states} states",
                graph.order() - 1
            ))),
            Err(Halt::Forecast { swept, bytes }) => Err(self.out_of_memory(&format!(
                " at step {swept} of {}, where it expects to need roughly {:.0} MiB",
                graph.order() - 1,
                bytes / f64::from(1 << 20)
            ))),
        }
    }

    fn bytes(&self) -> usize {
        (self.mebibytes as usize) << 20
    }

    fn out_of_memory(&self, when: &str) -> Failure {
        limit(format!(
            "frontier would outgrow its {} MiB{when}; frontier:memory=MIB allows more, if the machine and any ulimit do",
            self.mebibytes
        ))
    }
}

/// Most counts are over before a better order could repay the search for it, so they go without.
fn count_cycles(
    sweep: &Sweep,
    graph: &Adjacency,
    order: Order,
    effort: &mut Effort,
) -> Result<u128, Halt> {
    match sweep.count(&order, STATES_OF_A_SHORT_COUNT, &mut effort.meter) {
        Err(Halt::Long | Halt::Memory { .. } | Halt::Forecast { .. }) => {
            let order = anneal::improve(graph, order, effort).map_err(|Spent| Halt::Budget)?;
            sweep.count(&order, usize::MAX, &mut effort.meter)
        }
        counted => counted,
    }
}

/// Whether `frontier` can sweep a problem. Where it can, it counts all but the smallest sooner than
/// a solver that walks every tour.
pub fn suits_frontier(problem: &Problem) -> bool {
    if problem.size().area() > ENTRY.info.max_size {
        return false;
    }
    let run = Run::new(Settings::default());
    let Some(model) = Model::build(problem, &run) else { return false };
    if model.period() > 2 || model.order() < 2 || model.has_blocked_fixed_edge() {
        return false;
    }
    let circuit = Circuit::build(&model, &model.ends(), &run);
    circuit.is_some_and(|circuit| order::exists(&circuit, circuit.graph()))
}
