//! Making users' text safe to print. A name may hold characters that steer a terminal or reorder
//! the line that it stands in, and a world keeps them, so every output passes through here.

/// Control characters, the controls of text direction, line separators, and what XML forbids.
fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{61c}'
                | '\u{200e}'..='\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{fffe}'..='\u{ffff}'
        )
}

/// One line of text, with U+FFFD in place of each character that is not safe to print.
pub fn printable(line: &str) -> String {
    line.replace(is_unprintable, "\u{fffd}")
}

/// As [`printable`], but line feeds are kept.
pub fn printable_lines(text: &str) -> String {
    text.replace(|letter| letter != '\n' && is_unprintable(letter), "\u{fffd}")
}

/// One line of JSON, or a TOML basic string, with a `\u` escape in place of each character that is
/// not safe to print. It reads back as the same value.
pub fn with_unicode_escapes(line: &str) -> String {
    let mut escaped = String::with_capacity(line.len());
    for letter in line.chars() {
        match is_unprintable(letter) {
            true => escaped += &format!("\\u{:04x}", u32::from(letter)),
            false => escaped.push(letter),
        }
    }
    escaped
}

/// Text for an element or a quoted attribute of HTML, SVG or XML.
pub fn without_markup(text: &str) -> String {
    [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
        .into_iter()
        .fold(printable_lines(text), |text, (letter, entity)| text.replace(letter, entity))
}
