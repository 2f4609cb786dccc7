//! The Settings page.

use egui::{Align, Button, ComboBox, Event, Key, Label, Layout, RichText, ScrollArea, Ui, vec2};
use sim_deterministic::units::{KmPerHour, Money};

use crate::panels::phrases::{distance, money, sentence, speed};
use crate::panels::theme::{BAD, TEXT, WARNING};
use crate::panels::widgets::{callout, field, section, tab, toggle};
use crate::settings::{
    ACTIONS, Bindings, Change, Chord, LONGEST_CURRENCY, Settings, SettingsFile, Units,
};
use crate::text::{searchable, shown};
use crate::vulkan::Cards;

const FASTEST: &str = "The fastest";

#[derive(Default)]
pub(crate) struct SettingsPage {
    pub(crate) cards: Cards,
    shows_keys: bool,
    search: String,
    /// The action that the next key is for.
    pub(super) binding: Option<usize>,
    /// The last key that could not be bound.
    refused: Option<Chord>,
}

fn weak(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(shown(text)).weak()).wrap());
}

fn scale(ui: &mut Ui, settings: &Settings) -> Option<Change> {
    let step = |ui: &mut Ui, text, steps| {
        let scale = settings.scale_after(steps);
        let button = ui.add_enabled(scale != settings.scale, Button::new(text));
        button.clicked().then_some(Change::Scale(scale))
    };
    let smaller = step(ui, "Smaller", -1);
    ui.add_sized(vec2(48.0, 28.0), Label::new(format!("{:.0}%", 100.0 * settings.scale)));
    let larger = step(ui, "Larger", 1);
    if ui.zoom_factor() < settings.scale as f32 && ui.zoom_factor() >= 1.0 {
        weak(ui, &format!("This window has room for {:.0}%.", 100.0 * ui.zoom_factor()));
    }
    smaller.or(larger)
}

fn units(ui: &mut Ui, settings: &Settings) -> Option<Change> {
    let [metric, imperial] = Units::ALL.map(|units| {
        let button = toggle(ui, &sentence(units.name()), settings.units == units);
        button.clicked().then_some(Change::Units(units))
    });
    weak(
        ui,
        &format!("As in {}, {} and {}", distance(120.0), distance(8000.0), speed(KmPerHour(100))),
    );
    metric.or(imperial)
}

fn currency(ui: &mut Ui, settings: &Settings) -> Option<Change> {
    let mut sign = settings.currency.clone();
    let field = field(&mut sign, "no sign").char_limit(LONGEST_CURRENCY).desired_width(64.0);
    let is_changed = ui.add(field).changed();
    let sum = money(Money::whole(25_000));
    weak(ui, &format!("As in {sum}. No sum is converted."));
    is_changed.then_some(Change::Currency(sign))
}

fn graphics_card(ui: &mut Ui, settings: &Settings, cards: &Cards) -> Option<Change> {
    let mut chosen = settings.graphics_card.as_str();
    let text = if chosen.is_empty() { FASTEST } else { chosen };
    ComboBox::from_id_salt("card").selected_text(text).width(320.0).truncate().show_ui(ui, |ui| {
        ui.selectable_value(&mut chosen, "", FASTEST);
        cards.all.iter().for_each(|card| drop(ui.selectable_value(&mut chosen, card, card)));
    });
    (chosen != settings.graphics_card).then(|| Change::GraphicsCard(chosen.to_owned()))
}

/// What else has an action's key, and whether the action loses by that.
fn conflict(keys: &Bindings, action: usize) -> Option<(String, bool)> {
    let (own, chord) = (&ACTIONS[action].title, keys.0[action]?);
    let winner = &keys.winner(chord)?.title;
    let other = &keys.users(chord).find(|other| other.title != *own)?.title;
    Some(match winner == own {
        true => (format!("also {other}"), false),
        false => (format!("taken by {winner}"), true),
    })
}

impl SettingsPage {
    /// Takes the key that an action is waiting for, before anything else can act on it.
    pub(super) fn capture(&mut self, events: &mut Vec<Event>) -> Option<Change> {
        let action = self.binding?;
        let keys = events.extract_if(.., |event| {
            matches!(event, Event::Key { pressed: true, .. } | Event::Text(_))
        });
        let chords = keys.filter_map(|event| match event {
            Event::Key { key, modifiers, .. } => Some(Chord::of(key, modifiers)),
            _ => None,
        });
        let chord = chords.last()?;
        self.refused = Some(chord).filter(|it| it.is_reserved() && it.key != Key::Escape);
        self.binding.take_if(|_| self.refused.is_none());
        (!chord.is_reserved()).then(|| Change::Keys(vec![(action, Some(chord))]))
    }

