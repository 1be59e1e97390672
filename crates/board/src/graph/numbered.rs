//! What most formats share: a stated number of vertices, named by their numbers.

use super::{Draft, MAX_VERTICES};
use crate::error::quoted;

/// A count from a header, refused before anything is allocated for it.
pub fn stated(word: &str, what: &str, limit: usize) -> Result<usize, String> {
    if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(format!("{} is not a number of {what}", quoted(word)));
    }
    let count = word.parse().ok().filter(|&count| count <= limit);
    count.ok_or_else(|| format!("{word:.40} {what} are over the limit of {limit}"))
}

impl Draft {
    pub(super) fn numbered(order: &str, first: usize) -> Result<Self, String> {
        Ok(Self::counted(stated(order, "vertices", MAX_VERTICES)?, first))
    }

    pub(super) fn counted(order: usize, first: usize) -> Self {
        let vertices = (first..first + order).map(|name| name.to_string()).collect();
        Self { vertices, edges: Vec::new() }
    }

    pub(super) fn numbered_vertex(&self, word: &str) -> Result<u32, String> {
        let first = u32::from(self.vertices.first().is_none_or(|name| name != "0"));
        let end = first + self.vertices.len() as u32;
        match word.parse::<u32>() {
            Ok(name) if (first..end).contains(&name) => Ok(name - first),
            _ => Err(format!("{} is not a vertex from {first} to {}", quoted(word), end - 1)),
        }
    }

    pub(super) fn numbered_edge(&mut self, a: &str, b: &str) -> Result<(), String> {
        self.edge([self.numbered_vertex(a)?, self.numbered_vertex(b)?])
    }
}
