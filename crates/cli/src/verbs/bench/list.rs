//! `tourlab bench --list`.

use tourlab_lab::gate::Contest;
use tourlab_lab::{Contender, Result, Suite};

use crate::terminal::{emit, harmless};

/// A line for each case and solver, in columns. In a comparison, it says what the gate would do.
pub fn print(suite: &Suite, roster: &[Contender], contest: Option<&Contest>) -> Result<()> {
    let mut lines = Vec::new();
    for case in &suite.cases {
        let spared = contest.map(|contest| contest.spared_on(case)).unwrap_or_default();
        for solver in roster.iter().filter(|solver| solver.runs(case)) {
            let what = match contest {
                _ if solver.refuses(case) => "unsupported",
                _ if spared.contains(&solver.choice.label) => "identical",
                Some(contest) if contest.will_run(solver.label(), case) => "compared",
                _ => "measured",
            };
            lines.push((harmless(&case.id), harmless(solver.label()), what));
        }
    }
    let case_width = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
    let solver_width = lines.iter().map(|line| line.1.chars().count()).max().unwrap_or(0);
    emit(|out| {
        for (case, solver, what) in &lines {
            writeln!(out, "{case:case_width$}  {solver:solver_width$}  {what}")?;
        }
        Ok(())
    })
}
