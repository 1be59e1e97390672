//! The tours themselves.

use maud::{Markup, PreEscaped, html};
use tourlab_board::Square;
use tourlab_records::{Status, TourRecord};

use super::blocks::swatch;
use crate::gather::grouped_by;
use crate::palette::Palette;
use crate::picture::tour::{Detail, Scene};
use crate::run::Run;
use crate::text::{printable, some_of};
use crate::units::plural;

/// With more cases than this, each shows only its best answer.
const FEW_CASES: usize = 6;
/// How many pictures stand outside the fold.
const IN_VIEW: usize = 20;

pub(super) fn gallery(run: &Run, palette: &Palette) -> Markup {
    let cases = grouped_by(&run.records.tours, |tour| &tour.case);
    let only_best = cases.len() > FEW_CASES;
    let detail = Detail { numbered: if only_best { 0 } else { 100 }, drawn: 10_000, legend: None };
    let mut pictures = Vec::new();
    for (_, tours) in &cases {
        let mut answers = grouped_by(tours.iter().copied(), |tour| {
            (tour.status, &tour.path, &tour.vertices, &tour.highlight)
        });
        if only_best {
            answers.sort_by_key(|((status, path, vertices, proof), _)| {
                std::cmp::Reverse((status.is_success(), path.len() + vertices.len(), proof.len()))
            });
            answers.truncate(1);
        }
        pictures.extend(answers.iter().map(|(_, alike)| figure(run, alike, detail, palette)));
    }
    let (shown, rest) = pictures.split_at(pictures.len().min(IN_VIEW));
    html! { @if !shown.is_empty() {
        p.note {
            @if only_best { "The best answer of a first run on each board. " }
            @else { "The first run of each solver. " }
            "The start is a red disc, the end a green box and other visited squares blue. "
            "Blocked squares are black, unvisited ones yellow, and those of a proof purple."
        }
        .tours { @for picture in shown { (picture) } }
        @if !rest.is_empty() { details {
            summary { (plural(rest.len(), "more board")) }
            .tours { @for picture in rest { (picture) } }
        } }
    } }
}

/// One picture for all the solvers that gave the same answer.
fn figure(run: &Run, alike: &[&TourRecord], detail: Detail, palette: &Palette) -> Markup {
    let tour = alike[0];
    let solvers: Vec<_> = alike.iter().map(|tour| &*tour.solver).collect();
    html! { figure {
        @match picture(run, tour, detail) {
            Some(svg) => (PreEscaped(svg)),
            None => p.note { "The records hold no board that this path fits." },
        }
        figcaption {
            b { (printable(&tour.case)) } ": "
            @match tour.status {
                Status::GaveUp if !tour.vertices.is_empty() => { "gave up after " (plural(tour.vertices.len(), "step")) },
                Status::GaveUp => { "gave up after " (plural(tour.path.len(), "square")) },
                status => (status),
            }
            br;
            @for solver in &solvers { (swatch(solver, palette)) }
            (printable(&some_of(&solvers, 4)))
        }
    } }
}

fn picture(run: &Run, tour: &TourRecord, detail: Detail) -> Option<String> {
    let problem = run.info(&tour.case)?.to_problem()?;
    let index =
        |&square: &Square| problem.size().contains(square).then(|| problem.size().index(square));
    let vertices = tour.vertices.iter().map(|name| index(&problem.rules().square(name).ok()?));
    let path: Vec<u32> = tour.path.iter().map(index).chain(vertices).collect::<Option<_>>()?;
    let mut svg = Vec::new();
    Scene::new(&problem, &path, &tour.highlight).ok()?.write(&mut svg, detail).ok()?;
    String::from_utf8(svg).ok()
}
