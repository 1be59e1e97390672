//! A user's command, with the path of an input in place of `{input}`.

use std::path::Path;

use serde::{Deserialize, Serialize};

pub(crate) const PLACEHOLDER: &str = "{input}";
/// A path that the shell would take apart reaches the command through this variable.
const VARIABLE: &str = "TOURLAB_INPUT";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct CommandLine {
    pub words: Vec<String>,
    input: Option<String>,
}

impl CommandLine {
    /// A path to a program with plain words after it is started directly, so that no shell is in its
    /// time or its counts. Anything else is run by `sh`.
    pub fn new(line: &str, input: Option<&Path>) -> Self {
        let input = input.map(|path| path.to_string_lossy().into_owned());
        let path = input.as_deref().unwrap_or_default();
        if is_direct(line) {
            let words = line.split_whitespace().map(|word| word.replace(PLACEHOLDER, path));
            return Self { words: words.collect(), input: None };
        }
        let line = if path.chars().all(is_plain) {
            line.replace(PLACEHOLDER, path)
        } else {
            let unquoted =
                line.replace(r#""{input}""#, PLACEHOLDER).replace("'{input}'", PLACEHOLDER);
            unquoted.replace(PLACEHOLDER, &format!(r#""${VARIABLE}""#))
        };
        Self { words: vec!["sh".into(), "-c".into(), line], input }
    }

    pub fn command(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.words[0]);
        command.args(&self.words[1..]).envs(self.input.iter().map(|path| (VARIABLE, path)));
        command
    }
}

/// Whether `line` is started without a shell.
pub(crate) fn is_direct(line: &str) -> bool {
    let program = line.split_whitespace().next().unwrap_or_default();
    let is_bare = line.replace(PLACEHOLDER, "").chars().all(|c| c == ' ' || is_plain(c));
    is_bare && program.contains('/') && !program.contains('=')
}

fn is_plain(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_./=:,+@%-".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_stays_one_word_whatever_it_holds_and_however_it_is_quoted() {
        for path in ["/plain/a.txt", "/my files/it's; $(false) \"a\" *.txt"] {
            for line in [
                "/usr/bin/printf %s {input}",
                "printf %s {input}",
                r#"printf %s "{input}""#,
                "printf %s '{input}' | cat",
                "sh -c 'printf %s {input}'",
            ] {
                let printed = CommandLine::new(line, Some(Path::new(path))).command().output();
                assert_eq!(printed.unwrap().stdout, path.as_bytes(), "{line}");
            }
        }
    }
}
