//! `tourlab doctor`.

use tourlab_lab::Result;
use tourlab_probe::doctor;

use crate::terminal::emit;

pub fn run() -> Result<()> {
    let findings = doctor::examine();
    let width = findings.iter().map(|finding| finding.topic.len()).max().unwrap_or_default();
    emit(|out| {
        for finding in &findings {
            writeln!(
                out,
                "{:<width$}  {:<8} {}",
                finding.topic,
                finding.state.to_string(),
                finding.meaning
            )?;
            if let Some(fix) = &finding.fix {
                writeln!(out, "{:<width$}  {:<8} {fix}", "", "fix:")?;
            }
        }
        Ok(())
    })
}
