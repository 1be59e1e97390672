//! A plain search on many threads, with a choice of how its visited mask is kept.
//!
//! Each thread needs a mask of its own, since a square taken by one search would hide tours from
//! another. With `mask=mutex`, all the masks lie behind one lock.

mod kinds;

use std::sync::Mutex;

use tourlab_board::{Finish, MoveTable, Problem};
use tourlab_knight::{Answer, Goal, Outcome, Solver};
use tourlab_search::{Entry, Meter, OptionInfo, Run, SolverInfo, Tickets, on_threads};

use self::kinds::{Guarded, Mask, Shared};

const MASK: OptionInfo = OptionInfo {
    key: "mask",
    default: "plain",
    help: "plain, atomic (loads and stores), locked (fetch_or and fetch_and) or mutex",
};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("study-mask", "counts tours on many threads, with any kind of mask")
        .options(&[MASK])
        .counts()
        .threaded()
        .ignores_seed()
        .up_to(u64::BITS as usize),
    build: |options| {
        let kinds = [
            ("plain", Kind::Plain),
            ("atomic", Kind::Atomic),
            ("locked", Kind::Locked),
            ("mutex", Kind::Mutex),
        ];
        Ok(Box::new(options.choice(&MASK, &kinds)?))
    },
};

/// Deep enough to give 16 threads many subtrees each.
const PREFIX_SQUARES: usize = 7;

#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Atomic,
    Locked,
    Mutex,
}

impl Solver for Kind {
    fn solve(&self, problem: &Problem, goal: Goal, run: &Run) -> Outcome {
        fn shared<const LOCKED: bool>(run: &Run) -> Vec<Shared<LOCKED>> {
            std::iter::repeat_with(Shared::default).take(run.threads()).collect()
        }

        let tree = Tree::new(problem).filter(|_| goal == Goal::Count);
        let Some(tree) = tree else { return Outcome::new(Answer::GaveUp(Vec::new()), 0) };
        match self {
            Self::Plain => tree.count(run, |_| 0_u64),
            Self::Atomic => {
                let masks = shared::<false>(run);
                tree.count(run, |thread| &masks[thread])
            }
            Self::Locked => {
                let masks = shared::<true>(run);
                tree.count(run, |thread| &masks[thread])
            }
            Self::Mutex => {
                let masks = &Mutex::new(vec![0; run.threads()]);
                tree.count(run, |thread| Guarded { masks, thread })
            }
        }
    }
}

struct Tree {
    /// For each square, a bit for each square one move away.
    targets: Vec<u64>,
    /// The squares that a tour may end on.
    ends: u64,
    squares: usize,
    /// The squares visited before the root of each subtree, and that root.
    subtrees: Vec<(u64, u32)>,
}

fn squares_in(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let square = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        square
    })
}

impl Tree {
    fn new(problem: &Problem) -> Option<Self> {
        let moves = MoveTable::build(problem.board(), || false)?;
        let targets: Vec<u64> = (0..problem.size().area() as u32)
            .map(|square| moves.targets(square).iter().map(|to| 1 << to).sum())
            .collect();
        let (start, squares) = (problem.start_index(), problem.board().free_count());
        let ends = match problem.finish() {
            Finish::Anywhere => u64::MAX,
            Finish::Closed => targets[start as usize],
            Finish::At(end) => 1 << problem.size().index(end),
        };
        let mut subtrees = vec![(0, start)];
        for _ in 1..PREFIX_SQUARES.min(squares) {
            let children = |(before, root): (u64, u32)| {
                squares_in(targets[root as usize] & !before).map(move |to| (before | 1 << root, to))
            };
            subtrees = subtrees.into_iter().flat_map(children).collect();
        }
        Some(Self { targets, ends, squares, subtrees })
    }

    fn count<M: Mask>(&self, run: &Run, mask_of: impl Fn(usize) -> M + Sync) -> Outcome {
        let tickets = Tickets::default();
        let shares = on_threads(run.threads(), |thread| {
            let (mut mask, mut meter) = (mask_of(thread), run.meter());
            let claimed = std::iter::from_fn(|| self.subtrees.get(tickets.claim()));
            let tours = claimed.map(|&(before, root)| {
                mask.clear(u64::MAX);
                mask.set(before);
                self.visit(root, self.squares - before.count_ones() as usize, &mut mask, &mut meter)
            });
            (tours.sum::<Option<u64>>(), meter.nodes())
        });
        let tours: Option<u64> = shares.iter().map(|&(tours, _)| tours).sum();
        let nodes = shares.iter().map(|&(_, nodes)| nodes).sum();
        Outcome::new(tours.map_or(Answer::GaveUp(Vec::new()), Answer::Count), nodes)
    }

    /// The tours from `square` with `left` squares to go, or `None` if the budget runs out.
    fn visit(
        &self,
        square: u32,
        left: usize,
        mask: &mut impl Mask,
        meter: &mut Meter,
    ) -> Option<u64> {
        meter.tick().then_some(())?;
        if left == 1 {
            return Some(self.ends >> square & 1);
        }
        mask.set(1 << square);
        let mut tours = 0;
        for to in squares_in(self.targets[square as usize] & !mask.read()) {
            tours += self.visit(to, left - 1, mask, meter)?;
        }
        mask.clear(1 << square);
        Some(tours)
    }
}
