//! Users' text in a table that somebody may open in a spreadsheet.

/// The text, with a leading `'` if a spreadsheet would take it for a formula.
pub fn without_formula(text: String) -> String {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<i64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}
