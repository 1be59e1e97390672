//! Made-up programs, small enough to see what each solver reaches.

use super::parts::{Kind, Part, Program, Reference, Target};
use super::{CodeChange, compare_programs};

const MAIN: usize = 0;
const LOOK_UP: usize = 1;
const TABLE: usize = 2;
const SOLVE_A: usize = 3;
const SOLVE_B: usize = 4;
const HELPER_OF_B: usize = 5;
const METER: usize = 6;
const LOCATION: usize = 7;

fn pooled(text: &str) -> Target {
    Target::Pooled(text.into())
}

/// A part with a word for each target, and two more.
fn part(kind: Kind, targets: Vec<Target>) -> Part {
    let size = 8 * (targets.len() + 2);
    let references = (0..).zip(targets).map(|(word, target)| Reference {
        offset: 8 * word,
        encoding: 1,
        target,
        addend: 0,
    });
    let references = references.collect();
    Part { kind, alignment: 8, size: size as u64, bytes: vec![1; size], references }
}

fn function(callees: &[usize]) -> Part {
    part(Kind::Code, callees.iter().map(|&callee| Target::Part(callee)).collect())
}

fn program() -> Program {
    let entries = [pooled("a"), Target::Part(SOLVE_A), pooled("3")]
        .into_iter()
        .chain([pooled("b"), Target::Part(SOLVE_B)]);
    let table = Part { size: 48, bytes: vec![0; 48], ..part(Kind::Constant, entries.collect()) };
    let parts = vec![
        function(&[LOOK_UP]),
        function(&[TABLE]),
        table,
        function(&[METER]),
        function(&[HELPER_OF_B, METER]),
        function(&[SOLVE_B, LOCATION]),
        function(&[]),
        part(Kind::Constant, vec![pooled("b.rs")]),
    ];
    Program { parts, roots: vec![(MAIN, 0)] }
}

/// The solvers that an edit to `old` affects.
fn affected_in(mut old: Program, edit: impl FnOnce(&mut Vec<Part>)) -> String {
    let mut new = old.clone();
    edit(&mut new.parts);
    old.forget_line_numbers();
    new.forget_line_numbers();
    let list = ["a", "b"].map(|name| ("tour".to_owned(), name.to_owned())).to_vec();
    let change: CodeChange = compare_programs(&old, &new, &[list]);
    ["a", "b"].into_iter().filter(|name| !change.spares("tour", name)).collect()
}

fn affected(edit: impl FnOnce(&mut Vec<Part>)) -> String {
    affected_in(program(), edit)
}

#[test]
fn an_edit_affects_the_solvers_that_can_reach_it() {
    assert_eq!(affected(|_| ()), "");
    assert_eq!(affected(|parts| parts[SOLVE_A].bytes[9] = 2), "a");
    assert_eq!(affected(|parts| parts[HELPER_OF_B].bytes[20] = 2), "b");
    assert_eq!(affected(|parts| parts[METER].alignment = 64), "ab");
    assert_eq!(affected(|parts| parts[MAIN].bytes[9] = 2), "ab");
}

#[test]
fn constants_and_the_targets_of_calls_count_as_much_as_instructions() {
    assert_eq!(affected(|parts| parts[TABLE].references[2].target = pooled("4")), "a");
    assert_eq!(affected(|parts| parts[TABLE].bytes[47] = 1), "b");
    assert_eq!(affected(|parts| parts[SOLVE_A] = function(&[HELPER_OF_B])), "a");
    assert_eq!(affected(|parts| parts[SOLVE_A].references[0].addend = 8), "a");
}

#[test]
fn a_function_that_moved_or_a_renumbered_line_affects_nobody() {
    let moved = affected(|parts| {
        parts.push(function(&[]));
        parts[SOLVE_A] = function(&[parts.len() - 1]);
    });
    assert_eq!(moved, "");
    assert_eq!(affected(|parts| parts[LOCATION].bytes[16] = 99), "");
    assert_eq!(affected(|parts| parts[LOCATION].bytes[8] = 99), "b");
}

#[test]
fn a_solver_that_looks_up_others_depends_on_them_all() {
    let mut delegating = program();
    delegating.parts[SOLVE_A] = function(&[LOOK_UP]);
    assert_eq!(affected_in(delegating, |parts| parts[HELPER_OF_B].bytes[20] = 2), "ab");
}

#[test]
fn a_table_that_is_not_recognised_ties_all_solvers_together() {
    let mut unknown = program();
    unknown.parts[TABLE].references[0].target = pooled("other");
    assert_eq!(affected_in(unknown, |parts| parts[HELPER_OF_B].bytes[20] = 2), "ab");
}

#[test]
fn two_equal_variables_are_not_one() {
    let mut old = program();
    let (first, second) = (old.parts.len(), old.parts.len() + 1);
    old.parts.extend([part(Kind::Variable, Vec::new()), part(Kind::Variable, Vec::new())]);
    old.parts[SOLVE_A] = function(&[first, second]);
    assert_eq!(affected_in(old, |parts| parts[SOLVE_A] = function(&[first, first])), "a");
}
