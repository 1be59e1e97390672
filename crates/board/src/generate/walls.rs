//! The floor plan of each family. Every plan keeps squares of both colours.

use std::ops::Range;

use super::Family;
use super::dice::Dice;
use crate::{Size, Square};

pub const WIDEST_STRIP: u32 = 5;
/// The thinnest wall that a knight cannot jump.
const WALL: u32 = 2;
const SMALLEST_ROOM: u32 = 4;
/// One in so many of a maze's remaining walls gets a door as well.
const EXTRA_DOOR_ODDS: usize = 4;

/// Which squares of a rectangle are floor.
pub struct Plan {
    size: Size,
    is_floor: Vec<bool>,
}

impl Plan {
    fn from_fn(size: Size, is_floor: impl Fn(Square) -> bool) -> Self {
        Self { size, is_floor: size.squares().map(is_floor).collect() }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn floor(&self) -> impl Iterator<Item = Square> {
        self.size.squares().zip(&self.is_floor).filter(|(_, floor)| **floor).map(|(at, _)| at)
    }

    fn clear(&mut self, files: Range<u32>, ranks: Range<u32>) {
        for square in ranks.flat_map(|y| files.clone().map(move |x| Square::new(x, y))) {
            self.is_floor[self.size.index(square) as usize] = true;
        }
    }
}

pub fn plan(family: Family, size: Size, dice: &mut Dice) -> Plan {
    let sides = [size.width(), size.height()];
    match family {
        Family::Scatter => Plan::from_fn(size, |_| true),
        Family::Strips => {
            let strip = Size::new(sides[0].max(sides[1]), dice.between(3, WIDEST_STRIP));
            Plan::from_fn(strip.expect("the recipe's size was checked"), |_| true)
        }
        Family::Shapes => shape(size, dice),
        Family::Rooms => {
            let longer = usize::from(sides[1] > sides[0]);
            let spans = [0, 1].map(|axis| {
                let divided = axis == longer || dice.below(2) == 0;
                halves(sides[axis], divided, dice)
            });
            house(size, &spans, 1, dice)
        }
        Family::Mazes => {
            let room = dice.between(SMALLEST_ROOM, 8);
            house(size, &sides.map(|side| cells(side, room)), EXTRA_DOOR_ODDS, dice)
        }
    }
}

fn shape(size: Size, dice: &mut Dice) -> Plan {
    let (width, height) = (u64::from(size.width()), u64::from(size.height()));
    let (outline, percent) = (dice.below(4), u64::from(dice.between(30, 60)));
    Plan::from_fn(size, |square| {
        // Distances from the centre, as percentages of the way to the edge.
        let across = (2 * u64::from(square.x) + 1).abs_diff(width) * 100 / width;
        let up = (2 * u64::from(square.y) + 1).abs_diff(height) * 100 / height;
        match outline {
            0 => across.min(up) <= percent,
            1 => across.max(up) >= percent,
            2 => across * across + up * up <= 100 * 100,
            _ => across + up <= 70 + percent,
        }
    })
}

/// The spans of one room along a side, or of two if it is to be divided and has the space.
fn halves(side: u32, divided: bool, dice: &mut Dice) -> Vec<Range<u32>> {
    if !divided || side < 2 * SMALLEST_ROOM + WALL {
        return std::iter::once(0..side).collect();
    }
    let least = SMALLEST_ROOM.max(side / 4);
    let wall = dice.between(least, side - WALL - least);
    vec![0..wall, wall + WALL..side]
}

/// The spans of rooms of about `room` squares along a side.
fn cells(side: u32, room: u32) -> Vec<Range<u32>> {
    let pitched = u64::from(side + WALL);
    let least = if side >= 2 * SMALLEST_ROOM + WALL { 2 } else { 1 };
    let count = (pitched / u64::from(room + WALL)).max(least);
    let edge = |cell: u64| (cell * pitched / count) as u32;
    (0..count).map(|cell| edge(cell)..edge(cell + 1) - WALL).collect()
}

/// A grid of rooms. Kruskal's algorithm on walls in random order puts in the doors that join them
/// all, and each other wall gets one with a chance of one in `extra_door_odds`.
fn house(
    size: Size,
    spans: &[Vec<Range<u32>>; 2],
    extra_door_odds: usize,
    dice: &mut Dice,
) -> Plan {
    let [columns, rows] = spans;
    let mut plan = Plan::from_fn(size, |_| false);
    let mut walls = Vec::new();
    for room in 0..columns.len() * rows.len() {
        let (column, row) = (room % columns.len(), room / columns.len());
        plan.clear(columns[column].clone(), rows[row].clone());
        walls.extend((column + 1 < columns.len()).then_some((room, room + 1)));
        walls.extend((row + 1 < rows.len()).then_some((room, room + columns.len())));
    }
    let mut leaders: Vec<_> = (0..columns.len() * rows.len()).collect();
    while !walls.is_empty() {
        let (room, beyond) = walls.swap_remove(dice.below(walls.len()));
        let [near, far] = [room, beyond].map(|room| leader(&mut leaders, room));
        leaders[near] = far;
        if near != far || dice.below(extra_door_odds) == 0 {
            let (files, ranks) = (&columns[room % columns.len()], &rows[room / columns.len()]);
            for _ in 0..dice.between(1, 2) {
                if beyond == room + columns.len() {
                    plan.clear(door(files, dice), ranks.end..ranks.end + WALL);
                } else {
                    plan.clear(files.end..files.end + WALL, door(ranks, dice));
                }
            }
        }
    }
    plan
}

fn door(wall: &Range<u32>, dice: &mut Dice) -> Range<u32> {
    let width = dice.between(1, 2);
    let from = dice.between(wall.start, wall.end - width);
    from..from + width
}

fn leader(leaders: &mut [usize], mut room: usize) -> usize {
    while leaders[room] != room {
        leaders[room] = leaders[leaders[room]];
        room = leaders[room];
    }
    room
}
