//! Graphs, board sets and drawings that could be taken for something else.

use crate::common::Scratch;

const SET: &str = "bench --solver exact --runs 1 --no-profile --out run --boards";
const FIXED: &str = "TYPE : HCP\nDIMENSION : 4\nEDGE_DATA_SECTION\n1 2\n2 3\n3 4\n4 1\n1 3\n2 4\n-1\n\
    FIXED_EDGES :\n1 3\n-1\nEOF\n";

#[test]
fn a_graph_is_read_rightly_and_says_how() {
    let scratch = Scratch::new();
    for (text, how) in [
        (
            &b"id,from_id,to_id\n1,2,3\n2,3,4\n3,4,1\n4,1,2\n5,1,3\n"[..],
            "4 vertices and 5 edges; the column \"id\"",
        ),
        (b"a,b # one\nb,c\nc,a\n", "an edge list, with 3 vertices and 3 edges"),
        (b"a,Room #2\nRoom #2,c\nc,a\n", "with 3 vertices and 3 edges"),
        (
            b"from,to\r\n\x8aibenik,L\x92Aquila\r\nL\x92Aquila,Rome\r\nRome,\x8aibenik\r\n",
            "Šibenik",
        ),
        (b"p 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n", "DIMACS, with 4 vertices and 4 edges"),
        (
            b"p band 3 3\ne 1 2 5\ne 2 3 1\ne 3 1 2\nn 1 4\nf 1 2 3\n",
            "2 lines from line 5 were passed over",
        ),
        (b"p edges 3 3\ne 0 1\ne 1 2\ne 2 0\n", "its vertices count from 0"),
        (b"from,to\nA,B\nB,C\nC,A\n#4,A\n", "line 5 was passed over as a comment"),
        (b"01 2\n2 1\n1 01\n2 2\n", "\"01\" and \"1\" look alike"),
        (b"A ring\n1 2 7\n2 3 7\n3 1 7\n", "line 1 was passed over as a title"),
    ] {
        scratch
            .write("graph", text)
            .run("solve --closed --graph graph")
            .exits(0)
            .says("tour: ")
            .says(how);
    }
    let ran = scratch.write("graph", "IheA@GUAo\n").run("solve --closed --graph graph");
    ran.exits(0).says("no-tour").says("graph6, with 10 vertices and 15 edges");
}

#[test]
fn a_path_as_a_matrix_and_a_single_edge_have_no_closed_tour() {
    let scratch = Scratch::new();
    let ran = scratch.write("graph", "0 1 0\n1 0 1\n0 1 0\n").run("solve --closed --graph graph");
    ran.exits(0).says("an adjacency matrix, with 3 vertices and 2 edges").says("no-tour");
    let ran = scratch.write("graph", "a b\n").run("solve --closed --graph graph");
    ran.exits(0).says("no-tour: a cycle needs three vertices");
    for tour in ["a b", "a b a"] {
        let ran = scratch.write("tour", tour).run("verify --closed --graph graph tour");
        ran.exits(1).says("a cycle needs three vertices");
    }
}

#[test]
fn binary_dimacs_is_read_from_a_flag_and_from_a_suite() {
    let scratch = Scratch::new();
    scratch.write("triangle.b", b"11\np edge 3 3\n\0\x80\xc0");
    scratch.write("suite.toml", "[[case]]\ngraph = 'triangle.b'\nexpect = 'tour'\n");
    for command in [
        "solve --graph triangle.b",
        "bench --suite suite.toml --solver general --runs 1 --no-profile --strict --out run",
    ] {
        scratch.run(command).exits(0).says("DIMACS, with 3 vertices and 3 edges");
    }
}

