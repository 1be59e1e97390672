//! Improving the order of a long count, by simulated annealing on the [forecast](super::cut).
//!
//! A move takes one vertex out of the order, and puts it back where the forecast is least, give or
//! take some noise. The noise falls to nothing over a round. Moves cannot turn a whole sweep round,
//! so the rounds begin from the given order and its reverse in turn.

use fastrand::Rng;

use super::super::general::effort::{Effort, Spent};
use super::cut::{Cut, forecast};
use super::order::{Order, along};
use crate::adjacency::Adjacency;

/// How many places a vertex may move at once.
const REACH: usize = 24;
const MOVES_PER_VERTEX: usize = 24;
/// The share of the forecast by which noise may first make a place look worse.
const FIRST_NOISE: f64 = 0.3;
/// The rounds end once they have tried a place for every so many states that the count will have.
/// A place costs about as much as two states.
const STATES_PER_PLACE: f64 = 24.0;
/// A second or two of work, which even the largest counts do not repay many times over.
const MOST_PLACES: usize = 1 << 24;

/// An order with no greater forecast than `order`.
pub fn improve(graph: &Adjacency, order: Order, effort: &mut Effort) -> Result<Order, Spent> {
    let (first, mut dice) = (order.vertices.clone(), Rng::with_seed(0));
    let places_a_round = MOVES_PER_VERTEX * first.len() * first.len().min(2 * REACH);
    let (mut least, mut best) = (total(graph, &first), order);
    for round in 1..=MOST_PLACES / places_a_round {
        if (round * places_a_round) as f64 * STATES_PER_PLACE > least {
            break;
        }
        let mut vertices = first.clone();
        if round % 2 == 0 {
            vertices.reverse();
        }
        anneal(graph, &mut vertices, &mut dice, effort)?;
        let states = total(graph, &vertices);
        if states < least
            && let Some(order) = along(graph, vertices.into_iter())
        {
            (least, best) = (states, order);
        }
    }
    Ok(best)
}

fn total(graph: &Adjacency, vertices: &[u32]) -> f64 {
    forecast(graph, vertices).into_iter().sum()
}

fn anneal(
    graph: &Adjacency,
    vertices: &mut [u32],
    dice: &mut Rng,
    effort: &mut Effort,
) -> Result<(), Spent> {
    let mut costs = Vec::new();
    for passes_left in (0..MOVES_PER_VERTEX).rev() {
        let noise = FIRST_NOISE * passes_left as f64 / MOVES_PER_VERTEX as f64;
        let (mut cut, mut swept) = (Cut::new(graph), 0);
        for place in 0..vertices.len() {
            let (first, end) = (place.saturating_sub(REACH), vertices.len().min(place + REACH + 1));
            effort.steps((end - first) as u64)?;
            // The last move left the cut at the end of its window.
            vertices[first..swept].iter().for_each(|&vertex| cut.flip(vertex));
            swept = end;
            let window = &mut vertices[first..end];
            window[place - first..].rotate_left(1);
            cost_each_place(&mut cut, window, &mut costs);
            costs.iter_mut().for_each(|cost| *cost *= 1.0 + noise * dice.f64());
            let best = (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b]));
            window[best.unwrap_or(0)..].rotate_right(1);
        }
    }
    Ok(())
}

/// Fills `costs` with the forecast of all cuts within `window`, for each place that its last vertex
/// could move to. `cut` goes from the start of the window to its end.
fn cost_each_place(cut: &mut Cut, window: &[u32], costs: &mut Vec<f64>) {
    let Some((&vertex, others)) = window.split_last() else { return };
    // The cuts before the vertex's place are without it, and those after it are with it.
    let (mut without, mut with) = (0.0, 0.0);
    costs.clear();
    for &other in others {
        costs.push(without - with);
        cut.flip(vertex);
        with += cut.states();
        cut.flip(vertex);
        cut.flip(other);
        without += cut.states();
    }
    costs.push(without - with);
    cut.flip(vertex);
    costs.iter_mut().for_each(|cost| *cost += with);
}
