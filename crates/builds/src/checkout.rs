//! Finding revisions in a git checkout, and changing nothing in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fmt, io};

use tourlab_process::{Error, Result, interrupt};

use crate::git::{self, Git};
use crate::snapshot::{Identity, Origin, Snapshot};
use crate::{hook, listing};

const DEFAULT_BRANCHES: [&str; 5] =
    ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/// A clone of one branch fetches no others unless it is asked to.
const ALL_BRANCHES: &str = "'+refs/heads/*:refs/remotes/origin/*'";

/// A git checkout.
#[derive(Clone)]
pub struct Checkout {
    git: Git,
    /// Whether git has called tourlab as a hook, about a commit that it is making.
    is_committing: bool,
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

    /// The digest of one of its files.
    pub fn digest_of(&self, path: &Path) -> Option<&str> {
        match self.identity_of(path)? {
            Identity::File { digest, .. } => Some(digest),
            Identity::Link(_) => None,
        }
    }

    /// Whether it has a file at `path`, or any under it.
    pub fn has(&self, path: &Path) -> bool {
        self.files.under(path).next().is_some()
    }

    /// Whether git tracks a file of it at `path`.
    pub fn tracks(&self, path: &Path) -> bool {
        self.files.entries.get(path).is_some_and(|entry| entry.origin != Origin::Untracked)
    }

    /// The paths of those of its files that are not as they are in the last commit.
    pub fn uncommitted(&self) -> impl Iterator<Item = &Path> {
        let entries = self.files.entries.iter();
        entries
            .filter(|(_, it)| !matches!(it.origin, Origin::Committed(_)))
            .map(|(path, _)| &**path)
    }

    /// The paths of its files.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.entries.keys().map(PathBuf::as_path)
    }

    /// The submodules whose files it lacks, each with the commit that it should be at.
    pub fn missing_submodules(&self) -> &BTreeMap<PathBuf, String> {
        &self.files.missing_submodules
    }

    /// A submodule that should be at another commit, and that is still checked out as `older` has it.
    pub fn submodule_left_as_in(&self, older: &Self) -> Option<&Path> {
        let moved = self.files.moved_submodules.iter();
        let mut own = moved.filter(|it| !older.files.moved_submodules.contains(it));
        let found = own.find(|submodule| {
            let mut files = self.files.under(submodule).chain(older.files.under(submodule));
            files.all(|(path, _)| self.agrees_with(older, path))
        });
        found.map(PathBuf::as_path)
    }

    /// Whether it and `other` both have the same file at `path`, or both have none.
    pub fn agrees_with(&self, other: &Self, path: &Path) -> bool {
        self.identity_of(path) == other.identity_of(path)
    }

    /// Whether all its files are the same as those of `other`.
    pub fn has_files_of(&self, other: &Self) -> bool {
        self.files.fingerprint() == other.files.fingerprint()
    }

    /// Adds the files that `other` has under `folder`.
    pub fn borrow(&mut self, folder: &Path, other: &Self) {
        self.files
            .entries
            .extend(other.files.under(folder).map(|(path, it)| (path.clone(), it.clone())));
    }

    /// The error for `what` does not build from it. A build that works by hand and fails here most
    /// likely lacks a file, so this says which it lacks.
    pub(crate) fn failure(&self, what: &str, errors: &str) -> Error {
        let mut message = format!(
            "{what} does not build:\n{errors}\nIt is built in a copy, which has no file that git \
             ignores and nothing from outside the repository."
        );
        let mut untracked = self.paths().filter(|path| !self.tracks(path));
        if let Some(file) = untracked.next() {
            let file =
                untracked.find(|it| it.ends_with("CMakeCache.txt")).unwrap_or(file).display();
            message += &format!(
                " It does have untracked files, such as {file}; if a build left them, have git ignore them."
            );
        }
        for submodule in self.missing_submodules().keys() {
            let submodule = submodule.display();
            message +=
                &format!(" It lacks {submodule}; run git submodule update --init --recursive.");
        }
        Error::Failure(message)
    }

    fn identity_of(&self, path: &Path) -> Option<&Identity> {
        self.files.entries.get(path).map(|entry| &entry.identity)
    }
}

impl fmt::Debug for Revision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.label)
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
    pub fn absent(why: impl fmt::Display) -> Result<Self> {
        Ok(Self::Absent(Error::bad_input(why)))
    }
}

impl Checkout {
    /// The checkout that the current folder lies in.
    pub fn discover() -> Result<Found<Self>> {
        let here = Git::at(&env::current_dir()?);
        let mut git = named_by_variables(&here).unwrap_or(here);
        let output = match git.run(&["rev-parse", "--show-toplevel"]) {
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
        git.folder = git::path_of(output.stdout.trim_ascii_end());

        // A hook may have left for another checkout, to which its index does not belong.
        let index =
            hook::inherited().index.as_ref().and_then(|it| git.folder.join(it).canonicalize().ok());
        Ok(Found::Present(match index {
            Some(index) if index.starts_with(git.repository()?) => {
                Self { git: git.with("GIT_INDEX_FILE", &index), is_committing: true }
            }
            _ => Self { git, is_committing: false },
        }))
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
            None => Found::absent(format!("git knows no revision {name:?}{}", self.cure_for(name))),
        }
    }

