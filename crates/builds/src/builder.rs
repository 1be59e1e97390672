//! Building a revision, or finding it already built.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tourlab_process::{Error, Progress, Result};
use tourlab_records::BuildInfo;

use crate::cache::Cache;
use crate::cargo::{self, CargoBuild, WorkerCrate};
use crate::checkout::{Checkout, Commit, Revision};
use crate::cross::CrossToolchain;
use crate::environment::Environment;
use crate::live_source::LiveSource;
use crate::settings::BuildSettings;
use crate::snapshot::digest;
use crate::tree::{self, Tree};

/// With every function and loop at the start of a cache line, layouts differ less, and fewer pairs
/// are needed. Shuffling moves only whole functions, so the loops must be aligned too: otherwise an
/// edit as slight as a longer message shifts the loops after it, and can steadily cost them 4%.
const ALIGNMENT: [&str; 2] = ["-Cllvm-args=-align-loops=64", "-Cllvm-args=-align-all-functions=6"];

/// Builds the revisions of one checkout, in a folder of the user's cache.
pub struct Builder<'a> {
    checkout: &'a Checkout,
    working_tree: Revision,
    cache: Cache,
    /// Looked into only for a worker, since a project without one need not have Rust.
    environment: OnceCell<Environment>,
    alignment: Vec<&'static str>,
    cross: Option<CrossToolchain>,
}

/// A worker's program in the cache.
pub struct BuiltWorker {
    /// The program. Its object file lies beside it.
    pub program: PathBuf,
    /// The build ID that it must carry.
    pub id: String,
    /// Its profile and its flags.
    pub flags: Vec<String>,
    /// Where its source lay as it was built.
    pub built_in: PathBuf,
    /// While this is open, no other run removes it from the cache.
    pub hold: File,
}

impl<'a> Builder<'a> {
    /// Reads the working tree once, so that edits made during the run do not enter it.
    pub fn new(checkout: &'a Checkout) -> Result<Self> {
        let (working_tree, cache) = (checkout.working_tree()?, Cache::open()?);
        let (environment, alignment) = (OnceCell::new(), ALIGNMENT.to_vec());
        Ok(Self { checkout, working_tree, cache, environment, alignment, cross: None })
    }

    /// Aligns code only as far as `other` did, which is to be compared with what this builds.
    pub fn align_like(&mut self, other: &BuildInfo) {
        self.alignment.retain(|&flag| other.flags.iter().any(|theirs| theirs == flag));
    }

    /// Builds workers for ARM64 from now on. They are not aligned, since what they are judged by is
    /// their instructions, and the padding before a loop is executed too.
    pub fn cross_compile(&mut self, toolchain: CrossToolchain) {
        (self.alignment, self.cross) = (Vec::new(), Some(toolchain));
    }

    /// The files as they were when this was made.
    pub fn working_tree(&self) -> &Revision {
        &self.working_tree
    }

    /// The top of the checkout.
    pub fn root(&self) -> &Path {
        self.checkout.root()
    }

    /// The files of a commit.
    pub fn revision(&self, commit: &Commit) -> Result<Revision> {
        self.checkout.export(commit, self.cache.root())
    }

    /// Which code `revision` is. What is built from it adds its flags.
    pub fn describe(&self, revision: &Revision) -> BuildInfo {
        let missing = revision.files.missing_submodules.iter();
        BuildInfo {
            commit: revision.commit.clone(),
            dirty: Some(revision.dirty),
            flags: missing.map(|path| format!("missing-submodule={}", path.display())).collect(),
            ..BuildInfo::default()
        }
    }

    /// The checkout, if its files are those of `revision` and so can show that one's hot lines.
    pub fn source_of(&self, revision: &Revision) -> Option<&Path> {
        let is_at_hand = revision.files.fingerprint() == self.working_tree.files.fingerprint();
        is_at_hand.then(|| self.checkout.root())
    }

    /// The worker of `revision`, built with its own release profile and then `settings`.
    pub fn worker(
        &self,
        revision: &Revision,
        krate: &WorkerCrate,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<BuiltWorker> {
        let environment = self.environment()?;
        let mut settings = settings.clone();
        settings.rustc_flags.extend(self.alignment.iter().map(|&flag| flag.to_owned()));
        let flags = settings.flags(krate.profile_manifest(revision));
        let (source, which) = (revision.files.fingerprint(), format!("{krate:?}"));
        let cross = self.cross.as_ref();
        let toolchain = cross.map(|it| it.versions.clone()).unwrap_or_default();
        let key = [&source, &which, &flags.join(" "), &environment.fingerprint, &toolchain];
        let key = digest(key.map(String::as_bytes));

        let folder = self.cache.folder_of(&key);
        let turn = self.cache.take_turn(progress)?;
        if !folder.exists() {
            progress.stage(&format!("building the worker of {}", revision.label), 0);
            let (settings, cache) = (&settings, &self.cache);
            let build = CargoBuild { revision, krate, settings, environment, cache, cross };
            let built = build.run(&key, &self.live_source(revision))?;
            let what = format!("the worker of {}", revision.label);
            fs::rename(built.map_err(|errors| failed(&what, &errors, revision))?, &folder)?;
        }
        let hold = self.cache.hold(&key)?;
        self.cache.forget_unused()?;
        drop(turn);
        let (program, built_in) = (folder.join(cargo::PROGRAM), self.cache.source_folder());
        Ok(BuiltWorker { program, id: key, flags, built_in, hold })
    }

    /// A copy of `revision`, after `command` has been run by `sh` in its subfolder `within`.
    pub fn tree(
        &self,
        revision: &Revision,
        within: &Path,
        command: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Tree> {
        let recipe = format!("{within:?} {command:?} {:?}", revision.files.edits_in_order());
        let key = [revision.files.fingerprint(), recipe, tree::surroundings()];
        let key = digest(key.iter().map(String::as_bytes));

        let folder = self.cache.folder_of(&key);
        let turn = self.cache.take_turn(progress)?;
        if !tree::is_built_in(&folder) {
            progress.stage(&format!("building {}", revision.label), 0);
            let unwatched = self.live_source(revision).watch_over(|| {
                let built = tree::build(revision, &folder, within, command)?;
                built.map_err(|errors| failed(&revision.label, &errors, revision))
            })?;
            tree::mark_built(&folder, unwatched)?;
        }
        let tree = Tree::in_cache(&folder, self.cache.hold(&key)?)?;
        self.cache.forget_unused()?;
        drop(turn);
        Ok(tree)
    }

    fn live_source<'b>(&'b self, revision: &'b Revision) -> LiveSource<'b> {
        LiveSource::new(self.checkout.root(), &self.working_tree, revision)
    }

    fn environment(&self) -> Result<&Environment> {
        if let Some(known) = self.environment.get() {
            return Ok(known);
        }
        let found = Environment::of(self.checkout.root(), &self.working_tree, self.cache.root())?;
        Ok(self.environment.get_or_init(|| found))
    }
}

/// A build that works by hand and fails here most likely lacks a file, so this says which it lacks.
fn failed(what: &str, errors: &str, revision: &Revision) -> Error {
    let mut message = format!(
        "{what} does not build:\n{errors}\nIt is built in a copy, which has no .git, no file that \
         git ignores and nothing from outside the repository."
    );
    for submodule in &revision.files.missing_submodules {
        let submodule = submodule.display();
        message += &format!(" It lacks {submodule}; run git submodule update --init --recursive.");
    }
    Error::Failure(message)
}
