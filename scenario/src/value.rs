//! TOML values that know their place in the file.
//!
//! A reader returns `None` only when a problem has been reported. It reads every field before it
//! gives up on any, so all problems come at once, and its callers add no report of their own.

use std::fmt::Display;

use toml::Spanned;
use toml::de::DeValue;

use super::source::Source;
use authoring::quoting::{Near, nearest, quoted};

/// An unknown key at least this like a known one is taken as a slip for it.
const SLIP: f64 = 0.6;

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub(super) source: &'a Source,
    /// The key that it stands under.
    pub(super) key: &'a str,
    /// Its first byte in the file.
    pub(super) at: usize,
    raw: &'a Spanned<DeValue<'a>>,
}

/// A table whose keys have been checked.
pub(super) struct Fields<'a> {
    pub(super) whole: Value<'a>,
    given: Vec<(&'a str, Value<'a>)>,
}

/// Every item or none, without stopping at the first that is missing.
pub(super) fn all<T>(items: impl IntoIterator<Item = Option<T>>) -> Option<Vec<T>> {
    let items: Vec<Option<T>> = items.into_iter().collect();
    items.into_iter().collect()
}

impl<'a> Value<'a> {
    pub(super) fn root(source: &'a Source, raw: &'a Spanned<DeValue<'a>>) -> Self {
        Self { source, key: "", at: 0, raw }
    }

    pub(super) fn report(self, cause: impl Display) {
        self.source.report(self.at, cause.to_string());
    }

    pub(super) fn refuse<T>(self, cause: impl Display) -> Option<T> {
        self.report(cause);
        None
    }

    fn mistyped<T>(self, wanted: &str) -> Option<T> {
        let found = self.raw.get_ref().type_str();
        self.refuse(format!("{} needs {wanted}, and has a TOML {found}", quoted(self.key)))
    }

    pub(super) fn is_list(self) -> bool {
        self.raw.get_ref().is_array()
    }

    pub(super) fn is_table(self) -> bool {
        self.raw.get_ref().is_table()
    }

