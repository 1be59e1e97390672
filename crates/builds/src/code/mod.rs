//! Which solvers an edit can have affected, judged from the machine code of both sides.
//!
//! In a worker's object file, each function and constant is a part of its own, and relocations say
//! which other parts it refers to. A solver can run only what is reachable from `main`. It is the
//! same on both sides if all of that is the same: byte for byte, and reference for reference.
//!
//! The registry makes every solver reachable from `main`, so the walk stops at its table, and each
//! solver then follows its own entry alone. That is sound because a worker calls only the entry
//! that a request names. A solver that looks up another reaches the table by itself, and so
//! depends on all of it. If the table is not recognised, the walk goes through it, and an edit to
//! any solver counts as an edit to all. Whatever is in doubt counts as changed.

mod parts;
mod registry;
mod walk;

use std::collections::HashSet;

use tourlab_protocol::Hello;

use self::parts::Program;
use self::walk::Walk;
use crate::linkable::Linkable;

/// A solver's problem and its name.
pub type SolverId = (String, String);

/// What is known of how the code of two workers differs.
#[derive(Clone, Debug, PartialEq)]
pub enum CodeChange {
    /// All their code and constants are the same.
    None,
    /// These solvers differ, and the others are the same.
    Solvers(HashSet<SolverId>),
    /// Code that every solver runs differs.
    Shared,
    /// Their code could not be compared, for this reason.
    Unknown(String),
}

impl CodeChange {
    /// From the object files of two workers, and the greeting of the new one.
    pub fn between(old: &Linkable, new: &Linkable, hello: &Hello) -> Self {
        if !old.is_linked_like(new) {
            return Self::Shared;
        }
        match (Program::read(old), Program::read(new)) {
            (Ok(old), Ok(new)) => compare_programs(&old, &new, &registry::lists_of(hello)),
            (Err(why), _) | (_, Err(why)) => Self::Unknown(why),
        }
    }

    /// Whether the solver is shown to be the same code on both sides.
    pub fn spares(&self, problem: &str, name: &str) -> bool {
        match self {
            Self::None => true,
            Self::Solvers(changed) => !changed.contains(&(problem.to_owned(), name.to_owned())),
            Self::Shared | Self::Unknown(_) => false,
        }
    }
}

/// `lists` holds the solvers of each registry, in their order.
fn compare_programs(old: &Program, new: &Program, lists: &[Vec<SolverId>]) -> CodeChange {
    let mut tables = Vec::new();
    let mut shared = Walk::new(old, new);
    let is_same = shared.begin_at_roots()
        && shared.finish(|old_part, new_part| {
            let is_table = |list: &&Vec<SolverId>| {
                registry::is_table(old, old_part, list) && registry::is_table(new, new_part, list)
            };
            let found = lists.iter().find(is_table);
            tables.extend(found.map(|list| (old_part, new_part, list)));
            found.is_some()
        });
    if !is_same {
        return CodeChange::Shared;
    }

    let mut changed = HashSet::new();
    for (old_table, new_table, list) in tables {
        for (number, solver) in list.iter().enumerate() {
            let entry = registry::entry(&new.parts[new_table], number, list.len());
            let mut own = shared.start_over();
            if !(own.begin_at(old_table, new_table, entry) && own.finish(|_, _| false)) {
                changed.insert(solver.clone());
            }
        }
    }
    if changed.is_empty() { CodeChange::None } else { CodeChange::Solvers(changed) }
}

#[cfg(test)]
mod tests;
