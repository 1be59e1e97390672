//! Protocol 1 as it was released. The fixture is a conversation with the worker of commit 1560f6f,
//! in which `>` marks the lab's lines and `<` the worker's. It must never be edited.

use serde_json::Value;
use tourlab_lab::Case;
use tourlab_problems::{IN_WORKER, queens, tour};
use tourlab_protocol::{Fields, Hello, Pause, Reply, Request};
use tourlab_runner::Allocator;
use tourlab_runner::problem::serve;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

const TRANSCRIPT: &str = include_str!("fixtures/protocol-1.txt");
/// These say what was found. The other fields are measured, or follow how a solver works today.
const ANSWER_FIELDS: [&str; 5] = ["protocol", "status", "count", "path", "limit"];

fn lines_marked(mark: char) -> impl Iterator<Item = &'static str> {
    TRANSCRIPT.lines().filter_map(move |line| line.strip_prefix(mark)).map(str::trim)
}

/// Asserts that `now` has each field of `released` that has a value, at any depth.
#[track_caller]
fn assert_has_fields(now: &Value, released: &Value) {
    for (name, value) in released.as_object().into_iter().flatten() {
        assert!(value.is_null() || !now[name].is_null(), "no {name} in {now}");
        assert_has_fields(&now[name], value);
    }
}

/// The case that a request line poses.
fn case_of(line: &str) -> Case {
    match serde_json::from_str::<Value>(line).unwrap()["n"].as_u64() {
        Some(n) => queens::case(tourlab_queens::Size::new(n as u32).unwrap()),
        None => Case::new("", tour::Task::from_line(line.as_bytes()).unwrap()),
    }
}

#[test]
fn the_lab_still_writes_the_released_requests() {
    for line in lines_marked('>').filter(|line| !line.is_empty()) {
        let request = Request::from_line(line.as_bytes()).unwrap();
        let written = request.to_line(&case_of(line).task.instance().unwrap()).unwrap();
        let written: Value = serde_json::from_slice(&written).unwrap();
        let released: Value = serde_json::from_str(line).unwrap();
        for (name, value) in released.as_object().unwrap() {
            assert_eq!(&written[name], value, "{name} of {line}");
        }
    }
}

#[test]
fn the_lab_still_reads_the_released_replies() {
    let mut replies = lines_marked('<');
    let hello: Hello = serde_json::from_str(replies.next().unwrap()).unwrap();
    assert!(hello.card("queens", "join").is_some_and(|card| card.threaded));

    let mut case = None;
    for (asked, line) in lines_marked('>').zip(replies) {
        // An empty line lets the last request go on from its pause.
        case = (!asked.is_empty()).then(|| case_of(asked)).or(case);
        if serde_json::from_str::<Pause>(line).is_err() {
            let answer =
                tour::problem_of(case.as_ref().unwrap()).map_or_else(Fields::default, |problem| {
                    let answer = tour::Answer::from_line(line.as_bytes(), problem.rules()).unwrap();
                    answer.into_fields(problem.rules()).unwrap()
                });
            let written = Reply::from_line(line.as_bytes()).unwrap().to_line(&answer).unwrap();
            let written: Value = serde_json::from_slice(&written).unwrap();
            for (name, value) in serde_json::from_str::<Value>(line).unwrap().as_object().unwrap() {
                assert_eq!(&written[name], value, "{name} of {line}");
            }
        }
    }
}

#[test]
fn the_worker_still_gives_the_released_answers() {
    let input: String = lines_marked('>').map(|line| format!("{line}\n")).collect();
    let mut output = Vec::new();
    serve(IN_WORKER, &mut input.as_bytes(), &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();

    assert_eq!(output.lines().count(), lines_marked('<').count());
    for lines in output.lines().zip(lines_marked('<')) {
        let [now, released] =
            <[&str; 2]>::from(lines).map(|line| serde_json::from_str(line).unwrap());
        assert_has_fields(&now, &released);
        for name in ANSWER_FIELDS {
            assert_eq!(now[name], released[name], "{name} of {now}");
        }
    }
}
