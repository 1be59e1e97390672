//! The folder in which revisions are built and kept, and what keeps it from growing.
//!
//! All checkouts share it, so a new clone or worktree finds its dependencies built. No run waits for
//! another: one that finds a folder in use takes the next.

use std::cell::RefCell;
use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use tourlab_process::{Error, Result};

use crate::contents::remove;
use crate::digest::digest;
use crate::harmless::{folder_in, users_cache};
use crate::record::BuildRecord;

const BUILDS_KEPT: usize = 8;
/// This file is written last, so a build that was killed is not taken for a finished one.
pub(crate) const RECORD: &str = "record.json";
/// Runs at the same time each need a folder for Cargo. The further ones are removed after this long.
const SPARE_WORKSHOP_KEPT: Duration = Duration::from_secs(24 * 3600);

pub(crate) struct Cache {
    root: PathBuf,
    /// The builds that this run holds, by their keys.
    held: RefCell<Vec<(String, Weak<CachedBuild>)>>,
}

/// A worker or a tree in the cache. No other run uses or removes it while this lasts.
#[derive(Debug)]
pub struct CachedBuild {
    pub(crate) folder: PathBuf,
    /// What its build touched outside.
    pub record: BuildRecord,
    _lock: File,
}

impl Cache {
    /// The folder is `TOURLAB_CACHE`, or else lies in the user's cache.
    pub fn open() -> Result<Self> {
        let root = folder_in("TOURLAB_CACHE").or(users_cache().map(|cache| cache.join("tourlab")));
        let root =
            root.ok_or_else(|| Error::bad_input("set TOURLAB_CACHE to a folder to build in"))?;
        let made = fs::create_dir_all(root.join("workers")).and_then(|()| root.canonicalize());
        let root = made.map_err(|cause| {
            let root = root.display();
            Error::failure(format!("{root}: {cause}; set TOURLAB_CACHE to another folder"))
        })?;
        Ok(Self { root, held: RefCell::default() })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The build that `key` names, where git's answers have the fingerprint `git`. A kept one serves
    /// if its record is current and its folder `is_intact`. Otherwise `build` fills an empty folder.
    pub fn find_or_build(
        &self,
        key: &str,
        git: &str,
        is_intact: impl FnOnce(&Path) -> bool,
        build: impl FnOnce(&Path) -> Result<BuildRecord>,
    ) -> Result<Arc<CachedBuild>> {
        for (own_key, held) in self.held.borrow().iter() {
            if let Some(held) = held.upgrade().filter(|it| own_key == key && it.record.suits(git)) {
                return Ok(held);
            }
        }
        // All these names are of one length, since that of a program's path can change its speed.
        let name = |number: usize| digest([key.as_bytes(), &number.to_le_bytes()]);
        let (folder, lock) = claim_first(|number| self.root.join("workers").join(name(number)))?;
        let kept = fs::read(folder.join(RECORD)).ok();
        let kept = kept.and_then(|json| serde_json::from_slice::<BuildRecord>(&json).ok());
        let record = match kept.filter(|record| record.is_current(git) && is_intact(&folder)) {
            Some(record) => record,
            None => {
                empty(&folder)?;
                let record = build(&folder).inspect_err(|_| drop(remove(&folder)))?;
                // JSON cannot hold a path that is not UTF-8. Such a build is made again next time.
                fs::write(folder.join(RECORD), serde_json::to_vec(&record).unwrap_or_default())?;
                record
            }
        };
        self.forget_unused()?;
        let built = Arc::new(CachedBuild { folder, record, _lock: lock });
        self.held.borrow_mut().push((key.to_owned(), Arc::downgrade(&built)));
        Ok(built)
    }

    /// A folder for Cargo to build in, which is this run's for as long as the file is open.
    pub fn workshop(&self) -> io::Result<(PathBuf, File)> {
        claim_first(|number| match number {
            0 => self.root.join("build"),
            _ => self.root.join(format!("spare/{number}")),
        })
    }

    /// Keeps the builds that were used last, and any that a run still holds.
    fn forget_unused(&self) -> io::Result<()> {
        let builds = by_last_use(&self.root.join("workers")).into_iter().skip(BUILDS_KEPT);
        let is_idle =
            |used: &SystemTime| used.elapsed().is_ok_and(|idle| idle > SPARE_WORKSHOP_KEPT);
        let workshops =
            by_last_use(&self.root.join("spare")).into_iter().filter(|it| is_idle(&it.0));
        for (_, folder) in builds.chain(workshops) {
            if let Some(_lock) = lock(&folder)? {
                empty(&folder)?;
                fs::remove_dir(folder)?;
            }
        }
        Ok(())
    }
}

/// The first of some numbered folders that no run holds, marked as used now.
fn claim_first(folder_of: impl Fn(usize) -> PathBuf) -> io::Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        let folder = folder_of(number);
        fs::create_dir_all(&folder)?;
        if let Some(lock) = lock(&folder)? {
            lock.set_modified(SystemTime::now())?;
            return Ok((folder, lock));
        }
        number += 1;
    }
}

/// Nothing if another run holds `folder`, or has just removed it.
fn lock(folder: &Path) -> io::Result<Option<File>> {
    let lock = match File::open(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    // A file system without locks is no reason to refuse the run.
    let is_held = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
    let is_in_place = folder.metadata().map(|it| it.ino()).ok() == Some(lock.metadata()?.ino());
    Ok((!is_held && is_in_place).then_some(lock))
}

/// The record goes first, so that a folder that is half emptied is not taken for a build.
fn empty(folder: &Path) -> io::Result<()> {
    remove(&folder.join(RECORD))?;
    fs::read_dir(folder)?.try_for_each(|entry| remove(&entry?.path()))
}

/// The folders in `parent`, the latest first.
fn by_last_use(parent: &Path) -> Vec<(SystemTime, PathBuf)> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let used =
            entry.metadata().ok().filter(fs::Metadata::is_dir).and_then(|it| it.modified().ok());
        folders.extend(used.map(|used| (used, entry.path())));
    }
    folders.sort();
    folders.reverse();
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_in(folder: &Path) -> Cache {
        Cache { root: folder.into(), held: RefCell::default() }
    }

    fn build(cache: &Cache, key: &str) -> Arc<CachedBuild> {
        cache.find_or_build(key, "", |_| true, |_| Ok(BuildRecord::default())).unwrap()
    }

    #[test]
    fn old_builds_are_removed_unless_a_run_holds_them() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path());
        let (held, let_go) = (build(&cache, "held"), build(&cache, "let go").folder.clone());
        for old in [&held.folder, &let_go] {
            File::open(old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        }
        for number in 0..BUILDS_KEPT {
            build(&cache, &number.to_string());
        }
        assert!(held.folder.exists() && !let_go.exists());
    }

    #[test]
    fn a_run_shares_a_build_with_itself_and_never_with_another() {
        let folder = tempfile::tempdir().unwrap();
        let (one, other) = (cache_in(folder.path()), cache_in(folder.path()));
        let held = build(&one, "key");
        assert_eq!(build(&one, "key").folder, held.folder);
        assert_ne!(build(&other, "key").folder, held.folder);
        let (workshop, _lock) = one.workshop().unwrap();
        assert_ne!(other.workshop().unwrap().0, workshop);
    }
}
