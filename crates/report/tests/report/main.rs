//! The report's tests. All their figures are made up.

mod browser;
mod flamegraphs;
mod hostile;
mod made_up;
mod many;
mod plots;
mod tables;
mod verdicts;

use std::collections::BTreeMap;

use tourlab_records::{OutFile, Records};

/// The text of each file, by its path.
type Files = BTreeMap<String, String>;

/// Also checks that no two files share a path and that every SVG file is well formed.
fn checked(files: Vec<OutFile>) -> Files {
    let mut texts = Files::new();
    for OutFile { path, contents } in files {
        let text = String::from_utf8(contents).unwrap();
        if path.ends_with(".svg") {
            let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
            let parsed = roxmltree::Document::parse_with_options(&text, options);
            parsed.unwrap_or_else(|error| panic!("{path}: {error}"));
        }
        assert!(texts.insert(path.clone(), text).is_none(), "{path} is written twice");
    }
    texts
}

fn rendered(records: &Records) -> Files {
    checked(tourlab_report::render(records, &[]).unwrap())
}

/// Asserts that `text` has `phrase`, however it is spaced or broken into lines.
#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains(phrase), "no {phrase:?} in:\n{text}");
}
