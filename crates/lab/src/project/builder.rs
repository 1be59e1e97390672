//! Building all of a project's programs at one revision.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use tourlab_builds::{
    BuildSettings, Builder, Commit, CrossToolchain, Found, Revision, Tree, TreeRecipe, WorkerCrate,
};

use tourlab_probe::callgrind::Simulator;
use tourlab_probe::{Gap, emulation};

use super::benches::BenchesEntry;
use super::file::{self, Recipe, WorkerEntry};
use super::program_entry::ProgramEntry;
use super::{FILE, Project, benches, inputs};
use crate::checker::BuiltIn;
use crate::input::decode;
use crate::{Build, Error, Progress, Result, Worker};

/// Builds the revisions of one project.
pub struct ProjectBuilder<'a> {
    project: &'a Project,
    builder: Builder,
    /// The folders of the project and of the user, from the top of the checkout.
    within: PathBuf,
    here: PathBuf,
    /// The build of the working tree, if a check runs in it.
    tree_of_checks: Option<Tree>,
    /// What runs its programs, and what compiles their Rust, if they are built for ARM64.
    emulator: Option<Vec<OsString>>,
    cross: Option<CrossToolchain>,
}

impl<'a> ProjectBuilder<'a> {
    /// Builds with `builder`, which has read the working tree.
    pub fn new(project: &'a Project, builder: Builder) -> Result<Self> {
        let checkout = builder.checkout();
        let from_top =
            |path: &Path| path.strip_prefix(checkout.root()).unwrap_or(Path::new("")).to_owned();
        let (within, here) = (from_top(&project.folder), from_top(&env::current_dir()?));
        // During a commit the new side is what is staged, while the project was read from the disk.
        let staged = builder.users_files().working_tree.file(&within.join(FILE));
        let on_disk = fs::read(project.folder.join(FILE)).ok();
        if staged.zip(on_disk).is_some_and(|(staged, on_disk)| staged != on_disk) {
            return Err(Error::BadInput(format!(
                "{FILE} has changes that are not staged, so it does not describe this commit; stage or \
                 stash them"
            )));
        }
        Ok(Self {
            project,
            builder,
            within,
            here,
            tree_of_checks: None,
            emulator: None,
            cross: None,
        })
    }

    /// Aligns code only as far as `other` did, which is to be compared with what this builds.
    pub fn align_like(&mut self, other: &Build) {
        self.builder.align_like(&other.info);
    }

    /// From now on builds for ARM64. Fails if the project cannot be, or if that could not be simulated.
    pub fn cross_compile(&mut self) -> Result<()> {
        let recipe = &self.project.file.recipe;
        let has_rust = recipe.worker.is_some() || benches::cargo_choice(&recipe.benches).is_some();
        if !has_rust && recipe.arm64_build.is_none() {
            let cause = "--target needs to be told how to build for ARM64, as in\n\n[target.aarch64]\n\
                         build = \"make CC=aarch64-linux-gnu-gcc\"";
            return Err(Error::bad_input(cause).within(FILE));
        }
        // The clock that is loaded into a harness is written in Rust too.
        let toolchain = (has_rust || !recipe.benches.is_empty()).then(CrossToolchain::find);
        Simulator::emulated().map_err(Error::failure)?;
        self.cross = toolchain.transpose().map_err(Error::failure)?;
        let emulator = emulation::command().map_err(Error::failure)?;
        self.builder.cross_compile(self.cross.clone(), emulator.clone());
        self.emulator = Some(emulator);
        Ok(())
    }

    /// A check runs in the user's own folder, unless it names a program that `build` makes. The copy
    /// in that folder may then be stale or missing, so it runs in a build of the working tree.
    pub fn build_checks(&mut self, progress: &dyn Progress) -> Result<()> {
        let (recipe, source) =
            (&self.project.file.recipe, &self.builder.users_files().working_tree);
        if recipe.build.is_none() {
            return Ok(());
        }
        for workload in self.project.workloads.values().chain(&self.project.worker_workload) {
            let Some(checker) = &workload.checker else { continue };
            let words = checker.words().into_iter().filter(|word| word.contains('/'));
            let mut programs: Vec<_> =
                words.map(|word| self.within.join(word.trim_start_matches("./"))).collect();
            programs.retain(|program| program.is_relative() && !source.tracks(program));
            if programs.is_empty() {
                continue;
            }
            let tree = self.tree(source, recipe, &BuildSettings::default(), progress)?;
            // A script has many words, so among those only a program counts.
            let is_built = |path: &PathBuf| {
                let from_project = path.strip_prefix(&self.within).unwrap_or(path);
                let is_in_line = checker.line.contains(&*from_project.to_string_lossy());
                let found = tree.root.join(path).metadata();
                found.is_ok_and(|file| file.is_file() && (is_in_line || file.mode() & 0o100 != 0))
            };
            if programs.iter().any(is_built) {
                let (home, folder) = (tree.home.clone(), tree.root.join(&self.within));
                checker.built_in.get_or_init(|| BuiltIn { home, folder });
                self.tree_of_checks = Some(tree);
            }
        }
        Ok(())
    }

