//! The actions that have a key, and which key that is.
//!
//! Panels and tools read only the default keys. The window turns what the player presses into
//! those, by [`Bindings::meaning`], before a frame begins.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use egui::{Key, Modifiers};

use super::Settings;
use crate::building::TOOLS;

/// A key with its modifiers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chord {
    pub(crate) key: Key,
    ctrl: bool,
    alt: bool,
    shift: bool,
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self::of(key, Modifiers::NONE)
    }
}

impl Chord {
    pub(crate) fn of(key: Key, held: Modifiers) -> Self {
        Self { key, ctrl: held.command, alt: held.alt, shift: held.shift }
    }

    pub(crate) fn ctrl(key: Key) -> Self {
        Self::of(key, Modifiers::COMMAND)
    }

    pub(crate) fn modifiers(self) -> Modifiers {
        Modifiers { command: self.ctrl, alt: self.alt, shift: self.shift, ..Modifiers::NONE }
    }

    /// Whether it means the same in every program, and so is not to be bound.
    pub(crate) fn is_reserved(self) -> bool {
        use Key::{A, C, Equals, Escape, Minus, Num0, Plus, Tab, V, X};
        matches!(self.key, Escape | Tab)
            || self.ctrl && matches!(self.key, A | C | V | X | Plus | Equals | Minus | Num0)
    }

    /// Whether a text field has no use for it.
    fn is_command(self) -> bool {
        self.ctrl || (Key::F1..=Key::F35).contains(&self.key)
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let held = [(self.ctrl, "Ctrl+"), (self.alt, "Alt+"), (self.shift, "Shift+")];
        held.iter().filter(|it| it.0).try_for_each(|it| formatter.write_str(it.1))?;
        formatter.write_str(match self.key {
            Key::ArrowLeft | Key::ArrowRight | Key::ArrowUp | Key::ArrowDown => self.key.name(),
            Key::PageUp => "Page Up",
            Key::PageDown => "Page Down",
            key => key.symbol_or_name(),
        })
    }
}

impl FromStr for Chord {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase().replace(char::is_whitespace, "");
        let (mut rest, mut held) = (text.as_str(), Modifiers::NONE);
        while let Some((modifier, after)) = rest.split_once('+').filter(|it| !it.0.is_empty()) {
            match modifier {
                "ctrl" | "control" => held.command = true,
                "alt" => held.alt = true,
                "shift" => held.shift = true,
                _ => return Err("only Ctrl, Alt and Shift go before a key"),
            }
            rest = after;
        }
        let aliases = [("esc", "escape"), ("return", "enter"), ("del", "delete")];
        let whole = aliases.into_iter().find(|it| it.0 == rest).map_or(rest, |it| it.1);
        let named = || Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(whole));
        match Key::from_name(rest).or_else(named).map(|key| Self::of(key, held)) {
            None => Err("a key is written as in \"T\", \"F5\", \"Page Up\" or \"Ctrl+Shift+K\""),
            Some(chord) if chord.is_reserved() => Err("that key cannot be given another use"),
            Some(chord) => Ok(chord),
        }
    }
}

pub(crate) struct Action {
    /// What the Settings page calls it.
    pub(crate) title: String,
    /// What the file calls it.
    pub(super) name: String,
    pub(crate) default: Chord,
}

pub(crate) static ACTIONS: LazyLock<Vec<Action>> = LazyLock::new(|| {
    let plain = [
        ("Pause", Key::Space),
        ("Speed 1", Key::Num1),
        ("Speed 10", Key::Num2),
        ("Speed 60", Key::Num3),
        ("Speed 300", Key::Num4),
        ("Speed max", Key::Num5),
        ("Pan left", Key::ArrowLeft),
        ("Pan right", Key::ArrowRight),
        ("Pan up", Key::ArrowUp),
        ("Pan down", Key::ArrowDown),
        ("Zoom in", Key::Plus),
        ("Zoom out", Key::Minus),
        ("Whole railway", Key::Home),
        ("Follow", Key::F),
        ("Population", Key::P),
        ("Search", Key::Slash),
        ("Chat", Key::Enter),
        ("Trains", Key::F1),
        ("Lines", Key::F2),
        ("Stations", Key::F3),
        ("Players", Key::F4),
        ("Problems", Key::F5),
        ("Figures", Key::F6),
        ("Imported", Key::F7),
        ("Demand", Key::F8),
        ("Accounts", Key::F9),
        ("Full screen", Key::F11),
        ("Debugging", Key::F12),
        ("Double track", Key::B),
        ("Raise", Key::PageUp),
        ("Lower", Key::PageDown),
        ("Rotate", Key::R),
        ("Delete selection", Key::Delete),
    ];
    let with_ctrl = [
        ("Undo", Key::Z),
        ("Redo", Key::Y),
        ("Confirm editor", Key::Enter),
        ("Open", Key::O),
        ("Save", Key::S),
        ("Quit", Key::Q),
    ];
    (plain.into_iter().map(|(title, key)| (title.to_owned(), key.into())))
        .chain(TOOLS.iter().map(|tool| (format!("{} tool", tool.1), tool.2.into())))
        .chain(with_ctrl.map(|(title, key)| (title.to_owned(), Chord::ctrl(key))))
        .map(|(title, default): (String, Chord)| Action {
            name: title.to_lowercase().replace(' ', "_"),
            title,
            default,
        })
        .collect()
});

impl Action {
    /// Whether it works in a text field too. That has an undo of its own.
    fn works_anywhere(&self) -> bool {
        self.default.is_command() && !matches!(self.default.key, Key::Z | Key::Y)
    }
}

/// The key of each of the [`ACTIONS`], if it has one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bindings(pub(crate) Vec<Option<Chord>>);

impl Default for Bindings {
    fn default() -> Self {
        Self(ACTIONS.iter().map(|action| Some(action.default)).collect())
    }
}

impl Bindings {
    /// The key of the action that has this one by default, unless it has been left with none.
    pub(crate) fn bound_for(&self, default: Chord) -> Option<Chord> {
        let action = ACTIONS.iter().position(|action| action.default == default);
        action.map_or(Some(default), |action| self.0[action])
    }

    /// The actions that are bound to a key.
    pub(crate) fn users(&self, chord: Chord) -> impl Iterator<Item = &'static Action> {
        ACTIONS.iter().zip(&self.0).filter(move |it| *it.1 == Some(chord)).map(|it| it.0)
    }

    /// Of those, the one that it does: a player's choice comes before a default.
    pub(crate) fn winner(&self, chord: Chord) -> Option<&'static Action> {
        self.users(chord).min_by_key(|action| action.default == chord)
    }

    /// The default key that stands for what was pressed, or none if that has lost its action. Shift
    /// is passed on, since it reverses some actions.
    pub(crate) fn meaning(&self, pressed: Chord, is_typing: bool) -> Option<Chord> {
        let applies =
            |action: &Action| !is_typing || action.works_anywhere() && pressed.is_command();
        for chord in [pressed, Chord { alt: false, shift: false, ..pressed }] {
            if let Some(action) = self.winner(chord).filter(|action| applies(action)) {
                return Some(Chord { shift: pressed.shift && !chord.shift, ..action.default });
            }
            if ACTIONS.iter().any(|action| action.default == chord && applies(action)) {
                return None;
            }
        }
        Some(pressed)
    }
}

/// What the player presses for the action that has this key by default, as in `Ctrl+K`.
pub(crate) fn key_name(default: impl Into<Chord>) -> String {
    let bound = Settings::in_force().keys.bound_for(default.into());
    bound.map_or("no key".to_owned(), |chord| chord.to_string())
}
