//! Flamegraphs, after Brendan Gregg, drawn by inferno.

use std::collections::{BTreeMap, HashSet};

use inferno::flamegraph::{self, FuncFrameAttrsMap, Options};
use tourlab_records::{OutFile, Profile, Records, file_stem};

use crate::ReportError;
use crate::content::hot_spots;
use crate::difference::Difference;
use crate::labels::Labels;
use crate::stacks::{Stacks, folded, parse};
use crate::text::{printable, shortened};

pub(crate) struct Flamegraph<'a> {
    /// The profile, or for a differential flamegraph that of the new side.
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
pub(crate) fn draw_all(records: &Records) -> Result<Vec<Flamegraph<'_>>, ReportError> {
    let mut taken = HashSet::new();
    let mut path_for = |name: &str| {
        let mut stem = if is_file_stem(name) { name.to_owned() } else { file_stem(name) };
        while !taken.insert(stem.clone()) {
            stem += "-again";
        }
        format!("flamegraphs/{stem}")
    };
    let with_stacks: Vec<(&Profile, Stacks)> = (records.profiles.iter())
        .map(|profile| (profile, parse(&profile.folded)))
        .filter(|(_, stacks)| !stacks.is_empty())
        .collect();
    let labels = Labels::of(with_stacks.iter().flat_map(|(_, stacks)| stacks.keys()));
    let mut graphs = Vec::new();
    for (profile, stacks) in &with_stacks {
        let path = path_for(&profile.name);
        let mut options = options_for(profile, &hot_spots::method(profile));
        options.count_name = hot_spots::unit(profile).to_owned() + "s";
        let svg = draw(options, &folded(&labelled(stacks, &labels)), &path)?;
        graphs.push(Flamegraph { profile, difference: None, svg, path, folded: folded(stacks) });
    }
    let by_name: BTreeMap<_, _> = with_stacks.iter().map(|entry| (&entry.0.name, entry)).collect();
    for old in &with_stacks {
        if let Some(new) = old.0.old_side_of.as_ref().and_then(|name| by_name.get(name)) {
            // The file of stacks keeps the whole names, and only the drawing has labels.
            let whole = Difference::between((old.0, &old.1), (new.0, &new.1), records);
            let drawn = [old, new].map(|(_, stacks)| labelled(stacks, &labels));
            let drawn = Difference::between((old.0, &drawn[0]), (new.0, &drawn[1]), records);
            let difference = Difference { folded: whole.folded, ..drawn };
            graphs.push(draw_difference(
                new.0,
                difference,
                path_for(&format!("{}-diff", new.0.name)),
            )?);
        }
    }
    Ok(graphs)
}

fn labelled(stacks: &Stacks, labels: &Labels) -> Stacks {
    stacks.iter().map(|(stack, &samples)| (labels.put_on(stack), samples)).collect()
}

/// A name made of the results of `file_stem` may be longer than one of them, and must stay as it is.
fn is_file_stem(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    (1..=200).contains(&name.len()) && !name.starts_with('-') && name.chars().all(is_plain)
}

fn draw_difference(
    profile: &Profile,
    difference: Difference,
    path: String,
) -> Result<Flamegraph<'_>, ReportError> {
    let Difference { widths, mut colours, titles, folded: both_sides, caption } = difference;
    let mut options =
        options_for(profile, "Red functions take longer than before, and blue ones less long.");
    options.palette_map = Some(&mut colours);
    options.func_frameattrs = FuncFrameAttrsMap::from_reader(titles.as_bytes()).unwrap_or_default();
    let svg = draw(options, &folded(&widths), &path)?;
    Ok(Flamegraph { profile, difference: Some(caption), svg, path, folded: both_sides })
}

fn options_for<'a>(profile: &Profile, subtitle: &str) -> Options<'a> {
    let mut options = Options::default();
    options.title = shortened(&hot_spots::title(profile), 90);
    options.subtitle = Some(printable(subtitle));
    options.deterministic = true;
    options.frame_height = 20;
    options
}

fn draw(mut options: Options, folded: &str, path: &str) -> Result<String, ReportError> {
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, folded.lines(), &mut svg)
        .map_err(|cause| ReportError::new(path, cause))?;
    Ok(String::from_utf8_lossy(&svg).into())
}
