//! Replacing many files as if in one step.
//!
//! The new files are written in full to a staging folder, and their manifest goes there last. Up
//! to then the earlier run is untouched. From then on the new one is whole, and only has to be moved
//! into place, which the next process finishes if this one is killed. The file that marks a run,
//! such as `run.json`, leaves first and arrives last, so a mixture never reads as a run.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::manifest::{MANIFEST, Manifest};
use super::{OutFile, write_whole};
use crate::RunKind;

/// The staging folder of `folder`. It is there for as long as a run has claimed that.
pub(super) fn of(folder: &Path) -> PathBuf {
    folder.join(".tourlab-staging")
}

/// Writes `files` out of sight. `manifest` lists all that is to be in the folder afterwards.
pub(super) fn stage(folder: &Path, files: &[OutFile], manifest: &Manifest) -> io::Result<()> {
    let staging = of(folder);
    for file in files {
        let mut staged = File::create(with_parent(&staging.join(&file.path))?)?;
        staged.write_all(&file.contents)?;
        staged.sync_data()?;
    }
    write_whole(&staging.join(MANIFEST), |out| write!(out, "{manifest}"))
}

/// Moves the staged files into place if they are all there, and otherwise discards them. Every
/// step may be repeated. Returns the new names of the files that were in the way.
pub(super) fn settle(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let staging = of(folder);
    let mut set_aside = Vec::new();
    if let Some(new) = Manifest::read(&staging)? {
        let old = Manifest::read(folder)?.unwrap_or_default();
        let mut arriving: Vec<_> = new.names().filter(|name| staging.join(name).exists()).collect();
        arriving.sort_by_key(|&name| RunKind::is_mark(name));
        let retired = old.names().filter(|name| !new.lists(name));
        let mut leaving: Vec<_> = retired.chain(arriving.iter().copied()).collect();
        leaving.sort_by_key(|&name| !RunKind::is_mark(name));

        for name in leaving {
            set_aside.extend(clear(folder, name, &old)?);
        }
        for name in arriving {
            fs::rename(staging.join(name), with_parent(&folder.join(name))?)?;
        }
        fs::rename(staging.join(MANIFEST), folder.join(MANIFEST))?;
    }
    for entry in fs::read_dir(&staging)? {
        let path = entry?.path();
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path))?;
    }
    Ok(set_aside)
}

/// Deletes a file that is as tourlab wrote it. Any other is renamed, and its new path returned.
fn clear(folder: &Path, name: &str, written: &Manifest) -> io::Result<Option<PathBuf>> {
    let path = folder.join(name);
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    if is_free(&path) || obstacle(folder, name).is_some() {
        return Ok(None);
    }
    if written.vouches_for(folder, name) {
        fs::remove_file(&path)?;
        // This fails unless it was the last file of a subfolder.
        let _ = path.parent().map(fs::remove_dir);
        return Ok(None);
    }
    let ending = path.extension().unwrap_or_default();
    let names =
        (1..).map(|n| path.with_extension(format!("edited-{n}")).with_added_extension(ending));
    let aside = names.into_iter().find(is_free).ok_or(io::ErrorKind::AlreadyExists)?;
    fs::rename(&path, &aside)?;
    Ok(Some(aside))
}

/// A file or a link that stands where `name` needs a subfolder.
pub(super) fn obstacle(folder: &Path, name: &str) -> Option<PathBuf> {
    let subfolders = name.match_indices('/').map(|(end, _)| folder.join(&name[..end]));
    subfolders.into_iter().find(|path| path.symlink_metadata().is_ok_and(|found| !found.is_dir()))
}

fn with_parent(path: &Path) -> io::Result<&Path> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    Ok(path)
}
