//! One stop of a line, as a card in the line editor.

use egui::{Align, Layout, Ui};
use sim_deterministic::design::{Design, StopAt};

use super::fields::{caption, chip, name, sign};
use super::line_draft::{Row, platforms_of};
use crate::panels::phrases::counted;
use crate::railway::{MapItem, Railway};

fn stop_name(row: &Row, railway: &Railway) -> String {
    let thing = match row.at {
        StopAt::Waypoint(piece) => Some(MapItem::Piece(piece)),
        StopAt::Platforms(_) => row.station(railway.design()).map(MapItem::Station),
    };
    thing.and_then(|thing| railway.name(thing)).unwrap_or_else(|| "Deleted".to_owned())
}

/// A click takes a platform out of the choice, or puts it first.
fn platforms(ui: &mut Ui, row: &mut Row, design: &Design) {
    let (Some(station), StopAt::Platforms(chosen)) = (row.station(design), &mut row.at) else {
        return;
    };
    chosen.retain(|&key| design.get(key).is_some());
    let unused = platforms_of(station, design).map(|it| it.0).filter(|it| !chosen.contains(it));
    let all: Vec<_> = chosen.iter().copied().chain(unused).collect();
    ui.horizontal_wrapped(|ui| {
        caption(ui, "Platforms");
        for (key, platform) in all.into_iter().filter_map(|key| Some((key, design.get(key)?))) {
            let place = chosen.iter().position(|&it| it == key);
            let tip = if place.is_some() { "Do not use it" } else { "Use it, as the first choice" };
            match (chip(ui, &platform.name, place.is_some()).on_hover_text(tip).clicked(), place) {
                (true, Some(place)) if chosen.len() > 1 => drop(chosen.remove(place)),
                (true, None) => chosen.insert(0, key),
                _ => {}
            }
        }
    });
}

pub(super) enum Change {
    Point,
    Raise,
    Remove,
    /// The leg's last waypoint becomes a stop.
    Wait,
}

pub(super) fn card(
    ui: &mut Ui,
    (place, row): (usize, &mut Row),
    railway: &Railway,
) -> Option<Change> {
    let mut change = None;
    (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (4.0, 22.0);
    ui.spacing_mut().button_padding.x = 7.0;
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if sign(ui, "×", "Remove the stop") {
                change = Some(Change::Remove);
            }
            if place > 0 && sign(ui, "↑", "Call here earlier") {
                change = Some(Change::Raise);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                name(ui, &format!("{}  {}", place + 1, stop_name(row, railway)));
            });
        })
    });
    platforms(ui, row, railway.design());
    ui.horizontal(|ui| {
        // The first caption is placed before the fields have made the row taller.
        ui.set_min_height(26.0);
        caption(ui, "Dwell");
        row.dwell.show(ui, "0s");
        caption(ui, "To the next");
        if row.leg.show(ui, "").changed() {
            row.is_estimated = row.leg.is_empty();
        }
    });
    if matches!(row.at, StopAt::Platforms(_)) {
        ui.horizontal(|ui| {
            caption(ui, "People");
            row.picks_up ^= chip(ui, "Get on", row.picks_up).clicked();
            row.sets_down ^= chip(ui, "Get off", row.sets_down).clicked();
        });
    }
    if !row.via.is_empty() {
        ui.horizontal(|ui| {
            caption(ui, &format!("Then over {}", counted(row.via.len(), "waypoint")));
            if chip(ui, "Wait there", false).on_hover_text("Stop at the last of them").clicked() {
                change = Some(Change::Wait);
            }
            if sign(ui, "×", "Remove the last of them") {
                row.via.pop();
            }
        });
    }
    change
}
