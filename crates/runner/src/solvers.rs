//! A project's own problem: functions from a parsed input to an answer.

use std::fmt::Display;
use std::hint::black_box;
use std::{fs, io};

use tourlab_protocol::input::{self, Input, Output};
use tourlab_protocol::{AUTO, Claim, Fields, Reply, SolverCard};
use tourlab_search::{Meter, Run, SolverInfo, suggestion};

use crate::job::{Job, Measured, Outcome};
use crate::serving::{Answered, Asked, Problem, serve};

type Read<I> = Box<dyn Fn(&str) -> Result<I, String>>;
type Solve<I, A> = Box<dyn Fn(&I, &Run) -> Outcome<A>>;

/// The solvers of one problem, whose inputs are `I` and whose answers are `A`.
///
/// A solver is called many times on one input, and must give an equal answer each time, unless the
/// project allows it several threads. It must not print to standard output, which the lab reads.
pub struct Solvers<I, A> {
    read: Read<I>,
    write: Box<dyn Fn(&A) -> String>,
    solvers: Vec<(SolverInfo, Solve<I, A>)>,
}

impl<I, A: PartialEq> Solvers<I, A> {
    /// `read` parses the text of an input file. `write` gives the text of an answer, which is what
    /// the project's `check` reads. Neither is measured.
    pub fn new<E: Display>(
        read: impl Fn(&str) -> Result<I, E> + 'static,
        write: impl Fn(&A) -> String + 'static,
    ) -> Self {
        let read = Box::new(move |text: &str| read(text).map_err(|cause| cause.to_string()));
        Self { read, write: Box::new(write), solvers: Vec::new() }
    }

    /// Adds a plain function, which runs to its end each time.
    pub fn plain(self, name: &'static str, solve: impl Fn(&I) -> A + 'static) -> Self {
        self.with(name, move |input, _| Outcome {
            answer: solve(input),
            nodes: None,
            reading: None,
        })
    }

    /// Adds a search that calls [`Meter::tick`] for each node, and returns as soon as that is
    /// `false`. The lab can then count its nodes, hold it to a budget, and interleave long solves.
    pub fn metered(
        self,
        name: &'static str,
        solve: impl Fn(&I, &mut Meter) -> A + 'static,
    ) -> Self {
        self.with(name, move |input, run| {
            let mut meter = run.meter();
            let answer = solve(input, &mut meter);
            Outcome { answer, nodes: Some(meter.nodes()), reading: None }
        })
    }

    /// Answers the lab on standard input and output, until it has no more requests.
    pub fn serve(&self) -> io::Result<()> {
        for (place, (info, _)) in self.solvers.iter().enumerate() {
            let name = info.name;
            if self.solvers[..place].iter().any(|(earlier, _)| earlier.name == name) {
                return Err(io::Error::other(format!("two solvers are named {name}")));
            }
            if name == AUTO || name.contains(':') || name.is_empty() || name != name.trim() {
                return Err(io::Error::other(format!("a solver cannot be named {name:?}")));
            }
        }
        serve(&[self], &mut io::BufReader::new(io::stdin()), &mut io::stdout())
    }

    fn with(
        mut self,
        name: &'static str,
        solve: impl Fn(&I, &Run) -> Outcome<A> + 'static,
    ) -> Self {
        // Nothing shows whether a function starts threads, so any may where the case allows them.
        let info = SolverInfo::new(name, "").ignores_seed().threaded().node_unit("node");
        self.solvers.push((info, Box::new(solve)));
        self
    }

    fn job(&self, spec: &str, Input { input }: Input) -> Result<Call<'_, I, A>, String> {
        let Some((info, solve)) = self.solvers.iter().find(|(info, _)| info.name == spec) else {
            let hint = suggestion(spec, self.solvers.iter().map(|(info, _)| info.name));
            return Err(format!("unknown solver {spec:?}; {hint}"));
        };
        let text = input.map(fs::read_to_string).transpose().map_err(|cause| cause.to_string());
        let input = text.and_then(|text| (self.read)(&text.unwrap_or_default()));
        let input = input.map_err(|cause| format!("it cannot read its input: {cause}"))?;
        Ok(Call { info, solve, input })
    }
}

impl<I, A: PartialEq> Problem for Solvers<I, A> {
    fn solvers(&self) -> Vec<SolverCard> {
        self.solvers.iter().map(|(info, _)| SolverCard::new(input::PROBLEM, info)).collect()
    }

    fn takes(&self, problem: &str) -> bool {
        problem == input::PROBLEM
    }

    fn answer(&self, asked: &Asked, line: &[u8]) -> Result<Answered, Box<Reply>> {
        let input = serde_json::from_slice(line).map_err(Asked::unreadable)?;
        let job = self.job(asked.request.solver.as_deref().unwrap_or_default(), input);
        let job = job.map_err(|cause| Reply::refusal(Claim::Error, cause))?;
        let Measured { answer, mut reply } = asked.measure(&job)?;
        // Whatever a search returns after its meter has refused a node is no answer.
        if reply.limit.is_some() {
            return Ok(Answered { reply, answer: Ok(Fields::default()) });
        }
        reply.status = Claim::Solved;
        Ok(Answered { reply, answer: Fields::of(&Output { output: (self.write)(&answer) }) })
    }
}

struct Call<'a, I, A> {
    info: &'a SolverInfo,
    solve: &'a Solve<I, A>,
    input: I,
}

impl<I, A: PartialEq> Job for Call<'_, I, A> {
    type Answer = A;

    const HAS_SETUP: bool = false;

    fn info(&self) -> &SolverInfo {
        self.info
    }

    #[inline(never)]
    fn solve(&self, run: &Run) -> Outcome<A> {
        // The optimiser must not see that every call of a batch is the same.
        black_box((self.solve)(black_box(&self.input), run))
    }
}
