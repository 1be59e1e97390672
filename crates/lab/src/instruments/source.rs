//! From a path in debug information to something that a person can read.

use std::path::{Path, PathBuf};

use crate::{Contender, Worker};

const LINES_AROUND: u32 = 2;
/// Enough to name a library and its file, and not the machine that built it.
const FOREIGN_PARTS_KEPT: usize = 3;

/// A path within the worker's source tree, or the tail of any other.
pub(super) fn display_path(file: &str, worker: &Worker) -> String {
    let path = Path::new(file);
    let path =
        worker.source_root.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path);
    if path.is_relative() {
        return path.strip_prefix(".").unwrap_or(path).display().to_string();
    }
    let outer_parts = path.components().count().saturating_sub(FOREIGN_PARTS_KEPT);
    path.components().skip(outer_parts).collect::<PathBuf>().display().to_string()
}

/// The number of the first of a few lines around `line`, and those lines.
pub(super) fn excerpt(file: &str, line: u32, solver: &Contender) -> Option<(u32, Vec<String>)> {
    let path = solver.worker.source_root.as_ref()?.join(file);
    // An installed tourlab outlives the state of its checkout, whose lines then belong to other code.
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if !solver.is_exec() && modified(&path) > modified(&solver.worker.program) {
        return None;
    }
    let text = std::fs::read_to_string(path).ok()?;
    let first = line.saturating_sub(LINES_AROUND).max(1);
    let around = (1..)
        .zip(text.lines())
        .filter(|(number, _)| (first..=line + LINES_AROUND).contains(number));
    Some((first, around.map(|(_, text)| text.to_owned()).collect()))
}
