//! A worker with no dependencies, which builds in a second. The tests copy this file into a
//! repository as its `main.rs`, and edit it there.
//!
//! It solves nothing, and reports made-up times and heaps. So a test knows exactly which ratio each
//! pair of builds must give, and can tell from it which programs really ran.

use std::hint::black_box;

struct Entry {
    name: &'static str,
    /// Its time in nanoseconds, and its heap in bytes.
    cost: fn() -> (u64, u64),
}

static SOLVERS: [Entry; 2] =
    [Entry { name: "steady", cost: steady }, Entry { name: "edited", cost: edited }];

fn steady() -> (u64, u64) {
    let slowdown = if cfg!(debug_assertions) { 4 } else { 1 };
    (slowdown * if cfg!(configured) { 700 } else { 500 }, 1000)
}

fn edited() -> (u64, u64) {
    (100, 64_000)
}

fn main() {
    let solvers = black_box(&SOLVERS[..]);
    let can = r#""counts":true,"complete":true,"threaded":false,"seeded":false,"max_size":32"#;
    let card = |entry: &Entry| format!(r#"{{"problem":"queens","name":"{}",{can}}}"#, entry.name);
    let cards = solvers.iter().map(card).collect::<Vec<_>>().join(",");
    println!(r#"{{"protocol":1,"compiler":"any","flags":[],"solvers":[{cards}]}}"#);

    for request in std::io::stdin().lines().map_while(Result::ok) {
        let is_named = |entry: &&Entry| request.contains(&format!(r#""solver":"{}""#, entry.name));
        let Some(entry) = solvers.iter().find(is_named) else {
            println!(r#"{{"status":"error","reason":"unknown solver"}}"#);
            continue;
        };
        let (time, heap) = (entry.cost)();
        let audit = format!(r#""audit":{{"peak_heap_bytes":{heap}}}"#);
        println!(r#"{{"status":"count","count":92,"nodes":1,"time_ns":{time},{audit}}}"#);
    }
}
