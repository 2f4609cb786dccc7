//! The Continue page: the last game, play that was cut short, and recent files.

use std::path::PathBuf;

use egui::{Align, Key, Label, Layout, RichText, ScrollArea, Ui};
use game_loop::Unfinished;
use game_loop::session::Password;

use super::primary;
use crate::panels::PanelRequest;
use crate::panels::keys::was_pressed;
use crate::panels::picker::date_of;
use crate::panels::theme::{self, MUTED};
use crate::panels::widgets::{field, rows, section, two_lines};
use crate::text::shown;
use crate::{Past, Start};

/// Enter continues the one that `is_first`. To continue a game with others is to rejoin it.
fn row(
    ui: &mut Ui,
    game: &Unfinished,
    password: &mut String,
    is_first: bool,
) -> Option<PanelRequest> {
    let label = game.label();
    let edits = if game.is_unsaved() { ", with unsaved edits" } else { "" };
    ui.add(Label::new(RichText::new(shown(&label.title)).strong()).truncate());
    let when = RichText::new(format!("{}{edits}", game.last_played())).weak();
    // Beside more than one button there is no room for it.
    let when = match game.is_shared() || game.was_cut_short() {
        true => {
            ui.label(when);
            RichText::new(if game.is_shared() { "With others" } else { "" }).weak()
        }
        false => when,
    };
    if game.has_password() {
        ui.add(field(password, "The game's password").password(true));
    }
    let buttons = ui.horizontal(|ui| {
        ui.set_height(32.0);
        ui.label(when);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let continues =
                ui.add(primary("Continue")).clicked() || is_first && was_pressed(ui, Key::Enter);
            let hint = "Open your own copy, without the others.";
            let goes_alone =
                game.is_shared() && ui.button("Continue alone").on_hover_text(hint).clicked();
            let hint = "Stop offering it. Its files stay in the home folder for a while.";
            let dismisses =
                game.was_cut_short() && ui.button("Dismiss").on_hover_text(hint).clicked();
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

fn files(ui: &mut Ui, files: &[PathBuf], height: f32) -> Option<PanelRequest> {
    section(ui, "Recent files");
    let paint = |ui: &Ui, row: usize, rect| {
        let (path, name) = (&files[row], files[row].file_name().unwrap_or_default());
        let note = format!("{}, in {}", date_of(path), path.parent().unwrap_or(path).display());
        two_lines(ui, rect, &name.to_string_lossy(), (&note, MUTED));
    };
    let area = ScrollArea::vertical().id_salt("recent").max_height(height);
    let list = theme::well().show(ui, |ui| rows(ui, area, (files.len(), 40.0), |_| false, paint));
    list.inner.map(|row| PanelRequest::Start(Start::Open(files[row].clone())))
}

pub(super) fn is_empty(past: &Past) -> bool {
    past.unfinished.is_empty() && past.last_game.is_none() && past.files.is_empty()
}

/// It takes at most `height`.
pub(super) fn page(
    ui: &mut Ui,
    past: &Past,
    password: &mut String,
    height: f32,
) -> Option<PanelRequest> {
    let (top, has_files) = (ui.cursor().top(), !past.files.is_empty());
    ui.heading("Go on where you left off");
    let area = ScrollArea::vertical().id_salt("games").min_scrolled_height(0.0);
    let games = area.max_height(height - if has_files { 170.0 } else { 40.0 }).show(ui, |ui| {
        let lists = [
            ("Stopped before you closed it", past.unfinished.as_slice()),
            ("Your last game", past.last_game.as_slice()),
        ];
        let (mut request, mut is_first) = (None, true);
        for (title, games) in lists.into_iter().filter(|(_, games)| !games.is_empty()) {
            section(ui, title);
            for game in games {
                request = row(ui, game, password, std::mem::take(&mut is_first)).or(request);
            }
        }
        request
    });
    let room = height - (ui.cursor().top() - top) - 34.0;
    has_files.then(|| files(ui, &past.files, room)).flatten().or(games.inner)
}
