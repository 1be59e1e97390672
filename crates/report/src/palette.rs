//! One colour for each solver, from the colour-blind-safe sets of Okabe and Ito and of Paul Tol.

use std::collections::HashMap;

/// Red, green and blue, as `0xRRGGBB`.
pub(crate) type Colour = u32;

/// These keep their colours in every report.
const BUILT_IN: [(&str, Colour); 9] = [
    ("naive", 0x555555),
    ("bitmask", 0x0072b2),
    ("warnsdorff", 0xe69f00),
    ("hybrid", 0x009e73),
    ("atomic", 0xcc79a7),
    ("exact", 0xd55e00),
    ("symmetric", 0x56b4e9),
    ("simd", 0x882255),
    ("join", 0x999933),
];
const SPARE: Colour = 0x332288;

/// The colours of one report's solvers.
pub(crate) struct Palette {
    colours: HashMap<String, Colour>,
    places: HashMap<String, usize>,
}

impl Palette {
    /// Other solvers take the colours that no built-in one is using, and then go round again.
    pub fn new(solvers: &[&str]) -> Self {
        let (used, unused): (Vec<_>, Vec<_>) =
            BUILT_IN.into_iter().partition(|(name, _)| solvers.contains(name));
        // Grey comes last, since it reads as a baseline.
        let (grey, bright): (Vec<_>, Vec<_>) = unused.iter().partition(|entry| entry.0 == "naive");
        let free = bright.into_iter().chain(grey).map(|&(_, colour)| colour);
        let others = solvers.iter().filter(|name| used.iter().all(|entry| entry.0 != **name));
        let others = others.copied().zip([SPARE].into_iter().chain(free).cycle());
        let colours = others.chain(used.clone()).map(|(name, colour)| (name.into(), colour));
        let places = solvers.iter().enumerate().map(|(place, &name)| (name.into(), place));
        Self { colours: colours.collect(), places: places.collect() }
    }

    /// Where the solver comes in the suite's order.
    pub fn place(&self, solver: &str) -> usize {
        self.places.get(solver).copied().unwrap_or(self.places.len())
    }

    pub fn colour(&self, solver: &str) -> Colour {
        self.colours.get(solver).copied().unwrap_or(SPARE)
    }
}
