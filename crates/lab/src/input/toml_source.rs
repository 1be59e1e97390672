//! Reading TOML so that every error gives its line, and a misspelt key a suggestion.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, Deserializer};
use tourlab_records::FORMAT_VERSION;
use tourlab_search::{MAX_THREADS, suggestion};

use super::parse_duration;
use crate::{Error, Result};

/// `value`, if it lies from 1 to `most`.
pub fn within<T: PartialOrd + From<u8> + std::fmt::Display>(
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
#[derive(Clone, Copy)]
pub(crate) struct Source<'a>(pub &'a str);

impl<'a> Source<'a> {
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        self.read(self.parse()?)
    }

    /// The whole file as tables that know their lines, unless it is of a newer format.
    pub fn parse(&self) -> Result<Spanned<DeTable<'a>>> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: Option<u32>,
        }

        let table = DeTable::parse(self.0).map_err(|error| self.explain(&error))?;
        match self.read::<Versioned>(table.clone())?.format_version {
            Some(version) if version > FORMAT_VERSION => Err(Error::bad_input(format!(
                "format version {version} is newer than the {FORMAT_VERSION} that this tourlab reads; upgrade tourlab"
            ))),
            _ => Ok(table),
        }
    }

    pub fn read<T: DeserializeOwned>(&self, table: Spanned<DeTable>) -> Result<T> {
        let start = table.span().start;
        T::deserialize(Deserializer::from(table)).map_err(|error| match error.span() {
            Some(_) => self.explain(&error),
            None => self.place(start, Error::BadInput(with_suggestion(error.message()))),
        })
    }

    fn explain(&self, error: &toml::de::Error) -> Error {
        let cause = Error::BadInput(with_suggestion(error.message()));
        self.place(error.span().map_or(0, |span| span.start), cause)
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

/// The keys of a table that belong to a problem, and that only the problem can read.
pub struct Keys<'a> {
    pub(crate) table: Spanned<DeTable<'a>>,
    pub(crate) source: Source<'a>,
}

impl Keys<'_> {
    /// The keys as a struct. An error gives its line.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        self.source.read(self.table.clone())
    }

    /// The same error, after the line on which the table begins.
    pub fn place(&self, error: Error) -> Error {
        self.source.place(self.table.span().start, error)
    }
}

/// `board = 8` and `blocked = ["e4", "d5"]` are as natural as their forms in quotes.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text, a number or a list")]
pub enum Words {
    /// Text in quotes.
    Text(String),
    /// A number without a fraction.
    Whole(u64),
    /// Any other number.
    Number(f64),
    /// Several.
    List(Vec<Words>),
}

impl Words {
    /// As it would be written in quotes.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => number.to_string(),
            Self::List(list) => list.iter().map(Self::text).collect::<Vec<_>>().join(", "),
        }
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
