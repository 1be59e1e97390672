//! Rust names that are short enough for a flamegraph.

/// The function and its type or module, without generic arguments or the rest of the path.
pub(super) fn shorten(name: &str) -> String {
    let plain = without_generics(name);
    let segments: Vec<_> = plain.split("::").filter(|segment| !segment.is_empty()).collect();
    let is_closure = |segment: &&str| segment.trim_start_matches('{').starts_with("closure");
    let named: Vec<_> = segments.iter().copied().filter(|part| !part.starts_with('{')).collect();
    let mut kept = named[named.len().saturating_sub(2)..].to_vec();
    if segments.last().is_some_and(is_closure) {
        kept.push("{closure}");
    }
    if kept.is_empty() { "[unknown]".to_owned() } else { kept.join("::") }
}

/// Whether `file` is the root of a crate, by Cargo's conventions.
pub fn is_crate_root(file: &str) -> bool {
    ["src/lib.rs", "src/main.rs"].iter().any(|root| std::path::Path::new(file).ends_with(root))
}

/// The module that Rust's conventions keep in `file`. For a crate's root it is a guess from the
/// path, which only the crate's manifest can correct.
pub fn module_of(file: &str) -> &str {
    let mut parts = file.trim_end_matches(".rs").rsplit('/');
    let module = parts.find(|part| !["mod", "lib", "src", "."].contains(part));
    // A project's own crate is built with its folder mapped to `.`, which leaves it no name.
    let module = module.unwrap_or("crate");
    // A dependency's folder ends in its version.
    module.rsplit_once('-').filter(|(_, end)| end.contains('.')).map_or(module, |(name, _)| name)
}

/// Drops everything in angle brackets, except that a leading `<Type as Trait>` becomes `Type`.
fn without_generics(name: &str) -> String {
    let name = name.replace("->", "");
    let kept_depth = usize::from(name.starts_with('<'));
    let (mut plain, mut depth, mut in_head) = (String::new(), 0_usize, kept_depth == 1);
    for character in name.chars() {
        match character {
            '<' => depth += 1,
            '>' => {
                depth = depth.saturating_sub(1);
                if depth == 0 && std::mem::take(&mut in_head) {
                    plain.truncate(plain.find(" as ").unwrap_or(plain.len()));
                }
            }
            _ if depth == usize::from(in_head) => plain.push(character),
            _ => {}
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_names_its_module() {
        let files = ["/a/src/hybrid/reach.rs", "/a/src/hybrid/mod.rs", "/a-b-0.6.4/src/lib.rs"];
        assert_eq!(files.map(super::module_of), ["reach", "hybrid", "a-b"]);
        assert_eq!(["./src/lib.rs", "src/lib.rs"].map(super::module_of), ["crate"; 2]);
    }

    #[test]
    fn names_keep_what_tells_them_apart() {
        for (long, short) in [
            ("app::solvers::naive::extend", "naive::extend"),
            ("app::deep::Search<W>::step", "Search::step"),
            ("<app::Naive<a::B> as app::Solver<c::D>>::solve", "Naive::solve"),
            ("<app::Search<[u64; 2]>>::run::<fn() -> u8>", "Search::run"),
            ("app::threads::spawn::{{closure}}::{{closure}}", "threads::spawn::{closure}"),
            ("{closure#0}<u64>", "{closure}"),
            ("core::num::<impl u64>::count_ones", "num::count_ones"),
            ("<[T; N] as core::Clone>::clone", "[T; N]::clone"),
            ("[libc.so.6]", "[libc.so.6]"),
            ("", "[unknown]"),
        ] {
            assert_eq!(super::shorten(long), short);
        }
    }
}
