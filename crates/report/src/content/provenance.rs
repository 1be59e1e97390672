//! Where the figures came from, and what must be known before trusting them.

use tourlab_records::history::HistoryCommit;
use tourlab_records::{BuildInfo, Host, RunInfo};

use crate::block::{Block, Cell, Table, Tone, words};
use crate::gather::distinct;
use crate::text::some_of;
use crate::units::{bytes, count, duration, plural};

/// Whether the run is incomplete or emulated, or has refuted a label.
pub(crate) fn cautions(info: &RunInfo) -> impl Iterator<Item = String> {
    let incomplete = "Incomplete: this run was cut short, and only its finished rows are shown.";
    let emulated = info.host.emulator.as_ref().map(|emulator| {
        format!("Emulated: this ran under {emulator}. Its times say nothing of real hardware.")
    });
    let refuted = info.refuted.first().map(|first| match info.refuted.len() {
        1 => format!("Wrong label: {first}"),
        labels => format!("{labels} wrong labels, which the notes list: {first}"),
    });
    info.incomplete.then(|| incomplete.to_owned()).into_iter().chain(emulated).chain(refuted)
}

/// What goes above everything else.
pub(crate) fn warnings(info: &RunInfo) -> Vec<Block> {
    cautions(info).map(|text| Block::Banner(Tone::Warning, text)).collect()
}

pub(crate) fn host_name(host: &Host) -> &str {
    if host.hostname.is_empty() { &host.cpu } else { &host.hostname }
}

pub(crate) fn notes(info: &RunInfo) -> impl Iterator<Item = Block> {
    info.notes.iter().cloned().map(Block::Note)
}

/// The parts that are known, between commas.
fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn commit(build: &BuildInfo) -> String {
    let Some(commit) = &build.commit else { return String::new() };
    let edits = if build.dirty == Some(true) { " + edits" } else { "" };
    format!("{}{edits}", String::from_iter(commit.chars().take(10)))
}

pub(crate) fn commit_and_subject(commit: &HistoryCommit) -> String {
    const LONGEST_SUBJECT: usize = 60;
    commit_and_start_of_subject(commit, LONGEST_SUBJECT)
}

pub(crate) fn commit_and_start_of_subject(commit: &HistoryCommit, characters: usize) -> String {
    let mut subject = String::from_iter(commit.subject.chars().take(characters));
    if subject.len() < commit.subject.len() {
        subject.push('…');
    }
    format!("{} {subject}", String::from_iter(commit.id.chars().take(7)))
}

pub(crate) fn machine(host: &Host) -> String {
    joined([
        host.cpu.clone(),
        if host.cores > 0 { plural(host.cores, "core") } else { String::new() },
        host.architecture.clone(),
        host.virtualisation.clone().unwrap_or_default(),
        host.emulator.iter().map(|name| format!("emulated by {name}")).collect(),
    ])
}

/// The commit, machine and date on one line.
pub(crate) fn byline(info: &RunInfo) -> String {
    let parts = [commit(&info.build), machine(&info.host), info.started.clone()];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// The command line, quoted so that it can be pasted into a shell.
fn command(info: &RunInfo) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=:,./+@%".contains(c);
    let quoted = |word: &String| match !word.is_empty() && word.chars().all(is_plain) {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    info.command.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn budgets(info: &RunInfo) -> String {
    let budgets = distinct(info.cases.iter().map(|case| {
        let nodes = case.max_nodes.map(|nodes| format!("{} nodes", count(nodes as f64)));
        let limits: Vec<_> =
            nodes.into_iter().chain(case.timeout_ms.map(|ms| duration(ms * 1e6))).collect();
        if limits.is_empty() { "none".into() } else { limits.join(" or ") }
    }));
    some_of(&budgets.iter().map(String::as_str).collect::<Vec<_>>(), 4)
}

/// The command, code and machine in full.
pub(crate) fn details(info: &RunInfo) -> Vec<Block> {
    let seeds: Vec<String> = info.seeds.iter().map(u64::to_string).collect();
    let caches = info.host.caches.iter();
    let facts = [
        ("Command", command(info)),
        ("Suite", info.suite.clone()),
        ("Budget of a run", budgets(info)),
        ("Seeds", some_of(&seeds.iter().map(String::as_str).collect::<Vec<_>>(), 12)),
        ("Started", info.started.clone()),
        ("Commit", commit(&info.build)),
        ("Compiler", info.build.compiler.clone()),
        ("Flags", info.build.flags.join(" ")),
        ("Host", info.host.hostname.clone()),
        ("Machine", machine(&info.host)),
        ("Caches", joined(caches.map(|cache| format!("{} {}", cache.name, bytes(cache.bytes))))),
        ("Kernel", info.host.kernel.clone()),
        ("tourlab", info.tourlab.clone()),
    ];
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    let row = |(name, value)| vec![words("", Cell::new(name)), words("", Cell::new(value))];
    Table::new(known.map(row)).block().into_iter().collect()
}

pub(crate) fn title(info: &RunInfo) -> String {
    if info.suite.is_empty() { "tourlab".into() } else { format!("tourlab: {}", info.suite) }
}
