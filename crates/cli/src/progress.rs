//! Progress on standard error: a bar on a terminal, and a line for each stage in a log.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use tourlab_lab::Progress;

use crate::terminal::say;

pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Self {
        Self(if io::stderr().is_terminal() {
            ProgressBar::no_length()
        } else {
            ProgressBar::hidden()
        })
    }

    /// Prints a line that stays, above the bar.
    pub fn say(&self, line: &str) {
        self.0.suspend(|| say(line));
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Progress for Bar {
    fn stage(&self, name: &str, steps: usize) {
        if self.0.is_hidden() {
            return say(format_args!("{name}..."));
        }
        let template = match steps {
            0 => "{prefix} {spinner} {elapsed} {wide_msg}",
            _ => "{prefix} [{bar:24}] {pos}/{len} {elapsed} {wide_msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.0.set_style(style.progress_chars("=> "));
        }
        self.0.reset();
        self.0.set_length(steps as u64);
        self.0.set_prefix(name.replace(char::is_control, " "));
        self.0.set_message("");
        // A ticking thread could disturb a timing, so it ticks seldom.
        self.0.enable_steady_tick(Duration::from_millis(500));
    }

    fn step(&self, what: &str) {
        self.0.set_message(what.replace(char::is_control, " "));
        self.0.inc(1);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.clear();
    }
}
