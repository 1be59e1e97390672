//! `tourlab report`.

use std::path::{Path, PathBuf};

use clap::Args;
use tourlab_lab::{Error, Result, interrupt};
use tourlab_records::{OutDir, Records};
use tourlab_report::terminal as tables;

use crate::exit::Exit;
use crate::run_folder::{RunFolder, print_tables};
use crate::terminal::{colour, print};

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
        interrupt::exit_at_once()?;
        for run in &self.runs {
            OutDir::recover(run);
        }
        match &self.runs[..] {
            [run] => self.redraw(run)?,
            _ => self.combine()?,
        }
        Ok(Exit::Done)
    }

    fn redraw(&self, run: &Path) -> Result<()> {
        let records = Records::load(run)?;
        let mut files = tourlab_report::render(&records).map_err(Error::failure)?;
        let copy = self.out.as_deref().filter(|out| !is_same_folder(out, run));
        let mut folder = RunFolder::claim(copy.or(Some(run)), "report")?;
        print_tables(&records)?;
        if copy.is_none() {
            return folder.update(&files);
        }
        // With its records the new folder stands alone.
        files.extend(records.to_files()?);
        folder.replace_all(&files)
    }

    fn combine(&self) -> Result<()> {
        let load = |run: &PathBuf| Ok((self.label(run), Records::load(run)?));
        let runs: Vec<_> = self.runs.iter().map(load).collect::<Result<_>>()?;
        let files = tourlab_report::render_many(&runs).map_err(Error::failure)?;
        let mut folder = RunFolder::claim(self.out.as_deref(), "report")?;
        if let Some(out) = self.out.as_ref().filter(|_| folder.holds_run()) {
            let cause = "holds a run, which would lose its own report; choose another --out";
            return Err(Error::bad_input(format!("{} {cause}", out.display())));
        }
        print(tables::many(&runs, colour()))?;
        folder.replace_all(&files)
    }

    /// The folder's name, or its path if another run has that name too.
    fn label(&self, run: &Path) -> String {
        let namesakes = self.runs.iter().filter(|other| other.file_name() == run.file_name());
        let name = run.file_name().filter(|_| namesakes.count() == 1);
        name.unwrap_or(run.as_os_str()).to_string_lossy().into_owned()
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    matches!((one.canonicalize(), other.canonicalize()), (Ok(one), Ok(other)) if one == other)
}
