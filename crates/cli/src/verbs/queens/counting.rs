//! Counting unit by unit, which gives progress, checkpoints and shards.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use serde::Serialize;
use tourlab_lab::{Error, Result, interrupt};
use tourlab_problems::queens::{Planned, files};
use tourlab_queens::{Outcome, Plan};
use tourlab_records::{Shard, Tally, TallyKind};
use tourlab_report::units;
use tourlab_runner::problem::Stopwatch;
use tourlab_search::{Observer, Run};

use super::Queens;
use super::total::{Total, left_of};
use super::watch::{stoppable, time_left, watched};
use crate::args::Format;
use crate::exit::Exit;
use crate::progress::Gauge;
use crate::terminal::{print, print_json, say};

/// Neighbouring units share tables, so they are scattered in groups.
const NEIGHBOURS: usize = 16;

pub fn run(args: &Queens) -> Result<Exit> {
    let budget = args.budget.budget();
    let checkpoint = args.checkpoint.as_deref();
    let stopwatch = Stopwatch::unpaced();
    let planned = Planned::new(args.n, &args.solver, args.budget.threads())?
        .on_this_machine(args.shard.is_some())?;
    planned.notes.iter().for_each(|note| say(format_args!("note: {note}")));
    let fresh = planned.empty_tally(args.shard.unwrap_or(Shard::WHOLE));
    let result_path = args
        .shard
        .map(|_| files::result_path(args.out.as_deref(), checkpoint, &fresh))
        .transpose()?;
    let resumed = checkpoint.map(|path| files::resumable(path, &fresh)).transpose()?.flatten();
    let is_resumed = resumed.is_some();
    let before = resumed.unwrap_or(fresh);
    if let Some(path) = checkpoint {
        // Ctrl-C is heeded from the moment that there is a file.
        interrupt::defer()?;
        before.save(path)?;
        if is_resumed {
            say(format_args!("resuming {}: {}", path.display(), progress(&before)));
        }
    }

    let left = stoppable(left_of(budget, 0, stopwatch.now_ns()));
    let settings = args.settings().with_budget(left).with_threads(planned.threads);
    let setup_ns = OnceLock::new();
    let observer = stopwatch.on_setup(|_| _ = setup_ns.set(stopwatch.now_ns()));
    let run = Run::observed(settings, &observer);
    let (tally, outcome) = count(args, &planned.plan, &before, &run, &stopwatch)?;
    let is_finished = outcome.count.is_some();
    if let Some(path) = checkpoint {
        match tally.save(path) {
            Ok(()) if is_finished => {}
            Ok(()) => say(format_args!("saved {}: {}", path.display(), progress(&tally))),
            Err(cause) if is_finished => say(format_args!("warning: {cause}")),
            Err(cause) => return Err(cause.into()),
        }
    }
    if !is_finished {
        interrupt::check()?;
    } else if let Some(path) = result_path {
        return deliver_shard(tally, &path, args.format);
    }

    let mut total = Total::of_tally(tally);
    total.nodes = Some(before.nodes.saturating_add(outcome.nodes));
    total.setup_ns = setup_ns.get().copied().filter(|_| !is_resumed);
    let total = if is_finished { total } else { total.given_up(&run) };
    let left = left_of(budget, outcome.nodes, stopwatch.now_ns());
    total.conclude(args.unique.then_some(left), args.format)
}

/// Counts what `before` lacks, and saves the checkpoint on the way.
fn count(
    args: &Queens,
    plan: &Plan,
    before: &Tally,
    run: &Run,
    stopwatch: &Stopwatch,
) -> Result<(Tally, Outcome)> {
    let pending = scattered(&before.pending().collect::<Vec<_>>());
    let shared = Mutex::new((before.clone(), 0));
    let lock = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let snapshot = || {
        let mut tally = lock().0.clone();
        tally.time_ns = before.time_ns.saturating_add(stopwatch.now_ns());
        tally
    };

    let (mut gauge, units) = (Gauge::new(), before.own_units());
    let finished_before = units - pending.len();
    let (mut saved_at, mut saved_units, mut has_warned) = (Instant::now(), 0, false);
    let look = || {
        let finished = lock().1;
        gauge.show((finished_before + finished) as u64, units as u64, |elapsed| {
            time_left(units, finished_before, finished, elapsed)
        });
        if let Some(path) = &args.checkpoint
            && finished > saved_units
            && saved_at.elapsed() >= args.checkpoint_every
        {
            // A full disk is no reason to throw away a count that may yet finish.
            match snapshot().save(path) {
                Ok(()) => (saved_units, has_warned) = (finished, false),
                Err(_) if has_warned => {}
                Err(cause) => {
                    has_warned = true;
                    say(format_args!("warning: {cause}; the count goes on"));
                }
            }
            saved_at = Instant::now();
        }
    };
    let outcome = watched(run, look, || {
        plan.count_units(&pending, run, |unit| {
            let (tally, finished) = &mut *lock();
            tally.finish(unit.unit, unit.count, unit.nodes);
            *finished += 1;
            ControlFlow::Continue(())
        })
    })?;
    Ok((snapshot(), outcome.map_err(Error::failure)?))
}

/// The cost of units drifts through a plan. In bit-reversed order, those finished so far are a fair
/// sample, and their pace foretells the rest.
fn scattered(units: &[usize]) -> Vec<usize> {
    let mut groups: Vec<_> = units.chunks(NEIGHBOURS).enumerate().collect();
    groups.sort_unstable_by_key(|(place, _)| place.reverse_bits());
    groups.into_iter().flat_map(|(_, group)| group).copied().collect()
}

fn progress(tally: &Tally) -> String {
    let units = tally.own_units();
    format!("{} of {units} units are counted", units - tally.pending().count())
}

/// Writes the result and prints the file's name. A shard's count could be mistaken for a total.
fn deliver_shard(mut tally: Tally, path: &Path, format: Format) -> Result<Exit> {
    #[derive(Serialize)]
    struct Delivered {
        status: &'static str,
        shard: Shard,
        file: String,
        nodes: u64,
        time_ns: u64,
    }

    tally.kind = TallyKind::Shard;
    let (shard, time) = (tally.shard(), units::duration(tally.time_ns as f64));
    say(format_args!("shard {shard} has {} solutions, counted in {time}", tally.count));
    tally.save(path)?;
    let (file, Tally { nodes, time_ns, .. }) = (path.display().to_string(), tally);
    match format {
        Format::Text => print(file)?,
        Format::Json => print_json(&Delivered { status: "shard", shard, file, nodes, time_ns })?,
    }
    Ok(Exit::Done)
}
