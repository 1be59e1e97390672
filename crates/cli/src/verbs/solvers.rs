//! `tourlab solvers`.

use tourlab_lab::{Result, Suite};
use tourlab_worker::Family;

use crate::terminal::emit;

pub fn run() -> Result<()> {
    let suites = tourlab_suites::names().map(Suite::load).collect::<Result<Vec<_>>>()?;
    emit(|out| {
        for family in Family::ALL {
            writeln!(out, "Solvers for {}:", family.name())?;
            for info in family.solvers() {
                writeln!(out, "  {:<12}{}", info.name, info.summary)?;
                for option in info.options {
                    writeln!(
                        out,
                        "      {:<22}{}",
                        format!("{}={}", option.key, option.default),
                        option.help
                    )?;
                }
            }
            writeln!(out)?;
        }
        writeln!(out, "Suites:")?;
        suites
            .iter()
            .try_for_each(|suite| writeln!(out, "  {:<12}{}", suite.name, suite.description))
    })
}
