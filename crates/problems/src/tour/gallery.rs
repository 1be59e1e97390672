//! The tours of a run, as pictures for its report.

use std::cmp::Reverse;
use std::collections::HashMap;

use tourlab_board::Square;
use tourlab_records::{CaseInfo, Records, Status};
use tourlab_report::gather::grouped_by;
use tourlab_report::units::plural;
use tourlab_report::{Gallery, Picture};

use super::NAME;
use super::stored::{self, StoredAnswer, StoredInstance};
use crate::picture::scene::{Detail, Scene};

/// With more cases than this, each shows only its best answer.
const FEW_CASES: usize = 6;
const COLOURS: &str = "The start is a red disc, the end a green box and other visited squares blue. \
                       Blocked squares are black, unvisited ones yellow, and those of a proof purple.";

/// One picture for all the solvers that gave the same answer to a case.
pub fn gallery(records: &Records) -> Gallery {
    let infos: HashMap<_, _> = records.info.cases.iter().map(|case| (&case.id, case)).collect();
    let mut cases = grouped_by(&records.answers, |record| &record.case);
    cases.retain(|(id, _)| infos.get(id).is_none_or(|info| info.problem == NAME));
    let only_best = cases.len() > FEW_CASES;
    let detail = Detail { numbered: if only_best { 0 } else { 100 }, drawn: 10_000, legend: None };

    let mut pictures = Vec::new();
    for (case, records) in cases {
        let mut answers =
            grouped_by(records, |it| (it.status, stored::read::<StoredAnswer>(&it.answer)));
        if only_best {
            answers.sort_by_key(|((status, answer), _)| {
                let extent = answer
                    .as_ref()
                    .map(|it| (it.path.len() + it.vertices.len(), it.highlight.len()));
                Reverse((status.is_success(), extent))
            });
            answers.truncate(1);
        }
        for ((status, answer), alike) in answers {
            let svg =
                infos.get(case).zip(answer.as_ref()).and_then(|(info, it)| draw(info, it, detail));
            pictures.push(Picture {
                case: case.clone(),
                outcome: outcome(status, &answer.unwrap_or_default()),
                solvers: alike.iter().map(|record| record.solver.clone()).collect(),
                svg: svg.ok_or("The records hold no board that this path fits."),
            });
        }
    }
    let which = match only_best {
        true => "The best answer of a first run on each board.",
        false => "The first run of each solver.",
    };
    Gallery { title: "Tours", note: format!("{which} {COLOURS}"), pictures }
}

fn outcome(status: Status, answer: &StoredAnswer) -> String {
    match (status, answer.vertices.len()) {
        (Status::GaveUp, 0) => format!("gave up after {}", plural(answer.path.len(), "square")),
        (Status::GaveUp, steps) => format!("gave up after {}", plural(steps, "step")),
        _ => status.to_string(),
    }
}

fn draw(case: &CaseInfo, tour: &StoredAnswer, detail: Detail) -> Option<String> {
    let problem = stored::read::<StoredInstance>(&case.instance)?.to_problem()?;
    let index =
        |&square: &Square| problem.size().contains(square).then(|| problem.size().index(square));
    let vertices = tour.vertices.iter().map(|name| index(&problem.rules().square(name).ok()?));
    let path: Vec<u32> = tour.path.iter().map(index).chain(vertices).collect::<Option<_>>()?;
    let mut svg = Vec::new();
    Scene::new(&problem, &path, &tour.highlight).ok()?.write(&mut svg, detail).ok()?;
    String::from_utf8(svg).ok()
}
