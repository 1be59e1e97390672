//! Times the library alone: `queens N THREADS JOB...`, where a job is a solver spec, `auto`,
//! `unique`, `list` or `first`.
//! Listings go to standard output and figures to standard error.

use std::error::Error;
use std::io::{Write, stdout};
use std::ops::ControlFlow;
use std::time::Instant;

use tourlab_queens::{
    ListOptions, Outcome, Size, count_unique, fastest_counter, list_lines, solver,
};
use tourlab_search::{Run, Settings};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [size, threads, jobs @ ..] = &arguments[..] else {
        return Err("usage: queens N THREADS (SPEC | auto | unique | list | first)...".into());
    };
    let (size, settings) = (size.parse()?, Settings::default().with_threads(threads.parse()?));
    for job in jobs {
        let (start, run) = (Instant::now(), Run::new(settings));
        let (solutions, nodes) = match job.as_str() {
            "list" => print(size, None, &run),
            "first" => print(size, Some(1), &run),
            "auto" => count(size, fastest_counter(size), &run)?,
            "unique" => {
                let (total, _) = count(size, fastest_counter(size), &run)?;
                whole(count_unique(size, total, &run))?
            }
            spec => count(size, spec, &run)?,
        };
        let seconds = start.elapsed().as_secs_f64();
        eprintln!("{job}: n = {size}, {solutions} solutions, {nodes} nodes, {seconds:.6} s");
    }
    Ok(())
}

fn count(size: Size, spec: &str, run: &Run) -> Result<(u128, u64), Box<dyn Error>> {
    whole(solver(spec)?.1.count(size, run))
}

fn whole(outcome: Outcome) -> Result<(u128, u64), Box<dyn Error>> {
    Ok((outcome.count.ok_or("the count was cut short")?, outcome.nodes))
}

fn print(size: Size, limit: Option<u64>, run: &Run) -> (u128, u64) {
    let mut output = stdout().lock();
    let listed = list_lines(size, ListOptions::default().with_limit(limit), run, |lines| {
        output.write_all(lines).map_or(ControlFlow::Break(()), ControlFlow::Continue)
    });
    (listed.solutions.into(), listed.nodes)
}
