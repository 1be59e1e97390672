//! Recognising a file outside the two copies as an installed version of one in which they differ.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use tourlab_builds::harmless::is_python_cache;
use tourlab_builds::{Tree, contents};

use crate::sides::Sides;

/// Unrelated packages have files of one name in folders of these names.
const COMMON_FOLDERS: [&str; 8] = ["bin", "build", "core", "dist", "lib", "src", "tests", "utils"];
/// A module of a single file is installed straight into one of these.
const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];

/// The files that both trees have, by what an installed copy would have in common with them.
pub(super) struct ChangedFiles {
    roots: Sides<PathBuf>,
    by_name: HashMap<OsString, Vec<PathBuf>>,
    by_size: HashMap<u64, Vec<PathBuf>>,
}

impl ChangedFiles {
    pub fn between(trees: Sides<&Tree>) -> Self {
        let roots = trees.map(|tree| tree.root.clone());
        let mut files = Self { roots, by_name: HashMap::new(), by_size: HashMap::new() };
        if files.roots.old == files.roots.new {
            return files;
        }
        for (path, _) in contents::contents(&files.roots.new).unwrap_or_default() {
            let found = files
                .roots
                .map(|root| root.join(&path).symlink_metadata().ok().filter(|it| it.is_file()));
            let Some(found) = found.transpose() else { continue };
            if path.starts_with(".git") || is_python_cache(&path) {
                continue;
            }
            for size in [found.old.len(), found.new.len()] {
                files.by_size.entry(size).or_default().push(path.clone());
            }
            files
                .by_name
                .entry(path.file_name().unwrap_or_default().into())
                .or_default()
                .push(path);
        }
        files
    }

    /// The files that differ between the sides, and of which `outside` seems to be a version: it has
    /// the contents of either side's, or the name of the same program or module.
    pub fn originals_of(&self, outside: &Path, is_run: bool) -> Vec<&Path> {
        let size = outside.metadata().map_or(0, |found| found.len());
        let named_alike = self.by_name.get(outside.file_name().unwrap_or_default());
        let sized_alike = self.by_size.get(&size).filter(|_| size > 0);
        let is_code = is_run || outside.to_string_lossy().contains(".so");
        let mut originals = Vec::new();
        for own in named_alike.into_iter().chain(sized_alike).flatten() {
            let versions = self.roots.map(|root| fs::read(root.join(own)).ok());
            if versions.old == versions.new {
                continue;
            }
            let has_name =
                own.file_name() == outside.file_name() && (is_code || is_same_module(own, outside));
            let bytes = fs::read(outside).ok().filter(|bytes| !bytes.is_empty());
            if has_name || bytes.is_some() && versions.either(|version| *version == bytes) {
                originals.push(own.as_path());
            }
        }
        originals
    }
}

/// Whether two files of one name lie in a package of one name too.
fn is_same_module(own: &Path, outside: &Path) -> bool {
    let folder_of = |file: &Path| file.parent()?.file_name()?.to_str().map(String::from);
    folder_of(outside).is_some_and(|folder| {
        PACKAGE_FOLDERS.contains(&&*folder) && !own.ends_with("__init__.py")
            || !COMMON_FOLDERS.contains(&&*folder) && Some(folder) == folder_of(own)
    })
}
