//! The objective of a tuning run, in words and figures.

use tourlab_records::tuning::{Objective, TrialRow};

use crate::units::{duration, percent, three_digits};

pub(crate) fn naming(objective: Objective) -> &'static str {
    match objective {
        Objective::Nodes => "Mean nodes",
        Objective::Time => "Mean time",
        Objective::Success => "Success rate",
    }
}

/// A trial's figure in the terms of the objective.
pub(crate) fn figure_of(objective: Objective, trial: &TrialRow) -> f64 {
    match objective {
        Objective::Success => 1.0 - trial.failures as f64 / trial.boards as f64,
        Objective::Nodes | Objective::Time => trial.score,
    }
}

pub(crate) fn shown(objective: Objective, figure: f64) -> String {
    match objective {
        Objective::Nodes if figure < 999.0 => format!("{figure:.1}"),
        Objective::Nodes => three_digits(figure),
        Objective::Time => duration(figure),
        Objective::Success => percent(figure),
    }
}
