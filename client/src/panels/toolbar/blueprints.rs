//! The blueprint tool's card: saving the selection, and the list of what has been saved.

use egui::{Button, Id, RichText, ScrollArea, Ui};

use crate::building::{Blueprint, Building, MOST_LETTERS};
use crate::panels::phrases::sentence;
use crate::panels::theme::BAD;
use crate::panels::widgets::{callout, field, was_entered};
use crate::text::shown;

#[derive(Clone, Default)]
struct Card {
    name: String,
    /// There is none until the folder has been read.
    list: Option<Vec<Blueprint>>,
    /// The one that a second click deletes.
    doomed: Option<Blueprint>,
    fault: Option<String>,
}

fn id() -> Id {
    Id::new("blueprints")
}

impl Card {
    fn note(&mut self, outcome: Result<(), String>) {
        (self.fault, self.list, self.doomed) = (outcome.err(), None, None);
    }

    fn saving(&mut self, ui: &mut Ui, building: &Building) {
        let name = field(&mut self.name, "Name for the selection").char_limit(MOST_LETTERS);
        let name = ui.add(name.desired_width(190.0));
        if ui.button("Save").clicked() || was_entered(ui, &name) {
            let blueprint = building.editor.blueprint().ok_or("select some track first".to_owned());
            self.note(blueprint.and_then(|it| building.blueprints.save(&self.name, &it)));
            self.name.retain(|_| self.fault.is_some());
        }
    }

    fn row(&mut self, ui: &mut Ui, building: &mut Building, blueprint: &Blueprint) {
        if self.doomed.as_ref() == Some(blueprint) {
            if ui.button(RichText::new("Delete for good").color(BAD)).clicked() {
                self.note(blueprint.delete());
            } else if ui.button("Keep").clicked() {
                self.doomed = None;
            }
        } else if ui
            .add(Button::new("×").frame_when_inactive(false))
            .on_hover_text("Delete")
            .clicked()
        {
            self.doomed = Some(blueprint.clone());
        }
        if ui.add(Button::new(shown(&blueprint.name)).truncate()).clicked() {
            let empty = || format!("the blueprint “{}” has no track", blueprint.name);
            let place =
                |world| building.editor.paste_blueprint(world).then_some(()).ok_or_else(empty);
            self.note(blueprint.read().and_then(place));
        }
    }
}

pub(super) fn show(ui: &mut Ui, building: &mut Building) {
    let mut card: Card = ui.data_mut(|data| data.get_temp(id())).unwrap_or_default();
    ui.horizontal(|ui| card.saving(ui, building));
    let list = card.list.clone().unwrap_or_else(|| {
        building.blueprints.list().map_err(|why| card.fault.get_or_insert(why)).unwrap_or_default()
    });
    card.list = Some(list.clone());
    ScrollArea::vertical().max_height(240.0).min_scrolled_height(240.0).show(ui, |ui| {
        for blueprint in &list {
            ui.horizontal(|ui| card.row(ui, building, blueprint));
        }
    });
    if let Some(fault) = &card.fault {
        callout(ui, &sentence(fault), BAD);
    }
    ui.data_mut(|data| data.insert_temp(id(), card));
}

/// Has the folder read afresh when the card is next shown.
pub(super) fn close(ui: &Ui) {
    ui.data_mut(|data| data.remove::<Card>(id()));
}
