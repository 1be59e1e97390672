//! Reports as text for a terminal, within 110 columns where the figures allow.

use anstyle::{AnsiColor, Style};
use comfy_table::{
    CellAlignment, Color, ColumnConstraint, ContentArrangement, TableComponent, Width,
};
use tourlab_records::{Profile, Records};

use crate::block::{Block, CodeLine, Kind, Table, Tone};
use crate::content::{self, caches, counters, hot_spots, provenance, results, verdict};
use crate::run::Run;
use crate::text::printable;

const WIDTH: u16 = 110;
/// A table grows past that width rather than break a word of up to this many letters.
const LONGEST_WHOLE_WORD: usize = 14;

/// The results and counters of a run, and its faults.
pub fn summary(records: &Records, colour: bool) -> String {
    let run = Run::new(records);
    let mut blocks = provenance::warnings(&records.info);
    blocks.extend(results::overview(&run));
    blocks.extend(counters::section(&run));
    blocks.extend(caches::blocks(records));
    blocks.extend(results::faults(records));
    blocks.extend(records.info.notes.iter().cloned().map(Block::Text));
    draw(&blocks, colour)
}

/// The figures behind a verdict, the changed solvers first. Empty if the run compared nothing.
pub fn comparison(records: &Records, colour: bool) -> String {
    let Some(comparison) = &records.comparison else { return String::new() };
    let mut blocks = verdict::sides(comparison);
    blocks.extend(content::comparison::by_solver(comparison));
    blocks.extend(content::comparison::by_case(comparison));
    blocks.extend(content::functions::blocks(&comparison.functions));
    blocks.extend(verdict::limits(comparison));
    draw(&blocks, colour)
}

/// The reasons for the verdict of a comparison, and then the verdict as the last line.
pub fn verdict(records: &Records, colour: bool) -> String {
    let Some(comparison) = &records.comparison else { return String::new() };
    let mut blocks = provenance::warnings(&records.info);
    blocks.extend(verdict::reasons(comparison));
    blocks.push(verdict::banner(records, comparison));
    draw(&blocks, colour)
}

/// The functions and hottest source lines of a profile, and its hot instructions if it has them.
pub fn profile(profile: &Profile, colour: bool) -> String {
    draw(&hot_spots::blocks(profile), colour)
}

/// Several runs: hosts side by side, and the history of each host. One run gives its summary.
pub fn many(runs: &[(String, Records)], colour: bool) -> String {
    if let [(_, records)] = runs {
        return summary(records, colour);
    }
    let runs = crate::many::labelled(runs);
    draw(&content::many::overview(&runs, &crate::many::grids(&runs)), colour)
}

pub(crate) fn draw(blocks: &[Block], colour: bool) -> String {
    let paint = |style: Style, text: &str| -> String {
        let style = if colour { style } else { Style::new() };
        text.lines().map(|line| format!("{style}{line}{style:#}\n")).collect()
    };
    let mut out = String::new();
    let mut after_heading = false;
    for block in blocks {
        let text = match block {
            Block::Banner(tone, text) => paint(style(*tone).bold(), &wrapped(text, "")),
            Block::Heading(text) => paint(Style::new().bold(), &wrapped(text, "")),
            Block::Text(text) => wrapped(text, ""),
            Block::Note(text) => paint(style(Tone::Quiet), &wrapped(text, "")),
            Block::List(items) => items.iter().map(|item| wrapped(item, "  - ")).collect(),
            Block::Table(table) => grid(table, colour),
            Block::Code(lines) => (CodeLine::aligned(lines).iter().zip(lines))
                .map(|(text, line)| {
                    let hot = line.share.is_some();
                    paint(if hot { Style::new().bold() } else { style(Tone::Quiet) }, text)
                })
                .collect(),
            Block::Fold(..) => continue,
        };
        let follows_on = matches!(block, Block::Note(_) | Block::List(_) | Block::Code(_));
        if !(out.is_empty() || follows_on || after_heading) {
            out.push('\n');
        }
        after_heading = matches!(block, Block::Heading(_));
        out += &text;
    }
    out
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Quiet => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Bad => AnsiColor::Red.on_default(),
    }
}

/// The text broken between words, with later lines indented under the first.
fn wrapped(text: &str, bullet: &str) -> String {
    let options = textwrap::Options::new(WIDTH.into())
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let indent = " ".repeat(bullet.len());
    let options = options.initial_indent(bullet).subsequent_indent(&indent);
    textwrap::fill(&printable(text), options) + "\n"
}

fn grid(table: &Table, colour: bool) -> String {
    let mut grid = comfy_table::Table::new();
    grid.load_preset(comfy_table::presets::NOTHING)
        .set_style(TableComponent::HeaderLines, '─')
        .remove_style(TableComponent::LeftBorder)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH)
        .force_no_tty();
    if colour {
        grid.enforce_styling();
    }
    let title = |title: &str| title.lines().map(printable).collect::<Vec<_>>().join("\n");
    grid.set_header(table.columns.iter().map(|column| title(&column.title)));
    for (row, cells) in table.rows.iter().enumerate() {
        grid.add_row(cells.iter().enumerate().map(|(column, cell)| {
            let text = if table.repeats(row, column) { "" } else { &cell.text };
            let drawn = comfy_table::Cell::new(printable(text));
            match cell.tone {
                Tone::Plain => drawn,
                Tone::Quiet => drawn.add_attribute(comfy_table::Attribute::Dim),
                Tone::Good => drawn.fg(Color::DarkGreen),
                Tone::Warning => drawn.fg(Color::DarkYellow),
                Tone::Bad => drawn.fg(Color::DarkRed),
            }
        }));
    }
    for (place, (drawn, column)) in grid.column_iter_mut().zip(&table.columns).enumerate() {
        let padding = if place == 0 { 0 } else { 2 };
        drawn.set_padding((padding, 0));
        if column.kind == Kind::Figure {
            drawn.set_cell_alignment(CellAlignment::Right);
            drawn.set_constraint(ColumnConstraint::ContentWidth);
        } else {
            let least = padding + longest_word(table, place).min(LONGEST_WHOLE_WORD) as u16;
            drawn.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(least)));
        }
    }
    grid.trim_fmt() + "\n"
}

fn longest_word(table: &Table, column: usize) -> usize {
    let cells = table.rows.iter().map(|cells| &*cells[column].text);
    let words = cells.chain([&*table.columns[column].title]).flat_map(str::split_whitespace);
    words.map(|word| word.chars().count()).max().unwrap_or(0)
}
