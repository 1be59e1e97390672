//! Random graphs, board sets and tours, written in every form that is read. Each must read back the
//! same or be refused, and the usual forms must be read.

use std::collections::BTreeSet;

use fastrand::Rng;
use tourlab_board::{Board, Finish, Graph, Problem, Rules, Size, Square};
use tourlab_problems::picture::write_numbered;
use tourlab_problems::tour::input::{Submitted, parse_answer, parse_board_set};
use tourlab_problems::tour::problem_of;

type Edges = BTreeSet<[String; 2]>;

fn edges_of(graph: Graph) -> Edges {
    let board = Board::of_graph(graph.clone());
    let name = |end| board.rules().name(Square::new(end, 0)).bare();
    graph.edges().iter().map(|edge| sorted(edge.map(name))).collect()
}

fn sorted(mut edge: [String; 2]) -> [String; 2] {
    edge.sort();
    edge
}

fn joined<T>(
    items: impl IntoIterator<Item = T>,
    between: &str,
    write: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(between)
}

/// A connected graph, as edges between numbers from 0.
fn random_edges(order: usize, rng: &mut Rng) -> Vec<[usize; 2]> {
    let mut edges = BTreeSet::from_iter((1..order).map(|end| [rng.usize(..end), end]));
    for _ in 0..rng.usize(..2 * order) {
        let end = rng.usize(1..order);
        edges.insert([rng.usize(..end), end]);
    }
    let mut edges = Vec::from_iter(edges);
    rng.shuffle(&mut edges);
    edges
}

/// In a graph from [`random_edges`], each vertex but the first has an edge to a lower one. So the
/// records only ever step on to the next vertex, and never jump.
fn sparse6(order: usize, edges: &[[usize; 2]]) -> String {
    let mut edges = edges.to_vec();
    edges.sort_by_key(|&[_, higher]| higher);
    let mut bits = if order < 63 { format!("{order:06b}") } else { format!("111111{order:018b}") };
    let (width, mut current) = ((order - 1).ilog2() as usize + 1, 0);
    for [lower, higher] in edges {
        bits += &format!("{}{lower:0width$b}", higher - current);
        current = higher;
    }
    bits += &"1".repeat(bits.len().next_multiple_of(6) - bits.len());
    let sextets = (0..bits.len()).step_by(6).map(|at| u8::from_str_radix(&bits[at..at + 6], 2));
    String::from_iter([':'].into_iter().chain(sextets.map(|six| char::from(six.unwrap() + 63))))
}

#[test]
fn a_numbered_graph_reads_back_in_every_format() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let order = rng.usize(2..70);
        let edges = random_edges(order, &mut rng);
        let named = |from: usize| {
            Edges::from_iter(
                edges.iter().map(|edge| sorted(edge.map(|end| (end + from).to_string()))),
            )
        };
        let lines = |before: &str, after: &str| {
            joined(&edges, "", |[a, b]| format!("{before}{} {}{after}\n", a + 1, b + 1))
        };
        let lists = joined(0..order, "", |from| {
            let others =
                edges.iter().filter(|edge| edge.contains(&from)).map(|[a, b]| a + b - from + 1);
            format!(
                "{} {} -1\n",
                from + 1,
                joined(others, [" ", "\n"][from % 2], |other| other.to_string())
            )
        });
        let size = edges.len();
        for text in [
            format!("c a graph\np edge {order} {size}\n{}", lines("e ", "")),
            format!("p {order} {size}\n{}", lines("e ", "")),
            format!("p band {order} {size}\n{}n 1 3\n", lines("e ", " 2")),
            format!("p tw {order} {size}\n{}", lines("", "")),
            format!("DIMENSION : {order}\nEDGE_DATA_SECTION\n{}-1\nEOF\n", lines(" ", "")),
            format!(
                "DIMENSION : {order}\nEDGE_DATA_FORMAT : ADJ_LIST\nEDGE_DATA_SECTION\n{lists}-1\n"
            ),
        ] {
            assert_eq!(text.parse().map(edges_of), Ok(named(1)), "{text}");
        }

        let mut sextets =
            if order < 63 { vec![order] } else { vec![63, 0, order / 64, order % 64] };
        let pairs =
            Vec::from_iter((0..order).flat_map(|column| (0..column).map(move |row| [row, column])));
        for six in pairs.chunks(6) {
            sextets.push(
                (0..)
                    .zip(six)
                    .map(|(bit, pair)| usize::from(edges.contains(pair)) << (5 - bit))
                    .sum(),
            );
        }
        let graph6 =
            String::from_iter(sextets.into_iter().map(|sextet| char::from(sextet as u8 + 63)));
        let matrix = joined(0..order, "\n", |a| {
            joined(0..order, " ", |b| u8::from(edges.contains(&[a.min(b), a.max(b)])).to_string())
        });
        for text in [graph6, sparse6(order, &edges), matrix] {
            assert_eq!(text.parse().map(edges_of), Ok(named(0)), "{text}");
        }
    }
}

