//! `tourlab merge`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Args;
use tourlab_lab::{Error, Result};
use tourlab_problems::queens::files::read_tally;
use tourlab_records::Tally;
use tourlab_search::Budget;

use super::queens::Total;
use crate::args::Format;
use crate::exit::Exit;

/// The most missing shards that a message names.
const MOST_NAMED: usize = 20;

/// Add up the shards of an N-Queens count
#[derive(Args)]
#[command(after_help = "Example:\n  tourlab merge queens-22-shard-*.json")]
pub struct Merge {
    /// The files that `tourlab queens --shard` wrote, one for each shard
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take solutions that are rotations or reflections of each other as one
    #[arg(long)]
    unique: bool,
    /// How to print the answer
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Merge {
    pub fn run(&self) -> Result<Exit> {
        let (first_path, others) =
            self.files.split_first().ok_or_else(|| Error::bad_input("no files to merge"))?;
        let mut sum = read_finished(first_path)?;
        let mut paths = BTreeMap::from([(sum.shard().number(), first_path)]);
        for path in others {
            let tally = read_finished(path)?;
            let refusal = |cause: String| Error::BadInput(cause).within(path.display());
            if let Some((own, first)) = difference(&tally, &sum) {
                return Err(refusal(format!("it {own}, but {} {first}", first_path.display())));
            }
            if let Some(earlier) = paths.insert(tally.shard().number(), path) {
                let (shard, earlier) = (tally.shard(), earlier.display());
                return Err(refusal(format!("it repeats shard {shard}, which is in {earlier}")));
            }
            sum.count = (sum.count.checked_add(tally.count))
                .ok_or_else(|| refusal("its count is impossibly large".to_owned()))?;
            sum.nodes = sum.nodes.saturating_add(tally.nodes);
            sum.time_ns = sum.time_ns.saturating_add(tally.time_ns);
        }
        check_none_missing(&paths, sum.shard().of())?;
        Total::of_tally(sum).conclude(self.unique.then(Budget::default), self.format)
    }
}

fn read_finished(path: &Path) -> Result<Tally> {
    let tally = read_tally(path)?;
    match tally.pending().count() {
        0 => Ok(tally),
        left => Err(Error::bad_input(format!(
            "{}: shard {} is unfinished, with {left} of {} units to go; resume it with --checkpoint",
            path.display(),
            tally.shard(),
            tally.own_units()
        ))),
    }
}

/// What keeps two tallies from being parts of one count, said of each.
fn difference(one: &Tally, other: &Tally) -> Option<(String, String)> {
    let describe: fn(&Tally) -> String = if one.n != other.n {
        |tally| format!("is of n = {}", tally.n)
    } else if one.shard().of() != other.shard().of() {
        |tally| format!("is one of {} shards", tally.shard().of())
    } else if !one.has_plan_of(other) {
        |it| format!("follows the plan {} ({}, tourlab {})", it.plan, it.solver, it.release)
    } else {
        return None;
    };
    Some((describe(one), describe(other)))
}

fn check_none_missing(present: &BTreeMap<u32, &PathBuf>, shards: u32) -> Result<()> {
    let missing = shards as usize - present.len();
    if missing == 0 {
        return Ok(());
    }
    let numbers = (1..=shards).filter(|number| !present.contains_key(number));
    let named: Vec<_> = numbers.take(MOST_NAMED).map(|number| number.to_string()).collect();
    let more = if missing > MOST_NAMED { ", ..." } else { "" };
    Err(Error::bad_input(format!(
        "missing {missing} of {shards} shards: {}{more}",
        named.join(",")
    )))
}
