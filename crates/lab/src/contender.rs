//! A solver spec, bound to the program that runs it.

use std::process::Command;

use tourlab_builds::Variables;
use tourlab_probe::emulation;
use tourlab_protocol::{AUTO, SolverCard};

use crate::benches::Benches;
use crate::built::{Program, Workload};
use crate::checker::Checker;
use crate::command_line::{CommandLine, SEED};
use crate::executable::Executable;
use crate::input_task::{benchmark_of, file_of, is_input};
use crate::kind::{Kind, Nature};
use crate::{Build, Case, SolverChoice, Trial, Worker, launcher};

/// A solver of one build: in its worker, or a program of its own.
#[derive(Clone, Debug)]
pub struct Contender<'a> {
    /// The solver.
    pub choice: SolverChoice,
    /// The build that holds it. A bare `exec:` spec makes no use of that.
    pub build: &'a Build,
    /// Absent for a solver in the worker.
    pub(crate) program: Option<Program>,
    /// Whether it runs the cases that list no solvers of their own.
    pub(crate) is_of_suite: bool,
    /// Whether someone asked for it, as opposed to its being one of all that its build has.
    pub(crate) is_named: bool,
}

impl<'a> Contender<'a> {
    /// A solver that is taken to exist. [`contender`](crate::contender()) makes sure of that.
    pub fn unchecked(build: &'a Build, choice: SolverChoice) -> Self {
        let bare = choice.command().map(|line| Program {
            name: choice.spec.clone(),
            kind: Kind::Exec,
            line: line.to_owned(),
            parameters: Vec::new(),
            folder: ".".into(),
            workload: None,
            benches: None,
        });
        let program = build.program(&choice.spec).map(|it| it.as_solver(&choice.spec)).or(bare);
        Self { choice, build, program, is_of_suite: true, is_named: true }
    }

    /// Its name in records.
    pub fn label(&self) -> &str {
        &self.choice.label
    }

    /// Whether `case` is meant for it. It may still refuse the task itself.
    pub fn runs(&self, case: &Case) -> bool {
        let is_for_counting =
            !self.is_named && self.card(case).is_some_and(|card| card.for_counting);
        let is_of_suite = self.is_of_suite && (case.task.counts() || !is_for_counting);
        self.serves(case) && case.lineup.admits(&self.choice, is_of_suite)
    }

    /// Whether it is a solver for this kind of problem, or for this input.
    pub(crate) fn serves(&self, case: &Case) -> bool {
        if let Some(benchmark) = benchmark_of(case) {
            let is_listed =
                self.benches().is_some_and(|benches| benches.names.contains(&benchmark.name));
            return is_listed && benchmark.program == self.choice.spec;
        }
        match self.workload() {
            Some(workload) => is_input(case) && workload.cases.contains(&case.family),
            None if is_input(case) || self.benches().is_some() => false,
            None => self.program.is_some() || self.choice.spec == AUTO || self.card(case).is_some(),
        }
    }

    /// Whether it has said beforehand that it cannot take `case`.
    pub fn refuses(&self, case: &Case) -> bool {
        self.card(case).is_some_and(|card| case.task.refusal_by(card).is_some())
    }

