//! Asking git about one repository.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tourlab_process::{Error, Result, interrupt};

/// A hook of git's sets these for its own repository, and they would mislead git in a submodule.
const PLACES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

pub(crate) struct Git {
    pub folder: PathBuf,
    /// Variables to set, or without a value to remove.
    variables: Vec<(&'static str, Option<PathBuf>)>,
}

impl Git {
    /// git as the user would run it in `folder`.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: Vec::new() }
    }

    /// git for the repository that is nested in `folder`.
    pub fn nested_at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: PLACES.map(|name| (name, None)).into() }
    }

    /// git for the objects in `repository`, with a working tree and an index that are not the user's.
    pub fn aside(repository: &Path, work_tree: &Path, index: &Path) -> Self {
        let places = [repository, work_tree, index].map(|place| Some(place.to_owned()));
        Self { folder: work_tree.to_owned(), variables: PLACES.into_iter().zip(places).collect() }
    }

    /// All that a command prints, if it succeeds.
    pub fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.run(arguments).map_err(cannot_run)?;
        interrupt::check()?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(refusal(arguments[0], &output))
        }
    }

    /// The line that git prints. It exits 1 if there is no such thing, and 128 if it fails.
    pub fn look_up(&self, arguments: &[&str]) -> Result<Option<String>> {
        let output = self.run(arguments).map_err(cannot_run)?;
        interrupt::check()?;
        match output.status.code() {
            Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())),
            Some(1) => Ok(None),
            _ => Err(refusal(arguments[0], &output)),
        }
    }

    /// The commit that a branch, a tag or the like stands for.
    pub fn commit(&self, name: &str) -> Result<Option<String>> {
        let commit = format!("{name}^{{commit}}");
        self.look_up(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
    }

    /// The folder that holds the repository's objects, which is most often `.git`.
    pub fn repository(&self) -> Result<PathBuf> {
        Ok(path_of(self.output(&["rev-parse", "--absolute-git-dir"])?.trim_ascii_end()))
    }

    pub fn run(&self, arguments: &[&str]) -> io::Result<Output> {
        let mut git = Command::new("git");
        // Without the first, even git status may rewrite the index. Without the second, a temporary
        // index may leave a part of itself in the repository.
        git.env("GIT_OPTIONAL_LOCKS", "0").args(["-c", "core.splitIndex=false"]);
        for (name, value) in &self.variables {
            match value {
                Some(value) => git.env(name, value),
                None => git.env_remove(name),
            };
        }
        git.current_dir(&self.folder).args(arguments).stdin(Stdio::null()).output()
    }
}

pub(crate) fn path_of(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// The entries of a list that git printed under `-z`.
pub(crate) fn entries(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|&byte| byte == 0).filter(|entry| !entry.is_empty())
}

pub(crate) fn cannot_run(cause: io::Error) -> Error {
    Error::failure(format!("git cannot be run: {cause}"))
}

/// All of git's words on one line, since its advice comes last.
pub(crate) fn refusal(what: &str, output: &Output) -> Error {
    let words = String::from_utf8_lossy(&output.stderr);
    Error::bad_input(format!("git {what}: {}", Vec::from_iter(words.split_whitespace()).join(" ")))
}
