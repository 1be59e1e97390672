//! Telling the program that is measured from the shells and utilities that only start it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Starting a shell takes up to about two million instructions. Whatever runs more than this does work.
const MOST_INSTRUCTIONS_OF_A_WRAPPER: u64 = 5_000_000;
const SHELLS: [&str; 7] = ["ash", "bash", "busybox", "dash", "ksh", "sh", "zsh"];
const SYSTEM_PROGRAMS: [&str; 4] = ["/bin", "/sbin", "/usr/bin", "/usr/sbin"];

/// How likely a program is to be the one that its user means, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Shell,
    Utility,
    Solver,
}

/// The programs that only serve another, given the instructions that all the processes of each ran.
pub(super) fn among<'a>(instructions: &BTreeMap<&'a Path, u64>) -> BTreeSet<&'a Path> {
    let highest = instructions.iter().map(|(program, &count)| rank_of(program, count)).max();
    let lower =
        instructions.iter().filter(|&(program, &count)| Some(rank_of(program, count)) < highest);
    lower.map(|(&program, _)| program).collect()
}

fn rank_of(program: &Path, instructions: u64) -> Rank {
    if instructions > MOST_INSTRUCTIONS_OF_A_WRAPPER {
        Rank::Solver
    } else if SHELLS.iter().any(|shell| program.ends_with(shell)) {
        Rank::Shell
    } else if SYSTEM_PROGRAMS.iter().any(|folder| program.starts_with(folder)) {
        Rank::Utility
    } else {
        Rank::Solver
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(programs: &[(&str, u64)], wrappers: &[&str]) {
        let programs = programs.iter().map(|&(path, count)| (Path::new(path), count)).collect();
        assert_eq!(among(&programs), wrappers.iter().map(Path::new).collect());
    }

    #[test]
    fn a_shell_or_a_utility_is_left_out_unless_it_works_or_is_all_there_is() {
        let (shell, utility) = (("/usr/bin/dash", 200_000), ("/usr/bin/dirname", 150_000));
        check(&[shell, utility, ("/work/solver", 1000)], &[shell.0, utility.0]);
        check(&[shell, utility, ("/usr/bin/minisat", 1 << 30)], &[shell.0, utility.0]);
        check(&[shell, utility], &[shell.0]);
        check(&[shell], &[]);
        check(&[("/usr/bin/bash", 1 << 30), ("/work/solver", 1000)], &[]);
    }
}
