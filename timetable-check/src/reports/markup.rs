//! Keeping users' text as text.

use sim_deterministic::escape::printable_lines;

/// Text for an element or a quoted attribute of HTML, SVG or XML.
pub(crate) fn escaped(text: &str) -> String {
    [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")]
        .into_iter()
        .fold(printable_lines(text), |text, (letter, entity)| text.replace(letter, entity))
}
