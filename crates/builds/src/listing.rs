//! Which files make up a revision, submodules included.

use std::collections::HashMap;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tourlab_process::{Error, Result, interrupt};
use tourlab_records::OutDir;

use crate::git::{Git, entries, path_of};
use crate::harmless::is_python_cache;
use crate::index::{self, IndexEntry};
use crate::own_repository::OwnRepository;
use crate::snapshot::{Origin, Snapshot};

/// Files that no later commit has changed are all taken to be of one age.
const COMMITS_READ_FOR_AGES: &str = "--max-count=2000";
/// The age of a submodule that has been moved to another commit since the last one of its parent.
const AFTER_THE_LAST_COMMIT: i32 = 1;

/// The files as they are now, and whether any differs from the last commit.
///
/// While a commit is being made, they are the staged files alone, since that is what the hook is
/// asked about.
pub(crate) fn of_working_tree(
    git: &Git,
    is_committing: bool,
    scratch: &Path,
) -> Result<(Snapshot, bool)> {
    let mut listing = Listing::new(git, scratch)?;
    listing.add_working_tree(git, &Place::default(), is_committing)?;
    let is_dirty = listing.is_dirty;
    Ok((listing.finish(), is_dirty))
}

pub(crate) fn of_commit(git: &Git, commit: &str, scratch: &Path) -> Result<Snapshot> {
    let mut listing = Listing::new(git, scratch)?;
    listing.add_commit(&git.repository()?, commit, &Place::default())?;
    Ok(listing.finish())
}

struct Listing<'a> {
    /// The user's working tree, in which submodules are looked for.
    root: &'a Path,
    /// Where the files are checked out that the working tree does not have.
    aside: TempDir,
    snapshot: Snapshot,
    is_dirty: bool,
}

/// Where a repository lies in the revision: at its top, or as a submodule.
#[derive(Default)]
struct Place {
    within: PathBuf,
    /// The age of the submodule in each of the repositories around it.
    age: Vec<i32>,
}

impl Place {
    fn inner(&self, path: &Path, age: i32) -> Self {
        Self { within: self.within.join(path), age: [&self.age[..], &[age]].concat() }
    }
}

impl<'a> Listing<'a> {
    fn new(git: &'a Git, scratch: &Path) -> Result<Self> {
        let aside = tempfile::Builder::new().prefix("export-").tempdir_in(scratch)?;
        Ok(Self { root: &git.folder, aside, snapshot: Snapshot::default(), is_dirty: false })
    }

    fn finish(mut self) -> Snapshot {
        self.snapshot.keep(self.aside);
        self.snapshot
    }

    fn add_working_tree(&mut self, git: &Git, place: &Place, is_committing: bool) -> Result<()> {
        let head = git.commit("HEAD")?;
        let ages = Ages::at(git, head.as_deref())?;
        let edits = edits_in(git)?;
        self.is_dirty |= !edits.is_empty();
        let mut index = index::of_working_tree(git)?;

        let is_committing = is_committing && edits.values().any(|edit| edit.is_staged);
        let mut from_index = Vec::new();
        for entry in &mut index {
            interrupt::check()?;
            let (file, edit) = (git.folder.join(&entry.path), edits.get(&entry.path));
            let inner =
                place.inner(&entry.path, edit.map_or(ages.of(entry), |_| AFTER_THE_LAST_COMMIT));
            // A sparse checkout leaves files out, which its commits have all the same.
            let is_left_out = entry.is_unwatched && file.symlink_metadata().is_err();
            let is_checked_out = entry.is_submodule() && file.join(".git").exists();
            if is_checked_out && !is_committing {
                let nested = Git::at(&file);
                if let Some(head) = nested.commit("HEAD")?.filter(|head| *head != entry.object) {
                    // A build's `git submodule update` would otherwise put the submodule back.
                    entry.object = head;
                    self.snapshot.moved_submodules.push(inner.within.clone());
                }
                self.add_working_tree(&nested, &inner, false)?;
            } else if is_checked_out || entry.is_submodule() && is_left_out {
                self.add_submodule(&git.repository()?, entry, &inner)?;
            } else if entry.is_submodule() {
                self.snapshot.missing_submodules.insert(inner.within, entry.object.clone());
            } else if is_left_out || is_committing && edit.is_some_and(|it| it.is_unstaged) {
                let origin = edit
                    .filter(|it| it.is_staged)
                    .map_or(Origin::Committed(inner.age), |_| Origin::Edited);
                from_index.push((entry.path.clone(), origin));
            } else {
                let is_edited = edit.is_some() || entry.is_unwatched;
                let origin = if is_edited { Origin::Edited } else { Origin::Committed(inner.age) };
                self.snapshot.add(inner.within, &file, origin)?;
            }
        }
        if !from_index.is_empty() {
            self.add_from_index(&git.repository()?, &index, from_index, place)?;
        }
        if !is_committing {
            self.add_untracked(git, place)?;
        }
        if let Some(head) = head {
            self.snapshot.repositories.push(OwnRepository::of(git, &place.within, &head, &index)?);
        }
        Ok(())
    }

