//! One counted figure and its provenance. Old workers send these, so fields are only ever added.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Gap;

/// Where a figure came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The processor's own counters.
    Hardware,
    /// The kernel's accounts.
    Software,
    /// Callgrind's model of a processor.
    Simulated,
    /// Nowhere: there is no figure.
    Unavailable,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Hardware => "hardware",
            Self::Software => "software",
            Self::Simulated => "simulated",
            Self::Unavailable => "unavailable",
        })
    }
}

/// The total of one event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// The event's name, such as `l1d-misses`.
    pub event: String,
    /// The total, unless the source is [`Source::Unavailable`]. `task-clock` is in nanoseconds.
    pub value: Option<u64>,
    /// Where the value came from.
    pub source: Source,
    /// Whether the event had a counter for only part of the time, so that the value is an estimate.
    #[serde(default)]
    pub scaled: bool,
    /// What the event counts on this CPU or model, where its name leaves that open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning: Option<String>,
    /// Why there is no value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gap: Option<Gap>,
}

impl Reading {
    /// An event that was counted throughout.
    pub fn counted(event: &str, value: u64, source: Source) -> Self {
        let event = event.to_owned();
        Self { event, value: Some(value), source, scaled: false, meaning: None, gap: None }
    }

    /// An event that was not counted.
    pub fn unavailable(event: &str, gap: Gap) -> Self {
        Self { value: None, gap: Some(gap), ..Self::counted(event, 0, Source::Unavailable) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_form_stays_readable() {
        let stored = r#"[{"event":"cycles","value":7,"source":"hardware","scaled":false},{"event":"branches","value":null,"source":"unavailable","scaled":false,"gap":{"cause":"c","advice":"a"}}]"#;
        let readings = [
            Reading::counted("cycles", 7, Source::Hardware),
            Reading::unavailable("branches", Gap::new("c", "a")),
        ];
        assert_eq!(serde_json::from_str::<Vec<Reading>>(stored).unwrap(), readings);
    }
}
