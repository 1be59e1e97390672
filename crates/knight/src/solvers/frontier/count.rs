//! The sweep that counts cycles: a layer of states for each vertex, made from the layer before.

use std::sync::{Mutex, MutexGuard, PoisonError};

use tourlab_search::{Meter, Run, on_threads};

use super::cut::forecast;
use super::expand::Expander;
use super::layer::{Bucket, Count, Entry, Held, Writer, block_bytes, buckets_for};
use super::order::Order;
use super::step::{Planner, Step};
use crate::adjacency::Adjacency;
use crate::mates::Mates;

/// With fewer buckets than this for each, threads cost more to start than they save.
const BUCKETS_PER_THREAD: usize = 4;
/// A table that grows takes up to this many times its size for a moment.
const TABLE_GROWTH: usize = 4;
/// A forecast is believed only once a layer takes this share of the memory, and only if it is this
/// many times too large. It can be ten times too high, and must not end a count that would fit.
const SHARE_BEFORE_FORECAST: usize = 256;
const MARGIN_OF_FORECAST: f64 = 16.0;

/// Why a sweep gave no count.
#[derive(Clone, Copy)]
pub enum Halt {
    Budget,
    /// The next layer would not fit.
    Memory {
        swept: usize,
        states: usize,
    },
    /// The layer after so many steps is forecast to take these bytes, which is far too many.
    Forecast {
        swept: usize,
        bytes: f64,
    },
    /// It has more states than it was allowed.
    Long,
    Overflow,
}

pub struct Sweep<'a> {
    graph: &'a Adjacency,
    run: &'a Run<'a>,
    most_bytes: usize,
    /// One for each thread of the steps that are shared out. A meter draws nodes from the budget in
    /// slices, so a new one for each step would waste the rest of a slice every time.
    thread_meters: Vec<Mutex<Meter<'a>>>,
}

impl<'a> Sweep<'a> {
    pub fn new(graph: &'a Adjacency, run: &'a Run<'a>, most_bytes: usize) -> Self {
        let thread_meters = (0..run.threads()).map(|_| Mutex::new(run.meter())).collect();
        Self { graph, run, most_bytes, thread_meters }
    }

    /// The states that were expanded on several threads, which the caller's meter did not count.
    pub fn shared_nodes(&self) -> u64 {
        (0..self.thread_meters.len()).map(|thread| self.meter_of(thread).nodes()).sum()
    }

    fn meter_of(&self, thread: usize) -> MutexGuard<'_, Meter<'a>> {
        self.thread_meters[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of cycles through every vertex, each counted once. It halts rather than go through
    /// more than `most_states`.
    pub fn count(
        &self,
        order: &Order,
        most_states: usize,
        meter: &mut Meter,
    ) -> Result<u128, Halt> {
        if order.width <= u64::SLOTS {
            self.count_in::<u64>(order, most_states, meter)
        } else {
            self.count_in::<u128>(order, most_states, meter)
        }
    }

    /// Most counts fit in 64 bits, and those take less memory and time.
    fn count_in<S: Mates>(
        &self,
        order: &Order,
        most_states: usize,
        meter: &mut Meter,
    ) -> Result<u128, Halt> {
        match self.sweep::<S, u64>(order, most_states, meter) {
            Err(Halt::Overflow) => self.sweep::<S, u128>(order, most_states, meter),
            counted => counted,
        }
    }

    fn sweep<S: Mates, C: Count>(
        &self,
        order: &Order,
        mut states_left: usize,
        meter: &mut Meter,
    ) -> Result<u128, Halt> {
        let vertices = &order.vertices;
        let mut planner = Planner::new(self.graph, order.width);
        let mut bytes_to_forecast_at = self.most_bytes / SHARE_BEFORE_FORECAST;
        let held = Held::default();
        held.add(block_bytes::<S, C>());
        let mut layer = vec![vec![vec![Entry { state: S::UNTOUCHED, count: C::from(1) }]]];
        let mut step = planner.sweep::<S>(vertices[0]);
        let mut expander = Expander::default();
        // After the step of the last vertex but one, that one is full and has nothing left to do.
        for (swept, &vertex) in vertices.iter().enumerate().skip(1) {
            let states: usize = layer.iter().flatten().map(Vec::len).sum();
            if states == 0 {
                return Ok(0);
            }
            states_left = states_left.checked_sub(states).ok_or(Halt::Long)?;
            // Forecasting takes a pass over the graph, so it is done again only when the layers double.
            let bytes = states * size_of::<Entry<S, C>>();
            if bytes > bytes_to_forecast_at {
                self.check_forecast(order, swept - 1, bytes)?;
                bytes_to_forecast_at = 2 * bytes;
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
                    work.expand(new_writer(), &mut Expander::default(), &mut self.meter_of(thread))
                })
            } else {
                vec![work.expand(new_writer(), &mut expander, meter)]
            };
            layer = vec![Vec::new(); buckets_for(states)];
            for writer in written {
                writer?.finish(&mut layer);
            }
            step = next_step;
            self.run.progress(swept as u64, vertices.len() as u64 - 1);
        }
        match layer.iter().flatten().flatten().next().map(|entry| entry.count) {
            Some(count) if count == C::OVERFLOWED => Err(Halt::Overflow),
            Some(count) => Ok(count.into()),
            None => Ok(0),
        }
    }

    /// Scales the forecast of the later layers by the true size of the one after `swept` vertices.
    fn check_forecast(&self, order: &Order, swept: usize, bytes: usize) -> Result<(), Halt> {
        let Some(now) = swept.checked_sub(1) else { return Ok(()) };
        let mut states = forecast(self.graph, &order.vertices);
        // Behind a cut that is only a few vertices deep, most ways to pair its ends cannot occur yet.
        for (depth, states) in (1..).zip(&mut states) {
            *states *= f64::from((2 * order.width).min(depth)).powi(2);
        }
        let peak =
            (now..states.len()).max_by(|&a, &b| states[a].total_cmp(&states[b])).unwrap_or(now);
        let bytes = bytes as f64 * states[peak] / states[now];
        if bytes > MARGIN_OF_FORECAST * self.most_bytes as f64 {
            return Err(Halt::Forecast { swept: peak + 1, bytes });
        }
        Ok(())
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
        expander: &mut Expander<S, C>,
        meter: &mut Meter,
    ) -> Result<Writer<'w, S, C>, Halt> {
        while let Some(bucket) = self.claim() {
            for block in &bucket {
                if !meter.spend(block.len() as u64) {
                    return Err(Halt::Budget);
                }
            }
            if self.held.bytes() + TABLE_GROWTH * expander.bytes() > self.most_bytes {
                return Err(self.when_full);
            }
            expander.expand(self.step, &bucket, &mut writer);
            self.held.release(bucket.len() * block_bytes::<S, C>());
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
        let sweep = Sweep::new(graph, run, usize::MAX);
        assert_eq!(
            sweep.count(order, usize::MAX, &mut run.meter()).ok(),
            Some(u128::from(RING) + 2)
        );
    }
}
