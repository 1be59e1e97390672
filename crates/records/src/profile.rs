//! Where a solver's time went.

use serde::{Deserialize, Serialize};

/// An entry of `profiles.json`: one solver sampled on one case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The stem of its `.folded` and `.svg` files in `flamegraphs/`.
    pub name: String,
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// For the old side of a comparison, the `name` of the new side's profile. The two make a
    /// differential flamegraph.
    pub old_side_of: Option<String>,
    /// `perf`, `pprof` or `py-spy`, or `callgrind` where each instruction that was simulated is a sample.
    pub sampler: String,
    /// What was sampled: time, or a kind of miss.
    pub event: String,
    /// How many samples there are.
    pub samples: u64,
    /// How many solves ran while sampling, so that two profiles can be scaled to equal work.
    pub solves: u64,
    /// The time of one solve, where that was measured beside the profile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ns: Option<f64>,
    /// The part of it spent building tables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_ns: Option<f64>,
    /// For a command, the share of its time that the samples cover. The rest is the kernel's, or waiting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// Lines of `outer;inner count`. Empty when there is nothing fit to draw.
    pub folded: String,
    /// The functions in it that are the standard library's or a system library's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub library_functions: Vec<String>,
    /// Why there is nothing to draw, or what limits the drawing.
    pub note: String,
    /// The compiled functions that ran most, hottest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hot_functions: Vec<HotFunction>,
    /// The hottest source lines, hottest first.
    pub hot_lines: Vec<HotLine>,
    /// The hottest instructions, in address order.
    pub hot_instructions: Vec<HotInstruction>,
}

/// A function as it was compiled, with all that was inlined into it and none of what it calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HotFunction {
    /// Its name.
    pub function: String,
    /// The samples in it.
    pub samples: u64,
}

/// A source line and its share of the samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HotLine {
    /// The source file.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The function that the line is in.
    pub function: String,
    /// The samples on it.
    pub samples: u64,
    /// The number of the first line in `excerpt`.
    pub excerpt_from: u32,
    /// The line and a few around it. Empty when the source was not at hand.
    pub excerpt: Vec<String>,
}

/// A machine instruction and its share of the samples.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HotInstruction {
    /// Its address in the program file.
    pub address: u64,
    /// Its disassembly.
    pub text: String,
    /// The `file:line` it came from, if known.
    pub location: String,
    /// The samples on it.
    pub samples: u64,
}
