//! Building a revision's worker, or finding it already built.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, io};

use tourlab_records::BuildInfo;

use super::snapshot::digest;
use super::{BuildSettings, Checkout, Revision, layouts};
use crate::process::output_of;
use crate::{Error, Progress, Result, Worker, interrupt};

const WORKER: &str = "tourlab-worker";
/// With every function on a cache line of its own, layouts differ less, and fewer pairs are needed.
const ALIGNMENT: &str = "-Cllvm-args=-align-all-functions=6";
const WORKERS_KEPT: usize = 8;
const COMPILER_LINES_SHOWN: usize = 30;

/// Builds workers for one checkout, in a folder of the user's cache.
pub struct Builder<'a> {
    checkout: &'a Checkout,
    folder: PathBuf,
}

impl<'a> Builder<'a> {
    /// The folder is under `TOURLAB_CACHE`, or else the user's cache. It lies outside the checkout
    /// because Cargo would apply the working tree's `.cargo/config.toml` to every folder within.
    pub fn new(checkout: &'a Checkout) -> Result<Self> {
        let var = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let user_cache = var("XDG_CACHE_HOME").or_else(|| Some(var("HOME")?.join(".cache")));
        let cache = var("TOURLAB_CACHE").or(user_cache.map(|cache| cache.join("tourlab")));
        let cache = cache.ok_or_else(|| {
            Error::bad_input("set TOURLAB_CACHE to a folder where workers may be built")
        })?;
        let folder =
            std::path::absolute(cache)?.join(digest([checkout.root.as_os_str().as_bytes()]));
        fs::create_dir_all(folder.join("workers")).map_err(|cause| {
            Error::failure(format!(
                "{}: {cause}; set TOURLAB_CACHE to another folder",
                folder.display()
            ))
        })?;
        Ok(Self { checkout, folder })
    }

    /// The worker of `revision`, built with its own release profile and then `settings`.
    pub fn worker(
        &self,
        revision: &Revision,
        settings: &BuildSettings,
        progress: &dyn Progress,
    ) -> Result<Worker> {
        let mut settings = settings.clone();
        settings.rustc_flags.push(ALIGNMENT.to_owned());
        let flags = settings.flags(revision.files.text("Cargo.toml").unwrap_or_default());
        let key = [revision.files.fingerprint(), flags.join(" "), self.environment()?];
        let program = self.folder.join("workers").join(digest(key.iter().map(String::as_bytes)));

        // Two runs at once take turns in the one source folder.
        let lock = File::create(self.folder.join("lock"))?;
        let is_taken = || matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_taken() {
            progress.stage("waiting for another run's build", 0);
        }
        while is_taken() {
            interrupt::check()?;
            std::thread::sleep(Duration::from_millis(100));
        }
        if !program.exists() {
            progress.stage(&format!("building the worker of {}", revision.label), 0);
            self.build(revision, &settings, &program)?;
            self.forget_unused_workers()?;
        }
        File::open(&program)?.set_modified(SystemTime::now())?;

        let build = BuildInfo {
            commit: revision.commit.clone(),
            dirty: Some(revision.dirty),
            flags,
            ..BuildInfo::default()
        };
        // The checkout's files show a revision's hot lines rightly only if it is the working tree.
        let is_at_hand = self.checkout.working_tree()?.has_same_source(revision);
        Worker::greet(&program, &[], build, is_at_hand.then(|| self.checkout.root.clone()))
    }

    /// All that shapes a build from outside its source.
    fn environment(&self) -> Result<String> {
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let version = output_of(rustc.arg("-vV").current_dir(&self.checkout.root))?;
        let shapes_code =
            |name: &str| name.ends_with("RUSTFLAGS") || name.starts_with("CARGO_PROFILE_RELEASE");
        let mut variables: Vec<_> =
            env::vars_os().filter(|(name, _)| shapes_code(&name.to_string_lossy())).collect();
        variables.sort();
        let cargo_home = env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or(env::home_dir().map(|home| home.join(".cargo")));
        let user_config = cargo_home.and_then(|home| fs::read(home.join("config.toml")).ok());
        Ok(format!("{:?} {variables:?} {user_config:?}", version.stdout))
    }