    /// The files as they were when this was made, uncommitted edits included.
    pub fn working_tree(&self, settings: &BuildSettings, progress: &dyn Progress) -> Result<Build> {
        self.build(
            &self.builder.users_files().working_tree,
            &self.project.file.recipe,
            settings,
            progress,
        )
    }

    /// A commit, built and run as its own `tourlab.toml` says, since a change to that is a change to
    /// the program. A commit from before that file goes by the working tree's.
    pub fn commit(
        &self,
        commit: &Commit,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<Found<Build>> {
        let mut revision = self.builder.revision(commit)?;
        let mut recipe = self.recipe_of(&revision)?;
        let mut borrowed = None;
        if let Some(folder) = recipe.worker.as_ref().map(|worker| self.within.join(&worker.folder))
            && !revision.has(&folder.join("Cargo.toml"))
        {
            if self.project.is_tourlab() || folder == self.within {
                return Found::absent(format!("{} has no worker to build", revision.label));
            }
            revision.borrow(&folder, &self.builder.users_files().working_tree);
            borrowed = Some(format!("borrowed={}", folder.display()));
        }
        let is_removed =
            |entry: &mut ProgramEntry| self.project.file.recipe.program(&entry.name).is_none();
        let removed = recipe.programs.extract_if(.., is_removed).map(|entry| entry.name).collect();
        let mut build = self.build(&Arc::new(revision), &recipe, settings, progress)?;
        build.removed_programs = removed;
        build.info.flags.extend(borrowed);
        Ok(Found::Present(build))
    }

    /// The revision's own recipe, with whatever more the working tree's names.
    fn recipe_of(&self, revision: &Revision) -> Result<Recipe> {
        let present = &self.project.file.recipe;
        let Some(bytes) = revision.file(&self.within.join(FILE)) else {
            return Ok(present.clone());
        };
        let text = decode(bytes.to_vec()).map_err(Error::BadInput);
        let parsed = text.and_then(|text| file::parse(&text));
        let mut own =
            parsed.map_err(|it| it.within(format!("the {FILE} of {}", revision.label)))?.recipe;
        if own.is_empty() {
            return Ok(present.clone());
        }
        own.arm64_build = own.arm64_build.or(present.arm64_build.clone());
        for entry in &present.programs {
            let counterpart = own.programs.iter_mut().find(|it| it.name == entry.name);
            match counterpart {
                Some(counterpart) if counterpart.kind == entry.kind => {}
                Some(counterpart) => *counterpart = entry.clone(),
                None => own.programs.push(entry.clone()),
            }
        }
        let name_of = |entry: &BenchesEntry| {
            entry.program.as_ref().map_or(entry.harness.name().to_owned(), |it| it.0.clone())
        };
        let counterpart = |entry: &BenchesEntry| {
            own.benches.iter().find(|it| name_of(it) == name_of(entry)).cloned()
        };
        own.benches = present
            .benches
            .iter()
            .map(|entry| counterpart(entry).unwrap_or(entry.clone()))
            .collect();
        own.worker = present
            .worker
            .as_ref()
            .map(|worker| own.worker.take().unwrap_or_else(|| worker.clone()));
        Ok(own)
    }

    fn tree(
        &self,
        revision: &Revision,
        recipe: &Recipe,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<Tree> {
        let choice = benches::cargo_choice(&recipe.benches);
        let programs = recipe.programs.iter().chain(&self.project.loose);
        let mut lines = recipe.build.iter().chain(programs.map(|program| &program.line));
        let recipe = TreeRecipe {
            within: &self.within,
            command: recipe.build.as_deref(),
            names_target_folder: lines.any(|line| line.contains("CARGO_TARGET_DIR")),
            benches: choice.as_ref().map(|choice| (choice, settings)),
        };
        self.builder.tree(revision, &recipe, progress)
    }

    fn build(
        &self,
        revision: &Arc<Revision>,
        recipe: &Recipe,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<Build> {
        let foreign = self.emulator.as_ref().map(|_| recipe.for_arm64());
        let recipe = foreign.as_ref().unwrap_or(recipe);
        let mut build = Build {
            is_emulated: foreign.is_some(),
            info: self.builder.describe(revision),
            revision: Some(Arc::clone(revision)),
            users: Some(self.builder.users_files().clone()),
            shared: self.project.shared.clone(),
            ..Build::default()
        };
        for (program, glob) in recipe.globs() {
            let ids = inputs::matches_in(revision, &self.within, glob);
            build.own_inputs.extend(ids.into_iter().map(|id| (program.to_owned(), id)));
        }
        let has_programs = !recipe.programs.is_empty()
            || !self.project.loose.is_empty()
            || !recipe.benches.is_empty();
        if has_programs {
            let tree = self.tree(revision, recipe, settings, progress)?;
            let own = recipe.programs.iter().map(|entry| (entry, &self.within));
            for (entry, folder) in
                own.chain(self.project.loose.iter().map(|entry| (entry, &self.here)))
            {
                build.programs.push(self.project.program(entry, &tree.root.join(folder)));
            }
            build.info.flags.extend(recipe.build.iter().map(|command| format!("build={command}")));
            let users = self.builder.users_files();
            let built = benches::Built {
                revision,
                tree: &tree,
                within: &self.within,
                users,
                cross: self.cross.as_ref(),
            };
            let (programs, others) = built.programs(&recipe.benches)?;
            if programs
                .iter()
                .any(|it| it.benches.as_ref().is_some_and(|it| it.executable.is_some()))
            {
                build.info.flags.extend(self.builder.flags_of_benches(
                    revision,
                    &self.within,
                    settings,
                ));
            }
            if let Some(twin) = programs.iter().find(|it| build.has_solver(&it.name)) {
                let cause = format!(
                    "{} is the name of a command or solver, and of a bench target",
                    twin.name
                );
                return Err(Error::BadInput(cause).within(FILE));
            }
            build.programs.extend(programs);
            build.other_bench_targets = others;
            build.tree = Some(tree);
        }
        match &recipe.worker {
            Some(entry) => self.add_worker(&mut build, revision, entry, settings, progress)?,
            None if *settings == BuildSettings::default()
                || benches::cargo_choice(&recipe.benches).is_some() => {}
            None => {
                let cause = "build settings are for a Rust worker or Cargo's benches; for other programs, edit build";
                return Err(Error::bad_input(cause).within(FILE));
            }
        }
        Ok(build)
    }

    fn add_worker(
        &self,
        build: &mut Build,
        revision: &Revision,
        entry: &WorkerEntry,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<()> {
        let krate = WorkerCrate { folder: self.within.join(&entry.folder), bin: entry.bin.clone() };
        let built = self.builder.worker(revision, &krate, settings, progress)?;
        let mut worker = Worker::greet_under(self.emulator.clone(), &built.program, &[])?;
        if worker.executable.build_id.as_ref() != Some(&built.id) {
            return Err(Error::failure(format!(
                "{} does not carry the ID of the build that was asked for; delete its folder, and \
                 leave --build-id out of the linker's flags",
                built.program.display()
            )));
        }
        if let Some(twin) = build.programs.iter().find(|it| worker.has_solver(&it.name)) {
            let cause =
                format!("{} is the name of a program, and of a solver in the worker", twin.name);
            return Err(Error::BadInput(cause).within(FILE));
        }
        build.built_in = Some(built.cached.record.built_in.clone());
        worker.cached = Some(built.cached);
        build.info.flags.extend(built.flags);
        build.set_worker(worker);
        build.worker_workload.clone_from(&self.project.worker_workload);
        build.source_root = self.builder.source_of(revision).map(Path::to_owned);
        Ok(())
    }
}

/// All that it takes to build ARM64 code here and to simulate it, or the first thing that is missing.
pub fn cross_tools() -> Result<(CrossToolchain, Vec<OsString>), Gap> {
    Simulator::emulated()?;
    Ok((CrossToolchain::find()?, emulation::command()?))
}
