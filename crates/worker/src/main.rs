//! The worker alone, which the gate builds at other git revisions.

use std::io::{self, BufReader};

#[global_allocator]
static ALLOCATOR: tourlab_runner::Allocator = tourlab_runner::Allocator;

fn main() -> io::Result<()> {
    let (mut input, mut output) = (BufReader::new(io::stdin()), io::stdout());
    tourlab_runner::problem::serve(tourlab_problems::IN_WORKER, &mut input, &mut output)
}
