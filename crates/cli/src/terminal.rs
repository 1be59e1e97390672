//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anstream::{AutoStream, ColorChoice};
use tourlab_lab::{Error, Result};
use tourlab_records::write_whole;

/// Whether results may be coloured: on a terminal, unless `NO_COLOR` says otherwise.
pub fn colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// A line of diagnostics, in which no name can steer the terminal. If even that cannot be written,
/// there is nobody left to tell.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(&line.to_string()));
}

/// Someone else's text, without the characters that could steer a terminal.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Writes results. A reader that has closed its pipe has had all it wants, which is no error.
pub fn emit(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot write the results: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Writes `text` and a line end as results.
pub fn print(text: impl Display) -> Result<()> {
    emit(|out| writeln!(out, "{}", text.to_string().trim_end()))
}

/// Writes `value` as one line of JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    emit(|out| {
        serde_json::to_writer(&mut *out, value)
            .map_err(io::Error::from)
            .and_then(|()| writeln!(out))
    })
}

/// Writes a file that the user named, whole or not at all.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_whole(path, write).map_err(|cause| {
        let why = match cause.kind() {
            ErrorKind::NotFound => "its folder does not exist".to_owned(),
            kind => kind.to_string(),
        };
        let message = format!("cannot write {}: {why}", path.display());
        match cause.kind() {
            ErrorKind::NotFound
            | ErrorKind::IsADirectory
            | ErrorKind::NotADirectory
            | ErrorKind::PermissionDenied => Error::BadInput(message),
            _ => Error::Failure(message),
        }
    })
}
