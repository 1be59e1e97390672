//! Notes which source this program is built from. That is only known now: by the time it runs,
//! the checkout may have moved on, or be gone.

#[path = "src/source_state.rs"]
mod source_state;

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{env, fs};

/// `cargo package` leaves a note of the commit, whose `dirty` is there only if it is true.
fn note_packaged_commit(package: &Path) {
    let note = fs::read_to_string(package.join(".cargo_vcs_info.json")).unwrap_or_default();
    if let Some(commit) = note.split('"').skip_while(|&word| word != "sha1").nth(2) {
        println!("cargo::rustc-env=TOURLAB_COMMIT={commit}");
        println!("cargo::rustc-env=TOURLAB_DIRTY={}", note.contains("\"dirty\": true"));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // A packaged crate has no workspace around it.
    let root = package.ancestors().nth(2).filter(|root| root.join("crates/worker").is_dir());
    let manifest = root.map(|root| fs::read_to_string(root.join("Cargo.toml"))).transpose()?;
    let is_release = env::var("PROFILE")? == "release";
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("workspace.toml"),
        manifest.filter(|_| is_release).unwrap_or_default(),
    )?;
    println!("cargo::rerun-if-changed=build.rs");
    // Each process that is measured must show this ID, and not every linker writes one unasked.
    println!("cargo::rustc-link-arg-bins=-Wl,--build-id");

    if !matches!(&*env::var("DEBUG")?, "false" | "0" | "none") {
        println!("cargo::rustc-env=TOURLAB_LINE_TABLES=true");
    }

    let Some(root) = root else {
        note_packaged_commit(&package);
        return Ok(());
    };
    println!("cargo::rustc-env=TOURLAB_SOURCE_ROOT={}", root.display());
    if let Some(commit) = source_state::commit(root) {
        println!("cargo::rustc-env=TOURLAB_COMMIT={commit}");
        println!("cargo::rustc-env=TOURLAB_DIRTY={}", source_state::is_dirty(root));
        println!("cargo::rustc-env=TOURLAB_BUILT_AT_NS={}", UNIX_EPOCH.elapsed()?.as_nanos());
    }
    // The commit is not watched, since a commit alone changes nothing in the program.
    for path in source_state::SOURCE.iter().map(|path| root.join(path)).filter(|path| path.exists())
    {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}
