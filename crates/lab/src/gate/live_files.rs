//! Catching a program that reaches past its revision's copy, into the user's own checkout.
//!
//! An editable Python install does that, and so does an absolute path in a script, in `PYTHONPATH`
//! or in `LD_LIBRARY_PATH`. Both sides then run the same edited code, and any edit would pass.

use std::path::{Path, PathBuf};

use tourlab_builds::{FolderWatch, Tree};

use super::cell::Cell;
use crate::input_task::file_of;
use crate::{Error, Result, Session};

/// Python reads a module's compiled form from this folder beside it, and may never open the module.
const PYTHON_CACHE: &str = "__pycache__";

/// Fails if the old side opens a file of the checkout in which the two sides differ.
pub(super) fn refuse_use_of(cell: &Cell) -> Result<()> {
    // An editor may open the file at just that moment, but hardly twice.
    let Some(file) = differing_file_opened(cell)? else { return Ok(()) };
    if differing_file_opened(cell)?.is_none() {
        return Ok(());
    }
    Err(Error::BadInput(format!(
        "{} reads {} from your checkout and not from its own revision, so both sides would run the same \
         code; reach it by a path from the project's folder, as in run = \"PYTHONPATH=src python3 ...\"",
        cell.pairing.label(),
        file.display()
    )))
}

fn differing_file_opened(cell: &Cell) -> Result<Option<PathBuf>> {
    let solvers = &cell.pairing.solvers;
    let trees = solvers.map(|solver| solver.build.tree.as_ref().filter(|_| solver.is_in_tree()));
    let (Some(trees), Some(checkout)) = (trees.transpose(), &solvers.new.build.checkout) else {
        return Ok(None);
    };
    let folders = trees.new.folders()?.into_iter().flat_map(|it| [it.join(PYTHON_CACHE), it]);
    let Ok(watch) = FolderWatch::start(checkout, folders) else { return Ok(None) };
    // The check is left out, since it does come from the checkout.
    Session::new(&solvers.old, &[]).checking_later().run(cell.case, cell.case.request(0))?;

    let input = file_of(cell.case).and_then(|input| input.strip_prefix(checkout).ok());
    let opened = watch.finish().unwrap_or_default().into_iter().map(source_of);
    Ok(opened
        .filter(|file| !is_of_input(file, input))
        .find(|file| differs(trees.old, trees.new, file)))
}

fn source_of(file: PathBuf) -> PathBuf {
    match (file.parent(), file.file_prefix()) {
        (Some(folder), Some(module)) if folder.ends_with(PYTHON_CACHE) => {
            folder.with_file_name(module).with_extension("py")
        }
        _ => file,
    }
}

/// Inputs are meant to come from the checkout, and one may name others in a folder of inputs.
fn is_of_input(file: &Path, input: Option<&Path>) -> bool {
    let folder = input.and_then(Path::parent).filter(|folder| *folder != Path::new(""));
    Some(file) == input || folder.is_some_and(|folder| file.starts_with(folder))
}

fn differs(old: &Tree, new: &Tree, file: &Path) -> bool {
    new.root.join(file).is_file() && !old.has_alike(new, file)
}
