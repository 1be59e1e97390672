//! Asking git about one repository.

use std::ffi::OsStr;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use rustix::fs::{MemfdFlags, memfd_create};
use tourlab_process::{Error, Result, interrupt};

/// A temporary index must neither leave a part of itself in the repository nor set off its hooks.
const SETTINGS: [&str; 2] = ["core.splitIndex=false", "core.hooksPath=/dev/null"];

#[derive(Clone)]
pub(crate) struct Git {
    pub folder: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Git {
    /// git as the user would run it in `folder`.
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), variables: Vec::new() }
    }

    /// The same with one of git's variables set, such as `GIT_INDEX_FILE`.
    pub fn with(mut self, variable: &'static str, path: &Path) -> Self {
        self.variables.push((variable, path.to_owned()));
        self
    }

    /// All that a command prints, if it succeeds.
    pub fn output(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        self.output_for(arguments, &[])
    }

    /// Likewise for a command that reads `input`.
    pub fn output_for(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut stdin = std::fs::File::from(
            memfd_create("tourlab-input", MemfdFlags::CLOEXEC).map_err(io::Error::from)?,
        );
        stdin.write_all(input)?;
        stdin.rewind()?;
        let output = self.command(arguments).stdin(stdin).output().map_err(cannot_run)?;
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

    /// The repository's own folder, which is most often `.git`.
    pub fn repository(&self) -> Result<PathBuf> {
        Ok(path_of(self.output(&["rev-parse", "--absolute-git-dir"])?.trim_ascii_end()))
    }

    /// The folder that holds the objects and branches. Linked worktrees share one.
    pub fn common_folder(&self) -> Result<PathBuf> {
        let folder = path_of(self.output(&["rev-parse", "--git-common-dir"])?.trim_ascii_end());
        Ok(self.folder.join(folder).canonicalize()?)
    }

    pub fn run(&self, arguments: &[&str]) -> io::Result<Output> {
        self.command(arguments).stdin(Stdio::null()).output()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        // Without this, even git status may rewrite the index.
        git.env("GIT_OPTIONAL_LOCKS", "0").envs(self.variables.iter().cloned());
        for setting in SETTINGS {
            git.args(["-c", setting]);
        }
        git.current_dir(&self.folder).args(arguments);
        git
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
