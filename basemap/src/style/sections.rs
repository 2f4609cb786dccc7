//! The syntax of a stylesheet: `[Block]` headings, each with its `key = value` lines.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::{Color, StyleError};

const MAX_BLOCKS: usize = 1000;
const MAX_BLOCK_LINES: usize = 200;

/// Colours by name, without the `$`.
pub(super) type Palette = HashMap<String, Color>;

/// A block as written. Its keys are taken out as they are understood.
pub(super) struct Section<'a> {
    pub(super) line: usize,
    pub(super) name: &'a str,
    pub(super) settings: Vec<Setting<'a>>,
    /// The `and` and `or` lines, with their numbers.
    pub(super) conditions: Vec<(usize, &'a str)>,
    asked: Vec<String>,
}

pub(super) struct Setting<'a> {
    line: usize,
    pub(super) key: String,
    pub(super) value: &'a str,
}

/// The user's text, fit for a message.
pub(super) fn quoted(text: &str) -> String {
    format!("{:?}", text.chars().take(60).collect::<String>())
}

/// The items of a list with commas. Within double quotes, a comma is only a comma.
pub(super) fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut in_quotes = false;
    let ends_item = move |c| {
        in_quotes ^= c == '"';
        c == ',' && !in_quotes
    };
    list.split(ends_item).map(str::trim).filter(|item| !item.is_empty()).map(unquoted)
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

pub(super) fn split(text: &str) -> Result<Vec<Section<'_>>, StyleError> {
    let mut sections: Vec<Section> = Vec::new();
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (line, text) in (1..).zip(lines.map(str::trim)) {
        let refuse = |cause: String| Err(StyleError::at(line, cause));
        if text.is_empty() || text.starts_with(['#', ';']) {
            continue;
        }
        if text.contains(['\u{fffd}', '\0']) {
            return refuse("this is not UTF-8 text; save the file as UTF-8".into());
        }
        if let Some(heading) = text.strip_prefix('[') {
            let Some(name) = heading.strip_suffix(']').map(str::trim) else {
                return refuse(format!("the heading {} must end with ]", quoted(text)));
            };
            if sections.len() == MAX_BLOCKS {
                return refuse(format!("a style may have at most {MAX_BLOCKS} blocks"));
            }
            let (settings, conditions, asked) = Default::default();
            sections.push(Section { line, name, settings, conditions, asked });
            continue;
        }
        let Some(section) = sections.last_mut() else {
            return refuse(format!("{} comes before any heading like [StyleMesh]", quoted(text)));
        };
        if section.settings.len() + section.conditions.len() == MAX_BLOCK_LINES {
            return refuse(format!("a block may have at most {MAX_BLOCK_LINES} lines"));
        }
        let first_word = text.split_whitespace().next().unwrap_or_default();
        if ["and", "or"].iter().any(|word| first_word.eq_ignore_ascii_case(word)) {
            section.conditions.push((line, text));
            continue;
        }
        let Some((key, value)) = text.split_once('=') else {
            return refuse(format!("{} is not of the form key = value", quoted(text)));
        };
        let key = key.trim().to_ascii_lowercase();
        if let Some(first) = section.settings.iter().find(|setting| setting.key == key) {
            return refuse(format!("{} was already set on line {}", quoted(&key), first.line));
        }
        section.settings.push(Setting { line, key, value: value.trim() });
    }
    Ok(sections)
}

impl<'a> Section<'a> {
    pub(super) fn take(&mut self, key: &str) -> Option<Setting<'a>> {
        self.asked.push(key.into());
        let index = self.settings.iter().position(|setting| setting.key == key)?;
        Some(self.settings.remove(index))
    }

    /// Takes a key if it is there, and reads its value.
    pub(super) fn get<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&Setting<'a>) -> Result<T, StyleError>,
    ) -> Result<Option<T>, StyleError> {
        self.take(key).as_ref().map(read).transpose()
    }

    pub(super) fn number(
        &mut self,
        key: &str,
        range: RangeInclusive<f32>,
    ) -> Result<Option<f32>, StyleError> {
        self.get(key, |setting| {
            let wanted = format!("a number from {} to {}", range.start(), range.end());
            let number = setting.text().parse().ok().filter(|number| range.contains(number));
            number.ok_or_else(|| setting.must_be(&wanted))
        })
    }

    pub(super) fn depth(&mut self, key: &str) -> Result<Option<i8>, StyleError> {
        self.get(key, |setting| {
            let depth = setting.text().parse().ok().filter(|depth| (-3..=3).contains(depth));
            depth.ok_or_else(|| setting.must_be("a whole number from -3 to 3"))
        })
    }

    /// Whether a key has the first of two words for its value, or the second.
    pub(super) fn either(
        &mut self,
        key: &str,
        words: [&str; 2],
    ) -> Result<Option<bool>, StyleError> {
        self.get(key, |setting| {
            let index = words.iter().position(|word| setting.text().eq_ignore_ascii_case(word));
            index.map(|index| index == 0).ok_or_else(|| setting.must_be(&words.join(" or ")))
        })
    }

    pub(super) fn color(
        &mut self,
        key: &str,
        palette: &Palette,
    ) -> Result<Option<Color>, StyleError> {
        self.get(key, |setting| setting.color(palette))
    }

    pub(super) fn lacks(&self, what: &str) -> StyleError {
        StyleError::at(self.line, format!("this [{}] needs {what}", self.name))
    }

    /// Refuses whatever has not been taken.
    pub(super) fn finish(&self) -> Result<(), StyleError> {
        if let Some(Setting { line, key, .. }) = self.settings.first() {
            let later_pass = |key: &str| key.starts_with("pass") && !key.starts_with("pass1");
            let known: Vec<_> = self.asked.iter().filter(|key| !later_pass(key)).cloned().collect();
            let (name, key, known) = (self.name, quoted(key), known.join(", "));
            return Err(StyleError::at(
                *line,
                format!("[{name}] has no key {key}; it has {known}"),
            ));
        }
        match self.conditions.first() {
            Some((line, _)) => {
                Err(StyleError::at(*line, format!("[{}] takes no conditions", self.name)))
            }
            None => Ok(()),
        }
    }
}

impl<'a> Setting<'a> {
    pub(super) fn text(&self) -> &'a str {
        unquoted(self.value)
    }

    /// A list with at least one item.
    pub(super) fn names(&self) -> Result<Vec<&'a str>, StyleError> {
        let names: Vec<_> = items(self.value).collect();
        if names.is_empty() || self.value.contains(" #") {
            return Err(self.must_be("a name"));
        }
        Ok(names)
    }

    pub(super) fn color(&self, palette: &Palette) -> Result<Color, StyleError> {
        match self.text().strip_prefix('$') {
            Some(name) => (palette.get(&name.to_ascii_lowercase()).copied())
                .ok_or_else(|| self.must_be("a colour that a [Palette] above names")),
            None => (csscolorparser::parse(self.text()).map(|color| color.to_rgba8()))
                .map_err(|_| self.must_be("a CSS colour")),
        }
    }

    pub(super) fn must_be(&self, wanted: &str) -> StyleError {
        let hint = if self.value.contains(" #") { "; a comment needs its own line" } else { "" };
        let (key, value) = (self.key.escape_debug(), quoted(self.value));
        StyleError::at(self.line, format!("{key} must be {wanted}, not {value}{hint}"))
    }
}
