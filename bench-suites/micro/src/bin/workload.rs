//! Runs the workload that its argument names, as the subject of the `instructions` bench.

use std::process::ExitCode;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    let Some(workload) =
        tourlab_micro::workloads().into_iter().find(|workload| workload.name == name)
    else {
        eprintln!("error: no workload is named {name:?}");
        return ExitCode::FAILURE;
    };
    std::hint::black_box(workload.run());
    ExitCode::SUCCESS
}
