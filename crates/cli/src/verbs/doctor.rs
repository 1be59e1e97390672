//! `tourlab doctor`.

use tourlab_lab::Result;
use tourlab_probe::doctor::{self, Finding};

use crate::own_worker::build_gap;
use crate::terminal::emit;

pub fn run() -> Result<()> {
    let mut findings = doctor::examine();
    findings.insert(0, Finding::of_build(build_gap()));
    let width = findings.iter().map(|finding| finding.topic.len()).max().unwrap_or_default();
    emit(|out| {
        for finding in &findings {
            writeln!(out, "{:<width$}  {:<8} {}", finding.topic, finding.state, finding.meaning)?;
            if let Some(fix) = &finding.fix {
                writeln!(out, "{:<width$}  {:<8} {fix}", "", "fix:")?;
            }
        }
        Ok(())
    })
}