    /// Where the present branch left the default branch. A clone that has only failed to fetch that
    /// point is an error, so that it cannot pass for a repository with nothing to compare.
    pub fn merge_base(&self) -> Result<Found<Commit>> {
        if self.git.commit("HEAD")?.is_none() {
            return Found::absent("this branch has no commit yet");
        }
        let mut lack = "there is no branch main or master".to_owned();
        for branch in self.default_branches()? {
            if self.git.commit(branch)?.is_some() {
                if let Some(id) = self.git.look_up(&["merge-base", "HEAD", branch])? {
                    return Ok(Found::Present(Commit {
                        id,
                        label: format!("merge base with {branch}"),
                    }));
                }
                lack = format!("HEAD shares no history with {branch}");
                break;
            }
        }
        if self.is_shallow() {
            return Err(Error::BadInput(format!("{lack}{}", self.cure_for("HEAD"))));
        }
        if self.git.look_up(&["config", "remote.origin.url"])?.is_some() {
            let cure =
                format!("run git fetch origin {ALL_BRANCHES}, or name the base with --against");
            return Err(Error::BadInput(format!("{lack} in this clone; {cure}")));
        }
        Found::absent(lack)
    }

    /// The names that the default branch may have, with the likeliest first. In a clone of someone's working folder,
    /// `origin/HEAD` is only the branch that was checked out there, and that branch is no base for itself.
    fn default_branches(&self) -> Result<Vec<&'static str>> {
        let origin = self.git.look_up(&["config", "remote.origin.url"])?.unwrap_or_default();
        let is_working_folder =
            self.root().join(origin.trim_start_matches("file://")).join(".git").exists();
        let target_of = |name| self.git.look_up(&["symbolic-ref", "--quiet", name]);
        let own =
            target_of("HEAD")?.map(|it| it.replacen("refs/heads/", "refs/remotes/origin/", 1));
        let mut names = DEFAULT_BRANCHES.to_vec();
        if is_working_folder && own.is_some() && own == target_of("refs/remotes/origin/HEAD")? {
            let origins_head = names.remove(0);
            // A clone of a single branch cannot tell that there is no better one.
            let fetched = self.git.look_up(&["config", "remote.origin.fetch"])?.unwrap_or_default();
            names.extend(fetched.contains('*').then_some(origins_head));
        }
        Ok(names)
    }

    /// The commits of `from..to` along first parents, oldest first, after the parent of the oldest.
    pub fn first_parents(&self, from: &str, to: &str) -> Result<Vec<Commit>> {
        let (start, end) = (self.commit(from)?.required()?.id, self.commit(to)?.required()?.id);
        if self.git.look_up(&["merge-base", "--is-ancestor", &start, &end])?.is_none() {
            let hint = self.cure_for("HEAD");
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
    pub(crate) fn working_tree(&self, scratch: &Path) -> Result<Revision> {
        let (files, dirty) = listing::of_working_tree(&self.git, self.is_committing, scratch)?;
        Ok(Revision {
            label: "working tree".to_owned(),
            commit: self.git.commit("HEAD")?,
            dirty,
            files,
        })
    }

    /// The tops of the other worktrees of its repository.
    pub(crate) fn other_worktrees(&self) -> Result<Vec<PathBuf>> {
        let listing = self.git.output(&["worktree", "list", "--porcelain"])?;
        let lines = listing.split(|&byte| byte == b'\n');
        let tops = lines.filter_map(|line| line.strip_prefix(b"worktree ")).map(git::path_of);
        // A bare repository is listed too, as is a worktree that has been deleted.
        Ok(tops.filter(|top| top != self.root() && top.join(".git").exists()).collect())
    }

    /// The folder that holds its objects and branches.
    pub(crate) fn repository(&self) -> Result<PathBuf> {
        self.git.common_folder()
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

    fn is_shallow(&self) -> bool {
        matches!(
            self.git.output(&["rev-parse", "--is-shallow-repository"]).as_deref(),
            Ok(b"true\n")
        )
    }

    /// If this clone is shallow, the command that fetches the revision `name` and its history.
    fn cure_for(&self, name: &str) -> String {
        if !self.is_shallow() {
            return String::new();
        }
        let start = name.split(['~', '^']).next().unwrap_or(name);
        let is_plain = start.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c));
        let is_hash = start.chars().all(|c| c.is_ascii_hexdigit());
        let is_known = matches!(self.git.commit(start), Ok(Some(_)));
        let wanted = match is_plain && !is_hash && !is_known && !start.starts_with("origin/") {
            true => format!("{start}:{start}"),
            false => ALL_BRANCHES.to_owned(),
        };
        format!(" in this shallow clone; run git fetch --unshallow origin {wanted}")
    }
}

/// The repository that `GIT_DIR` and `GIT_WORK_TREE` name, if it is not the one that git finds from
/// `here`. A hook gets `GIT_DIR` alone, which would make any subfolder the top of the checkout.
fn named_by_variables(here: &Git) -> Option<Git> {
    let inherited = hook::inherited();
    let repository = inherited.repository.as_ref()?.canonicalize().ok()?;
    let work_tree = match (here.repository(), &inherited.work_tree) {
        (Ok(found), Some(work_tree)) if found != repository => work_tree,
        (Ok(_), _) => return None,
        (Err(_), work_tree) => work_tree.as_ref().unwrap_or(&here.folder),
    };
    Some(here.clone().with("GIT_DIR", &repository).with("GIT_WORK_TREE", work_tree))
}

/// Whether git had a repository to find from here. It fails alike where there is none and where
/// it refuses the one that there is, and its words for that depend on the language.
fn lies_under_repository() -> io::Result<bool> {
    let searched = Checkout::folders_searched()?;
    Ok(hook::inherited().repository.is_some() || searched.iter().any(|it| it.join(".git").exists()))
}
