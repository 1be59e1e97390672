//! Running one solver, of whatever kind. Every answer is checked, and no fault is fatal.
//!
//! Each kind of program has a driver, which knows how to start a solve and read its outcome. A
//! [`Session`] gives them all the same face. Nothing here knows that there are two sides.

mod benchmark;
mod command;
mod exec;
mod interface;
mod lines;
mod rehearsing;
mod repeats;
mod stale_files;
mod tidy;
mod worker;

use std::ffi::OsString;

use tourlab_process::Fault;
use tourlab_protocol::{Measure, Request};
use tourlab_records::Status;

pub(crate) use self::benchmark::iterations_to_simulate;
pub(crate) use self::interface::{Abilities, Turn};
use self::interface::{Driver, Setting};
pub(crate) use self::rehearsing::rehearsal_of;
use self::repeats::Repeats;
use self::stale_files::StaleFiles;
use self::tidy::TidyInputs;
pub(crate) use self::tidy::{SAMPLES_OF_A_TIDY_COMMAND, is_tidy_on_samples};
use crate::built::Program;
use crate::fresh_copy::FreshCopy;
use crate::input_task::file_of;
use crate::kind::Kind;
use crate::rehearsal::Rehearsal;
use crate::{Case, Contender, Result, Trial};

/// A solver's process, started when first needed and again after a fault.
pub struct Session<'a> {
    setting: Setting<'a>,
    driver: Box<dyn Driver + 'a>,
    /// The batch that is under way, for a program that makes one solve at a time.
    repeats: Option<Repeats>,
    /// Whether each output goes to the project's check as it comes.
    checks_at_once: bool,
    /// Set if it is a command that is not rehearsed on each case.
    tidy_inputs: Option<TidyInputs>,
}

impl<'a> Session<'a> {
    /// A session on `cores`, or on any core if none are given.
    pub fn new(contender: &'a Contender<'a>, cores: &'a [usize]) -> Self {
        let driver: Box<dyn Driver> = match &contender.program {
            None => Box::new(worker::WorkerDriver::default()),
            Some(program @ Program { benches: Some(benches), .. }) => {
                Box::new(benchmark::BenchmarkDriver::new(program, benches))
            }
            Some(program) if program.kind == Kind::Exec => Box::new(exec::ExecDriver::new(program)),
            Some(program) => Box::new(command::CommandDriver::new(program)),
        };
        let setting =
            Setting { contender, cores, wrapper: Vec::new(), copy: None, hash_seed: None };
        Self { setting, driver, repeats: None, checks_at_once: true, tidy_inputs: None }
    }

    /// Spares a command its rehearsals, if it `is_tidy`.
    pub(crate) fn taken_as_tidy(self, is_tidy: bool) -> Self {
        Self { tidy_inputs: is_tidy.then(TidyInputs::default), ..self }
    }

    pub(crate) fn is_taken_as_tidy(&self) -> bool {
        self.tidy_inputs.is_some()
    }

