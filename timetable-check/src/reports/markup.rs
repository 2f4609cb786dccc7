//! Keeping users' text as text.

/// Text with nothing that could steer a terminal, turn a line round, or be refused by XML.
pub(crate) fn printable(text: &str) -> String {
    let is_barred = |letter: char| {
        letter.is_control()
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.replace(is_barred, "\u{fffd}")
}

/// Text for an element or a quoted attribute of HTML, SVG or XML.
pub(crate) fn escaped(text: &str) -> String {
    let lines = text.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
        .into_iter()
        .fold(lines, |text, (letter, entity)| text.replace(letter, entity))
}
