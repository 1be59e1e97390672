//! Reading revisions out of a git checkout, and changing nothing in it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, io};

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

/// What was looked for, or the reason why it plainly does not exist. Whatever leaves that in doubt,
/// such as a repository that git refuses to read, is an error.
pub enum Found<T> {
    /// It exists.
    Present(T),
    /// It does not, and this is the error for someone who cannot do without it.
    Absent(Error),
}

impl<T> Found<T> {
    /// It, for someone who cannot do without it.
    pub fn required(self) -> Result<T> {
        match self {
            Self::Present(found) => Ok(found),
            Self::Absent(why) => Err(why),
        }
    }

    fn absent(why: impl std::fmt::Display) -> Result<Self> {
        Ok(Self::Absent(Error::bad_input(why)))
    }
}

impl Checkout {
    /// The checkout that the current folder lies in.
    pub fn discover() -> Result<Found<Self>> {
        let outside = Self { root: PathBuf::from(".") };
        let output = match outside.run_git(&["rev-parse", "--show-toplevel"]) {
            Ok(output) => output,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Ok(Found::Absent(cannot_run_git(cause)));
            }
            Err(cause) => return Err(cannot_run_git(cause)),
        };
        crate::interrupt::check()?;
        if !output.status.success() {
            if lies_under_repository()? {
                return Err(git_error("cannot read this checkout", &output));
            }
            return Found::absent("this folder is not in a git checkout");
        }
        let root = PathBuf::from(OsStr::from_bytes(output.stdout.trim_ascii_end()));
        if !root.join(WORKER_MANIFEST).exists() {
            return Found::absent(format!(
                "this git checkout is not one of tourlab: it has no {WORKER_MANIFEST}"
            ));
        }
        Ok(Found::Present(Self { root }))
    }

    /// The top of its working tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The files as they are now: tracked or not, staged or not, but not the ignored ones.
    pub(super) fn working_tree(&self) -> Result<Revision> {
        let listing =
            self.git(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let paths = listing
            .split(|&byte| byte == 0)
            .map(|path| Path::new(OsStr::from_bytes(path)).to_owned());
        Ok(Revision {
            label: "working tree".to_owned(),
            commit: self.commit("HEAD")?,
            dirty: !self.git(&["status", "--porcelain"])?.is_empty(),
            files: Snapshot::of_files(&self.root, paths)?,
        })
    }

    /// The revision that a branch, tag or commit names.
    pub fn revision(&self, name: &str) -> Result<Found<Revision>> {
        match self.commit(name)? {
            Some(commit) => self.export(name.to_owned(), commit),
            None => {
                Found::absent(format!("git knows no revision {name:?}{}", self.hint_if_shallow()))
            }
        }
    }

    /// Where the present branch left the default branch.
    pub fn merge_base(&self) -> Result<Found<Revision>> {
        let hint = self.hint_if_shallow();
        if self.commit("HEAD")?.is_none() {
            return Found::absent("this branch has no commit yet");
        }
        for branch in DEFAULT_BRANCHES {
            if self.commit(branch)?.is_some() {
                return match self.look_up(&["merge-base", "HEAD", branch])? {
                    Some(base) => self.export(format!("merge base with {branch}"), base),
                    None => Found::absent(format!("HEAD shares no history with {branch}{hint}")),
                };
            }
        }
        Found::absent(format!("there is no branch main or master{hint}"))
    }

    fn export(&self, label: String, commit: String) -> Result<Found<Revision>> {
        let files = Snapshot::of_archive(&self.git(&["archive", "--format=tar", &commit])?)?;
        if files.text(WORKER_MANIFEST).is_none() {
            return Found::absent(format!("{label} has no worker to build"));
        }
        Ok(Found::Present(Revision { label, commit: Some(commit), dirty: false, files }))
    }

    fn commit(&self, name: &str) -> Result<Option<String>> {
        let commit = format!("{name}^{{commit}}");
        self.look_up(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    /// The line that git prints. It exits 1 if there is no such thing, and 128 if it fails.
    fn look_up(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.run_git(arguments).map_err(cannot_run_git)?;
        crate::interrupt::check()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
            Some(1) => Ok(None),
            _ => Err(git_error(arguments[0], &output)),
        }
    }

    fn hint_if_shallow(&self) -> &'static str {
        match self.git(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok(b"true\n") => " in this shallow clone; git fetch --unshallow brings the history",
            _ => "",
        }
    }

    fn git(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.run_git(arguments).map_err(cannot_run_git)?;
        crate::interrupt::check()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(git_error(arguments[0], &output))
        }
    }

    fn run_git(&self, arguments: &[&str]) -> io::Result<Output> {
        let mut git = Command::new("git");
        // Without this, even git status may rewrite the index.
        git.env("GIT_OPTIONAL_LOCKS", "0");
        git.current_dir(&self.root).args(arguments).stdin(Stdio::null()).output()
    }
}

fn cannot_run_git(cause: io::Error) -> Error {
    Error::failure(format!("git cannot be run: {cause}"))
}

/// All of git's words on one line, since its advice comes last.
fn git_error(what: &str, output: &Output) -> Error {
    let words = String::from_utf8_lossy(&output.stderr);
    Error::bad_input(format!("git {what}: {}", Vec::from_iter(words.split_whitespace()).join(" ")))
}

/// Whether git had a repository to find from here. It fails alike where there is none and where
/// it refuses the one that there is, and its words for that depend on the language.
fn lies_under_repository() -> io::Result<bool> {
    let ceilings = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let ceilings: Vec<_> = env::split_paths(&ceilings).collect();
    let here = env::current_dir()?;
    let mut searched =
        here.ancestors().take_while(|&folder| !ceilings.iter().any(|it| it == folder));
    Ok(env::var_os("GIT_DIR").is_some() || searched.any(|folder| folder.join(".git").exists()))
}
