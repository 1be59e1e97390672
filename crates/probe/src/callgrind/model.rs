//! The caches that Callgrind is told to simulate.

use std::fmt;
use std::str::FromStr;

use crate::Gap;
use crate::counters::event::Event;
use crate::host::{Cache, Host};
use crate::system_files::{format_size, parse_size};

pub(super) const LINE_BYTES: u64 = 64;
const NAMED: [(&str, [Geometry; 3]); 8] = [
    ("neoverse-n1", [kib(64, 4), kib(64, 4), kib(1024, 8)]),
    ("neoverse-v1", [kib(64, 4), kib(64, 4), kib(1024, 8)]),
    ("neoverse-v2", [kib(64, 4), kib(64, 4), kib(2048, 8)]),
    ("zen3", [kib(32, 8), kib(32, 8), kib(512, 8)]),
    ("zen4", [kib(32, 8), kib(32, 8), kib(1024, 8)]),
    ("skylake-x", [kib(32, 8), kib(32, 8), kib(1024, 16)]),
    ("ice-lake", [kib(48, 12), kib(32, 8), kib(1280, 20)]),
    ("sapphire-rapids", [kib(48, 12), kib(32, 8), kib(2048, 16)]),
];
/// Servers, and the core that each is built of.
const SERVERS: [(&str, &str); 6] = [
    ("graviton2", "neoverse-n1"),
    ("graviton3", "neoverse-v1"),
    ("graviton4", "neoverse-v2"),
    ("ampere-altra", "neoverse-n1"),
    ("milan", "zen3"),
    ("genoa", "zen4"),
];
/// Stands in for any level that a custom model leaves out. Callgrind also needs some geometry for a
/// level that the host does not reveal, but no figure that rests on that one is given.
const COMMON: [Geometry; 3] = [kib(32, 8), kib(32, 8), kib(1024, 8)];
const LEVELS: [&str; 3] = ["l1d", "l1i", "l2"];

/// An L1D, an L1I and an L2 cache, which is the last level that Callgrind simulates.
///
/// It parses from `host`, from one of [`CacheModel::names`], or from a geometry, and prints as the
/// text that it parses from.
///
/// ```
/// use tourlab_probe::callgrind::CacheModel;
///
/// let model: CacheModel = "l1d=16K/4,l2=256K/8/128".parse().unwrap();
/// assert_eq!(model.geometry(), "L1D 16K 4-way, L1I 32K 8-way, L2 256K 8-way with 128-byte lines");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CacheModel {
    name: String,
    pub(super) l1d: Geometry,
    pub(super) l1i: Geometry,
    pub(super) l2: Geometry,
    /// For each of [`LEVELS`], whether its geometry is only a stand-in for one that is not known.
    is_unknown: [bool; 3],
}

/// Text that describes no cache model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad cache model `{text}`: {reason}")]
pub struct ModelError {
    text: String,
    reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Geometry {
    bytes: u64,
    ways: u64,
    line_bytes: u64,
}

const fn kib(size: u64, ways: u64) -> Geometry {
    Geometry { bytes: size * 1024, ways, line_bytes: LINE_BYTES }
}

impl CacheModel {
    /// The names of the built-in models.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|(name, _)| *name).chain(SERVERS.map(|(name, _)| name))
    }

    /// This machine's own caches, as far as it reveals them and Callgrind can model them.
    pub fn host() -> Self {
        Self::of_caches(&Host::detect().caches)
    }

    pub(super) fn of_caches(caches: &[Cache]) -> Self {
        let level = |index: usize| {
            let cache =
                caches.iter().find(|cache| cache.name.eq_ignore_ascii_case(LEVELS[index]))?;
            Geometry { bytes: cache.bytes, ways: cache.ways?, line_bytes: cache.line_bytes? }
                .checked()
                .ok()
        };
        let levels = std::array::from_fn(|index| level(index).unwrap_or(COMMON[index]));
        Self {
            is_unknown: std::array::from_fn(|index| level(index).is_none()),
            ..Self::new("host", levels)
        }
    }

    /// Why it cannot give every figure, if one of its caches is not known.
    pub fn gap(&self) -> Option<Gap> {
        self.gap_for(Event::LlcMisses)
    }

    /// The L2 holds instructions too, so its misses rest on all three caches.
    pub(super) fn gap_for(&self, event: Event) -> Option<Gap> {
        let levels_needed = match event {
            Event::L1dMisses | Event::LlcAccesses => 1,
            Event::LlcMisses | Event::CacheMisses => LEVELS.len(),
            _ => 0,
        };
        let level = self.is_unknown[..levels_needed].iter().position(|&is_unknown| is_unknown)?;
        let level = LEVELS[level].to_uppercase();
        Some(Gap::new(
            format!(
                "this host does not describe its {level} cache in a form that Callgrind can model"
            ),
            "name a processor or a geometry with --cache-model",
        ))
    }

    /// A model for finding how misses fall with size. Both are powers of two, from 4 KiB to 1 GiB.
    pub fn of_sizes(l1d_bytes: u64, l2_bytes: u64) -> Self {
        Self::new("", [kib(l1d_bytes / 1024, 8), kib(64, 4), kib(l2_bytes / 1024, 8)])
    }

