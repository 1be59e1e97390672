//! All that shapes the user's own `cargo build` from outside a revision's files.
//!
//! Workers are built away from the checkout, so Cargo would not find the configuration in and
//! above it. This module carries that over, and names it all for the cache.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use toml::{Table, Value};
use tourlab_process::{Error, Result, output_of};

use crate::checkout::Revision;
use crate::snapshot::digest;

/// Cargo reads the first of these that exists.
const CONFIG_FILES: [&str; 2] = [".cargo/config", ".cargo/config.toml"];
/// How the names of the variables begin that Cargo, rustc and C build scripts heed.
const VARIABLES: [&str; 12] = [
    "CARGO_BUILD_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CARGO_UNSTABLE_",
    "RUSTC",
    "RUSTFLAGS",
    "CC",
    "CXX",
    "CFLAGS",
    "LIBRARY_PATH",
];

/// The surroundings of a checkout.
pub(crate) struct Environment {
    /// Cargo's configuration that belongs to no revision, the strongest first.
    configs: Vec<Config>,
    /// Those of its files that Cargo would not find from the cache.
    carried_over: Vec<PathBuf>,
    /// The processor, on which the meaning of `target-cpu=native` depends.
    pub processor: String,
    /// Equal only for surroundings that build the same program from the same files.
    pub fingerprint: String,
}

struct Config {
    /// The folder that its relative paths start from.
    root: PathBuf,
    text: String,
}

impl Environment {
    /// `working_tree` lies at `root`, and will be built under `cache`.
    pub fn of(root: &Path, working_tree: &Revision, cache: &Path) -> Result<Self> {
        let is_in_revision = own_config(working_tree).is_some();
        if is_in_revision && cache.starts_with(root) {
            return Err(Error::bad_input(
                "the cache lies inside the checkout, so Cargo would apply the working tree's \
                 .cargo/config.toml to both sides; set TOURLAB_CACHE to a folder outside it",
            ));
        }
        let home = cargo_home().and_then(|home| config_in(&home, ["config", "config.toml"]));
        let above = |folder: &Path| config_in(folder, CONFIG_FILES);
        let found_from_cache: Vec<_> = cache.ancestors().filter_map(above).chain(home).collect();
        let carried_over: Vec<_> = (root.ancestors().skip(is_in_revision.into()))
            .filter_map(above)
            .filter(|file| !found_from_cache.contains(file))
            .collect();

        let mut configs = Vec::new();
        for file in carried_over.iter().chain(&found_from_cache) {
            let text = fs::read_to_string(file)
                .map_err(|cause| Error::failure(cause).within(file.display()))?;
            configs.push(Config { root: file.ancestors().nth(2).unwrap_or(file).into(), text });
        }
        let processor = processor(root)?;
        let mut facts = vec![processor.clone(), tool_versions(root)?, format!("{:?}", variables())];
        facts.extend(configs.iter().map(|config| format!("{:?} {}", config.root, config.text)));
        let fingerprint = digest(facts.iter().map(String::as_bytes));
        Ok(Self { configs, carried_over, processor, fingerprint })
    }

    /// Has Cargo read the carried-over files for any build under `folder`. An included file ranks
    /// below the revision's own configuration, and keeps the base of its relative paths.
    pub fn write_config(&self, folder: &Path) -> Result<()> {
        let mut included = Vec::new();
        for file in self.carried_over.iter().rev() {
            if file.extension().is_none() {
                let cause = "Cargo cannot include a file of this old name; rename it config.toml";
                return Err(Error::bad_input(cause).within(file.display()));
            }
            included.push(Value::from(&*file.to_string_lossy()));
        }
        let text = match included.is_empty() {
            true => String::new(),
            false => format!("include = {}\n", Value::Array(included)),
        };
        fs::create_dir_all(folder.join(".cargo"))?;
        Ok(fs::write(folder.join(".cargo/config.toml"), text)?)
    }

