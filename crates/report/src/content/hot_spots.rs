//! The source lines and instructions where a profile's samples fell.

use std::collections::HashMap;

use tourlab_records::{HotLine, Profile};

use crate::block::{Block, CodeLine};
use crate::gather::{distinct, grouped_by, quotient};
use crate::units::{count, percent, plural};

pub(crate) fn title(profile: &Profile) -> String {
    let side = if profile.old_side_of.is_some() { " (old side)" } else { "" };
    format!("{} on {}{side}", profile.solver, profile.case)
}

/// What a profile counts.
pub(crate) fn unit(profile: &Profile) -> &'static str {
    if profile.sampler == "callgrind" { "instruction" } else { "sample" }
}

/// How it was sampled.
pub(crate) fn method(profile: &Profile) -> String {
    let Profile { event, sampler, samples, .. } = profile;
    let mut method = match unit(profile) {
        "sample" => format!("{} of {event} by {sampler}", plural(*samples as usize, "sample")),
        _ => format!("{} {event}, simulated by {sampler}", count(*samples as f64)),
    };
    if profile.solves > 0 {
        method += &format!(", over {}", plural(profile.solves as usize, "solve"));
    }
    method
}

/// All that can be said of a profile without drawing it.
pub(crate) fn blocks(profile: &Profile) -> Vec<Block> {
    let heading = format!("{}: {}", title(profile), method(profile));
    let mut blocks = vec![Block::Heading(heading)];
    blocks.extend((!profile.note.is_empty()).then(|| Block::Note(profile.note.clone())));
    blocks.extend(super::functions::of_profile(profile));
    blocks.extend(source(profile));
    blocks.extend(instructions(profile));
    blocks
}

fn share(profile: &Profile, samples: u64) -> Option<f64> {
    quotient(Some(samples as f64), Some(profile.samples as f64))
}

/// Annotated source for each function, the hottest first. Excerpts that overlap are merged.
pub(crate) fn source(profile: &Profile) -> Vec<Block> {
    let mut heat: HashMap<(&str, u32), u64> = HashMap::new();
    for hot in &profile.hot_lines {
        let samples = heat.entry((&hot.file, hot.line)).or_default();
        *samples = samples.saturating_add(hot.samples);
    }
    let total =
        |lines: &[&HotLine]| lines.iter().fold(0, |sum, hot| hot.samples.saturating_add(sum));
    let mut passages = passages(&profile.hot_lines);
    passages.sort_by_key(|lines| std::cmp::Reverse(total(lines)));
    let blocks = passages.into_iter().flat_map(|lines| {
        let file = &lines[0].file;
        let functions = distinct(lines.iter().map(|hot| &*hot.function)).join(" and ");
        let share_of = |line| share(profile, *heat.get(&(&**file, line))?);
        let together = share(profile, total(&lines)).map(percent).unwrap_or_default();
        let title = format!("{together} on these lines of {functions}, in {file}");
        [Block::Text(title), Block::Code(listing(&lines, share_of))]
    });
    blocks.collect()
}

/// The lines of each function. A closure lies among those of its parent, and no hot line may show
/// twice, so functions that would show each other's lines go together.
fn passages(hot_lines: &[HotLine]) -> Vec<Vec<&HotLine>> {
    let shows = |hot: &HotLine, other: &HotLine| {
        let place = other.line.checked_sub(hot.excerpt_from);
        let is_in_excerpt = place.is_some_and(|place| (place as usize) < hot.excerpt.len());
        hot.file == other.file && (hot.line == other.line || is_in_excerpt)
    };
    let mut passages: Vec<Vec<&HotLine>> = Vec::new();
    for (_, lines) in grouped_by(hot_lines, |hot| (&hot.file, &hot.function)) {
        let touches = |passage: &mut Vec<&HotLine>| {
            passage.iter().any(|&a| lines.iter().any(|&b| shows(a, b) || shows(b, a)))
        };
        let mut merged: Vec<_> = passages.extract_if(.., touches).flatten().collect();
        merged.extend(lines);
        passages.push(merged);
    }
    passages
}

fn listing(lines: &[&HotLine], share_of: impl Fn(u32) -> Option<f64>) -> Vec<CodeLine> {
    let mut source = std::collections::BTreeMap::new();
    for hot in lines {
        source.entry(hot.line).or_insert("(source not at hand)");
        source.extend((hot.excerpt_from..=u32::MAX).zip(hot.excerpt.iter().map(String::as_str)));
    }
    let indent = |text: &&str| text.len() - text.trim_start_matches(' ').len();
    let margin = source.values().filter(|text| !text.trim().is_empty()).map(indent).min();
    let mut listing = Vec::new();
    let mut previous = None;
    for (number, text) in source {
        if previous.replace(number).is_some_and(|previous| previous + 1 < number) {
            listing.push(CodeLine { share: None, place: "…".into(), text: String::new() });
        }
        let text = text.get(margin.unwrap_or(0)..).unwrap_or_default().replace('\t', "    ");
        listing.push(CodeLine { share: share_of(number), place: number.to_string(), text });
    }
    listing
}

/// The hot instructions in address order, if they were asked for.
pub(crate) fn instructions(profile: &Profile) -> Vec<Block> {
    let lines = profile.hot_instructions.iter().map(|hot| {
        let location = hot.location.rsplit('/').next().unwrap_or_default();
        CodeLine {
            share: share(profile, hot.samples).filter(|_| hot.samples > 0),
            place: format!("{:x}", hot.address),
            text: format!("{:<48} {location}", hot.text),
        }
    });
    match profile.hot_instructions.is_empty() {
        true => Vec::new(),
        false => vec![Block::Heading("Hot instructions".into()), Block::Code(lines.collect())],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closure_is_listed_with_its_parent() {
        let hot = |function: &str, line, samples| HotLine {
            file: "mine.rs".into(),
            line,
            function: function.into(),
            samples,
            excerpt_from: line - 2,
            excerpt: vec![String::new(); 5],
        };
        let hot_lines = vec![hot("closure", 12, 50), hot("far", 40, 30), hot("solve", 10, 20)];
        let blocks = source(&Profile { samples: 100, hot_lines, ..Profile::default() });
        let titles = blocks.iter().filter_map(|block| match block {
            Block::Text(title) => title.strip_suffix(", in mine.rs"),
            _ => None,
        });
        assert_eq!(
            Vec::from_iter(titles),
            ["70% on these lines of closure and solve", "30% on these lines of far"]
        );
    }
}
