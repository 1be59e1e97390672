//! The folder in which revisions are built and kept, and what keeps it from growing.
//!
//! All checkouts share it, so a new clone or worktree finds its dependencies built.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

use tourlab_process::{Error, Progress, Result, interrupt};

const BUILDS_KEPT: usize = 8;
/// Cargo never removes what it built for other settings, compilers or dependencies. One set of
/// them takes about a quarter of this.
const LARGEST_TARGET_BYTES: u64 = 2 << 30;

pub(crate) struct Cache {
    root: PathBuf,
}

impl Cache {
    /// The folder is `TOURLAB_CACHE`, or else lies in the user's cache.
    pub fn open() -> Result<Self> {
        let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache = var("XDG_CACHE_HOME").or_else(|| Some(var("HOME")?.join(".cache")));
        let root = var("TOURLAB_CACHE").or(user_cache.map(|cache| cache.join("tourlab")));
        let root =
            root.ok_or_else(|| Error::bad_input("set TOURLAB_CACHE to a folder to build in"))?;
        let made = fs::create_dir_all(root.join("workers")).and_then(|()| root.canonicalize());
        let root = made.map_err(|cause| {
            let root = root.display();
            Error::failure(format!("{root}: {cause}; set TOURLAB_CACHE to another folder"))
        })?;
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Holds the source that is being built, and Cargo's target folder.
    pub fn build_folder(&self) -> PathBuf {
        self.root.join("build")
    }

    /// Every worker is built from here, so that two are alike down to their paths.
    ///
    /// Cargo looks for a crate's workspace in the folders above it, and the cache may lie in someone
    /// else's. The search stops at a folder named `target/package`, where Cargo unpacks crates itself.
    pub fn source_folder(&self) -> PathBuf {
        self.build_folder().join("source/target/package/project")
    }

    /// The folder of one worker or tree.
    pub fn folder_of(&self, key: &str) -> PathBuf {
        self.root.join("workers").join(key)
    }

    /// Waits until no other run is building. The turn lasts as long as the file is open.
    pub fn take_turn(&self, progress: &dyn Progress) -> Result<File> {
        let lock = File::create(self.root.join("lock"))?;
        let is_taken = || matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_taken() {
            progress.stage("waiting for another run's build", 0);
        }
        while is_taken() {
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(lock)
    }

    /// Marks a build as used now, and keeps it from removal for as long as the file is open.
    pub fn hold(&self, key: &str) -> io::Result<File> {
        let folder = File::open(self.folder_of(key))?;
        folder.set_modified(SystemTime::now())?;
        folder.lock_shared()?;
        Ok(folder)
    }

    /// Cargo's target folder. It is emptied if it has grown too large, or was filled on another
    /// `processor`: Cargo would keep code that `target-cpu=native` made for that one.
    pub fn target_folder(&self, processor: &str) -> io::Result<PathBuf> {
        let target = self.build_folder().join("target");
        let note = target.join("processor");
        let is_ours = fs::read_to_string(&note).is_ok_and(|noted| noted == processor);
        if target.exists() && (!is_ours || bytes_under(&target)? > LARGEST_TARGET_BYTES) {
            fs::remove_dir_all(&target)?;
        }
        fs::create_dir_all(&target)?;
        fs::write(note, processor)?;
        Ok(target)
    }

    /// Keeps the builds that were used last, and any that a run still holds.
    pub fn forget_unused(&self) -> io::Result<()> {
        let mut builds = Vec::new();
        for entry in fs::read_dir(self.root.join("workers"))? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                builds.push((entry.metadata()?.modified()?, entry.path()));
            }
        }
        builds.sort();
        for (_, folder) in builds.iter().rev().skip(BUILDS_KEPT) {
            if File::open(folder)?.try_lock().is_ok() {
                fs::remove_dir_all(folder)?;
            }
        }
        Ok(())
    }
}

fn bytes_under(folder: &Path) -> io::Result<u64> {
    let mut bytes = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let metadata = entry.metadata()?;
        bytes += if metadata.is_dir() { bytes_under(&entry.path())? } else { metadata.len() };
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_folder_is_emptied_when_it_is_too_large_or_for_another_processor() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { root: folder.path().into() };
        let built = cache.target_folder("zen").unwrap().join("built");
        let survives = |bytes, processor| {
            File::create(&built).unwrap().set_len(bytes).unwrap();
            cache.target_folder(processor).unwrap();
            built.exists()
        };
        assert!(survives(1000, "zen"));
        assert!(!survives(LARGEST_TARGET_BYTES + 1, "zen"));
        assert!(!survives(1000, "skylake"));
    }

    #[test]
    fn old_workers_are_removed_unless_a_run_holds_them() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { root: folder.path().into() };
        let mut held = Vec::new();
        for age in 0..BUILDS_KEPT + 2 {
            fs::create_dir_all(cache.folder_of(&age.to_string())).unwrap();
            held.push(cache.hold(&age.to_string()).unwrap());
            let used = SystemTime::now() - Duration::from_secs(60 * age as u64);
            held[age].set_modified(used).unwrap();
        }
        held[BUILDS_KEPT].unlock().unwrap();
        held[0].unlock().unwrap();
        cache.forget_unused().unwrap();
        let is_kept = |age: usize| cache.folder_of(&age.to_string()).exists();
        assert!(is_kept(0) && !is_kept(BUILDS_KEPT) && is_kept(BUILDS_KEPT + 1));
    }
}