#[test]
fn an_edge_list_reads_back_or_is_refused() {
    let styles: [fn(usize) -> String; 6] = [
        |n| n.to_string(),
        |n| format!("v{n}x"),
        |n| format!("Room #{n}"),
        |n| format!("New Town {n}"),
        |n| format!("{},{}", n / 3, n % 3),
        |n| char::from(b'a' + n as u8).to_string(),
    ];
    let (mut rng, mut read) = (Rng::with_seed(2), 0);
    for _ in 0..4000 {
        let (edges, name) =
            (random_edges(rng.usize(3..26), &mut rng), styles[rng.usize(..styles.len())]);
        let separator = [",", ";", "\t", " ", ", "][rng.usize(..5)];
        let cell = |end| match name(end) {
            name if name.contains(separator.chars().next().unwrap()) => format!("\"{name}\""),
            name => name,
        };
        let (header, has_ids, has_weights) = [
            ("", false, false),
            ("", false, true),
            ("from to", false, false),
            ("Source Target weight", false, true),
            ("id from_id to_id", true, false),
            ("# a comment", false, false),
        ][rng.usize(..6)];
        let rows = joined((1..).zip(&edges), "\n", |(row, &[a, b])| {
            let id = has_ids.then(|| format!("{row}"));
            let cells = id
                .into_iter()
                .chain([cell(a), cell(b)])
                .chain(has_weights.then(|| "0.5".to_owned()));
            joined(cells, separator, |cell| cell)
        });
        let text = format!("{}\n{rows}\n", header.replace(' ', separator));
        if let Ok(graph) = text.parse() {
            assert_eq!(
                edges_of(graph),
                edges.iter().map(|edge| sorted(edge.map(name))).collect(),
                "{text}"
            );
            read += 1;
        }
    }
    assert!(read > 3600, "{read}");
}

/// A board with obstacles, and its free squares in a random order. No reader knows the moves.
fn random_path(rng: &mut Rng) -> (Board, Vec<Square>) {
    let size = Size::new(rng.u32(2..=12), rng.u32(3..=12)).unwrap();
    let mut path = Vec::from_iter(size.squares());
    rng.shuffle(&mut path);
    let blocked = path.split_off(path.len() - rng.usize(..3));
    (Board::new(size, &blocked).unwrap(), path)
}

#[test]
fn a_board_set_reads_back() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..300 {
        let problems = Vec::from_iter((0..rng.usize(1..5)).map(|_| {
            let (board, path) = random_path(&mut rng);
            let finish = [Finish::Anywhere, Finish::Closed, Finish::At(path[1])][rng.usize(..3)];
            Problem::new(board, path[0], finish).unwrap()
        }));
        let mut columns = ["Board", "blocked", "START", "closed", "end", "notes"];
        rng.shuffle(&mut columns);
        let (separator, inner) =
            ([",", ";", "\t"][rng.usize(..3)], [" ", ",", "; "][rng.usize(..3)]);
        let rows = joined(&problems, "\n", |problem| {
            joined(columns, separator, |column| match column {
                "Board" => problem.size().to_string(),
                "blocked" => format!(
                    "\"{}\"",
                    joined(problem.board().blocked_squares(), inner, |at| at.to_string())
                ),
                "START" => problem.start().to_string(),
                "closed" => (problem.finish() == Finish::Closed).to_string(),
                "end" => problem.finish().end().map(|end| end.to_string()).unwrap_or_default(),
                _ => "\"a \"\"note\"\",\nin two lines\"".to_owned(),
            })
        });
        let text = format!("{}\n{rows}", columns.join(separator));
        let cases = parse_board_set(&text).unwrap().cases;
        assert!(cases.iter().map(|case| problem_of(case).unwrap()).eq(&problems), "{text}");
    }
}

