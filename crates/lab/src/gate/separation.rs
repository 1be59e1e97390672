//! Making sure that each side runs its own program.
//!
//! The traces of the two builds and of the two rehearsals list every file that each side takes from
//! outside its copy. A file that stands in for one of the side's own would hide a change, so a
//! comparison that has such a file is refused.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use tourlab_builds::emulated::architecture_of;
use tourlab_builds::harmless::{
    is_in_store, is_installed_package, is_named_as_log, is_python_cache, source_of,
};
use tourlab_builds::{Tree, UsersFiles, digest_of_file};
use tourlab_process::trace::{Change, Footprint, Stamp, Use, resolve};

use super::installed_copies::{ChangedFiles, Outside, is_archive, is_library};
use super::strays;
use crate::input_task::file_of;
use crate::rehearsal::Rehearsal;
use crate::sides::{Side, Sides};
use crate::{Build, Error, Result, Suite};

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
    inputs: HashSet<PathBuf>,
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
    pub input: Option<&'a Path>,
}

impl<'a> Separation<'a> {
    pub fn of(builds: Sides<&'a Build>, suite: &Suite) -> Self {
        let inputs = suite.cases.iter().filter_map(file_of).map(resolve).collect();
        Self { builds, inputs, changed_files: OnceCell::new() }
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
        strays::check_builds(self.builds)
    }

    /// Likewise for a program on one case.
    pub fn check_runs(&self, runs: Sides<Run>, rehearsals: Sides<&Rehearsal>) -> Result<()> {
        for side in Side::BOTH {
            let (name, footprint) = (runs[side].name.to_owned(), &rehearsals[side].footprint);
            self.check(&Reader { side, name, footprint, run: Some(runs[side]) })?;
            if let Some(flaw) = self.written_by_other_run(side, rehearsals) {
                return Err(refusal(runs[side].name, &flaw));
            }
            let result = rehearsals[side].earlier_result.as_deref();
            let build = self.builds[side];
            if let Some(result) =
                result.filter(|it| build.product(it).is_none() && !build.holds(it))
            {
                return Err(refusal(runs[side].name, &may_hold_result(result)));
            }
        }
        strays::check_runs(self.builds, runs.new.name, rehearsals)
    }

    fn check(&self, reader: &Reader) -> Result<()> {
        let own = self.builds[reader.side];
        for (path, used) in &reader.footprint.files {
            // A program may go by a file's size or date. A build that does will also read it.
            let is_taken = used.takes_contents()
                || reader.run.is_some() && used.found.is_file() && used.is_looked_at;
            let is_input =
                reader.run.and_then(|run| run.input).is_some_and(|it| resolve(it) == *path);
            if own.holds(path) && used.takes_contents() && reader.run.is_some() {
                self.check_committed_program(reader, path, used)?;
            }
            if !is_taken || is_input || own.holds(path) {
                continue;
            }
            if own.shared.has(&source_of(path)) {
                self.check_shared(reader, &source_of(path))?;
                continue;
            }
            let flaw = self.made_by_other_side(reader, path);
            let flaw = flaw.or_else(|| self.taken_from_checkout(reader, path, used));
            let flaw = flaw.or_else(|| self.installed_copy(reader, path, used));
            if let Some(flaw) = flaw.or_else(|| self.kept_between_runs(reader, path, used)) {
                return Err(refusal(&reader.name, &flaw));
            }
        }
        Ok(())
    }

    /// A program, library or archive of modules that came with the revision, and that no build has made again,
    /// lacks any edit to its source.
    fn check_committed_program(&self, reader: &Reader, program: &Path, used: &Use) -> Result<()> {
        if !used.is_run && !is_library(program) && !is_archive(program) {
            return Ok(());
        }
        let own = self.builds[reader.side];
        let Some(trees) = self.builds.map(|build| build.tree.as_ref()).transpose() else {
            return Ok(());
        };
        let Some(within) = trees[reader.side].relative(program) else { return Ok(()) };
        let digests = self.builds.map(|build| build.revision.as_ref()?.digest_of(&within));
        let is_rebuilt_by = |side: Side| {
            let program = resolve(&trees[side].root.join(&within));
            self.builds[side].records().any(|record| record.rewritten_inside.contains(&program))
        };
        if digests.old.is_none()
            || digests.old != digests.new
            || is_rebuilt_by(reader.side)
            || self.users().is_some_and(|users| own.shared.has(&users.root.join(&within)))
        {
            return Ok(());
        }
        // If the other side's build makes the program, this one may have read its source and failed to compile it.
        let is_unused = |it: &Path| {
            let source = resolve(&trees[reader.side].root.join(it));
            let is_loaded = reader.footprint.files.get(&source).is_some_and(Use::takes_contents);
            is_rebuilt_by(reader.side.other()) || !own.has_read(&source) && !is_loaded
        };
        let outside =
            Outside { file: program, names: Vec::new(), is_run: used.is_run, is_for_build: false };
        let source = match architecture_of(program) {
            Some(_) => self.changed_files(trees).source_of(&outside, is_unused),
            None => self.changed_files(trees).packed_in(&outside, is_unused),
        };
        match source {
            None => Ok(()),
            Some(source) => Err(Error::BadInput(format!(
                "{} runs {} as it was committed, though the sides differ in its source {}. Have `build` make \
                 it, and fail if it cannot. {COMMIT_FIRST}. If it is made from other source, list it under \
                 `shared` in tourlab.toml",
                reader.name,
                within.display(),
                source.display()
            ))),
        }
    }

