//! Where a run lands, and how it is closed: records, report, tables and exit status.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use tourlab_lab::{Error, Result};
use tourlab_records::{OutDir, OutFile, Records, Verdict, file_stem};
use tourlab_report::terminal as tables;

use crate::exit::Exit;
use crate::terminal::{colour, print, say};

/// Runs land under this folder unless `--out` names another.
pub const REPORTS: &str = "reports";

pub struct RunFolder {
    out: OutDir,
    /// Whether tourlab chose the folder.
    is_default: bool,
}

impl RunFolder {
    /// Claims `out`, or else a new folder under `reports/` with the time and `name` in its name.
    pub fn claim(out: Option<&Path>, name: &str) -> Result<Self> {
        let path = match out {
            Some(out) => out.to_owned(),
            None => new_folder(name).map_err(|cause| {
                Error::bad_input(format!("cannot write in {REPORTS}: {cause}; give --out"))
            })?,
        };
        Ok(Self { out: OutDir::claim(&path)?, is_default: out.is_none() })
    }

    /// Saves and shows what was measured, however the measuring `ended`.
    pub fn close(mut self, mut records: Records, ended: Result<()>) -> Result<Records> {
        records.info.incomplete = ended.is_err();
        tourlab_lab::summarise(&mut records);
        let mut files = records.to_files()?;
        // The records are worth keeping even if no report can be drawn from them.
        let rendered = tourlab_report::render(&records).map(|report| files.extend(report));
        let saved = self.out.replace_all(&files);

        if !records.summary.is_empty() {
            print(tables::summary(&records, colour()))?;
        }
        if records.comparison.is_some() {
            print(format_args!("\n{}", tables::comparison(&records, colour())))?;
        }
        saved?;
        if let Err(cause) = self.point_latest_here() {
            say(format_args!("warning: cannot update {REPORTS}/latest: {cause}"));
        }
        rendered.map_err(Error::failure)?;
        self.announce();
        ended.map(|()| records)
    }

    /// Writes `files`, and keeps the others that are in the folder.
    pub fn update(&mut self, files: &[OutFile]) -> Result<()> {
        self.out.update(files)?;
        self.announce();
        Ok(())
    }

    /// Writes `files` in place of all that tourlab wrote here before.
    pub fn replace_all(&mut self, files: &[OutFile]) -> Result<()> {
        self.out.replace_all(files)?;
        self.announce();
        Ok(())
    }

    fn announce(&self) {
        say(format_args!("report: {}", self.out.path().join("index.html").display()));
    }

    fn point_latest_here(&self) -> io::Result<()> {
        let latest = Path::new(REPORTS).join("latest");
        let name = match self.out.path().file_name() {
            Some(name) if self.is_default => PathBuf::from(name),
            // Someone who gives --out wants no reports/ to spring up, but a stale link would mislead.
            _ if latest.is_symlink() => self.out.path().canonicalize()?,
            _ => return Ok(()),
        };
        if latest.symlink_metadata().is_ok_and(|found| !found.is_symlink()) {
            return Err(io::Error::other("it is not a link, so it is not tourlab's"));
        }
        let fresh = latest.with_extension(std::process::id().to_string());
        std::os::unix::fs::symlink(name, &fresh)?;
        fs::rename(fresh, latest)
    }
}

impl Drop for RunFolder {
    fn drop(&mut self) {
        if self.is_default {
            // This succeeds only if nothing was written there.
            let _ = fs::remove_dir(self.out.path());
        }
    }
}

fn new_folder(name: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(REPORTS)?;
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
    let stem = format!("{time}-{}", file_stem(name));
    for twins in 0.. {
        let path = Path::new(REPORTS).join(if twins == 0 {
            stem.clone()
        } else {
            format!("{stem}-{twins}")
        });
        match fs::create_dir(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return created.map(|()| path),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// The exit status of a finished run, with its reasons on standard error.
pub fn verdict(records: &Records, strict: bool) -> Exit {
    let comparison = records.comparison.clone().unwrap_or_default();
    let faulty = records.results.iter().find(|row| row.status.is_fault());
    let faulty = faulty
        .map(|row| format!("{} on {} is {}: {}", row.solver, row.case, row.status, row.detail));
    let open = comparison.rows.iter().filter(|row| row.verdict == Verdict::Inconclusive).count();
    let is_empty = records.comparison.is_some() && comparison.rows.is_empty();
    if is_empty {
        say("warning: no solver and case could be compared");
    }
    if open > 0 {
        let rows = comparison.rows.len();
        say(format_args!(
            "warning: {open} of {rows} comparisons are inconclusive; try a quieter machine, --case or a longer --max-time"
        ));
    }
    comparison
        .regressions
        .iter()
        .for_each(|regression| say(format_args!("regression: {regression}")));
    match faulty.or(comparison.faults.first().cloned()) {
        Some(fault) => Exit::after(&Error::Failure(fault)),
        None if !comparison.regressions.is_empty() || strict && (open > 0 || is_empty) => {
            Exit::Regression
        }
        None => Exit::Done,
    }
}
