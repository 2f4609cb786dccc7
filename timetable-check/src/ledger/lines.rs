//! The lines of a ledger. Each ends in check digits, so damage is found, and placed, before it
//! can pass for a change in the railway.

use hashes::Hash;
use sim_deterministic::escape::with_unicode_escapes;

use super::LedgerError;

fn check_digits(text: &str) -> String {
    let [a, b, c, ..] = Hash::of(text.as_bytes()).short();
    format!("{a:02x}{b:02x}{c:02x}")
}

pub(super) fn sealed(text: &str) -> String {
    format!("{text} ;{}\n", check_digits(text))
}

/// A name as it stands at the end of a line.
pub(super) fn quoted(name: &str) -> String {
    with_unicode_escapes(&serde_json::Value::from(name).to_string())
}

/// A line whose check digits are right: words, and then names in quotes.
pub(super) struct Line<'a> {
    pub(super) words: Vec<&'a str>,
    pub(super) names: Vec<String>,
}

fn unsealed(line: &str) -> Result<Line<'_>, &'static str> {
    if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        return Err("it holds a merge conflict");
    }
    let sound = line.rsplit_once(" ;").filter(|(text, digits)| check_digits(text) == *digits);
    let (text, _) = sound.ok_or("its check digits do not match, so it was corrupted or edited")?;
    let (words, names) = text.split_at(text.find('"').unwrap_or(text.len()));
    let names: Result<_, _> = serde_json::Deserializer::from_str(names).into_iter().collect();
    let names = names.map_err(|_| "a name is not in quotes")?;
    Ok(Line { words: words.split_whitespace().collect(), names })
}

/// The lines that are not blank, each with its number. Editors and version control may have added
/// a byte order mark or changed the line ends.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Result<(usize, Line<'_>), LedgerError>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    lines.filter(|(text, _)| !text.is_empty()).map(|(text, line)| {
        unsealed(text).map(|it| (line, it)).map_err(|fault| LedgerError::Damaged { line, fault })
    })
}
