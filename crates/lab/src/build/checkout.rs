//! Reading revisions out of a git checkout, and changing nothing in it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::snapshot::Snapshot;
use crate::{Error, Result};

const WORKER_MANIFEST: &str = "crates/worker/Cargo.toml";
const DEFAULT_BRANCHES: [&str; 5] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// A git checkout of tourlab.
pub struct Checkout {
    pub(super) root: PathBuf,
}

/// The source of one side.
pub struct Revision {
    /// What to call it in a report.
    pub label: String,
    pub(super) commit: Option<String>,
    pub(super) dirty: bool,
    pub(super) files: Snapshot,
}

impl Revision {
    /// Whether the two differ in nothing but documents and reports.
    pub fn has_same_source(&self, other: &Self) -> bool {
        self.files.fingerprint() == other.files.fingerprint()
    }
}

impl Checkout {
    /// The checkout that the current folder lies in. The error says why there is none.
    pub fn discover() -> Result<Self> {
        let outside = Self { root: PathBuf::from(".") };
        let root = outside.git(&["rev-parse", "--show-toplevel"]).map_err(|error| match error {
            Error::BadInput(_) => Error::bad_input("this folder is not in a git checkout"),
            other => other,
        })?;
        let root = PathBuf::from(OsStr::from_bytes(root.trim_ascii_end()));
        if !root.join(WORKER_MANIFEST).exists() {
            return Err(Error::bad_input(format!(
                "this git checkout is not one of tourlab: it has no {WORKER_MANIFEST}"
            )));
        }
        Ok(Self { root })
    }

    /// The files as they are now: tracked or not, staged or not, but not the ignored ones.
    pub fn working_tree(&self) -> Result<Revision> {
        let listing =
            self.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let paths = listing
            .split(|&byte| byte == 0)
            .map(|path| Path::new(OsStr::from_bytes(path)).to_owned());
        Ok(Revision {
            label: "working tree".to_owned(),
            commit: self.commit("HEAD"),
            dirty: !self.git(&["status", "--porcelain"])?.is_empty(),
            files: Snapshot::of_files(&self.root, paths)?,
        })
    }

    /// The revision that a branch, tag or commit names.
    pub fn revision(&self, name: &str) -> Result<Revision> {
        let missing = || {
            Error::bad_input(format!("git knows no revision {name:?}{}", self.hint_if_shallow()))
        };
        self.export(name.to_owned(), self.commit(name).ok_or_else(missing)?)
    }

    /// Where the present branch left the default branch.
    pub fn merge_base(&self) -> Result<Revision> {
        let hint = self.hint_if_shallow();
        let Some(branch) =
            DEFAULT_BRANCHES.into_iter().find(|branch| self.commit(branch).is_some())
        else {
            return Err(Error::bad_input(format!("there is no branch main or master{hint}")));
        };
        let base = self.git(&["merge-base", "HEAD", branch]);
        let base = base
            .map_err(|_| Error::bad_input(format!("HEAD shares no history with {branch}{hint}")))?;
        self.export(
            format!("merge base with {branch}"),
            String::from_utf8_lossy(&base).trim().to_owned(),
        )
    }

    fn export(&self, label: String, commit: String) -> Result<Revision> {
        let files = Snapshot::of_archive(&self.git(&["archive", "--format=tar", &commit])?)?;
        if files.text(WORKER_MANIFEST).is_none() {
            return Err(Error::bad_input(format!("{label} has no worker to build")));
        }
        Ok(Revision { label, commit: Some(commit), dirty: false, files })
    }

    fn commit(&self, name: &str) -> Option<String> {
        let output = self.git(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ]);
        Some(String::from_utf8_lossy(&output.ok()?).trim().to_owned())
    }

    fn hint_if_shallow(&self) -> &'static str {
        match self.git(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok(b"true\n") => " in this shallow clone; git fetch --unshallow brings the history",
            _ => "",
        }
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        // Without this, even git status may rewrite the index.
        git.env("GIT_OPTIONAL_LOCKS", "0")
            .current_dir(&self.root)
            .args(arguments)
            .stdin(Stdio::null());
        let output =
            git.output().map_err(|cause| Error::failure(format!("git cannot be run: {cause}")))?;
        crate::interrupt::check()?;
        if !output.status.success() {
            return Err(Error::bad_input(format!(
                "git {}: {}",
                arguments[0],
                crate::process::excerpt(&output.stderr)
            )));
        }
        Ok(output.stdout)
    }
}