    /// Has `cargo` add `flags` for the workspace's own crates, through a script in `folder`.
    /// Unlike `RUSTFLAGS`, that leaves the flags of the user and of the revision in force, and the
    /// dependencies built.
    ///
    /// The user's own wrappers must run inside the script. From outside, a cache such as sccache
    /// would take the script for an unknown compiler, and would never see the flags. So the script
    /// stands in both of Cargo's places for a wrapper, and meets itself for the workspace's crates.
    pub fn wrap_rustc(
        &self,
        cargo: &mut Command,
        flags: &[String],
        revision: &Revision,
        folder: &Path,
    ) -> Result<()> {
        let source = cargo.get_current_dir().unwrap_or(folder).to_owned();
        let own = own_config(revision).map(|text| Config { root: source, text: text.to_owned() });
        let users = |key: &str| quoted(wrapper(key, own.iter().chain(&self.configs)));
        let script = format!(
            "#!/bin/sh\nif [ \"$1\" = \"$0\" ]; then shift; set -- {} \"$@\" {}; fi\nexec {} \"$@\"\n",
            users("rustc-workspace-wrapper")?,
            quoted(flags.iter().cloned())?,
            users("rustc-wrapper")?,
        );
        // Cargo notices a change in the wrapper's name, and not in its text.
        let path = folder.join(format!("wrapper-{}", digest([script.as_bytes()])));
        if !path.exists() {
            let partial = path.with_added_extension("partial");
            fs::write(&partial, script)?;
            fs::set_permissions(&partial, fs::Permissions::from_mode(0o755))?;
            fs::rename(partial, &path)?;
        }
        cargo.env("RUSTC_WRAPPER", &path).env("RUSTC_WORKSPACE_WRAPPER", &path);
        Ok(())
    }
}

fn own_config(revision: &Revision) -> Option<&str> {
    CONFIG_FILES.iter().find_map(|file| revision.files.text(file))
}

fn config_in(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    names.map(|name| folder.join(name)).into_iter().find(|file| file.is_file())
}

fn cargo_home() -> Option<PathBuf> {
    let usual = || Some(env::home_dir()?.join(".cargo"));
    env::var_os("CARGO_HOME").map(PathBuf::from).or_else(usual)
}

/// The program that Cargo would use for `build.KEY`. An empty setting turns the wrapper off.
fn wrapper<'a>(key: &str, mut configs: impl Iterator<Item = &'a Config>) -> Option<String> {
    let variable = key.to_uppercase().replace('-', "_");
    let from_variable =
        env::var(&variable).or_else(|_| env::var(format!("CARGO_BUILD_{variable}")));
    let (root, program) = match from_variable {
        Ok(program) => (env::current_dir().ok()?, program),
        Err(_) => configs.find_map(|config| {
            let table: Table = config.text.parse().ok()?;
            Some((config.root.clone(), table.get("build")?.get(key)?.as_str()?.to_owned()))
        })?,
    };
    if program.contains('/') {
        Some(root.join(program).to_string_lossy().into_owned())
    } else {
        Some(program).filter(|program| !program.is_empty())
    }
}

fn quoted(words: impl IntoIterator<Item = String>) -> Result<String> {
    let words: Vec<_> = words.into_iter().collect();
    shlex::try_join(words.iter().map(String::as_str)).map_err(Error::bad_input)
}

fn variables() -> Vec<(OsString, OsString)> {
    let mut variables = Vec::new();
    for (name, value) in env::vars_os() {
        let is_heeded = VARIABLES.iter().any(|start| name.as_bytes().starts_with(start.as_bytes()));
        if is_heeded && name != "CARGO_TARGET_DIR" {
            variables.push((name, value));
        }
    }
    variables.sort();
    variables
}

pub(crate) fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}

fn rustc_says(arguments: &[&str], root: &Path) -> Result<String> {
    let output = output_of(rustc().args(arguments).current_dir(root))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The model decides how code is scheduled, and the features which instructions it may use.
fn processor(root: &Path) -> Result<String> {
    let model = tourlab_probe::host::Host::detect().cpu_model;
    let features = rustc_says(&["--print=cfg", "-Ctarget-cpu=native"], root)?;
    Ok(format!("{model:?} {features}"))
}

fn tool_versions(root: &Path) -> Result<String> {
    let driver = Command::new("cc").arg("--version").output().map(|output| output.stdout).ok();
    Ok(format!("{} {driver:?}", rustc_says(&["-vV"], root)?))
}
