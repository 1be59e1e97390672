//! Making names and messages from users safe to show.

/// One line that cannot steer a terminal, reverse the text around it, or spoil an XML file.
pub(crate) fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        c if c.is_control() => '\u{fffd}',
        c => c,
    };
    text.chars().map(shown).collect()
}

/// Printable and at most `most` characters. The middle goes, since specs differ at their ends.
pub fn shortened(text: &str, most: usize) -> String {
    let chars: Vec<char> = printable(text).chars().collect();
    if chars.len() <= most {
        return String::from_iter(chars);
    }
    let (head, tail) = (&chars[..most.saturating_sub(1) / 2], &chars[chars.len() - most / 2..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

/// `a, b, c and 7 more`.
pub(crate) fn some_of(names: &[&str], most: usize) -> String {
    match names.split_at_checked(most) {
        Some((shown, rest)) if !rest.is_empty() => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
