//! Refusing a new side that the state of the checkout would make unlike its author's.
//!
//! The new side has the uncommitted edits and the untracked files of the working tree. A file that an earlier
//! build or run left there would stand in for the work of the new code, and a git command could undo an edit.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tourlab_builds::harmless::is_python_cache;
use tourlab_builds::{BuildRecord, Revision, contents, digest_of_file};
use tourlab_process::trace::{Change, Stamp, resolve};

use crate::rehearsal::Rehearsal;
use crate::sides::Sides;
use crate::{Build, Error, Result};

/// Any git command that changes files reads this.
const INDEX: &str = ".git/index";
/// Any git command at all reads this.
const HEAD: &str = ".git/HEAD";

pub(super) fn check_builds(builds: Sides<&Build>) -> Result<()> {
    if let Some(submodule) = unfetched_submodule(builds) {
        return Err(Error::BadInput(format!(
            "the sides name different commits of the submodule {}, and this checkout has neither; run \
             git submodule update --init --recursive",
            submodule.display()
        )));
    }
    let revisions = builds.map(|build| build.revision.as_deref()).transpose();
    if let Some(submodule) = revisions.and_then(|it| it.new.submodule_left_as_in(it.old)) {
        return Err(Error::BadInput(format!(
            "the new side names another commit of the submodule {}, but your checkout still has the old \
             side's; run git submodule update --recursive, or git add it if you mean to keep that one",
            submodule.display()
        )));
    }
    let Some(copies) = Copies::of(builds) else { return Ok(()) };
    let record = copies.record;
    if record.read_inside.contains(&copies.tops.new.join(INDEX)) {
        copies.refuse_undone_edit("the build", |path| {
            record.rewritten_inside.contains(path) && copies.has_lost(path)
        })?;
    }
    if record.read_inside.contains(&copies.tops.new.join(HEAD)) {
        copies.refuse_export()?;
    }
    copies.refuse_unused_template()?;
    copies.refuse_earlier_build(|path| {
        record.read_inside.contains(path) || record.noticed_inside.contains(path)
    })
}

/// Likewise for the program of this `name` on one case.
pub(super) fn check_runs(
    builds: Sides<&Build>,
    name: &str,
    rehearsals: Sides<&Rehearsal>,
) -> Result<()> {
    if let Some(file) = left_by_earlier_run(builds, rehearsals) {
        return Err(Error::BadInput(format!(
            "{name} makes {} as it runs, and the working tree has one from an earlier run, which would \
             spare the new side that work; delete it, have git ignore it, or undo that run's change to it. \
             If it is meant to be part of the program, commit it first",
            file.display()
        )));
    }
    if let Some((missing, meant)) = unstarted_program(builds, rehearsals.new) {
        return Err(Error::BadInput(format!(
            "{name} tries to run {}, which its copy lacks, and goes on without it, though there is {}. Have \
             `build` make that program, or correct its path",
            missing.display(),
            meant.display()
        )));
    }
    let Some(copies) = Copies::of(builds) else { return Ok(()) };
    let files = &rehearsals.new.footprint.files;
    if files.contains_key(&copies.tops.new.join(INDEX)) {
        copies.refuse_undone_edit(&format!("{name} or its `prepare`"), |path| {
            files.get(path).is_some_and(|used| used.change == Some(Change::Replace))
        })?;
    }
    copies.refuse_earlier_build(|path| files.contains_key(path))
}

/// The built copies of two revisions.
struct Copies<'a> {
    revisions: Sides<&'a Revision>,
    tops: Sides<PathBuf>,
    /// The folders that hold those, and that each side has to itself.
    homes: Sides<&'a Path>,
    /// That of the new side's build.
    record: &'a BuildRecord,
}

impl<'a> Copies<'a> {
    fn of(builds: Sides<&'a Build>) -> Option<Self> {
        let trees = builds.map(|build| build.tree.as_ref()).transpose()?;
        let revisions = builds.map(|build| build.revision.as_deref()).transpose()?;
        Some(Self {
            revisions,
            tops: trees.map(|tree| resolve(&tree.root)),
            homes: trees.map(|tree| &*tree.home),
            record: trees.new.record()?,
        })
    }

