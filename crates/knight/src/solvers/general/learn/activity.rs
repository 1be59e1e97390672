//! Which edge has had most to do with recent conflicts (as in MiniSat).

use crate::adjacency::NONE;

/// How much more each conflict counts than the one before.
const GROWTH: f64 = 1.05;
const RESCALE_ABOVE: f64 = 1e100;

/// A binary heap of edges by score, in which an edge can be found to raise it.
pub struct Activity {
    scores: Vec<f64>,
    heap: Vec<u32>,
    /// Each edge's place in the heap, or `NONE`.
    places: Vec<u32>,
    reward: f64,
}

impl Activity {
    /// Until there are conflicts, the edges come in about the order of `first_to_last`.
    pub fn new(first_to_last: Vec<u32>) -> Self {
        let edges = first_to_last.len();
        let (mut scores, mut places) = (vec![0.0; edges], vec![NONE; edges]);
        for (place, &edge) in (0..).zip(&first_to_last) {
            scores[edge as usize] = 1e-3 / f64::from(place + 1);
            places[edge as usize] = place;
        }
        Self { scores, heap: first_to_last, places, reward: 1.0 }
    }

    #[inline]
    pub fn bump(&mut self, edge: usize) {
        self.scores[edge] += self.reward;
        if self.places[edge] != NONE {
            self.raise(edge as u32, self.places[edge] as usize);
        }
    }

    /// Call after each conflict.
    pub fn age(&mut self) {
        self.reward *= GROWTH;
        if self.reward > RESCALE_ABOVE {
            self.reward /= RESCALE_ABOVE;
            self.scores.iter_mut().for_each(|score| *score /= RESCALE_ABOVE);
        }
    }

    #[inline]
    pub fn put_back(&mut self, edge: usize) {
        if self.places[edge] == NONE {
            self.heap.push(edge as u32);
            self.raise(edge as u32, self.heap.len() - 1);
        }
    }

    pub fn take_highest(&mut self) -> Option<usize> {
        let last = self.heap.pop()?;
        let highest = self.heap.first().copied().unwrap_or(last);
        if highest != last {
            self.lower_from_top(last);
        }
        self.places[highest as usize] = NONE;
        Some(highest as usize)
    }

    fn raise(&mut self, edge: u32, mut place: usize) {
        while place > 0 && self.score_at((place - 1) / 2) < self.scores[edge as usize] {
            self.put(self.heap[(place - 1) / 2], place);
            place = (place - 1) / 2;
        }
        self.put(edge, place);
    }

    fn lower_from_top(&mut self, edge: u32) {
        let mut place = 0;
        while 2 * place + 1 < self.heap.len() {
            let (left, right) = (2 * place + 1, (2 * place + 2).min(self.heap.len() - 1));
            let child = if self.score_at(right) > self.score_at(left) { right } else { left };
            if self.score_at(child) <= self.scores[edge as usize] {
                break;
            }
            self.put(self.heap[child], place);
            place = child;
        }
        self.put(edge, place);
    }

    fn score_at(&self, place: usize) -> f64 {
        self.scores[self.heap[place] as usize]
    }

    fn put(&mut self, edge: u32, place: usize) {
        self.heap[place] = edge;
        self.places[edge as usize] = place as u32;
    }
}
