//! The options in a solver spec, `NAME:key=value:key=value`.

use std::fmt::Display;
use std::str::FromStr;

use crate::SolverInfo;

/// An option that a solver takes.
#[derive(Clone, Copy, Debug)]
pub struct OptionInfo {
    /// The name before `=`.
    pub key: &'static str,
    /// The value when the spec gives none.
    pub default: &'static str,
    /// What it does and which values it takes.
    pub help: &'static str,
}

/// Why a spec names no solver. The message is one line that says how to mend it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SpecError(pub(crate) String);

/// A spec's options, with defaults for those it leaves out.
#[derive(Debug)]
pub struct Options<'a> {
    solver: &'a SolverInfo,
    given: Vec<(&'a str, &'a str)>,
}

impl<'a> Options<'a> {
    pub(crate) fn parse(
        solver: &'a SolverInfo,
        pairs: impl Iterator<Item = &'a str>,
    ) -> Result<Self, SpecError> {
        let name = solver.name;
        let keys = || solver.options.iter().map(|option| option.key);
        let mut given = Vec::new();
        for pair in pairs {
            let Some((key, value)) = pair.split_once('=') else {
                return Err(SpecError(format!("{name}: expected key=value, found {pair:?}")));
            };
            let key = key.trim();
            if !keys().any(|known| known == key) {
                let hint = suggestion(key, keys());
                return Err(SpecError(format!("{name} has no option {key:?}; {hint}")));
            }
            if given.iter().any(|&(earlier, _)| earlier == key) {
                return Err(SpecError(format!("{name}: the option {key} is given twice")));
            }
            given.push((key, value.trim()));
        }
        Ok(Self { solver, given })
    }

    /// The option's value, read by the type's `FromStr`.
    pub fn get<T: FromStr<Err: Display>>(&self, option: &OptionInfo) -> Result<T, SpecError> {
        self.text(option).parse().map_err(|cause| self.reject(option, cause))
    }

    /// The value that goes with the word given for the option.
    pub fn choice<T: Copy>(
        &self,
        option: &OptionInfo,
        choices: &[(&str, T)],
    ) -> Result<T, SpecError> {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(self.text(option)));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
            self.reject(option, format!("expected one of {}", words.join(", ")))
        })
    }

    /// An option that is `on` or `off`.
    pub fn switch(&self, option: &OptionInfo) -> Result<bool, SpecError> {
        self.choice(option, &[("on", true), ("off", false)])
    }

    /// The error for a value that the solver cannot use.
    pub fn reject(&self, option: &OptionInfo, cause: impl Display) -> SpecError {
        let (name, key, text) = (self.solver.name, option.key, self.text(option));
        SpecError(format!("{name}: bad {key} {text:?}: {cause}"))
    }

    fn text(&self, option: &OptionInfo) -> &str {
        let given = self.given.iter().find(|&&(key, _)| key == option.key);
        given.map_or(option.default, |&(_, value)| value)
    }
}

/// What to tell someone who typed `word` where one of `known` belongs.
pub fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const FURTHEST_TYPO: usize = 2;
    let known: Vec<_> = known.into_iter().collect();
    let distance = |candidate: &str| strsim::damerau_levenshtein(&word.to_lowercase(), candidate);
    match known.iter().min_by_key(|candidate| distance(candidate)) {
        Some(nearest) if distance(nearest) <= FURTHEST_TYPO => format!("did you mean {nearest}?"),
        Some(_) => format!("choose from {}", known.join(", ")),
        None => "there are none".to_owned(),
    }
}