    /// The new side's uncommitted files that may hold its own code, each with its path in the copy.
    fn uncommitted(&self) -> impl Iterator<Item = (&Path, PathBuf)> {
        let files = self.revisions.new.uncommitted();
        let files = files.filter(|file| !is_python_cache(file) && !is_lock_file(file));
        files.map(|file| (file, self.tops.new.join(file)))
    }

    /// Whether the file at `path` in the new copy has gone, or is tracked and no longer has its edits.
    fn has_lost(&self, path: &Path) -> bool {
        let (revision, file) =
            (self.revisions.new, path.strip_prefix(&self.tops.new).unwrap_or(path));
        match digest_of_file(path) {
            Ok(digest) => revision.tracks(file) && revision.digest_of(file) != Some(&digest),
            Err(_) => true,
        }
    }

    /// Fails if an uncommitted file `is_undone` by `who`, which runs git.
    fn refuse_undone_edit(&self, who: &str, is_undone: impl Fn(&Path) -> bool) -> Result<()> {
        match self.uncommitted().find(|(_, path)| is_undone(path)) {
            Some((file, _)) => Err(Error::BadInput(format!(
                "{who} runs git and replaces or removes the uncommitted {}, so the new side would lack your \
                 change. Each side starts from a clean copy, so leave out any git reset, checkout or clean",
                file.display()
            ))),
            None => Ok(()),
        }
    }

    /// Fails if the build has had git copy a file, and that copy lacks an uncommitted edit. The old side's
    /// build shows that it is a copy, since it holds the same there as the old side's own file.
    fn refuse_export(&self) -> Result<()> {
        let Sides { old, new } = self.revisions;
        let is_edited =
            |file: &&Path| new.tracks(file) && old.has(file) && !new.agrees_with(old, file);
        let edited: HashSet<_> = new.uncommitted().filter(is_edited).collect();
        if edited.is_empty() {
            return Ok(());
        }
        for (made, _) in contents::contents(self.homes.new)? {
            let endings = made.ancestors().filter_map(|top| made.strip_prefix(top).ok());
            let Some(file) = endings.filter(|it| edited.contains(it)).last() else { continue };
            let copies = self.homes.map(|home| home.join(&made));
            if copies.new.strip_prefix(&self.tops.new).is_ok_and(|it| new.has(it)) {
                continue;
            }
            let digests = copies.map(|copy| digest_of_file(copy).ok());
            if digests.old.as_deref() == old.digest_of(file)
                && digests.new.as_deref() != new.digest_of(file)
            {
                return Err(Error::BadInput(format!(
                    "the build takes {} from git, as `git archive` or `git clone` does, so the new side would \
                     lack your uncommitted change to it; commit that first, or build from the files themselves",
                    file.display()
                )));
            }
        }
        Ok(())
    }

    /// Fails if the build took an untracked file as it found it, and never opened a changed one of the
    /// same name with another ending. The first has most likely been generated from the second.
    fn refuse_unused_template(&self) -> Result<()> {
        let Sides { old, new } = self.revisions;
        let is_read = |file: &Path| self.record.read_inside.contains(&self.tops.new.join(file));
        let mut taken = HashMap::new();
        for (file, path) in self.uncommitted().filter(|(file, _)| !new.tracks(file)) {
            if is_read(file) && !self.record.rewritten_inside.contains(&path) {
                taken.insert((file.parent(), file.file_prefix()), file);
            }
        }
        for template in new.paths().filter(|it| is_template(it) && !is_read(it)) {
            if let Some(file) = taken.get(&(template.parent(), template.file_prefix()))
                && !new.agrees_with(old, template)
            {
                return Err(Error::BadInput(format!(
                    "the build took the untracked {} as it was, and never read the change to {}; delete it, \
                     have git ignore it, or add it if it is source",
                    file.display(),
                    template.display()
                )));
            }
        }
        Ok(())
    }

    /// Fails if an untracked file that `is_used` is a product of the old side's build, and not of the new one's.
    fn refuse_earlier_build(&self, is_used: impl Fn(&Path) -> bool) -> Result<()> {
        for (file, path) in self.uncommitted().filter(|(file, _)| !self.revisions.new.tracks(file))
        {
            let is_product = !self.revisions.old.has(file) && self.tops.old.join(file).is_file();
            if is_product && is_used(&path) && !self.record.rewritten_inside.contains(&path) {
                return Err(Error::BadInput(format!(
                    "the build makes {}, but the new side found one among your untracked files and did not make \
                     it again, so it may be out of date; delete it, have git ignore it, or add it if it is source",
                    file.display()
                )));
            }
        }
        Ok(())
    }
}

