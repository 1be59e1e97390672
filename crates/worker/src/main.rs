//! The worker alone, which the gate builds at other git revisions.

#[global_allocator]
static ALLOCATOR: tourlab_worker::Allocator = tourlab_worker::Allocator;

fn main() -> std::io::Result<()> {
    tourlab_worker::serve(std::io::BufReader::new(std::io::stdin()), std::io::stdout())
}
