//! `tourlab study`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use tourlab_lab::input::parse_duration;
use tourlab_lab::{Error, Result, interrupt, study};
use tourlab_records::RunKind;
use tourlab_records::studies::Studies;

use crate::exit::Exit;
use crate::own_worker::own_worker;
use crate::progress::Bar;
use crate::run_folder::RunFolder;
use crate::terminal::{colour, emit, print};

/// Measure claims about solvers, and say which of them hold
#[derive(Args)]
#[command(after_help = "A refuted claim is a result like any other, and exits 0.

Examples:
  tourlab study --list
  tourlab study failure-memory
  tourlab study mine.toml --max-time 2m")]
pub struct Study {
    /// Built-in studies or TOML files [default: every built-in study]
    #[arg(value_name = "NAME|FILE")]
    studies: Vec<String>,
    /// List the studies and their claims, and measure nothing
    #[arg(long)]
    list: bool,
    /// About how long each study may take, without its builds
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = parse_duration)]
    max_time: Duration,
    /// The folder for the records and the report [default: a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Study {
    pub fn run(&self) -> Result<Exit> {
        let mut names: Vec<_> = self.studies.iter().map(String::as_str).collect();
        if names.is_empty() {
            study::Study::built_in().for_each(|name| names.push(name));
        }
        let problems = tourlab_problems::in_lab();
        let studies: Vec<_> =
            names.iter().map(|name| study::Study::load(name, &problems)).collect::<Result<_>>()?;
        if self.list {
            let lines =
                studies.iter().map(|study| format!("{:<20}{}", study.name(), study.claim()));
            emit(|out| lines.into_iter().try_for_each(|line| writeln!(out, "{line}")))?;
            return Ok(Exit::Done);
        }

        interrupt::defer()?;
        let worker = own_worker()?;
        for (place, study) in studies.iter().enumerate() {
            if studies[..place].iter().any(|earlier| earlier.name() == study.name()) {
                return Err(Error::bad_input(format!("two studies are named {}", study.name())));
            }
            study.check(&worker)?;
        }
        let mut folder = RunFolder::claim_for(RunKind::Studies, self.out.as_deref(), "studies")?;
        let mut records = study::describe(&studies, &worker);
        let bar = Bar::new();
        let ended: Result<()> = studies.iter().try_for_each(|study| {
            records.studies.push(study.run(&worker, self.max_time, &bar)?);
            Ok(())
        });
        bar.clear();

        // An earlier run in the folder is worth more than a run with nothing in it.
        if !records.studies.is_empty() {
            records.info.incomplete = ended.is_err();
            if ended.is_err() {
                folder.spare_finished_run(|folder| {
                    Studies::load(folder).is_ok_and(|run| run.info.incomplete)
                })?;
            }
            let printed = print(tourlab_report::studies::text(&records, colour()));
            folder.replace_all(
                &[records.to_files()?, tourlab_report::studies::render(&records)].concat(),
            )?;
            printed?;
        }
        ended?;
        match records.studies.iter().flat_map(|study| &study.faults).next() {
            Some(fault) => Err(Error::failure(fault)),
            None => Ok(Exit::Done),
        }
    }
}
