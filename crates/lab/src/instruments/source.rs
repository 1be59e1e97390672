//! From a path in debug information to something that a person can read.

use std::path::{Path, PathBuf};

use crate::Contender;

const LINES_AROUND: u32 = 2;
/// Enough to name a library and its file, and not the machine that built it.
const FOREIGN_PARTS_KEPT: usize = 3;

/// A path within the solver's source tree, or the tail of any other.
pub(super) fn display_path(file: &str, solver: &Contender) -> String {
    let path = within_source(file, solver);
    if path.is_relative() {
        return path.strip_prefix(".").unwrap_or(path).display().to_string();
    }
    let outer_parts = path.components().count().saturating_sub(FOREIGN_PARTS_KEPT);
    path.components().skip(outer_parts).collect::<PathBuf>().display().to_string()
}

/// The number of the first of a few lines around `line`, and those lines.
pub(super) fn excerpt(file: &str, line: u32, solver: &Contender) -> Option<(u32, Vec<String>)> {
    let path = match solver.worker() {
        Some(worker) => {
            let path = solver.build.source_root.as_ref()?.join(within_source(file, solver));
            // An installed tourlab outlives the state of its checkout, whose lines then belong to
            // other code. A worker that was built for this run has its source by its contents.
            let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
            if solver.build.built_in.is_none() && modified(&path) > modified(&worker.program) {
                return None;
            }
            path
        }
        None => solver.program.as_ref()?.folder.join(file),
    };
    let text = std::fs::read_to_string(path).ok()?;
    let first = line.saturating_sub(LINES_AROUND).max(1);
    let around = (1..)
        .zip(text.lines())
        .filter(|(number, _)| (first..=line + LINES_AROUND).contains(number));
    Some((first, around.map(|(_, text)| text.to_owned()).collect()))
}

fn within_source<'f>(file: &'f str, solver: &Contender) -> &'f Path {
    let (path, build) = (Path::new(file), solver.build);
    let tree = build.tree.iter().map(|tree| &tree.root);
    let mut roots = tree.chain(&build.built_in).chain(&build.source_root);
    roots.find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path)
}