/// Whether source could be generated from `file`. That goes for all but documents, and the code that is
/// compiled or included as it is.
fn is_template(file: &Path) -> bool {
    let others = ["c", "cc", "cpp", "h", "hpp", "md", "rs", "rst"];
    file.extension().is_some_and(|ending| !others.iter().any(|it| ending == *it))
}

/// A build writes one as it sees fit, but it holds none of the project's own code.
fn is_lock_file(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "lock") || file.ends_with("package-lock.json")
}

/// A submodule in which the sides differ, and whose files neither the checkout nor the build has fetched.
fn unfetched_submodule(builds: Sides<&Build>) -> Option<&Path> {
    let revisions = builds.map(|build| build.revision.as_ref()).transpose()?;
    let checked_out = &builds.new.users.as_ref()?.working_tree;
    for (path, commit) in revisions.new.missing_submodules() {
        let has_changed = revisions.old.missing_submodules().get(path) != Some(commit);
        let is_built =
            builds.new.tree.as_ref().is_some_and(|tree| tree.root.join(path).join(".git").exists());
        // A submodule that has since been removed can no longer be fetched.
        if has_changed && !is_built && checked_out.missing_submodules().contains_key(path) {
            return Some(path);
        }
    }
    None
}

/// A program of its copy that the new side's run failed to start, and a file of that name that the checkout or either
/// copy does have. A script takes no notice of such a failure in a pipeline, or before its last line.
fn unstarted_program(builds: Sides<&Build>, rehearsal: &Rehearsal) -> Option<(PathBuf, PathBuf)> {
    let (tree, users) = builds.new.tree.as_ref().zip(builds.new.users.as_ref())?;
    let tried = || rehearsal.footprint.files.iter().filter(|(_, used)| used.is_run);
    for (path, _) in tried().filter(|(_, used)| used.is_missed()) {
        let is_namesake = |other: &Path| other.file_name() == path.file_name();
        // A search along PATH tries one folder after another.
        let has_found_it = tried()
            .any(|(other, used)| used.found != Stamp::Missing && is_namesake(other))
            || rehearsal.footprint.links.keys().any(|link| link != path && is_namesake(link));
        // A run that failed is reported as that.
        let Some(within) = tree.relative(path).filter(|_| !has_found_it && rehearsal.gap.is_none())
        else {
            continue;
        };
        if users.root.join(&within).is_file() {
            return Some((within.clone(), users.root.join(within)));
        }
        let mut built = contents::contents(&tree.root).ok()?.into_iter();
        if let Some((meant, _)) = built.find(|(file, kind)| kind.is_file() && is_namesake(file)) {
            return Some((within, meant));
        }
        let of_old_side = builds.old.tree.as_ref().map(|old| old.root.join(&within));
        if let Some(meant) = of_old_side.filter(|it| it.is_file()) {
            return Some((within, meant));
        }
    }
    None
}

/// An uncommitted file that the new side makes when it is missing, or that the old side makes and reads back.
fn left_by_earlier_run(builds: Sides<&Build>, rehearsals: Sides<&Rehearsal>) -> Option<PathBuf> {
    let trees = builds.map(|build| build.tree.as_ref()).transpose()?;
    let revision = builds.new.revision.as_ref()?;
    if let Some(result) =
        rehearsals.new.earlier_result.as_ref().and_then(|it| trees.new.relative(it))
    {
        return Some(result);
    }
    let uncommitted: HashSet<_> = revision.uncommitted().collect();
    for file in rehearsals.old.kept_state.iter().filter_map(|path| trees.old.relative(path)) {
        let used = rehearsals.new.footprint.files.get(&trees.new.root.join(&file));
        let is_found =
            used.is_some_and(|used| used.found.is_file() && (used.is_read || used.is_looked_at));
        let is_removed_first =
            used.is_some_and(|used| !used.is_read && used.change == Some(Change::Replace));
        if is_found && !is_removed_first && uncommitted.contains(&*file) {
            return Some(file);
        }
    }
    None
}
