//! Building a worker with Cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

use tourlab_process::{Result, output_of};

use crate::cache::Cache;
use crate::checkout::Revision;
use crate::cross::CrossToolchain;
use crate::environment::Environment;
use crate::linkable::Linkable;
use crate::live_source::LiveSource;
use crate::settings::{BuildSettings, profile_flags};

/// The name of every worker's program in the cache.
pub(crate) const PROGRAM: &str = "tourlab-worker";
const COMPILER_LINES_SHOWN: usize = 30;

/// Which program of a revision is its worker.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkerCrate {
    /// The folder of its `Cargo.toml`, from the top of the checkout.
    pub folder: PathBuf,
    /// Its name, unless the crate has only one program.
    pub bin: Option<String>,
}

impl WorkerCrate {
    /// The manifest that holds its release profile: its own, or else its workspace's.
    pub(crate) fn profile_manifest<'r>(&self, revision: &'r Revision) -> &'r str {
        let manifests = self.folder.ancestors().map(|folder| folder.join("Cargo.toml"));
        let mut texts = manifests.filter_map(|manifest| revision.files.text(manifest));
        texts
            .find(|text| text.contains("[workspace") || !profile_flags(text).is_empty())
            .unwrap_or("")
    }
}

/// One build of a worker.
pub(crate) struct CargoBuild<'a> {
    pub revision: &'a Revision,
    pub krate: &'a WorkerCrate,
    pub settings: &'a BuildSettings,
    pub environment: &'a Environment,
    pub cache: &'a Cache,
    pub cross: Option<&'a CrossToolchain>,
}

impl CargoBuild<'_> {
    /// Returns a folder that holds the program and its object file, or else the compiler's errors.
    ///
    /// The linker stamps the program with `key` as its build ID. Since that flag is new to Cargo,
    /// it always links afresh, and so the link command that rustc prints is that of this build.
    pub fn run(&self, key: &str, live: &LiveSource) -> Result<Result<PathBuf, String>> {
        let Self { revision, krate, settings, environment, cache, cross } = self;
        let (source, staging) = (cache.source_folder(), cache.build_folder().join("staging"));
        let target = cache.target_folder(&environment.processor)?;
        revision.files.lay_out(&source)?;
        environment.write_config(&cache.build_folder())?;
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        fs::create_dir(&staging)?;

        let mut cargo = cross.map_or_else(users_cargo, CrossToolchain::cargo);
        cargo.current_dir(&source);
        cargo.env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        keep_symbols(&mut cargo, krate.profile_manifest(revision));
        let mut flags = settings.rustc_flags.clone();
        flags.push(format!("--remap-path-prefix={}=.", source.display()));
        environment.wrap_rustc(&mut cargo, &flags, revision, &target)?;
        cargo.args(["rustc", "--release", "--quiet", "--message-format=json-render-diagnostics"]);
        cargo.arg("--manifest-path").arg(source.join(&krate.folder).join("Cargo.toml"));
        cargo.arg(krate.bin.as_ref().map_or("--bins".to_owned(), |bin| format!("--bin={bin}")));
        cargo.args(settings.cargo_arguments());
        let printed = staging.join("link-command");
        cargo.args(["--", "-Csave-temps", &format!("-Clink-arg=-Wl,--build-id=0x{key}")]);
        cargo.arg(format!("--print=link-args={}", printed.display()));

        let built = match executable_of(&output_of(&mut cargo)?) {
            Ok(built) => built,
            Err(errors) => return Ok(Err(errors)),
        };
        live.check_sources_of(&built)?;
        let program = staging.join(PROGRAM);
        fs::copy(&built, &program)?;
        Linkable::prepare(&program, &fs::read_to_string(&printed).unwrap_or_default(), &target)?;
        remove_leftovers(&built)?;
        Ok(Ok(staging))
    }
}

pub(crate) fn users_cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

/// A profile needs symbols and line tables, which a release build lacks unless it asks for them.
/// Neither changes the machine code.
fn keep_symbols(cargo: &mut Command, manifest: &str) {
    let flags = profile_flags(manifest);
    let value_of = |key: &str| flags.iter().find_map(|flag| flag.strip_prefix(key));
    if matches!(value_of("debug="), None | Some("false" | "0" | "none")) {
        cargo.env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only");
    }
    if value_of("strip=").is_some() {
        cargo.env("CARGO_PROFILE_RELEASE_STRIP", "none");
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
/// build uses. A library of the same name, whose files begin with `lib`, stays.
fn remove_leftovers(built: &Path) -> io::Result<()> {
    let stem =
        format!("{}-", built.file_name().unwrap_or_default().to_string_lossy().replace('-', "_"));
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
