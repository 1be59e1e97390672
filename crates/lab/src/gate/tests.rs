//! The whole gate, on made-up solvers whose true ratio is known.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tourlab_protocol::{Batch, Claim, Fields, Hello, Measure, Pace, Reply, Request, SolverCard};
use tourlab_records::{Basis, BuildInfo, Comparison, Status, Stop, Verdict};

use super::sessions::{Conversation, Sessions};
use super::{Contest, Settings};
use crate::fresh_copy::FreshCopy;
use crate::session::Turn;
use crate::sides::Sides;
use crate::{
    Answer, Build, Case, Contender, Flaw, Result, SolverChoice, Suite, Task, Trial, Worker,
};

#[derive(Debug)]
struct MadeUpTask;

impl Task for MadeUpTask {
    fn problem(&self) -> &'static str {
        "made-up"
    }

    fn instance(&self) -> serde_json::Result<Fields> {
        Ok(Fields::default())
    }

    fn size(&self) -> usize {
        8
    }

    fn check(&self, _: Claim, _: &[u8]) -> Result<Answer, Flaw> {
        Ok(Answer::default())
    }
}

/// A search whose nodes take 10 ns each, unless a test says otherwise.
#[derive(Clone, Copy)]
struct Search {
    nodes: u64,
    setup_ns: f64,
    node_ns: f64,
    /// What each node of its second half takes on top.
    extra_late_ns: f64,
}

const SHORT: Search = Search { nodes: 100, setup_ns: 0.0, node_ns: 10.0, extra_late_ns: 0.0 };
const LONG: Search = Search { nodes: 20_000_000, ..SHORT };

impl Search {
    /// The time from its start until it has placed `nodes`.
    fn time_ns(&self, nodes: u64) -> f64 {
        let late = nodes.saturating_sub(self.nodes / 2);
        self.setup_ns + nodes as f64 * self.node_ns + late as f64 * self.extra_late_ns
    }
}

struct MadeUp {
    searches: Sides<Search>,
    /// Every step is longer or shorter at random, by up to this share.
    noise: f64,
    rng: Mutex<fastrand::Rng>,
}

struct MadeUpSession<'a> {
    search: Search,
    world: &'a MadeUp,
    /// The turns that are left of the present request.
    turns: VecDeque<Turn>,
}

impl Sessions for MadeUp {
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        _: &'a [usize],
        _: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a> {
        let search = if solver.label() == "it:old" { self.searches.old } else { self.searches.new };
        Box::new(MadeUpSession { search, world: self, turns: VecDeque::new() })
    }
}

impl MadeUpSession<'_> {
    /// Works out all the pauses of `request`, and the reply that ends it.
    fn begin(&mut self, request: &Request) {
        let search = self.search;
        let nodes = search.nodes.min(request.budget().max_nodes.unwrap_or(u64::MAX));
        let (solves, pace) = match request.measure {
            Some(Measure::Batch { solves, pace, .. }) => (solves, pace),
            _ => (1, None),
        };
        let between_pauses = match pace {
            Some(Pace::Solves(solves)) => solves.get() * nodes,
            Some(Pace::Nodes(nodes)) => nodes.get(),
            None => solves * nodes,
        };
        let clock = |placed: u64| {
            let begun =
                if placed.is_multiple_of(nodes) { 0.0 } else { search.time_ns(placed % nodes) };
            (placed / nodes) as f64 * search.time_ns(nodes) + begun
        };

        let mut time_ns = 0;
        for from in (0..solves * nodes).step_by(between_pauses as usize) {
            let to = (from + between_pauses).min(solves * nodes);
            let luck = 1.0 + self.world.noise * (2.0 * self.world.rng.lock().unwrap().f64() - 1.0);
            let step_ns = ((clock(to) - clock(from)) * luck) as u64;
            time_ns += step_ns;
            self.turns.push_back(Turn::Paused { step_ns });
        }
        // The last step ends in the reply, and not in a pause.
        self.turns.pop_back();
        let reply = Reply {
            nodes: Some(nodes),
            setup_ns: Some(search.setup_ns as u64),
            batch: Some(Batch { solves, nodes: solves * nodes, time_ns }),
            ..Reply::new(Claim::Count)
        };
        let stopped = (nodes < search.nodes).then_some(Stop::Nodes);
        let status = if stopped.is_some() { Status::GaveUp } else { Status::Count };
        let trial = Trial { status, stopped, reply: Some(reply), ..Trial::default() };
        self.turns.push_back(Turn::Done(Box::new(trial)));
    }
}

impl Conversation for MadeUpSession<'_> {
    fn run(&mut self, case: &Case, request: Request) -> Result<Trial> {
        loop {
            if let Turn::Done(trial) = self.take_turn(case, &request)? {
                return Ok(*trial);
            }
        }
    }

    fn take_turn(&mut self, _: &Case, request: &Request) -> Result<Turn> {
        if self.turns.is_empty() {
            self.begin(request);
        }
        Ok(self.turns.pop_front().unwrap())
    }
}

