//! Flamegraphs, after Brendan Gregg, drawn by inferno.

use std::collections::{BTreeMap, HashSet};

use inferno::flamegraph::{self, Options};
use tourlab_records::{OutFile, Profile, file_stem};

use crate::ReportError;
use crate::content::hot_spots;
use crate::text::{printable, shortened};

/// The samples of each stack.
type Stacks = BTreeMap<String, u64>;

pub(crate) struct Flamegraph<'a> {
    /// The profile that gives the frames their widths.
    pub profile: &'a Profile,
    /// For a differential flamegraph, what its colours mean.
    pub difference: Option<String>,
    pub svg: String,
    pub path: String,
    folded: String,
}

impl Flamegraph<'_> {
    pub fn files(&self) -> [OutFile; 2] {
        [("svg", &self.svg), ("folded", &self.folded)]
            .map(|(ending, text)| OutFile::new(format!("{}.{ending}", self.path), &**text))
    }
}

/// A flamegraph for each profile with stacks, and a differential one for each pair.
pub(crate) fn draw_all(profiles: &[Profile]) -> Result<Vec<Flamegraph<'_>>, ReportError> {
    let mut taken = HashSet::new();
    let mut path_for = |name: &str| {
        let mut stem = if is_file_stem(name) { name.to_owned() } else { file_stem(name) };
        while !taken.insert(stem.clone()) {
            stem += "-again";
        }
        format!("flamegraphs/{stem}")
    };
    let with_stacks: Vec<(&Profile, Stacks)> = (profiles.iter())
        .map(|profile| (profile, parse(&profile.folded)))
        .filter(|(_, stacks)| !stacks.is_empty())
        .collect();
    let mut graphs = Vec::new();
    for (profile, stacks) in &with_stacks {
        let folded = stacks.iter().map(|(stack, samples)| format!("{stack} {samples}\n")).collect();
        graphs.push(draw(profile, path_for(&profile.name), folded, None)?);
    }
    let by_name: BTreeMap<_, _> = with_stacks.iter().map(|entry| (&entry.0.name, entry)).collect();
    for old in &with_stacks {
        if let Some(new) = old.0.old_side_of.as_ref().and_then(|name| by_name.get(name)) {
            let (folded, meaning) = difference(old, new);
            graphs.push(draw(
                new.0,
                path_for(&format!("{}-diff", new.0.name)),
                folded,
                Some(meaning),
            )?);
        }
    }
    Ok(graphs)
}

/// A name made of the results of `file_stem` may be longer than one of them, and must stay as it is.
fn is_file_stem(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    (1..=200).contains(&name.len()) && !name.starts_with('-') && name.chars().all(is_plain)
}

fn parse(folded: &str) -> Stacks {
    let mut stacks = Stacks::new();
    for (stack, samples) in folded.lines().filter_map(|line| line.trim().rsplit_once(' ')) {
        let Ok(samples @ 1..) = samples.parse::<u32>() else { continue };
        let mut stack = printable(stack).trim().to_owned();
        // inferno would read a name's last word as a second count, and `# ` as a comment.
        let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
        if let Some(space) = stack.rfind(' ').filter(|&space| is_number(&stack[space + 1..])) {
            stack.replace_range(space..=space, "_");
        }
        if stack.starts_with('#') {
            stack.insert(0, '_');
        }
        if !stack.is_empty() {
            *stacks.entry(stack).or_default() += u64::from(samples);
        }
    }
    stacks
}

/// Lines of `stack old new`, with the old side scaled to the work of the new, and their meaning.
fn difference(old: &(&Profile, Stacks), new: &(&Profile, Stacks)) -> (String, String) {
    let total = |stacks: &Stacks| stacks.values().sum::<u64>() as f64;
    let (scale, basis) = match (old.0.solves, new.0.solves) {
        (0, _) | (_, 0) => (total(&new.1) / total(&old.1), "as a share of each side's total"),
        (old, new) => (new as f64 / old as f64, "for the same number of solves"),
    };
    let mut both: BTreeMap<&str, (u32, u64)> = BTreeMap::new();
    for (stack, &samples) in &old.1 {
        both.entry(stack).or_default().0 = (samples as f64 * scale).round() as u32;
    }
    for (stack, &samples) in &new.1 {
        both.entry(stack).or_default().1 = samples;
    }
    let share = |samples: u64| crate::units::percent(samples as f64 / total(&new.1));
    let largest = both.values().map(|&(old, new)| new.abs_diff(old.into())).max().unwrap_or(0);
    let gone: u64 = both.values().filter(|pair| pair.1 == 0).map(|pair| u64::from(pair.0)).sum();
    let mut meaning = format!(
        "Widths are the new side. A red frame has more samples of its own than before and a blue \
         one fewer, {basis}. The largest change is {} of the new side's samples.",
        share(largest)
    );
    if gone > 0 {
        meaning += &format!(" Stacks found only on the old side ({}) have no width.", share(gone));
    }
    (both.iter().map(|(stack, (old, new))| format!("{stack} {old} {new}\n")).collect(), meaning)
}

fn draw(
    profile: &Profile,
    path: String,
    folded: String,
    difference: Option<String>,
) -> Result<Flamegraph<'_>, ReportError> {
    let mut options = Options::default();
    options.title = shortened(&hot_spots::title(profile), 90);
    options.subtitle = Some(match &difference {
        Some(meaning) => meaning.split_inclusive(". ").take(2).collect::<String>().trim().into(),
        None => printable(&hot_spots::method(profile)),
    });
    options.deterministic = true;
    options.frame_height = 20;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, folded.lines(), &mut svg)
        .map_err(|cause| ReportError::new(&path, cause))?;
    Ok(Flamegraph { profile, difference, svg: String::from_utf8_lossy(&svg).into(), path, folded })
}
