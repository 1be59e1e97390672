//! `summary.md`, for pasting into a pull request.

use crate::block::{Block, CodeLine, Kind, Table, Tone};
use crate::content::{caches, comparison, counters, functions, provenance, results, verdict};
use crate::run::Run;
use crate::text::printable;

/// GitHub takes 65,536 characters in a comment, so longer tables stay in the CSV files.
const MOST_ROWS: usize = 60;

pub(crate) fn summary(run: &Run) -> String {
    let records = run.records;
    let fold = |title: &str, blocks: Vec<Block>| {
        (!blocks.is_empty()).then(|| Block::Fold(title.into(), blocks))
    };
    let mut blocks = vec![Block::Heading(provenance::title(&records.info))];
    blocks.extend(provenance::warnings(&records.info));
    if let Some(compared) = &records.comparison {
        blocks.extend(verdict::blocks(records, compared));
        blocks.extend(comparison::by_solver(compared));
        blocks.extend(functions::blocks(&compared.functions));
        blocks.extend(fold("Each case", comparison::by_case(compared)));
        blocks.extend(verdict::limits(compared));
        blocks.extend(results::faults(records));
        blocks.extend(fold("Time, success and nodes", results::overview(run)));
    } else {
        blocks.extend(results::faults(records));
        blocks.extend(results::overview(run));
    }
    blocks.extend(fold(counters::title(run), counters::per_node(run)));
    blocks.extend(caches::blocks(records));
    if records.summary.is_empty() {
        for profile in &records.profiles {
            blocks.extend(crate::content::hot_spots::blocks(profile));
        }
    }
    blocks.extend(provenance::notes(&records.info));
    blocks.extend(fold("Command and machine", provenance::details(&records.info)));
    draw(&blocks)
}

pub(crate) fn draw(blocks: &[Block]) -> String {
    blocks.iter().filter_map(block).collect::<Vec<_>>().join("\n")
}

fn block(block: &Block) -> Option<String> {
    Some(match block {
        Block::Banner(_, text) => format!("> **{}**\n", escaped(text)),
        Block::Heading(text) => format!("### {}\n", escaped(text)),
        Block::Text(text) => format!("{}\n", paragraph(text)),
        Block::Note(text) => format!("<sub>{}</sub>\n", escaped(text)),
        Block::List(items) => items.iter().map(|item| format!("- {}\n", paragraph(item))).collect(),
        Block::Table(table) => grid(table),
        // No line can close the fence, since each begins with a share, a place and a bar.
        Block::Code(lines) => format!("```text\n{}\n```\n", CodeLine::aligned(lines).join("\n")),
        Block::Fold(title, inside) => {
            let is_long = |block: &_| matches!(block, Block::Table(t) if t.rows.len() > MOST_ROWS);
            if inside.iter().any(is_long) {
                return None;
            }
            let title = maud::html! { summary { (printable(title)) } }.into_string();
            format!("<details>{title}\n\n{}\n</details>\n", draw(inside))
        }
    })
}

/// Text that Markdown shows as it is. A word joiner keeps GitHub from seeing a mention, an issue
/// number or an address, which it looks for after escapes have been read.
fn escaped(text: &str) -> String {
    const JOINER: &str = "&#8288;";
    let mut out = String::new();
    for c in printable(text).trim().chars() {
        match c {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => out.extend(['\\', c]),
            '@' => out.extend(["@", JOINER]),
            '#' => out.extend(["\\#", JOINER]),
            _ => out.push(c),
        }
    }
    out.replace("://", &format!(":{JOINER}//")).replace("www.", &format!("www{JOINER}."))
}

/// Escaped text that cannot open a list or a rule either.
fn paragraph(text: &str) -> String {
    let mut text = escaped(text);
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_marker = match rest.len() == text.len() {
        true => rest.starts_with(['-', '+']),
        false => rest.starts_with(". ") || rest.starts_with(") "),
    };
    if is_marker {
        text.insert(text.len() - rest.len(), '\\');
    }
    text
}

fn grid(table: &Table) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = |kind| String::from(if kind == Kind::Figure { "--:" } else { ":--" });
    let mut out = line(table.columns.iter().map(|column| escaped(&column.title)).collect());
    out += &line(table.columns.iter().map(|column| rule(column.kind)).collect());
    for (row, cells) in table.rows.iter().enumerate() {
        let cells = cells.iter().enumerate().map(|(column, cell)| match cell.tone {
            _ if table.repeats(row, column) => String::new(),
            Tone::Good | Tone::Bad => format!("**{}**", escaped(&cell.text)),
            _ => escaped(&cell.text),
        });
        out += &line(cells.collect());
    }
    out
}
