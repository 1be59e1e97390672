//! All that a Rust crate needs in order to be gated by tourlab.

use sudoku::Grid;
use tourlab_runner::{Allocator, Solvers};

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn write(answer: &Option<Grid>) -> String {
    answer.as_ref().map_or("no solution".to_owned(), Grid::to_string)
}

fn main() -> std::io::Result<()> {
    Solvers::new(str::parse::<Grid>, write)
        .plain("plain", sudoku::solve)
        .metered("metered", |grid, meter| sudoku::solve_while(grid, || meter.tick()))
        .serve()
}
