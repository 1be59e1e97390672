//! Running several suites as one.

use std::collections::HashMap;

use super::{Suite, matches_any};
use crate::{Case, Result};

impl Suite {
    /// One suite with the cases of all, each keeping its own solvers and runs. A case that two
    /// have alike is run once. If they differ, the later one gets its suite's name before its id.
    pub fn merge(mut suites: Vec<Self>) -> Result<Self> {
        if suites.len() == 1 {
            return Ok(suites.remove(0));
        }
        let mut cases: Vec<Case> = Vec::new();
        let mut place_of: HashMap<String, usize> = HashMap::new();
        let (mut probe, mut featured) = (Vec::new(), Vec::new());
        for suite in &suites {
            let probed = suite.probed_cases();
            for original in &suite.cases {
                let mut case = suite.standing_alone(original);
                let twin = place_of.get(&case.id).map(|&place| &cases[place]);
                let is_repeat = twin == Some(&case);
                if twin.is_some() && !is_repeat {
                    case.id = format!("{}/{}", suite.name, case.id);
                    case.family = format!("{}/{}", suite.name, case.family);
                }
                probe.extend(probed.contains(&original).then(|| case.id.clone()));
                featured.extend(matches_any(&suite.featured, original).then(|| case.id.clone()));
                if !is_repeat {
                    place_of.insert(case.id.clone(), cases.len());
                    cases.push(case);
                }
            }
        }

        let names: Vec<_> = suites.iter().map(|suite| &*suite.name).collect();
        let mut merged =
            Self { probe: Some(probe), featured, ..Self::new(names.join("+"), cases)? };
        merged.repeat_for = suites.iter().filter_map(|suite| suite.repeat_for).max();
        if suites.iter().all(|suite| suite.solvers == suites[0].solvers) {
            merged.solvers.clone_from(&suites[0].solvers);
        }
        for suite in suites {
            merged.notes.extend(suite.notes);
            for model in suite.cache_models {
                if !merged.cache_models.contains(&model) {
                    merged.cache_models.push(model);
                }
            }
            merged.unmet_needs.extend(suite.unmet_needs);
            merged.labels.extend(suite.labels);
            merged.places.extend(suite.places);
        }
        Ok(merged)
    }

    /// `case` with all that it takes from this suite written into it.
    fn standing_alone(&self, case: &Case) -> Case {
        let mut case = Case { runs: Some(self.runs_of(case)), ..case.clone() };
        if !self.solvers.is_empty() {
            case.lineup.only.get_or_insert_with(|| self.solvers.clone());
        }
        case
    }
}
