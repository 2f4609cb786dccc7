//! The words that go with pointers on the map.

use basemap::View;
use egui::{Color32, Pos2, Rect, Shape, Stroke, Ui, vec2};

use crate::building::Building;
use crate::fonts::semibold;
use crate::panels::phrases::{price, sentence};
use crate::panels::theme::{self, BAD, TEXT, WELL};
use crate::picture::player_colour;
use crate::railway::beside;
use crate::text::shown;
use crate::viewer::Viewer;

/// Words on a ground of their own, below and to the right of a pointer.
fn tag(ui: &Ui, clear: Rect, at: Pos2, text: &str, (ink, ground): (Color32, Color32)) {
    let painter = ui.painter_at(clear);
    let galley = painter.layout(shown(text).into_owned(), semibold(12.0), ink, 320.0);
    let size = galley.size() + vec2(12.0, 8.0);
    let rect = Rect::from_min_size((at + vec2(14.0, 16.0)).min(clear.max - size), size);
    painter.rect_filled(rect, 6, ground);
    painter.galley(rect.min + vec2(6.0, 4.0), galley, ink);
}

pub(super) fn show(ui: &Ui, (clear, view): (Rect, &View), building: &Building, session: &Viewer) {
    for (name, place) in Building::pointers(session) {
        let (at, colour) =
            (Pos2::from(view.pixel(beside(place, view.center))), player_colour(name));
        if clear.contains(at) {
            let arrow = vec![at, at + vec2(13.0, 12.0), at + vec2(0.0, 18.0)];
            ui.painter_at(clear).add(Shape::convex_polygon(arrow, colour, Stroke::new(1.0, WELL)));
            tag(ui, clear, at, name, (WELL, colour));
        }
    }
    let preview = building.editor.preview();
    let fault = preview.fault.as_ref().map(|fault| (sentence(fault), BAD));
    let price = session.snapshot.as_ref().and_then(|snapshot| price(preview.cost, snapshot));
    let ink = price.as_ref().map_or(TEXT, |(_, ink)| *ink);
    let facts = preview.figures.clone().into_iter().chain(price.map(|(words, _)| words));
    let facts = facts.reduce(|all, fact| format!("{all} · {fact}")).map(|all| (all, ink));
    if let Some(((text, ink), at)) = fault.or(facts).zip(building.pointer) {
        tag(ui, clear, at, &text, (ink, theme::PANEL));
    }
}