    /// The size of its L1D, or 0 if that is not known.
    pub fn l1d_bytes(&self) -> u64 {
        if self.is_unknown[0] { 0 } else { self.l1d.bytes }
    }

    /// The size of its L2, or 0 if that is not known.
    pub fn l2_bytes(&self) -> u64 {
        if self.is_unknown[2] { 0 } else { self.l2.bytes }
    }

    /// The three caches in words.
    pub fn geometry(&self) -> String {
        let levels = [self.l1d, self.l1i, self.l2];
        let [l1d, l1i, l2] = std::array::from_fn(|index| match self.is_unknown[index] {
            true => "unknown".to_owned(),
            false => levels[index].to_string(),
        });
        format!("L1D {l1d}, L1I {l1i}, L2 {l2}")
    }

    fn new(name: &str, [l1d, l1i, l2]: [Geometry; 3]) -> Self {
        Self { name: name.to_owned(), l1d, l1i, l2, is_unknown: [false; 3] }
    }

    fn custom(text: &str) -> Result<Self, String> {
        let mut given = [None; 3];
        for part in text.split(',') {
            let (level, geometry) = part.split_once('=').unwrap_or((part, ""));
            let index = LEVELS.iter().position(|&known| known == level);
            let index = index.ok_or(format!("`{level}` is not one of l1d, l1i and l2"))?;
            let geometry = Geometry::parse(geometry).map_err(|why| format!("{level} {why}"))?;
            if given[index].replace(geometry).is_some() {
                return Err(format!("{level} is given twice"));
            }
        }
        Ok(Self::new(text, std::array::from_fn(|index| given[index].unwrap_or(COMMON[index]))))
    }
}

impl Default for CacheModel {
    fn default() -> Self {
        Self::host()
    }
}

impl FromStr for CacheModel {
    type Err = ModelError;

    fn from_str(text: &str) -> Result<Self, ModelError> {
        let name = text.to_ascii_lowercase();
        let core = SERVERS.iter().find(|(server, _)| *server == name).map_or(&*name, |it| it.1);
        let model = match NAMED.iter().find(|(known, _)| *known == core) {
            Some(&(_, levels)) => Ok(Self::new(&name, levels)),
            None if name == "host" => Ok(Self::host()),
            None if name.contains('=') => Self::custom(&name),
            None => Err(format!(
                "choose host, {}, or a geometry such as l1d=32K/8,l1i=32K/8,l2=1M/16",
                Self::names().collect::<Vec<_>>().join(", ")
            )),
        };
        model.map_err(|reason| ModelError { text: text.to_owned(), reason })
    }
}

impl fmt::Display for CacheModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}

impl Geometry {
    fn parse(text: &str) -> Result<Self, &'static str> {
        match text.split('/').map(parse_size).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[bytes, ways]) => Self { bytes, ways, line_bytes: LINE_BYTES }.checked(),
            Some(&[bytes, ways, line_bytes]) => Self { bytes, ways, line_bytes }.checked(),
            _ => Err("must be SIZE/WAYS or SIZE/WAYS/LINE, as in 32K/8"),
        }
    }

    /// Holds the geometry to what Callgrind accepts.
    fn checked(self) -> Result<Self, &'static str> {
        let set_bytes = self.ways.saturating_mul(self.line_bytes);
        if !self.line_bytes.is_power_of_two() || self.line_bytes < 32 {
            Err("needs a line size that is a power of two, from 32 up")
        } else if self.bytes <= self.line_bytes || self.bytes > 1 << 30 {
            Err("must be larger than a line and at most 1G")
        } else if !self.bytes.is_multiple_of(set_bytes)
            || !(self.bytes / set_bytes).is_power_of_two()
        {
            Err("needs a number of sets (size / ways / line) that is a power of two")
        } else {
            Ok(self)
        }
    }

    pub(super) fn as_option(self) -> String {
        format!("{},{},{}", self.bytes, self.ways, self.line_bytes)
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}-way", format_size(self.bytes), self.ways)?;
        match self.line_bytes {
            LINE_BYTES => Ok(()),
            other => write!(f, " with {other}-byte lines"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_model_is_one_that_callgrind_accepts() {
        for name in CacheModel::names().chain(["host"]) {
            let model: CacheModel = name.parse().unwrap();
            assert_eq!(model.to_string(), name);
            assert!([model.l1d, model.l1i, model.l2].iter().all(|level| level.checked().is_ok()));
        }
    }

    #[test]
    fn bad_models_name_the_cause() {
        for (text, cause) in [
            ("zen9", "choose host, neoverse-n1"),
            ("l3=1M/8", "`l3` is not one of"),
            ("l1d=32K", "l1d must be SIZE/WAYS"),
            ("l1d=99999999999999999G/8", "l1d must be SIZE/WAYS"),
            ("l1d=48K/8", "l1d needs a number of sets"),
            ("l1d=32K/0", "l1d needs a number of sets"),
            ("l2=1M/8/48", "l2 needs a line size"),
            ("l2=0/8", "l2 must be larger"),
            ("l2=1M/8,l2=2M/8", "l2 is given twice"),
        ] {
            let message = text.parse::<CacheModel>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
