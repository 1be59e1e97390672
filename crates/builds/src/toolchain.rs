//! The user's Cargo and compiler.

use std::env;
use std::path::Path;
use std::process::Command;

use tourlab_process::{Job, Result};

use crate::checkout::Revision;
use crate::variables::Variables;

/// rustup reads the first of these that it finds, in its current folder or in one above that.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];

pub(crate) fn cargo() -> Command {
    Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
}

pub(crate) fn rustc() -> Command {
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
}

/// Whether a toolchain file of `revision` should decide in its subfolder `within`, and could not.
///
/// When Cargo starts tourlab, as `cargo run` does, it hands its own toolchain down in two variables,
/// which outrank the file. A toolchain that the user chose by hand is meant to.
pub(crate) fn is_file_outranked(revision: &Revision, within: &Path) -> bool {
    let has_file =
        |folder: &Path| TOOLCHAIN_FILES.iter().any(|file| revision.has(&folder.join(file)));
    let is_chosen = env::var("RUSTUP_TOOLCHAIN_SOURCE").is_ok_and(|it| it == "cli" || it == "env");
    env::var_os("CARGO").is_some() && !is_chosen && within.ancestors().any(has_file)
}

/// Removes those two variables.
pub(crate) fn let_file_decide(variables: &mut Variables) {
    variables.set("CARGO", None);
    variables.set("RUSTUP_TOOLCHAIN", None);
}

/// The processor, on which the meaning of `target-cpu=native` depends. Its model decides how code is
/// scheduled, and its features which instructions the code may use.
pub(crate) fn processor() -> Result<String> {
    let model = tourlab_probe::host::Host::detect().cpu_model;
    let mut command = rustc();
    command.args(["--print=cfg", "-Ctarget-cpu=native"]).current_dir("/");
    let features = Job::new(command).output()?.stdout;
    Ok(format!("{model:?} {}", String::from_utf8_lossy(&features)))
}
