//! Holding solvers' answers against each other, where a checker alone cannot tell.

use tourlab_process::excerpt;
use tourlab_records::Status;

use crate::{Case, Expect, Trial};

/// Holds the trials of one case against each other, and returns what they show its answer to be.
/// A checked tour refutes every `no-tour`, and counts must agree.
pub(crate) fn cross_check(case: &Case, trials: &mut [(&str, &mut Trial)]) -> Option<Expect> {
    let finder =
        trials.iter().find(|(_, trial)| trial.status == Status::Tour).map(|&(solver, _)| solver);
    if let Some(finder) = finder {
        for (_, trial) in trials.iter_mut().filter(|(_, trial)| trial.status == Status::NoTour) {
            let flaw = format!("it claims no-tour, but {finder} found a tour");
            **trial = Trial::without_answer(Status::Wrong, flaw);
        }
    }
    cross_check_counts(trials);
    match case.expect {
        known if finder.is_some() => {
            known.filter(|known| known.has_solution()).or(Some(Expect::Tour))
        }
        _ if trials.iter().any(|(_, trial)| trial.answer.is_proved) => Some(Expect::NoTour),
        known => known,
    }
}

/// Counts that differ, where no known answer has settled it. The built-in solvers are tested against
/// published counts, so if they agree they outrank an `exec:` program. Otherwise nothing says who
/// is right, and nobody is called wrong.
fn cross_check_counts(trials: &mut [(&str, &mut Trial)]) {
    let has_built_in = trials.iter().any(|(_, trial)| trial.count().is_some() && !trial.is_exec());
    let mut vouched = Vec::new();
    for (solver, trial) in trials.iter().filter(|(_, trial)| !(has_built_in && trial.is_exec())) {
        vouched.extend(trial.count().map(|count| (*solver, count)));
    }
    let Some(&(solver, count)) = vouched.first() else { return };
    let dissent = vouched.iter().find(|&&(_, other)| other != count);
    for (_, trial) in trials.iter_mut() {
        let Some(own) = trial.count() else { continue };
        if let Some((other, theirs)) = dissent {
            let both =
                format!("they disagree: {solver} counts {count}, and {other} counts {theirs}");
            **trial = Trial::without_answer(Status::Disputed, both);
        } else if own != count {
            let flaw = format!("it counts {own}, but {solver} counts {count}");
            **trial = Trial::without_answer(Status::Wrong, flaw);
        }
    }
}

/// Without a check, all that shows the new side's output to be right is that the old side's is the same.
pub(crate) fn hold_to_same_output(old: &Trial, new: &mut Trial) {
    if (old.status, new.status) != (Status::Solved, Status::Solved) {
        return;
    }
    let printed = first_difference(&old.text, &new.text).map(|line| ("its output", line));
    let written = first_difference(&old.written, &new.written).map(|line| ("its {output}", line));
    if let Some((what, line)) = written.or(printed) {
        let flaw = format!(
            "{what} differs from the old side's: {line}; if both may be right, give it a check"
        );
        *new = Trial::without_answer(Status::Wrong, flaw);
    }
}

fn first_difference(old: &[u8], new: &[u8]) -> Option<String> {
    let [mut was, mut is] = [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n'));
    let shown =
        |line: Option<&[u8]>| line.map_or("absent".to_owned(), |it| format!("{:?}", excerpt(it)));
    let mut number = 1;
    loop {
        match (was.next(), is.next()) {
            (None, None) => return None,
            (was, is) if was == is => number += 1,
            (was, is) => {
                return Some(format!("line {number} is {}, and was {}", shown(is), shown(was)));
            }
        }
    }
}
