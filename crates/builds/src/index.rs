//! git's list of the files that it tracks, in an index or in a commit.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use tourlab_process::Result;

use crate::git::{Git, entries, path_of};

/// The mode with which git lists a submodule.
const SUBMODULE: &str = "160000";

/// One tracked file, link or submodule.
#[derive(Clone)]
pub(crate) struct IndexEntry {
    pub path: PathBuf,
    mode: String,
    /// The hash of its contents, or for a submodule that of its commit.
    pub object: String,
    /// Whether git has been told not to look at the file on disk, as a sparse checkout does.
    pub is_unwatched: bool,
}

impl IndexEntry {
    pub fn is_submodule(&self) -> bool {
        self.mode == SUBMODULE
    }
}

/// The entries of the index. git prints each as "TAG MODE OBJECT STAGE", a tab, and the path.
pub(crate) fn of_working_tree(git: &Git) -> Result<Vec<IndexEntry>> {
    let mut index = Vec::new();
    for entry in entries(&git.output(&["ls-files", "-z", "--stage", "-v"])?) {
        let ([tag, mode, object], path) = split(entry);
        let is_unwatched = tag == "S" || tag.chars().all(char::is_lowercase);
        index.push(IndexEntry { path, mode, object, is_unwatched });
    }
    // A file with a conflict is listed once for each of its versions.
    index.dedup_by(|one, other| one.path == other.path);
    Ok(index)
}

/// The entries of a commit. git prints each as "MODE KIND OBJECT", a tab, and the path.
pub(crate) fn of_commit(git: &Git, commit: &str) -> Result<Vec<IndexEntry>> {
    let mut index = Vec::new();
    for entry in entries(&git.output(&["ls-tree", "-r", "-z", "--full-tree", commit])?) {
        let ([mode, _, object], path) = split(entry);
        index.push(IndexEntry { path, mode, object, is_unwatched: false });
    }
    Ok(index)
}

fn split(entry: &[u8]) -> ([String; 3], PathBuf) {
    let mut halves = entry.splitn(2, |&byte| byte == b'\t');
    let facts = String::from_utf8_lossy(halves.next().unwrap_or_default());
    let mut words = facts.split(' ');
    let facts = std::array::from_fn(|_| words.next().unwrap_or_default().to_owned());
    (facts, path_of(halves.next().unwrap_or_default()))
}

/// `index` as [`write`] takes it.
pub(crate) fn to_bytes(index: &[IndexEntry]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for IndexEntry { path, mode, object, .. } in index {
        bytes.extend(format!("{mode} {object}\t").as_bytes());
        bytes.extend(path.as_os_str().as_bytes());
        bytes.push(0);
    }
    bytes
}

/// Fills the empty index of `git`, which must never be the user's.
pub(crate) fn write(git: &Git, bytes: &[u8]) -> Result<()> {
    git.output_for(&["update-index", "-z", "--index-info"], bytes).map(drop)
}
