//! The question that is asked before unsaved work is lost.

use egui::{Id, Key, Modal, Ui};

use super::keys::was_pressed;
use super::start::primary;
use super::theme;

pub(crate) enum Answer {
    Save,
    Discard,
    Cancel,
}

pub(crate) fn ask(ui: &Ui) -> Option<Answer> {
    let modal = Modal::new(Id::new("question")).frame(theme::card().inner_margin(22));
    let shown = modal.show(ui, |ui| {
        ui.set_width(360.0);
        ui.heading("Save your changes?");
        ui.label("This world has edits that have not been saved.");
        ui.add_space(8.0);
        ui.spacing_mut().interact_size.y = 32.0;
        let buttons = ui.horizontal(|ui| {
            let save = ui.add(primary("Save")).on_hover_text("Enter").clicked();
            let discard = ui.button("Don't save").on_hover_text("D").clicked();
            [
                (save || was_pressed(ui, Key::Enter), Answer::Save),
                (discard || was_pressed(ui, Key::D), Answer::Discard),
                (ui.button("Cancel").on_hover_text("Esc").clicked(), Answer::Cancel),
            ]
        });
        buttons.inner.into_iter().find_map(|(is_chosen, answer)| is_chosen.then_some(answer))
    });
    let is_dismissed = shown.should_close();
    shown.inner.or(is_dismissed.then_some(Answer::Cancel))
}
