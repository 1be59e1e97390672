//! Reads a clock until its budget ends, and solves nothing, so that the gate can time clocks.

use std::hint::black_box;
use std::time::Instant;

use tourlab_board::Problem;
use tourlab_knight::{Answer, Goal, Outcome, Solver};
use tourlab_search::{Entry, OptionInfo, Run, SolverInfo};

const SOURCE: OptionInfo = OptionInfo {
    key: "source",
    default: "raw",
    help: "raw, for clock_gettime(CLOCK_MONOTONIC_RAW), or std, for Instant::now()",
};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("study-clock", "reads a clock, and nothing else")
        .options(&[SOURCE])
        .node_unit("clock read")
        .ignores_seed(),
    build: |options| {
        Ok(Box::new(options.choice(&SOURCE, &[("raw", Clock::Raw), ("std", Clock::Standard)])?))
    },
};

/// So that it ends even without a budget.
const MOST_READS: u64 = 10_000_000;

#[derive(Clone, Copy)]
enum Clock {
    Raw,
    Standard,
}

impl Solver for Clock {
    fn solve(&self, _: &Problem, _: Goal, run: &Run) -> Outcome {
        let reads = match self {
            Self::Raw => read_often(run, tourlab_probe::clock::now_ns),
            Self::Standard => read_often(run, Instant::now),
        };
        Outcome::new(Answer::GaveUp(Vec::new()), reads)
    }
}

fn read_often<T>(run: &Run, read: impl Fn() -> T) -> u64 {
    let mut meter = run.meter();
    while meter.nodes() < MOST_READS && meter.tick() {
        black_box(read());
    }
    meter.nodes()
}
