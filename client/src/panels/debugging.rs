//! The debugging panel, which is the one place for keys, hashes and ticks.

use egui::{Align2, Area, Id, Rect, Ui, vec2};
use game_loop::HashState;

use super::PanelContext;
use super::theme::{self, TEXT};
use super::widgets::{fact, heading};
use crate::railway::MapItem;

fn key_of(thing: MapItem) -> String {
    match thing {
        MapItem::Train(key) => key.to_string(),
        MapItem::Station(key) => key.to_string(),
        MapItem::Route(key) => key.to_string(),
        MapItem::Piece(key) => key.to_string(),
        MapItem::Signal(key) => key.to_string(),
        MapItem::Depot(key) => key.to_string(),
    }
}

fn facts(cx: &PanelContext<'_>, card: &str) -> Vec<(String, String)> {
    let (session, status) = (cx.session, cx.session.status.as_ref());
    let own = [
        ("Version", Some(env!("CARGO_PKG_VERSION").to_owned())),
        ("Graphics card", Some(card.to_owned())),
        ("Tick", Some(cx.snapshot.tick.0.to_string())),
        ("Design hash", Some(cx.snapshot.railway.design().hash().to_string())),
        ("Author", status.map(|status| status.author.0.to_string())),
        ("Selected key", cx.focus.selected.map(key_of)),
        ("Last desync", session.desync.map(|tick| format!("tick {}", tick.0))),
    ];
    let members = status.into_iter().flat_map(|status| &status.members).map(|member| {
        let state = match member.hash_state {
            HashState::Agreed => "hashes agree",
            HashState::Watching => "not compared",
            HashState::CatchingUp => "catching up",
        };
        (member.name.clone(), state.to_owned())
    });
    own.into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .chain(members)
        .collect()
}

/// Says whether it is to be closed.
pub(super) fn show(ui: &Ui, clear: Rect, cx: &PanelContext<'_>, card: &str) -> bool {
    let area = Area::new(Id::new("debugging")).constrain_to(clear);
    let shown = area.anchor(Align2::RIGHT_BOTTOM, vec2(-10.0, -30.0)).show(ui, |ui| {
        let card = theme::card().show(ui, |ui| {
            ui.set_width(340.0);
            let (is_closed, facts) = (heading(ui, "Debugging"), facts(cx, card));
            facts.iter().for_each(|(name, value)| fact(ui, name, value, TEXT));
            if ui.button("Copy for a bug report").clicked() {
                ui.copy_text(
                    facts.iter().map(|(name, value)| format!("{name}: {value}\n")).collect(),
                );
            }
            is_closed
        });
        card.inner
    });
    shown.inner
}
