//! Graphs in each format, as other programs write them, and the mistakes that they may hold.

use tourlab_board::{Board, Finish, Flaw, Graph, Moves, Problem, Square, check_tour};

const LIST: &str = "1 2\n2 3\n3 4\n4 1\n1 3\n";
const DIMACS: &str = "c a kite\np edge 4 5\ne 1 2\ne 2 3\ne 3 4\ne 4 1\ne 1 3\n";
const TSPLIB: &str = "NAME : kite\nTYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\n\
    EDGE_DATA_SECTION\n1 2\n2 3\n3 4\n4 1\n1 3\n-1\nEOF\n";

fn kite(names: [&str; 4]) -> Graph {
    Graph::new(names.map(String::from), [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]]).unwrap()
}

#[test]
fn every_form_of_a_graph_reads_the_same() {
    let separated =
        |text: &'static str| [",", ";", "\t", " , ", "   "].map(|mark| text.replace(' ', mark));
    let forms = [
        LIST.to_owned(),
        LIST.replace(' ', " -- "),
        LIST.replace('\n', " 0.5\n"),
        LIST.replace('\n', " 0,5\n"),
        LIST.replace('\n', " {}\n"),
        format!("# a kite\n{LIST}2 1\n3 3\n"),
        format!("A kite with four corners\n{LIST}"),
        format!("4 5\n{LIST}"),
        format!("Kite,,\n,,\nSource,Target,Note\n{}", LIST.replace(' ', ",")),
        "weight;TO;FROM\n7;2;1\n7;3;2\n7;4;3\n7;1;4\n7;3;1\n".to_owned(),
        DIMACS.to_owned(),
        DIMACS.to_uppercase(),
        DIMACS.replace("edge 4 5", "col 4 10"),
        format!("A kite\n{DIMACS}"),
        TSPLIB.to_owned(),
        TSPLIB.replace(" : ", ":").to_lowercase(),
        TSPLIB.replace("-1\n", ""),
        "DIMENSION: 4\nEDGE_DATA_FORMAT: ADJ_LIST\nEDGE_DATA_SECTION\n1 2 3 4 -1\n3 2 4 -1\n-1\n"
            .to_owned(),
        "[(1, 2), (2, 3), (3, 4), (4, 1), (1, 3)]".to_owned(),
        "from,to\n('1', '2')\n('2', '3')\n('3', '4')\n('4', '1')\n('1', '3')\n".to_owned(),
        format!("%%MatrixMarket matrix coordinate pattern symmetric\n% a kite\n4 4 5\n{LIST}"),
        format!(
            "%%MatrixMarket matrix coordinate real symmetric\n4 4 6\n{}4 2 0.0\n",
            LIST.replace('\n', " 2.5\n")
        ),
    ];
    for form in forms.into_iter().chain([LIST, DIMACS, TSPLIB].into_iter().flat_map(separated)) {
        assert_eq!(form.parse(), Ok(kite(["1", "2", "3", "4"])), "{form}");
    }
}

#[test]
fn the_parts_of_a_tsplib_file_may_come_in_any_order() {
    let mut parts = [
        "DIMENSION : 4\n",
        "EDGE_DATA_FORMAT : ADJ_LIST\nDISPLAY_DATA_TYPE : TWOD_DISPLAY\n",
        "EDGE_DATA_SECTION\n1 2 3 4 -1\n3 2 4 -1\n-1\n",
        "FIXED_EDGES_SECTION\n1 3\n-1\n",
        "DISPLAY_DATA_SECTION\n1 0 0\n2 1.5 0\n3 -1 1\n4 0 1\n",
    ];
    for mut number in 0..120 {
        // The digits of the number, in the bases 5 down to 1, pick one of the orders.
        parts.sort_unstable();
        for left in (1..=5).rev() {
            parts.swap(left - 1, number % left);
            number /= left;
        }
        let graph: Graph = parts.concat().parse().unwrap();
        assert_eq!(graph.edges(), kite(["1", "2", "3", "4"]).edges(), "{parts:?}");
        assert_eq!(graph.fixed_edges(), [[0, 2]]);
    }
}

