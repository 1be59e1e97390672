//! How a solver introduces itself, and how a spec finds it.

use crate::{OptionInfo, Options, SpecError, suggestion};

/// What a solver is and what it can take.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SolverInfo {
    /// The name in specs.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// What it counts as a node.
    pub node_unit: &'static str,
    /// The options it takes.
    pub options: &'static [OptionInfo],
    /// Whether it can count all solutions.
    pub counts: bool,
    /// Whether it is meant for counting, and so finds one solution only where it is named.
    pub for_counting: bool,
    /// Whether it always answers, given the budget.
    pub complete: bool,
    /// Whether it uses more than one thread.
    pub threaded: bool,
    /// Whether the seed can change what it does.
    pub seeded: bool,
    /// Whether it takes other pieces than the knight, and graphs.
    pub any_rules: bool,
    /// The largest problem it takes: squares for a tour, n for N-Queens.
    pub max_size: usize,
}

impl SolverInfo {
    /// What a node is, unless a solver says otherwise.
    pub const USUAL_NODE_UNIT: &str = "placement";

    /// A solver of any size, on one thread, that counts placements and promises nothing more.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            node_unit: Self::USUAL_NODE_UNIT,
            options: &[],
            counts: false,
            for_counting: false,
            complete: false,
            threaded: false,
            seeded: true,
            any_rules: false,
            max_size: usize::MAX,
        }
    }

    /// Declares that it can count all solutions.
    pub const fn counts(self) -> Self {
        Self { counts: true, ..self }
    }

    /// Declares that it can count, and that a suite which names no solvers should ask it for no more.
    pub const fn for_counting(self) -> Self {
        Self { counts: true, for_counting: true, ..self }
    }

    /// Declares that it always answers, given the budget.
    pub const fn complete(self) -> Self {
        Self { complete: true, ..self }
    }

    /// Declares that it uses the threads it is given.
    pub const fn threaded(self) -> Self {
        Self { threaded: true, ..self }
    }

    /// Declares that every seed gives the same search, which spares the gate from trying them all.
    pub const fn ignores_seed(self) -> Self {
        Self { seeded: false, ..self }
    }

    /// Declares that it takes other pieces than the knight, and graphs.
    pub const fn any_rules(self) -> Self {
        Self { any_rules: true, ..self }
    }

    /// Declares the largest problem it takes.
    pub const fn up_to(self, max_size: usize) -> Self {
        Self { max_size, ..self }
    }

    /// Declares its options.
    pub const fn options(self, options: &'static [OptionInfo]) -> Self {
        Self { options, ..self }
    }

    /// Names a unit of work other than the placement.
    pub const fn node_unit(self, node_unit: &'static str) -> Self {
        Self { node_unit, ..self }
    }
}

/// A registered solver. `S` is the solver trait of its problem.
pub struct Entry<S: ?Sized> {
    /// What the solver is.
    pub info: SolverInfo,
    /// Makes the solver from a spec's options.
    pub build: fn(&Options) -> Result<Box<S>, SpecError>,
}

/// Declares a module for each name, and a list of their `const ENTRY`s in that order.
#[macro_export]
macro_rules! register {
    ($(#[$meta:meta])* $list:ident: $solver:ty; $($module:ident,)*) => {
        $(mod $module;)*

        $(#[$meta])*
        pub const $list: &[$crate::Entry<$solver>] = &[$($module::ENTRY),*];
    };
}

impl<S: ?Sized> Entry<S> {
    /// Finds the solver that `spec` names in `registry`, and builds it with the spec's options.
    pub fn resolve<'a>(
        registry: &'a [Self],
        spec: &str,
    ) -> Result<(&'a SolverInfo, Box<S>), SpecError> {
        let mut parts = spec.split(':');
        let name = parts.next().unwrap_or_default().trim();
        let Some(entry) = registry.iter().find(|entry| entry.info.name == name) else {
            let hint = suggestion(name, registry.iter().map(|entry| entry.info.name));
            return Err(SpecError(format!("unknown solver {name:?}; {hint}")));
        };
        Ok((&entry.info, (entry.build)(&Options::parse(&entry.info, parts)?)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEPTH: OptionInfo = OptionInfo { key: "depth", default: "3", help: "" };
    const PRUNE: OptionInfo = OptionInfo { key: "prune", default: "on", help: "" };
    const REGISTRY: &[Entry<(u8, bool)>] = &[Entry {
        info: SolverInfo::new("sample", "").options(&[DEPTH, PRUNE]),
        build: |options| Ok(Box::new((options.get(&DEPTH)?, options.switch(&PRUNE)?))),
    }];

    fn resolve(spec: &str) -> Result<(u8, bool), String> {
        Entry::resolve(REGISTRY, spec).map(|(_, built)| *built).map_err(|error| error.to_string())
    }

    #[test]
    fn options_override_defaults() {
        assert_eq!(resolve("sample"), Ok((3, true)));
        assert_eq!(resolve("sample:prune=off:depth=7"), Ok((7, false)));
    }

    #[test]
    fn a_bad_spec_says_how_to_mend_it() {
        for (spec, message) in [
            ("smaple", "unknown solver \"smaple\"; did you mean sample?"),
            ("other", "unknown solver \"other\"; choose from sample"),
            ("sample:dept=1", "sample has no option \"dept\"; did you mean depth?"),
            ("sample:depth", "sample: expected key=value, found \"depth\""),
            ("sample:depth=1:depth=2", "sample: the option depth is given twice"),
            ("sample:prune=yes", "sample: bad prune \"yes\": expected one of on, off"),
        ] {
            assert_eq!(resolve(spec), Err(message.to_owned()));
        }
    }
}
