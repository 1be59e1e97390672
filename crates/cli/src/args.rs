//! Groups of flags that several verbs share.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum};
use tourlab_lab::input::{MAX_RUNS, parse_duration, parse_memory, parse_percent, parse_rise};
use tourlab_lab::project::Project;
use tourlab_lab::{Error, Result, SolverChoice, Suite, gate};
use tourlab_protocol::AUTO;
use tourlab_search::{Budget, MAX_THREADS};

use crate::one_case::CaseArgs;
use crate::terminal::say;

#[derive(Args)]
#[command(next_help_heading = "Solver")]
pub struct SolverArgs {
    /// NAME, NAME:key=value or exec:COMMAND; `tourlab solvers` lists them [default: auto]
    #[arg(long, value_name = "SPEC")]
    solver: Option<String>,
    /// The hybrid's weights of degree, reachability and penalty; alone, it implies hybrid
    #[arg(long, value_name = "A,B,C", allow_hyphen_values = true)]
    weights: Option<String>,
    /// Varies tie-breaks; with 0 they go in ascending order
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl SolverArgs {
    /// The spec, if one was given or implied.
    pub fn given(&self) -> Result<Option<String>> {
        let is_given = self.solver.is_some() || self.weights.is_some();
        Ok(Some(self.choice()?.spec).filter(|_| is_given))
    }

    pub fn choice(&self) -> Result<SolverChoice> {
        let choice = SolverChoice::new(self.solver.as_deref().unwrap_or(AUTO));
        match &self.weights {
            None => Ok(choice),
            Some(_) if choice.command().is_some() => {
                Err(Error::bad_input("an exec: solver takes no --weights"))
            }
            Some(weights) if choice.spec == AUTO => {
                Ok(SolverChoice::new(format!("hybrid:weights={weights}")))
            }
            Some(weights) => Ok(SolverChoice::new(format!("{}:weights={weights}", choice.spec))),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetArgs {
    /// Give up on a solve after this long, as in 100ms or 2s
    #[arg(long, value_name = "TIME", value_parser = parse_duration, allow_hyphen_values = true)]
    timeout: Option<Duration>,
    /// Give up on a solve after this many nodes
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    max_nodes: Option<u64>,
    /// The threads that a threaded solver may use [default: all cores; in a suite, its own; for a command, all]
    #[arg(long, value_name = "N", value_parser = one_to::<usize>(MAX_THREADS as u64), allow_hyphen_values = true)]
    threads: Option<usize>,
}

impl BudgetArgs {
    pub fn budget(&self) -> Budget {
        Budget { max_nodes: self.max_nodes, timeout: self.timeout }
    }

    /// Has each case go by the limits that are given, and by its own for the rest.
    pub fn amend(&self, suite: &mut Suite) {
        for case in &mut suite.cases {
            case.budget.max_nodes = self.max_nodes.or(case.budget.max_nodes);
            case.budget.timeout = self.timeout.or(case.budget.timeout);
            case.threads = self.threads_or(case.threads);
            case.has_set_threads |= self.threads.is_some();
        }
    }

    pub fn threads_or(&self, default: usize) -> usize {
        self.threads.unwrap_or(default)
    }

    pub fn threads(&self) -> usize {
        self.threads_or(
            std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
        )
    }
}

#[derive(Args, Default)]
#[command(next_help_heading = "Commands")]
pub struct CommandArgs {
    /// Files that stand in turn for {input} in a run: command; quote a glob; may be repeated
    #[arg(long = "input", value_name = "GLOB")]
    pub inputs: Vec<String>,
    /// Reads the output of a run: command, and exits 0 if it is right [default: both sides must print the same]
    #[arg(long, value_name = "COMMAND")]
    pub check: Option<String>,
    /// Runs before each run of a run: command, untimed
    #[arg(long, value_name = "COMMAND")]
    pub prepare: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Suite")]
pub struct SuiteArgs {
    /// A built-in suite or a TOML file; `tourlab solvers` lists the built-in ones; may be repeated [default: the project's inputs, or minimal]
    #[arg(long = "suite", value_name = "NAME|FILE", conflicts_with = "CaseArgs")]
    suites: Vec<String>,
    /// The suite to run if neither --suite nor --boards is given; `just bench` sets it
    #[arg(long, value_name = "NAME|FILE", hide = true)]
    default_suite: Option<String>,
    /// A CSV board set to run; with --suite, in place of the suite's cases
    #[arg(long, value_name = "SET.csv", conflicts_with = "CaseArgs")]
    boards: Option<PathBuf>,
    /// Only the cases whose ids match; may be repeated
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<String>,
    /// Leave out the cases whose ids match; may be repeated
    #[arg(long = "skip", value_name = "GLOB")]
    skipped: Vec<String>,
    /// Runs of each solver on each case, with seeds from 0
    #[arg(long, value_name = "N", value_parser = one_to::<u32>(MAX_RUNS.into()), allow_hyphen_values = true)]
    runs: Option<u32>,
    /// Give up on a run of a command once all its processes together hold this much, as in 4GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    #[command(flatten)]
    one_case: CaseArgs,
    #[command(flatten)]
    budget: BudgetArgs,
    #[command(flatten)]
    pub commands: CommandArgs,
}

/// Loads a suite, and says how the files that it names were read. Of many files, the later ones are
/// named only if there is a remark on them, which follows a semicolon.
fn load_suite(name: &str, problems: &[Box<dyn tourlab_lab::Problem>]) -> Result<Suite> {
    const MOST_PLAIN_READINGS: usize = 10;
    let suite = Suite::load(name, problems)?;
    let mut left_out = 0;
    for (number, reading) in problems.iter().flat_map(|it| it.take_readings()).enumerate() {
        if number < MOST_PLAIN_READINGS || reading.contains(';') {
            say(reading);
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        say(format_args!("The suite's other files ({left_out}) were read without a remark."));
    }
    Ok(suite)
}

impl SuiteArgs {
    /// Whether the flags name a suite or boards.
    pub fn names_cases(&self) -> bool {
        !self.suites.is_empty() || self.boards.is_some() || self.one_case.are_given()
    }

    /// The suite as the flags amend it. Any `solvers` replace its own.
    pub fn load(&self, solvers: &[String], project: &Project) -> Result<Suite> {
        self.load_for(&tourlab_problems::in_lab(), solvers, project)
    }

    /// Likewise, where `problems` are those of another processor.
    pub fn load_for(
        &self,
        problems: &[Box<dyn tourlab_lab::Problem>],
        solvers: &[String],
        project: &Project,
    ) -> Result<Suite> {
        let mut suites = Vec::new();
        if self.one_case.are_given() {
            let mut case = self.one_case.case(AUTO)?;
            case.budget = Budget::time(Duration::from_secs(1));
            suites.push(Suite::new(case.id.clone(), vec![case])?);
        }
        for name in &self.suites {
            let suite = load_suite(name, problems)?;
            suites.push(match &self.boards {
                Some(boards) => suite.with_table(boards, problems)?,
                None => suite,
            });
        }
        if let Some(boards) = self.boards.as_ref().filter(|_| suites.is_empty()) {
            suites.push(Suite::of_table(boards, problems)?);
        }
        let is_by_default = suites.is_empty();
        if is_by_default && solvers.is_empty() || solvers.iter().any(|it| project.takes_inputs(it))
        {
            suites.extend(project.suite_of_inputs()?);
        }
        let wants_suite = match solvers {
            [] => project.takes_suites(),
            _ => !solvers.iter().all(|spec| project.takes_inputs(spec)),
        };
        if is_by_default && wants_suite {
            let name = self.default_suite.clone().or(project.named_suite());
            suites.push(load_suite(name.as_deref().unwrap_or("minimal"), problems)?);
        }
        if !solvers.is_empty() {
            for suite in &mut suites {
                suite.choose_solvers(solvers.iter().map(SolverChoice::new).collect());
            }
        }
        let mut suite = Suite::merge(suites)?;
        suite.narrow(&self.cases, &self.skipped)?;
        if let Some(runs) = self.runs {
            suite.set_runs(runs);
        }
        self.budget.amend(&mut suite);
        for case in &mut suite.cases {
            case.memory_bytes = self.memory.or(case.memory_bytes);
        }
        Ok(suite)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Gate")]
pub struct GateArgs {
    /// The least change in time that counts as faster or slower
    #[arg(long, value_name = "PERCENT", default_value = "0.5%", value_parser = parse_percent, allow_hyphen_values = true)]
    threshold: f64,
    /// The least rise in peak memory that fails, if it is also over 16 KiB of heap or 1 MiB of a process
    #[arg(long, value_name = "PERCENT", default_value = "25%", value_parser = parse_rise, allow_hyphen_values = true)]
    heap_threshold: f64,
    /// Stop sampling undecided cases after this long [default: 8s to 60s, and 30s more for those that could still fail]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    max_time: Option<Duration>,
}

impl GateArgs {
    pub fn settings(&self) -> gate::Settings {
        let mut settings = gate::Settings::default();
        settings.thresholds =
            gate::Thresholds { time: self.threshold / 100.0, heap: self.heap_threshold };
        settings.max_time = self.max_time;
        settings
    }
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct RunArgs {
    /// The folder for the records and the report [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Take no counters and draw no flamegraphs
    #[arg(long)]
    pub no_profile: bool,
    /// Exit 3 if a comparison is inconclusive or could not be made, or if an answer refutes a case's expect
    #[arg(long)]
    pub strict: bool,
}

impl RunArgs {
    /// The gate's settings, less what `--no-profile` takes away.
    pub fn gate_settings(&self, gate: &GateArgs) -> gate::Settings {
        let mut settings = gate.settings();
        (settings.counters, settings.profiles) = (!self.no_profile, !self.no_profile);
        settings
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub fn one_to<T: TryFrom<u64>>(most: u64) -> RangedU64ValueParser<T> {
    RangedU64ValueParser::new().range(1..=most)
}
