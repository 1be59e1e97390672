//! Revisions out of git, built by Cargo or by a command, and cached.
//!
//! Nothing here writes to the user's files, index, stash or branches. Sources are copied to the
//! user's cache and built there, so both sides of a comparison are built alike.
//!
//! This crate is internal to the `tourlab` command, and its Rust API may change in any release.

mod builder;
mod cache;
mod cargo;
mod checkout;
mod code;
mod cross;
mod environment;
mod git;
mod linkable;
mod listing;
mod live_source;
mod opened;
mod settings;
mod snapshot;
mod tree;

use tourlab_records::BuildInfo;

pub use builder::{Builder, BuiltWorker};
pub use cargo::WorkerCrate;
pub use checkout::{Checkout, Commit, Found, Revision};
pub use code::CodeChange;
pub use cross::CrossToolchain;
pub use linkable::{COMPANIONS, Linkable};
pub use opened::{FolderWatch, Opened, Watch};
pub use settings::{BuildSettings, profile_flags};
pub use snapshot::{digest, hex};
pub use tree::Tree;

/// Each way in which two sides were built differently, as a phrase.
pub fn differences(old: &BuildInfo, new: &BuildInfo) -> Vec<String> {
    let only = |side: &str, own: &BuildInfo, other: &BuildInfo| -> Vec<_> {
        let unshared = own.flags.iter().filter(|flag| !other.flags.contains(flag));
        unshared.map(|flag| format!("only the {side} side has {flag}")).collect()
    };
    let compilers = (old.compiler != new.compiler)
        .then(|| format!("the compiler was {} and is {}", old.compiler, new.compiler));
    compilers.into_iter().chain(only("old", old, new)).chain(only("new", new, old)).collect()
}