    fn build(&self, revision: &Revision, settings: &BuildSettings, program: &Path) -> Result<()> {
        let (source, target) = (self.folder.join("source"), self.folder.join("target"));
        revision.files.lay_out(&source)?;
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args([
            "build",
            "--release",
            "--quiet",
            "--message-format=json-render-diagnostics",
            "--package",
            WORKER,
        ]);
        cargo.args(settings.cargo_arguments()).current_dir(&source).env("CARGO_TARGET_DIR", target);
        let wrapper = self.wrapper(&settings.rustc_flags, &source)?;
        cargo.env("RUSTC_WORKSPACE_WRAPPER", &wrapper);
        let output = output_of(&mut cargo)?;

        let executable = |line: &[u8]| {
            Some(
                serde_json::from_slice::<serde_json::Value>(line).ok()?["executable"]
                    .as_str()?
                    .to_owned(),
            )
        };
        match output.stdout.split(|&byte| byte == b'\n').rev().find_map(executable) {
            Some(built) if output.status.success() => {
                if let Ok(link_command) = fs::read_to_string(wrapper.with_extension("link")) {
                    layouts::link(&link_command, program)?;
                }
                Ok(copy_whole(built.as_ref(), program)?)
            }
            _ => {
                let errors = String::from_utf8_lossy(&output.stderr);
                let first = errors.lines().position(|line| line.starts_with("error")).unwrap_or(0);
                let errors: Vec<_> =
                    errors.lines().skip(first).take(COMPILER_LINES_SHOWN).collect();
                Err(Error::failure(format!(
                    "the worker of {} does not build:\n{}",
                    revision.label,
                    errors.join("\n")
                )))
            }
        }
    }

    /// A script that adds `flags` for the workspace's own crates. Unlike `RUSTFLAGS`, it leaves
    /// the flags of the user and of the revision in force, and the dependencies built.
    fn wrapper(&self, flags: &[String], source: &Path) -> io::Result<PathBuf> {
        let relative_paths = format!("--remap-path-prefix={}=.", source.display());
        let quoted = flags
            .iter()
            .chain([&relative_paths])
            .map(|flag| format!("'{}'", flag.replace('\'', r"'\''")));
        let flags = quoted.collect::<Vec<_>>().join(" ");
        // For a program, rustc also keeps its objects and notes how it linked them.
        let script = format!(
            "#!/bin/sh\nexec \"$@\" {flags} ${{CARGO_BIN_NAME:+-Csave-temps \"--print=link-args=$0.link\"}}\n"
        );
        // Cargo notices a change in the wrapper's name, and not in its text.
        let path = self.folder.join(format!("rustc-{}", digest([script.as_bytes()])));
        fs::write(&path, script)?;
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))?;
        Ok(path)
    }

    /// Keeps those that were used last.
    fn forget_unused_workers(&self) -> io::Result<()> {
        let entries = fs::read_dir(self.folder.join("workers"))?.flatten();
        let mut workers: Vec<_> =
            entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        workers.sort_by_key(|worker| worker.metadata().and_then(|file| file.modified()).ok());
        workers.iter().rev().skip(WORKERS_KEPT).try_for_each(|worker| layouts::remove_with(worker))
    }
}

/// Copies a program so that it is there whole or not at all.
pub(super) fn copy_whole(from: &Path, to: &Path) -> io::Result<()> {
    let partial = to.with_added_extension(format!("partial-{}", std::process::id()));
    fs::copy(from, &partial)
        .and_then(|_| fs::rename(&partial, to))
        .inspect_err(|_| drop(fs::remove_file(&partial)))
}
