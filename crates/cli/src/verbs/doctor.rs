//! `tourlab doctor`.

use tourlab_lab::Result;
use tourlab_lab::project::cross_tools;
use tourlab_probe::doctor::{self, Finding};
use tourlab_probe::emulation;

use crate::own_worker::build_gap;
use crate::terminal::emit;

pub fn run() -> Result<()> {
    let mut findings = doctor::examine();
    findings.insert(0, Finding::of_build(build_gap()));
    if std::env::consts::ARCH != emulation::ARCHITECTURE {
        let outcome = cross_tools()
            .map(|_| "ARM64 code can be built, and simulated under qemu-user".to_owned());
        let after_instruments =
            findings.iter().rposition(|it| it.topic == "disassembler").map_or(0, |at| at + 1);
        let finding =
            Finding::of_instrument("ARM64 target", outcome, "--target aarch64 cannot be used");
        findings.insert(after_instruments, finding);
    }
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
