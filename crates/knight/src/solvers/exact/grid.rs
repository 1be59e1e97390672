//! The knight's graph and a 2-factor of it, in three masks a square.
//!
//! A tour that is not closed is made into a cycle by one extra vertex, the hub. It is linked to the
//! start for good, and to one of the squares where the tour may end.

use tourlab_board::{Finish, KNIGHT_MOVES, Problem, Size, Square};
use tourlab_search::Footprint;

use super::mask::{BLOCKED, END, KNIGHT, Link, Mask, START, TO_HUB, directions, has_two, reverse};
use super::work::{Spent, Work};

/// The masks are indexed by square, and have one more entry, always empty, for the hub.
pub struct Grid {
    /// The links that exist.
    pub moves: Vec<Mask>,
    /// The links that may still be put into the factor or taken out of it.
    pub loose: Vec<Mask>,
    /// The links in the factor.
    pub used: Vec<Mask>,
    /// The square whose link to the hub is in the factor.
    pub end: Option<u32>,
    size: Size,
    /// What each direction adds to an index, wrapping.
    offsets: [u32; 8],
    squares: usize,
    start: u32,
    finish: Finish,
    end_is_dark: bool,
}

impl Grid {
    /// The graph of a problem that passes the colour count, with no moves in use.
    pub fn new(problem: &Problem, work: &Work) -> Result<Self, Spent> {
        let (size, squares) = (problem.size(), problem.board().free_count());
        let offset = |(dx, dy): (i32, i32)| (dy * size.width() as i32 + dx) as u32;
        let mut grid = Self {
            moves: Vec::with_capacity(size.area() + 1),
            loose: Vec::with_capacity(size.area() + 1),
            used: vec![0; size.area() + 1],
            end: None,
            size,
            offsets: KNIGHT_MOVES.map(offset),
            squares,
            start: problem.start_index(),
            finish: match problem.finish() {
                // Two squares make a closed tour by going out and back along one move.
                Finish::Closed if squares == 2 => Finish::Anywhere,
                finish => finish,
            },
            end_is_dark: problem.start().is_dark() == (squares % 2 == 1),
        };
        grid.fill_moves(problem, work)?;
        grid.reserve_links(problem, work)?;
        Ok(grid)
    }

    fn fill_moves(&mut self, problem: &Problem, work: &Work) -> Result<(), Spent> {
        const CHUNK: usize = 1 << 16;
        let (width, height) = (self.size.width(), self.size.height());
        let may_end = if self.finish == Finish::Anywhere { END } else { 0 };
        let (sideways, vertical) = const { (Margins::along((1, 0)), Margins::along((0, 1))) };
        for y in 0..height {
            let in_rank = vertical.allowed(y, height);
            for x in 0..width {
                work.poll(self.moves.len())?;
                let end = if Square::new(x, y).is_dark() == self.end_is_dark { may_end } else { 0 };
                self.moves.push(in_rank & sideways.allowed(x, width) | end);
            }
        }
        self.moves.push(0);
        for (count, &square) in problem.board().blocked().iter().enumerate() {
            work.poll(count)?;
            for direction in directions(std::mem::take(&mut self.moves[square as usize]) & KNIGHT) {
                let neighbour = self.step(square, direction);
                self.moves[neighbour as usize] &= !(1 << reverse(direction));
            }
        }
        self.moves[self.start as usize] &= !END;
        if let Finish::At(end) = self.finish {
            self.moves[self.size.index(end) as usize] |= END;
        }
        for chunk in self.moves.chunks(CHUNK) {
            self.loose.extend_from_slice(chunk);
            work.poll(self.loose.len() - 1)?;
        }
        Ok(())
    }

    /// Gives the obstacles, the start and a fixed end their stand-in links, and drops whichever
    /// moves of the factor are in the way.
    pub fn reserve_links(&mut self, problem: &Problem, work: &Work) -> Result<(), Spent> {
        for (count, &square) in problem.board().blocked().iter().enumerate() {
            work.poll(count)?;
            for direction in directions(self.used[square as usize] & KNIGHT) {
                self.toggle(Link::new(square, direction));
            }
            self.used[square as usize] = BLOCKED;
        }
        if !self.is_closed() {
            self.reserve(self.start, START);
        }
        if let Finish::At(end) = self.finish {
            self.end = Some(self.size.index(end));
            self.reserve(self.size.index(end), END);
        }
        Ok(())
    }

