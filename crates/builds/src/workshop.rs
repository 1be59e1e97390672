//! The folder in which Cargo builds every worker, and what each crate in it was built from.
//!
//! Workers share their source folder and their target folder, so that an edit rebuilds little. But
//! Cargo goes by dates, and only by those of the files that it has been told about. It misses a link
//! that leads elsewhere now, a library that the linker found, and whatever a build script reads
//! without saying so. So a ledger keeps what each crate's build really touched, and a crate whose
//! files have changed is cleaned away before the next build.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};
use tourlab_process::trace::{Footprint, Trace};
use tourlab_process::{Job, Result};

use crate::cache::Cache;
use crate::contents::remove;
use crate::record::is_unchanged;

/// Cargo sets these for the compiler. A build script is run with the first two alone.
pub(crate) const VARIABLES_OF_A_UNIT: [&str; 4] =
    ["CARGO_MANIFEST_DIR", "CARGO_PKG_NAME", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"];
const LEDGER: &str = "ledger.json";
/// Cargo never removes what it built for other settings, compilers or dependencies. One set of
/// them takes about a quarter of this.
const LARGEST_TARGET_BYTES: u64 = 2 << 30;
/// So many go out of date only together, as with a new C library, and one clean sweep is quicker.
const MOST_PACKAGES_CLEANED: usize = 12;

pub(crate) struct Workshop {
    pub folder: PathBuf,
    /// Every worker is built from here, so that two are alike down to their paths.
    pub source: PathBuf,
    pub target: PathBuf,
    ledger: Ledger,
    _lock: File,
}

#[derive(Default, Serialize, Deserialize)]
struct Ledger {
    units: Vec<Unit>,
    /// Whether the last build ended, and its trace had no gap.
    is_complete: bool,
}

/// One run of the compiler or of a build script.
#[derive(Serialize, Deserialize)]
struct Unit {
    /// Its values of [`VARIABLES_OF_A_UNIT`].
    id: Vec<String>,
    footprint: Footprint,
}

impl Workshop {
    /// The target folder is emptied if it has grown too large, or was filled on another `processor`:
    /// Cargo would keep code that `target-cpu=native` made for that one.
    pub fn open(cache: &Cache, processor: &str) -> io::Result<Self> {
        let (folder, lock) = cache.workshop()?;
        // Cargo looks for a crate's workspace in the folders above it, and the cache may lie in someone
        // else's. The search stops at a folder named `target/package`, where Cargo unpacks crates itself.
        let (source, target) =
            (folder.join("source/target/package/project"), folder.join("target"));
        keep_within_limits(&target, processor)?;

        let json = fs::read(target.join(LEDGER)).unwrap_or_default();
        let ledger: Ledger = serde_json::from_slice(&json).unwrap_or_default();
        if !ledger.is_complete {
            // Once the source has been written afresh, Cargo builds all of its crates again.
            remove(&source)?;
        }
        let mut workshop = Self { folder, source, target, ledger, _lock: lock };
        workshop.save_ledger(false)?;
        Ok(workshop)
    }

    /// Removes what was built from files that have changed. `cargo` gives Cargo as the build will run it.
    pub fn clean_stale(&mut self, cargo: impl Fn() -> Result<Command>) -> Result<()> {
        let is_stale =
            |unit: &&Unit| Path::new(&unit.id[0]).exists() && !is_unchanged(&unit.footprint);
        let mut packages: Vec<_> =
            self.ledger.units.iter().filter(is_stale).map(|it| it.id[1].clone()).collect();
        packages.sort();
        packages.dedup();
        if packages.len() > MOST_PACKAGES_CLEANED {
            remove(&self.target.join("release"))?;
            for triple in fs::read_dir(&self.target)? {
                remove(&triple?.path().join("release"))?;
            }
            self.ledger.units.clear();
            return Ok(());
        }
        for package in packages {
            let mut clean = cargo()?;
            clean.args(["clean", "--release", "--quiet", "--package", &package]);
            // This fails for a package that only another project has. That one stays marked as stale.
            if Job::new(clean).output()?.status.success() {
                self.ledger.units.retain(|unit| unit.id[1] != package);
            }
        }
        Ok(())
    }

    /// Enters the units that a build has just run, whether or not it succeeded.
    pub fn enter(&mut self, trace: Trace) -> io::Result<()> {
        for (id, mut footprint) in trace.footprints {
            // Cargo itself never misses an edit to a source file that the compiler reached directly.
            let is_compiler = !id[2].is_empty();
            let is_plain_source = |path: &Path| {
                is_compiler
                    && path.starts_with(&self.source)
                    && path.extension().is_some_and(|it| it == "rs")
            };
            footprint.files.retain(|path, used| {
                used.change.is_none() && !path.starts_with(&self.target) && !is_plain_source(path)
            });
            footprint.links.retain(|_, target| !target.starts_with(&self.target));
            self.ledger.units.retain(|unit| unit.id != id);
            self.ledger.units.push(Unit { id, footprint });
        }
        self.save_ledger(trace.gap.is_none())
    }

    fn save_ledger(&mut self, is_complete: bool) -> io::Result<()> {
        self.ledger.is_complete = is_complete;
        fs::write(self.target.join(LEDGER), serde_json::to_vec(&self.ledger).unwrap_or_default())
    }

    /// What the packages in these `folders` were built from, now or in an earlier build.
    pub fn footprints_of<'s>(
        &'s self,
        folders: &'s [PathBuf],
    ) -> impl Iterator<Item = &'s Footprint> {
        let is_used = |unit: &&Unit| folders.iter().any(|folder| folder == Path::new(&unit.id[0]));
        self.ledger.units.iter().filter(is_used).map(|unit| &unit.footprint)
    }
}

fn keep_within_limits(target: &Path, processor: &str) -> io::Result<()> {
    let note = target.join("processor");
    let is_ours = fs::read_to_string(&note).is_ok_and(|noted| noted == processor);
    if target.exists() && (!is_ours || bytes_under(target)? > LARGEST_TARGET_BYTES) {
        fs::remove_dir_all(target)?;
    }
    fs::create_dir_all(target)?;
    fs::write(note, processor)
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
        let (target, built) = (folder.path().join("target"), folder.path().join("target/built"));
        keep_within_limits(&target, "zen").unwrap();
        let survives = |bytes, processor| {
            File::create(&built).unwrap().set_len(bytes).unwrap();
            keep_within_limits(&target, processor).unwrap();
            built.exists()
        };
        assert!(survives(1000, "zen"));
        assert!(!survives(LARGEST_TARGET_BYTES + 1, "zen"));
        assert!(!survives(1000, "skylake"));
    }
}
