//! The Join page's list of the games on the local network.

use egui::{Label, RichText, ScrollArea, Ui};
use game_loop::session::{LocalGame, Needs};

use crate::panels::theme::{self, MUTED, WARNING};
use crate::panels::widgets::{rows, section, two_lines};

/// The games that are announced at the moment. The search ends when it is dropped.
pub type GameSearch = Box<dyn Fn() -> Vec<LocalGame>>;

fn row(ui: &Ui, rect: egui::Rect, game: &LocalGame) {
    let (needs, colour) = match game.needs {
        _ if !game.is_compatible => ("runs another version", WARNING),
        Needs::Nothing => ("open to all", MUTED),
        Needs::Password => ("needs its password", MUTED),
        Needs::Invite => ("needs its invite", MUTED),
    };
    let note = format!("{} in it, {needs}, at {}", game.members, game.address);
    two_lines(ui, rect, &format!("Hosted by {}", game.host), (&note, colour));
}

/// A click puts a game's address in `host`, and keeps the code of an invite that is there.
pub(super) fn show(
    ui: &mut Ui,
    search: Option<&Result<GameSearch, String>>,
    host: &mut String,
    height: f32,
) {
    // Nothing wakes the window when a game comes or goes.
    ui.request_repaint_after_secs(0.5);
    section(ui, "On this network");
    let hint =
        |ui: &mut Ui, text: &str| drop(ui.add(Label::new(RichText::new(text).weak()).wrap()));
    let games = match search {
        Some(Ok(search)) => search(),
        Some(Err(why)) => return hint(ui, why),
        None => Vec::new(),
    };
    if games.is_empty() {
        return hint(ui, "No game has been found yet.");
    }
    let (address, code) = host.trim().split_at(host.trim().find('/').unwrap_or(host.trim().len()));
    let is_chosen = |place: usize| games[place].address == address;
    let area = ScrollArea::vertical().id_salt("local games").max_height(height);
    let paint = |ui: &Ui, place: usize, rect| row(ui, rect, &games[place]);
    let clicked =
        theme::well().show(ui, |ui| rows(ui, area, (games.len(), 40.0), is_chosen, paint)).inner;
    let is_locked = |game: &LocalGame| game.address == address && game.needs == Needs::Invite;
    if code.is_empty() && games.iter().any(is_locked) {
        hint(ui, "Ask a player for the invite, and paste it above in place of the address.");
    }
    if let Some(place) = clicked {
        *host = format!("{}{code}", games[place].address);
    }
}
