//! Checks on text from other peers. Names and chat end up on terminals, so control characters are
//! refused or replaced, and a name that is taken gets a number.

use crate::limits::MAX_NAME_BYTES;

/// Control characters, and those that break a line or turn the text around it.
fn is_harmful(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn cut(name: &str, bytes: usize) -> &str {
    &name[..name.floor_char_boundary(bytes)]
}

pub(crate) fn is_valid(name: &str) -> bool {
    !name.trim().is_empty() && name.len() <= MAX_NAME_BYTES && !name.chars().any(is_harmful)
}

/// What can safely be shown of a stranger's text: one line of at most `bytes`, with nothing in it
/// that could steer a terminal.
pub fn one_line(text: &str, bytes: usize) -> String {
    cut(text, bytes).replace(is_harmful, "?")
}

/// `name`, with a number added if somebody has it already.
pub(crate) fn distinct(name: &str, taken: &[String]) -> String {
    let mut candidate = name.to_owned();
    let mut number = 1;
    while taken.contains(&candidate) {
        number += 1;
        let suffix = format!(" ({number})");
        candidate = format!("{}{suffix}", cut(name, MAX_NAME_BYTES - suffix.len()));
    }
    candidate
}