#[test]
fn an_adjacency_matrix_is_read_as_programs_and_spreadsheets_write_it() {
    const MATRIX: &str = "0 1 1 1\n1 0 1 0\n1 1 0 1\n1 0 1 0\n";
    let in_brackets = |between| MATRIX.trim().replace('\n', between);
    for form in [
        MATRIX.to_owned(),
        MATRIX.replace(' ', ""),
        MATRIX.replace(' ', ","),
        MATRIX.replace(' ', ";").replace('1', "2,5"),
        MATRIX.replace('0', "0.0e+00").replace('1', "1."),
        MATRIX.replace(' ', "\t").replace('0', "FALSE").replace('1', "TRUE"),
        MATRIX.replacen('0', "1", 1),
        format!("A kite\n4\n{MATRIX}"),
        format!("0 1 2 3\n{MATRIX}"),
        format!("[[{}]]", in_brackets("]\n [")),
        format!("[\n[{}]\n]", in_brackets("],[").replace(' ', ",\n")),
    ] {
        assert_eq!(form.parse(), Ok(kite(["0", "1", "2", "3"])), "{form}");
    }
    let labelled = |labels: [&str; 4]| {
        String::from_iter(
            labels.iter().zip(MATRIX.lines()).map(|(it, row)| format!("{it} {row}\n")),
        )
    };
    let names = ["V1", "V2", "V3", "V4"];
    for form in [
        format!("V1 V2 V3 V4\n{MATRIX}"),
        format!("V1 V2 V3 V4\n{}", labelled(names)),
        format!(" V1 V2 V3 V4\n{}", labelled(names)).replace(' ', ","),
        format!("town V1 V2 V3 V4\n{}", labelled(["1", "2", "3", "4"])),
        labelled(["V1:", "V2:", "V3:", "V4:"]),
    ] {
        assert_eq!(form.parse(), Ok(kite(names)), "{form}");
    }
}

#[test]
fn a_small_matrix_is_told_from_an_edge_list_of_its_shape() {
    let (path, triangle) = (&[[0, 1], [1, 2]][..], &[[0, 1], [0, 2], [1, 2]][..]);
    for (text, format, edges) in [
        ("0 1 0\n1 0 1\n0 1 0", "an adjacency matrix", path),
        ("0 7 0\n7 0 2\n0 2 0", "an adjacency matrix", path),
        ("3\n0 1 1\n1 0 1\n1 1 0", "an adjacency matrix", triangle),
        ("u,v,w\n0,1,0\n1,0,1\n0,1,0", "an adjacency matrix", path),
        (",0,1\n0,0,1\n1,1,0", "an adjacency matrix", &[[0, 1]]),
        ("0 1\n1 2", "an edge list", path),
        ("0 1 1\n1 2 1\n2 0 1", "an edge list", triangle),
        ("0 1 2\n1 2 3\n2 0 4", "an edge list", triangle),
        ("from to weight\n0 1 5\n2 0 3\n1 2 0", "an edge list", triangle),
    ] {
        let (graph, how) = Graph::read(text).unwrap();
        assert!(how.starts_with(&format!("read as {format}")), "{text}: {how}");
        assert_eq!(graph.edges(), edges, "{text}");
    }
}

#[test]
fn sparse6_is_read_with_or_without_its_header() {
    for text in [":CcKV\n", ">>sparse6<<:CcKV"] {
        assert_eq!(text.parse(), Ok(kite(["0", "1", "2", "3"])));
    }
}

#[test]
fn one_edge_is_no_cycle() {
    let board = Board::of_graph("a b".parse::<Graph>().unwrap());
    let problem = Problem::new(board, Square::A1, Finish::Closed).unwrap();
    assert_eq!(check_tour(&problem, problem.board().free_squares()), Err(Flaw::OneEdge));
}

#[test]
fn names_may_hold_spaces_commas_and_quotes() {
    for (text, names) in [
        ("A B,C\nC,D\nD,E\nE,A B\nA B,D", ["A B", "C", "D", "E"]),
        ("0,0 0,1\n0,1 1,1\n1,1 1,0\n1,0 0,0\n0,0 1,1", ["0,0", "0,1", "1,1", "1,0"]),
        (
            "\"a,\"\"z\"\"\",b\nb,c\nc,d\nd,\"a,\"\"z\"\"\"\n\"a,\"\"z\"\"\",c",
            ["a,\"z\"", "b", "c", "d"],
        ),
        (
            "(0,0) (0,1)\n(0,1) (1,1)\n(1,1) (1,0)\n(1,0) (0,0)\n(0,0) (1,1)",
            ["(0,0)", "(0,1)", "(1,1)", "(1,0)"],
        ),
        // These look like a header and like DIMACS, but recur as vertices.
        ("u v\nv w\nw x\nx u\nu w", ["u", "v", "w", "x"]),
        ("p e\ne c\nc n\nn p\np c", ["p", "e", "c", "n"]),
    ] {
        assert_eq!(text.parse(), Ok(kite(names)), "{text}");
    }
}

