//! Making sure that each side runs its own program.
//!
//! The traces of the two builds and of the two rehearsals list every file that each side takes from
//! outside its copy. A file that stands in for one of the side's own would hide a change, so a
//! comparison that has such a file is refused.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use tourlab_builds::UsersFiles;
use tourlab_builds::harmless::{
    is_in_store, is_installed_package, is_python_cache, source_of, users_cache,
};
use tourlab_process::trace::{Change, Footprint, Stamp, Use, resolve};

use super::installed_copies::ChangedFiles;
use crate::rehearsal::Rehearsal;
use crate::sides::{Side, Sides};
use crate::{Build, Error, Result};

/// An input may name other files of these kinds in its folder. They hold data, and never code.
const ENDINGS_OF_DATA: [&str; 22] = [
    "bin", "bz2", "cnf", "col", "csv", "dat", "data", "expected", "gz", "hcp", "in", "json",
    "jsonl", "mps", "mtx", "npy", "out", "png", "tsp", "tsv", "txt", "xz",
];
/// Each side is built by its own file, so a cure in the working tree alone does not reach the old side.
const COMMIT_FIRST: &str =
    "The old side is built and run as its own commit says, so commit that change first";

/// Holds two builds against each other.
pub(super) struct Separation<'a> {
    builds: Sides<&'a Build>,
    changed_files: OnceCell<ChangedFiles>,
}

/// A build or a run, of one side.
struct Reader<'a> {
    side: Side,
    name: String,
    footprint: &'a Footprint,
    run: Option<Run<'a>>,
}

/// What a program was run as, and on.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub name: &'a str,
    pub line: &'a str,
    pub input: Option<&'a Path>,
}

impl<'a> Separation<'a> {
    pub fn of(builds: Sides<&'a Build>) -> Self {
        Self { builds, changed_files: OnceCell::new() }
    }

    /// Fails if either build took a file that was not its own to take.
    pub fn check_builds(&self) -> Result<()> {
        for side in Side::BOTH {
            let build = self.builds[side];
            let label = build.revision.as_ref().map_or(side.name(), |it| &it.label);
            for record in build.records() {
                let name = format!("the build of {label}");
                self.check(&Reader { side, name, footprint: &record.outside, run: None })?;
            }
        }
        Ok(())
    }

    /// Likewise for a program on one case.
    pub fn check_runs(&self, runs: Sides<Run>, rehearsals: Sides<&Rehearsal>) -> Result<()> {
        for side in Side::BOTH {
            let (name, footprint) = (runs[side].name.to_owned(), &rehearsals[side].footprint);
            self.check(&Reader { side, name, footprint, run: Some(runs[side]) })?;
        }
        match self.left_by_hand(rehearsals) {
            Some(file) => Err(Error::BadInput(format!(
                "{} makes {} as it runs, and the working tree has one from an earlier run, which would \
                 spare the new side that work; delete it, or have git ignore it",
                runs.new.name,
                file.display()
            ))),
            None => Ok(()),
        }
    }

    fn check(&self, reader: &Reader) -> Result<()> {
        let own = self.builds[reader.side];
        for (path, used) in &reader.footprint.files {
            // A program may go by a file's size or date. A build that does will also read it.
            let is_taken = used.takes_contents()
                || reader.run.is_some() && used.found.is_file() && used.is_looked_at;
            let is_input =
                reader.run.and_then(|run| run.input).is_some_and(|it| resolve(it) == *path);
            if !is_taken || is_input || own.holds(path) || own.shared.has(&source_of(path)) {
                continue;
            }
            let flaw = self.made_by_other_side(reader, path);
            let flaw = flaw.or_else(|| self.taken_from_checkout(reader, path, used));
            let flaw = flaw.or_else(|| self.installed_copy(reader, path, used));
            if let Some(flaw) = flaw.or_else(|| self.kept_between_runs(reader, path, used)) {
                return Err(Error::BadInput(format!(
                    "{} {flaw}. If no revision changes that file, list it under `shared` in tourlab.toml",
                    reader.name
                )));
            }
        }
        Ok(())
    }

    /// An install into a prefix or an environment, or a build folder that both sides use.
    fn made_by_other_side(&self, reader: &Reader, path: &Path) -> Option<String> {
        let (own, other) = (self.builds[reader.side], self.builds[reader.side.other()]);
        let file = source_of(path);
        let digests =
            Sides { old: own, new: other }.map(|it| it.product(&file).map(|it| &it.digest));
        let is_others = digests.new.is_some() && digests.new != digests.old;
        // A baseline may still look where it was built, and find the same file there.
        let is_in_cache = self.users().is_some_and(|users| path.starts_with(&users.cache))
            && !own.records().any(|record| record.products.contains_key(path))
            && !own.has_twin_in_cache(path);
        if is_in_cache && own.worker.is_some() && !other.holds(path) {
            return Some(format!(
                "reads {} as it runs, where both sides were built in turn; compile that file in, or link \
                 it statically",
                path.display()
            ));
        }
        (is_others || is_in_cache).then(|| {
            format!(
                "uses {}, which the {} side's build wrote, so the sides are not kept apart. Build and install \
                 within the project's folder, as into ./build or ./.venv. {COMMIT_FIRST}",
                file.display(),
                reader.side.other().name()
            )
        })
    }

