//! `tourlab tune`.

use clap::Args;
use tourlab_lab::{Error, Result};

use crate::exit::Exit;

/// Not built yet
#[derive(Args)]
pub struct Tune {}

impl Tune {
    pub fn run(&self) -> Result<Exit> {
        Err(Error::failure("tune is not built yet"))
    }
}
