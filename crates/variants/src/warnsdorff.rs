//! Warnsdorff's rule as textbooks give it: it counts each candidate's onward moves afresh, from a
//! move table. The table can be made to start anywhere within a cache line.

use tourlab_board::{MoveTable, Problem};
use tourlab_knight::{Answer, Goal, Outcome, Solver};
use tourlab_search::{Entry, Footprint, Meter, OptionInfo, Run, SolverInfo};

const OFFSET: OptionInfo = OptionInfo {
    key: "offset",
    default: "0",
    help: "0, 4, ... 60: how many bytes into a cache line the move table starts",
};
const CACHE_LINE: usize = 64;

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("study-warnsdorff", "Warnsdorff's rule, counting onward moves afresh")
        .options(&[OFFSET])
        .ignores_seed()
        .up_to(1 << 20),
    build: |options| match options.get(&OFFSET)? {
        offset @ ..CACHE_LINE if offset % size_of::<u32>() == 0 => {
            Ok(Box::new(Textbook { offset }))
        }
        _ => Err(options.reject(&OFFSET, "expected a multiple of 4 from 0 to 60")),
    },
};

type Row = [u32; 8];

struct Textbook {
    offset: usize,
}

impl Solver for Textbook {
    fn solve(&self, problem: &Problem, _: Goal, run: &Run) -> Outcome {
        let Some(moves) = MoveTable::build(problem.board(), || run.should_stop()) else {
            return Outcome::new(Answer::GaveUp(Vec::new()), 0);
        };
        let area = problem.size().area();
        // Unused slots name one more square, which is never open.
        let mut storage = vec![area as u32; area * 8 + 2 * CACHE_LINE];
        let first = storage.as_ptr().align_offset(CACHE_LINE) + self.offset / size_of::<u32>();
        let (rows, _) = storage[first..].as_chunks_mut::<8>();
        for (square, row) in (0..area as u32).zip(&mut *rows) {
            row[..moves.targets(square).len()].copy_from_slice(moves.targets(square));
        }
        let mut open = problem.board().free_map();
        open.push(false);
        let mut path = Vec::with_capacity(problem.board().free_count());
        run.setup_done(Footprint {
            state_bytes: open.len() + path.capacity() * size_of::<u32>(),
            table_bytes: size_of_val(rows),
            frame_bytes: None,
        });

        let mut meter = run.meter();
        walk(problem.start_index(), rows, &mut open, &mut path, &mut meter);
        let answer = if crate::is_tour(problem, &path) { Answer::Tour } else { Answer::GaveUp };
        Outcome::new(answer(path), meter.nodes())
    }
}

fn walk(start: u32, rows: &[Row], open: &mut [bool], path: &mut Vec<u32>, meter: &mut Meter) {
    let mut next = Some(start);
    while let Some(square) = next.filter(|_| meter.tick()) {
        open[square as usize] = false;
        path.push(square);
        let candidates = rows[square as usize].into_iter().filter(|&to| open[to as usize]);
        next = candidates.min_by_key(|&to| count_onward_moves(&rows[to as usize], open));
    }
}

#[inline]
fn count_onward_moves(row: &Row, open: &[bool]) -> usize {
    row.iter().filter(|&&to| open[to as usize]).count()
}
