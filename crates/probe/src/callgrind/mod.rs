//! Simulated counts from Valgrind's Callgrind, for hosts without a PMU and caches they do not have.
//!
//! The measured program brackets its work with [`start_collecting`] and [`stop_collecting`].
//! Another process runs it behind [`command`] and then reads a [`Simulation`].

mod model;
mod output;
mod requests;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

pub use model::{CacheModel, ModelError};
pub use output::{LineCosts, Simulation};
pub use requests::{discard_collected, start_collecting, stop_collecting};

use crate::Gap;

/// Valgrind's version, such as `valgrind-3.19.0`, or how to install it.
pub fn availability() -> Result<String, Gap> {
    let cause = match Command::new("valgrind").arg("--version").output() {
        Ok(output) if output.status.success() => {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Ok(output) => format!("`valgrind --version` failed ({})", output.status),
        Err(_) => "valgrind is not installed".to_owned(),
    };
    Err(Gap::new(cause, "run `sudo apt-get install valgrind` (or `sudo dnf install valgrind`)"))
}

/// The words to put before a program and its arguments, `valgrind` first, to simulate it on `model`.
/// `output` is written when the program exits, so let it end by itself.
pub fn command(model: &CacheModel, output: &Path) -> Vec<OsString> {
    words(model, &escaped(output), "--instr-atstart=no")
}

/// Like [`command`], for a program that knows nothing of Callgrind. All of it is simulated, and each
/// of its processes writes a file in `folder`, for [`Simulation::read_all`].
pub fn command_for_whole_program(model: &CacheModel, folder: &Path) -> Vec<OsString> {
    words(model, &format!("{}/%p", escaped(folder)), "--trace-children=yes")
}

fn escaped(path: &Path) -> String {
    path.to_string_lossy().replace('%', "%%")
}

fn words(model: &CacheModel, output: &str, scope: &str) -> Vec<OsString> {
    let fixed = [
        "valgrind",
        "--tool=callgrind",
        // A user's ~/.valgrindrc or VALGRIND_OPTS must not change what is counted.
        "--command-line-only=yes",
        "--quiet",
        "--vgdb=no",
        scope,
        "--collect-atstart=yes",
        "--cache-sim=yes",
        "--branch-sim=yes",
        "--dump-instr=yes",
        "--compress-strings=no",
        "--compress-pos=no",
    ];
    let chosen = [
        format!("--D1={}", model.l1d.as_option()),
        format!("--I1={}", model.l1i.as_option()),
        format!("--LL={}", model.l2.as_option()),
        format!("--callgrind-out-file={output}"),
    ];
    fixed.map(OsString::from).into_iter().chain(chosen.map(OsString::from)).collect()
}
