//! The lines of a ledger. Each ends in check digits, so damage is found, and placed, before it
//! can pass for a change in the railway.

use hashes::Hash;
use sim_deterministic::escape::with_unicode_escapes;

use super::LedgerError;

/// What stands among a line's words for each name in quotes.
pub(super) const NAME: &str = "\"";

fn check_digits(text: &str) -> String {
    let [a, b, c, ..] = Hash::of(text.as_bytes()).short();
    format!("{a:02x}{b:02x}{c:02x}")
}

pub(super) fn sealed(text: &str) -> String {
    if text.is_empty() { "\n".to_owned() } else { format!("{text} ;{}\n", check_digits(text)) }
}

/// A name as it stands in a line.
pub(super) fn quoted(name: &str) -> String {
    with_unicode_escapes(&serde_json::Value::from(name).to_string())
}

/// A line whose check digits are right.
pub(super) struct Line<'a> {
    pub(super) words: Vec<&'a str>,
    pub(super) names: Vec<String>,
}

fn unsealed(line: &str) -> Result<Line<'_>, &'static str> {
    if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        return Err("it holds a merge conflict");
    }
    let sound = line.rsplit_once(" ;").filter(|(text, digits)| check_digits(text) == *digits);
    let (mut text, _) =
        sound.ok_or("its check digits do not match, so it was corrupted or edited")?;
    let (mut words, mut names) = (Vec::new(), Vec::new());
    while let Some(quote) = text.find('"') {
        let mut name = serde_json::Deserializer::from_str(&text[quote..]).into_iter();
        names.push(name.next().and_then(Result::ok).ok_or("a name is not in quotes")?);
        words.extend(text[..quote].split_whitespace().chain([NAME]));
        text = &text[quote + name.byte_offset()..];
    }
    words.extend(text.split_whitespace());
    Ok(Line { words, names })
}

/// The lines that are not blank, each with its number. Editors and version control may have added
/// a byte order mark or changed the line ends.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Result<(usize, Line<'_>), LedgerError>> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
    lines.filter(|(text, _)| !text.is_empty()).map(|(text, line)| {
        unsealed(text).map(|it| (line, it)).map_err(|fault| LedgerError::Damaged { line, fault })
    })
}
