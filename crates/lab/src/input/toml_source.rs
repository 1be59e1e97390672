//! Reading TOML so that every error gives its line, and a misspelt key a suggestion.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use tourlab_records::FORMAT_VERSION;
use tourlab_search::{MAX_THREADS, suggestion};

use super::parse_duration;
use crate::{Error, Result};

pub(super) fn within<T: PartialOrd + From<u8> + std::fmt::Display>(
    key: &str,
    value: T,
    most: T,
) -> Result<T, String> {
    if value >= T::from(1) && value <= most {
        Ok(value)
    } else {
        Err(format!("{key} is {value}, and must be from 1 to {most}"))
    }
}

/// A TOML file's text, for errors that give a line.
pub(super) struct Source<'a>(pub &'a str);

impl Source<'_> {
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: Option<u32>,
        }

        let explain = |error: toml::de::Error| {
            let cause = Error::BadInput(with_suggestion(error.message()));
            self.place(error.span().map_or(0, |span| span.start), cause)
        };
        match toml::from_str::<Versioned>(self.0).map_err(explain)?.format_version {
            Some(version) if version > FORMAT_VERSION => Err(Error::bad_input(format!(
                "format version {version} is newer than the {FORMAT_VERSION} that this tourlab reads; upgrade tourlab"
            ))),
            _ => toml::from_str(self.0).map_err(explain),
        }
    }

    pub fn place(&self, offset: usize, error: Error) -> Error {
        error.within(self.line(offset))
    }

    pub fn line(&self, offset: usize) -> String {
        format!("line {}", 1 + self.0.bytes().take(offset).filter(|&byte| byte == b'\n').count())
    }

    pub fn at<T, U>(
        &self,
        value: &Spanned<T>,
        read: impl Fn(&T) -> Result<U, String>,
    ) -> Result<U> {
        read(value.get_ref())
            .map_err(|cause| self.place(value.span().start, Error::BadInput(cause)))
    }

    pub fn timeout(&self, value: Option<&Spanned<String>>) -> Result<Option<Duration>> {
        value.map(|value| self.at(value, |text| parse_duration(text))).transpose()
    }

    pub fn threads(&self, value: Option<&Spanned<usize>>) -> Result<Option<usize>> {
        value
            .map(|value| self.at(value, |&threads| within("threads", threads, MAX_THREADS)))
            .transpose()
    }
}

/// serde lists every key after an unknown one, each in backticks. The nearest is of more use.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => {
            format!("unknown key {key:?}; {}", suggestion(key, quoted))
        }
        _ => message.trim().replace('\n', "; "),
    }
}
