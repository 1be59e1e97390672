//! `tourlab bench`.

mod sides;

use clap::Args;
use tourlab_lab::gate::Contest;
use tourlab_lab::{Contender, Result, ask_oracle, describe_run, instruments, interrupt, measure};
use tourlab_probe::callgrind::CacheModel;
use tourlab_records::{Records, RunKind};

use self::sides::{Old, SideArgs, Sides};
use crate::args::{GateArgs, RunArgs, SuiteArgs};
use crate::exit::Exit;
use crate::progress::Bar;
use crate::run_folder::{RunFolder, verdict};

/// Run a suite: check every answer, time it, count events and draw flamegraphs
#[derive(Args)]
#[command(after_help = "Examples:
  tourlab bench
  tourlab bench --against main --solver bitmask
  tourlab bench --save-baseline before;  (edit)  ; tourlab bench --baseline before
  tourlab bench --new-build lto=fat
  tourlab bench --boards mine.csv --solver exact --solver 'exec:python3 mine.py'")]
pub struct Bench {
    /// A solver to run; may be repeated [default: the suite's, or all]
    #[arg(long = "solver", value_name = "SPEC")]
    solvers: Vec<String>,
    /// Also simulate this cache, as in neoverse-n1 or l1d=32K/8,l2=1M/16; may be repeated
    #[arg(long = "cache-model", value_name = "NAME", conflicts_with = "no_profile")]
    cache_models: Vec<CacheModel>,
    #[command(flatten)]
    suite: SuiteArgs,
    #[command(flatten)]
    sides: SideArgs,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    run: RunArgs,
}

impl Bench {
    pub fn run(&self) -> Result<Exit> {
        let mut suite = self.suite.load(&self.solvers)?;
        if !self.cache_models.is_empty() {
            suite.cache_models.clone_from(&self.cache_models);
        }
        interrupt::defer()?;
        let bar = Bar::new();
        let folder = RunFolder::claim_for(RunKind::Suite, self.run.out.as_deref(), &suite.name)?;
        let Sides { new, new_label, old } = self.sides.prepare(&bar)?;
        let roster = Contender::roster(&new, &suite)?;
        ask_oracle(&mut suite, &new, &bar)?;

        let mut records =
            Records { info: describe_run(&suite, &new, &roster), ..Records::default() };
        if let Old::Missing(why) = &old {
            records.info.notes.push(format!("Nothing was compared: {why}."));
        }
        if matches!(old, Old::Worker { identical: false, .. }) {
            // The gate counts events on every case anyway, and its user is waiting for a verdict.
            suite.probe.get_or_insert_with(|| vec![suite.cases[0].id.clone()]);
        }
        let mut work = || {
            measure(&suite, &roster, &mut records, &bar)?;
            if !self.run.no_profile {
                instruments::gather(&suite, &roster, &mut records, &bar)?;
            }
            if let Old::Worker { worker, label, identical } = &old {
                let contest = Contest::of_workers(&suite, (label, worker), (&new_label, &new))?;
                let settings = self.run.gate_settings(&self.gate);
                if *identical {
                    records.comparison = Some(contest.identical(&suite, &settings));
                } else {
                    contest.run_into(&suite, &settings, &mut records, &bar)?;
                }
            }
            Ok(())
        };
        let ended = work();
        bar.clear();

        let exit = verdict(&folder.close(records, ended)?, self.run.strict);
        match old {
            // Whoever named what to compare with must not take exit 0 for a pass.
            Old::Missing(why) if exit == Exit::Done && !self.sides.is_best_effort() => {
                Err(why.within("nothing was compared"))
            }
            Old::Missing(_) if exit == Exit::Done && self.run.strict => Ok(Exit::Regression),
            _ => Ok(exit),
        }
    }
}
