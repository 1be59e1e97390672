//! Whether the new side needs more memory than the old. That is the heap of a solver in a worker, and the
//! resident memory of any other program.

use tourlab_records::Status;

use super::checked::{Checked, Run};
use crate::sides::{Side, Sides};

/// A smaller rise is no regression, however large a share of a small heap it is.
const LEAST_RISE_BYTES: u64 = 16 << 10;
/// The kernel counts resident pages in batches, and maps a library's pages by luck of their address.
const LEAST_RESIDENT_RISE_BYTES: u64 = 1 << 20;
/// A smaller heap counts as this large, or no threshold could accept a rise from nothing.
const LEAST_BASE_BYTES: u64 = 1 << 10;

/// Each side's greatest peak over the seeds on which both did the same job: they solved it, or
/// gave up at the same point of the same search. A side that stops early may not have reached its peak.
pub(crate) fn peaks(checked: &Checked) -> Option<Sides<u64>> {
    let gave_up =
        |run: &Run| run.status == Status::GaveUp && !run.timed_out() && !checked.search_differs;
    let alike = checked.runs.iter().filter(|runs| runs.both(Run::succeeded) || runs.both(gave_up));
    let bytes =
        |run: Run| if checked.weighs_resident_set { run.resident_bytes } else { run.heap_bytes };
    let peak = |side: Side| alike.clone().filter_map(|runs| bytes(runs[side])).max();
    Sides::from_fn(|side| Some(peak(side)?.max(checked.timed_peaks[side]))).transpose()
}

/// New over old. There is none if only the new side uses the heap at all.
pub(crate) fn ratio(peaks: Sides<u64>) -> Option<f64> {
    match peaks {
        Sides { old: 0, new: 0 } => Some(1.0),
        Sides { old: 0, .. } => None,
        _ => Some(peaks.map(|&bytes| bytes as f64).ratio()),
    }
}

/// The peaks, if they rise by more than the fraction `threshold`.
pub(crate) fn rise(checked: &Checked, threshold: f64) -> Option<Sides<u64>> {
    peaks(checked).filter(|peaks| exceeds(peaks.new, peaks.old, checked, threshold))
}

/// The peaks, if the way back would be such a rise.
pub(crate) fn fall(checked: &Checked, threshold: f64) -> Option<Sides<u64>> {
    peaks(checked).filter(|peaks| exceeds(peaks.old, peaks.new, checked, threshold))
}

fn exceeds(bytes: u64, base: u64, checked: &Checked, threshold: f64) -> bool {
    let least =
        if checked.weighs_resident_set { LEAST_RESIDENT_RISE_BYTES } else { LEAST_RISE_BYTES };
    bytes > base + least && bytes as f64 > base.max(LEAST_BASE_BYTES) as f64 * (1.0 + threshold)
}

/// Whether the peaks differ, and seeds, threads or a garbage collector could be the cause.
pub(crate) fn may_differ_by_chance(checked: &Checked, threshold: f64) -> bool {
    let has_chance = checked.is_threaded || checked.search_differs || checked.weighs_resident_set;
    has_chance && rise(checked, threshold).or(fall(checked, threshold)).is_some()
}

#[cfg(test)]
mod tests {
    use tourlab_records::Stop;

    use super::*;

    const KIB: u64 = 1024;

    fn holding(bytes: u64) -> Run {
        Run { heap_bytes: Some(bytes), ..Run::solved_in(64) }
    }

    fn fails(old: Run, new: Run) -> bool {
        rise(&Checked::of([Sides { old, new }]), 0.25).is_some()
    }

    #[test]
    fn a_rise_must_pass_both_the_share_and_the_bytes() {
        assert!(fails(holding(100 * KIB), holding(126 * KIB)));
        assert!(fails(holding(0), holding(17 * KIB)));
        assert!(!fails(holding(100 * KIB), holding(125 * KIB)));
        assert!(!fails(holding(KIB), holding(17 * KIB)));
        assert!(!fails(holding(200 * KIB), holding(100 * KIB)));
    }

    #[test]
    fn a_threshold_can_accept_a_rise_from_nothing() {
        let checked = Checked::of([Sides { old: holding(0), new: holding(100 * KIB) }]);
        assert!(rise(&checked, 98.0).is_some() && rise(&checked, 99.0).is_none());
    }

    #[test]
    fn a_run_that_was_cut_short_is_not_held_against_one_that_finished() {
        let cut = Run { status: Status::GaveUp, stopped: Some(Stop::Time), ..holding(KIB) };
        assert!(!fails(cut, holding(100 * KIB)));
    }
}
