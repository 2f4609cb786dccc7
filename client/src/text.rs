//! Users' text: sorting it, searching it and putting it in the order in which it is read.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_bidi::ParagraphBidiInfo;
use unicode_normalization::UnicodeNormalization;

/// Lower case and without accents, so that `chatelet` finds Châtelet.
pub(crate) fn searchable(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let letters = text.nfkd().filter(|letter| !('\u{300}'..='\u{36f}').contains(letter));
    letters.flat_map(char::to_lowercase).collect()
}

/// Puts `Train 9` before `Train 10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let parts = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        parts.map(|part| (if part[0].is_ascii_digit() { part.len() } else { usize::MAX }, part))
    }
    parts(a).cmp(parts(b))
}

/// Text as `egui` needs it. That shapes each word of Arabic or Hebrew, but sets words from left
/// to right, so here they are put in the order in which they are to stand.
pub(crate) fn shown(text: &str) -> Cow<'_, str> {
    if text.chars().all(|letter| letter < '\u{590}') {
        return text.into();
    }
    let line = |line: &str| {
        let paragraph = ParagraphBidiInfo::new(line, None);
        if !paragraph.has_rtl() {
            return line.to_owned();
        }
        let (levels, runs) = paragraph.visual_runs(0..line.len());
        let mut words = String::new();
        for run in runs {
            if levels[run.start].is_ltr() {
                words += &line[run];
                continue;
            }
            let letters: Vec<char> = line[run].chars().collect();
            for word in letters.chunk_by(|a, b| !a.is_ascii() && !b.is_ascii()).rev() {
                words.extend(word.iter().map(|&letter| match letter {
                    '(' => ')',
                    ')' => '(',
                    other => other,
                }));
            }
        }
        words
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["Metro 10", "3B", "Metro 9", "14", "3", "Coast"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["3", "3B", "14", "Coast", "Metro 9", "Metro 10"]);
    }

    #[test]
    fn a_search_ignores_case_and_accents() {
        assert_eq!(searchable("Châtelet SÃO 三宮"), "chatelet sao 三宮");
    }

    #[test]
    fn words_that_are_read_from_the_right_change_places() {
        assert_eq!(shown("תל אביב 2"), "2 אביב תל");
        assert_eq!(shown("新神戸 Shin-Kobe"), "新神戸 Shin-Kobe");
    }
}
