//! The page in a real browser, at the width of a phone.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};
use tourlab_records::Verdict;

use crate::made_up::{compared, on_host};
use crate::{checked, rendered};

/// Loads `page` in the frame of `phone.html`, and returns what that found.
fn probe(page: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let page = page.replace('&', "&amp;").replace('"', "&quot;");
    let harness = folder.path().join("phone.html");
    fs::write(&harness, include_str!("phone.html").replace("PAGE", &page)).unwrap();
    let is_root = fs::metadata(&harness).unwrap().uid() == 0;
    let output = Command::new("chromium")
        .args(["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(format!("file://{}", harness.display()))
        .output()
        .expect("chromium should be on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let found = dom.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>"));
    let found = found.and_then(|(found, _)| serde_json::from_str(found).ok());
    found.unwrap_or_else(|| panic!("no findings: {}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
#[ignore = "needs chromium"]
fn a_page_of_250_boards_fits_a_phone_and_its_flamegraphs_zoom_and_search() {
    let mut records = compared(250, Verdict::Slower, 1.05);
    records.info.description = "unbroken".repeat(40);
    let found = probe(&rendered(&records)["index.html"]);
    // The first flamegraph is the differential one, where each stack is as wide as its greater side.
    let expected = json!({
        "overflow": 0,
        "fetched": 0,
        "widths": [32, 100, 32],
        "siblingHidden": true,
        "matches": 2,
        "matched": "73.5% of the width matches",
        "filtered": 1,
    });
    assert_eq!(found, expected);
}

#[test]
#[ignore = "needs chromium"]
fn a_page_of_several_hosts_fits_a_phone() {
    let runs = [on_host("one", 1, 1.0), on_host("one", 2, 0.8), on_host("two", 1, 2.0)];
    let files = checked(tourlab_report::render_many(&runs).unwrap());
    assert_eq!(probe(&files["index.html"]), json!({ "overflow": 0, "fetched": 0 }));
}
