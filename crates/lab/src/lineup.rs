//! Which solvers a case is for.

/// A solver as a user names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SolverChoice {
    /// Its name in records.
    pub label: String,
    /// `NAME`, `NAME:key=value`, `exec:COMMAND` or `run:COMMAND`.
    pub spec: String,
}

impl SolverChoice {
    /// A solver that goes by its spec.
    pub fn new(spec: impl Into<String>) -> Self {
        let spec = spec.into();
        Self { label: spec.clone(), spec }
    }

    /// The command of an `exec:` solver.
    pub fn command(&self) -> Option<&str> {
        self.spec.strip_prefix("exec:")
    }

    /// The command of a `run:` solver.
    pub fn command_to_run(&self) -> Option<&str> {
        self.spec.strip_prefix("run:")
    }

    /// The spec without its options.
    pub fn name(&self) -> &str {
        self.spec.split(':').next().unwrap_or_default().trim()
    }

    fn has_options(&self) -> bool {
        self.spec.contains(':')
    }
}

/// A case's own say in who runs it. By default, all of the suite's solvers do.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lineup {
    /// These run it, in place of the suite's solvers.
    pub only: Option<Vec<SolverChoice>>,
    /// The names or labels of solvers that do not.
    pub skip: Vec<String>,
    /// The labels of solvers that need not, since an edit cannot have changed them.
    pub spared: Vec<String>,
}

impl Lineup {
    /// Whether `solver` runs the case, given whether it is one of the suite's own.
    pub fn admits(&self, solver: &SolverChoice, is_of_suite: bool) -> bool {
        let is_skipped =
            self.skip.iter().any(|name| name == solver.name() || *name == solver.label);
        !is_skipped
            && !self.spared.contains(&solver.label)
            && self.only.as_ref().map_or(is_of_suite, |only| only.contains(solver))
    }

    /// Narrows the case to solvers that a user asked for. A bare name keeps all that the case lists
    /// of that solver, options and all. A spec with options runs wherever its solver would.
    pub fn keep(&mut self, wanted: &[SolverChoice]) {
        let Some(listed) = &self.only else { return };
        let mut kept = Vec::new();
        for wanted in wanted {
            for listed in listed.iter().filter(|listed| listed.name() == wanted.name()) {
                let choice = match wanted.has_options() {
                    false => listed,
                    true if listed.spec == wanted.spec || !listed.has_options() => wanted,
                    true => continue,
                };
                if !kept.contains(choice) {
                    kept.push(choice.clone());
                }
            }
        }
        self.only = Some(kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(wanted: &str) -> Vec<String> {
        let listed = ["exact", "simd:vectors=avx2", "simd:vectors=scalar"].map(SolverChoice::new);
        let mut lineup = Lineup { only: Some(listed.to_vec()), ..Lineup::default() };
        lineup.keep(&[SolverChoice::new(wanted)]);
        lineup.only.unwrap().into_iter().map(|choice| choice.spec).collect()
    }

    #[test]
    fn a_name_keeps_all_its_specs_and_a_spec_only_itself() {
        assert_eq!(kept("simd"), ["simd:vectors=avx2", "simd:vectors=scalar"]);
        assert_eq!(kept("simd:vectors=avx2"), ["simd:vectors=avx2"]);
        assert_eq!(kept("exact:proofs=off"), ["exact:proofs=off"]);
        assert_eq!(kept("naive"), [""; 0]);
    }
}
