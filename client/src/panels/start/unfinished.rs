//! The page that offers to continue play that was cut short.

use egui::{Align, Key, Label, Layout, RichText, ScrollArea, Ui};
use game_loop::Unfinished;

use super::forms::intro;
use super::primary;
use crate::Start;
use crate::panels::PanelRequest;
use crate::panels::keys::was_pressed;
use crate::text::shown;

/// Enter continues the one that `is_first`.
fn row(ui: &mut Ui, game: &Unfinished, is_first: bool) -> Option<PanelRequest> {
    let label = game.label();
    let edits = if label.is_edited { "with edits" } else { "with no edits" };
    ui.add_space(10.0);
    ui.add(Label::new(RichText::new(shown(&label.title)).strong()).truncate());
    let buttons = ui.horizontal(|ui| {
        ui.set_height(32.0);
        ui.label(RichText::new(format!("{}, {edits}", game.last_played())).weak());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let continues =
                ui.add(primary("Continue")).clicked() || is_first && was_pressed(ui, Key::Enter);
            let hint = "Stop offering it. Its files stay in the home folder for a while.";
            let dismisses = ui.button("Dismiss").on_hover_text(hint).clicked();
            let game = || Box::new(game.clone());
            continues
                .then(|| PanelRequest::Start(Start::Continue(game())))
                .or(dismisses.then(|| PanelRequest::Dismiss(game())))
        })
    });
    buttons.inner.inner
}

pub(super) fn page(ui: &mut Ui, games: &[Unfinished], height: f32) -> Option<PanelRequest> {
    intro(ui, "Go on where you left off", "Interlock was stopped before you had closed these.");
    let list = ScrollArea::vertical().id_salt("unfinished").max_height(height).show(ui, |ui| {
        let rows = games.iter().enumerate().map(|(place, game)| row(ui, game, place == 0));
        rows.fold(None, Option::or)
    });
    list.inner
}
