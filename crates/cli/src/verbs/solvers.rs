//! `tourlab solvers`.

use std::io::{self, Write};

use tourlab_lab::{Result, Suite};
use tourlab_problems::{queens, tour};
use tourlab_search::SolverInfo;
use tourlab_variants::VARIANTS;

use crate::terminal::emit;

pub fn run() -> Result<()> {
    let problems = tourlab_problems::in_lab();
    let suites = tourlab_suites::names()
        .map(|name| Suite::load(name, &problems))
        .collect::<Result<Vec<_>>>()?;
    emit(|out| {
        writeln!(out, "Solvers for {}:", tour::NAME)?;
        list(out, tourlab_knight::SOLVERS.iter().map(|entry| &entry.info))?;
        writeln!(out, "Solvers for {}:", queens::NAME)?;
        list(out, tourlab_queens::SOLVERS.iter().map(|entry| &entry.info))?;
        writeln!(out, "Variants for studies, which join no suite unless it names them:")?;
        list(out, VARIANTS.iter().map(|entry| &entry.info))?;
        writeln!(out, "Suites:")?;
        suites
            .iter()
            .try_for_each(|suite| writeln!(out, "  {:<18}{}", suite.name, suite.description))
    })
}

fn list<'a>(
    out: &mut dyn Write,
    solvers: impl IntoIterator<Item = &'a SolverInfo>,
) -> io::Result<()> {
    for info in solvers {
        writeln!(out, "  {:<18}{}", info.name, info.summary)?;
        for option in info.options {
            let setting = format!("{}={}", option.key, option.default);
            writeln!(out, "      {setting:<22}{}", option.help)?;
        }
    }
    writeln!(out)
}
