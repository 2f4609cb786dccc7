//! Users' text in messages: quoting it, and finding the word that it may be a slip for.

/// Letters of a user's text that a message repeats.
const QUOTED: usize = 200;
/// Comparing takes the product of two lengths, so only this many letters are compared.
const COMPARED: usize = 80;
/// Texts of a list that a message repeats.
const LISTED: usize = 12;

/// A known word, and how near it is to another.
#[derive(Clone, Copy, Default)]
pub struct Near<'a> {
    /// The known word.
    pub word: &'a str,
    /// The letters to add, remove, change or swap.
    pub edits: usize,
    /// From 0 to 1.
    pub likeness: f64,
}

/// A user's text in quotes, so that it can neither steer nor flood a terminal.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Quotes the first few of `texts`.
pub fn all_quoted<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    let mut texts = texts.into_iter();
    let shown: Vec<String> =
        texts.by_ref().take(LISTED).map(|text| quoted(text.as_ref())).collect();
    match (shown.len(), texts.count()) {
        (0, _) => "nothing".to_owned(),
        (_, 0) => shown.join(", "),
        (_, more) => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The known word most like `word`, in any case.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<Near<'a>> {
    let plain = |text: &str| text.chars().take(COMPARED).collect::<String>().to_lowercase();
    let given = plain(word);
    let near = |word| {
        let other = plain(word);
        let edits = strsim::damerau_levenshtein(&given, &other);
        let letters = given.chars().count().max(other.chars().count()).max(1);
        Near { word, edits, likeness: 1.0 - edits as f64 / letters as f64 }
    };
    known.into_iter().map(near).max_by(|a, b| a.likeness.total_cmp(&b.likeness))
}
