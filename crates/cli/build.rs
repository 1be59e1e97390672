//! Notes which source this program is built from. That is only known now: by the time it runs,
//! the checkout may have moved on, or be gone.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The parts of the checkout that go into the program.
const SOURCE: [&str; 6] =
    ["Cargo.toml", "Cargo.lock", ".cargo", "crates", "bench-suites", "datasets"];

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .env("GIT_OPTIONAL_LOCKS", "0")
        .current_dir(root)
        .args(arguments)
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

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

    if !matches!(&*env::var("DEBUG")?, "false" | "0" | "none") {
        println!("cargo::rustc-env=TOURLAB_LINE_TABLES=true");
    }

    let Some(root) = root else {
        note_packaged_commit(&package);
        return Ok(());
    };
    println!("cargo::rustc-env=TOURLAB_SOURCE_ROOT={}", root.display());
    let mut watched = SOURCE.map(String::from).to_vec();
    if let Some(commit) = git(root, &["rev-parse", "HEAD"]).filter(|_| root.join(".git").exists()) {
        let changes = git(root, &[&["status", "--porcelain", "--"], &SOURCE[..]].concat());
        println!("cargo::rustc-env=TOURLAB_COMMIT={commit}");
        println!(
            "cargo::rustc-env=TOURLAB_DIRTY={}",
            changes.is_none_or(|changes| !changes.is_empty())
        );
        watched.extend(
            ["HEAD", "logs/HEAD"]
                .iter()
                .filter_map(|file| git(root, &["rev-parse", "--git-path", file])),
        );
    }
    for path in watched.iter().map(|path| root.join(path)).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}