    fn reserve(&mut self, square: u32, link: Mask) {
        let moves = self.used[square as usize] & KNIGHT;
        if has_two(moves) {
            self.toggle(Link::new(square, moves.trailing_zeros()));
        }
        self.used[square as usize] |= link;
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// How many squares are free.
    pub fn squares(&self) -> usize {
        self.squares
    }

    pub fn start(&self) -> u32 {
        self.start
    }

    pub fn finish(&self) -> Finish {
        self.finish
    }

    pub fn is_closed(&self) -> bool {
        self.finish == Finish::Closed
    }

    /// The hub's index, which is one past the last square's.
    #[inline]
    pub fn hub(&self) -> u32 {
        self.size.area() as u32
    }

    #[inline]
    pub fn is_free(&self, square: u32) -> bool {
        self.used[square as usize] != BLOCKED
    }

    /// Whether a square is on the side of the graph that the hub is linked to.
    #[inline]
    pub fn has_end_colour(&self, square: u32) -> bool {
        self.size.square(square).is_dark() == self.end_is_dark
    }

    /// Whether a square has fewer than two links in the factor.
    #[inline]
    pub fn is_short(&self, square: u32) -> bool {
        !has_two(self.used[square as usize])
    }

    /// The square one knight's move away.
    #[inline]
    pub fn step(&self, from: u32, direction: u32) -> u32 {
        from.wrapping_add(self.offsets[direction as usize & 7])
    }

    /// The far end of a link, which may be the hub.
    #[inline]
    pub fn target(&self, link: Link) -> u32 {
        let square = self.step(link.from(), link.direction());
        if link.direction() == TO_HUB { self.hub() } else { square }
    }

    #[inline]
    pub fn is_used(&self, link: Link) -> bool {
        self.used[link.from() as usize] & link.bit() != 0
    }

    /// Puts a link into the factor, or takes it out.
    #[inline]
    pub fn toggle(&mut self, link: Link) {
        self.used[link.from() as usize] ^= link.bit();
        if link.direction() != TO_HUB {
            let target = self.step(link.from(), link.direction());
            self.used[target as usize] ^= 1 << reverse(link.direction());
        } else if self.is_used(link) {
            self.end = Some(link.from());
        }
    }

    /// Follows the factor's moves from a square, until they run out or come back to it.
    #[inline]
    pub fn walk(&self, first: u32) -> impl Iterator<Item = u32> {
        let mut way_on = KNIGHT;
        let mut next = Some(first);
        std::iter::from_fn(move || {
            let square = next?;
            next = directions(self.used[square as usize] & way_on).next().and_then(|direction| {
                way_on = KNIGHT ^ (0x80 >> direction);
                Some(self.step(square, direction)).filter(|&next| next != first)
            });
            Some(square)
        })
    }

    pub fn footprint(&self) -> Footprint {
        Footprint {
            state_bytes: size_of_val(&*self.loose) + size_of_val(&*self.used),
            table_bytes: size_of_val(&*self.moves),
            frame_bytes: None,
        }
    }
}

/// Along one axis, the directions that fit with 0, 1 or more squares to spare behind and ahead.
struct Margins {
    behind: [Mask; 3],
    ahead: [Mask; 3],
}

impl Margins {
    const fn along((x, y): (i32, i32)) -> Self {
        Self { behind: Self::fitting((-x, -y)), ahead: Self::fitting((x, y)) }
    }

    const fn fitting((x, y): (i32, i32)) -> [Mask; 3] {
        let (mut masks, mut direction) = ([0; 3], 0);
        while direction < KNIGHT_MOVES.len() {
            let (dx, dy) = KNIGHT_MOVES[direction];
            let advance = dx * x + dy * y;
            masks[0] |= ((advance <= 0) as Mask) << direction;
            masks[1] |= ((advance <= 1) as Mask) << direction;
            masks[2] |= 1 << direction;
            direction += 1;
        }
        masks
    }

    #[inline]
    fn allowed(&self, position: u32, side: u32) -> Mask {
        self.behind[position.min(2) as usize] & self.ahead[(side - 1 - position).min(2) as usize]
    }
}