    fn general(&self, ui: &mut Ui, settings: &Settings) -> Option<Change> {
        let mut row = |title, show: &dyn Fn(&mut Ui, &Settings) -> Option<Change>| {
            section(ui, title);
            ui.horizontal(|ui| show(ui, settings)).inner
        };
        let changes = [
            row("Scale", &scale),
            row("Units", &units),
            row("Currency", &currency),
            row("Graphics card", &|ui, settings| graphics_card(ui, settings, &self.cards)),
        ];
        weak(ui, &format!("In use: {}", self.cards.in_use));
        changes.into_iter().flatten().next()
    }

    fn key(&mut self, ui: &mut Ui, keys: &Bindings, action: usize) -> Option<Change> {
        let (bound, default) = (keys.0[action], Some(ACTIONS[action].default));
        let (is_waiting, conflict) = (self.binding == Some(action), conflict(keys, action));
        ui.label(&ACTIONS[action].title);
        let colour = conflict.as_ref().map_or(TEXT, |it| if it.1 { BAD } else { WARNING });
        let row = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(12.0);
            let text = match bound {
                _ if is_waiting => RichText::new("Press a key…"),
                Some(chord) => RichText::new(chord.to_string()).color(colour),
                None => RichText::new("No key").weak(),
            };
            if ui
                .add(super::centred(text).min_size(vec2(110.0, 24.0)).selected(is_waiting))
                .clicked()
            {
                (self.binding, self.refused) = ((!is_waiting).then_some(action), None);
            }
            let other = match is_waiting {
                true => ui.button("No key").clicked().then_some(None),
                false => (bound != default && ui.button("Reset").clicked()).then_some(default),
            };
            let refusal = self.refused.filter(|_| is_waiting).map(|it| format!("{it} is reserved"));
            if let Some(text) = refusal.or(conflict.map(|it| it.0)) {
                ui.add(Label::new(RichText::new(text).small().color(colour)).truncate());
            }
            other
        });
        self.binding.take_if(|_| row.inner.is_some());
        row.inner.map(|chord| Change::Keys(vec![(action, chord)]))
    }

    fn keys(&mut self, ui: &mut Ui, keys: &Bindings) -> Option<Change> {
        let (all, defaults) = (0..ACTIONS.len(), Bindings::default());
        let changed = all.clone().filter(|&action| keys.0[action] != defaults.0[action]);
        let resets: Vec<_> = changed.map(|action| (action, defaults.0[action])).collect();
        let header = ui.horizontal(|ui| {
            let search = ui.add(field(&mut self.search, "Find an action").desired_width(310.0));
            self.binding.take_if(|_| search.has_focus());
            ui.add_enabled(!resets.is_empty(), Button::new("Reset all")).clicked()
        });
        // A conflict is in sight wherever the list is scrolled to.
        let lost = all.clone().filter(|&action| conflict(keys, action).is_some_and(|it| it.1));
        let lost: Vec<_> = lost.map(|action| ACTIONS[action].title.as_str()).collect();
        let text = match lost.is_empty() {
            true => RichText::new("Click a key to change it.").weak(),
            false => RichText::new(format!("Another action has the key of: {}", lost.join(", ")))
                .color(BAD),
        };
        ui.add(Label::new(text).truncate());
        let (search, mut change) = (searchable(self.search.trim()), None);
        ScrollArea::vertical().id_salt("keys").auto_shrink(false).show(ui, |ui| {
            let spacing = ui.spacing_mut();
            (spacing.item_spacing.y, spacing.interact_size.y, spacing.button_padding.y) =
                (3.0, 24.0, 3.0);
            for action in all.filter(|&action| searchable(&ACTIONS[action].title).contains(&search))
            {
                change = ui.horizontal(|ui| self.key(ui, keys, action)).inner.or(change.take());
            }
        });
        change.or(header.inner.then_some(Change::Keys(resets)))
    }

    pub(super) fn show(&mut self, ui: &mut Ui, file: &mut SettingsFile) {
        ui.horizontal(|ui| {
            ui.heading("Settings");
            ui.add_space(12.0);
            for (name, shows_keys) in [("General", false), ("Keys", true)] {
                if tab(ui, name, self.shows_keys == shows_keys).clicked() {
                    (self.shows_keys, self.binding) = (shows_keys, None);
                }
            }
        });
        // The controls keep their ids, and so the keys, when a fault comes or goes above them.
        ui.scope(|ui| {
            if !file.faults.is_empty() {
                let area = ScrollArea::vertical().id_salt("faults").max_height(80.0);
                area.show(ui, |ui| callout(ui, &file.faults.join("\n"), BAD));
            }
        });
        let change = match self.shows_keys {
            true => self.keys(ui, &file.settings.keys),
            false => {
                let page = ScrollArea::vertical().id_salt("general").show(ui, |ui| {
                    let change = self.general(ui, &file.settings);
                    ui.add_space(6.0);
                    file.path()
                        .into_iter()
                        .for_each(|it| weak(ui, &format!("Kept in {}", it.display())));
                    change
                });
                page.inner
            }
        };
        if let Some(change) = change {
            file.change(change);
            ui.request_repaint();
        }
    }
}
