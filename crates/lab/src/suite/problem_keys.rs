//! Parting each `[[case]]` into the keys that the lab reads and those that its problem does.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use tourlab_search::suggestion;

use crate::input::{Keys, Source};
use crate::{Case, Error, Files, Problem, Result};

/// The keys that any case may have.
const COMMON: [&str; 8] =
    ["id", "expect", "max_nodes", "timeout", "threads", "runs", "solvers", "skip"];

/// Takes the problems' keys out of each case of a `suite`, and returns them in the cases' order.
pub(crate) fn take<'a>(
    suite: &mut DeTable<'a>,
    source: Source<'a>,
    problems: &[Box<dyn Problem>],
) -> Result<Vec<Keys<'a>>> {
    // Anything but a list of tables is left as it is, for the reader of the suite to refuse.
    let Some(DeValue::Array(cases)) = suite.get_mut("case").map(Spanned::get_mut) else {
        return Ok(Vec::new());
    };
    let known: Vec<_> = problems.iter().flat_map(|problem| problem.keys()).copied().collect();
    let mut taken = Vec::new();
    for case in cases.iter_mut() {
        let span = case.span();
        let DeValue::Table(common) = case.get_mut() else { continue };
        let mut own = DeTable::new();
        for (key, value) in std::mem::take(common) {
            let name: &str = key.get_ref();
            if COMMON.contains(&name) {
                common.insert(key, value);
            } else if known.contains(&name) {
                own.insert(key, value);
            } else {
                let hint = suggestion(name, known.iter().copied().chain(COMMON));
                let cause = Error::BadInput(format!("unknown key {name:?}; {hint}"));
                return Err(source.place(key.span().start, cause));
            }
        }
        taken.push(Keys { table: Spanned::new(span, own), source });
    }
    Ok(taken)
}

/// The case of whichever problem `keys` are marked for.
pub(super) fn case_of(keys: &Keys, files: Files, problems: &[Box<dyn Problem>]) -> Result<Case> {
    let given: Vec<&str> = keys.table.get_ref().keys().map(|key| &**key.get_ref()).collect();
    for problem in problems.iter().rev() {
        let Some(mark) = problem.marks().iter().find(|mark| given.contains(mark)) else { continue };
        return match given.iter().find(|key| !problem.keys().contains(key)) {
            Some(stray) => {
                Err(keys.place(Error::BadInput(format!("a case with {mark} takes no {stray}"))))
            }
            None => problem.case(keys, files),
        };
    }
    let marks: Vec<_> = problems.iter().flat_map(|problem| problem.marks()).copied().collect();
    let (last, others) = marks.split_last().unwrap_or((&"a problem", &[]));
    Err(keys.place(Error::BadInput(format!("a case needs {} or {last}", others.join(", ")))))
}
