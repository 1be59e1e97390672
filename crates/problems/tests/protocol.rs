//! The lines on the wire. Old workers and users' programs depend on them as they are written here.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use serde_json::{Value, json};
use tourlab_board::{Board, Finish, Problem, Square, parse_squares};
use tourlab_knight::Goal;
use tourlab_lab::Task as _;
use tourlab_problems::IN_WORKER;
use tourlab_problems::tour::Task;
use tourlab_protocol::Request;
use tourlab_runner::Allocator;
use tourlab_runner::problem::serve;
use tourlab_search::Budget;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

/// All that a worker writes when it is given `input`.
fn converse(input: &str) -> Vec<Value> {
    // An audit watches the whole process's heap, so two workers at once would spoil it.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut output = Vec::new();
    serve(IN_WORKER, &mut input.as_bytes(), &mut output).unwrap();
    serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect()
}

/// The greeting, and the reply to `request`.
fn exchange(request: &Value) -> (Value, Value) {
    <[Value; 2]>::try_from(converse(&format!("{request}\n"))).unwrap().into()
}

#[test]
fn a_request_is_the_line_that_exec_solvers_are_promised() {
    let board = Board::new("8".parse().unwrap(), &parse_squares("e4").unwrap()).unwrap();
    let line = |finish, goal| {
        let task = Task { problem: Problem::new(board.clone(), Square::A1, finish).unwrap(), goal };
        let request = Request::new(0, 1, Budget::time(Duration::from_secs(1)));
        String::from_utf8(request.to_line(&task.instance().unwrap()).unwrap()).unwrap()
    };
    let promised = r#"{"problem":"tour","width":8,"height":8,"blocked":["e4"],"start":"a1","closed":false,"seed":0,"max_nodes":null,"timeout_ms":1000,"#;
    assert!(line(Finish::Anywhere, Goal::Find).starts_with(promised));
    assert!(
        line(Finish::At(Square::new(1, 1)), Goal::Find).starts_with(r#"{"problem":"tour-end","#)
    );
    assert!(line(Finish::Closed, Goal::Count).starts_with(r#"{"problem":"tour-count","#));
}

#[test]
fn a_worker_greets_and_then_answers() {
    let (hello, reply) =
        exchange(&json!({"problem": "queens", "n": 8, "solver": "bitmask", "novel": 1}));
    assert_eq!((&hello["protocol"], &hello["solvers"][0]["name"]), (&json!(1), &json!("naive")));
    assert_eq!(
        (&reply["status"], &reply["count"], &reply["nodes"]),
        (&json!("count"), &json!(92), &json!(2056))
    );
}

#[test]
fn a_paced_batch_pauses_without_changing_its_search() {
    for (solves, pace, pauses) in [(1, json!({"nodes": 20}), 3), (10, json!({"solves": 4}), 2)] {
        let measure = json!({"kind": "batch", "solves": solves, "pace": pace});
        let request = json!({"problem": "tour", "width": 8, "height": 8, "solver": "warnsdorff", "measure": measure});
        let lines = converse(&format!("{request}\n{}", "\n".repeat(pauses)));
        let [_hello, steps @ .., reply] = &*lines else { panic!("{lines:?}") };
        assert_eq!((steps.len(), &reply["nodes"]), (pauses, &json!(64)));
        assert!(steps.iter().all(|step| step["step_ns"].is_u64()));
    }
}

#[test]
fn a_quick_solve_on_threads_is_timed_once() {
    let measure = json!({"kind": "audited", "at_least_ns": u64::MAX});
    let request = json!({"problem": "tour", "width": 5, "height": 5, "solver": "atomic", "threads": 2, "measure": measure});
    let reply = exchange(&request).1;
    assert_eq!((&reply["status"], &reply["batch"]), (&json!("tour"), &Value::Null));
}

#[test]
fn what_it_cannot_take_is_unsupported() {
    let count = json!({"problem": "tour-count", "width": 5, "height": 5, "solver": "warnsdorff"});
    for request in [json!({"problem": "sudoku"}), count] {
        assert_eq!(exchange(&request).1["status"], "unsupported");
    }
}

#[test]
fn a_quick_solve_is_audited_and_then_timed_in_a_batch() {
    let measure = json!({"kind": "audited", "at_least_ns": 200_000_000});
    let request = json!({"problem": "tour", "width": 8, "height": 8, "solver": "warnsdorff", "measure": measure});
    let reply = exchange(&request).1;
    assert_eq!((&reply["status"], &reply["nodes"]), (&json!("tour"), &json!(64)));
    assert!(reply["batch"]["solves"].as_u64().unwrap() > 1);
    assert!(reply["setup_ns"].as_u64() < reply["time_ns"].as_u64());
    assert!(reply["audit"]["peak_heap_bytes"].as_u64().unwrap() >= 64 * 4);
}
