//! Flamegraphs and hot lines on the page.

use maud::{Markup, PreEscaped, html};
use tourlab_records::{Comparison, Profile};

use super::blocks::{self, swatch};
use crate::content::{functions, hot_spots};
use crate::flame::Flamegraph;
use crate::palette::Palette;
use crate::text::printable;
use crate::units::plural;

/// The pixels that inferno leaves for its title and for its status line.
const MARGINS: (u32, u32) = (60, 34);

/// For each solver that was profiled on both sides: its functions, its flamegraph and its hot lines.
pub(super) fn changes(comparison: &Comparison, graphs: &[Flamegraph], palette: &Palette) -> Markup {
    let explanation = |graph: &Flamegraph| {
        let Profile { case, solver, .. } = graph.profile;
        let mut rows: Vec<_> = comparison.functions.iter().collect();
        rows.retain(|row| (&row.case, &row.solver) == (case, solver));
        let lines = hot_spots::source(graph.profile);
        html! {
            (blocks::draw(&functions::of_change(&rows), palette))
            (panel(graph, true, palette))
            @if !lines.is_empty() {
                details open {
                    summary { (title(graph.profile, palette)) ": hot lines of the new side" }
                    (blocks::draw(&lines, palette))
                }
            }
        }
    };
    html! { @for graph in graphs.iter().filter(|graph| graph.difference.is_some()) { (explanation(graph)) } }
}

/// The flamegraphs of one side each. Those of the first case are in view.
pub(super) fn flamegraphs(
    profiles: &[Profile],
    graphs: &[Flamegraph],
    palette: &Palette,
) -> Markup {
    let plain = graphs.iter().filter(|graph| graph.difference.is_none());
    let (in_view, others): (Vec<_>, Vec<_>) =
        plain.partition(|graph| graph.profile.case == graphs[0].profile.case);
    html! {
        @if !graphs.is_empty() {
            p.note {
                "A frame's width is its share of the samples, and its callees stand on it. "
                "Click a frame to zoom."
            }
        }
        @for graph in in_view { (panel(graph, true, palette)) }
        (more(others.iter().map(|graph| panel(graph, false, palette)), "more flamegraph"))
        @for profile in profiles.iter().filter(|profile| profile.folded.trim().is_empty()) {
            p { (title(profile, palette)) ": not drawn. " (printable(&profile.note)) }
        }
    }
}

fn more(items: impl ExactSizeIterator<Item = Markup>, noun: &str) -> Markup {
    html! { @if items.len() > 0 {
        details.more { summary { (plural(items.len(), noun)) } @for item in items { (item) } }
    } }
}

fn panel(graph: &Flamegraph, is_open: bool, palette: &Palette) -> Markup {
    html! { details.flame open[is_open] {
        summary {
            (title(graph.profile, palette))
            @if graph.difference.is_some() { ": new against old" }
        }
        .controls {
            input type="search" placeholder="Search frames" aria-label="Search frames";
            button type="button" { "Reset zoom" }
            output {}
        }
        (frames(&graph.svg).unwrap_or_default())
        p.status {}
        p.note {
            (printable(&hot_spots::method(graph.profile))) ". "
            (graph.difference.as_deref().unwrap_or_default()) " "
            (printable(&graph.profile.note))
        }
    } }
}

fn title(profile: &Profile, palette: &Palette) -> Markup {
    html! { (swatch(&profile.solver, palette)) (printable(&hot_spots::title(profile))) }
}

/// The frames of inferno's drawing without its script, which expects a document to itself.
fn frames(svg: &str) -> Option<Markup> {
    let height: u32 = svg.split_once(" height=\"")?.1.split_once('"')?.0.parse().ok()?;
    let frames = svg.split_once("<svg id=\"frames\"")?.1.split_once('>')?.1;
    let frames = frames.split_once("</svg>")?.0;
    Some(html! {
        svg width="100%" height=(height.checked_sub(MARGINS.0 + MARGINS.1)?) {
            g.frames transform={ "translate(0 -" (MARGINS.0) ")" } { (PreEscaped(frames)) }
        }
    })
}

/// The profiles of the first case are in view, and the first of them is open.
pub(super) fn hot_lines(profiles: &[Profile], palette: &Palette) -> Markup {
    let has_lines =
        |profile: &&Profile| profile.hot_lines.len() + profile.hot_instructions.len() > 0;
    let annotated: Vec<_> = profiles.iter().filter(has_lines).collect();
    let (in_view, others): (Vec<&Profile>, Vec<_>) =
        annotated.iter().partition(|profile| profile.case == annotated[0].case);
    let listing = |profile: &Profile, is_open: bool| {
        html! { details open[is_open] {
            summary { (title(profile, palette)) }
            (blocks::draw(&functions::of_profile(profile), palette))
            (blocks::draw(&hot_spots::source(profile), palette))
            (blocks::draw(&hot_spots::instructions(profile), palette))
        } }
    };
    html! {
        @for (place, profile) in in_view.iter().enumerate() { (listing(profile, place == 0)) }
        (more(others.iter().map(|profile| listing(profile, false)), "more profile"))
    }
}
