//! The whole gate, on made-up solvers whose true ratio is known.

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tourlab_protocol::{Batch, Claim, Fields, Hello, Measure, Reply, Request, SolverCard};
use tourlab_records::{
    Basis, BuildInfo, Comparison, ComparisonRow, Schedule, Status, Stop, Verdict,
};

use super::{Contest, Settings};
use crate::driver::{Abilities, Turn};
use crate::executable::Executable;
use crate::fresh_copy::FreshCopy;
use crate::schedule::{Conversation, Machine};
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
    node_ns: f64,
    /// What each node of its second half takes on top.
    extra_late_ns: f64,
    /// The last of every so many solves of one process takes so many times as long on top.
    rare_cost: (u64, f64),
    /// Whether it is a command, which can neither pause nor tell its nodes.
    is_command: bool,
    is_parallel: bool,
    /// How many times as long it takes while its rival is running too.
    slowing_by_rival: f64,
    /// Likewise if its process is started after its rival's.
    slowing_if_second: f64,
}

const SHORT: Search = Search {
    nodes: 100,
    node_ns: 10.0,
    extra_late_ns: 0.0,
    rare_cost: (1, 0.0),
    is_command: false,
    is_parallel: false,
    slowing_by_rival: 1.0,
    slowing_if_second: 1.0,
};
const LONG: Search = Search { nodes: 20_000_000, ..SHORT };
const COMMAND: Search = Search { is_command: true, ..LONG };

impl Search {
    /// The time from its start until it has placed `nodes`.
    fn time_ns(&self, nodes: u64) -> f64 {
        nodes as f64 * self.node_ns
            + nodes.saturating_sub(self.nodes / 2) as f64 * self.extra_late_ns
    }
}

/// A machine whose clock moves only as its solvers work.
struct MadeUp {
    searches: Sides<Search>,
    /// Every batch is longer or shorter at random, by up to this share.
    noise: f64,
    rng: Mutex<fastrand::Rng>,
    now_ns: AtomicU64,
    starts: AtomicU64,
}

struct MadeUpSession<'a> {
    search: Search,
    machine: &'a MadeUp,
    solves: u64,
    /// Whether it was the second of its pair to start, once it has started.
    is_second: Option<bool>,
}

impl Machine for MadeUp {
    fn open<'a>(
        &'a self,
        solver: &'a Contender,
        _: &'a [usize],
        _: Option<&'a FreshCopy>,
    ) -> Box<dyn Conversation + 'a> {
        let search = if solver.label() == "it:old" { self.searches.old } else { self.searches.new };
        Box::new(MadeUpSession { search, machine: self, solves: 0, is_second: None })
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.now_ns.load(Relaxed))
    }
}

impl Conversation for MadeUpSession<'_> {
    fn abilities(&self, _: &Case) -> Result<Abilities> {
        let is_worker = !self.search.is_command;
        Ok(Abilities {
            can_pause: is_worker,
            can_overlap: true,
            stays_running: is_worker,
            ..Abilities::default()
        })
    }

    fn start(&mut self) {
        self.is_second.get_or_insert_with(|| self.machine.starts.fetch_add(1, Relaxed) % 2 == 1);
    }

    fn take_turn(&mut self, _: &Case, request: &Request) -> Result<Turn> {
        let (search, budget) = (self.search, request.budget());
        let nodes = search.nodes.min(budget.max_nodes.unwrap_or(u64::MAX));
        let solves = match request.measure {
            Some(Measure::Batch { solves, .. }) => solves,
            _ => 1,
        };
        let (period, cost) = search.rare_cost;
        let rare_solves = (self.solves + solves) / period - self.solves / period;
        self.solves += solves;
        // Only a side that shares its core is given a longer timeout.
        let slowing = if budget.timeout > Some(TIMEOUT) { search.slowing_by_rival } else { 1.0 };
        let slowing =
            if self.is_second == Some(true) { slowing * search.slowing_if_second } else { slowing };
        let luck = 1.0 + self.machine.noise * (2.0 * self.machine.rng.lock().unwrap().f64() - 1.0);
        let time_ns =
            (search.time_ns(nodes) * (solves as f64 + rare_solves as f64 * cost) * slowing * luck)
                as u64;
        self.machine.now_ns.fetch_add(time_ns, Relaxed);

        let reply = Reply {
            nodes: Some(nodes).filter(|_| !search.is_command),
            batch: Some(Batch { solves, nodes: solves * nodes, time_ns }),
            ..Reply::new(Claim::Count)
        };
        let stopped = (nodes < search.nodes).then_some(Stop::Nodes);
        let status = if stopped.is_some() { Status::GaveUp } else { Status::Count };
        let is_parallel = search.is_parallel;
        Ok(Turn::Done(Box::new(Trial {
            status,
            stopped,
            reply: Some(reply),
            is_parallel,
            ..Trial::default()
        })))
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
        executable: Executable::at("made-up".as_ref()),
        arguments: Vec::new(),
        hello: Hello { protocol: 1, compiler, flags, solvers: vec![card], variants },
        emulated_by: None,
        cached: None,
    }
}

