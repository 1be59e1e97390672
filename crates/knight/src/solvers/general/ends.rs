//! Where a tour can end, as far as parity and cut vertices tell; or why it can end nowhere.

use tourlab_board::{Finish, Leap, Square};

use super::model::Model;
use super::survey::{Pocket, Survey};

/// The ends that are left, ascending, or the reason for there being no tour. `survey` is of all
/// moves, from the start.
pub fn possible(model: &Model, survey: &Survey) -> Result<Vec<u32>, String> {
    let (order, start, rules) = (model.order(), model.name(model.start), model.problem.rules());
    if let Some(lost) = (0..order).find(|&vertex| survey.number(vertex) == 0) {
        return Err(format!(
            "no path leads from {start} to {}; it reaches {} of {order}",
            model.name(lost),
            rules.counted(survey.reached() as usize)
        ));
    }
    let mut ends = model.ends();
    if ends.is_empty() {
        return Err(format!("no move of the last turn leads back to {start}"));
    }
    if survey.is_bipartite {
        let moves = std::iter::repeat(true);
        by_colour(model, "sides", |vertex| survey.side(vertex) == 1, moves, &mut ends)?;
    }
    if model.period() > 1 {
        for (colours, weights) in
            [("colours", (1, 1)), ("sets of files", (1, 0)), ("sets of ranks", (0, 1))]
        {
            by_pattern(model, colours, weights, &mut ends)?;
        }
    }
    by_pockets(model, survey, &mut ends)?;
    Ok(ends)
}

/// Colours the board as a chessboard or in stripes, if each turn always or never changes that colour.
fn by_pattern(
    model: &Model,
    colours: &str,
    (across, up): (u32, u32),
    ends: &mut Vec<u32>,
) -> Result<(), String> {
    let is_odd = |Square { x, y }: Square| (x & across) != (y & up);
    let changes = |leaps: &Vec<Leap>| {
        let mut all = leaps
            .iter()
            .flat_map(|&(a, b)| [(a, b), (b, a)])
            .map(|(x, y)| is_odd(Square::new(x, y)));
        all.next().filter(|&first| all.all(|other| other == first))
    };
    let Some(turns) = model.leaps.iter().map(changes).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    let start = is_odd(model.problem.start());
    let is_unlike = |vertex| is_odd(model.square(vertex)) != start;
    by_colour(model, colours, is_unlike, turns.into_iter().cycle(), ends)
}

/// `moves` says of each move whether it changes colour, which settles the colour of every step.
fn by_colour(
    model: &Model,
    colours: &str,
    is_unlike_start: impl Fn(u32) -> bool,
    moves: impl Iterator<Item = bool>,
    ends: &mut Vec<u32>,
) -> Result<(), String> {
    let (order, start) = (model.order() as usize, model.name(model.start));
    let (mut last, mut visits) = (false, 0);
    for changes in moves.take(order - 1) {
        last ^= changes;
        visits += usize::from(last);
    }
    let unlike = (0..model.order()).filter(|&vertex| is_unlike_start(vertex)).count();
    let rule = || format!("the moves pass between two {colours} in a fixed order, so a tour");
    if unlike != visits {
        return Err(format!(
            "{} visits {} like {start} and {visits} unlike it; there are {} and {unlike}",
            rule(),
            model.problem.rules().counted(order - visits),
            order - unlike
        ));
    }
    ends.retain(|&end| is_unlike_start(end) == last);
    if ends.is_empty() {
        let length = model.problem.rules().counted(order);
        return Err(format!("{} of {length} cannot {}", rule(), demand(model)));
    }
    Ok(())
}

/// A tour that passes the gate of a pocket cannot come out again.
fn by_pockets(model: &Model, survey: &Survey, ends: &mut Vec<u32>) -> Result<(), String> {
    let Some(inner) = survey.pockets.first() else { return Ok(()) };
    let holds = |pocket: &Pocket, vertex| pocket.numbers.contains(&survey.number(vertex));
    let only_way = |pocket: &Pocket| {
        format!("{} is the only way to {}", model.name(pocket.gate), model.name(pocket.sample))
    };
    if let Some(other) = survey.pockets.iter().find(|pocket| !holds(pocket, inner.sample)) {
        let (first, second) = (only_way(inner), only_way(other));
        return Err(format!("{first}, and {second}; a tour would have to end beyond both"));
    }
    ends.retain(|&end| holds(inner, end));
    if ends.is_empty() {
        return Err(format!(
            "{}, so a tour would have to end beyond it, and could not {}",
            only_way(inner),
            if model.problem.finish() == Finish::Anywhere {
                "end on the right colour".to_owned()
            } else {
                demand(model)
            }
        ));
    }
    Ok(())
}

fn demand(model: &Model) -> String {
    match model.problem.finish().end() {
        Some(end) => format!("end on {}", model.problem.rules().name(end)),
        None => format!("come back to {}", model.name(model.start)),
    }
}
