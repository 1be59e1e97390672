//! Rows as CSV that is safe to open in a spreadsheet.
//!
//! A spreadsheet runs a cell that begins like a formula, and ids and messages come from users.
//! Such a cell is written behind an apostrophe, which reading takes off again.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord, Writer};
use serde::Serialize;
use serde::de::DeserializeOwned;

const GUARD: char = '\'';

fn guarded(cell: &str) -> Cow<'_, str> {
    let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r', GUARD]) && !is_number {
        format!("{GUARD}{cell}").into()
    } else {
        cell.into()
    }
}

/// The rows under their header, which is there even when they are not.
pub fn to_csv<Row: Serialize + Default>(rows: &[Row]) -> Result<Vec<u8>, csv::Error> {
    // The csv crate takes the header from the first row, so a blank one goes first.
    let mut plain = Writer::from_writer(Vec::new());
    for row in std::iter::once(&Row::default()).chain(rows) {
        plain.serialize(row)?;
    }
    let plain = plain.into_inner().map_err(|error| error.into_error())?;

    let mut reader = csv::Reader::from_reader(&*plain);
    let mut safe = Writer::from_writer(Vec::new());
    safe.write_record(reader.headers()?)?;
    for record in reader.records().skip(1) {
        safe.write_record(record?.iter().map(|cell| guarded(cell).into_owned()))?;
    }
    Ok(safe.into_inner().map_err(|error| error.into_error())?)
}

/// Reads rows that [`to_csv`] wrote. The `required` columns must be there, and any other that
/// is missing takes its default.
pub(crate) fn from_csv<Row: DeserializeOwned>(
    bytes: &[u8],
    required: &[&str],
) -> Result<Vec<Row>, Box<dyn std::error::Error>> {
    let mut reader = ReaderBuilder::new().from_reader(bytes);
    let header = reader.headers()?.clone();
    for &column in required {
        if !header.iter().any(|name| name == column) {
            return Err(format!("the header has no column {column:?}").into());
        }
    }
    let mut rows = Vec::new();
    for record in reader.records() {
        let record = record?;
        let mut plain: StringRecord =
            record.iter().map(|cell| cell.strip_prefix(GUARD).unwrap_or(cell)).collect();
        plain.set_position(record.position().cloned());
        rows.push(plain.deserialize(Some(&header))?);
    }
    Ok(rows)
}
