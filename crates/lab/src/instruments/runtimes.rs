//! Getting the names of a program's own functions out of Node, the JVM or Python.
//!
//! A program is first sampled as it is. If that shows it to run on one of those, it is sampled again
//! with the runtime told to write a perf map. A Python that cannot do so is sampled by py-spy.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tourlab_probe::sampler::{self, ChildSamples, Event, Runtime, Settings};
use tourlab_process::trace::names_in;
use tourlab_protocol::Request;

use super::sampling::{Handling, Sampled, sample_runs};
use crate::{Case, Contender, Result, Session};

/// A runtime with less of the samples than this only starts the real program.
const LEAST_SHARE: f64 = 0.1;
/// py-spy sees no native code, so its profile is the better one only if most time is Python's.
const LEAST_SHARE_FOR_PY_SPY: f64 = 0.5;
/// py-spy stops the program for each sample, and falls behind at the rate of perf events.
const PY_SPY_RATE_HZ: u32 = 500;
/// py-spy looks for new processes only now and then, so it may see little of a short run.
const MOST_SPELLS_OF_PY_SPY: u32 = 5;
/// py-spy fails now and then on a program that it can sample, so it is given up only after this many runs in a row.
const MOST_FAILURES_OF_PY_SPY: u32 = 10;
const OLD_PYTHON: &str = "Python before 3.12 hides its functions from perf events";

/// The variable that makes `runtime` write a perf map, and the words to add to it.
fn switch_of(runtime: Runtime) -> Option<(&'static str, &'static str)> {
    match runtime {
        Runtime::Node => {
            Some(("NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack"))
        }
        // Without frame pointers the callers of compiled code cannot be found.
        Runtime::Jvm => Some((
            "JAVA_TOOL_OPTIONS",
            "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer",
        )),
        Runtime::Python => Some(("PYTHONPERFSUPPORT", "1")),
        Runtime::OldPython => None,
    }
}

/// Samples a program outside a worker. If its functions cannot be named, a note says how they could be.
pub(super) fn sample_with_names(
    solver: &Contender,
    case: &Case,
    request: Request,
    settings: &Settings,
) -> Result<Sampled> {
    let runs = sample_runs(solver, case, &request, settings, Handling::default())?;
    let unnamed = runs.samples.as_ref().ok().and_then(ChildSamples::unnamed_runtime);
    let mut plain = runs.named(solver, settings);
    let has_answered = plain.last.as_ref().is_some_and(|trial| !trial.status.is_fault());
    let Some((runtime, share)) = unnamed.filter(|&(_, share)| has_answered && share >= LEAST_SHARE)
    else {
        return Ok(plain);
    };

    let again = Resampling { solver, case, request: &request, settings };
    let named = match switch_of(runtime) {
        Some(switch) => again.with_perf_map(runtime, switch)?,
        None if share >= LEAST_SHARE_FOR_PY_SPY && settings.event == Event::TaskClock => {
            again.with_py_spy()?
        }
        None => Err(format!("{OLD_PYTHON}; use a later one to see them")),
    };
    match named {
        // Only the answer of the program as the user gave it is to be judged.
        Ok(named) => Ok(Sampled { last: plain.last, ..named }),
        Err(why) => {
            plain.notes.push(format!("these are the runtime's own functions: {why}"));
            Ok(plain)
        }
    }
}

/// A second spell of sampling. The inner error of each method says why it gave no names.
struct Resampling<'a> {
    solver: &'a Contender<'a>,
    case: &'a Case,
    request: &'a Request,
    settings: &'a Settings,
}

