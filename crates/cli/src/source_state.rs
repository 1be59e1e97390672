//! Which commit a checkout's source is at. The build script and the program both ask.

use std::path::Path;
use std::process::Command;

/// The parts of the checkout that go into the program.
pub const SOURCE: [&str; 6] =
    ["Cargo.toml", "Cargo.lock", ".cargo", "crates", "bench-suites", "datasets"];

/// The commit that is checked out at `root`, if that is a checkout.
pub fn commit(root: &Path) -> Option<String> {
    root.join(".git").exists().then(|| git(root, &["rev-parse", "HEAD"]))?
}

/// Whether the source differs from that commit, or may.
pub fn is_dirty(root: &Path) -> bool {
    let changes = git(root, &[&["status", "--porcelain", "--"], &SOURCE[..]].concat());
    changes.is_none_or(|changes| !changes.is_empty())
}

fn git(root: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    let output =
        git.env("GIT_OPTIONAL_LOCKS", "0").current_dir(root).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
