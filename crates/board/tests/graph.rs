//! Graphs in each format, as other programs write them, and the mistakes that they may hold.

use tourlab_board::{Graph, Moves};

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
    ];
    for form in forms.into_iter().chain([LIST, DIMACS, TSPLIB].into_iter().flat_map(separated)) {
        assert_eq!(form.parse(), Ok(kite(["1", "2", "3", "4"])), "{form}");
    }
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
