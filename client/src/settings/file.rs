//! `settings.toml`, which people also edit by hand.
//!
//! A change rewrites only its own value, so comments and mistakes stay as they were typed. A file
//! that is not TOML is never written to.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use authoring::quoting::{nearest, quoted};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_writer::ToTomlValue;

use super::{ACTIONS, Chord, LONGEST_CURRENCY, SCALES, Settings, Units};

const NAMES: [&str; 5] = ["scale", "units", "currency", "graphics_card", KEYS];
const KEYS: &str = "keys";
const TEMPLATE: &str = r#"# Interlock's settings. Its Settings page changes them too, and keeps your comments.
scale = 1.0  # from 0.5 to 3
units = "metric"  # or "imperial"
currency = ""  # a sign, such as "€" or "kr"
graphics_card = ""  # a name from the Settings page, or "" for the fastest

[keys]  # as in "K", "F10" or "Ctrl+Shift+K", or "" for none
"#;

/// What the Settings page can do.
pub(crate) enum Change {
    Scale(f64),
    Units(Units),
    Currency(String),
    GraphicsCard(String),
    /// Binds each of these [`ACTIONS`].
    Keys(Vec<(usize, Option<Chord>)>),
}

/// A place in the text, and what is wrong there.
type Fault = (usize, String);

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let near = nearest(name, known).map(|near| quoted(near.word)).unwrap_or_default();
    format!("there is no such {what}; the nearest is {near}")
}

fn text_of<'a>(value: &'a DeValue<'_>) -> Result<&'a str, String> {
    value.as_str().map(str::trim).ok_or_else(|| "it must be text in quotes".to_owned())
}

impl Settings {
    fn set(&mut self, name: &str, value: &DeValue<'_>) -> Result<(), String> {
        match name {
            "scale" => {
                let number = match value {
                    DeValue::Float(it) => it.as_str().parse().ok(),
                    DeValue::Integer(it) => it.as_str().parse().ok(),
                    _ => None,
                };
                let scale = number.filter(|number| SCALES.contains(number));
                self.scale = scale.ok_or("it must be a number from 0.5 to 3, with no quotes")?;
            }
            "units" => {
                let text = text_of(value)?;
                let units = Units::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
                self.units = units.ok_or("it must be \"metric\" or \"imperial\"")?;
            }
            "currency" => {
                let sign = text_of(value)?;
                if sign.chars().count() > LONGEST_CURRENCY || sign.contains(char::is_control) {
                    return Err(format!("it must be a sign of at most {LONGEST_CURRENCY} letters"));
                }
                self.currency = sign.to_owned();
            }
            "graphics_card" => self.graphics_card = text_of(value)?.to_owned(),
            KEYS => return Err("it must be a table, under the line [keys]".to_owned()),
            _ => return Err(unknown("setting", name, NAMES)),
        }
        Ok(())
    }

    fn bind(&mut self, name: &str, value: &DeValue<'_>) -> Result<(), String> {
        let Some(action) = ACTIONS.iter().position(|action| action.name == name) else {
            return Err(match NAMES.contains(&name) {
                true => "it belongs above the line [keys]".to_owned(),
                false => unknown("action", name, ACTIONS.iter().map(|it| it.name.as_str())),
            });
        };
        let text = text_of(value)?;
        self.keys.0[action] = (!text.is_empty()).then(|| text.parse()).transpose()?;
        Ok(())
    }
}

fn parse(text: &str) -> Result<DeTable<'_>, Fault> {
    DeTable::parse(text).map(Spanned::into_inner).map_err(|error| {
        (error.span().unwrap_or_default().start, format!("this is not TOML: {}", error.message()))
    })
}

