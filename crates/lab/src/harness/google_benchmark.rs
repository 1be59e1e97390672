//! Google Benchmark, from version 1.5 on.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::interface::{Folders, Harness, Invocation, Length, Reported, Said, contains, escaped};

const RESULTS: &str = "results.json";

#[derive(Debug)]
pub(super) struct GoogleBenchmark;

#[derive(Deserialize)]
struct Results {
    benchmarks: Vec<Run>,
}

/// One repetition, or a figure over several.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Run {
    /// Empty for a repetition.
    aggregate_name: String,
    /// These two tell apart benchmarks that share a name.
    family_index: u64,
    per_family_instance_index: u64,
    error_message: Option<String>,
    skipped: bool,
    iterations: u64,
    /// The time of one iteration.
    real_time: Option<f64>,
    time_unit: String,
}

impl Harness for GoogleBenchmark {
    fn name(&self) -> &'static str {
        "google-benchmark"
    }

    fn usual_run(&self) -> Option<&'static str> {
        Some("./build/bench")
    }

    /// A program calls this function whether the library is linked into it or not, and a stripped one
    /// still has the names of its flags.
    fn has_benchmarks_in(&self, contents: &[u8]) -> bool {
        contains(contents, "RegisterBenchmarkInternal")
            || contains(contents, "benchmark_list_tests")
    }

    fn listings(&self, _: Folders) -> Vec<Invocation> {
        vec![Invocation::with_arguments("--benchmark_list_tests=true --benchmark_format=console")]
    }

    fn read_listing(&self, said: &Said) -> Result<Vec<String>, String> {
        Ok(said.printed.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect())
    }

    /// Later versions want a unit after the time, and only warn of its lack. Earlier ones refuse one.
    fn timing(&self, benchmark: &str, length: Length, folders: Folders) -> Invocation {
        let mut invocation = Invocation::with_arguments(&format!(
            "--benchmark_min_time={} --benchmark_repetitions=1 --benchmark_out_format=json",
            length.time.as_secs_f64()
        ));
        invocation.arguments.push(format!("--benchmark_filter=^{}$", escaped(benchmark)));
        invocation
            .arguments
            .push(format!("--benchmark_out={}", folders.output.join(RESULTS).display()));
        invocation
    }

    fn read_timing(&self, benchmark: &str, said: &Said) -> Result<Option<Reported>, String> {
        // A program's own `main` may print a line before the listing, which then matches no benchmark.
        if said.output.join(RESULTS).metadata().is_ok_and(|file| file.len() == 0) {
            return Ok(None);
        }
        let Results { mut benchmarks } = parse(said)?;
        if let Some(message) = benchmarks.iter().find_map(|run| run.error_message.as_ref()) {
            return Err(format!("it reports an error: {message}"));
        }
        // A benchmark that reports only aggregates has their mean in place of its repetitions.
        let has_repetitions = benchmarks.iter().any(|run| run.aggregate_name.is_empty());
        let wanted = if has_repetitions { "" } else { "mean" };
        benchmarks.retain(|run| run.aggregate_name == wanted && !run.skipped);

        let mut reported =
            Reported { has_own_timer: benchmark.contains("/manual_time"), ..Reported::default() };
        let mut namesakes = BTreeMap::<_, (u64, f64)>::new();
        for run in &benchmarks {
            let units = [("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9)];
            let unit_ns = units.into_iter().find(|&(name, _)| name == run.time_unit);
            let (time, (_, unit_ns)) = run.real_time.zip(unit_ns).ok_or("it reports no time")?;
            let time_ns = time * unit_ns * run.iterations as f64;
            reported.iterations += run.iterations;
            *reported.time_ns.get_or_insert(0.0) += time_ns;
            reported.last_sample = (run.iterations, time_ns);
            let total =
                namesakes.entry((run.family_index, run.per_family_instance_index)).or_default();
            *total = (total.0 + run.iterations, total.1 + time_ns);
        }
        // Benchmarks of one name cannot be run apart, so an iteration is one of each. In a plain mean, the
        // many iterations of a quick one would hide a slow one.
        if namesakes.len() > 1 {
            let each_ns: f64 =
                namesakes.values().map(|&(count, ns)| ns / count.max(1) as f64).sum();
            let total_ns = reported.time_ns.unwrap_or(0.0);
            reported.iterations = (total_ns / each_ns).max(1.0) as u64;
            reported.time_ns = Some(each_ns * reported.iterations as f64);
            reported.last_sample = (0, 0.0);
        }
        Ok(Some(reported).filter(|_| !benchmarks.is_empty()))
    }

    /// In a stripped library the loop has only its file for a name. Its callers would not do instead, since
    /// a sampled stack is often cut short before it reaches them.
    fn loop_frames(&self) -> &'static [&'static str] {
        &[
            "benchmark::internal::",
            "benchmark::Fixture::Run",
            "benchmark::RunSpecifiedBenchmarks",
            "[libbenchmark.",
        ]
    }

    fn is_written_in(&self, benchmark: &str, _: &Path, contents: &[u8]) -> bool {
        let function = benchmark.split(['/', '<']).next().unwrap_or(benchmark);
        contains(contents, "benchmark::State") && contains(contents, function)
    }
}

/// It writes a counter that is no number as a bare word, which JSON does not allow.
fn parse(said: &Said) -> Result<Results, String> {
    said.json(RESULTS).or_else(|failure| {
        let mut text = std::fs::read_to_string(said.output.join(RESULTS)).unwrap_or_default();
        for word in [": NaN", ": -NaN", ": Infinity", ": -Infinity"] {
            text = text.replace(word, ": null");
        }
        serde_json::from_str(&text).map_err(|_| failure)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn benchmarks_that_share_a_name_add_up() {
        let output = tempfile::tempdir().unwrap();
        let results = r#"{"benchmarks": [
            {"family_index": 0, "iterations": 100000, "real_time": 10, "time_unit": "ns"},
            {"family_index": 1, "iterations": 1000, "real_time": 1, "time_unit": "us"}]}"#;
        std::fs::write(output.path().join(RESULTS), results).unwrap();
        let said = Said { printed: "", output: output.path() };
        let reported = GoogleBenchmark.read_timing("twice", &said).unwrap().unwrap();
        assert_eq!(reported.time_ns, Some(1010.0 * reported.iterations as f64));
    }
}