    /// The worker that holds it, unless it is a program of its own.
    pub(crate) fn worker(&self) -> Option<&'a Worker> {
        self.build.worker.as_ref().filter(|_| self.program.is_none())
    }

    /// What it can do, as a program of its kind.
    pub(crate) fn nature(&self) -> Nature {
        self.program.as_ref().map_or(Nature::OF_WORKER, |program| program.kind.nature())
    }

    /// Whether it can be counted and sampled only from outside, as a whole process.
    pub(crate) fn lacks_instruments(&self) -> bool {
        !self.nature().has_instruments
    }

    /// The file that it runs, if a copy of that would do as well.
    pub(crate) fn executable(&self) -> Option<&Executable> {
        self.worker()
            .map(|worker| &worker.executable)
            .or_else(|| self.benches()?.executable.as_ref())
    }

    /// The benchmarks that it holds, if it is a harness's program.
    pub(crate) fn benches(&self) -> Option<&Benches> {
        self.program.as_ref()?.benches.as_deref()
    }

    /// Whether its code is another architecture's, which can be counted and never timed.
    pub(crate) fn is_foreign(&self) -> bool {
        self.worker().is_some_and(|worker| worker.emulated_by.is_some())
            || self.build.is_emulated && self.is_in_tree()
    }

    /// Whose machine code it is.
    pub(crate) fn architecture(&self) -> &'static str {
        if self.is_foreign() { emulation::ARCHITECTURE } else { std::env::consts::ARCH }
    }

    /// Whether it is a program that was built from its side's revision.
    pub(crate) fn is_in_tree(&self) -> bool {
        self.build.tree.is_some() && self.build.program(&self.choice.spec).is_some()
    }

    /// Whether it is a user's own program: one that their project names, or a command.
    pub(crate) fn is_users_own(&self) -> bool {
        self.is_in_tree() || self.workload().is_some() && !self.is_foreign()
    }

    /// The variables that keep it within its side's copy, if it has one.
    pub(crate) fn variables(&self) -> Variables {
        let tree = self.build.tree.as_ref().filter(|_| self.is_in_tree());
        let mut variables = tree.map(|tree| tree.variables.clone()).unwrap_or_default();
        if let Some((benches, program)) = self.benches().zip(self.program.as_ref()) {
            benches.add_variables(&program.folder, &mut variables);
        }
        variables
    }

    /// `line` as it runs it, in its own folder and with these `variables`.
    pub(crate) fn in_own_folder(&self, line: &CommandLine, variables: &Variables) -> Command {
        let mut command = line.command();
        variables.apply(&mut command);
        if let Some(program) = &self.program {
            command.current_dir(&program.folder);
        }
        command
    }

    /// How many cores it gets on `case`. A command may use them all, unless the user has said otherwise.
    pub(crate) fn cores_on(&self, case: &Case) -> usize {
        if self.nature().takes_requests || case.has_set_threads { case.threads } else { usize::MAX }
    }

    /// For a program of its own, the words of its command that name a program or a file. Two solvers
    /// with the same ones are one program with other arguments, and so have one layout.
    pub(crate) fn program_files(&self) -> Option<Vec<&str>> {
        let program = self.program.as_ref()?;
        let mut words = program.line.split_whitespace().skip_while(|word| word.contains('='));
        let first = words.next()?;
        let is_file = |word: &&str| program.folder.join(word.trim_matches(['"', '\''])).is_file();
        Some([first].into_iter().chain(words.filter(is_file)).collect())
    }

    /// Its spec, and all that a project's file says of how it is run and read.
    pub(crate) fn definition(&self) -> String {
        let line = self.program.as_ref().map(|program| &program.line);
        let (check, prepare) = (self.checker().map(|checker| &checker.line), self.prepare());
        let answers = self.program.as_ref().map(Program::answers);
        let metrics = self.program.iter().flat_map(Program::metrics).map(ToString::to_string);
        let metrics: Vec<_> = metrics.collect();
        let SolverChoice { label, spec } = &self.choice;
        format!("{label} {spec} {line:?} {check:?} {prepare:?} {answers:?} {metrics:?}")
    }

    pub(crate) fn prepare(&self) -> Option<&str> {
        self.workload()?.prepare.as_deref()
    }

    /// How much of the time of a run goes on starting any process, if its time is that of a whole one.
    pub(crate) fn start_cost_ns(&self) -> u64 {
        let program = self.program.as_ref().filter(|_| self.nature().is_timed_whole);
        program.map_or(0, |program| launcher::start_cost_ns(&program.line))
    }

    pub(crate) fn checker(&self) -> Option<&Checker> {
        self.workload()?.checker.as_ref()
    }

    /// Whether it solves a project's own inputs, and nothing says if an output is right.
    pub(crate) fn lacks_check(&self) -> bool {
        self.workload().is_some() && self.checker().is_none()
    }

    /// Whether a run that gave this `answer` and passed the check has proved it. A check that verifies a
    /// solution would fail that answer with no output, while one that cannot verify it passes any.
    pub(crate) fn proves(&self, case: &Case, answer: &str) -> bool {
        let bare = Trial { named_answer: Some(answer.to_owned()), ..Trial::default() };
        let flaw = self.checker().map(|checker| {
            checker.flaw(file_of(case), &bare, (&|_| None, self.build.users.as_ref()))
        });
        matches!(flaw, Some(Ok(Some(_))))
    }

    /// Whether it is a command whose exit status is its answer, so that it may print what it likes.
    pub(crate) fn has_answers(&self) -> bool {
        self.program.as_ref().is_some_and(|program| !program.answers().is_empty())
    }

    /// Whether it may use more than one thread on `case`, which makes its nodes a matter of chance.
    pub(crate) fn is_threaded_on(&self, case: &Case) -> bool {
        case.threads > 1 && self.card(case).is_none_or(|card| card.threaded)
    }

    /// Whether it is known to do the same on `case` whatever the seed.
    pub(crate) fn is_fixed_on(&self, case: &Case) -> bool {
        match &self.program {
            Some(program) if !self.nature().takes_requests => {
                !program.line.contains(SEED) && !self.prepare().is_some_and(|it| it.contains(SEED))
            }
            _ => !self.is_seeded_on(case) && !self.is_threaded_on(case),
        }
    }

    /// Whether the seed may change what it does on `case`.
    pub(crate) fn is_seeded_on(&self, case: &Case) -> bool {
        self.card(case).is_none_or(|card| card.seeded)
    }

    fn workload(&self) -> Option<&Workload> {
        match &self.program {
            Some(program) => program.workload.as_deref(),
            None => self.build.worker_workload.as_deref(),
        }
    }

    fn card(&self, case: &Case) -> Option<&SolverCard> {
        self.worker()?.hello.card(case.task.problem(), self.choice.name())
    }
}