/// The settings in a text. One that is wrong keeps its default.
fn read(text: &str) -> Result<(Settings, Vec<Fault>), Fault> {
    let (mut settings, mut faults) = (Settings::default(), Vec::new());
    let mut check = |name: &Spanned<_>, result: Result<(), String>| {
        let (at, name): (_, &std::borrow::Cow<'_, str>) = (name.span().start, name.get_ref());
        faults.extend(result.err().map(|why| (at, format!("{} is ignored: {why}", quoted(name)))));
    };
    let root = parse(text)?;
    for (name, value) in &root {
        match value.get_ref() {
            DeValue::Table(keys) if name.get_ref() == KEYS => {
                keys.iter()
                    .for_each(|(it, key)| check(it, settings.bind(it.get_ref(), key.get_ref())));
            }
            value => check(name, settings.set(name.get_ref(), value)),
        }
    }
    Ok((settings, faults))
}

/// A text with one value in place of the old, or added. None if it is laid out so that that cannot be.
fn with_value(text: &str, (is_key, name): (bool, &str), value: &str) -> Option<String> {
    let span_in = |text: &str| {
        let root = parse(text).ok()?;
        let table = if is_key { root.get(KEYS)?.get_ref().as_table()? } else { &root };
        table.get(name).map(Spanned::span)
    };
    let (line, mut edited) = (format!("{name} = {value}\n"), format!("{}\n", text.trim_end()));
    let header = parse(text).ok()?.get_key_value(KEYS).map(|(header, _)| header.span().end);
    match (span_in(text), header) {
        (Some(old), _) => edited.replace_range(old, value),
        (None, _) if !is_key => edited.insert_str(0, &line),
        (None, Some(header)) => edited.insert_str(header + edited[header..].find('\n')? + 1, &line),
        (None, None) => edited += &format!("\n[{KEYS}]\n{line}"),
    }
    span_in(&edited).map(|_| edited)
}

fn template() -> String {
    let line = |it: &super::keys::Action| format!("# {} = \"{}\"\n", it.name, it.default);
    TEMPLATE.to_owned() + &ACTIONS.iter().map(line).collect::<String>()
}

/// The player's settings, and the file that they last in.
pub struct SettingsFile {
    path: Option<PathBuf>,
    /// What was last found there, so that only an edit is read again.
    found: Option<Result<Vec<u8>, ErrorKind>>,
    /// The last text that was TOML, with the changes made since.
    text: String,
    /// Whether the file holds something else, which a change would wipe out.
    is_unreadable: bool,
    pub(crate) settings: Rc<Settings>,
    /// What is wrong with the file, or why it was not written.
    pub(crate) faults: Vec<String>,
}

impl SettingsFile {
    /// Reads the file, which need not exist. With no path, settings last until the window closes.
    pub fn open(path: Option<PathBuf>) -> Self {
        let (found, is_unreadable, settings, faults) = Default::default();
        let mut file = Self { path, found, text: template(), is_unreadable, settings, faults };
        file.reload();
        file
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    fn fault(&self, text: &str, (at, why): Fault) -> String {
        let line = text.as_bytes().iter().take(at).filter(|&&byte| byte == b'\n').count() + 1;
        let name = self.path().and_then(Path::file_name).unwrap_or_default().display();
        sim_deterministic::escape::printable(&format!("{name}:{line}: {why}"))
    }

    fn take_up(&mut self, text: String) -> Result<(), String> {
        let (settings, faults) = read(&text).map_err(|fault| self.fault(&text, fault))?;
        self.faults = faults.into_iter().map(|fault| self.fault(&text, fault)).collect();
        (self.settings, self.text) = (Rc::new(settings), text);
        Ok(())
    }

    /// Reads the file again, if it has been edited.
    pub(crate) fn reload(&mut self) {
        let Some(path) = self.path.clone() else { return };
        let bytes = std::fs::read(&path);
        let found = Some(bytes.as_ref().cloned().map_err(io::Error::kind));
        if std::mem::replace(&mut self.found, found) == self.found {
            return;
        }
        let taken = match bytes.as_ref().map(|bytes| encoding_rs::UTF_8.decode(bytes)) {
            Ok((text, _, false)) => self.take_up(text.into_owned()),
            Ok((text, _, true)) => {
                let why = "this is not UTF-8; save the file as UTF-8".to_owned();
                Err(self.fault(&text, (text.find('\u{fffd}').unwrap_or(0), why)))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => self.take_up(template()),
            Err(error) => Err(format!("cannot read {path:?}: {error}")),
        };
        self.is_unreadable = taken.is_err();
        if let Err(why) = taken {
            self.faults =
                vec![format!("{why}. Until that is mended, no setting is read or saved.")];
        }
    }

    fn write(&mut self) -> Result<(), String> {
        let Some(path) = &self.path else { return Ok(()) };
        let written = std::fs::create_dir_all(path.parent().unwrap_or(path))
            .and_then(|()| atomic_file::write(path, |file| file.write_all(self.text.as_bytes())));
        written.map_err(|error| format!("cannot save the settings in {path:?}: {error}"))?;
        self.found = Some(Ok(self.text.clone().into()));
        Ok(())
    }

    /// Makes a change at once, and saves it unless that would lose what the file holds.
    pub(crate) fn change(&mut self, change: Change) {
        self.reload();
        let own = |name, value| vec![((false, name), value)];
        let binding = |(action, chord): (usize, Option<Chord>)| {
            let text = chord.map(|chord| chord.to_string()).unwrap_or_default();
            ((true, ACTIONS[action].name.as_str()), text.to_toml_value())
        };
        let values = match change {
            Change::Scale(scale) => own("scale", scale.to_toml_value()),
            Change::Units(units) => own("units", units.name().to_toml_value()),
            Change::Currency(sign) => own("currency", sign.to_toml_value()),
            Change::GraphicsCard(name) => own("graphics_card", name.to_toml_value()),
            Change::Keys(keys) => keys.into_iter().map(binding).collect(),
        };
        let edited = (values.iter())
            .try_fold(self.text.clone(), |text, (name, value)| with_value(&text, *name, value))
            .ok_or_else(|| {
                "that is not changed: in the file, put keys under the line [keys]".into()
            });
        let standing = self.faults.clone();
        let changed = edited.and_then(|text| self.take_up(text));
        if self.is_unreadable {
            self.faults = standing;
        } else if let Err(why) = changed.and_then(|()| self.write()) {
            self.faults.retain(|fault| *fault != why);
            self.faults.push(why);
        }
    }
}
