//! The problem that a project brings with it: a file goes in, and text comes out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Its name in requests, greetings and records.
pub const PROBLEM: &str = "input";

/// The instance in a request.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "problem", rename = "input")]
pub struct Input {
    /// The absolute path of the file, if the case has one.
    pub input: Option<PathBuf>,
}

/// The answer in a reply whose status is `solved`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Output {
    /// What a command would have printed.
    pub output: String,
}
