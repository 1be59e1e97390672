//! Describing a run before it begins.

use std::time::SystemTime;

use tourlab_records::{Cache, Host, RunInfo};

use crate::{Build, Case, Contender, Suite};

/// What `run.json` says of a run of `suite` by `roster` that begins now on this machine.
pub fn describe_run(suite: &Suite, build: &Build, roster: &[Contender]) -> RunInfo {
    let host = tourlab_probe::host::Host::detect();
    let mut notes = suite.notes.clone();
    if build.info.flags.iter().any(|flag| flag == "opt-level=0") {
        notes.push(
            "This is not a release build, so its times mislead; use cargo run --release."
                .to_owned(),
        );
    }
    if let Some(load) = host.load.filter(|&load| load > host.cores as f64) {
        notes.push(format!(
            "The load was {load:.1} on {} cores as the run began, so expect noise.",
            host.cores
        ));
    }
    if suite.cases.iter().any(|case| case.threads > host.cores) {
        notes.push(format!("Some cases have more threads than the {} cores here.", host.cores));
    }
    let arguments =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    RunInfo {
        tourlab: env!("CARGO_PKG_VERSION").to_owned(),
        started: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        command: std::iter::once("tourlab".to_owned()).chain(arguments).collect(),
        build: build.info.clone(),
        host: Host {
            hostname: host.hostname.unwrap_or_default(),
            architecture: host.architecture,
            cpu: host.cpu_model.unwrap_or_default(),
            cores: host.cores,
            caches: host
                .caches
                .into_iter()
                .map(|cache| Cache { name: cache.name, bytes: cache.bytes })
                .collect(),
            kernel: host.kernel.unwrap_or_default(),
            virtualisation: host.virtualisation,
            emulator: crate::worker::emulator(),
        },
        suite: suite.name.clone(),
        description: suite.description.clone(),
        seeds: suite.seeds().collect(),
        solvers: roster.iter().map(|solver| solver.label().to_owned()).collect(),
        cases: suite.cases.iter().map(Case::info).collect(),
        featured: suite.featured_ids(),
        notes,
        ..RunInfo::default()
    }
}
