//! Instruction counts of each solver under Callgrind. They repeat exactly, however noisy the
//! machine, and a rise of more than the limit since the last run fails.
//!
//! iai-callgrind needs its benches listed at compile time, and a registry is no such list. So each
//! is a run of the `workload` program, in which only the solve is collected.

#![allow(missing_docs, reason = "the macros make public items")]

use iai_callgrind::{
    Bench, BinaryBenchmark, BinaryBenchmarkConfig, Callgrind, Command, EntryPoint, EventKind,
};
use iai_callgrind::{binary_benchmark_group, main};
use tourlab_micro::workloads;

const LIMIT_PERCENT: f64 = 1.0;

binary_benchmark_group!(
    name = solvers;
    benchmarks = |group: &mut BinaryBenchmarkGroup| {
        let mut each = BinaryBenchmark::new("solve");
        for workload in workloads() {
            let subject = Command::new(env!("CARGO_BIN_EXE_workload")).arg(&workload.name).build();
            each.bench(Bench::new(workload.name.replace('/', "_")).command(subject));
        }
        group.binary_benchmark(each)
    }
);

main!(
    config = BinaryBenchmarkConfig::default().tool(
        Callgrind::default()
            .entry_point(EntryPoint::Custom("tourlab_micro::Workload::run".to_owned()))
            .soft_limits([(EventKind::Ir, LIMIT_PERCENT)])
    );
    binary_benchmark_groups = solvers
);
