//! Records in; tables, plots, flamegraphs and a web page out. Nothing here runs a solver or touches
//! the disk, so any report can be rebuilt from a run's files.
//!
//! ```
//! use tourlab_records::Records;
//!
//! let files = tourlab_report::render(&Records::default())?;
//! assert!(files.iter().any(|file| file.path == "index.html"));
//! # Ok::<(), tourlab_report::ReportError>(())
//! ```

mod block;
mod content;
mod error;
mod flame;
mod gather;
mod markdown;
mod page;
mod palette;
pub mod picture;
mod run;
pub mod terminal;
mod text;
pub mod units;

pub use error::ReportError;
use tourlab_records::{OutFile, Records};

use crate::palette::Palette;
use crate::run::Run;

/// The report of one run: `index.html`, `summary.md`, `plots/` and `flamegraphs/`.
pub fn render(records: &Records) -> Result<Vec<OutFile>, ReportError> {
    let run = Run::new(records);
    let palette = Palette::new(&run.solvers);
    let flamegraphs = flame::draw_all(&records.profiles)?;
    let mut files = vec![
        OutFile::new("index.html", page::of_run(&run, &palette, &flamegraphs)),
        OutFile::new("summary.md", markdown::summary(&run)),
    ];
    files.extend(flamegraphs.iter().flat_map(|graph| graph.files()));
    Ok(files)
}
