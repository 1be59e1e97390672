//! The ways to keep a visited mask.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

pub trait Mask {
    fn read(&self) -> u64;
    fn set(&mut self, bit: u64);
    fn clear(&mut self, bit: u64);
}

impl Mask for u64 {
    fn read(&self) -> u64 {
        *self
    }

    fn set(&mut self, bit: u64) {
        *self |= bit;
    }

    fn clear(&mut self, bit: u64) {
        *self &= !bit;
    }
}

/// Others could read it, and only its owner writes it. `LOCKED` writes would be safe from anyone.
#[derive(Default)]
#[repr(align(64))]
pub struct Shared<const LOCKED: bool>(AtomicU64);

impl<const LOCKED: bool> Mask for &Shared<LOCKED> {
    fn read(&self) -> u64 {
        self.0.load(Relaxed)
    }

    fn set(&mut self, bit: u64) {
        if LOCKED {
            self.0.fetch_or(bit, Relaxed);
        } else {
            self.0.store(self.read() | bit, Relaxed);
        }
    }

    fn clear(&mut self, bit: u64) {
        if LOCKED {
            self.0.fetch_and(!bit, Relaxed);
        } else {
            self.0.store(self.read() & !bit, Relaxed);
        }
    }
}

pub struct Guarded<'a> {
    pub masks: &'a Mutex<Vec<u64>>,
    pub thread: usize,
}

impl Guarded<'_> {
    fn with<T>(&self, action: impl FnOnce(&mut u64) -> T) -> T {
        action(&mut self.masks.lock().unwrap_or_else(PoisonError::into_inner)[self.thread])
    }
}

impl Mask for Guarded<'_> {
    fn read(&self) -> u64 {
        self.with(|mask| *mask)
    }

    fn set(&mut self, bit: u64) {
        self.with(|mask| mask.set(bit));
    }

    fn clear(&mut self, bit: u64) {
        self.with(|mask| mask.clear(bit));
    }
}