    /// A string, or a number or a time as it was typed.
    pub(super) fn text(self) -> Option<&'a str> {
        match self.raw.get_ref() {
            DeValue::String(text) => Some(text),
            DeValue::Array(_) | DeValue::Table(_) => self.mistyped("a single value"),
            _ => Some(&self.source.text[self.raw.span()]),
        }
    }

    pub(super) fn string(self) -> Option<String> {
        self.text().map(str::to_owned)
    }

    /// Its text, as `parse` understands it.
    pub(super) fn parsed<T, E: Display>(
        self,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Option<T> {
        let text = self.text()?;
        let why =
            |why| self.report(format!("{} cannot be {}: {why}", quoted(self.key), quoted(text)));
        parse(text.trim()).map_err(why).ok()
    }

    /// The meaning of one of a few words, in any case.
    pub(super) fn word<T: Copy>(self, words: &[(&str, T)]) -> Option<T> {
        self.parsed(|text| {
            let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text));
            let known = || words.iter().map(|&(word, _)| word).collect::<Vec<_>>().join(", ");
            found.map(|&(_, meaning)| meaning).ok_or_else(|| format!("it is one of {}", known()))
        })
    }

    pub(super) fn flag(self) -> Option<bool> {
        self.word(&[("true", true), ("false", false)])
    }

    pub(super) fn is_false(self) -> bool {
        self.raw.get_ref().as_bool() == Some(false)
    }

    pub(super) fn is_true(self) -> bool {
        self.raw.get_ref().as_bool() == Some(true)
    }

    /// The items of a list. Anything else is a list of one.
    pub(super) fn items(self) -> Vec<Self> {
        match self.raw.get_ref().as_array() {
            Some(items) => {
                items.iter().map(|raw| Self { at: raw.span().start, raw, ..self }).collect()
            }
            None => vec![self],
        }
    }

    pub(super) fn list<T>(self, read: impl FnMut(Self) -> Option<T>) -> Option<Vec<T>> {
        all(self.items().into_iter().map(read))
    }

    pub(super) fn pair(self, of: &str) -> Option<[Self; 2]> {
        let pair = self.items().try_into().ok();
        pair.or_else(|| self.refuse(format!("{} needs a list of {of}", quoted(self.key))))
    }

    /// The entries of a table whose keys are the writer's own.
    pub(super) fn entries(self) -> Option<Vec<Self>> {
        let table = self.raw.get_ref().as_table().or_else(|| self.mistyped("a table"))?;
        let entries = table.iter().map(|(key, raw)| Self {
            key: key.get_ref(),
            at: key.span().start,
            raw,
            ..self
        });
        Some(entries.collect())
    }

    /// A table with these keys and no others.
    pub(super) fn fields(self, known: &[&'a str]) -> Option<Fields<'a>> {
        let entries = self.entries()?;
        let (given, unknown): (Vec<_>, Vec<_>) = (entries.into_iter())
            .map(|value| (value.key, value))
            .partition(|(key, _)| known.contains(key));
        let mut fields = Fields { whole: self, given };
        for (key, value) in unknown {
            let Near { word: near, likeness, .. } =
                nearest(key, known.iter().copied()).unwrap_or_default();
            let unknown = format!("unknown key {}; the nearest is {near:?}", quoted(key));
            if likeness < SLIP {
                value.report(format!("{unknown}, of {}", known.join(", ")));
            } else {
                value.report(unknown);
                // Reading on as if it were spelt right keeps one slip to one problem.
                fields.given.push((near, value));
            }
        }
        Some(fields)
    }

    /// As [`Self::fields`], but a value that is no table stands for the first key alone.
    pub(super) fn fields_or_first(self, known: &[&'a str]) -> Option<Fields<'a>> {
        if self.is_table() {
            return self.fields(known);
        }
        Some(Fields { whole: self, given: vec![(known[0], self)] })
    }
}

impl<'a> Fields<'a> {
    pub(super) fn get(&self, key: &str) -> Option<Value<'a>> {
        self.given.iter().find(|(given, _)| *given == key).map(|&(_, value)| value)
    }

    pub(super) fn count(&self) -> usize {
        self.given.len()
    }

    /// The entries of a table that may be left out.
    pub(super) fn entries(&self, key: &str) -> Vec<Value<'a>> {
        self.get(key).and_then(Value::entries).unwrap_or_default()
    }

    pub(super) fn need<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Option<T> {
        self.or(key, None, read)
    }

    /// A key that is needed unless there is a default.
    pub(super) fn or<T>(
        &self,
        key: &str,
        default: impl Into<Option<T>>,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Option<T> {
        match self.get(key) {
            Some(value) => read(value),
            None => default.into().or_else(|| {
                self.whole.refuse(format!("{} needs the key {key:?}", quoted(self.whole.key)))
            }),
        }
    }

    pub(super) fn maybe<T>(
        &self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Option<Option<T>> {
        self.get(key).map_or(Some(None), |value| read(value).map(Some))
    }

    /// Which one of several keys is given, and its value.
    pub(super) fn one_of(&self, keys: &[&str]) -> Option<(&'a str, Value<'a>)> {
        let mut given = self.given.iter().filter(|(key, _)| keys.contains(key));
        match (given.next(), given.next()) {
            (Some(&one), None) => Some(one),
            _ => {
                let (whole, keys) = (quoted(self.whole.key), keys.join(", "));
                self.whole.refuse(format!("{whole} needs exactly one of the keys {keys}"))
            }
        }
    }

    /// Reports those of `keys` that are given where they would have no effect.
    pub(super) fn forbid(&self, keys: &[&str], why: &str) {
        for value in keys.iter().filter_map(|key| self.get(key)) {
            value.report(format!("{} {why}", quoted(value.key)));
        }
    }
}
