//! Copies of the files that a traced program is about to change, so that its changes can be undone.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use tourlab_builds::contents;
use tourlab_builds::harmless::is_python_cache;
use tourlab_process::trace::{Change, Stamp};

pub(crate) struct Originals<'a> {
    /// Where the copies go. They last as long as this folder.
    scratch: &'a Path,
    /// Each changed path, with a copy of what was there, if anything was.
    pub by_path: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl<'a> Originals<'a> {
    pub fn within(scratch: &'a Path) -> Self {
        Self { scratch, by_path: BTreeMap::new() }
    }

    /// Notes what is at `path`, which is about to undergo `change`.
    pub fn keep(&mut self, path: &Path, change: Change) -> io::Result<()> {
        // What lies in a folder that has been kept, or that is new, needs no copy of its own.
        let is_known = path.ancestors().any(|it| self.by_path.contains_key(it));
        let found = Stamp::of(path);
        if is_known || is_python_cache(path) || found == Stamp::Folder && change != Change::Replace
        {
            return Ok(());
        }
        let mut original = None;
        if found != Stamp::Missing {
            let copy = original.insert(tempfile::tempdir_in(self.scratch)?.keep().join("original"));
            contents::copy(path, copy)?;
        }
        self.by_path.insert(path.to_owned(), original);
        Ok(())
    }

    /// Makes each path as it was. A folder comes before its contents, whose copies are the older.
    pub fn put_back(&self) -> io::Result<()> {
        self.by_path.iter().try_for_each(|(path, original)| match original {
            Some(original) => contents::put_back(original, path),
            None => contents::remove(path),
        })
    }
}