#[test]
fn a_graph_that_could_be_misread_is_refused() {
    let scratch = Scratch::new();
    let lists = "DIMENSION : 4\nEDGE_DATA_FORMAT : ADJ_LIST\nEDGE_DATA_SECTION\n1 2 4\n2 1 3\n3 2 4\n4 1 3\n-1\nEOF\n";
    for (text, cause) in [
        ("from,to\n1,2.0\n2,3.0\n3,1.0\n", "\"2\" and \"2.0\" would be two vertices"),
        ("from,to\n#1,#2\n#2,A\nA,B\nB,#1\n", "line 2: this may be a comment, or an edge"),
        ("id,a,b\n1,2,3\n2,3,4\n3,4,2\n", "line 1: the column \"id\" may number the rows"),
        (lists, "line 4: this list of neighbours runs on into the next; end each with -1"),
        (
            "A->B\nB->C\nC->A\n",
            "line 1: an arrow is a directed edge, and graphs here are undirected",
        ),
        ("Source,Target,Type\nA,B,Directed\n", "line 2: this edge is marked as directed"),
        ("A-B\nB-C\nC-A\n", "line 1: an edge needs two vertices"),
        ("IheA@GUAo\nIheA@GUAo\n", "2 graphs in graph6"),
        ("IheA@GUA\n", "its length does not fit"),
        (":CcKV\n:CcKV\n", "2 graphs in sparse6"),
        (&FIXED.replace("\n1 3\n2 4", ""), "a fixed edge is not among the edges"),
    ] {
        scratch.write("graph", text).run("solve --closed --graph graph").refuses(cause);
    }
}

#[test]
fn a_tour_uses_the_fixed_edges() {
    let scratch = Scratch::new();
    scratch.write("fixed.hcp", FIXED);
    let path =
        scratch.run("solve --closed --graph fixed.hcp --format json").exits(0).json()["path"]
            .clone();
    assert!(path[1] == "3" || path[3] == "3", "{path}");
    for solver in ["general", "frontier"] {
        let count = |flags| {
            scratch
                .run(&format!("solve --count --solver {solver} --graph fixed.hcp {flags}"))
                .stdout
        };
        assert_eq!(
            [count("--closed"), count(""), count("--start 2"), count("--block 3")],
            ["4\n", "2\n", "4\n", "0\n"]
        );
    }
    let ran = scratch.write("tour", "1 2 3 4").run("verify --closed --graph fixed.hcp tour");
    ran.exits(1).says("does not use the fixed edge from 1 to 3");

    scratch.write(
        "suite.toml",
        "[[case]]\ngraph = 'fixed.hcp'\nclosed = true\ncount = true\nexpect = 4\n",
    );
    scratch
        .run("bench --suite suite.toml --solver general --runs 1 --no-profile --out run")
        .exits(0)
        .says("with 4 vertices and 6 edges");
    scratch.run("report run").exits(0);
}

#[test]
fn a_board_set_loses_no_row_or_column_in_silence() {
    let scratch = Scratch::new();
    let run = |text: &[u8]| scratch.write("set.csv", text).run(&format!("{SET} set.csv"));
    run(b"id,board,blocked_squares,start_square\na,8,e4 d4,b1\n").refuses("did you mean blocked?");
    run(b"board,closed_tour\n8,true\n").refuses("did you mean closed?");
    run(b"id,board,notes\na,8,\"5 inch\nb,6,x\nc,6,y\n").refuses("line 2: a quote is not closed");
    run(b"id,board,notes\na,8,\"5 inch\nb,6,6\"\n").refuses("line 2: a quote is not closed");
    run(b"board,end_time,notes\n8,12:30,\"two\nlines\"\n")
        .exits(0)
        .says("the column \"end_time\" is not used")
        .says("the column \"notes\" is not used");
    run(b"id,board\nl\x92\x8cuvre \x96 \x80,8\n").exits(0);
    assert_eq!(scratch.rows("run/results.csv")[0]["case"], "l’Œuvre – €");
}

#[test]
fn a_refuted_label_leads_the_output_and_fails_a_strict_run() {
    let scratch = Scratch::new();
    scratch.write("set.csv", "board,expect\n5,no-tour\n");
    let ran = scratch.run(&format!("{SET} set.csv")).exits(0);
    assert!(
        ran.stdout.trim_start().starts_with("Wrong label: board-1 expects no-tour"),
        "{}",
        ran.stdout
    );
    scratch.run(&format!("{SET} set.csv --strict")).exits(3);
}

#[test]
fn a_flag_says_which_mark_of_a_drawing_is_free() {
    let scratch = Scratch::new();
    scratch.write("drawing", ". s . x\nx x x x\nx x x x\n");
    scratch.run("solve --board-file drawing").refuses("--free MARK");
    let route = |mark| scratch.run(&format!("route --board-file drawing --free {mark} --to a1"));
    route("x").exits(0).says("b3 a1");
    route(".").refuses("a1 is a blocked square");
    route("o").refuses("only one can mean blocked");
}
