//! The end of a count, whoever made it: its check, its unique count and its printing.

use std::time::Duration;

use serde::Serialize;
use tourlab_lab::{Error, Result, interrupt};
use tourlab_probe::clock;
use tourlab_problems::queens::published;
use tourlab_queens::{Size, count_unique};
use tourlab_records::{Status, Tally};
use tourlab_report::units;
use tourlab_search::{Budget, Limit, Run, Settings};

use super::watch::{stoppable, watched};
use crate::answering::Checked;
use crate::args::Format;
use crate::exit::Exit;
use crate::terminal::{print, print_json, say};

/// Its JSON is what `--count --format json` prints.
#[derive(Serialize)]
pub struct Total {
    status: Status,
    n: u32,
    unique: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    pub nodes: Option<u64>,
    pub time_ns: u64,
    pub setup_ns: Option<u64>,
    node_unit: String,
    solver: String,
}

impl Total {
    pub fn of_answer(size: Size, answer: Checked) -> Self {
        let Checked { status, count, reason, nodes, time_ns, setup_ns, node_unit, solver, .. } =
            answer;
        let (n, unique) = (size.get(), false);
        Self { status, n, unique, count, reason, nodes, time_ns, setup_ns, node_unit, solver }
    }

    /// Takes the tally's count for that of the whole board.
    pub fn of_tally(tally: Tally) -> Self {
        Self {
            status: Status::Count,
            n: tally.n,
            unique: false,
            count: Some(tally.count),
            reason: None,
            nodes: Some(tally.nodes),
            time_ns: tally.time_ns,
            setup_ns: None,
            node_unit: tally.node_unit,
            solver: tally.solver,
        }
    }

    pub fn given_up(self, run: &Run) -> Self {
        Self { status: Status::GaveUp, count: None, reason: Some(why_stopped(run).into()), ..self }
    }

    /// Checks and prints the count. With a budget for `unique`, that is the count up to symmetry.
    pub fn conclude(mut self, unique: Option<Budget>, format: Format) -> Result<Exit> {
        let size = Size::new(self.n).map_err(Error::bad_input)?;
        self.unique = unique.is_some();
        if let Some(total) = self.count {
            published::check(size, false, total)?;
            if let Some(budget) = unique {
                self = self.up_to_symmetry(size, total, budget)?;
            }
        }
        match (format, self.count) {
            (Format::Json, _) => print_json(&self)?,
            (Format::Text, Some(count)) => {
                self.reason.iter().for_each(say);
                print(count)?;
            }
            (Format::Text, None) => {
                let reason = self.reason.as_ref().map(|reason| format!(": {reason}"));
                let nodes = self.nodes.map(|nodes| format!("{nodes} nodes, "));
                let (reason, nodes) = (reason.unwrap_or_default(), nodes.unwrap_or_default());
                let time = units::duration(self.time_ns as f64);
                say(format_args!("gave-up{reason} ({}, {nodes}{time})", self.solver));
            }
        }
        Ok(if self.count.is_some() { Exit::Done } else { Exit::GaveUp })
    }

    /// The short search that this takes adds to the time. Its nodes are not in the solver's unit.
    fn up_to_symmetry(mut self, size: Size, total: u128, budget: Budget) -> Result<Self> {
        let began_ns = clock::now_ns();
        let run = Run::new(Settings::default().with_budget(stoppable(budget)));
        let outcome = watched(&run, || (), || count_unique(size, total, &run))?;
        interrupt::check()?;
        self.time_ns = self.time_ns.saturating_add(clock::now_ns() - began_ns);
        let Some(count) = outcome.count else { return Ok(self.given_up(&run)) };
        published::check(size, true, count)?;
        Ok(Self { count: Some(count), ..self })
    }
}

pub fn why_stopped(run: &Run) -> &'static str {
    if run.limit_hit() == Some(Limit::Nodes) { "it ran out of nodes" } else { "it ran out of time" }
}

/// What remains of `budget` after so much work.
pub fn left_of(budget: Budget, nodes: u64, time_ns: u64) -> Budget {
    Budget {
        max_nodes: budget.max_nodes.map(|most| most.saturating_sub(nodes)),
        timeout: budget.timeout.map(|most| most.saturating_sub(Duration::from_nanos(time_ns))),
    }
}
