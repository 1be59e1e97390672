//! Files as editors and spreadsheets save them give the same result as clean ones.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tourlab_board::{Drawing, Graph, Rules};
use tourlab_lab::input::read_text;
use tourlab_lab::study::Study;
use tourlab_lab::{Case, Result, Suite};
use tourlab_problems::in_lab;
use tourlab_problems::tour::input::{self, Submitted};

const BOARDS: &str =
    "id,board,blocked,start,closed,expect\none,8x8,e4 d5,a1,true,tour\ntwo,5x5,,b1,false,no-tour\n";
const SUITE: &str = "runs = 2\n[[case]]\nboard = \"8x8\"\nblocked = \"e4 d5\"\n";
const GRAPHS: [&str; 3] = [
    "from,to\nKöln,Rome\nRome,Oslo\n",
    "c a path\np edge 3 2\ne 1 2\ne 2 3\n",
    "TYPE : HCP\nDIMENSION : 3\nEDGE_DATA_SECTION\n1 2\n2 3\n-1\nEOF\n",
];
const FIXED: &str = "DIMENSION : 2\nEDGE_DATA_FORMAT : ADJ_LIST\nEDGE_DATA_SECTION\n1 2 -1\n-1\nFIXED_EDGES :\n1 2\n-1\n";
const STUDY: &str = "claim = 'c'\n[[suite.case]]\nboard = 5\n[[figure]]\nname = 'n'\nmetric = 'nodes'\nvariant = 'naive'\nclaimed = 'over 1'\n";
const DRAWING: &str = "..#\nS..\n";

fn read<T>(reader: impl Fn(&Path) -> Result<T>, contents: impl AsRef<[u8]>) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("file.txt");
    fs::write(&file, contents).unwrap();
    reader(&file)
        .map_err(|error| error.to_string().replace(&format!("{}/", folder.path().display()), ""))
}

fn parse_answer(text: &str) -> Result<Submitted> {
    input::parse_answer(&Rules::Knight, text)
}

fn parse_board_set(text: &str) -> Result<Vec<Case>> {
    input::parse_board_set(text).map(|table| table.cases)
}

fn read_board_set(file: &Path) -> Result<Vec<Case>> {
    input::read_board_set(file).map(|table| table.cases)
}

fn read_drawing(file: &Path) -> Result<Drawing> {
    input::read_drawing(file, None)
}

fn read_graph(file: &Path) -> Result<Graph> {
    input::read_graph(file).map(|(graph, _)| graph)
}

fn load_study(file: &Path) -> Result<Study> {
    Study::load(file.to_str().unwrap(), &in_lab())
}

fn load_suite(file: &Path) -> Result<Suite> {
    Suite::load(file.to_str().unwrap(), &in_lab())
}

/// The same text as other programs save it.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let lines =
        ["\r\n", "\r", "\n\n", "  \n"].map(|ending| text.replace('\n', ending).into_bytes());
    let encodings = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
    ];
    lines
        .into_iter()
        .chain(encodings)
        .chain([marked.into_bytes(), text.trim_end().into()])
        .collect()
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let path = |file: &Path| parse_answer(&read_text(file)?);
    for (number, boards) in savings(BOARDS).into_iter().enumerate() {
        assert_eq!(read(read_board_set, boards).unwrap(), parse_board_set(BOARDS).unwrap());
        assert_eq!(
            read(load_suite, &savings(SUITE)[number]).unwrap(),
            read(load_suite, SUITE).unwrap()
        );
        assert_eq!(
            read(read_drawing, &savings(DRAWING)[number]).unwrap(),
            DRAWING.parse().unwrap()
        );
        assert_eq!(
            read(path, &savings("a1\nc2\n")[number]).unwrap(),
            parse_answer("a1 c2").unwrap()
        );
        for graph in GRAPHS {
            assert_eq!(read(read_graph, &savings(graph)[number]).unwrap(), graph.parse().unwrap());
        }
        assert_eq!(read(load_study, &savings(STUDY)[number]).unwrap().claim(), "c");
    }
}

#[test]
fn a_board_set_may_come_from_a_spreadsheet() {
    for variant in [
        BOARDS.replace(',', ";"),
        BOARDS.replace(',', "\t"),
        BOARDS.replace(',', " , "),
        BOARDS.replace("8x8", "8×8").replace("5x5", "5X5").replace("a1", "A1").replace("true", "TRUE"),
        BOARDS.replace("e4 d5", "\"e4, d5\"").replace("b1", "\"1,0\""),
        format!("Boards for Tuesday,,\n,,\n{BOARDS},,,,,\n"),
        "Notes,Expect,Closed,Start,Blocked,Board,ID\nhard,tour,true,a1,e4 d5,8,one\n,no-tour,,b1,,5,two\n".to_owned(),
    ] {
        assert_eq!(parse_board_set(&variant).unwrap(), parse_board_set(BOARDS).unwrap(), "{variant}");
    }
}