    fn add_untracked(&mut self, git: &Git, place: &Place) -> Result<()> {
        let listing = git.output(&["ls-files", "-z", "--exclude-standard", "--others"])?;
        for path in entries(&listing).map(path_of) {
            interrupt::check()?;
            let file = git.folder.join(&path);
            // Python may take a compiled module without a look at its source, so each side compiles its own.
            if is_python_cache(&path) || OutDir::is_written_by_tourlab(&file, &git.folder) {
                continue;
            }
            self.is_dirty = true;
            // git lists a folder only if it is a repository of its own.
            if file.symlink_metadata().is_ok_and(|found| found.is_dir()) {
                let inner = place.inner(&path, AFTER_THE_LAST_COMMIT);
                self.add_working_tree(&Git::at(&file), &inner, false)?;
            } else {
                self.snapshot.add(place.within.join(&path), &file, Origin::Untracked)?;
            }
        }
        Ok(())
    }

    fn add_commit(&mut self, repository: &Path, commit: &str, place: &Place) -> Result<()> {
        let git = self.git_aside(repository, place)?;
        if git.commit(commit)?.is_none() {
            return Err(Error::failure(format!(
                "the submodule {} lacks the commit {commit}; run git fetch in it",
                place.within.display()
            )));
        }
        let (index, ages) = (index::of_commit(&git, commit)?, Ages::at(&git, Some(commit))?);
        let mut files = Vec::new();
        for entry in &index {
            let inner = place.inner(&entry.path, ages.of(entry));
            if entry.is_submodule() {
                self.add_submodule(repository, entry, &inner)?;
            } else {
                files.push((entry.path.clone(), Origin::Committed(inner.age)));
            }
        }
        self.add_from_index(repository, &index, files, place)?;
        self.snapshot.repositories.push(OwnRepository::of(&git, &place.within, commit, &index)?);
        Ok(())
    }

    fn add_submodule(&mut self, parent: &Path, entry: &IndexEntry, place: &Place) -> Result<()> {
        let checked_out = self.root.join(&place.within);
        // This is where git keeps the objects of a submodule that has since been removed.
        let kept = parent.join("modules").join(&entry.path);
        if checked_out.join(".git").exists() {
            self.add_commit(&Git::at(&checked_out).repository()?, &entry.object, place)
        } else if kept.is_dir() {
            self.add_commit(&kept, &entry.object, place)
        } else {
            self.snapshot.missing_submodules.insert(place.within.clone(), entry.object.clone());
            Ok(())
        }
    }

    /// Adds `files` as `index` has them. `git archive` would leave out whatever is marked
    /// `export-ignore`. So they are checked out aside, which also applies the filters and line ends
    /// that the working tree gets.
    fn add_from_index(
        &mut self,
        repository: &Path,
        index: &[IndexEntry],
        files: Vec<(PathBuf, Origin)>,
        place: &Place,
    ) -> Result<()> {
        let git = self.git_aside(repository, place)?;
        index::write(&git, &index::to_bytes(index))?;
        let paths: Vec<_> = files.iter().map(|(path, _)| path.as_os_str().as_bytes()).collect();
        git.output_for(&["checkout-index", "-z", "--stdin"], &paths.join(&0))?;
        let _ = fs::remove_file(self.aside.path().join("index"));
        for (path, origin) in files {
            interrupt::check()?;
            self.snapshot.add(place.within.join(&path), &git.folder.join(&path), origin)?;
        }
        Ok(())
    }

    /// git for the objects in `repository`, with a working tree and an index that are not the user's.
    fn git_aside(&self, repository: &Path, place: &Place) -> Result<Git> {
        let folder = self.aside.path().join("files").join(&place.within);
        fs::create_dir_all(&folder)?;
        let git = Git::at(&folder).with("GIT_DIR", repository).with("GIT_WORK_TREE", &folder);
        Ok(git.with("GIT_INDEX_FILE", &self.aside.path().join("index")))
    }
}

struct Edit {
    /// Whether the index differs from the last commit.
    is_staged: bool,
    /// Whether the file on disk differs from the index.
    is_unstaged: bool,
}

/// The tracked files that are not as they are in the last commit.
fn edits_in(git: &Git) -> Result<HashMap<PathBuf, Edit>> {
    let status = git.output(&[
        "status",
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=no",
        "--ignore-submodules=dirty",
    ])?;
    let mut edits = HashMap::new();
    for entry in entries(&status) {
        let [in_index, on_disk, b' ', path @ ..] = entry else { continue };
        edits.insert(
            path_of(path),
            Edit { is_staged: *in_index != b' ', is_unstaged: *on_disk != b' ' },
        );
    }
    Ok(edits)
}

/// When each file was last changed: 0 for the last commit, -1 for the one before, and so on.
struct Ages(HashMap<PathBuf, i32>);

impl Ages {
    fn at(git: &Git, commit: Option<&str>) -> Result<Self> {
        let mut ages = HashMap::new();
        let Some(commit) = commit else { return Ok(Self(ages)) };
        // Each commit is printed as a slash, which is no path. A merge lists only its own changes.
        let how =
            ["log", "-z", "--format=tformat:/", "--name-only", "-c", "--root", "--date-order"];
        let plainly = ["--no-renames", "--no-show-signature", "--ignore-submodules=none"];
        let log =
            git.output(&[&how[..], &plainly, &[COMMITS_READ_FOR_AGES, commit, "--"]].concat())?;
        let mut age = 1;
        for entry in entries(&log) {
            match entry.strip_prefix(b"\n").unwrap_or(entry) {
                b"/" => age -= 1,
                path => drop(ages.entry(path_of(path)).or_insert(age)),
            }
        }
        Ok(Self(ages))
    }

    fn of(&self, entry: &IndexEntry) -> i32 {
        self.0.get(&entry.path).copied().unwrap_or(i32::MIN)
    }
}
