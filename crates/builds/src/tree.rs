//! A copy of a revision in which a command has built its programs.
//!
//! Each revision is built from nothing in a folder of its own, and stays there. A build may write
//! its own path into what it makes, so that could not be moved afterwards.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::{fs, io};

use tourlab_process::Result;

use crate::cache::{CachedBuild, RECORD};
use crate::contents::{contents, remove};
use crate::harmless::is_python_cache;
use crate::record::BuildRecord;
use crate::variables::Variables;

/// The folder of the revision's files, within the side's own.
pub(crate) const FILES: &str = "tree";
/// Lists what the side's folder held once it was built.
const INVENTORY: &str = "inventory.json";
const LAST_LINES_SHOWN: usize = 60;

/// The size, date and mode of each file. A folder's are left at zero.
type Inventory = BTreeMap<PathBuf, (u64, i64, i64, u32)>;

/// A built copy of a revision.
#[derive(Clone, Debug)]
pub struct Tree {
    /// The folder that this side has to itself. A build into `../build` lands in it.
    pub home: PathBuf,
    /// The top of the copy, in that folder.
    pub root: PathBuf,
    /// What keeps its commands' tools from sharing a folder with the other side.
    pub variables: Variables,
    cached: Option<Arc<CachedBuild>>,
}

impl Tree {
    pub(crate) fn in_cache(cached: Arc<CachedBuild>, variables: Variables) -> Self {
        let home = cached.folder.clone();
        Self { root: home.join(FILES), home, variables, cached: Some(cached) }
    }

    /// A copy of one that was kept elsewhere.
    pub fn at(home: PathBuf, root: PathBuf) -> Self {
        Self { variables: Variables::apart_in(&home, None), home, root, cached: None }
    }

    /// What its build touched outside, unless it is a copy.
    pub fn record(&self) -> Option<&BuildRecord> {
        Some(&self.cached.as_ref()?.record)
    }

    /// `path` from the top of the copy, if it lies in the side's own folder.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        match path.strip_prefix(&self.root) {
            Ok(within) => Some(within.to_owned()),
            Err(_) => Some(Path::new("..").join(path.strip_prefix(&self.home).ok()?)),
        }
    }
}

/// The user's `command`, to be run by `sh` in `folder`.
pub(crate) fn shell(command: &str, folder: &Path, variables: &Variables) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("exec 2>&1\n{command}")).current_dir(folder);
    variables.apply(&mut shell);
    shell
}

/// The end of what a failed `command` printed.
pub(crate) fn ending_of(command: &str, output: Output) -> String {
    let printed = [output.stdout, output.stderr].concat();
    let printed = String::from_utf8_lossy(&printed);
    let lines: Vec<_> = printed.lines().collect();
    let last = lines[lines.len().saturating_sub(LAST_LINES_SHOWN)..].join("\n");
    format!("{last}\n`{command}` ended with {}", output.status).trim_start().to_owned()
}

/// Notes what `home` holds now that it is built.
pub(crate) fn save_inventory(home: &Path) -> Result<()> {
    let json = serde_json::to_vec(&inventory_of(home)?).unwrap_or_default();
    Ok(fs::write(home.join(INVENTORY), json)?)
}

/// Removes whatever earlier runs have left in `home`, and says whether it is then as it was built.
pub(crate) fn restore(home: &Path) -> io::Result<bool> {
    let built: Inventory = serde_json::from_slice(&fs::read(home.join(INVENTORY))?)?;
    let mut present = inventory_of(home)?;
    for (path, _) in present.extract_if(.., |path, _| !built.contains_key(path)) {
        remove(&home.join(path))?;
    }
    Ok(present == built)
}

fn inventory_of(home: &Path) -> io::Result<Inventory> {
    let mut inventory = Inventory::new();
    for (path, kind) in contents(home)? {
        if is_python_cache(&path) || path == Path::new(INVENTORY) || path == Path::new(RECORD) {
            continue;
        }
        let found = home.join(&path).symlink_metadata()?;
        let facts = (found.len(), found.mtime(), found.mtime_nsec(), found.mode());
        inventory.insert(path, if kind.is_dir() { Default::default() } else { facts });
    }
    Ok(inventory)
}
