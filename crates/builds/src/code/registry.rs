//! Recognising a registry's table of solvers among a program's constants.
//!
//! The table has no symbol, and each crate that uses it may have a copy. So it is known by what it
//! holds: an entry of equal size for each solver, with that solver's name and one function.

use std::ops::Range;

use tourlab_protocol::{Hello, SolverCard};

use super::SolverId;
use super::parts::{Kind, Part, Program, Target};

/// The solvers of each registry that a worker greets with, in their order.
pub(super) fn lists_of(hello: &Hello) -> Vec<Vec<SolverId>> {
    let same_problem = |one: &SolverCard, other: &SolverCard| one.problem == other.problem;
    let mut lists = Vec::new();
    for cards in hello.solvers.chunk_by(same_problem).chain(hello.variants.chunk_by(same_problem)) {
        lists.push(cards.iter().map(|card| (card.problem.clone(), card.name.clone())).collect());
    }
    lists
}

/// The bytes of entry `number` in a table of `entries`.
pub(super) fn entry(table: &Part, number: usize, entries: usize) -> Range<u64> {
    let size = table.size / entries as u64;
    number as u64 * size..(number as u64 + 1) * size
}

pub(super) fn is_table(program: &Program, part: usize, solvers: &[SolverId]) -> bool {
    let table = &program.parts[part];
    if table.kind != Kind::Constant || !table.size.is_multiple_of(solvers.len() as u64) {
        return false;
    }
    for (number, (_, name)) in solvers.iter().enumerate() {
        let bytes = entry(table, number, solvers.len());
        let (mut functions, mut is_named) = (0, false);
        for reference in table.references.iter().filter(|it| bytes.contains(&it.offset)) {
            is_named |= program.constant(reference) == Some(name.as_bytes());
            if let Target::Part(target) = reference.target {
                functions += usize::from(program.parts[target].kind == Kind::Code);
            }
        }
        if functions != 1 || !is_named {
            return false;
        }
    }
    true
}
