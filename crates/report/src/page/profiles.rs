//! Flamegraphs and hot lines on the page.

use maud::{Markup, PreEscaped, html};
use tourlab_records::Profile;

use super::blocks::{self, swatch};
use crate::content::hot_spots;
use crate::flame::Flamegraph;
use crate::palette::Palette;
use crate::text::printable;

/// With more than this many, all but the first stay shut.
const FEW: usize = 6;
/// The pixels that inferno leaves for its title and for its status line.
const MARGINS: (u32, u32) = (60, 34);

/// Differential flamegraphs come first, since they are about the change.
pub(super) fn flamegraphs(
    profiles: &[Profile],
    graphs: &[Flamegraph],
    palette: &Palette,
) -> Markup {
    let mut ordered: Vec<_> = graphs.iter().collect();
    ordered.sort_by_key(|graph| graph.difference.is_none());
    let is_open = |place: usize, graph: &Flamegraph| {
        place == 0
            || graph.difference.is_some()
            || graphs.len() <= FEW && graph.profile.old_side_of.is_none()
    };
    html! {
        @if !graphs.is_empty() {
            p.note { "A frame's width is its share of the samples, and its callees stand on it. Click a frame to zoom." }
        }
        @for (place, graph) in ordered.into_iter().enumerate() {
            details.flame open[is_open(place, graph)] {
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
            }
        }
        @for profile in profiles.iter().filter(|profile| profile.folded.trim().is_empty()) {
            p { (title(profile, palette)) ": not drawn. " (printable(&profile.note)) }
        }
    }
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

pub(super) fn hot_lines(profiles: &[Profile], palette: &Palette) -> Markup {
    let has_lines =
        |profile: &&Profile| profile.hot_lines.len() + profile.hot_instructions.len() > 0;
    html! {
        @for (place, profile) in profiles.iter().filter(has_lines).enumerate() {
            details open[place == 0] {
                summary { (title(profile, palette)) }
                (blocks::draw(&hot_spots::source(profile), palette))
                (blocks::draw(&hot_spots::instructions(profile), palette))
            }
        }
    }
}
