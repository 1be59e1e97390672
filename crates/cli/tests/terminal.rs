//! What every verb owes a terminal and a pipe: examples, colour only if wanted, and a quiet end.

mod common;

use std::process::Command;

use common::{Ran, Scratch};

/// A quick use of each verb that prints results.
const LINES: [&str; 17] = [
    "--help",
    "bench --help",
    "solve",
    "solve --board 6 --animate",
    "verify --board 1 path.txt",
    "route --from a1 --to h8",
    "study --list",
    "tune --board 8 --count 2 --trials 2",
    "queens 9",
    "queens 6 --count",
    "generate --count 3",
    "bench --case 8x8 --solver naive --max-nodes 10 --runs 1 --no-profile --out run",
    "compare naive warnsdorff --case 8x8 --max-nodes 10 --runs 1 --no-profile --max-time 0s",
    "report run",
    "doctor",
    "solvers",
    "completions bash",
];

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("path.txt", "a1");
    scratch
}

/// Whether `text` sets a colour or a style. An animation may still move the cursor.
fn is_styled(text: &str) -> bool {
    let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
    text.split("\x1b[").skip(1).any(|rest| rest.trim_start_matches(is_parameter).starts_with('m'))
}

#[test]
fn the_help_of_every_verb_has_examples_of_it() {
    let scratch = Scratch::new();
    let help = scratch.run("--help").exits(0).says("Examples:").stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    let verbs = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let verbs: Vec<_> = verbs.filter(|verb| !["", "help"].contains(verb)).collect();
    assert!(verbs.len() > 10, "{help}");
    for verb in verbs {
        let help = scratch.run(&format!("{verb} --help")).exits(0).stdout;
        let examples = help.split_once("Example").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("tourlab {verb}")), "{help}");
    }
}

#[test]
fn completions_know_the_verbs_and_their_flags() {
    for shell in ["bash", "zsh", "fish"] {
        Scratch::new()
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("bench")
            .says("no-profile");
    }
}

#[test]
fn a_pipe_gets_no_escapes_and_its_closing_changes_no_exit_status() {
    let scratch = scratch();
    for line in LINES {
        let read = scratch.run(line).exits(0);
        assert!(
            !read.stdout.is_empty() && !(read.stdout + &read.stderr).contains('\x1b'),
            "{line}"
        );

        let closed = || std::io::pipe().unwrap().1;
        let ran = Ran::from(scratch.command(line).stdout(closed()).output().unwrap()).exits(0);
        assert!(!ran.stderr.contains("error"), "{line}: {}", ran.stderr);
        let both_closed = scratch.command(line).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(both_closed.code(), Some(0), "{line}");
    }
}

#[test]
fn a_name_cannot_steer_the_terminal_from_a_diagnostic() {
    let scratch = Scratch::new();
    let ran = scratch.run("bench --solver 'exec:exit 1 #\x1b[2J' --case 8x8 --runs 1 --no-profile");
    let ran = ran.exits(1).says("error: exec:exit 1 #");
    assert!(!(ran.stdout + &ran.stderr).contains('\x1b'));

    let reply = r#"{"status":"no-tour","reason":"x\u001b[31m","time_ns":1}"#;
    scratch.write("reply.json", format!("{reply}\n"));
    let solver = "--solver 'exec:while read -r _; do cat reply.json; done'";
    scratch.run(&format!("solve --board 4 {solver}")).exits(0).says("no-tour: x\u{fffd}[31m");
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_terminal_gets_colour_unless_no_color_is_set() {
    let scratch = scratch();
    let on_terminal = |line: &str, no_color: &str| {
        let tourlab = scratch.command(line);
        let words = [tourlab.get_program()]
            .into_iter()
            .chain(tourlab.get_args())
            .map(|word| word.to_str().unwrap());
        let mut script = Command::new("script");
        script.args(["--quiet", "--return", "--command", &shlex::try_join(words).unwrap(), "log"]);
        script.current_dir(scratch.path("")).env("TERM", "xterm").env("NO_COLOR", no_color);
        Ran::from(script.env_remove("CLICOLOR_FORCE").output().unwrap()).exits(0).stdout
    };
    for line in LINES {
        assert!(!is_styled(&on_terminal(line, "1")), "{line}");
    }
    assert!(is_styled(&on_terminal("report run", "")) && is_styled(&on_terminal("--help", "")));
}