#[test]
fn what_is_wrong_or_ambiguous_gets_its_line_and_cause() {
    for (text, message) in [
        ("", "it holds no edges"),
        ("1 2\n2 3\n3", "line 3: an edge needs two vertices"),
        ("1 2\n2 3 4 5", "line 2: 4 cells, but an edge has two"),
        ("1 2 3\n2 1 4\n3 1 4\n4 2 3", "line 1: these may be each vertex's two neighbours"),
        ("[[1,3],[0,2],[1,3],[0,2]]", "its rows may be edges, or the neighbours"),
        (
            "[[2,3,4],[1,5,3],[1,2,6],[1,5,6],[2,4,6],[3,4,5]]",
            "its rows may be edges, or the neighbours",
        ),
        ("1 A\n2 B\n3 C\n#\n1 2\n2 3\n3 1", "line 4: this may end the vertices"),
        ("DIMENSION : 3\nFIXED_EDGE_SECTION\n1 2\n-1", "line 2: \"FIXED_EDGE_SECTION\" is neither"),
        ("a -> b\nb -> c", "line 1: an arrow is a directed edge"),
        ("My graph\na b\nb c", "line 1: \"My graph\" may be a title or an edge"),
        ("3 2\n1 2\n2 3", "line 1: \"3 2\" may count the vertices and edges"),
        ("a b\nb \x1b[2J", "line 2: \"\\u{1b}[2J\" is not a name"),
        ("p edge 3 3\ne 1 2", "line 1: it promises 3 edges, but 1 follow"),
        ("p edge 2 2\ne 0 1\ne 1 2", "line 3: \"2\" is not a vertex from 0 to 1"),
        ("p edge 3 1\ne 1 4", "line 2: \"4\" is not a vertex from 1 to 3"),
        ("p edge 99999999999 1", "line 1: 99999999999 vertices are over the limit of 1048576"),
        ("p edge 3 99999999999", "line 1: 99999999999 edges are over the limit of 4194304"),
        ("p sp 3 1\na 1 2 5", "line 1: expected `p edge VERTICES EDGES`"),
        ("e 1 2\ne 2 3", "line 1: an edge comes before `p edge"),
        ("TYPE : TSP\nDIMENSION : 3", "line 1: the TYPE is \"TSP\", and must be HCP"),
        ("DIMENSION : 3\nEDGE_DATA_SECTION\n1 2\n2 3", "line 4: the edges end without -1"),
        ("DIMENSION : 3\nEDGE_DATA_SECTION\n1 2\n-1\n2 3", "line 5: \"2 3\" follows the -1"),
        ("EDGE_DATA_SECTION\n1 2\n-1", "there is no DIMENSION"),
        ("0 1 0\n0 0 1\n1 0 0", "line 1: this adjacency matrix has an edge from \"0\" to \"1\""),
        ("0 1 5\n2 0 3\n1 2 0", "line 1: this may be an adjacency matrix or a list of edges"),
        ("1 0\n0 1", "line 1: this may be an adjacency matrix or a list of edges"),
        ("0 1 -1\n1 0 1\n-1 1 0", "line 3: -1 in an adjacency matrix may be a weight"),
        ("0 1 0\n1 0 1", "line 1: these rows of 0 and 1 are no adjacency matrix"),
        ("1 0\n1 1\n0 1", "line 1: these rows of 0 and 1 are no adjacency matrix"),
        ("0 1 0\n1 0 1\n0 1 0\nthe end", "line 1: these rows of 0 and 1 are no adjacency"),
        (",a,c,b\na,0,1,0\nb,1,0,1\nc,0,1,0", "line 1: the columns of an adjacency matrix must"),
        (",a,b,c\na,0,1,0\nb,1,,1\nc,0,1,0", "line 3: \"\" is not a number; in an adjacency"),
        (",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\nsum,1,2,1", "line 1: an adjacency matrix of 3"),
        ("a: b, c\nb: a, c\nc: a, b", "line 2: this looks like a vertex and its neighbours"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2", "it has an edge from 1"),
        ("%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n1 2", "line 2: it promises 2"),
        ("%%MatrixMarket matrix array real general\n1 1\n0", "only Matrix Market's coordinate"),
        (":B~~~", "it looks like sparse6, but leaves its 3 vertices"),
        (":~~~~~~~~", "68719476735 vertices are over the limit"),
        ("&BP_", "it is digraph6"),
    ] {
        let error = text.parse::<Graph>().unwrap_err().to_string();
        assert!(error.starts_with(message), "{text:?}: {error}");
    }
}

#[test]
fn a_move_rule_is_read_or_refused_with_its_cause() {
    for (text, usual) in
        [("3,2", "zebra"), ("(1, 2)", "knight"), ("KING/0,1+1,1", "king"), ("7,2+ferz", "ferz+2,7")]
    {
        assert_eq!(text.parse::<Moves>().unwrap().to_string(), usual);
    }
    let many = (1..=17).map(|long| format!("0,{long}")).collect::<Vec<_>>().join("+");
    for (text, cause) in [
        ("rook", "\"rook\" is neither a leap"),
        ("knight/", "\"\" is neither a leap"),
        ("-1,2", "\"-1,2\" is neither a leap"),
        ("0,0", "every move must leave its square"),
        (&many, "17 leaps in all; the limit is 16"),
    ] {
        let error = text.parse::<Moves>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
