//! Keeping an eye on a long search from a thread of its own: Ctrl-C, progress and the time left.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tourlab_lab::{Result, interrupt};
use tourlab_search::{Budget, Run};

use crate::terminal::say;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// A shorter count shows no progress.
const BEFORE_BAR: Duration = Duration::from_millis(500);
const BEFORE_LOG: Duration = Duration::from_secs(2);
/// Lines in a log come twice as far apart each time, up to this.
const LONGEST_SILENCE: Duration = Duration::from_secs(600);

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

/// A bar on a terminal, and an occasional line in a log.
pub struct Gauge {
    units: usize,
    finished_before: usize,
    began: Instant,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

impl Gauge {
    pub fn new(units: usize, finished_before: usize) -> Self {
        Self { units, finished_before, began: Instant::now(), next_line: BEFORE_LOG, bar: None }
    }

    /// Shows that so many units have been finished since it began.
    pub fn show(&mut self, newly_finished: usize) {
        let elapsed = self.began.elapsed();
        if io::stderr().is_terminal() {
            if elapsed >= BEFORE_BAR {
                let words = self.words(newly_finished, elapsed);
                let bar = self.bar.get_or_insert_with(|| bar(self.units));
                bar.set_position((self.finished_before + newly_finished) as u64);
                bar.set_message(words);
            }
        } else if elapsed >= self.next_line {
            self.next_line = elapsed + elapsed.min(LONGEST_SILENCE);
            say(self.words(newly_finished, elapsed));
        }
    }

    fn words(&self, newly_finished: usize, elapsed: Duration) -> String {
        let (units, finished) = (self.units, self.finished_before + newly_finished);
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
}

impl Drop for Gauge {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn bar(units: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("[{bar:16}] {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(units as u64).with_style(style.progress_chars("=> "))
}

/// A span in the largest unit of which it has two.
fn roughly(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "h"), (60.0, "min")];
    let (unit, name) =
        units.into_iter().find(|(unit, _)| seconds >= 2.0 * unit).unwrap_or((1.0, "s"));
    format!("{:.0} {name}", seconds / unit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_goes_by_the_pace_of_this_run_alone() {
        let words = |newly| Gauge::new(1000, 400).words(newly, Duration::from_secs(60));
        assert_eq!(words(100), "50% (500 of 1000 units) after 60 s, about 5 min left");
        assert_eq!(words(0), "40% (400 of 1000 units) after 60 s, time left unknown");
    }
}
