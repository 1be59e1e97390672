//! The part of a line that belongs to its problem.

use serde::Serialize;

/// Some fields of a JSON object, as text. The default has none.
///
/// They are only ever written. A reader takes the whole line, and ignores what it does not know.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fields(Vec<u8>);

impl Fields {
    /// The fields of a struct or a map.
    pub fn of(object: &impl Serialize) -> serde_json::Result<Self> {
        match serde_json::to_vec(object)?.as_slice() {
            [b'{', fields @ .., b'}'] => Ok(Self(fields.to_vec())),
            _ => Err(serde::ser::Error::custom("an instance or an answer must be a JSON object")),
        }
    }

    /// A whole line, which is one object with the fields of all the `parts`.
    pub(crate) fn line(parts: &[&Self]) -> Vec<u8> {
        let parts: Vec<_> = parts.iter().map(|part| &*part.0).filter(|it| !it.is_empty()).collect();
        [b"{", &*parts.join(&b','), b"}\n"].concat()
    }
}
