//! Which files make up a revision, submodules included.

use std::fs;
use std::path::Path;

use tourlab_process::{Error, Result};
use tourlab_records::OutDir;

use crate::git::{Git, entries, path_of};
use crate::snapshot::{Origin, Snapshot};

/// The mode with which git lists a submodule.
const SUBMODULE: &[u8] = b"160000 ";

pub(crate) fn of_working_tree(git: &Git) -> Result<Snapshot> {
    let mut snapshot = Snapshot::default();
    add_working_tree(git, Path::new(""), &mut snapshot)?;
    Ok(snapshot)
}

fn add_working_tree(git: &Git, within: &Path, snapshot: &mut Snapshot) -> Result<()> {
    for (which, origin) in [("--cached", Origin::Tracked), ("--others", Origin::Untracked)] {
        let listing = git.output(&["ls-files", "-z", "--exclude-standard", which])?;
        for path in entries(&listing).map(path_of) {
            let file = git.folder.join(&path);
            let is_folder = file.symlink_metadata().is_ok_and(|found| found.is_dir());
            if is_folder && file.join(".git").exists() {
                add_working_tree(&Git::nested_at(&file), &within.join(&path), snapshot)?;
            } else if is_folder && fs::read_dir(&file)?.next().is_none() {
                snapshot.missing_submodules.push(within.join(&path));
            } else if origin == Origin::Tracked
                || !OutDir::is_written_by_tourlab(&file, &git.folder)
            {
                snapshot.add(within.join(&path), &file, origin)?;
            }
        }
    }
    Ok(())
}

/// `git archive` would leave out submodules and whatever is marked `export-ignore`. So the commit is
/// checked out aside, which also applies the filters and line ends that the working tree gets.
pub(crate) fn of_commit(git: &Git, commit: &str, scratch: &Path) -> Result<Snapshot> {
    let aside = tempfile::Builder::new().prefix("export-").tempdir_in(scratch)?;
    let mut export =
        Export { root: &git.folder, aside: aside.path(), snapshot: Snapshot::default() };
    export.add(&git.repository()?, commit, Path::new(""))?;
    let mut snapshot = export.snapshot;
    snapshot.keep(aside);
    Ok(snapshot)
}

struct Export<'a> {
    /// The user's working tree, in which submodules are looked for.
    root: &'a Path,
    aside: &'a Path,
    snapshot: Snapshot,
}

impl Export<'_> {
    fn add(&mut self, repository: &Path, commit: &str, within: &Path) -> Result<()> {
        let (folder, index) = (self.aside.join("files").join(within), self.aside.join("index"));
        fs::create_dir_all(&folder)?;
        let git = Git::aside(repository, &folder, &index);
        if git.commit(commit)?.is_none() {
            return Err(Error::failure(format!(
                "the submodule {} lacks the commit {commit}; run git fetch in it",
                within.display()
            )));
        }
        git.output(&["read-tree", commit])?;
        git.output(&["checkout-index", "--all"])?;
        let listing = git.output(&["ls-files", "-z", "--stage"])?;
        fs::remove_file(&index)?;

        // An entry is "MODE HASH STAGE", a tab, and the path.
        for entry in entries(&listing) {
            let mut halves = entry.splitn(2, |&byte| byte == b'\t');
            let (facts, path) =
                (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
            let path = path_of(path);
            match facts.strip_prefix(SUBMODULE) {
                Some(rest) => {
                    let rest = String::from_utf8_lossy(rest);
                    let pinned = rest.split(' ').next().unwrap_or_default();
                    self.add_submodule(
                        &repository.join("modules").join(&path),
                        pinned,
                        &within.join(&path),
                    )?;
                }
                None => {
                    self.snapshot.add(within.join(&path), &folder.join(&path), Origin::Tracked)?
                }
            }
        }
        Ok(())
    }

    /// `kept` is where git keeps the objects of a submodule that has since been removed.
    fn add_submodule(&mut self, kept: &Path, commit: &str, within: &Path) -> Result<()> {
        let checked_out = self.root.join(within);
        if checked_out.join(".git").exists() {
            self.add(&Git::nested_at(&checked_out).repository()?, commit, within)
        } else if kept.is_dir() {
            self.add(kept, commit, within)
        } else {
            self.snapshot.missing_submodules.push(within.to_owned());
            Ok(())
        }
    }
}
