//! Sets of a quadrant's rows or columns.

/// A bit for each line in use, counted outward from the centre so that reflections keep it.
pub type Pattern = u16;

/// Every pattern of a quadrant, grouped by its number of lines.
pub struct Patterns {
    pub side: usize,
    groups: Vec<Vec<Pattern>>,
    places: Vec<u16>,
}

impl Patterns {
    pub fn new(side: usize) -> Self {
        let mut groups = vec![Vec::new(); side + 1];
        let place = |pattern: Pattern| {
            let group = &mut groups[pattern.count_ones() as usize];
            group.push(pattern);
            group.len() as u16 - 1
        };
        let places = (0..1 << side).map(place).collect();
        Self { side, groups, places }
    }

    pub fn all(&self) -> std::ops::Range<Pattern> {
        0..1 << self.side
    }

    /// The patterns with as many lines as this one, ascending. Their complements therefore descend.
    pub fn like(&self, pattern: Pattern) -> &[Pattern] {
        &self.groups[pattern.count_ones() as usize]
    }

    /// Where a pattern stands among those like it.
    pub fn place(&self, pattern: Pattern) -> usize {
        self.places[usize::from(pattern)].into()
    }

    /// The lines left for the neighbouring quadrant.
    pub fn complement(&self, pattern: Pattern) -> Pattern {
        pattern ^ (self.all().end - 1)
    }

    /// How two quadrants split their lines, no matter which of them has which part.
    pub fn split(&self, pattern: Pattern) -> Pattern {
        pattern.min(self.complement(pattern))
    }
}
