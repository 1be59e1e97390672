//! Building a revision's worker, or finding it already built.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::{env, fs, io};

use tourlab_records::BuildInfo;

use super::cache::Cache;
use super::environment::Environment;
use super::linkable::Linkable;
use super::snapshot::digest;
use super::{BuildSettings, Checkout, Revision};
use crate::process::output_of;
use crate::{Error, Progress, Result, Worker};

const WORKER: &str = "tourlab-worker";
/// With every function and loop at the start of a cache line, layouts differ less, and fewer pairs
/// are needed. Shuffling moves only whole functions, so the loops must be aligned too: otherwise an
/// edit as slight as a longer message shifts the loops after it, and can steadily cost them 4%.
const ALIGNMENT: [&str; 2] = ["-Cllvm-args=-align-loops=64", "-Cllvm-args=-align-all-functions=6"];
const COMPILER_LINES_SHOWN: usize = 30;

/// Builds workers for one checkout, in a folder of the user's cache.
pub struct Builder<'a> {
    checkout: &'a Checkout,
    working_tree: Revision,
    cache: Cache,
    environment: Environment,
    alignment: Vec<&'static str>,
}

impl<'a> Builder<'a> {
    /// Reads the working tree once, so that edits made during the run do not enter it.
    pub fn new(checkout: &'a Checkout) -> Result<Self> {
        let (working_tree, cache) = (checkout.working_tree()?, Cache::open()?);
        let environment = Environment::of(&checkout.root, &working_tree, cache.root())?;
        Ok(Self { checkout, working_tree, cache, environment, alignment: ALIGNMENT.to_vec() })
    }

    /// Aligns code only as far as `other` did, which is to be compared with what this builds.
    pub fn align_like(&mut self, other: &BuildInfo) {
        self.alignment.retain(|&flag| other.flags.iter().any(|theirs| theirs == flag));
    }

    /// The files as they were when this was made.
    pub fn working_tree(&self) -> &Revision {
        &self.working_tree
    }

    /// The worker of `revision`, built with its own release profile and then `settings`.
    pub fn worker(
        &self,
        revision: &Revision,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<Worker> {
        let mut settings = settings.clone();
        settings.rustc_flags.extend(self.alignment.iter().map(|&flag| flag.to_owned()));
        let flags = settings.flags(revision.files.text("Cargo.toml").unwrap_or_default());
        let source = revision.files.fingerprint();
        let key = [&source, &flags.join(" "), &self.environment.fingerprint];
        let key = digest(key.map(String::as_bytes));
        let folder = self.cache.worker_folder(&key);

        let turn = self.cache.take_turn(progress)?;
        if !folder.exists() {
            progress.stage(&format!("building the worker of {}", revision.label), 0);
            fs::rename(self.build(revision, &settings, &key)?, &folder)?;
        }
        let hold = self.cache.hold(&key)?;
        self.cache.forget_unused_workers()?;
        drop(turn);

        let build = BuildInfo {
            commit: revision.commit.clone(),
            dirty: Some(revision.dirty),
            flags,
            ..BuildInfo::default()
        };
        // The checkout's files show a revision's hot lines rightly only if it is the working tree.
        let is_at_hand = source == self.working_tree.files.fingerprint();
        let source_root = is_at_hand.then(|| self.checkout.root.clone());
        let mut worker = Worker::greet(&folder.join(WORKER), &[], build, source_root)?;
        if worker.build.id.as_ref() != Some(&key) {
            return Err(Error::failure(format!(
                "{} does not carry the ID of the build that was asked for; delete that folder, and \
                 leave --build-id out of the linker's flags",
                folder.display()
            )));
        }
        worker.hold_in_cache = Some(Arc::new(hold));
        Ok(worker)
    }

    /// Returns a folder that holds the program and its object file.
    ///
    /// The linker stamps the program with `key` as its build ID. Since that flag is new to Cargo,
    /// it always links afresh, and so the link command that rustc prints is that of this build.
    fn build(&self, revision: &Revision, settings: &BuildSettings, key: &str) -> Result<PathBuf> {
        let folder = self.cache.build_folder();
        let (source, staging) = (folder.join("source"), folder.join("staging"));
        let target = self.cache.target_folder(&self.environment.processor)?;
        revision.files.lay_out(&source)?;
        self.environment.write_config(&folder)?;
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        fs::create_dir(&staging)?;

        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.current_dir(&source);
        cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        let mut flags = settings.rustc_flags.clone();
        flags.push(format!("--remap-path-prefix={}=.", source.display()));
        self.environment.wrap_rustc(&mut cargo, &flags, revision, &target)?;
        cargo.args(["rustc", "--release", "--quiet", "--message-format=json-render-diagnostics"]);
        cargo.args(["--package", WORKER, "--bin", WORKER]).args(settings.cargo_arguments());
        let printed = staging.join("link-command");
        cargo.args(["--", "-Csave-temps", &format!("-Clink-arg=-Wl,--build-id=0x{key}")]);
        cargo.arg(format!("--print=link-args={}", printed.display()));

        let built = executable_of(&output_of(&mut cargo)?).map_err(|errors| {
            Error::failure(format!("the worker of {} does not build:\n{errors}", revision.label))
        })?;
        let program = staging.join(WORKER);
        fs::copy(&built, &program)?;
        Linkable::prepare(&program, &fs::read_to_string(&printed).unwrap_or_default(), &target)?;
        remove_leftovers(&built)?;
        Ok(staging)
    }
}

/// The program that Cargo built, or else the first of the compiler's errors.
fn executable_of(cargo: &Output) -> Result<PathBuf, String> {
    #[derive(serde::Deserialize)]
    struct Artifact {
        executable: PathBuf,
    }

    let mut messages = cargo.stdout.split(|&byte| byte == b'\n').rev();
    match messages.find_map(|line| serde_json::from_slice::<Artifact>(line).ok()) {
        Some(artifact) if cargo.status.success() => Ok(artifact.executable),
        _ => {
            let errors = String::from_utf8_lossy(&cargo.stderr);
            let first = errors.lines().position(|line| line.starts_with("error")).unwrap_or(0);
            let shown: Vec<_> = errors.lines().skip(first).take(COMPILER_LINES_SHOWN).collect();
            Err(shown.join("\n"))
        }
    }
}

/// Each build leaves a program and its temporary files under a new name, some 50 MB that no later
/// build uses. The worker's library, whose files begin with `lib`, stays.
fn remove_leftovers(built: &Path) -> io::Result<()> {
    let stem = format!("{}-", WORKER.replace('-', "_"));
    for entry in fs::read_dir(built.with_file_name("deps"))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if name.starts_with(&stem) && !name.ends_with(".d") {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
