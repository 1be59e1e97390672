//! Telling the program's own source lines from those of the standard library inlined into them.

use addr2line::Loader;

/// The compiler records the first two forms, or the third where `rust-src` is installed. The
/// counting allocator only wraps the standard one, so its time belongs to its caller as well.
pub(crate) fn is_standard_library(file: &str) -> bool {
    let package = file.strip_suffix("/src/memory.rs").and_then(|folder| folder.rsplit('/').next());
    file.starts_with("/rustc/")
        || file.starts_with("/rust/deps/")
        || file.contains("/rustlib/src/")
        || package.is_some_and(|name| name == "probe" || name.starts_with("tourlab-probe"))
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
