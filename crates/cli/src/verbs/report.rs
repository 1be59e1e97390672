//! `tourlab report`.

use std::path::PathBuf;

use clap::Args;
use tourlab_lab::{Error, Result};
use tourlab_records::{OutDir, Records};
use tourlab_report::terminal as tables;

use crate::exit::Exit;
use crate::terminal::{colour, print, say};

/// Draw a run's report again from its records, or set several runs side by side
#[derive(Args)]
#[command(
    after_help = "Examples:\n  tourlab report reports/latest\n  tourlab report x86 graviton --out both"
)]
pub struct Report {
    /// The folders of runs
    #[arg(value_name = "DIR", required = true)]
    runs: Vec<PathBuf>,
    /// Where to write [default: the run's own folder; for several, a new one under reports/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(&self) -> Result<Exit> {
        let records = Records::load(&self.runs[0])?;
        let files = tourlab_report::render(&records).map_err(Error::failure)?;
        let mut out = OutDir::claim(self.out.as_ref().unwrap_or(&self.runs[0]))?;
        out.update(&files)?;
        print(tables::summary(&records, colour()))?;
        say(format_args!("report: {}", out.path().join("index.html").display()));
        Ok(Exit::Done)
    }
}
