//! The parts that forms are made of.

use egui::{Button, ComboBox, Label, Response, RichText, TextEdit, Ui, vec2};
use sim_deterministic::Key;
use sim_deterministic::design::Depot;
use sim_deterministic::units::Seconds;

use crate::panels::theme::{BAD, TEXT};
use crate::panels::widgets::tab;
use crate::railway::{MapItem, Railway};
use crate::text::shown;

/// A length of time as it is being typed. It may be left empty.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Length(String);

impl From<Seconds> for Length {
    fn from(seconds: Seconds) -> Self {
        Self(scenario::show_seconds(seconds))
    }
}

impl Length {
    pub(super) fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    pub(super) fn value(&self) -> Result<Option<Seconds>, &'static str> {
        (!self.is_empty()).then(|| scenario::length_in_seconds(&self.0)).transpose()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, hint: &str) -> Response {
        let is_valid = self.value().is_ok();
        short(ui, &mut self.0, hint, is_valid)
    }
}

/// A field with room for a time, in red unless it is sound. A click selects all of it.
pub(super) fn short(ui: &mut Ui, text: &mut String, hint: &str, is_valid: bool) -> Response {
    let field = TextEdit::singleline(text).hint_text(RichText::new(hint).italics());
    let field = field.margin(vec2(6.0, 5.0)).desired_width(66.0).char_limit(24);
    let mut output = field.text_color(if is_valid { TEXT } else { BAD }).show(ui);
    if output.response.gained_focus() || output.response.clicked() {
        output
            .state
            .cursor
            .set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui, output.response.id);
    }
    output.response.response
}

pub(super) fn caption(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).weak());
}

/// A user's name for something, cut to the room that is left.
pub(super) fn name(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(shown(text)).monospace()).truncate());
}

/// A button of one sign, with no ground until it is pointed at.
pub(super) fn sign(ui: &mut Ui, sign: &str, tip: &str) -> bool {
    ui.add(Button::new(sign).small().frame_when_inactive(false)).on_hover_text(tip).clicked()
}

/// A small button that shows whether it is on.
pub(super) fn chip(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    ui.add(Button::new(shown(text)).small().selected(is_on))
}

/// A list that drops down. Its entries are made only while it is open. Says whether one was taken.
pub(super) fn choice<T: PartialEq>(
    ui: &mut Ui,
    (salt, width): (impl std::hash::Hash + std::fmt::Debug, f32),
    (chosen, name): (&mut T, &str),
    entries: impl FnOnce() -> Vec<(T, String)>,
) -> bool {
    let width = width.max(40.0);
    let list = ComboBox::from_id_salt(salt).width(width).height(420.0).truncate();
    let mut has_changed = false;
    ui.allocate_ui(vec2(width, 28.0), |ui| {
        list.selected_text(shown(name)).show_ui(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (value, name) in entries() {
                has_changed |= ui.selectable_value(chosen, value, shown(&name)).changed();
            }
        })
    });
    has_changed
}

/// One of the depots, or else what `none` says.
pub(super) fn depot_choice(
    ui: &mut Ui,
    depot: &mut Option<Key<Depot>>,
    none: &str,
    railway: &Railway,
) {
    let name = |key: Option<_>| {
        key.and_then(|it| railway.name(MapItem::Depot(it))).unwrap_or_else(|| none.to_owned())
    };
    let chosen = name(*depot);
    choice(ui, ("depot", ui.available_width()), (depot, &chosen), || {
        railway.depots.iter().map(|&(key, _)| (Some(key), name(Some(key)))).collect()
    });
}

/// A row of tabs, one for each page of a form.
pub(super) fn pages(ui: &mut Ui, page: &mut usize, names: &[&str]) {
    ui.horizontal(|ui| {
        for (place, name) in names.iter().enumerate() {
            if tab(ui, name, *page == place).clicked() {
                *page = place;
            }
        }
    });
}

/// `stem 1`, `stem 2` and so on, without those that are taken.
pub(super) fn numbered<'a>(
    stem: &str,
    taken: impl Iterator<Item = &'a String>,
) -> impl Iterator<Item = String> {
    let taken: std::collections::HashSet<_> = taken.filter(|it| it.starts_with(stem)).collect();
    let names = (1_u32..).map(move |number| format!("{stem} {number}").trim().to_owned());
    names.filter(move |name| !taken.contains(name))
}
