//! What a build took from outside its copy, and what it left there.
//!
//! A cached build is reused only while all of that is unchanged.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tourlab_process::trace::{Change, Footprint, Stamp, Use, names_in, resolve};

use crate::contents::contents;
use crate::digest::digest_of_file;
use crate::harmless::{is_in_store, is_named_as_log, is_python_cache};

/// The outside of one build.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildRecord {
    /// What it touched outside its copy.
    pub outside: Footprint,
    /// The files of its own copy that it read.
    pub read_inside: BTreeSet<PathBuf>,
    /// The files that its copy came with, and that it wrote again.
    pub rewritten_inside: BTreeSet<PathBuf>,
    /// Those that it looked at, and neither read nor wrote.
    pub noticed_inside: BTreeSet<PathBuf>,
    /// The paths in its copy at which it looked for something in vain, and made nothing.
    #[serde(default)]
    pub missed_inside: BTreeSet<PathBuf>,
    /// The folders of its copy that it listed, as a wildcard does.
    #[serde(default)]
    pub listed_inside: BTreeSet<PathBuf>,
    /// The files that it wrote outside and left, but for logs and the stores of tools.
    pub products: BTreeMap<PathBuf, Product>,
    /// Why it may have touched more, if it may. It is then never reused.
    pub gap: Option<String>,
    /// If the build depends on git's answers, the fingerprint of those.
    pub(crate) git: Option<String>,
    /// Where its source lay as it was built.
    pub built_in: PathBuf,
}

/// A file as a build left it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Product {
    stamp: Stamp,
    /// A name for its contents, or for where it leads if it is a link.
    pub digest: String,
}

impl BuildRecord {
    /// The record of a build that has just ended, and that had `own_folder` to itself.
    pub(crate) fn new(footprint: &Footprint, own_folder: &Path, gap: Option<String>) -> Self {
        let mut record = Self { gap, ..Self::default() };
        record.add(footprint, own_folder);
        record.add_products(footprint, own_folder);
        for (path, used) in footprint.files.iter().filter(|it| it.0.starts_with(own_folder)) {
            if used.takes_contents() {
                record.read_inside.insert(path.clone());
            }
            if used.listing.is_some() {
                record.listed_inside.insert(path.clone());
            }
            if is_rewritten(path, used) {
                record.rewritten_inside.insert(path.clone());
            } else if used.found.is_file() && !used.takes_contents() {
                record.noticed_inside.insert(path.clone());
            } else if used.is_missed() {
                record.missed_inside.insert(path.clone());
            }
        }
        record
    }

    /// Adds what `footprint` left outside `own_folder`.
    pub(crate) fn add_products(&mut self, footprint: &Footprint, own_folder: &Path) {
        for (path, used) in footprint.changed() {
            if path.starts_with(own_folder) || is_in_store(path) || is_log(path, used) {
                continue;
            }
            // It was opened for writing and left as it was, or the call failed.
            if used.found.is_file() && Stamp::of(path) == used.found {
                continue;
            }
            // A folder may have been filled elsewhere and then moved here.
            let is_new_folder =
                used.change == Some(Change::Replace) && Stamp::of(path) == Stamp::Folder;
            let inner = if is_new_folder { contents(path).unwrap_or_default() } else { Vec::new() };
            for file in inner.iter().map(|(inner, _)| path.join(inner)).chain([path.to_owned()]) {
                let is_known = file != path
                    && footprint.files.get(&file).is_some_and(|it| it.change.is_some());
                // An attempt to remove a folder that is not empty leaves all of it as it was.
                let is_older = used.found == Stamp::Folder && is_older(&file, own_folder);
                if !is_known && !is_older && !is_python_cache(&file) {
                    self.products.extend(Product::at(&file).map(|product| (file, product)));
                }
            }
        }
    }

