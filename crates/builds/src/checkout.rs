//! Finding revisions in a git checkout, and changing nothing in it.

use std::path::{Path, PathBuf};
use std::{env, io};

use tourlab_process::{Error, Result, interrupt};

use crate::git::{self, Git};
use crate::listing;
use crate::snapshot::Snapshot;

const DEFAULT_BRANCHES: [&str; 5] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// A git checkout.
pub struct Checkout {
    git: Git,
}

/// A commit that the checkout has.
#[derive(Clone, Debug)]
pub struct Commit {
    /// Its full hash.
    pub id: String,
    /// What to call it: the name that it was asked for by, or in a range its subject.
    pub label: String,
}

/// The source of one side.
#[derive(Clone)]
pub struct Revision {
    /// What to call it in a report.
    pub label: String,
    pub(crate) commit: Option<String>,
    pub(crate) dirty: bool,
    pub(crate) files: Snapshot,
}

impl Revision {
    /// The bytes of one of its files, unless that is missing or very large.
    pub fn file(&self, path: &Path) -> Option<&[u8]> {
        self.files.bytes(path)
    }

    /// Whether it has a file at `path`, or any under it.
    pub fn has(&self, path: &Path) -> bool {
        self.files.has(path)
    }

    /// Whether git tracks a file of it at `path`.
    pub fn tracks(&self, path: &Path) -> bool {
        self.files.tracks(path)
    }

    /// Adds the files that `other` has under `folder`.
    pub fn borrow(&mut self, folder: &Path, other: &Self) {
        self.files.borrow(folder, &other.files);
    }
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

    /// It does not exist, for this reason.
    pub fn absent(why: impl std::fmt::Display) -> Result<Self> {
        Ok(Self::Absent(Error::bad_input(why)))
    }
}

impl Checkout {
    /// The checkout that the current folder lies in.
    pub fn discover() -> Result<Found<Self>> {
        let output = match Git::at(Path::new(".")).run(&["rev-parse", "--show-toplevel"]) {
            Ok(output) => output,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Ok(Found::Absent(git::cannot_run(cause)));
            }
            Err(cause) => return Err(git::cannot_run(cause)),
        };
        interrupt::check()?;
        if !output.status.success() {
            if lies_under_repository()? {
                return Err(git::refusal("cannot read this checkout", &output));
            }
            return Found::absent("this folder is not in a git checkout");
        }
        Ok(Found::Present(Self { git: Git::at(&git::path_of(output.stdout.trim_ascii_end())) }))
    }

    /// The current folder and those above it, as far up as git would look for a repository.
    pub fn folders_searched() -> io::Result<Vec<PathBuf>> {
        let ceilings = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
        let ceilings: Vec<_> = env::split_paths(&ceilings).collect();
        let mut searched = Vec::new();
        for folder in env::current_dir()?.ancestors() {
            if !searched.is_empty() && ceilings.iter().any(|ceiling| ceiling == folder) {
                break;
            }
            searched.push(folder.to_owned());
            if folder.join(".git").exists() {
                break;
            }
        }
        Ok(searched)
    }

    /// The top of its working tree.
    pub fn root(&self) -> &Path {
        &self.git.folder
    }

    /// The commit that a branch, tag or hash names.
    pub fn commit(&self, name: &str) -> Result<Found<Commit>> {
        match self.git.commit(name)? {
            Some(id) => Ok(Found::Present(Commit { id, label: name.to_owned() })),
            None => {
                Found::absent(format!("git knows no revision {name:?}{}", self.hint_if_shallow()))
            }
        }
    }

    /// Where the present branch left the default branch.
    pub fn merge_base(&self) -> Result<Found<Commit>> {
        let hint = self.hint_if_shallow();
        if self.git.commit("HEAD")?.is_none() {
            return Found::absent("this branch has no commit yet");
        }
        for branch in DEFAULT_BRANCHES {
            if self.git.commit(branch)?.is_some() {
                let label = format!("merge base with {branch}");
                return match self.git.look_up(&["merge-base", "HEAD", branch])? {
                    Some(id) => Ok(Found::Present(Commit { id, label })),
                    None => Found::absent(format!("HEAD shares no history with {branch}{hint}")),
                };
            }
        }
        Found::absent(format!("there is no branch main or master{hint}"))
    }

    /// The commits of `from..to` along first parents, oldest first, after the parent of the oldest.
    pub fn first_parents(&self, from: &str, to: &str) -> Result<Vec<Commit>> {
        let (start, end) = (self.commit(from)?.required()?.id, self.commit(to)?.required()?.id);
        if self.git.look_up(&["merge-base", "--is-ancestor", &start, &end])?.is_none() {
            let hint = self.hint_if_shallow();
            return Err(Error::bad_input(format!("{from} is no ancestor of {to}{hint}")));
        }
        let mut commits = self.log(&["--first-parent", "--reverse", &format!("{start}..{end}")])?;
        let Some(oldest) = commits.first() else {
            return Err(Error::bad_input(format!("there is no commit in {from}..{to}")));
        };
        let parent = self.commit(&format!("{}^", oldest.id))?.required()?;
        commits.splice(0..0, self.log(&["--max-count=1", &parent.id])?);
        Ok(commits)
    }

    /// The files as they are now: tracked or not, staged or not, but not the ignored ones.
    pub(crate) fn working_tree(&self) -> Result<Revision> {
        let mut files = listing::of_working_tree(&self.git)?;
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"];
        let changes = self.git.output(&status)?;
        // An entry is two letters, a space and the path.
        for path in git::entries(&changes).filter_map(|entry| entry.get(3..)) {
            files.mark_edited(&git::path_of(path));
        }
        Ok(Revision {
            label: "working tree".to_owned(),
            commit: self.git.commit("HEAD")?,
            dirty: !changes.is_empty() || files.has_untracked(),
            files,
        })
    }

    /// The files of a commit. Large ones are kept in a temporary folder under `scratch`.
    pub(crate) fn export(&self, commit: &Commit, scratch: &Path) -> Result<Revision> {
        let files = listing::of_commit(&self.git, &commit.id, scratch)?;
        Ok(Revision {
            label: commit.label.clone(),
            commit: Some(commit.id.clone()),
            dirty: false,
            files,
        })
    }

    fn log(&self, which: &[&str]) -> Result<Vec<Commit>> {
        let format = ["log", "--no-show-signature", "--format=%H %s"];
        let listing = self.git.output(&[&format, which, &["--"]].concat())?;
        let mut commits = Vec::new();
        for line in String::from_utf8_lossy(&listing).lines() {
            let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
            commits.push(Commit { id: id.to_owned(), label: subject.to_owned() });
        }
        Ok(commits)
    }

    fn hint_if_shallow(&self) -> &'static str {
        match self.git.output(&["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok(b"true\n") => " in this shallow clone; git fetch --unshallow brings the history",
            _ => "",
        }
    }
}

/// Whether git had a repository to find from here. It fails alike where there is none and where
/// it refuses the one that there is, and its words for that depend on the language.
fn lies_under_repository() -> io::Result<bool> {
    let searched = Checkout::folders_searched()?;
    Ok(env::var_os("GIT_DIR").is_some() || searched.iter().any(|it| it.join(".git").exists()))
}
