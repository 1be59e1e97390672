//! Remembering the longest path of a depth-first search.

/// The longest path so far. It copies only the part that changed since the last record, so a dive
/// through a million squares costs a million copies and not a million squared.
pub(crate) struct Longest<T> {
    path: Vec<T>,
    /// How many squares the search's present path still shares with `path`.
    shared: usize,
}

impl<T: Copy> Longest<T> {
    pub fn with_capacity(squares: usize) -> Self {
        Self { path: Vec::with_capacity(squares), shared: 0 }
    }

    pub fn len(&self) -> usize {
        self.path.len()
    }

    /// Call when the search's path has grown, or is about to shrink.
    #[inline]
    pub fn offer(&mut self, path: &[T]) {
        if path.len() > self.path.len() {
            self.path.truncate(self.shared);
            self.path.extend_from_slice(&path[self.shared..]);
            self.shared = path.len();
        }
    }

    /// Call when the search's path has shrunk to `length` squares.
    #[inline]
    pub fn retreat_to(&mut self, length: usize) {
        self.shared = self.shared.min(length);
    }

    pub fn into_path(self) -> Vec<T> {
        self.path
    }
}
