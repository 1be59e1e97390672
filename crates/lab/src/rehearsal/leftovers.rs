//! Undoing what a run leaves on disk, so that the next run does the same work.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tourlab_builds::contents;
use tourlab_builds::harmless::is_python_cache;
use tourlab_process::trace::names_in;

/// Where a program leaves things, going by its rehearsal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Leftovers {
    /// The side's own folders in which it makes files. Their names may differ from run to run.
    pub folders: Vec<PathBuf>,
    /// Each of the side's own files that it changes, and a copy of how that was before.
    pub originals: Vec<(PathBuf, PathBuf)>,
    /// What it makes elsewhere, and consults on its next run. Folders come before their contents.
    pub elsewhere: Vec<PathBuf>,
}

/// The state of those places before a run.
pub(crate) struct Before<'a> {
    leftovers: &'a Leftovers,
    names: Vec<Vec<OsString>>,
}

impl Leftovers {
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty() && self.originals.is_empty() && self.elsewhere.is_empty()
    }

    pub fn before_run(&self) -> Before<'_> {
        Before { leftovers: self, names: self.folders.iter().map(|it| names_in(it)).collect() }
    }

    /// Puts back the files that a run changes.
    pub fn restore_originals(&self) -> io::Result<()> {
        self.originals.iter().try_for_each(|(file, original)| contents::put_back(original, file))
    }

    /// A folder elsewhere goes only if it is empty, since others may have put files into it.
    pub fn remove_those_elsewhere(&self) {
        for path in self.elsewhere.iter().rev() {
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
        }
    }
}

impl Before<'_> {
    /// Makes everything as it was before the run.
    pub fn restore(&self) -> io::Result<()> {
        for (folder, before) in self.leftovers.folders.iter().zip(&self.names) {
            for name in names_in(folder) {
                if before.binary_search(&name).is_err() && !is_python_cache(Path::new(&name)) {
                    contents::remove(&folder.join(name))?;
                }
            }
        }
        self.leftovers.remove_those_elsewhere();
        self.leftovers.restore_originals()
    }
}
