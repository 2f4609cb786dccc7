//! The keys that work anywhere but in a text field. Letters are left free for editing tools.

use egui::{Key, Modifiers, Ui};
use game_loop::Order;

use super::bar::SPEEDS;
use super::{PanelContext, Panels, Tab};
use crate::railway::MapItem;

pub(super) const HELP: [(&str, &str); 10] = [
    ("Pan", "drag, or arrows"),
    ("Zoom", "wheel, or + and −"),
    ("Pause", "Space"),
    ("Speed", "1 to 5"),
    ("Search", "/"),
    ("Follow a train", "F"),
    ("Passengers and money", "F6"),
    ("Save", "Ctrl+S"),
    ("Close, or menu", "Esc"),
    ("Full screen", "F11"),
];

pub(super) fn was_pressed(ui: &Ui, key: Key) -> bool {
    ui.input_mut(|input| input.consume_key(Modifiers::NONE, key))
}

impl Panels {
    pub(super) fn keys(&mut self, ui: &Ui, cx: &mut PanelContext<'_>) {
        for (key, tab) in
            [Key::F1, Key::F2, Key::F3, Key::F4, Key::F5, Key::F7].into_iter().zip(Tab::ALL)
        {
            if was_pressed(ui, key) && tab.is_offered(cx.session) {
                self.toggle(tab);
            }
        }
        cx.focus.shows_figures ^= was_pressed(ui, Key::F6);
        if self.is_typing {
            return;
        }
        if was_pressed(ui, Key::Space) {
            cx.toggle_pause();
        }
        for (key, speed) in
            [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5].into_iter().zip(SPEEDS)
        {
            if was_pressed(ui, key) {
                cx.set_clock(Order::Speed(speed));
            }
        }
        if was_pressed(ui, Key::Slash)
            || ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F))
        {
            self.tab = self
                .tab
                .filter(|&tab| !matches!(tab, Tab::Players | Tab::Problems))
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
        if !ui.any_popup_open() && was_pressed(ui, Key::Escape) {
            let has_closed = self.editors.close()
                || focus.selected.take().is_some()
                || focus.diagram.take().is_some()
                || std::mem::take(&mut focus.shows_figures)
                || self.tab.take().is_some();
            self.start.is_open = !has_closed;
        }
    }
}
