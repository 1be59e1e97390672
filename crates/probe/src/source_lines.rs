//! Telling the program's own source lines from those of the standard library inlined into them.

use addr2line::Loader;

use crate::names::Name;

/// Where the headers of C and C++ compilers and of the system's libraries lie.
const SYSTEM_HEADERS: [&str; 4] = ["/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/"];

/// A line of the program's own.
pub(crate) struct OwnLine {
    pub file: String,
    /// It is 0 for code that belongs to no one line.
    pub line: u32,
    /// The short name of the function that it is in.
    pub function: String,
}

/// Rust's compiler records the first two forms, or the third where `rust-src` is installed. The
/// counting allocator only wraps the standard one, so its time belongs to its caller as well.
pub(crate) fn is_standard_library(file: &str) -> bool {
    let package = file.strip_suffix("/src/memory.rs").and_then(|folder| folder.rsplit('/').next());
    file.starts_with("/rustc/")
        || file.starts_with("/rust/deps/")
        || file.contains("/rustlib/src/")
        || SYSTEM_HEADERS.iter().any(|folder| file.contains(folder))
        || package.is_some_and(|name| name == "probe" || name.starts_with("tourlab-probe"))
}

/// The innermost line at `address` that is outside the standard library.
pub(crate) fn own_line(tables: &Loader, address: u64) -> Option<OwnLine> {
    let mut frames = tables.find_frames(address).ok()?;
    loop {
        let frame = frames.next().ok()??;
        let location = frame.location?;
        let Some(file) = location.file.filter(|file| !is_standard_library(file)) else { continue };
        let is_inlined = frames.next().ok()?.is_some();
        // The symbol table has the whole name of a real function, where line tables may have a part.
        let symbol = tables.find_symbol(address).filter(|_| !is_inlined);
        let in_tables = frame.function.as_ref().and_then(|function| function.raw_name().ok());
        let name = symbol.or(in_tables.as_deref()).map(Name::of_symbol);
        let function = name.map(|name| name.short(Some(file), is_inlined)).unwrap_or_default();
        return Some(OwnLine { file: file.to_owned(), line: location.line.unwrap_or(0), function });
    }
}
