//! Files as text, whichever program saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, Result};

/// The largest drawing, board set or suite. A drawing of the largest board fits, with spaces.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The largest path or answer. A tour of the largest board fits, as JSON.
pub const MAX_ANSWER_BYTES: u64 = 512 << 20;

/// Reads a file of up to [`MAX_FILE_BYTES`]. See [`read_text_up_to`].
pub fn read_text(path: &Path) -> Result<String> {
    read_text_up_to(path, MAX_FILE_BYTES)
}

/// Reads UTF-8 or UTF-16, with or without a byte-order mark, or else Latin-1. Lines come back
/// ending in `\n` alone. The path `-` is standard input.
pub fn read_text_up_to(path: &Path, limit: u64) -> Result<String> {
    let text = read_bytes(path, limit).map_err(|cause| cause.to_string()).and_then(decode);
    text.map_err(|cause| Error::bad_input(cause).within(path.display()))
}

fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MiB", limit >> 20));
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else if path.metadata()?.len() > limit {
        return Err(too_large());
    } else {
        Box::new(File::open(path)?)
    };
    let mut bytes = Vec::new();
    // A pipe or a device does not tell its size beforehand.
    if source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let mut text = match *bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(&bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(&bytes, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).unwrap_or_else(|legacy| {
            legacy.as_bytes().iter().map(|&byte| char::from(byte)).collect()
        }),
    };
    if text.contains('\0') {
        return Err("it is not a text file; save a spreadsheet as CSV".to_owned());
    }
    if text.contains(['\r', '\u{feff}']) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    text.ok()
        .filter(|_| odd_byte.is_empty())
        .ok_or_else(|| "it begins as UTF-16 but is damaged".to_owned())
}
