//! The report of a set of studies: each claim, its figures and its verdict.

use tourlab_records::OutFile;
use tourlab_records::studies::{FigureRow, Finding, Studies, StudyResult, Unit};

use crate::block::{Block, Cell, Table, Tone, figure, words};
use crate::content::provenance;
use crate::palette::Palette;
use crate::units::{bytes, count, duration, percent, three_digits};
use crate::{documents, markdown, page, terminal};

const TITLE: &str = "tourlab: studies";

/// `index.html` and `summary.md`.
pub fn render(studies: &Studies) -> Vec<OutFile> {
    let (lead, each) = (lead(studies), each(studies));
    let details = provenance::details(&studies.info);
    let sections = [("Each study", &*each, &[][..]), ("Command and machine", &*details, &[][..])];
    let byline = [provenance::byline(&studies.info)];
    let page = page::of_sections(TITLE, &byline, &lead, &sections, &Palette::new(&[]));
    let details = Block::Fold("Command and machine".into(), details);
    let summary = [vec![Block::Heading(TITLE.into())], lead, each, vec![details]].concat();
    documents(page, markdown::draw(&summary))
}

/// Each study and then, if there are several, their verdicts, for a terminal.
pub fn text(studies: &Studies, colour: bool) -> String {
    let mut blocks = each(studies);
    blocks.extend(lead(studies));
    terminal::draw(&blocks, colour)
}

fn lead(studies: &Studies) -> Vec<Block> {
    let mut blocks = provenance::warnings(&studies.info);
    let faults = studies.studies.iter().flat_map(|study| &study.faults);
    blocks
        .extend(faults.map(|fault| Block::Banner(Tone::Bad, format!("A solver failed: {fault}"))));
    let row = |study: &StudyResult| {
        vec![
            words("Study", Cell::new(&study.name)),
            words("Claim", Cell::new(&study.claim)),
            words("Verdict", verdict(Some(study.verdict))),
        ]
    };
    if studies.studies.len() > 1 {
        blocks.extend(Table::new(studies.studies.iter().map(row)).block());
    }
    blocks.push(Block::Note(format!(
        "Intervals are at {}; of under ten samples, they are the whole range. A figure with nothing \
         claimed is context, and has no say in a verdict.",
        percent(studies.confidence)
    )));
    blocks.extend(provenance::notes(&studies.info));
    blocks
}

fn each(studies: &Studies) -> Vec<Block> {
    studies.studies.iter().flat_map(one).collect()
}

fn one(study: &StudyResult) -> Vec<Block> {
    let row = |row: &FigureRow| {
        vec![
            words("Figure", Cell::new(&row.figure)),
            figure("Claimed", Cell::new(&row.claimed)),
            figure("Measured", measured(row)),
            figure("Interval", interval(row)),
            figure("Samples", Cell::figure(Some(row.samples as f64).filter(|&n| n > 0.0), count)),
            words("Verdict", verdict(row.verdict)),
        ]
    };
    let mut blocks = vec![
        Block::Heading(format!("{}: {}", study.name, study.verdict)),
        Block::Text(format!("Claim: {}. {}", study.claim.trim_end_matches('.'), study.method)),
    ];
    blocks.extend(Table::new(study.figures.iter().map(row)).block());
    let notes: Vec<_> = study.figures.iter().filter_map(note).collect();
    blocks.extend((!notes.is_empty()).then_some(Block::List(notes)));
    blocks
}

fn verdict(finding: Option<Finding>) -> Cell {
    let Some(finding) = finding else { return Cell::default() };
    Cell::new(finding.to_string()).toned(match finding {
        Finding::Holds => Tone::Good,
        Finding::OtherSize => Tone::Warning,
        Finding::Unmeasurable => Tone::Quiet,
        Finding::Refuted => Tone::Bad,
    })
}

fn measured(row: &FigureRow) -> Cell {
    let shown = |value| in_unit(value, row.unit);
    let text = match (row.value, row.low, row.high) {
        (Some(value), ..) => shown(value),
        (None, Some(_), Some(_)) => "only bounded".to_owned(),
        (None, Some(low), None) => format!("at least {}", shown(low)),
        (None, None, Some(high)) => format!("at most {}", shown(high)),
        (None, None, None) => return Cell::absent(),
    };
    Cell::new(if row.simulated { format!("{text} (simulated)") } else { text })
}

fn interval(row: &FigureRow) -> Cell {
    let shown = |value| in_unit(value, row.unit);
    match (row.low, row.high) {
        (Some(low), Some(high)) if low < high => {
            Cell::new(format!("{} to {}", shown(low), shown(high)))
        }
        (Some(low), None) if row.value.is_some() => Cell::new(format!("from {}", shown(low))),
        (None, Some(high)) if row.value.is_some() => Cell::new(format!("up to {}", shown(high))),
        _ => Cell::absent(),
    }
}

/// The two sides' own figures, and what else there is to say.
fn note(row: &FigureRow) -> Option<String> {
    let sides = row.baseline_value.zip(row.variant_value).map(|(baseline, variant)| {
        let [from, to] = [baseline, variant].map(|value| in_unit(value, row.metric_unit));
        format!("{from} for {}, and {to} for {}", row.baseline, row.variant)
    });
    let parts: Vec<_> =
        sides.into_iter().chain(Some(row.note.clone()).filter(|note| !note.is_empty())).collect();
    (!parts.is_empty())
        .then(|| format!("{}: {}.", row.figure, parts.join("; ").trim_end_matches('.')))
}

fn in_unit(value: f64, unit: Unit) -> String {
    match unit {
        Unit::Number => count(value),
        Unit::Ratio if (0.9..1.1).contains(&value) => format!("{value:.3}x"),
        Unit::Ratio => format!("{}x", three_digits(value)),
        Unit::Share => percent(value),
        Unit::Nanoseconds => duration(value),
        Unit::Bytes => {
            format!("{}{}", if value < 0.0 { "-" } else { "" }, bytes(value.abs().round() as u64))
        }
    }
}
