//! How a solver's data fits a processor's caches. All of it is simulated.

use serde::{Deserialize, Serialize};

use crate::words;

/// A cache model that the run simulated, in `run.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CacheModelInfo {
    /// Its name in the `model` columns.
    pub name: String,
    /// Its caches in words.
    pub geometry: String,
    /// The size of its L1D, or 0 if the host does not describe it.
    pub l1d_bytes: u64,
    /// Likewise for its L2.
    pub l2_bytes: u64,
}

words! {
    /// The smallest cache that is as large as a working set.
    #[derive(Default)]
    Level {
        /// The level 1 data cache.
        L1 = "L1",
        /// The level 2 cache.
        L2 = "L2",
        /// Neither, so a level 3 cache or memory.
        #[default]
        BeyondL2 = "beyond-L2",
    }
}

/// A row of `working_sets.csv`: one solver's search on one case, against one model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WorkingSetRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// Whose machine code ran.
    pub architecture: String,
    /// The cache model.
    pub model: String,
    /// The data that it read or wrote, in whole lines of 64 bytes.
    pub touched_bytes: u64,
    /// Where that fits.
    pub level: Level,
    /// If the simulation stopped before the solve did, the nodes that it covers.
    pub first_nodes: Option<u64>,
    /// Its L1D misses for each thousand instructions.
    pub l1d_mpki: f64,
    /// Its data misses in L2, likewise.
    pub l2_mpki: f64,
    /// What the dynamic loader and a command's smaller processes touch besides. Their misses are in
    /// the rates above.
    pub other_bytes: Option<u64>,
    /// Like `first_nodes`, for a program that counts none.
    pub first_instructions: Option<u64>,
}

/// A row of `miss_curves.csv`: one solver's misses on one case, in an 8-way cache of one size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MissCurveRow {
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// The size of the cache.
    pub cache_bytes: u64,
    /// Its data misses for each thousand instructions.
    pub mpki: f64,
}
