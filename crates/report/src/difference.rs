//! What a differential flamegraph shows.
//!
//! A frame takes its colour from the change in its function's time per solve, callees included, as
//! the table of functions does. Colouring by a frame's own samples would mislead: when an edit
//! inlines a callee, the function gains samples of its own even as it becomes faster.

use std::collections::BTreeSet;

use inferno::flamegraph::color::{Color, PaletteMap};
use tourlab_records::{FunctionRow, Profile, Records};

use crate::gather::finite;
use crate::stacks::{Stacks, folded};
use crate::units::{duration, percent};

const UNCHANGED: Color = Color { r: 226, g: 226, b: 226 };

pub(crate) struct Difference {
    /// For each stack, the greater of its two sides, so that what was removed has a width too.
    pub widths: Stacks,
    pub colours: PaletteMap,
    /// The text that each function shows when it is pointed at, in inferno's format.
    pub titles: String,
    /// Lines of `stack old new`, both in samples of the new side.
    pub folded: String,
    pub caption: String,
}

impl Difference {
    pub fn between(old: (&Profile, &Stacks), new: (&Profile, &Stacks), records: &Records) -> Self {
        let total = |stacks: &Stacks| stacks.values().sum::<u64>() as f64;
        let rows = records.comparison.iter().flat_map(|comparison| &comparison.rows);
        let row =
            rows.into_iter().find(|row| (&row.case, &row.solver) == (&new.0.case, &new.0.solver));
        let times_ns = row.and_then(|row| finite(row.old_time_ns).zip(finite(row.new_time_ns)));
        // A run of format 1 may hold no times. Only their ratio is needed.
        let per_solve =
            |(profile, stacks): (&Profile, &Stacks)| total(stacks) / profile.solves.max(1) as f64;
        let (old_time, new_time) = times_ns
            .or(row.and_then(|row| finite(row.ratio)).map(|ratio| (1.0, ratio)))
            .filter(|&(old, new)| old > 0.0 && new > 0.0)
            .unwrap_or((per_solve(old), per_solve(new)));

        let sample_time = |(profile, stacks): (&Profile, &Stacks), time: f64| {
            time * profile.coverage.unwrap_or(1.0) / total(stacks)
        };
        let scale = sample_time(old, old_time) / sample_time(new, new_time);
        let (mut widths, mut both_sides) = (Stacks::new(), String::new());
        for stack in BTreeSet::from_iter(old.1.keys().chain(new.1.keys())) {
            let was =
                (old.1.get(stack).map_or(0.0, |&samples| samples as f64) * scale).round() as u32;
            let is = new.1.get(stack).copied().unwrap_or(0);
            widths.insert(stack.clone(), is.max(was.into()));
            both_sides += &format!("{stack} {was} {is}\n");
        }

        // The names must be those that are drawn, which have been cleaned.
        let [old, new] = [old, new].map(|(profile, stacks)| Profile {
            folded: folded(stacks),
            coverage: profile.coverage,
            ..Profile::default()
        });
        let functions = FunctionRow::between((&old, old_time), (&new, new_time));
        let (mut colours, mut titles) =
            (PaletteMap::default(), "\ttitle=all (both sides)\n".to_owned());
        colours.insert("", UNCHANGED);
        for name in BTreeSet::from_iter(widths.keys().flat_map(|stack| stack.split(';'))) {
            let function = functions.iter().find(|row| row.function == name);
            colours.insert(name, function.map_or(UNCHANGED, |row| colour_of(row, &functions)));
            let figures = match function {
                None => "too few samples".to_owned(),
                Some(row) if times_ns.is_some() => describe(row, duration),
                Some(row) => describe(row, |time| percent(time / old_time.max(new_time))),
            };
            titles += &format!("{name}\ttitle={name} ({figures})\n");
        }
        let caption = "A red function takes longer per solve than before, callees included, and a blue one \
                       less long. A grey one differs by no more than sampling could explain. Each stack is \
                       as wide as on the side where it took longer, so what was removed shows too.";
        Self { widths, colours, titles, folded: both_sides, caption: caption.to_owned() }
    }
}

fn describe(row: &FunctionRow, unit: impl Fn(f64) -> String) -> String {
    let remark = match (row.changed, row.old_ns, row.new_ns) {
        (false, ..) => ", within the noise",
        (true, 0.0, _) => ", new",
        (true, _, 0.0) => ", removed",
        _ => "",
    };
    format!("{} → {}{remark}", unit(row.old_ns), unit(row.new_ns))
}

/// The deeper the colour, the more of the largest change it is. The palest can still be told from grey.
fn colour_of(row: &FunctionRow, all: &[FunctionRow]) -> Color {
    if !row.changed {
        return UNCHANGED;
    }
    let size = |row: &FunctionRow| (row.new_ns - row.old_ns).abs();
    let largest = all.iter().filter(|row| row.changed).map(size).fold(0.0, f64::max);
    let pale = (205.0 - 105.0 * size(row) / largest) as u8;
    if row.new_ns > row.old_ns {
        Color { r: 255, g: pale, b: pale }
    } else {
        Color { r: pale, g: pale + 30, b: 255 }
    }
}
