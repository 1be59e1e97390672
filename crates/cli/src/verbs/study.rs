//! `tourlab study`.

use clap::Args;
use tourlab_lab::{Error, Result};

use crate::exit::Exit;

/// Not built yet
#[derive(Args)]
pub struct Study {}

impl Study {
    pub fn run(&self) -> Result<Exit> {
        Err(Error::failure("study is not built yet"))
    }
}
