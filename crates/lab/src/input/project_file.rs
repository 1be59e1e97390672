//! `tourlab.toml`, in which a repository records the trades that it has made on purpose.

use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::toml_source::Source;
use super::{parse_rise, read_text};
use crate::gate::ThresholdRule;
use crate::{Error, Result};

const NAME: &str = "tourlab.toml";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectFile {
    #[serde(rename = "format_version")]
    _format_version: Option<u32>,
    #[serde(default, rename = "threshold")]
    thresholds: Vec<Spanned<ThresholdEntry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ThresholdEntry {
    solver: Option<String>,
    case: Option<String>,
    time: Option<Spanned<String>>,
    heap: Option<Spanned<String>>,
    #[serde(default)]
    reason: String,
}

/// The thresholds of the `tourlab.toml` in `folder`. Without that file there are none.
pub fn read_thresholds(folder: &Path) -> Result<Vec<ThresholdRule>> {
    let path = folder.join(NAME);
    if !path.exists() {
        return Ok(Vec::new());
    }
    parse_thresholds(&read_text(&path)?).map_err(|error| error.within(NAME))
}

fn parse_thresholds(text: &str) -> Result<Vec<ThresholdRule>> {
    let source = Source(text);
    let file: ProjectFile = source.deserialize()?;
    let mut rules = Vec::new();
    for entry in file.thresholds {
        let offset = entry.span().start;
        let ThresholdEntry { solver, case, time, heap, reason } = entry.into_inner();
        if time.is_none() && heap.is_none() {
            return Err(source.place(offset, Error::bad_input("a threshold needs time or heap")));
        }
        let [time, heap] = [time, heap]
            .map(|rise| rise.map(|rise| source.at(&rise, |text| parse_rise(text))).transpose());
        rules.push(ThresholdRule { solver, case, time: time?, heap: heap?, reason });
    }
    Ok(rules)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_threshold_is_a_percentage_and_may_pass_a_hundred() {
        let rules = parse_thresholds("[[threshold]]\nsolver = 'join'\nheap = '300%'").unwrap();
        assert_eq!((rules[0].time, rules[0].heap), (None, Some(3.0)));
    }

    #[test]
    fn a_mistake_is_refused_with_its_line() {
        for (text, cause) in [
            ("[[threshold]]\nsolver = 'join'", "line 1: a threshold needs time or heap"),
            ("[[threshold]]\ntime = '-1%'", "line 2: expected a percentage"),
            ("[[threshold]]\ntme = '1%'", "line 2: unknown key \"tme\"; did you mean time?"),
        ] {
            let error = parse_thresholds(text).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
