//! Catching a program that reaches past its revision's copy, into the user's own checkout.
//!
//! An editable Python install does that, and so does an absolute path in a script, in `PYTHONPATH`
//! or in `LD_LIBRARY_PATH`. Both sides then run the same edited code, and any edit would pass.

use std::io;
use std::path::{Path, PathBuf};

use tourlab_builds::{FolderWatch, Tree};

use super::cell::Cell;
use crate::input_task::file_of;
use crate::sides::Sides;
use crate::{Error, Result, Session};

/// Python reads a module's compiled form from this folder beside it, and may never open the module.
const PYTHON_CACHE: &str = "__pycache__";

/// What a watch on the checkout saw during one run of the old side.
enum Seen {
    Nothing,
    /// It opened this file, in which the two sides differ.
    File(PathBuf),
    /// The system refused the watch, or lost some of its events.
    Unknown(io::Error),
}

/// Fails if the old side opens a file of the checkout in which the two sides differ. Gives a remark
/// for that program, and for either side's build, if it could not be watched.
pub(super) fn refuse_use_of(cell: &Cell) -> Result<Vec<String>> {
    let label = cell.pairing.label();
    let trees = cell.pairing.solvers.map(|it| it.build.tree.as_ref().filter(|_| it.is_in_tree()));
    let mut remarks = Vec::new();
    for tree in [trees.old, trees.new].into_iter().flatten() {
        remarks.extend(tree.unwatched.as_deref().map(|cause| unwatched("the build", cause)));
    }
    let Some(trees) = trees.transpose() else { return Ok(remarks) };
    let mut seen = watch_old_side(cell, &trees)?;
    // An editor may open the file at just that moment, but hardly twice.
    if matches!(seen, Seen::File(_)) {
        seen = watch_old_side(cell, &trees)?;
    }
    match seen {
        Seen::Nothing => {}
        Seen::Unknown(cause) => remarks.push(unwatched(label, &cause.to_string())),
        Seen::File(file) => {
            return Err(Error::BadInput(format!(
                "{label} reads {} from your checkout and not from its own revision, so both sides would run \
                 the same code; reach it by a path from the project's folder, as in run = \
                 \"PYTHONPATH=src python3 ...\"",
                file.display()
            )));
        }
    }
    Ok(remarks)
}

fn unwatched(reader: &str, cause: &str) -> String {
    format!(
        "It is not known whether {reader} reads edited files from your checkout, which would hide a \
         change, since inotify failed: {cause}."
    )
}

fn watch_old_side(cell: &Cell, trees: &Sides<&Tree>) -> Result<Seen> {
    let solvers = &cell.pairing.solvers;
    let Some(checkout) = &solvers.new.build.checkout else { return Ok(Seen::Nothing) };
    let folders = trees.new.folders()?.into_iter().flat_map(|it| [it.join(PYTHON_CACHE), it]);
    let watch = FolderWatch::start(checkout, folders);
    // The check is left out, since it does come from the checkout.
    Session::new(&solvers.old, &[]).checking_later().run(cell.case, cell.case.request(0))?;
    let opened = match watch.and_then(FolderWatch::finish) {
        Ok(files) => files,
        Err(cause) => return Ok(Seen::Unknown(cause)),
    };

    let input = file_of(cell.case).and_then(|input| input.strip_prefix(checkout).ok());
    for file in opened.into_iter().map(source_of) {
        if !is_of_input(&file, input) && differs(trees.old, trees.new, &file) {
            return Ok(Seen::File(file));
        }
    }
    Ok(Seen::Nothing)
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