    /// Adds what `footprint` touched outside `own_folder`.
    pub(crate) fn add(&mut self, footprint: &Footprint, own_folder: &Path) {
        for (path, used) in footprint.files.iter().filter(|it| !it.0.starts_with(own_folder)) {
            let known = self.outside.files.entry(path.clone()).or_insert_with(|| used.clone());
            known.is_read |= used.is_read;
            known.is_run |= used.is_run;
        }
        for (link, target) in footprint.links.iter().filter(|it| !it.0.starts_with(own_folder)) {
            self.outside.links.insert(link.clone(), target.clone());
        }
    }

    /// Adds the record of another build, whose results this one has taken over.
    pub(crate) fn take_in(&mut self, other: &Self, own_folder: &Path) {
        self.add(&other.outside, own_folder);
        self.read_inside
            .extend(other.read_inside.iter().filter(|it| it.starts_with(own_folder)).cloned());
        self.rewritten_inside.extend(other.rewritten_inside.iter().cloned());
        self.noticed_inside.extend(other.noticed_inside.iter().cloned());
        self.missed_inside.extend(other.missed_inside.iter().cloned());
        self.listed_inside.extend(other.listed_inside.iter().cloned());
        self.products.extend(other.products.clone());
        self.gap = self.gap.take().or(other.gap.clone());
    }

    /// Whether building again would give the same, with git's answers having this fingerprint.
    pub(crate) fn is_current(&self, git: &str) -> bool {
        self.gap.is_none()
            && self.suits(git)
            && is_unchanged(&self.outside)
            && self.products.iter().all(|(path, product)| Stamp::of(path) == product.stamp)
    }

    pub(crate) fn suits(&self, git: &str) -> bool {
        self.git.as_ref().is_none_or(|own| own == git)
    }
}

impl Product {
    /// The file or link that is at `path` now.
    pub fn at(path: &Path) -> Option<Self> {
        let stamp = Stamp::of(path);
        let digest = match &stamp {
            Stamp::File { .. } => digest_of_file(path).ok()?,
            Stamp::Link(target) => target.to_string_lossy().into_owned(),
            _ => return None,
        };
        Some(Self { stamp, digest })
    }
}

/// Whether a build wrote a file that it found at `path`. Giving it another mode does not count, and leaves it with
/// its date from before it was copied.
fn is_rewritten(path: &Path, used: &Use) -> bool {
    let Stamp::File { changed_ns: copied_ns, .. } = used.found else { return false };
    let has_old_date =
        path.symlink_metadata().is_ok_and(|file| file.mtime() < copied_ns / 1_000_000_000);
    used.change.is_some() && !(used.change == Some(Change::Edit) && has_old_date)
}

/// Whether `file` was made before `folder`, as far as the file system knows.
fn is_older(file: &Path, folder: &Path) -> bool {
    let made = |path: &Path| path.symlink_metadata().and_then(|found| found.created());
    matches!((made(file), made(folder)), (Ok(file), Ok(folder)) if file < folder)
}

fn is_log(path: &Path, used: &Use) -> bool {
    !used.is_read && (used.change == Some(Change::Append) || is_named_as_log(path))
}

/// Whether all that a job took from `footprint`, and did not write itself, is still as it found it.
pub(crate) fn is_unchanged(footprint: &Footprint) -> bool {
    let mut taken = footprint
        .files
        .iter()
        .filter(|(path, used)| used.change.is_none() && !is_python_cache(path));
    let leads_there = |(link, target): (&PathBuf, &PathBuf)| {
        let is_own_work = footprint.files.get(target).is_some_and(|used| used.change.is_some());
        is_own_work || resolve(link) == resolve(target)
    };
    taken.all(|(path, used)| {
        Stamp::of(path) == used.found
            && used.listing.as_ref().is_none_or(|names| are_same_names(names, &names_in(path)))
    }) && footprint.links.iter().all(leads_there)
}

/// Whether two listings of a folder differ in nothing but Python's cache.
pub fn are_same_names(one: &[OsString], other: &[OsString]) -> bool {
    let counts = |name: &&OsString| !is_python_cache(Path::new(name));
    one.iter().filter(counts).eq(other.iter().filter(counts))
}
