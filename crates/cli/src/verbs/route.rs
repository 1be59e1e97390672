//! `tourlab route`.

use clap::Args;
use tourlab_lab::{Error, Result};

use crate::exit::Exit;

/// Not built yet
#[derive(Args)]
pub struct Route {}

impl Route {
    pub fn run(&self) -> Result<Exit> {
        Err(Error::failure("route is not built yet"))
    }
}
