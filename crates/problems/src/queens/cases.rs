//! N-Queens in the lab.

use serde::Deserialize;
use serde_json::{Map, Value};
use tourlab_lab::input::Keys;
use tourlab_lab::{Answer, Case, Error, Expect, Files, Flaw, Problem, Result, Task};
use tourlab_protocol::{Claim, Fields, SolverCard};
use tourlab_queens::Size;

use super::job::{Question, refusal};
use super::{NAME, published};

/// Counting the solutions on a board of `size`. A published count is its known answer.
pub fn case(size: Size) -> Case {
    Case::new(format!("queens-{size}"), Count(size))
        .expecting(published::count(size, false).map(Expect::Count))
}

/// The reader of N-Queens cases.
pub struct Cases {
    /// The vector instructions that the solvers can use.
    pub vectors: Vec<&'static str>,
}

#[derive(Deserialize)]
struct CaseKeys {
    queens: u32,
    #[serde(default)]
    closed: bool,
}

impl Problem for Cases {
    /// A file may spell out `count = true` and `closed = false`, which change nothing.
    fn keys(&self) -> &'static [&'static str] {
        &["queens", "count", "closed"]
    }

    fn marks(&self) -> &'static [&'static str] {
        &["queens"]
    }

    fn case(&self, keys: &Keys, _: Files) -> Result<Case> {
        match keys.read()? {
            CaseKeys { closed: true, .. } => {
                Err(Error::bad_input("a case with queens takes no closed"))
            }
            CaseKeys { queens, .. } => Size::new(queens).map(case).map_err(Error::bad_input),
        }
        .map_err(|error| keys.place(error))
    }

    fn features(&self) -> Vec<&'static str> {
        self.vectors.clone()
    }
}

#[derive(Debug)]
struct Count(Size);

impl Task for Count {
    fn problem(&self) -> &'static str {
        NAME
    }

    fn instance(&self) -> serde_json::Result<Fields> {
        Fields::of(&Question { n: self.0.get() })
    }

    fn size(&self) -> usize {
        self.0.get() as usize
    }

    fn counts(&self) -> bool {
        true
    }

    fn refusal_by(&self, card: &SolverCard) -> Option<String> {
        refusal(self.0, card)
    }

    /// The count is all of the answer, and the lab holds that against the known one.
    fn check(&self, _: Claim, _: &[u8]) -> Result<Answer, Flaw> {
        Ok(Answer::default())
    }

    /// Every case of format 1 has this field.
    fn stored(&self) -> Map<String, Value> {
        Map::from_iter([("board".to_owned(), Value::Null)])
    }
}
