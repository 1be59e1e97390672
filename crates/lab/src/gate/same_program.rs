//! Whether a project's program is the same on both sides, going by the files that it opens.

use tourlab_builds::Watch;

use super::cell::{Cell, Pairing};
use crate::Result;

pub(super) enum Sameness {
    Same,
    /// It differs, or may.
    Other,
    /// It opens no file of either revision, so whatever runs was not built from them.
    Elsewhere,
}

/// Whether both sides run the same line in the same built copy, which needs no watching.
pub(super) fn is_same_tree(pairing: &Pairing) -> bool {
    let roots = pairing.solvers.map(|solver| solver.build.tree.as_ref().map(|tree| &tree.root));
    runs_same_line(pairing) && roots.old == roots.new
}

/// Checks the cell on so many `seeds`, and sees meanwhile what its programs open.
pub(super) fn check_and_watch(cell: &mut Cell, seeds: usize) -> Result<Sameness> {
    let trees = cell.pairing.solvers.map(|solver| solver.build.tree.as_ref()).transpose();
    let trees = trees.filter(|_| runs_same_line(cell.pairing));
    let watches = trees.and_then(|trees| trees.map(|&tree| Watch::start(tree).ok()).transpose());
    cell.check(seeds)?;
    let Some(watches) = watches.filter(|_| !cell.checked.has_fault()) else {
        return Ok(Sameness::Other);
    };
    Ok(match (watches.old.finish(), watches.new.finish()) {
        (Ok(old), Ok(new)) if old.is_empty() && new.is_empty() => Sameness::Elsewhere,
        (Ok(old), Ok(new)) if old.is_same_as(&new) => Sameness::Same,
        _ => Sameness::Other,
    })
}

fn runs_same_line(pairing: &Pairing) -> bool {
    let lines = pairing.solvers.map(|solver| solver.program.as_ref().map(|it| it.line.clone()));
    pairing.solvers.both(|solver| solver.is_in_tree()) && lines.old == lines.new
}
