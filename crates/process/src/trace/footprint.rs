//! The record of what a traced job did to each file.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Every path that a job looked at, read, ran or changed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Footprint {
    /// By absolute path, with all links resolved. A path that was looked for and not found is here too.
    pub files: BTreeMap<PathBuf, Use>,
    /// Each path that led through a link, and where it led.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

/// What was done with one path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    /// What was there when the job first came to it.
    pub found: Stamp,
    /// Whether the job asked for its size, date or existence.
    pub is_looked_at: bool,
    /// Whether the job opened it for reading, or tried to, before it had replaced the contents.
    pub is_read: bool,
    /// Whether it did so with no leave to write. Some programs open even a log for both.
    pub is_opened_only_to_read: bool,
    /// Whether the job ran it as a program, likewise.
    pub is_run: bool,
    /// The names in it, if the job listed it as a folder.
    pub listing: Option<Vec<OsString>>,
    /// The most far-reaching change that the job made to it.
    pub change: Option<Change>,
}

/// A way to change a file, from the mildest to the most thorough.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Change {
    /// It was opened so that every write goes to its end, as a log is.
    Append,
    /// It was opened for writing, or given another mode or date.
    Edit,
    /// It was made, emptied, renamed or removed, so nothing that it held before is left.
    Replace,
}

/// What one system call does to one path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Look,
    /// It is to be made, but is there already.
    Remake,
    Read,
    /// It is opened for reading as well as for a change.
    MayRead,
    Run,
    List,
    Change(Change),
}

/// Enough about a path to notice any later change to it, without reading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stamp {
    /// Nothing is there.
    Missing,
    /// A folder. Its contents have stamps of their own.
    Folder,
    /// A symbolic link to this path.
    Link(PathBuf),
    /// A device, a pipe or a socket.
    Special,
    /// An ordinary file.
    File {
        /// Its length.
        bytes: u64,
        /// Its inode, which differs once another file has taken its place.
        inode: u64,
        /// Its status change time. Unlike the modification time, no program can set it back.
        changed_ns: i64,
    },
}

impl Stamp {
    /// What is at `path` now.
    pub fn of(path: &Path) -> Self {
        let Ok(found) = path.symlink_metadata() else { return Self::Missing };
        if found.is_dir() {
            Self::Folder
        } else if found.is_symlink() {
            Self::Link(fs::read_link(path).unwrap_or_default())
        } else if found.is_file() {
            let changed_ns = found.ctime().wrapping_mul(1_000_000_000) + found.ctime_nsec();
            Self::File { bytes: found.len(), inode: found.ino(), changed_ns }
        } else {
            Self::Special
        }
    }

    /// Whether it is that of an ordinary file.
    pub fn is_file(&self) -> bool {
        matches!(self, Self::File { .. })
    }
}

impl Use {
    /// Whether the job depends on the contents of a file that was there before it.
    pub fn takes_contents(&self) -> bool {
        self.found.is_file() && (self.is_read || self.is_run)
    }

    /// Whether the job found nothing there, and made nothing.
    pub fn is_missed(&self) -> bool {
        self.found == Stamp::Missing && self.change.is_none()
    }
}

impl Footprint {
    pub(super) fn record(&mut self, path: PathBuf, found: Stamp, access: Access) {
        let listing = (access == Access::List).then(|| path.clone());
        let used = match self.files.entry(path) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Use {
                found,
                is_looked_at: false,
                is_read: false,
                is_opened_only_to_read: false,
                is_run: false,
                listing: None,
                change: None,
            }),
        };
        match access {
            Access::Change(change) => used.change = used.change.max(Some(change)),
            // What the job finds there from now on is its own work.
            _ if used.change == Some(Change::Replace) => {}
            Access::Look | Access::Remake => used.is_looked_at = true,
            Access::Read => (used.is_read, used.is_opened_only_to_read) = (true, true),
            Access::MayRead => used.is_read = true,
            Access::Run => used.is_run = true,
            Access::List if used.listing.is_none() => {
                used.listing = listing.as_deref().map(names_in);
            }
            Access::List => {}
        }
    }

    /// The paths that the job changed, or opened in order to.
    pub fn changed(&self) -> impl Iterator<Item = (&Path, &Use)> {
        let changed = self.files.iter().filter(|(_, used)| used.change.is_some());
        changed.map(|(path, used)| (path.as_path(), used))
    }
}

/// The names in `folder`, in order. A folder that cannot be read has none.
pub fn names_in(folder: &Path) -> Vec<OsString> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort();
    names
}

/// `path` with every link in it resolved, as far as it exists.
pub fn resolve(path: &Path) -> PathBuf {
    if let Ok(resolved) = path.canonicalize() {
        return resolved;
    }
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => {
            let path = resolve(folder).join(name);
            // A link that leads nowhere yet still says where a write through it would go.
            match fs::read_link(&path) {
                Ok(target) => path.with_file_name(target),
                Err(_) => path,
            }
        }
        _ => path.to_owned(),
    }
}
