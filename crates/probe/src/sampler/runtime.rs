//! The programs that run other programs, and whose own functions say little about those.

use std::path::Path;

/// An interpreter or a virtual machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runtime {
    /// Node.js.
    Node,
    /// The Java virtual machine.
    Jvm,
    /// CPython from 3.12 on, which can write a perf map.
    Python,
    /// CPython before 3.12.
    OldPython,
}

impl Runtime {
    /// The runtime that a program or a shared library is a part of, going by its name.
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let name = name.split_once(".so").map_or(name, |(stem, _)| stem);
        let name = name.strip_prefix("lib").unwrap_or(name);
        match name {
            "node" | "nodejs" => Some(Self::Node),
            "java" | "jli" | "jvm" => Some(Self::Jvm),
            _ => {
                let (major, minor) = name.strip_prefix("python")?.split_once('.')?;
                // Letters after the version mark a kind of build, as in `python3.13t`.
                let minor = minor.trim_end_matches(char::is_alphabetic);
                let version: (u32, u32) = (major.parse().ok()?, minor.parse().ok()?);
                Some(if version >= (3, 12) { Self::Python } else { Self::OldPython })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Runtime;

    #[test]
    fn a_runtime_is_known_by_its_program_or_its_library() {
        for (path, runtime) in [
            ("/usr/lib/libnode.so.108", Some(Runtime::Node)),
            ("/jdk/lib/server/libjvm.so", Some(Runtime::Jvm)),
            ("/usr/bin/python3.9", Some(Runtime::OldPython)),
            ("/opt/lib/libpython3.13t.so.1.0", Some(Runtime::Python)),
            ("/work/python_like.solver", None),
            ("/work/nodes", None),
        ] {
            assert_eq!(Runtime::of_file(path.as_ref()), runtime, "{path}");
        }
    }
}
