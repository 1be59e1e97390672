//! A copy of a revision in which a command has built its programs.
//!
//! Each revision is built from nothing in a folder of its own, and stays there. A build may write
//! its own path into what it makes, so that could not be moved afterwards.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, io};

use tourlab_process::{Result, output_of};

use crate::checkout::Revision;
use crate::snapshot::digest;

const FILES: &str = "tree";
/// This file is written last, so a build that was killed is not taken for a finished one.
/// It is empty, or holds [`Tree::unwatched`].
const FINISHED: &str = "finished";
const LAST_LINES_SHOWN: usize = 20;
/// How the names of the variables begin that differ between two shells and shape no build.
const PASSING_VARIABLES: [&str; 9] =
    ["_", "COLUMNS", "LINES", "OLDPWD", "PWD", "SHLVL", "SSH_", "TERM", "TMUX"];

/// A built copy of a revision.
#[derive(Clone, Debug)]
pub struct Tree {
    /// The top of the copy.
    pub root: PathBuf,
    /// Why nobody saw whether its build read files of the checkout, if nobody did.
    pub unwatched: Option<String>,
    /// While this is open, no other run removes it from the cache.
    _hold: Option<Arc<File>>,
}

impl Tree {
    pub(crate) fn in_cache(folder: &Path, hold: File) -> io::Result<Self> {
        let unwatched =
            Some(fs::read_to_string(folder.join(FINISHED))?).filter(|it| !it.is_empty());
        Ok(Self { root: folder.join(FILES), unwatched, _hold: Some(Arc::new(hold)) })
    }

    /// One that was kept with [`Tree::copy_to`].
    pub fn at(root: PathBuf) -> Self {
        Self { root, unwatched: None, _hold: None }
    }

    /// Copies all of it into an empty folder.
    pub fn copy_to(&self, copy: &Path) -> io::Result<()> {
        for (path, kind) in self.contents()? {
            let (from, to) = (self.root.join(&path), copy.join(&path));
            if kind.is_dir() {
                fs::create_dir(to)?;
            } else if kind.is_symlink() {
                std::os::unix::fs::symlink(fs::read_link(from)?, to)?;
            } else if kind.is_file() {
                fs::copy(from, to)?;
            }
        }
        Ok(())
    }

    /// Each file, link and folder in it, in order, so that a folder comes before its contents.
    pub(crate) fn contents(&self) -> io::Result<Vec<(PathBuf, fs::FileType)>> {
        let (mut contents, mut folders) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.root.join(&folder))? {
                let entry = entry?;
                let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
                if kind.is_dir() {
                    folders.push(path.clone());
                }
                contents.push((path, kind));
            }
        }
        contents.sort_by(|(one, _), (other, _)| one.cmp(other));
        Ok(contents)
    }
}

pub(crate) fn is_built_in(folder: &Path) -> bool {
    folder.join(FINISHED).exists()
}

pub(crate) fn mark_built(folder: &Path, unwatched: Option<io::Error>) -> io::Result<()> {
    fs::write(folder.join(FINISHED), unwatched.map(|cause| cause.to_string()).unwrap_or_default())
}

/// Builds `revision` in a folder of the cache. The inner error is the end of what the build printed.
pub(crate) fn build(
    revision: &Revision,
    folder: &Path,
    within: &Path,
    command: Option<&str>,
) -> Result<Result<(), String>> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    revision.files.lay_out_afresh(&folder.join(FILES))?;
    let place = folder.join(FILES).join(within);
    fs::create_dir_all(&place)?;
    if let Some(command) = command {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("exec 2>&1\n{command}")).current_dir(&place);
        // With these, both sides would be built in one place, or read the wrong repository.
        shell.env_remove("CARGO_TARGET_DIR").env("GIT_CEILING_DIRECTORIES", folder);
        let output = output_of(&mut shell)?;
        if !output.status.success() {
            fs::remove_dir_all(folder)?;
            let printed = [output.stdout, output.stderr].concat();
            let printed = String::from_utf8_lossy(&printed);
            let lines: Vec<_> = printed.lines().collect();
            let last = lines[lines.len().saturating_sub(LAST_LINES_SHOWN)..].join("\n");
            let ending = format!("{last}\n`{command}` ended with {}", output.status);
            return Ok(Err(ending.trim_start().to_owned()));
        }
    }
    Ok(Ok(()))
}

/// A name for all that may shape a build from outside its files. A command may read any variable and
/// run any tool. Installing or upgrading a tool changes the time of its folder on the `PATH`, or
/// for Rust that of the toolchains.
pub(crate) fn surroundings() -> String {
    let mut facts = Vec::new();
    for (name, value) in env::vars_os() {
        if !PASSING_VARIABLES.iter().any(|start| name.as_bytes().starts_with(start.as_bytes())) {
            facts.push(format!("{name:?}={value:?}"));
        }
    }
    facts.sort();
    let rustup = env::var_os("RUSTUP_HOME").map(PathBuf::from);
    let rustup = rustup.or_else(|| Some(env::home_dir()?.join(".rustup"))).unwrap_or_default();
    let mut watched: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    watched.retain(|folder| folder.is_absolute());
    watched.push(rustup.join("settings.toml"));
    let toolchains = fs::read_dir(rustup.join("toolchains")).into_iter().flatten().flatten();
    watched.extend(toolchains.map(|toolchain| toolchain.path().join("bin")));
    for path in watched {
        facts.push(format!("{:?}", path.metadata().and_then(|found| found.modified()).ok()));
    }
    facts.push(format!("{:?}", tourlab_probe::host::Host::detect().cpu_model));
    digest(facts.iter().map(String::as_bytes))
}
