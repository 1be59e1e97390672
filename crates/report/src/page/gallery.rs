//! Pictures of answers. A problem draws its own, and the page only lays them out.

use maud::{Markup, PreEscaped, html};

use super::blocks::swatch;
use crate::palette::Palette;
use crate::text::{printable, some_of};
use crate::units::plural;

/// How many pictures stand outside the fold.
const IN_VIEW: usize = 20;

/// A section of pictures. An empty one is left out.
pub struct Gallery {
    /// Its heading.
    pub title: &'static str,
    /// How to read the pictures.
    pub note: String,
    /// The pictures.
    pub pictures: Vec<Picture>,
}

/// One answer to one case.
pub struct Picture {
    /// The case's id.
    pub case: String,
    /// How the run ended, in words.
    pub outcome: String,
    /// The solvers that gave this answer.
    pub solvers: Vec<String>,
    /// An SVG element in which all names are escaped, or else why there is none.
    pub svg: Result<String, &'static str>,
}

pub(super) fn draw(gallery: &Gallery, palette: &Palette) -> Markup {
    let (shown, rest) = gallery.pictures.split_at(gallery.pictures.len().min(IN_VIEW));
    html! { @if !shown.is_empty() {
        p.note { (gallery.note) }
        .tours { @for picture in shown { (figure(picture, palette)) } }
        @if !rest.is_empty() { details {
            summary { (plural(rest.len(), "more picture")) }
            .tours { @for picture in rest { (figure(picture, palette)) } }
        } }
    } }
}

fn figure(picture: &Picture, palette: &Palette) -> Markup {
    let solvers: Vec<_> = picture.solvers.iter().map(String::as_str).collect();
    html! { figure {
        @match &picture.svg {
            Ok(svg) => (PreEscaped(svg)),
            Err(why) => p.note { (why) },
        }
        figcaption {
            b { (printable(&picture.case)) } ": " (picture.outcome)
            br;
            @for solver in &solvers { (swatch(solver, palette)) }
            (printable(&some_of(&solvers, 4)))
        }
    } }
}