impl Resampling<'_> {
    fn with_perf_map(
        &self,
        runtime: Runtime,
        (variable, words): (&str, &str),
    ) -> Result<Result<Sampled, String>> {
        // A list of options keeps those that the user has set.
        let earlier = if words.starts_with('-') { format!("${variable} ") } else { String::new() };
        let solver =
            self.started_as(|line| format!("export {variable}=\"{earlier}{words}\"; {line}"));
        let handling = Handling { is_warm: true, must_end_by_itself: runtime == Runtime::Jvm };
        let runs = sample_runs(&solver, self.case, self.request, self.settings, handling)?;

        let (maps, logs) = match (&runs.samples, &solver.program) {
            (Ok(samples), Some(program)) => {
                (samples.perf_maps(), node_logs(samples, &program.folder))
            }
            _ => Default::default(),
        };
        let mut sampled = runs.named(&solver, self.settings);
        // The user did not ask for these files. One that cannot be removed does no harm.
        for file in maps.iter().chain(&logs) {
            _ = fs::remove_file(file);
        }

        let has_failed = sampled.last.as_ref().is_none_or(|trial| trial.status.is_fault());
        if maps.is_empty() || has_failed {
            return Ok(Err(format!(
                "it wrote no perf map with {variable}={words}; that takes Node 14, Java 17 or Python 3.12"
            )));
        }
        if let Err(cause) = sampled.outcome {
            return Ok(Err(cause));
        }
        sampled
            .notes
            .push(format!("to name its functions, it was sampled with {variable}={words}"));
        Ok(Ok(sampled))
    }

    fn with_py_spy(&self) -> Result<Result<Sampled, String>> {
        if Command::new("py-spy").arg("--version").output().is_err() {
            return Ok(Err(format!("{OLD_PYTHON}; run `pip install py-spy`, or use a later one")));
        }
        let folder = match tempfile::tempdir() {
            Ok(folder) => folder,
            Err(cause) => return Ok(Err(format!("py-spy has no temporary folder: {cause}"))),
        };
        let solver = self.started_as(|line| under_py_spy(line, folder.path()));
        let (mut solves, mut spells) = (0, 0);
        let outcome = loop {
            match self.repeat(&solver, folder.path())? {
                Ok(more) => solves += more,
                Err(cause) => return Ok(Err(format!("{OLD_PYTHON}, and py-spy failed: {cause}"))),
            }
            spells += 1;
            let files = fs::read_dir(folder.path()).into_iter().flatten().flatten();
            let raw: String =
                files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
            let outcome = sampler::profile_of_py_spy(&raw, self.settings);
            if outcome.is_ok() || spells == MOST_SPELLS_OF_PY_SPY {
                break outcome;
            }
        };
        Ok(match outcome {
            Ok(profile) => Ok(Sampled {
                outcome: Ok(profile),
                solves,
                coverage: None,
                last: None,
                notes: vec![format!(
                    "{OLD_PYTHON}, so py-spy was used, which shows no native code"
                )],
                other_sampler: Some("py-spy"),
            }),
            Err(cause) => Err(format!("{OLD_PYTHON}, and with py-spy {cause}")),
        })
    }

    /// Has `solver` solve the case for the time of a profile, and gives the number of solves
    /// whose stacks are in `folder`.
    fn repeat(&self, solver: &Contender, folder: &Path) -> Result<Result<u64, String>> {
        let mut session = Session::new(solver, &[]).checking_later();
        let (began, mut solves, mut failures) = (Instant::now(), 0, 0);
        while solves == 0 || began.elapsed() < self.settings.duration {
            let earlier = names_in(folder);
            let trial = session.run(self.case, self.request.clone())?;
            // py-spy can also fail after it has written the stacks of a whole run (its issue 759).
            if !trial.status.is_fault() || names_in(folder) != earlier {
                solves += 1;
                failures = 0;
                continue;
            }
            failures += 1;
            if failures == MOST_FAILURES_OF_PY_SPY {
                return Ok(Err(trial.detail));
            }
        }
        // py-spy writes its stacks when the program ends.
        session.finish();
        Ok(Ok(solves))
    }

    /// The same solver, with another line for the shell.
    fn started_as(&self, rewrite: impl Fn(&str) -> String) -> Contender<'_> {
        let mut solver = self.solver.clone();
        if let Some(program) = &mut solver.program {
            program.line = rewrite(&program.line);
        }
        solver
    }
}

/// A line for the shell that runs `line` under py-spy, which leaves a file in `folder` for each run.
fn under_py_spy(line: &str, folder: &Path) -> String {
    // Quotes of its own around the placeholder would be split by the quoting of the whole line.
    let line = line.replace("'{input}'", "{input}");
    // py-spy prints messages of its own, so the program's output goes round it, by descriptor 3.
    let script = quoted(&format!("exec >&3 3>&-; {line} "));
    let folder = quoted(&folder.to_string_lossy());
    format!(
        "py-spy record --format raw --full-filenames --subprocesses --rate {PY_SPY_RATE_HZ} \
         --output {folder}/$$ -- sh -c {script} 3>&1 >/dev/null"
    )
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// With a perf map, Node also leaves a log named `isolate-ADDRESS-PID-v8.log` where it runs.
fn node_logs(samples: &ChildSamples, folder: &Path) -> Vec<PathBuf> {
    let mut logs = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if let ["isolate", _address, pid, "v8.log"] = name.split('-').collect::<Vec<_>>()[..]
            && pid.parse().is_ok_and(|pid| samples.runtime_processes().contains(&pid))
        {
            logs.push(entry.path());
        }
    }
    logs
}
