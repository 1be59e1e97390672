//! Catching the build of a commit that reaches past its copy, into the user's own checkout.
//!
//! An absolute path in a makefile, a manifest or a link does that. Both sides would then be built
//! from the same edited source, and any edit would pass as "identical".

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tourlab_process::{Error, Result};

use crate::checkout::Revision;
use crate::opened::FolderWatch;

/// The files of the checkout that the build of one revision must not read.
pub(crate) struct LiveSource<'a> {
    checkout: &'a Path,
    label: &'a str,
    /// Those of the working tree that the revision lacks, or has with other contents.
    differing: BTreeSet<&'a Path>,
}

impl<'a> LiveSource<'a> {
    pub fn new(checkout: &'a Path, working_tree: &'a Revision, built: &'a Revision) -> Self {
        let differing = working_tree.files.paths_unlike(&built.files);
        Self { checkout, label: &built.label, differing }
    }

    /// Runs `build`, which must start from nothing, and fails if it opens one of those files.
    /// If the build could not be watched, it stands, and this gives the cause.
    pub fn watch_over(&self, build: impl Fn() -> Result<()>) -> Result<Option<io::Error>> {
        if self.differing.is_empty() {
            return build().map(|()| None);
        }
        let first = match self.opened_during(&build)? {
            Ok(files) if files.is_empty() => return Ok(None),
            Ok(files) => files,
            Err(cause) => return Ok(Some(cause)),
        };
        // The kernel does not say who opened a file. An editor may, but hardly during both builds.
        let second = match self.opened_during(&build)? {
            Ok(files) => files,
            Err(cause) => return Ok(Some(cause)),
        };
        match second.intersection(&first).next() {
            Some(file) => Err(self.refusal(file)),
            None => Ok(None),
        }
    }

    /// Fails if one of those files went into a `program` of Cargo's. Cargo lists the source files
    /// beside it, in the syntax of a makefile: `program: first second\ file`.
    pub fn check_sources_of(&self, program: &Path) -> Result<()> {
        let listing = fs::read(program.with_added_extension("d"))?;
        let listing = String::from_utf8_lossy(&listing).replace("\\ ", "\0");
        for source in listing.split_ascii_whitespace().skip(1) {
            let Ok(source) = fs::canonicalize(source.replace('\0', " ")) else { continue };
            if let Ok(file) = source.strip_prefix(self.checkout)
                && self.differing.contains(file)
            {
                return Err(self.refusal(file));
            }
        }
        Ok(())
    }

    /// The outer error is the build's, and the inner one the watch's.
    fn opened_during(
        &self,
        build: impl Fn() -> Result<()>,
    ) -> Result<io::Result<BTreeSet<PathBuf>>> {
        let folders = BTreeSet::from_iter(self.differing.iter().filter_map(|file| file.parent()));
        let watch = FolderWatch::start(self.checkout, folders.into_iter().map(Path::to_owned));
        build()?;
        let mut opened = watch.and_then(FolderWatch::finish);
        if let Ok(files) = &mut opened {
            files.retain(|file| self.differing.contains(file.as_path()));
        }
        Ok(opened)
    }

    fn refusal(&self, file: &Path) -> Error {
        Error::BadInput(format!(
            "the build of {} reads {} from your checkout and not from its own revision, so both \
             sides would be the same code; make the path or link that leads there a relative one",
            self.label,
            file.display()
        ))
    }
}
