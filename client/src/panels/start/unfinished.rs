//! The page that offers to continue play that was cut short.

use egui::{Align, Key, Label, Layout, RichText, ScrollArea, Ui};
use game_loop::Unfinished;
use game_loop::session::Password;

use super::forms::intro;
use super::primary;
use crate::Start;
use crate::panels::PanelRequest;
use crate::panels::keys::was_pressed;
use crate::panels::widgets::field;
use crate::text::shown;

/// Enter continues the one that `is_first`. To continue a game with others is to rejoin it.
fn row(
    ui: &mut Ui,
    game: &Unfinished,
    password: &mut String,
    is_first: bool,
) -> Option<PanelRequest> {
    let label = game.label();
    let edits = if label.is_edited { "with edits" } else { "with no edits" };
    ui.add_space(10.0);
    ui.add(Label::new(RichText::new(shown(&label.title)).strong()).truncate());
    let when = RichText::new(format!("{}, {edits}", game.last_played())).weak();
    if game.is_shared() {
        ui.label(when.clone());
    }
    if game.has_password() {
        ui.add(field(password, "The game's password").password(true));
    }
    let buttons = ui.horizontal(|ui| {
        ui.set_height(32.0);
        ui.label(if game.is_shared() { RichText::new("With others").weak() } else { when });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let continues =
                ui.add(primary("Continue")).clicked() || is_first && was_pressed(ui, Key::Enter);
            let hint = "Open your own copy, without the others.";
            let goes_alone =
                game.is_shared() && ui.button("Continue alone").on_hover_text(hint).clicked();
            let hint = "Stop offering it. Its files stay in the home folder for a while.";
            let dismisses = ui.button("Dismiss").on_hover_text(hint).clicked();
            let password = game.has_password().then(|| Password::Text(password.clone()));
            let (rejoins, game) = (continues && game.is_shared(), || Box::new(game.clone()));
            (rejoins.then(|| Start::Rejoin(game(), password)))
                .or((continues || goes_alone).then(|| Start::Continue(game())))
                .map(PanelRequest::Start)
                .or(dismisses.then(|| PanelRequest::Dismiss(game())))
        })
    });
    buttons.inner.inner
}

pub(super) fn page(
    ui: &mut Ui,
    games: &[Unfinished],
    password: &mut String,
    height: f32,
) -> Option<PanelRequest> {
    intro(ui, "Go on where you left off", "Interlock was stopped before you had closed these.");
    let list = ScrollArea::vertical().id_salt("unfinished").max_height(height).show(ui, |ui| {
        let rows =
            games.iter().enumerate().map(|(place, game)| row(ui, game, password, place == 0));
        rows.fold(None, Option::or)
    });
    list.inner
}
