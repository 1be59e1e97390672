//! The table of functions, on a change whose size is known. It is a file of its own so that no other
//! test runs beside it.

mod common;

use common::Scratch;

/// Three functions that take the same time, unless `FACTOR` lengthens the second.
const PROGRAM: &str = r#"
#define CHAIN(name, laps) __attribute__((noipa)) unsigned long name(unsigned long x) { \
    for (long lap = 0; lap < (laps); lap++) x = x * x + 1; \
    return x; }
CHAIN(first, 5000000)
CHAIN(second, 5000000 * FACTOR)
CHAIN(third, 5000000)
int main(int count, char **words) { return third(second(first(count))) == 42; }
"#;

#[test]
#[ignore = "needs perf events and a C compiler"]
fn one_of_three_functions_that_takes_twice_as_long_comes_first_with_that_ratio() {
    let scratch = Scratch::new();
    scratch.compile_c(PROGRAM, "-DFACTOR=1 -o old");
    scratch.compile_c(PROGRAM, "-DFACTOR=2 -o new");
    scratch.run("compare run:./old run:./new --runs 1 --out out").exits(3).says("mostly in second");

    let rows = scratch.rows("out/functions.csv");
    assert_eq!(rows[0]["function"], "second");
    let [old_ns, new_ns] =
        ["old_ns", "new_ns"].map(|column| rows[0][column].parse::<f64>().unwrap());
    assert!((new_ns / old_ns / 2.0 - 1.0).abs() < 0.15, "{old_ns} and {new_ns}");
}
