//! What `tourlab study` saves: `studies.json`, and the same figures and their samples as CSV.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::store::{STUDIES_FILE, read_csv, read_json, refuse_newer};
use crate::{OutFile, RecordError, RunInfo, words};

words! {
    /// What a measurement says of a claim. They are in order of their weight in a study's verdict.
    #[derive(Default, PartialOrd, Ord)]
    Finding {
        /// The figure is as claimed.
        Holds = "holds",
        /// The effect is there, but it is larger or smaller than claimed.
        OtherSize = "right direction but another size",
        /// The host lacks something, or gave too wide an interval to tell.
        #[default]
        Unmeasurable = "cannot be measured on this host",
        /// The measurement rules the claim out.
        Refuted = "does not hold",
    }
}

words! {
    /// What a figure is counted in.
    #[derive(Default)]
    Unit {
        /// A plain number.
        #[default]
        Number = "number",
        /// A factor.
        Ratio = "ratio",
        /// A share of 1.
        Share = "share",
        /// Nanoseconds.
        Nanoseconds = "ns",
        /// Bytes.
        Bytes = "bytes",
    }
}

/// The results of one `tourlab study`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Studies {
    /// The command, code and machine.
    #[serde(flatten)]
    pub info: RunInfo,
    /// The chance that each interval holds its figure.
    pub confidence: f64,
    /// The studies that were finished.
    pub studies: Vec<StudyResult>,
}

/// One claim, and what was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StudyResult {
    /// The stem of its file.
    pub name: String,
    /// The claim, in words.
    pub claim: String,
    /// How the claim was made measurable.
    pub method: String,
    /// The weightiest finding among its figures.
    pub verdict: Finding,
    /// How long the measuring took, without builds.
    pub seconds: f64,
    /// Wrong answers and errors of its solvers.
    pub faults: Vec<String>,
    /// What was measured.
    pub figures: Vec<FigureRow>,
    /// The runs behind the figures. They are saved in `samples.csv` alone.
    #[serde(skip)]
    pub samples: Vec<SampleRow>,
}

/// A row of `studies.csv`: one figure of a study.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FigureRow {
    /// The study's name.
    pub study: String,
    /// The figure's name.
    pub figure: String,
    /// The claimed figure as the study words it. It is empty for a figure given as context.
    pub claimed: String,
    /// The figure. It is empty if it is only bounded, or was not measured.
    pub value: Option<f64>,
    /// The lower end of its interval, if it has one.
    pub low: Option<f64>,
    /// The upper end of its interval, if it has one.
    pub high: Option<f64>,
    /// The unit of those three.
    pub unit: Unit,
    /// What they say of the claimed figure, if there is one.
    pub verdict: Option<Finding>,
    /// What was measured of each run.
    pub metric: String,
    /// The solver that the variant is set against, if any.
    pub baseline: String,
    /// The solver that the figure is about.
    pub variant: String,
    /// The baseline's own figure, where two are compared and it is known.
    pub baseline_value: Option<f64>,
    /// Likewise the variant's.
    pub variant_value: Option<f64>,
    /// The unit of those two.
    pub metric_unit: Unit,
    /// The independent samples: boards, seeds of one board, or pairs of processes.
    pub samples: usize,
    /// Whether it comes from a model of a cache, and not from the processor.
    pub simulated: bool,
    /// What the reader must know of it.
    pub note: String,
}

/// A row of `samples.csv`: the metric of one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SampleRow {
    /// The study's name.
    pub study: String,
    /// The figure's name.
    pub figure: String,
    /// The case's id.
    pub case: String,
    /// The solver.
    pub solver: String,
    /// The run's seed.
    pub seed: u64,
    /// The metric.
    pub value: f64,
    /// Whether the run hit a limit, which makes `value` a lower bound.
    pub capped: bool,
    /// The number that the solver noted, if any.
    pub reading: Option<f64>,
}

impl Studies {
    /// Reads what [`Studies::to_files`] wrote.
    pub fn load(folder: &Path) -> Result<Self, RecordError> {
        refuse_newer(folder, STUDIES_FILE)?;
        let mut studies: Self = read_json(folder, STUDIES_FILE)?;
        let required = &["study", "figure", "case", "solver", "seed", "value", "capped"];
        for sample in read_csv::<SampleRow>(folder, "samples.csv", required)? {
            if let Some(study) = studies.studies.iter_mut().find(|it| it.name == sample.study) {
                study.samples.push(sample);
            }
        }
        Ok(studies)
    }

    /// `studies.json`, `studies.csv` and `samples.csv`.
    pub fn to_files(&self) -> Result<Vec<OutFile>, RecordError> {
        let figures: Vec<_> = self.studies.iter().flat_map(|study| study.figures.clone()).collect();
        let samples: Vec<_> = self.studies.iter().flat_map(|study| study.samples.clone()).collect();
        Ok(vec![
            OutFile::json(STUDIES_FILE, self)?,
            OutFile::csv("studies.csv", &figures)?,
            OutFile::csv("samples.csv", &samples)?,
        ])
    }
}
