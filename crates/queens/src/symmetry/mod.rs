//! The eight symmetries of the board.

mod cases;
mod unique;

pub use cases::{cases, led_by};
pub use unique::{count_unique, is_least_image};
