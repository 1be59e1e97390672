//! Keeping an eye on a long search from a thread of its own: Ctrl-C, progress and the time left.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use tourlab_lab::{Result, interrupt};
use tourlab_search::{Budget, Run};

use crate::progress::roughly;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

/// A search on one thread looks up from its work only if it has a deadline, so this gives it one.
pub fn stoppable(budget: Budget) -> Budget {
    Budget { timeout: budget.timeout.or(Some(Duration::MAX)), ..budget }
}

/// Does `work`, while another thread calls `look` now and then. Ctrl-C stops the run.
pub fn watched<T>(run: &Run, mut look: impl FnMut() + Send, work: impl FnOnce() -> T) -> Result<T> {
    interrupt::defer()?;
    thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                if interrupt::check().is_err() {
                    run.stop();
                }
                look();
            }
        })?;
        Ok(work())
    })
}

/// How far a count of `units` has come, and how long the rest will take at the pace of this run.
pub fn time_left(
    units: usize,
    finished_before: usize,
    newly_finished: usize,
    elapsed: Duration,
) -> String {
    let finished = finished_before + newly_finished;
    let left = match newly_finished {
        0 => "time left unknown".to_owned(),
        _ => {
            let each = elapsed.as_secs_f64() / newly_finished as f64;
            format!("about {} left", roughly(each * (units - finished) as f64))
        }
    };
    let (percent, elapsed) = (100 * finished / units.max(1), roughly(elapsed.as_secs_f64()));
    format!("{percent}% ({finished} of {units} units) after {elapsed}, {left}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_goes_by_the_pace_of_this_run_alone() {
        let words = |newly| time_left(1000, 400, newly, Duration::from_secs(60));
        assert_eq!(words(100), "50% (500 of 1000 units) after 60 s, about 5 min left");
        assert_eq!(words(0), "40% (400 of 1000 units) after 60 s, time left unknown");
    }
}