    /// An absolute path, an editable install, or code that lies beside the inputs.
    fn taken_from_checkout(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let (users, file) = (self.users()?, source_of(path));
        let within = users.within_checkout(&file)?;
        let input = reader.run.and_then(|run| run.input).map(resolve);
        let beside = input.as_deref().filter(|input| {
            input.parent().is_some_and(|folder| folder != users.root && file.starts_with(folder))
        });
        let is_data = !used.is_run
            && file.extension().is_some_and(|it| ENDINGS_OF_DATA.iter().any(|data| it == *data));
        let is_harmless = if users.working_tree.has(within) {
            self.builds[reader.side].has_same_file(users, within) || beside.is_some() && is_data
        } else {
            // git ignores it. If it ignores the input too, their folder is a data set.
            let is_ignored = |input: &Path| {
                users.within_checkout(input).is_some_and(|it| !users.working_tree.has(it))
            };
            let is_of_data_set =
                beside.is_some_and(|input| is_data || is_ignored(input) && !used.is_run);
            let is_of_cargo = within.iter().any(|name| name == ".cargo");
            !used.takes_contents() || is_of_data_set || is_of_cargo || is_installed_package(&file)
        };
        let cure = match beside {
            Some(_) => {
                "Inputs come from the checkout, so move code out of their folder, and reach it"
            }
            None => "Reach it",
        };
        (!is_harmless).then(|| {
            format!(
                "reads {} from your checkout and not from its own revision, so both sides would run the same \
                 code. {cure} by a path from the project's folder, as in PYTHONPATH=src, and have `build` \
                 make what git ignores. {COMMIT_FIRST}",
                within.display()
            )
        })
    }

    /// A copy of the project that was installed by hand, and that both sides run in place of their own.
    fn installed_copy(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let (own, file) = (self.builds[reader.side], source_of(path));
        let trees = self.builds.map(|build| build.tree.as_ref()).transpose()?;
        let is_in_working_tree = self.users().is_some_and(|users| {
            users.within_checkout(&file).is_some_and(|it| users.working_tree.has(it))
        });
        if reader.run.is_none() || is_in_working_tree || own.product(&file).is_some() {
            return None;
        }
        let changed = self.changed_files.get_or_init(|| ChangedFiles::between(trees));
        let tree = trees[reader.side];
        let is_unused = |original: &&Path| {
            !reader.footprint.files.contains_key(&resolve(&tree.root.join(original)))
        };
        let originals = changed.originals_of(&file, used.is_run);
        let original = originals.iter().all(is_unused).then(|| originals.first())??;
        let opens_own = reader
            .footprint
            .files
            .iter()
            .any(|(path, used)| used.takes_contents() && own.holds(path));
        let lack = if opens_own { "" } else { "opens no file of its revision. It " };
        Some(format!(
            "{lack}uses {} and not its own {}, in which the two sides differ. Start the program by a path from the \
             project's folder, and have `build` install it there. {COMMIT_FIRST}",
            file.display(),
            original.display()
        ))
    }

    /// A result that an earlier run has left where tourlab may not remove it.
    fn kept_between_runs(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let run = reader.run?;
        if is_in_store(path)
            || is_python_cache(path)
            || self.builds[reader.side].product(path).is_some()
        {
            return None;
        }
        let is_rewritten =
            used.is_read && used.change > Some(Change::Append) && Stamp::of(path) != used.found;
        let is_temporary =
            [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()].iter().any(|folder| {
                path.parent() == Some(&resolve(folder))
                    && run.input.and_then(Path::parent) != path.parent()
            });
        let is_cached = users_cache().is_some_and(|cache| path.starts_with(resolve(&cache)))
            && !is_installed_package(path);
        let is_named = run.line.contains(&*path.to_string_lossy());
        let may_be_result =
            used.is_read && used.change.is_none() && (is_temporary || is_cached) && !is_named;
        (is_rewritten || may_be_result).then(|| {
            format!(
                "reads {}, where an earlier run may have left its result, so its runs may not do the same work. \
                 Delete that file, or have `prepare` remove it or put it back before each run",
                path.display()
            )
        })
    }

    /// A file that the old side makes and reads back, and that the new side finds among its untracked ones.
    fn left_by_hand(&self, rehearsals: Sides<&Rehearsal>) -> Option<PathBuf> {
        let trees = self.builds.map(|build| build.tree.as_ref()).transpose()?;
        let revision = self.builds.new.revision.as_ref()?;
        for file in rehearsals.old.kept_state.iter().filter_map(|path| trees.old.relative(path)) {
            let used = rehearsals.new.footprint.files.get(&trees.new.root.join(&file));
            let is_found = used
                .is_some_and(|used| used.found.is_file() && (used.is_read || used.is_looked_at));
            let is_removed_first =
                used.is_some_and(|used| !used.is_read && used.change == Some(Change::Replace));
            if is_found && !is_removed_first && revision.has(&file) && !revision.tracks(&file) {
                return Some(file);
            }
        }
        None
    }

    fn users(&self) -> Option<&UsersFiles> {
        self.builds.new.users.as_ref()
    }
}