#[test]
fn a_tour_reads_back_as_a_list_and_as_a_grid() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..300 {
        let ((board, path), from) = (random_path(&mut rng), rng.usize(..2));
        let read = |text: &str| {
            parse_answer(&Rules::Knight, text).unwrap_or_else(|error| panic!("{error}\n{text}"))
        };
        let steps = |between: &str, write: fn(usize, &Square) -> String| {
            joined((from..).zip(&path), between, |(number, at)| write(number, at))
        };
        for text in [
            steps(" -> ", |_, at| at.to_string()),
            steps(" ", |number, at| format!("{number}. {at}")),
            steps("\n", |number, at| format!("Move {number}: {at}")),
            format!("move,square\n{}", steps("\n", |number, at| format!("{number},{at}"))),
            format!("[{}]", steps(", ", |_, at| format!("'{at}'"))),
        ] {
            assert_eq!(read(&text), Submitted::Path(path.clone()), "{text}");
        }
        for text in [
            format!("[{}]", steps(", ", |_, at| format!("({}, {})", at.x, at.y))),
            format!("[{}]", steps(",", |_, at| format!("[{},{}]", at.x, at.y))),
            format!(
                "{{\"path\":[{}]}}",
                steps(",", |_, at| format!("{{\"x\":{},\"y\":{}}}", at.x, at.y))
            ),
            steps(" ", |_, at| format!("{},{}", at.x, at.y)),
            steps("\n", |_, at| format!("{} {}", at.x, at.y)),
            steps("\n", |number, at| format!("{number}: ({}, {})", at.x, at.y)),
            format!(
                "step,row,col\n{}",
                steps("\n", |number, at| format!("{number},{},{}", at.y, at.x))
            ),
        ] {
            assert_eq!(
                read(&text),
                Submitted::Pairs(path.iter().map(|at| [at.x, at.y]).collect()),
                "{text}"
            );
        }

        let size = board.size();
        let rows = |open: &str, between: &str, close: &str, blocked: &str, width: usize| {
            joined((0..size.height()).rev(), "", |y| {
                let cells = joined(0..size.width(), between, |x| {
                    let number = path.iter().position(|&at| at == Square::new(x, y));
                    number.map_or(blocked.to_owned(), |number| format!("{:0width$}", number + from))
                });
                format!("{open}{cells}{close}")
            })
        };
        let (problem, mut printed) =
            (Problem::new(board.clone(), path[0], Finish::Anywhere).unwrap(), Vec::new());
        write_numbered(
            &mut printed,
            &problem,
            &Vec::from_iter(path.iter().map(|&at| size.index(at))),
            false,
        )
        .unwrap();
        for text in [
            format!("My tour\n{}", rows("  ", "  ", "\n", "--", 3)),
            rows("", ",", "\n", "-", 1),
            rows("", "\t", "\n", "x", 1),
            rows("| ", " | ", " |\n+----+\n", "#", 2),
            rows("[", ", ", "]\n", "None", 1),
            format!("[{}]", rows("[", ",", "],", "null", 1).trim_end_matches(',')),
            String::from_utf8(printed).unwrap(),
        ] {
            let Submitted::Grid(grid) = read(&text) else { panic!("{text}") };
            assert_eq!((grid.size, grid.path), (size, Ok(path.clone())), "{text}");
            assert!(board.blocked_squares().eq(grid.blocked), "{text}");
        }
    }
}
