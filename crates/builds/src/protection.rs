//! Keeping builds and programs from changing the user's checkout.

use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::time::SystemTime;

use tourlab_process::trace::{Change, Trace, names_in, resolve};
use tourlab_process::{Error, Job, Result};

use crate::checkout::Revision;
use crate::harmless::{is_in_store, is_named_as_log, is_python_cache};

/// The user's own files and repository.
#[derive(Clone, Debug)]
pub struct UsersFiles {
    /// The top of the checkout.
    pub root: PathBuf,
    /// Its files as they were when the run began.
    pub working_tree: Arc<Revision>,
    /// The tops of the repository's other worktrees.
    pub(crate) other_worktrees: Vec<PathBuf>,
    /// The folder that holds its objects and branches.
    pub(crate) repository: PathBuf,
    /// tourlab's cache, which may lie in the checkout too.
    pub cache: PathBuf,
    /// When the working tree was read. Any file that is older is the user's, even if git ignores it.
    pub(crate) read_at: SystemTime,
}

impl UsersFiles {
    /// `path` from the top of the checkout, if it lies there and belongs to no tool.
    pub fn within_checkout<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.within(&self.root, path)
    }

    /// Likewise for the checkout or another worktree of its repository. One may lie within another.
    pub fn within_any_worktree<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let tops = self.other_worktrees.iter().chain([&self.root]);
        self.within(tops.filter(|top| path.starts_with(top)).max()?, path)
    }

    fn within<'p>(&self, top: &Path, path: &'p Path) -> Option<&'p Path> {
        let within = path.strip_prefix(top).ok()?;
        let temporary = resolve(&std::env::temp_dir());
        let is_temporary =
            temporary.starts_with(top) && temporary != top && path.starts_with(temporary);
        let is_borrowed = self.is_object(path);
        let is_of_tool =
            path.starts_with(&self.cache) || is_in_store(path) || is_temporary || is_borrowed;
        (!is_of_tool).then_some(within)
    }

    /// Whether `path` lies among the objects of the repository or of a submodule, which copies borrow.
    fn is_object(&self, path: &Path) -> bool {
        let is_repository =
            |folder: &Path| folder.starts_with(&self.repository) || folder.ends_with(".git");
        path.ancestors().any(|it| it.ends_with("objects") && it.parent().is_some_and(is_repository))
    }

    /// Whether a program may make `change` to `path`. It must leave alone all that was there before,
    /// though it may add to an untracked file, or write over an untracked log.
    pub fn may_be_changed_by_program(&self, path: &Path, change: Change) -> bool {
        if path.starts_with(&self.repository) && !path.starts_with(&self.cache) {
            // git renews the date of a borrowed object, where it would otherwise write it again.
            return change == Change::Edit && self.is_object(path);
        }
        let Some(within) = self.within_any_worktree(path) else { return true };
        let is_log = change == Change::Append || is_named_as_log(path) || is_python_cache(path);
        let is_users = (change == Change::Replace || !path.is_dir()) && self.has_older_file(path);
        !self.working_tree.tracks(within) && (is_log || !is_users)
    }

    /// Whether `path` is a file from before this run of tourlab, or a folder that holds one.
    fn has_older_file(&self, path: &Path) -> bool {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => {
                names_in(path).iter().any(|name| self.has_older_file(&path.join(name)))
            }
            found => found.and_then(|it| it.modified()).is_ok_and(|date| date < self.read_at),
        }
    }

    /// A check runs in the checkout, where it may keep files of its own. It may not replace a tracked file,
    /// or move a folder of the working tree. Elsewhere it may do what a program may.
    pub fn may_be_changed_by_check(&self, path: &Path, change: Change) -> bool {
        let is_in_checkout = self.within_checkout(path) == self.within_any_worktree(path)
            && !path.starts_with(&self.repository);
        let Some(within) = self.within_checkout(path).filter(|_| is_in_checkout) else {
            return self.may_be_changed_by_program(path, change);
        };
        let is_filled_folder = self.working_tree.has(within) && !names_in(path).is_empty();
        let is_protected = self.working_tree.tracks(within) || is_filled_folder;
        change != Change::Replace || !is_protected || is_python_cache(path)
    }

    /// Whether `path` is a file of the working tree, and so is tracked or could be.
    pub fn is_of_working_tree(&self, path: &Path) -> bool {
        !path.is_dir() && self.within_checkout(path).is_some_and(|it| self.working_tree.has(it))
    }

    /// Runs the build of `revision`, and ends it before it can write in the checkout.
    pub fn run_build(&self, job: Job, trace: &mut Trace, revision: &Revision) -> Result<Output> {
        let output =
            trace.run(job, &mut |path, change| self.may_be_changed_by_build(path, change))?;
        let Some(path) = &trace.refused else { return Ok(output) };
        Err(Error::BadInput(format!(
            "the build of {} was stopped before it could write {}, which is in your checkout and not in \
             its own copy; have it work by relative paths, and commit that change first",
            revision.label,
            path.display()
        )))
    }

    /// A build may leave nothing in the checkout but a log.
    fn may_be_changed_by_build(&self, path: &Path, change: Change) -> bool {
        let is_ordinary =
            is_named_as_log(path) || change == Change::Append || is_python_cache(path);
        self.may_be_changed_by_program(path, change)
            && (is_ordinary || self.within_any_worktree(path).is_none())
    }
}
