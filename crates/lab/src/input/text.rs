//! Files as text, whichever program saved them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use chardetng::EncodingDetector;
use encoding_rs::{UTF_16BE, UTF_16LE};

use crate::{Error, Result};

/// The largest drawing, board set or suite. A drawing of the largest board fits, with spaces.
pub const MAX_FILE_BYTES: u64 = 64 << 20;
/// The largest path or answer. A tour of the largest board fits, as JSON.
pub const MAX_ANSWER_BYTES: u64 = 512 << 20;

/// Reads a file of up to [`MAX_FILE_BYTES`]. See [`read_text_up_to`].
pub fn read_text(path: &Path) -> Result<String> {
    read_text_up_to(path, MAX_FILE_BYTES)
}

/// Reads UTF-8, UTF-16, or a legacy encoding such as Windows-1252. Lines come back ending in `\n`
/// alone. The path `-` is standard input.
pub fn read_text_up_to(path: &Path, limit: u64) -> Result<String> {
    read_as_text(path, limit, decode)
}

/// Like [`read_text_up_to`], for a format that has another way than [`decode`] to become text.
pub fn read_as_text(
    path: &Path,
    limit: u64,
    to_text: impl FnOnce(Vec<u8>) -> Result<String, String>,
) -> Result<String> {
    let text = read_bytes(path, limit).map_err(|cause| cause.to_string()).and_then(to_text);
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

/// The text that [`read_text`] makes of a file's bytes.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let encoding = match *bytes {
        // No library detects UTF-16 without a byte-order mark.
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => {
            let mut detector = EncodingDetector::new();
            detector.feed(&bytes, true);
            // A few names give the detector little to go on. This country's domain has it take a
            // doubtful file for Windows-1252.
            detector.guess(Some(b"fr"), true)
        }
    };
    // A byte-order mark overrules the guess.
    let (text, encoding, is_damaged) = encoding.decode(&bytes);
    if is_damaged {
        return Err(format!("it begins as {} but is damaged", encoding.name()));
    }
    let mut text = text.into_owned();
    if text.contains('\0') {
        return Err("it is not a text file; save a spreadsheet as CSV".to_owned());
    }
    if text.contains(['\r', '\u{feff}']) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{feff}', "");
    }
    Ok(text)
}