#[test]
fn drawings_and_paths_may_be_spaced_out() {
    assert_eq!(". . #\ns\t.\t.".parse::<Drawing>(), DRAWING.parse());
    for variant in [
        "A1, C2",
        "a1 -> c2",
        "a1;c2",
        "My tour\na1 c2",
        r#"["a1","c2"]"#,
        r#"{"path":["a1","c2"]}"#,
    ] {
        assert_eq!(parse_answer(variant).unwrap(), parse_answer("a1 c2").unwrap(), "{variant}");
    }
}

#[test]
fn a_mistake_gets_its_file_line_and_cause() {
    for (text, message) in [
        ("board\n8\n\n\n0\n", "line 5: a 0x0 board has no squares"),
        ("title\nboard,closed\n8,maybe\n", "line 3: closed is \"maybe\", not true or false"),
        ("board,start\n8,0,0\n", "line 2: 3 cells under 2 columns"),
        ("id,board\na,8\na,9\n", "line 3: line 2 already has the id \"a\""),
        ("board,blokced\n8,e4\n", "line 1: unknown column \"blokced\"; did you mean blocked?"),
        ("board,obstacles\n8,e4\n", "line 1: unknown column \"obstacles\"; did you mean blocked?"),
        ("board,board\n8,9\n", "line 1: two columns are named board"),
        ("size\n8\n", "no header line has a column named board"),
        ("PK\x03\x04\0\0", "it is not a text file"),
    ] {
        let error = read(read_board_set, text).unwrap_err();
        assert!(error.starts_with(&format!("file.txt: {message}")), "{error}");
    }
    for (text, message) in [
        ("\nmax_node = 5", "line 2: unknown key \"max_node\"; did you mean max_nodes?"),
        (
            "[[case]]\nboard = 8\nblokced = \"e4\"",
            "line 3: unknown key \"blokced\"; did you mean blocked?",
        ),
        ("runs = 99999\n[[case]]\nboard = 8", "line 1: runs is 99999, and must be from 1 to 10000"),
        ("\n[[case]]\nboard = 8\nstart = \"z9\"", "line 2: the start z9 is off the 8x8 board"),
        ("[[case]]\nboard = 5\nexpect = 304", "line 1: expect is a count, so the case needs count"),
        ("format_version = 2\nnovel = 1", "format version 2 is newer"),
        ("runs = 1", "it has 0 cases"),
    ] {
        let error = read(load_suite, text).unwrap_err();
        assert!(error.starts_with(&format!("file.txt: {message}")), "{error}");
    }
    assert_eq!(
        read(read_drawing, "...\n\n..\n").unwrap_err(),
        "file.txt: line 3: 2 squares, but line 1 has 3"
    );
    assert_eq!(
        parse_answer("a1 c2\ne3 4d").unwrap_err().to_string(),
        "line 2: \"4d\" is not a square such as e4"
    );
    assert!(
        parse_answer("1,a1\n2,c2\n4,e3").unwrap_err().to_string().starts_with("line 3: 4 is not")
    );
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len(1 << 30).unwrap();
    assert!(read_text(huge.path()).unwrap_err().to_string().ends_with("over the limit of 64 MiB"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_damaged_file_is_read_or_refused_in_one_line(
        sample in prop::sample::select(vec![BOARDS, SUITE, DRAWING, STUDY, GRAPHS[0], GRAPHS[1], GRAPHS[2], "a1 c2 e3", r#"{"path":["a1"]}"#, "IheA@GUAo", FIXED, "2 | 1 #\n1 | . 2\n    a b\n", "[[1,null],[0,2]]", "(0,0) (2,1)", "1. a1 2. c2", "a,b # c\n#d,a\n"]),
        damage in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..6),
    ) {
        let mut bytes = sample.as_bytes().to_vec();
        for (place, byte) in damage {
            bytes.insert(place.index(bytes.len()), byte);
        }
        let errors = [
            read(read_board_set, &bytes).err(),
            read(load_suite, &bytes).err(),
            read(read_drawing, &bytes).err(),
            read(read_graph, &bytes).err(),
            read(load_study, &bytes).err(),
            read(|file| parse_answer(&read_text(file)?), &bytes).err(),
        ];
        prop_assert!(errors.iter().flatten().all(|error| error.lines().count() == 1), "{:?}", errors);
    }
}