/// A worker that has one solver, which ignores its seed. It is never started.
fn worker() -> Worker {
    let card = SolverCard {
        problem: "made-up".to_owned(),
        name: "it".to_owned(),
        counts: true,
        for_counting: false,
        complete: true,
        threaded: false,
        seeded: false,
        any_rules: false,
        max_size: usize::MAX,
    };
    let (compiler, flags, variants) = Default::default();
    Worker {
        program: "made-up".into(),
        arguments: Vec::new(),
        hello: Hello { protocol: 1, compiler, flags, solvers: vec![card], variants },
        build_id: None,
        linkable: Err(String::new()),
        emulated_by: None,
        cached: None,
    }
}

/// The gate's comparison after one look, on so many `cases` with a budget of 50 million nodes.
fn compare_on(cases: usize, noise: f64, old: Search, new: Search) -> Comparison {
    let cases = (0..cases).map(|number| {
        let mut case = Case::new(number.to_string(), MadeUpTask);
        case.budget.max_nodes = Some(50_000_000);
        case
    });
    let suite = Suite::new("made-up", cases.collect()).unwrap();
    let worker = Build::of_worker(worker(), BuildInfo::default(), None);
    let [old_side, new_side] =
        ["it:old", "it:new"].map(|spec| Contender::unchecked(&worker, SolverChoice::new(spec)));
    let world =
        MadeUp { searches: Sides { old, new }, noise, rng: fastrand::Rng::with_seed(1).into() };
    let mut contest = Contest::of_solvers(old_side, new_side);
    contest.sessions = &world;
    let max_time = Some(Duration::ZERO);
    let settings = Settings { counters: false, profiles: false, max_time, ..Settings::default() };
    contest.run(&suite, &settings, &()).unwrap().comparison
}

#[track_caller]
fn assert_finds(old: Search, new: Search, basis: Basis, ratio: f64) {
    let row = compare_on(1, 0.0, old, new).rows.remove(0);
    assert_eq!(row.basis, basis);
    assert!((row.ratio.unwrap() / ratio - 1.0).abs() < 1e-3, "{row:?}");
    let old_ns = old.time_ns(old.nodes.min(50_000_000));
    assert!((row.old_time_ns.unwrap() / old_ns - 1.0).abs() < 1e-3, "{row:?}");
}

#[test]
fn a_batch_of_short_solves_is_scaled_to_one() {
    assert_finds(SHORT, Search { node_ns: 11.0, ..SHORT }, Basis::Solve, 1.1);
}

#[test]
fn sides_that_lie_far_apart_get_batches_of_their_own_and_still_the_right_ratio() {
    assert_finds(SHORT, Search { nodes: 10_000, ..SHORT }, Basis::Solve, 100.0);
}

#[test]
fn a_sample_is_scaled_up_without_its_set_up() {
    // A millisecond more of set-up is a fifth of a sample, and a two-hundredth of the solve.
    assert_finds(LONG, Search { setup_ns: 1e6, ..LONG }, Basis::Sample, 1.005);
    assert_finds(LONG, Search { node_ns: 12.0, ..LONG }, Basis::Sample, 1.2);
}

#[test]
fn a_slowdown_that_no_sample_reaches_is_found_by_timing_whole_solves() {
    assert_finds(LONG, Search { extra_late_ns: 10.0, ..LONG }, Basis::Solve, 1.5);
}

#[test]
fn searches_that_never_finish_compare_by_their_speed_per_node() {
    let endless = Search { nodes: u64::MAX, ..SHORT };
    assert_finds(endless, Search { node_ns: 5.0, ..endless }, Basis::Budget, 0.5);
}

#[test]
fn a_side_that_finishes_alone_gives_a_bound_if_its_lead_is_clear() {
    let endless = Search { nodes: u64::MAX, ..SHORT };
    let bounds = |old, new| {
        let comparison = compare_on(1, 0.0, old, new);
        let row = &comparison.rows[0];
        (row.verdict, row.low, row.high, comparison.solvers[0].regressed)
    };
    assert_eq!(bounds(endless, LONG), (Verdict::Faster, None, Some(0.4), false));
    assert_eq!(bounds(LONG, endless), (Verdict::Slower, Some(2.5), None, true));
    let nearly_endless = Search { nodes: 40_000_000, ..SHORT };
    assert_eq!(bounds(endless, nearly_endless), (Verdict::Inconclusive, None, None, false));
}

#[test]
fn a_solver_whose_mean_is_slower_fails_though_no_case_does() {
    let comparison = compare_on(40, 0.5, SHORT, Search { node_ns: 10.5, ..SHORT });
    assert!(comparison.rows.iter().all(|row| row.verdict == Verdict::Inconclusive));
    assert_eq!(comparison.solvers[0].verdict, Verdict::Slower);
    let [regression] = &comparison.regressions[..] else { panic!("{:?}", comparison.regressions) };
    assert!(regression.ends_with("in the mean of 40 cases"), "{regression}");
    assert_eq!(compare_on(40, 0.5, SHORT, SHORT).regressions, [""; 0]);
}
