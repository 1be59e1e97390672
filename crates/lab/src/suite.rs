//! A set of cases, and how to run them.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use tourlab_probe::callgrind::CacheModel;
use tourlab_search::{Budget, suggestion};
use wildmatch::WildMatch;

use crate::input::{self, MAX_CASES};
use crate::{Case, Error, Result, SolverChoice};

/// Without a `probe` list, counters and flamegraphs cover this many cases from the top.
const CASES_PROBED: usize = 3;

/// A set of cases, and how to run them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suite {
    /// Its name in reports.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The solvers. None means every registered one.
    pub solvers: Vec<SolverChoice>,
    /// How often each solver runs each case. Run k has seed k.
    pub runs: u32,
    /// The cases.
    pub cases: Vec<Case>,
    /// Globs of the cases that get counters and flamegraphs.
    pub probe: Option<Vec<String>>,
    /// Caches to simulate, whether or not the host has counters.
    pub cache_models: Vec<CacheModel>,
    /// Where its file names each solver's spec. Only a worker can tell that one is wrong.
    pub(crate) places: Vec<(String, String)>,
}

impl Suite {
    /// A suite of every registered solver, with three runs of each case.
    pub fn new(name: impl Into<String>, cases: Vec<Case>) -> Result<Self> {
        let mut ids = HashSet::new();
        if let Some(twin) = cases.iter().find(|case| !ids.insert(&case.id)) {
            return Err(Error::bad_input(format!("two cases have the id {:?}", twin.id)));
        }
        if !(1..=MAX_CASES).contains(&cases.len()) {
            return Err(Error::bad_input(format!(
                "it has {} cases, and needs from 1 to {MAX_CASES}",
                cases.len()
            )));
        }
        Ok(Self {
            name: name.into(),
            description: String::new(),
            solvers: Vec::new(),
            runs: 3,
            cases,
            probe: None,
            cache_models: Vec::new(),
            places: Vec::new(),
        })
    }

    /// A built-in suite, or else the TOML file at that path.
    pub fn load(name_or_file: &str) -> Result<Self> {
        if let Some(text) = tourlab_suites::file(&format!("{name_or_file}.toml")) {
            return input::parse_suite(name_or_file, text, None)
                .map_err(|error| error.within(name_or_file));
        }
        let path = Path::new(name_or_file);
        if !path.exists() && path.extension().is_none() {
            let hint = suggestion(name_or_file, tourlab_suites::names());
            return Err(Error::bad_input(format!(
                "no suite or file is named {name_or_file:?}; {hint}"
            )));
        }
        let text = input::read_text(path)?;
        let mut suite = input::parse_suite(&name_of(path), &text, path.parent())
            .map_err(|error| error.within(name_or_file))?;
        for (_, place) in &mut suite.places {
            *place = format!("{name_or_file}: {place}");
        }
        Ok(suite)
    }

    /// The boards of a CSV file, with a second for each solve.
    pub fn of_boards(path: &Path) -> Result<Self> {
        let mut cases = input::read_board_set(path)?;
        for case in &mut cases {
            case.budget = Budget::time(Duration::from_secs(1));
        }
        Self::new(name_of(path), cases).map_err(|error| error.within(path.display()))
    }

    /// The same suite on the boards of a CSV file, with the budget and threads of its first case.
    pub fn with_boards(self, path: &Path) -> Result<Self> {
        let (budget, threads) = (self.cases[0].budget, self.cases[0].threads);
        let boards = Self::of_boards(path)?;
        let cases = boards.cases.into_iter().map(|case| Case { budget, threads, ..case }).collect();
        Ok(Self { name: boards.name, description: boards.description, cases, probe: None, ..self })
    }

    /// Keeps the cases whose ids match any of `globs`, or all if there are none.
    pub fn narrow(&mut self, globs: &[String]) -> Result<()> {
        let matching = |glob: &String| {
            self.cases.iter().any(|case| matches_any(std::slice::from_ref(glob), case))
        };
        if let Some(idle) = globs.iter().find(|glob| !matching(glob)) {
            let hint = suggestion(idle, self.cases.iter().take(10).map(|case| &*case.id));
            return Err(Error::bad_input(format!(
                "no case of {} matches {idle:?}; {hint}",
                self.name
            )));
        }
        if !globs.is_empty() {
            self.cases.retain(|case| matches_any(globs, case));
            // Whoever singles out cases wants to see inside them.
            self.probe = None;
        }
        Ok(())
    }

    /// The seed of each run.
    pub fn seeds(&self) -> impl Iterator<Item = u64> + Clone + use<> {
        0..u64::from(self.runs)
    }

    pub(crate) fn probed_cases(&self) -> Vec<&Case> {
        match &self.probe {
            Some(globs) => self.cases.iter().filter(|case| matches_any(globs, case)).collect(),
            None => self.cases.iter().take(CASES_PROBED).collect(),
        }
    }
}

fn matches_any(globs: &[String], case: &Case) -> bool {
    globs.iter().any(|glob| WildMatch::new(glob).matches(&case.id))
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
