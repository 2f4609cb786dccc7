//! The keys that work anywhere but in a text field. Letters are left free for editing tools.
//!
//! These are the defaults. A player's own keys have been turned into them before a frame begins.

use egui::{Key, Modifiers, Popup, Ui};
use game_loop::Order;

use super::bar::SPEEDS;
use super::{PanelContext, Panels, Tab};
use crate::railway::MapItem;
use crate::settings::{Chord, key_name};

/// The default keys of the [`SPEEDS`].
pub(super) const SPEED_KEYS: [Key; 5] = [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5];

/// The keys that a newcomer needs, as they are now bound.
pub(super) fn help() -> [(&'static str, String); 12] {
    let pans = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown].map(key_name);
    [
        ("Pan", format!("drag, or {}", pans.join(" "))),
        ("Zoom", format!("wheel, or {} and {}", key_name(Key::Plus), key_name(Key::Minus))),
        ("Pause", key_name(Key::Space)),
        ("Speed", SPEED_KEYS.map(key_name).join(" ")),
        ("Search", key_name(Key::Slash)),
        ("Follow a train", key_name(Key::F)),
        ("Passengers and money", key_name(Key::F6)),
        ("Demand", key_name(Key::F8)),
        ("Accounts", key_name(Key::F9)),
        ("Save", key_name(Chord::ctrl(Key::S))),
        ("Close, or menu", "Esc".to_owned()),
        ("Full screen", key_name(Key::F11)),
    ]
}

pub(super) fn was_pressed(ui: &Ui, key: Key) -> bool {
    ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

impl Panels {
    pub(super) fn keys(&mut self, ui: &Ui, cx: &mut PanelContext<'_>) {
        for tab in Tab::ALL {
            if was_pressed(ui, tab.key()) && tab.is_offered(cx.session) {
                self.toggle(tab);
            }
        }
        cx.focus.shows_figures ^= was_pressed(ui, Key::F6);
        cx.focus.shows_accounts ^= was_pressed(ui, Key::F9);
        self.shows_debugging ^= was_pressed(ui, Key::F12);
        if self.is_typing {
            return;
        }
        if was_pressed(ui, Key::Space) {
            cx.toggle_pause();
        }
        for (key, speed) in SPEED_KEYS.into_iter().zip(SPEEDS) {
            if was_pressed(ui, key) {
                cx.set_clock(Order::Speed(speed));
            }
        }
        if was_pressed(ui, Key::Slash)
            || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F))
        {
            self.tab = self
                .tab
                .filter(|&tab| !matches!(tab, Tab::Players | Tab::Problems | Tab::Demand))
                .or(Some(Tab::Trains));
            self.wants_cursor = true;
        }
        if cx.session.is_shared() && was_pressed(ui, Key::Enter) {
            (self.tab, self.wants_cursor) = (Some(Tab::Players), true);
        }
        let focus = &mut *cx.focus;
        if was_pressed(ui, Key::F) && matches!(focus.selected, Some(MapItem::Train(_))) {
            focus.toggle_following();
        }
        focus.wants_everything |= was_pressed(ui, Key::Home);
        if !Popup::is_any_open(ui) && was_pressed(ui, Key::Escape) {
            let has_closed = self.editors.close()
                || focus.selected.take().is_some()
                || focus.diagram.take().is_some()
                || std::mem::take(&mut focus.shows_figures)
                || std::mem::take(&mut focus.shows_accounts)
                || self.tab.take().is_some()
                || std::mem::take(&mut self.shows_debugging);
            self.start.is_open = !has_closed;
        }
    }
}
