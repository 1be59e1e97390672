//! Playing a path in the terminal, a square at a time.

use std::io::{self, IsTerminal};
use std::time::Duration;

use tourlab_board::Problem;
use tourlab_lab::Result;
use tourlab_problems::picture;

use crate::terminal::{colour, emit, say};

const SLOWEST_STEP: Duration = Duration::from_millis(120);
const LONGEST_SHOW: Duration = Duration::from_secs(8);

/// Leaves the whole path on the screen. Returns `false`, and says why, if it cannot be played.
pub fn play(problem: &Problem, path: &[u32]) -> Result<bool> {
    let frame = |steps: usize, colour| {
        let mut text = Vec::new();
        picture::write_numbered(&mut text, problem, &path[..steps], colour)
            .map(|()| String::from_utf8_lossy(&text).into_owned())
    };
    let screen = terminal_size::terminal_size().filter(|_| io::stdout().is_terminal());
    let Some((columns, rows)) =
        screen.map(|(width, height)| (usize::from(width.0), usize::from(height.0)))
    else {
        say("note: --animate needs a terminal, so here is the last frame");
        return Ok(false);
    };
    let last = if problem.size().area() <= columns * rows {
        frame(path.len(), false)?
    } else {
        String::new()
    };
    let lines = last.lines().count();
    if !(1..rows).contains(&lines) || last.lines().any(|line| line.chars().count() > columns) {
        say("note: the board is too large to animate in this terminal, so here is the last frame");
        return Ok(false);
    }

    let pause = SLOWEST_STEP.min(LONGEST_SHOW / path.len().max(1) as u32);
    emit(|out| {
        // The names of a graph take more lines as its path grows.
        let mut lines = 0;
        for steps in 1..=path.len() {
            if steps > 1 {
                std::thread::sleep(pause);
                write!(out, "\x1b[{lines}F")?;
            }
            let frame = frame(steps, colour())?;
            lines = frame.lines().count();
            write!(out, "{}", frame.replace('\n', "\x1b[K\n"))?;
            out.flush()?;
        }
        Ok(())
    })?;
    Ok(true)
}
