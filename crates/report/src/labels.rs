//! The labels on a flamegraph's frames.
//!
//! A narrow frame has room for only the end of its label, and the end of a C++ or Java name is its
//! parameters. So those are drawn only where they tell two functions apart.

use std::collections::{BTreeSet, HashMap};

/// The names in some stacks, by what is left of them without parameters.
pub(crate) struct Labels<'a>(HashMap<&'a str, BTreeSet<&'a str>>);

impl<'a> Labels<'a> {
    pub fn of(stacks: impl Iterator<Item = &'a String>) -> Self {
        let mut overloads: HashMap<_, BTreeSet<_>> = HashMap::new();
        for name in stacks.flat_map(|stack| stack.split(';')) {
            overloads.entry(without_parameters(name)).or_default().insert(name);
        }
        Self(overloads)
    }

    /// One of those stacks, as it is drawn.
    pub fn put_on(&self, stack: &str) -> String {
        let mut labels = Vec::new();
        for name in stack.split(';') {
            let bare = without_parameters(name);
            let is_alone = self.0.get(bare).is_some_and(|overloads| overloads.len() == 1);
            labels.push(if is_alone { bare } else { name });
        }
        labels.join(";")
    }
}

fn without_parameters(name: &str) -> &str {
    let Some(open) = name.strip_suffix(" const").unwrap_or(name).strip_suffix(')') else {
        return name;
    };
    let mut depth = 0;
    for (at, character) in open.char_indices().rev() {
        match character {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            '(' => {
                // After a space, the brackets hold the file of a script's function.
                let bare = &name[..at];
                let is_list =
                    !(bare.is_empty() || bare.ends_with(' ') || bare.ends_with("operator"));
                return if is_list { bare } else { name };
            }
            _ => {}
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn only_overloads_keep_their_parameters() {
        let stacks = [
            "S::solve(void (*)(int)) const;S::add(int);S::add(Lit)".to_owned(),
            "place (q.js);operator();Less::operator()(int, int)".to_owned(),
        ];
        let labels = Labels::of(stacks.iter());
        assert_eq!(labels.put_on(&stacks[0]), "S::solve;S::add(int);S::add(Lit)");
        assert_eq!(labels.put_on(&stacks[1]), "place (q.js);operator();Less::operator()");
    }
}
