//! Thresholds for some solvers or cases.

use wildmatch::WildMatch;

use crate::{Case, SolverChoice};

/// Other thresholds for some solvers or cases, which record a trade that was made on purpose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThresholdRule {
    /// A glob of names or labels. Without one, the rule covers every solver.
    pub(crate) solver: Option<String>,
    /// A glob of ids. Without one, it covers every case.
    pub(crate) case: Option<String>,
    pub(crate) time: Option<f64>,
    pub(crate) heap: Option<f64>,
    pub(crate) reason: String,
}

impl ThresholdRule {
    pub(crate) fn covers(&self, solver: &SolverChoice, case: &Case) -> bool {
        let matches = |glob: &Option<String>, name: &str| {
            glob.as_ref().is_none_or(|glob| WildMatch::new(glob).matches(name))
        };
        matches(&self.case, &case.id)
            && (matches(&self.solver, solver.name()) || matches(&self.solver, &solver.label))
    }
}
