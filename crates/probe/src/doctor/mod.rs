//! What this host can measure, what disturbs it, and the fix for each gap. It changes no setting.
//!
//! ```
//! for finding in tourlab_probe::doctor::examine() {
//!     println!("{:<8} {}: {}", finding.state, finding.topic, finding.meaning);
//! }
//! ```

mod instruments;
mod noise;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Gap;
use crate::host::Host;
use crate::system_files::SystemFiles;

/// How one topic stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Nothing needs doing.
    Ok,
    /// Figures will be noisier or less complete than they could be.
    Warning,
    /// An instrument cannot be used.
    Missing,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ok => "ok",
            Self::Warning => "warning",
            Self::Missing => "missing",
        })
    }
}

/// One thing about this host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What was examined, in a word or two.
    pub topic: String,
    /// How it stands.
    pub state: State,
    /// What was found, and what that means for measurements.
    pub meaning: String,
    /// What to do, unless the state is [`State::Ok`].
    pub fix: Option<String>,
}

impl Finding {
    /// How the calling program was built, given what it lacks. Only its own build script can tell.
    pub fn of_build(gap: Option<Gap>) -> Self {
        const TOPIC: &str = "this build";
        match gap {
            None => Self::ok(TOPIC, "it has line tables, for inlined frames and source lines"),
            Some(Gap { cause, advice }) => Self::warning(TOPIC, cause, advice),
        }
    }

    /// An instrument that was tried. `outcome` says what it gives, and `loss` what is lost without it.
    pub fn of_instrument(topic: &str, outcome: Result<String, Gap>, loss: &str) -> Self {
        match outcome {
            Ok(meaning) => Self::ok(topic, meaning),
            Err(Gap { cause, advice }) => Self {
                state: State::Missing,
                ..Self::warning(topic, format!("{cause}, so {loss}"), advice)
            },
        }
    }

    fn ok(topic: &str, meaning: impl Into<String>) -> Self {
        Self { topic: topic.to_owned(), state: State::Ok, meaning: meaning.into(), fix: None }
    }

    fn warning(topic: &str, meaning: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { state: State::Warning, fix: Some(fix.into()), ..Self::ok(topic, meaning) }
    }
}

/// Tries each instrument, and then looks for sources of noise.
pub fn examine() -> Vec<Finding> {
    let mut findings = instruments::examine();
    findings.extend(noise::examine(&Host::detect(), &SystemFiles::real()));
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whatever_is_amiss_has_a_fix() {
        let findings = examine();
        assert_eq!(findings[0].topic, "hardware counters");
        for finding in findings {
            assert_eq!(finding.fix.is_none(), finding.state == State::Ok, "{finding:?}");
        }
    }
}