    /// `shared` cannot excuse a file in which the sides differ, unless it is part of an input.
    fn check_shared(&self, reader: &Reader, file: &Path) -> Result<()> {
        let within = self.users().and_then(|users| users.within_any_worktree(file));
        let input = reader.run.and_then(|run| run.input).map(resolve);
        let is_part_of_input = input.is_some_and(|input| {
            input.parent().is_some_and(|folder| file.starts_with(folder))
                && (is_data(file) || goes_with(&input, file))
        });
        match within.filter(|within| self.is_edited(within) && !is_part_of_input) {
            None => Ok(()),
            Some(within) => Err(Error::BadInput(format!(
                "{} reads {} from your checkout, and `shared` lists it, but the two sides differ in that \
                 file. Reach it by a path from the project's folder. {COMMIT_FIRST}",
                reader.name,
                within.display()
            ))),
        }
    }

    /// Whether the old side has a file at `within`, and the new side has another.
    fn is_edited(&self, within: &Path) -> bool {
        let files = self.builds.map(|build| build.digest_of(within));
        files.old.is_some() && files.old != files.new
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

    /// A file outside the copies that one side installs as it runs, and that this `side` takes as it finds it.
    fn written_by_other_run(&self, side: Side, rehearsals: Sides<&Rehearsal>) -> Option<String> {
        let (own, files) = (self.builds[side], &rehearsals[side].footprint.files);
        let is_taken = |file: &Path| {
            files.get(file).is_some_and(|used| used.takes_contents() && used.change.is_none())
        };
        let mut written = rehearsals[side.other()].written.iter();
        let file =
            written.find(|file| is_taken(file) && !own.holds(file) && !own.shared.has(file))?;
        Some(format!(
            "uses {}, which the {} side wrote as it ran or in its `prepare`, so the sides are not kept \
             apart. Make it within the project's folder, and in `build` if it is a program. {COMMIT_FIRST}",
            file.display(),
            side.other().name()
        ))
    }

    /// An absolute path, an editable install, or code that lies beside the inputs.
    fn taken_from_checkout(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let (users, file) = (self.users()?, source_of(path));
        let within = users.within_any_worktree(&file)?;
        let input = reader.run.and_then(|run| run.input).map(resolve);
        let beside = input.as_deref().filter(|input| {
            input.parent().is_some_and(|folder| folder != users.root && file.starts_with(folder))
        });
        let is_data = !used.is_run && is_data(&file);
        let is_harmless = if users.working_tree.has(within) {
            let is_same = self.builds[reader.side].digest_of(within) == digest_of_file(&file).ok();
            let is_of_input =
                self.inputs.contains(&file) || beside.is_some_and(|it| goes_with(it, &file));
            if !is_same && beside.is_some() && is_data && !is_of_input && self.is_edited(within) {
                return Some(format!(
                    "reads {} from your checkout on both sides, though they differ in it. If it is a setting, \
                     reach it by a path from the project's folder. If it is part of an input, list it under `shared`",
                    within.display()
                ));
            }
            is_same || beside.is_some() && is_data
        } else {
            // git ignores it. If it ignores the input too, their folder is a data set.
            let is_ignored = |input: &Path| {
                users.within_any_worktree(input).is_some_and(|it| !users.working_tree.has(it))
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

    /// A copy of the project that was installed by hand, and that both sides use in place of their own.
    fn installed_copy(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let (own, file) = (self.builds[reader.side], source_of(path));
        let trees = self.builds.map(|build| build.tree.as_ref()).transpose()?;
        let is_in_working_tree = self.users().is_some_and(|users| {
            users.within_any_worktree(&file).is_some_and(|it| users.working_tree.has(it))
        });
        let is_build = reader.run.is_none();
        if is_in_working_tree || own.product(&file).is_some() || is_build && is_in_store(&file) {
            return None;
        }
        let changed = self.changed_files(trees);
        if let Some(manifest) = changed.manifest_of(&file).filter(|_| !is_build) {
            return Some(format!(
                "uses {} on both sides, though {} asks for another version of it on each. Have `build` \
                 install the dependencies within the project's folder. {COMMIT_FIRST}",
                file.display(),
                manifest.display()
            ));
        }
        let links = reader.footprint.links.iter().filter(|(_, target)| *target == path);
        let names = links.map(|(link, _)| &**link).chain([&*file]).collect();
        let outside = Outside { file: &file, names, is_run: used.is_run, is_for_build: is_build };

        let own_path = |original: &Path| resolve(&trees[reader.side].root.join(original));
        let is_built_from = |original: &Path| own.has_read(&own_path(original));
        let is_used = |original: &Path| match is_build {
            true => is_built_from(original) && !is_library(original),
            false => {
                reader.footprint.files.get(&own_path(original)).is_some_and(|it| !it.is_missed())
            }
        };
        let originals = changed.originals_of(&outside);
        let original = match originals.first() {
            Some(first) if !originals.iter().any(|it| is_used(it)) => *first,
            _ if own.revision.is_none() => return None,
            _ => {
                let is_unused = |it: &Path| !is_built_from(it) && !is_used(it);
                // A `make` that finds its target up to date looks at the source, and compiles nothing.
                let is_unread = |it: &Path| {
                    let used = reader.footprint.files.get(&own_path(it));
                    !is_built_from(it) && !used.is_some_and(Use::takes_contents)
                };
                changed
                    .source_of(&outside, is_unread)
                    .or_else(|| changed.packed_in(&outside, is_unused))
                    .or_else(|| changed.generator_of(&outside, is_unused))?
            }
        };
        if let Some(side) = changed.only_side_with(original) {
            return Some(format!(
                "uses {} in place of {}, which only the {} side has. Remove that installed copy, since it hides \
                 the change",
                file.display(),
                original.display(),
                side.name()
            ));
        }
        let mut taken = reader.footprint.files.iter().filter(|(_, used)| used.takes_contents());
        let opens_own = is_build || taken.any(|(path, _)| own.holds(path));
        let lack = if opens_own { "" } else { "opens no file of its revision. It " };
        let cure = match is_build {
            true => "Have `build` make all of the project within its folder, and look there first",
            false => {
                "Start the program by a path from the project's folder, and have `build` install it there"
            }
        };
        Some(format!(
            "{lack}uses {} and not its own {}, in which the two sides differ. {cure}. {COMMIT_FIRST}",
            file.display(),
            original.display()
        ))
    }

    /// A file that a run reads and then changes, where tourlab may not put it back.
    fn kept_between_runs(&self, reader: &Reader, path: &Path, used: &Use) -> Option<String> {
        let is_ordinary = is_in_store(path) || is_python_cache(path) || is_named_as_log(path);
        let is_built = self.builds[reader.side].product(path).is_some();
        let is_rewritten =
            used.is_read && used.change > Some(Change::Append) && Stamp::of(path) != used.found;
        (reader.run.is_some() && is_rewritten && !is_ordinary && !is_built)
            .then(|| may_hold_result(path))
    }

    fn changed_files(&self, trees: Sides<&Tree>) -> &ChangedFiles {
        let revisions = self.builds.map(|build| build.revision.as_deref()).transpose();
        self.changed_files.get_or_init(|| ChangedFiles::between(trees, revisions))
    }

    fn users(&self) -> Option<&UsersFiles> {
        self.builds.new.users.as_ref()
    }
}

fn is_data(file: &Path) -> bool {
    file.extension().is_some_and(|it| ENDINGS_OF_DATA.iter().any(|data| it == *data))
}

/// Whether `input` names `file`, or differs from it only in its ending.
fn goes_with(input: &Path, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let is_in_name = |byte: Option<&u8>| {
        byte.is_some_and(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it))
    };
    let is_named_in = |text: Vec<u8>| {
        text.find_iter(name)
            .any(|at| !is_in_name(text[..at].last()) && !is_in_name(text.get(at + name.len())))
    };
    input.file_prefix() == file.file_prefix() || std::fs::read(input).is_ok_and(is_named_in)
}

fn may_hold_result(file: &Path) -> String {
    format!(
        "reads {}, where an earlier run may have left its result, so its runs may not do the same work. \
         If it holds settings or data that no revision changes, list it under `shared` in tourlab.toml. \
         If it holds a result, delete it, or have `prepare` remove it or put it back before each run",
        file.display()
    )
}

fn refusal(reader: &str, flaw: &str) -> Error {
    let or_else = match flaw.contains("`shared`") {
        true => "",
        false => ". If no revision changes that file, list it under `shared` in tourlab.toml",
    };
    Error::BadInput(format!("{reader} {flaw}{or_else}"))
}
