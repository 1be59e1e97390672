//! Telling the program's own source lines from those of the standard library inlined into them.

use addr2line::Loader;

/// The compiler records the first two forms, or the last where `rust-src` is installed.
pub(crate) fn is_standard_library(file: &str) -> bool {
    file.starts_with("/rustc/") || file.starts_with("/rust/deps/") || file.contains("/rustlib/src/")
}

/// The innermost file and line at `address` that is outside the standard library.
pub(crate) fn own_line(tables: &Loader, address: u64) -> Option<(String, u32)> {
    let mut frames = tables.find_frames(address).ok()?;
    loop {
        let location = frames.next().ok()??.location?;
        if let Some(file) = location.file.filter(|file| !is_standard_library(file)) {
            return Some((file.to_owned(), location.line.unwrap_or(0)));
        }
    }
}