const TIMEOUT: Duration = Duration::from_secs(60);

/// The gate's comparison within `max_time`, on so many `cases` with a budget of 50 million nodes.
fn compare_within(
    max_time: Option<Duration>,
    cases: usize,
    noise: f64,
    searches: Sides<Search>,
) -> Comparison {
    let cases = (0..cases).map(|number| {
        let mut case = Case::new(number.to_string(), MadeUpTask);
        (case.budget.max_nodes, case.budget.timeout) = (Some(50_000_000), Some(TIMEOUT));
        case
    });
    let suite = Suite::new("made-up", cases.collect()).unwrap();
    let worker = Build::of_worker(worker(), BuildInfo::default(), None);
    let [old_side, new_side] =
        ["it:old", "it:new"].map(|spec| Contender::unchecked(&worker, SolverChoice::new(spec)));
    let machine = MadeUp {
        searches,
        noise,
        rng: fastrand::Rng::with_seed(1).into(),
        now_ns: 0.into(),
        starts: 0.into(),
    };
    let mut contest = Contest::of_solvers(old_side, new_side);
    contest.machine = &machine;
    let settings = Settings { counters: false, profiles: false, max_time, ..Settings::default() };
    contest.run(&suite, &settings, &[], &()).unwrap().comparison
}

/// Likewise after one look.
fn compare_on(cases: usize, noise: f64, old: Search, new: Search) -> Comparison {
    compare_within(Some(Duration::ZERO), cases, noise, Sides { old, new })
}

/// The row of one case in the usual time.
fn row_of(noise: f64, old: Search, new: Search) -> ComparisonRow {
    compare_within(None, 1, noise, Sides { old, new }).rows.remove(0)
}

#[track_caller]
fn assert_finds(old: Search, new: Search, basis: Basis, ratio: f64) -> ComparisonRow {
    let row = row_of(0.0, old, new);
    assert_eq!(row.basis, basis);
    assert!((row.ratio.unwrap() / ratio - 1.0).abs() < 1e-3, "{row:?}");
    let old_ns = old.time_ns(old.nodes.min(50_000_000));
    assert!((row.old_time_ns.unwrap() / old_ns - 1.0).abs() < 1e-3, "{row:?}");
    row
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
fn a_slowdown_late_in_a_long_search_counts_in_full() {
    assert_finds(LONG, Search { extra_late_ns: 2.0, ..LONG }, Basis::Solve, 1.1);
}

#[test]
fn a_cost_that_comes_with_every_thousandth_call_is_part_of_the_mean() {
    let usual = Search { nodes: 5000, ..SHORT };
    assert_finds(usual, Search { rare_cost: (1000, 500.0), ..usual }, Basis::Solve, 1.5);
}

#[test]
fn commands_share_a_core_unless_one_is_parallel_or_sharing_distorts_them() {
    let schedule =
        |old, new| assert_finds(old, Search { node_ns: 11.0, ..new }, Basis::Solve, 1.1).schedule;
    assert_eq!(schedule(COMMAND, COMMAND), Schedule::SharedCore);
    assert_eq!(schedule(Search { is_parallel: true, ..COMMAND }, COMMAND), Schedule::AllCores);
    assert_eq!(schedule(Search { slowing_by_rival: 1.4, ..COMMAND }, COMMAND), Schedule::LongTurns);
}

#[test]
fn neither_side_gains_by_being_started_first() {
    let command = Search { slowing_if_second: 1.1, ..COMMAND };
    let row = row_of(0.0, command, command);
    assert!((row.ratio.unwrap() - 1.0).abs() < 0.005, "{row:?}");
}

#[test]
fn a_command_that_noise_keeps_from_a_bound_is_open_after_its_overtime() {
    let row = row_of(0.9, COMMAND, COMMAND);
    assert_eq!((row.verdict, row.open), (Verdict::Inconclusive, true));
    assert!(row.pairs > 100, "{row:?}");
    assert!(!row_of(0.1, COMMAND, COMMAND).open);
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
    let searches = Sides { old: SHORT, new: Search { node_ns: 10.3, ..SHORT } };
    let comparison = compare_within(None, 40, 0.1, searches);
    assert!(comparison.rows.iter().all(|row| row.verdict == Verdict::Inconclusive));
    assert_eq!(comparison.solvers[0].verdict, Verdict::Slower);
    let [regression] = &comparison.regressions[..] else { panic!("{:?}", comparison.regressions) };
    assert!(regression.ends_with("in the mean of 40 cases"), "{regression}");
    assert_eq!(compare_on(40, 0.1, SHORT, SHORT).regressions, [""; 0]);
}
