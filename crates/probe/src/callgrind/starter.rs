//! The script that starts Callgrind for each program of a command.
//!
//! After an `exec` a process has the same ID and a new Callgrind, which would overwrite the files of
//! the old one. But Valgrind starts the new one through whatever `VALGRIND_LAUNCHER` names. So this
//! script names itself there, and gives each start a name of its own before any file is opened.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{Access, access};

use crate::Gap;

const FILE: &str = "start";

/// A start is named `PID-N`, and its file `PID-N.program` holds the working folder and the program.
/// Valgrind passes on the options of the start before, and those are dropped.
const CHOOSE_NAME: &str = r#"
while [ "${1#--}" != "$1" ]; do shift; done
tourlab_start=0
while [ -e "${0%/*}/$$-$tourlab_start.program" ]; do tourlab_start=$((tourlab_start + 1)); done
tourlab_start=$$-$tourlab_start
printf '%s\0%s' "$PWD" "$1" >"${0%/*}/$tourlab_start.program"
"#;

/// Writes the script into `folder`, and gives the words to put before a program. `callgrind` is
/// Callgrind's command without the `file_options`, in each of which the start's name goes between two halves.
pub(super) fn write(
    callgrind: &[OsString],
    file_options: [(String, &str); 2],
    folder: &Path,
) -> Result<Vec<OsString>, Gap> {
    let mut script = format!("#!/bin/sh{CHOOSE_NAME}VALGRIND_LAUNCHER=$0 exec").into_bytes();
    for word in callgrind {
        script.push(b' ');
        script.extend(quoted(word));
    }
    for (before, after) in file_options {
        script.push(b' ');
        script.extend(quoted(before.as_ref()));
        script.extend(format!("$tourlab_start{after}").bytes());
    }
    script.extend(b" \"$@\"\n");

    let path = folder.join(FILE);
    let written = fs::write(&path, script)
        .and_then(|()| fs::set_permissions(&path, fs::Permissions::from_mode(0o700)));
    written.map_err(|cause| {
        Gap::new(
            format!("Callgrind's script cannot be written: {cause}"),
            "set TMPDIR to a writable folder",
        )
    })?;
    // Through the shell, a command without an `exec` also works where the folder may hold no programs.
    Ok(vec!["/bin/sh".into(), path.into()])
}

/// Whether `folder` has the script, and the kernel would refuse to run it.
pub(super) fn is_forbidden(folder: &Path) -> bool {
    access(folder.join(FILE), Access::EXEC_OK) == Err(rustix::io::Errno::ACCESS)
}

fn quoted(word: &OsStr) -> Vec<u8> {
    let pieces: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &pieces.join(&br"'\''"[..])[..], b"'"].concat()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn each_start_gets_its_own_name_and_only_the_present_options() {
        let folder = tempfile::Builder::new().prefix("it's $(a) b").tempdir().unwrap();
        let printer = ["printf", "%s|"].map(OsString::from);
        let options = [("--out=".to_owned(), ".out"), ("it's ".to_owned(), "")];
        let words = write(&printer, options, folder.path()).unwrap();

        // The shell notes an earlier start of its own, and then becomes the script.
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"echo $$; : >"${2%/*}/$$-0.program"; exec "$@""#, "sh"]).args(&words);
        let printed = shell.args(["--old", "./solve", "--own"]).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        let (pid, arguments) = printed.split_once('\n').unwrap();
        assert_eq!(arguments, format!("--out={pid}-1.out|it's {pid}-1|./solve|--own|"));
    }

    #[test]
    fn a_script_that_may_not_be_run_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!is_forbidden(folder.path()));
        fs::write(folder.path().join(FILE), "").unwrap();
        assert!(is_forbidden(folder.path()));
    }
}
