//! The sweep that counts cycles: a layer of states for each vertex, made from the layer before.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tourlab_search::{Meter, Run, on_threads};

use super::layer::{Bucket, Count, Held, Writer, block_bytes, buckets_for};
use super::order::Order;
use super::step::{Planner, Step};
use crate::adjacency::Adjacency;
use crate::mates::{Mates, StateTable};

/// With fewer buckets than this for each, threads cost more to start than they save.
const BUCKETS_PER_THREAD: usize = 4;
/// A table that grows takes up to this many times its size for a moment.
const TABLE_GROWTH: usize = 4;

/// Why a sweep gave no count.
#[derive(Clone, Copy)]
pub enum Halt {
    Budget,
    /// The next layer would not fit.
    Memory {
        swept: usize,
        states: usize,
    },
    Overflow,
}

pub struct Sweep<'a> {
    graph: &'a Adjacency,
    order: &'a Order,
    run: &'a Run<'a>,
    most_bytes: usize,
    /// One for each thread of the steps that are shared out. A meter draws nodes from the budget in
    /// slices, so a new one for each step would waste the rest of a slice every time.
    thread_meters: Vec<Mutex<Meter<'a>>>,
}

impl<'a> Sweep<'a> {
    pub fn new(
        graph: &'a Adjacency,
        order: &'a Order,
        run: &'a Run<'a>,
        most_bytes: usize,
    ) -> Self {
        let thread_meters = (0..run.threads()).map(|_| Mutex::new(run.meter())).collect();
        Self { graph, order, run, most_bytes, thread_meters }
    }

    /// The states that were expanded on several threads, which the caller's meter did not count.
    pub fn shared_nodes(&self) -> u64 {
        (0..self.thread_meters.len()).map(|thread| self.meter_of(thread).nodes()).sum()
    }

    fn meter_of(&self, thread: usize) -> MutexGuard<'_, Meter<'a>> {
        self.thread_meters[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of cycles through every vertex, each counted once.
    pub fn count(&self, meter: &mut Meter) -> Result<u128, Halt> {
        if self.order.width <= u64::SLOTS {
            self.count_in::<u64>(meter)
        } else {
            self.count_in::<u128>(meter)
        }
    }

    /// Most counts fit in 64 bits, and those take less memory and time.
    fn count_in<S: Mates>(&self, meter: &mut Meter) -> Result<u128, Halt> {
        match self.sweep::<S, u64>(meter) {
            Err(Halt::Overflow) => self.sweep::<S, u128>(meter),
            counted => counted,
        }
    }

    fn sweep<S: Mates, C: Count>(&self, meter: &mut Meter) -> Result<u128, Halt> {
        let vertices = &self.order.vertices;
        let mut planner = Planner::new(self.graph, self.order.width);
        let held = Held::default();
        held.add(block_bytes::<S, C>());
        let mut layer = vec![vec![vec![(S::UNTOUCHED, C::from(1))]]];
        let mut step = planner.sweep::<S>(vertices[0]);
        let mut table = StateTable::default();
        // After the step of the last vertex but one, that one is full and has nothing left to do.
        for (swept, &vertex) in vertices.iter().enumerate().skip(1) {
            let states = layer.iter().flatten().map(Vec::len).sum();
            if states == 0 {
                return Ok(0);
            }
            let next_step = planner.sweep(vertex);
            let threads = self.run.threads().min(layer.len() / BUCKETS_PER_THREAD);
            let work = Work {
                step: &step,
                buckets: Mutex::new(layer),
                held: &held,
                most_bytes: self.most_bytes,
                when_full: Halt::Memory { swept, states },
            };
            let new_writer = || Writer::new(&next_step, buckets_for(states), &held);
            let written = if threads > 1 {
                on_threads(threads, |thread| {
                    work.expand(
                        new_writer(),
                        &mut StateTable::default(),
                        &mut self.meter_of(thread),
                    )
                })
            } else {
                vec![work.expand(new_writer(), &mut table, meter)]
            };
            layer = vec![Vec::new(); buckets_for(states)];
            for writer in written {
                writer?.finish(&mut layer);
            }
            step = next_step;
            self.run.progress(swept as u64, vertices.len() as u64 - 1);
        }
        match layer.iter().flatten().flatten().next() {
            Some(&(_, count)) if count == C::OVERFLOWED => Err(Halt::Overflow),
            Some(&(_, count)) => Ok(count.into()),
            None => Ok(0),
        }
    }
}

/// One step, as its threads share it.
struct Work<'a, S, C> {
    step: &'a Step<S>,
    /// Those that no thread has claimed.
    buckets: Mutex<Vec<Bucket<S, C>>>,
    held: &'a Held,
    most_bytes: usize,
    when_full: Halt,
}

impl<S: Mates, C: Count> Work<'_, S, C> {
    /// Claims buckets until none is left, and writes their successors.
    fn expand<'w>(
        &self,
        mut writer: Writer<'w, S, C>,
        table: &mut StateTable<S, C>,
        meter: &mut Meter,
    ) -> Result<Writer<'w, S, C>, Halt> {
        while let Some(bucket) = self.claim() {
            table.clear(bucket.iter().map(Vec::len).sum());
            for block in bucket {
                if !meter.spend(block.len() as u64) {
                    return Err(Halt::Budget);
                }
                if self.held.bytes() + TABLE_GROWTH * table.bytes() > self.most_bytes {
                    return Err(self.when_full);
                }
                for (state, count) in block {
                    self.step.successors(state, |successor| {
                        table.insert(successor, count, |sum| *sum = sum.plus(count));
                    });
                }
                self.held.release(block_bytes::<S, C>());
            }
            for &(state, count) in table.entries() {
                if self.step.is_viable(state) {
                    writer.push(state, count);
                }
            }
        }
        Ok(writer)
    }

    fn claim(&self) -> Option<Bucket<S, C>> {
        self.buckets.lock().ok()?.pop()
    }
}

#[cfg(test)]
mod tests {
    use tourlab_search::Settings;

    use super::*;

    /// A prism over a ring of even length has two more cycles than the ring has vertices. To sweep
    /// one ring before the other is a poor order, which fills most slots of the wider state.
    #[test]
    fn a_sweep_that_is_too_wide_for_64_bits_counts_rightly() {
        const RING: u32 = 20;
        let fill = |vertex: u32, row: &mut Vec<u32>| {
            let along = [1, RING - 1].map(|step| vertex / RING * RING + (vertex + step) % RING);
            let mut neighbours = [along[0], along[1], (vertex + RING) % (2 * RING)];
            neighbours.sort_unstable();
            row.extend(neighbours);
        };
        let graph = &Adjacency::from_rows(2 * RING, 0, || false, fill).unwrap();
        let order = &Order { vertices: (0..2 * RING).collect(), width: RING + 2, cost: 0.0 };
        let run = &Run::new(Settings::default());
        let sweep = Sweep::new(graph, order, run, usize::MAX);
        assert_eq!(sweep.count(&mut run.meter()).ok(), Some(u128::from(RING) + 2));
    }
}
