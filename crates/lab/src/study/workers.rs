//! The programs that a study's solvers run in.

use super::Variant;
use super::sample::Obstacle;
use crate::build::{BuildSettings, Builder, Checkout, Found};
use crate::{Case, Contender, Error, Progress, Result, Worker};

/// This program's own worker, and one for each build setting that a study names.
pub(super) struct Workers<'a> {
    own: &'a Worker,
    built: Vec<(BuildSettings, Result<Worker, String>)>,
}

impl<'a> Workers<'a> {
    /// Builds the working tree with each of the `variants`' settings.
    pub fn prepare<'v>(
        own: &'a Worker,
        variants: impl Iterator<Item = &'v Variant>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut built: Vec<(BuildSettings, _)> = Vec::new();
        for settings in variants.filter_map(|variant| variant.build.as_ref()) {
            if built.iter().all(|(earlier, _)| earlier != settings) {
                let worker = match Checkout::discover() {
                    Ok(Found::Present(checkout)) => {
                        let builder = Builder::new(&checkout)?;
                        Ok(builder.worker(builder.working_tree(), settings, progress)?)
                    }
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    Ok(Found::Absent(why)) | Err(why) => {
                        Err(format!("it builds tourlab from a checkout, and {why}"))
                    }
                };
                built.push((settings.clone(), worker));
            }
        }
        Ok(Self { own, built })
    }

    pub fn contender(&self, variant: &Variant, cases: &[Case]) -> Result<Contender<'_>, Obstacle> {
        let built =
            self.built.iter().find(|(settings, _)| Some(settings) == variant.build.as_ref());
        let worker = match built {
            Some((_, worker)) => worker.as_ref().map_err(|why| Obstacle::Gap(why.clone()))?,
            None => self.own,
        };
        Ok(Contender::new(worker, variant.choice.clone(), cases)?)
    }
}
