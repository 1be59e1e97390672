//! Answers and files as people write them. Each is read rightly or refused, and never misread.

mod answers;
mod budgets;
#[path = "../common/mod.rs"]
mod common;
mod files;
