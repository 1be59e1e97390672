//! Workers built from other revisions, from the working tree or with other settings.
//!
//! Nothing here writes to the user's files, index, stash or branches. Sources are copied to one
//! folder in the user's cache and built there, so both sides are built alike, down to their paths.

mod baseline;
mod builder;
mod cache;
mod checkout;
mod code;
mod environment;
mod linkable;
mod settings;
mod snapshot;

use tourlab_records::BuildInfo;

pub use baseline::Baselines;
pub use builder::Builder;
pub use checkout::{Checkout, Found, Revision};
pub(crate) use code::CodeChange;
pub(crate) use linkable::Linkable;
pub use settings::{BuildSettings, profile_flags};
pub(crate) use snapshot::digest;

/// Each way in which two workers were built differently, as a phrase.
pub(crate) fn differences(old: &BuildInfo, new: &BuildInfo) -> Vec<String> {
    let only = |side: &str, own: &BuildInfo, other: &BuildInfo| -> Vec<_> {
        let unshared = own.flags.iter().filter(|flag| !other.flags.contains(flag));
        unshared.map(|flag| format!("only the {side} side has {flag}")).collect()
    };
    let compilers = (old.compiler != new.compiler)
        .then(|| format!("the compiler was {} and is {}", old.compiler, new.compiler));
    compilers.into_iter().chain(only("old", old, new)).chain(only("new", new, old)).collect()
}
