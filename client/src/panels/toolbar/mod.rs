//! What floats over the map for building.
//!
//! `buttons` is the row of tools, drawn with `icons`. Under it go the hint and `options` of the tool
//! in hand, or its `blueprints`, and then the edits that wait for a train. `tags` follow pointers.

mod blueprints;
mod buttons;
mod icons;
mod options;
mod tags;

use basemap::View;
use editor_predictor::ToolKind;
use egui::{Area, Id, Label, Rect, RichText, Ui, vec2};

pub(super) use self::options::{level_buttons, level_name};
use super::theme::{self, TEXT, WARNING};
use crate::building::{Building, TOOLS};
use crate::text::shown;
use crate::viewer::Viewer;

/// From the edge of the map to a card, and from that to the buttons.
const MARGIN: f32 = 10.0;
const PADDING: f32 = 4.0;
const WIDEST: f32 = 760.0;

fn tool_card(ui: &mut Ui, building: &mut Building) {
    let (tool, mut settings) = (building.editor.tool(), building.editor.settings());
    let name = TOOLS.iter().find(|it| it.0 == tool).map_or("Paste", |it| it.1);
    let hint = format!("{name}: {}", building.editor.hint());
    ui.add(Label::new(RichText::new(hint).color(TEXT)).wrap());
    if options::exist_for(tool) {
        ui.horizontal_wrapped(|ui| options::show(ui, tool, &mut settings));
        building.editor.configure(settings);
    } else if tool == ToolKind::Blueprint {
        blueprints::show(ui, building);
    }
}

fn waiting_card(ui: &mut Ui, building: &mut Building, waits: &[String]) {
    for (place, wait) in waits.iter().enumerate() {
        ui.horizontal(|ui| {
            if ui.button("Cancel").on_hover_text("Drops it, and what was built on it").clicked() {
                building.editor.cancel_wait(place);
            }
            ui.add(Label::new(RichText::new(shown(wait)).color(WARNING)).wrap());
        });
    }
}

pub(crate) fn show(
    ui: &Ui,
    (clear, view): (Rect, &View),
    building: &mut Building,
    session: &Viewer,
) {
    tags::show(ui, (clear, view), building, session);
    if building.editor.tool() != ToolKind::Blueprint {
        blueprints::close(ui);
    }
    if !building.may_build {
        return;
    }
    // Each card is an area of its own, so that the map beside a narrow one can be clicked.
    let (width, mut corner) =
        ((clear.width() - 2.0 * MARGIN).min(WIDEST), clear.min + vec2(MARGIN, MARGIN));
    let mut card = |name: &str, padding: f32, contents: &mut dyn FnMut(&mut Ui)| {
        let area =
            Area::new(Id::new(name)).order(egui::Order::Middle).movable(false).fade_in(false);
        let shown = area.fixed_pos(corner).constrain(false).show(ui, |ui| {
            ui.set_max_width(width.max(100.0));
            theme::card().inner_margin(padding).show(ui, contents);
        });
        corner.y = shown.response.rect.bottom() + 6.0;
    };
    card("toolbar", PADDING, &mut |ui| {
        let undo_steps = session.snapshot.as_ref().map_or((0, 0), |it| it.undo_steps);
        ui.horizontal(|ui| buttons::show(ui, width - 2.0 * (PADDING + 1.0), building, undo_steps));
    });
    if building.has_tool() {
        card("tool", 8.0, &mut |ui| tool_card(ui, building));
    }
    let waits = building.editor.waits();
    if !waits.is_empty() {
        card("waiting edits", 8.0, &mut |ui| waiting_card(ui, building, &waits));
    }
}
