//! How much memory a piece of work takes: on the heap, and in the whole process.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::system_files::{SystemFiles, field};

static TRACKING: AtomicBool = AtomicBool::new(false);
/// Negative after the work frees what was allocated before it.
static LEVEL: AtomicI64 = AtomicI64::new(0);
static PEAK: AtomicI64 = AtomicI64::new(0);
static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

/// The system allocator with a tally, which costs one relaxed load while tracking is off.
/// Nothing is tracked unless this is the global allocator.
///
/// ```
/// use tourlab_probe::memory::{self, CountingAllocator};
///
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
///
/// fn main() {
///     memory::start_tracking();
///     drop(std::hint::black_box(vec![0_u8; 1000]));
///     assert_eq!(memory::stop_tracking().peak_bytes, 1000);
/// }
/// ```
pub struct CountingAllocator;

/// What all threads did with the heap while tracking was on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HeapUse {
    /// The most bytes in use at once, above the level at the start.
    pub peak_bytes: u64,
    /// Calls that allocated or resized a block.
    pub allocations: u64,
}

/// Starts a fresh tally.
pub fn start_tracking() {
    LEVEL.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    ALLOCATIONS.store(0, Relaxed);
    TRACKING.store(true, Relaxed);
}

/// Ends the tally.
pub fn stop_tracking() -> HeapUse {
    TRACKING.store(false, Relaxed);
    HeapUse { peak_bytes: PEAK.load(Relaxed) as u64, allocations: allocations_so_far() }
}

/// Whether [`CountingAllocator`] is the global allocator. This ends any tally in progress.
pub fn is_counting() -> bool {
    start_tracking();
    drop(std::hint::black_box(Box::new(0_u8)));
    stop_tracking().allocations > 0
}

/// The allocations since [`start_tracking`].
#[inline]
pub fn allocations_so_far() -> u64 {
    ALLOCATIONS.load(Relaxed)
}

/// The largest resident size of this program so far.
pub fn peak_rss_bytes() -> Option<u64> {
    // `getrusage` would report the parent's peak, which survives `exec`.
    let status = SystemFiles::real().text("proc/self/status")?;
    let kibibytes: u64 = field(&status, "VmHWM")?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[inline]
fn tally(block: *mut u8, old_size: usize, new_size: usize) -> *mut u8 {
    if TRACKING.load(Relaxed) && !block.is_null() {
        let growth = new_size as i64 - old_size as i64;
        PEAK.fetch_max(LEVEL.fetch_add(growth, Relaxed) + growth, Relaxed);
        ALLOCATIONS.fetch_add(u64::from(new_size > 0), Relaxed);
    }
    block
}

// SAFETY: every call goes to `System` unchanged, and the tally neither allocates nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        tally(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        tally(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        tally(unsafe { System.realloc(block, layout, new_size) }, layout.size(), new_size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(tally(block, layout.size(), 0), layout) }
    }
}
