//! Users' text in a table that somebody may open in a spreadsheet.

use sim_deterministic::escape::printable;

/// The text, with a leading `'` if a spreadsheet would take it for a formula.
pub fn without_formula(text: String) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}

/// Users' text as GTFS allows it: on one line, and with no spaces around it.
pub(crate) fn field(text: &str) -> String {
    without_formula(printable(text).replace('\u{fffd}', " ").trim().to_owned())
}
