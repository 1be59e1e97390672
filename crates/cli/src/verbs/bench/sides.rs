//! Which worker `bench` measures, and which it compares that with.

use std::path::Path;

use clap::Args;
use tourlab_lab::build::{Baselines, BuildSettings, Builder, Checkout};
use tourlab_lab::{Error, Result, Worker};

use crate::own_worker::own_worker;
use crate::progress::Bar;
use crate::run_folder::REPORTS;

#[derive(Args)]
#[command(next_help_heading = "Comparison")]
pub struct SideArgs {
    /// Compare the working tree, uncommitted edits included, with this git revision
    #[arg(long, value_name = "GIT_REF")]
    against: Option<String>,
    /// Compare with the merge base of the default branch, unless another flag names an old side
    #[arg(long)]
    against_base: bool,
    /// Compare with a worker kept by --save-baseline
    #[arg(long, value_name = "NAME", conflicts_with_all = ["against", "old_build"])]
    baseline: Option<String>,
    /// Keep the present worker under this name
    #[arg(long, value_name = "NAME")]
    save_baseline: Option<String>,
    /// Build the old side with these profile keys and rustc flags, as in "lto=fat -Ctarget-cpu=native"
    #[arg(long, value_name = "SETTINGS", allow_hyphen_values = true)]
    old_build: Option<BuildSettings>,
    /// Likewise for the new side; without --against, both sides are the working tree
    #[arg(long, value_name = "SETTINGS", allow_hyphen_values = true)]
    new_build: Option<BuildSettings>,
    /// Time the two sides even if they are the same program
    #[arg(long)]
    no_shortcut: bool,
}

pub struct Sides {
    pub new: Worker,
    pub new_label: String,
    pub old: Old,
}

pub enum Old {
    NotWanted,
    /// A comparison was wanted, and this is why there can be none.
    Missing(Error),
    Worker {
        worker: Box<Worker>,
        label: String,
        identical: bool,
    },
}

impl SideArgs {
    /// Whether the comparison was only a default, which may be missing without harm.
    pub fn is_best_effort(&self) -> bool {
        self.against.is_none() && self.baseline.is_none() && !self.has_build_settings()
    }

    pub fn prepare(&self, bar: &Bar) -> Result<Sides> {
        let baselines = Baselines::new(Path::new(REPORTS).join("baselines"));
        let saved = self
            .baseline
            .as_ref()
            .map(|name| Ok::<_, Error>((name, baselines.load(name)?)))
            .transpose()?;
        let needs_source =
            self.against_base || !self.is_best_effort() || self.save_baseline.is_some();
        let mut sides = match needs_source.then(Checkout::discover) {
            Some(Ok(checkout)) => self.build_in(&checkout, bar)?,
            Some(Err(why)) if self.wants_revision() => Sides::of_this_program(Old::Missing(why))?,
            _ => Sides::of_this_program(Old::NotWanted)?,
        };
        if let Some((name, worker)) = saved {
            sides.old = self.old_side(worker, format!("baseline {name}"), &sides.new)?;
        }
        match &sides.old {
            Old::Missing(Error::Interrupted) => return Err(Error::Interrupted),
            Old::Missing(why) => {
                bar.say(&format!("warning: measuring without a comparison: {why}"))
            }
            _ => {}
        }
        if let Some(name) = &self.save_baseline {
            if self.baseline.as_ref() == Some(name) {
                return Err(Error::bad_input(format!(
                    "--save-baseline would replace {name:?} before it is compared; use another name"
                )));
            }
            baselines.save(name, &sides.new)?;
            bar.say(&format!("saved the baseline {name}"));
        }
        Ok(sides)
    }

    fn has_build_settings(&self) -> bool {
        self.old_build.is_some() || self.new_build.is_some()
    }

    /// Whether the old side is to be built from source.
    fn wants_revision(&self) -> bool {
        let by_default = self.against_base && self.save_baseline.is_none();
        self.baseline.is_none()
            && (self.against.is_some() || self.has_build_settings() || by_default)
    }

    fn build_in(&self, checkout: &Checkout, bar: &Bar) -> Result<Sides> {
        let tree = checkout.working_tree()?;
        let old_revision = self.wants_revision().then(|| match &self.against {
            Some(name) => checkout.revision(name),
            None if self.has_build_settings() => checkout.working_tree(),
            None => checkout.merge_base(),
        });
        let old_revision = match old_revision.transpose() {
            Ok(revision) => revision,
            Err(why) => return Sides::of_this_program(Old::Missing(why)),
        };
        let may_skip_builds =
            !self.no_shortcut && !self.has_build_settings() && self.save_baseline.is_none();
        if let Some(old) =
            old_revision.as_ref().filter(|old| may_skip_builds && old.has_same_source(&tree))
        {
            let (worker, label) = (Box::new(own_worker()?), old.label.clone());
            let sides = Sides::of_this_program(Old::Worker { worker, label, identical: true })?;
            return Ok(Sides { new_label: tree.label, ..sides });
        }

        let builder = Builder::new(checkout)?;
        let [old_build, new_build] =
            [&self.old_build, &self.new_build].map(|settings| settings.clone().unwrap_or_default());
        // The new side is built last, so that the next edit rebuilds only what it touches.
        let built = old_revision.map(|old| (builder.worker(&old, &old_build, bar), old.label));
        let new = builder.worker(&tree, &new_build, bar)?;
        let old = match built {
            Some((Ok(worker), label)) => self.old_side(worker, label, &new)?,
            Some((Err(why), _)) => Old::Missing(why),
            None => Old::NotWanted,
        };
        Ok(Sides { new, new_label: tree.label, old })
    }

    fn old_side(&self, worker: Worker, label: String, new: &Worker) -> Result<Old> {
        let identical = !self.no_shortcut && worker.is_identical_to(new)?;
        Ok(Old::Worker { worker: Box::new(worker), label, identical })
    }
}

impl Sides {
    fn of_this_program(old: Old) -> Result<Self> {
        Ok(Self { new: own_worker()?, new_label: "this program".to_owned(), old })
    }
}
