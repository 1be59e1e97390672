//! Finding two vertices whose removal parts a graph into two large pieces.
//!
//! By Menger's theorem, two sets of vertices are either joined by three paths that share no vertex,
//! or parted by fewer than three vertices. The sets here are balls around random vertices. Single
//! vertices would not do, since every vertex with two neighbours has a cut around it that is of no
//! use. A cut can be missed, which costs only time.

use super::effort::{Effort, Spent};
use crate::adjacency::{Adjacency, NONE};

/// The vertices of a ball, and so the fewest that a piece can have.
const BALL: usize = 24;
/// A piece with a tenth of the vertices is then missed about once in 500 times.
const TRIES: usize = 32;

pub struct Cut {
    /// Two vertices, or fewer if the graph has no cycle through them all.
    pub gates: Vec<u32>,
    /// For each vertex, whether it lies on the first side of the gates.
    pub is_first: Vec<bool>,
}

pub fn find(graph: &Adjacency, effort: &mut Effort) -> Result<Option<Cut>, Spent> {
    if (graph.order() as usize) < 4 * BALL {
        return Ok(None);
    }
    for _ in 0..TRIES {
        let [sources, sinks] = [(); 2].map(|()| ball(graph, effort.dice.u32(..graph.order())));
        let touches = |&vertex: &u32| {
            sinks.contains(&vertex)
                || sinks.iter().any(|&sink| graph.arc_between(vertex, sink).is_some())
        };
        if !sources.iter().any(touches)
            && let Some(cut) = Flow::new(graph, &sources, &sinks).small_cut(effort)?
        {
            return Ok(Some(cut));
        }
    }
    Ok(None)
}

fn ball(graph: &Adjacency, centre: u32) -> Vec<u32> {
    let (mut ball, mut done) = (vec![centre], 0);
    while done < ball.len() {
        for &neighbour in graph.neighbours(ball[done]).iter().take(2 * BALL) {
            if ball.len() < BALL && !ball.contains(&neighbour) {
                ball.push(neighbour);
            }
        }
        done += 1;
    }
    ball
}

/// So that only one path can use a vertex, it has two ports: paths come in by the first, and cross
/// to the second to go on.
fn entrance(vertex: u32) -> usize {
    2 * vertex as usize
}

fn exit(vertex: u32) -> usize {
    2 * vertex as usize + 1
}

/// Paths from the sources to the sinks that share no other vertex.
struct Flow<'a> {
    graph: &'a Adjacency,
    sources: &'a [u32],
    is_sink: Vec<bool>,
    /// For a vertex on a path, the vertex before it.
    before: Vec<u32>,
    /// For each port that the last search reached, the port that it came from.
    reached_from: Vec<u32>,
}

impl<'a> Flow<'a> {
    fn new(graph: &'a Adjacency, sources: &'a [u32], sinks: &[u32]) -> Self {
        let order = graph.order() as usize;
        let mut is_sink = vec![false; order];
        sinks.iter().for_each(|&sink| is_sink[sink as usize] = true);
        Self {
            graph,
            sources,
            is_sink,
            before: vec![NONE; order],
            reached_from: vec![NONE; 2 * order],
        }
    }

    fn small_cut(mut self, effort: &mut Effort) -> Result<Option<Cut>, Spent> {
        for _ in 0..3 {
            let Some(end) = self.search(effort)? else {
                let is_reached = |port: usize| self.reached_from[port] != NONE;
                let all = 0..self.graph.order();
                let is_gate =
                    |&vertex: &u32| is_reached(entrance(vertex)) && !is_reached(exit(vertex));
                let gates = all.clone().filter(is_gate).collect();
                let is_first = all.map(|vertex| is_reached(exit(vertex))).collect();
                return Ok(Some(Cut { gates, is_first }));
            };
            self.add_path_to(end);
        }
        Ok(None)
    }

    /// Looks breadth first for one more path, which may push the others aside by running backwards
    /// along them. Returns the port of the sink that it reaches.
    fn search(&mut self, effort: &mut Effort) -> Result<Option<usize>, Spent> {
        self.reached_from.fill(NONE);
        let mut queue: Vec<usize> = self.sources.iter().map(|&source| exit(source)).collect();
        queue.iter().for_each(|&port| self.reached_from[port] = port as u32);
        let mut done = 0;
        while let Some(&port) = queue.get(done) {
            done += 1;
            let vertex = port as u32 / 2;
            let before = self.before[vertex as usize];
            let mut reach = |next: usize| {
                if self.reached_from[next] == NONE {
                    self.reached_from[next] = port as u32;
                    queue.push(next);
                }
            };
            if port == exit(vertex) {
                effort.examine(self.graph.degree(vertex))?;
                self.graph.neighbours(vertex).iter().for_each(|&next| reach(entrance(next)));
                if before != NONE {
                    reach(entrance(vertex));
                }
            } else if self.is_sink[vertex as usize] {
                return Ok(Some(port));
            } else {
                reach(exit(if before == NONE { vertex } else { before }));
            }
        }
        Ok(None)
    }

    fn add_path_to(&mut self, mut port: usize) {
        while self.reached_from[port] as usize != port {
            let (vertex, from) = (port as u32 / 2, self.reached_from[port]);
            if port == entrance(vertex) {
                self.before[vertex as usize] = if from / 2 == vertex { NONE } else { from / 2 };
            }
            port = from as usize;
        }
    }
}
