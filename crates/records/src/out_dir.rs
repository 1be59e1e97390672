//! Writing into a folder without losing anything that is in it.
//!
//! A manifest lists the files that tourlab wrote, and only those are ever replaced. New files are
//! written in full to a staging folder first, so a kill or a full disk leaves the earlier run as
//! it was. `run.json` leaves first and arrives last, so a mixture never reads as a whole run.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use crate::RecordError;
use crate::store::RUN_FILE;

const MANIFEST: &str = ".tourlab-files";
/// The names that a run is sure to want, checked before it spends any time.
const USUAL_FILES: [&str; 12] = [
    RUN_FILE,
    "results.csv",
    "summary.csv",
    "counters.csv",
    "line_misses.csv",
    "memory.csv",
    "tours.json",
    "profiles.json",
    "comparison.json",
    "comparison.csv",
    "index.html",
    "summary.md",
];

/// A file on its way to a run's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutFile {
    /// Its path within the folder, with `/` between the parts.
    pub path: String,
    /// What it holds.
    pub contents: Vec<u8>,
}

impl OutFile {
    /// A file at `path` within the folder.
    pub fn new(path: impl Into<String>, contents: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), contents: contents.into() }
    }
}

/// A folder that this process alone may write a run into.
#[derive(Debug)]
pub struct OutDir {
    path: PathBuf,
    ours: BTreeSet<String>,
    _lock: File,
}

impl OutDir {
    /// Creates the folder if need be, and locks it. Fails if another run has it, or if it holds
    /// someone else's file under a name that a run needs.
    pub fn claim(path: &Path) -> Result<Self, RecordError> {
        let refuse =
            |cause: io::Error| RecordError::bad_input(path, format!("cannot write there: {cause}"));
        fs::create_dir_all(path).map_err(refuse)?;
        tempfile::tempfile_in(path).map_err(refuse)?;
        let lock = File::open(path).map_err(refuse)?;
        // A file system without locks is no reason to refuse the run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(RecordError::bad_input(path, "another tourlab run is writing there"));
        }
        let manifest = fs::read_to_string(path.join(MANIFEST)).unwrap_or_default();
        let ours = manifest.lines().filter(|name| stays_inside(name)).map(String::from).collect();
        let folder = Self { path: path.to_owned(), ours, _lock: lock };
        folder.refuse_foreign(USUAL_FILES)?;
        Ok(folder)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `files` in place of all that tourlab wrote here before.
    pub fn replace_all(&mut self, files: &[OutFile]) -> Result<(), RecordError> {
        self.publish(files, self.ours.clone())
    }

    /// Writes `files`, and keeps the others that are here.
    pub fn update(&mut self, files: &[OutFile]) -> Result<(), RecordError> {
        self.publish(files, BTreeSet::new())
    }

    fn refuse_foreign<'a>(
        &self,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), RecordError> {
        for name in names {
            let path = self.path.join(name);
            if !self.ours.contains(name) && path.symlink_metadata().is_ok() {
                let cause =
                    "tourlab did not write this file and will not replace it; choose another --out";
                return Err(RecordError::bad_input(&path, cause));
            }
        }
        Ok(())
    }

    fn publish(&mut self, files: &[OutFile], retired: BTreeSet<String>) -> Result<(), RecordError> {
        if let Some(stray) = files.iter().find(|file| !stays_inside(&file.path)) {
            return Err(RecordError::write(stray.path.as_ref(), "the path leaves the folder"));
        }
        self.refuse_foreign(files.iter().map(|file| &*file.path))?;
        self.swap_in(files, retired).map_err(|cause| RecordError::write(&self.path, cause))
    }

    fn swap_in(&mut self, files: &[OutFile], retired: BTreeSet<String>) -> io::Result<()> {
        let staging = tempfile::Builder::new().prefix(".staging-").tempdir_in(&self.path)?;
        let (new, old) = (staging.path().join("new"), staging.path().join("old"));
        for file in files {
            let mut staged = File::create(with_parent(new.join(&file.path))?)?;
            staged.write_all(&file.contents)?;
            staged.sync_data()?;
            with_parent(self.path.join(&file.path))?;
        }
        let arriving: BTreeSet<_> = files.iter().map(|file| file.path.clone()).collect();
        self.ours.extend(arriving.iter().cloned());
        self.write_manifest()?;

        // From here a failure must not delete the staging folder, as it holds the earlier run.
        let staging = staging.keep();
        for name in run_file_first(&retired) {
            match fs::rename(self.path.join(name), with_parent(old.join(name))?) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        for name in run_file_first(&arriving).into_iter().rev() {
            fs::rename(new.join(name), self.path.join(name))?;
        }
        self.ours.retain(|name| arriving.contains(name) || !retired.contains(name));
        self.write_manifest()?;
        fs::remove_dir_all(staging)
    }

    fn write_manifest(&self) -> io::Result<()> {
        write_whole(&self.path.join(MANIFEST), |out| {
            self.ours.iter().try_for_each(|name| writeln!(out, "{name}"))
        })
    }
}

/// Writes a file so that it appears whole or not at all. A device or a pipe is written directly.
pub fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = io::BufWriter::new(file);
        write(&mut out)?;
        out.flush()
    };
    if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return fill(&File::create(path)?);
    }
    // Through a symbolic link, the file to replace is the one it points to.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().filter(|parent| *parent != "").unwrap_or(".".as_ref());
    let staged = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
    fill(staged.as_file())?;
    staged.as_file().sync_data()?;
    staged.persist(&path).map(drop).map_err(|error| error.error)
}

fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn run_file_first(names: &BTreeSet<String>) -> Vec<&String> {
    let mut names: Vec<_> = names.iter().collect();
    names.sort_by_key(|name| *name != RUN_FILE);
    names
}

fn with_parent(path: PathBuf) -> io::Result<PathBuf> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(path)
}
