//! What the processor and the allocator saw.

use serde::{Deserialize, Serialize};

use crate::words;

words! {
    /// Where a counter's value came from.
    #[derive(Default)]
    Source {
        /// The processor's own counters.
        Hardware = "hardware",
        /// The kernel.
        Software = "software",
        /// Callgrind: the program's code on a modelled cache and branch predictor.
        Simulated = "simulated",
        /// Nowhere. The value is empty.
        #[default]
        Unavailable = "unavailable",
    }
}

/// A row of `counters.csv`: one event, for one solve's search without its set-up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CounterRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// `cycles`, `instructions`, `branches`, `branch-misses`, `cache-misses`, `l1d-accesses`,
    /// `l1d-misses`, `llc-accesses`, `llc-misses`, or a software event. Among those are
    /// [`ESTIMATED_CYCLES`](Self::ESTIMATED_CYCLES) and [`ESTIMATED_IPC`](Self::ESTIMATED_IPC).
    pub event: String,
    /// The count for one solve of `nodes` nodes; over a batch, the mean.
    pub value: Option<f64>,
    /// Where it came from.
    pub source: Source,
    /// The nodes that were counted over. A simulation stops at a million.
    pub nodes: Option<u64>,
    /// `value` over `nodes`.
    pub per_node: Option<f64>,
    /// The cache model of a simulation. An event has one row for each model.
    pub model: String,
    /// What the event really counts here, such as its cache level.
    pub meaning: String,
    /// Whether the counter ran part of the time and its value was scaled up.
    pub scaled: bool,
    /// Why it is unavailable, and how to get it.
    pub advice: String,
    /// Whose machine code was counted: `x86_64` or `aarch64`. Where it is empty, the host's.
    pub architecture: String,
    /// If a simulation stopped before the program did, the instructions that `value` covers.
    pub first_instructions: Option<u64>,
}

impl CounterRow {
    /// The event that stands in for cycles without a PMU: the time, multiplied by the clock rate.
    pub const ESTIMATED_CYCLES: &str = "estimated-cycles";
    /// Simulated instructions over estimated cycles. It has no figure per node.
    pub const ESTIMATED_IPC: &str = "estimated-instructions-per-cycle";
}

/// A row of `line_misses.csv`: simulated misses on one source line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LineMissRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// The cache model.
    pub model: String,
    /// The source file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// Misses in the level 1 data cache.
    pub l1d_misses: u64,
    /// Data misses in the model's last level, unless the host does not describe that cache.
    pub llc_misses: Option<u64>,
    /// As in [`CounterRow`].
    pub architecture: String,
    /// The function that the line is in, if that is known.
    pub function: String,
}

/// A row of `processes.csv`: the simulated counts of one of a command's processes. A process that goes
/// on as another program gets another row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProcessRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// The cache model.
    pub model: String,
    /// As in [`CounterRow`].
    pub architecture: String,
    /// The name of the file whose code it ran. For a script that is the interpreter.
    pub program: String,
    /// Whether it is a part of the figures in `counters.csv`. One that only starts the program is not.
    pub counted: bool,
    /// The instructions that it ran.
    pub instructions: Option<u64>,
    /// Its misses in the level 1 data cache.
    pub l1d_misses: Option<u64>,
    /// Its data misses in the model's last level.
    pub llc_misses: Option<u64>,
}

/// A row of `memory.csv`: the memory audit of one solve.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MemoryRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// What the search changes, as the solver reports it.
    pub state_bytes: Option<u64>,
    /// What the search only reads, as the solver reports it.
    pub table_bytes: Option<u64>,
    /// One frame of its explicit stack, if it keeps one.
    pub frame_bytes: Option<u64>,
    /// Allocations between the end of set-up and the answer.
    pub search_allocations: Option<u64>,
    /// The most heap held at once.
    pub peak_heap_bytes: Option<u64>,
    /// The peak resident set of the solver's process.
    pub peak_rss_bytes: Option<u64>,
}