    pub(crate) fn cores(&self) -> &'a [usize] {
        self.setting.cores
    }

    /// Ends its process. The next request starts another.
    pub(crate) fn stop(&mut self) {
        self.driver.take_process();
    }

    /// Runs the program under another, such as valgrind.
    pub(crate) fn under(mut self, wrapper: Vec<OsString>) -> Self {
        self.setting.wrapper = wrapper;
        self
    }

    /// Runs a copy of the worker, if there is one, in place of the original.
    pub(crate) fn running(mut self, copy: Option<&'a FreshCopy>) -> Self {
        self.setting.copy = copy;
        self
    }

    /// Gives its program this seed for the hashes of its dictionaries, if it is written in Python.
    pub(crate) fn set_hash_seed(&mut self, seed: u32) {
        self.setting.hash_seed = Some(seed);
    }

    /// Leaves it to the caller to [`Session::check`] outputs. A sampler would see the check run.
    pub(crate) fn checking_later(self) -> Self {
        Self { checks_at_once: false, ..self }
    }

    /// Lets the process end by itself, so that its wrapper writes its output.
    pub(crate) fn finish(mut self) {
        if let Some(process) = self.driver.take_process() {
            process.finish(interface::PATIENCE_WITH_WRAPPER);
        }
    }

    /// What the solver can do on `case`.
    pub(crate) fn abilities(&self, case: &Case) -> Result<Abilities> {
        if self.tidy_inputs.is_some() {
            return Ok(Abilities::default());
        }
        Ok(self.driver.abilities(&*rehearsal_of(self.setting.contender, case)?))
    }

    /// Starts the process now, so that a solve can begin at once. If that fails, so will the solve.
    pub(crate) fn start(&mut self) {
        let _ = self.driver.start(&self.setting);
    }

    /// Whether its program starts as it should.
    pub(crate) fn can_start(mut self) -> bool {
        self.driver.can_start(&self.setting)
    }

    /// Puts `request` to the solver and judges the reply as an answer to `case`. The only error is
    /// the lab's own, such as an interruption: all that the solver does wrong is in the trial.
    pub fn run(&mut self, case: &Case, request: Request) -> Result<Trial> {
        loop {
            if let Turn::Done(trial) = self.take_turn(case, &request)? {
                return Ok(*trial);
            }
        }
    }

    /// [`Session::run`] with a measure.
    pub(crate) fn measure(
        &mut self,
        case: &Case,
        mut request: Request,
        measure: Measure,
    ) -> Result<Trial> {
        request.measure = Some(measure);
        self.run(case, request)
    }

    /// Begins `request`, or lets it go on from its last pause.
    pub(crate) fn take_turn(&mut self, case: &Case, request: &Request) -> Result<Turn> {
        let rehearsal = match &mut self.tidy_inputs {
            Some(inputs) => inputs.for_next_run(self.setting.contender, case)?.into(),
            None => rehearsal_of(self.setting.contender, case)?,
        };
        let trial = match self.drive(case, request, &rehearsal)? {
            Turn::Paused => return Ok(Turn::Paused),
            Turn::Done(trial) if self.checks_at_once => {
                Self::check(self.setting.contender, case, *trial, &rehearsal)?
            }
            Turn::Done(trial) => *trial,
        };
        if self.driver.makes_batches() {
            return Ok(Turn::Done(Box::new(trial)));
        }
        Ok(Repeats::add(&mut self.repeats, trial, request))
    }

    /// Puts an output for a project's own input to the project's check, if it has one.
    pub(crate) fn check(
        contender: &Contender,
        case: &Case,
        trial: Trial,
        rehearsal: &Rehearsal,
    ) -> Result<Trial> {
        let Some(checker) = contender.checker().filter(|_| trial.status == Status::Solved) else {
            return Ok(trial);
        };
        let stale = StaleFiles::of(contender, case, &trial, rehearsal);
        let objection = |file: &std::path::Path| stale.objection_to(file);
        // A check may run the program too, and so leave the same files for the next run to find.
        let _alone = contender.build.rehearsals.take_turn_if(!rehearsal.leftovers.is_empty());
        let flaw =
            checker.flaw(file_of(case), &trial, (&objection, contender.build.users.as_ref()));
        rehearsal.leftovers.remove_those_elsewhere();
        Ok(flaw?.map_or(trial, |flaw| Trial::without_answer(Status::Wrong, flaw)))
    }

    /// A program that misbehaves gets a trial that says how, and loses its process.
    fn drive(&mut self, case: &Case, request: &Request, rehearsal: &Rehearsal) -> Result<Turn> {
        let trial = match self.driver.take_turn(&self.setting, case, request, rehearsal) {
            Ok(turn) => return Ok(turn),
            Err(Fault::Lab(error)) => return Err(error),
            Err(Fault::Broke(cause)) => Trial::without_answer(Status::Error, cause),
            Err(Fault::Hung(patience)) => {
                let cause = format!("hung: no reply within {:.1} s", patience.as_secs_f64());
                Trial { hung: true, ..Trial::without_answer(Status::Error, cause) }
            }
        };
        self.driver.take_process();
        Ok(Turn::Done(Box::new(trial)))
    }
}
