//! `tourlab solvers`.

use std::io::{self, Write};

use tourlab_lab::{Result, Suite};
use tourlab_search::SolverInfo;
use tourlab_variants::VARIANTS;
use tourlab_worker::Family;

use crate::terminal::emit;

pub fn run() -> Result<()> {
    let suites = tourlab_suites::names().map(Suite::load).collect::<Result<Vec<_>>>()?;
    emit(|out| {
        for family in Family::ALL {
            writeln!(out, "Solvers for {}:", family.name())?;
            list(out, family.solvers())?;
        }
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
