//! Traces of short shell scripts.

use tempfile::TempDir;

use super::*;

struct Traced {
    folder: TempDir,
    trace: Trace,
    output: Output,
}

impl Traced {
    /// Runs `script` in a folder that holds the files `a`, `b` and `kept`, which is guarded.
    fn of(script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a", "b", "kept"] {
            fs::write(folder.path().join(name), name).unwrap();
        }
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(folder.path());
        let job = Job { waits_for_background: true, ..Job::new(command) };
        let mut trace = Trace::default();
        let output = trace.run(job, &mut |path, _| !path.ends_with("kept")).unwrap();
        Self { folder, trace, output }
    }

    fn used(&self, name: &str) -> &Use {
        &self.trace.footprints[&Vec::new()].files[&resolve(self.folder.path()).join(name)]
    }
}

#[test]
#[ignore = "needs ptrace"]
fn looks_reads_and_writes_are_told_apart_in_every_descendant() {
    let traced =
        Traced::of("[ -s a ]; [ -e none ]; ls >c; cat c; (sleep 0.05; cat b >>log) & exit 7");
    assert_eq!((traced.output.status.code(), &traced.trace.gap), (Some(7), &None));
    assert!(traced.used("a").is_looked_at && !traced.used("a").takes_contents());
    assert!(traced.used("b").takes_contents());
    assert_eq!(traced.used("none").found, Stamp::Missing);
    assert_eq!(traced.used("").listing.as_ref().unwrap().len(), 4);
    assert_eq!((traced.used("c").change, traced.used("c").is_read), (Some(Change::Replace), false));
    assert_eq!(traced.used("log").change, Some(Change::Append));
}

#[test]
#[ignore = "needs ptrace"]
fn a_file_is_known_by_its_real_path_however_it_was_reached() {
    let traced = Traced::of("mkdir d; ln -s .. d/up; cat d/up/a; cd d; cat /proc/self/cwd/../b");
    assert!(traced.used("a").is_read && traced.used("b").is_read);
}

#[test]
#[ignore = "needs ptrace"]
fn a_change_that_the_guard_refuses_is_never_made() {
    for script in ["echo x >kept", "rm kept", "mv a kept", "ln -s kept l; echo x >>l"] {
        let traced = Traced::of(&format!("{script}; sleep 600"));
        assert!(traced.trace.refused.unwrap().ends_with("kept"), "{script}");
        assert_eq!(fs::read_to_string(traced.folder.path().join("kept")).unwrap(), "kept");
    }
}

#[test]
#[ignore = "needs ptrace"]
fn a_daemon_neither_holds_up_a_build_nor_outlasts_the_patience_for_a_run() {
    let job = || {
        let mut command = Command::new("sh");
        command.args(["-c", "setsid env -i sleep 600 &"]);
        Job { patience: Duration::from_millis(300), ..Job::new(command) }
    };
    assert!(Trace::default().run(job(), &mut |_, _| true).unwrap().status.success());
    let late = Trace::default().run(Job { waits_for_background: true, ..job() }, &mut |_, _| true);
    assert!(late.unwrap_err().to_string().contains("did not end within"));
}
