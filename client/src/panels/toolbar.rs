//! The tools with their settings and hints, and the words that go with pointers on the map.

use basemap::View;
use editor_predictor::{Settings, SignalType, ToolKind};
use egui::{
    Align2, Area, Button, Color32, DragValue, Id, Label, Pos2, Rect, RichText, Shape, Stroke, Ui,
    vec2,
};
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Command, limits};

use super::phrases::sentence;
use super::theme::{self, BAD, MUTED, TEXT, WELL};
use super::widgets::{tab, toggle};
use crate::building::{Building, TOOLS};
use crate::fonts::{regular, semibold};
use crate::picture::player_colour;
use crate::railway::beside;
use crate::text::shown;
use crate::viewer::Viewer;

fn length(ui: &mut Ui, name: &str, value: &mut Millimetres, range: std::ops::RangeInclusive<i32>) {
    let mut metres = value.0 / 1000;
    ui.label(name);
    ui.add(DragValue::new(&mut metres).range(range).speed(2).suffix(" m"));
    *value = Millimetres(metres * 1000);
}

fn limit(ui: &mut Ui, settings: &mut Settings) {
    ui.label("Limit");
    let range = limits::SPEED.start().0..=limits::SPEED.end().0;
    ui.add(DragValue::new(&mut settings.limit.0).range(range).suffix(" km/h"));
}

fn level(ui: &mut Ui, settings: &mut Settings) {
    let depth = &mut settings.depth;
    for (sign, step, key) in [("−", -1, "Lower (Page Down)"), ("+", 1, "Higher (Page Up)")] {
        let button = ui.add_enabled(limits::DEPTH.contains(&(*depth + step)), Button::new(sign));
        *depth += step * i8::from(button.on_hover_text(key).clicked());
    }
    ui.label(match *depth {
        0 => "On the ground".to_owned(),
        1.. => format!("Bridge, level {depth}"),
        _ => format!("Tunnel, level {}", -*depth),
    });
}

fn options(ui: &mut Ui, tool: ToolKind, settings: &mut Settings) {
    match tool {
        ToolKind::Track => {
            if toggle(ui, "Double", settings.is_double)
                .on_hover_text("Two tracks at once (B)")
                .clicked()
            {
                Building::toggle_double(settings);
            }
            limit(ui, settings);
            level(ui, settings);
        }
        ToolKind::Station => {
            ui.label("Platforms");
            ui.add(DragValue::new(&mut settings.platforms).range(1..=8).speed(0.05));
            length(ui, "Length on track", &mut settings.platform_length, 20..=2000);
            level(ui, settings);
        }
        ToolKind::Signal => {
            let kinds = [SignalType::Path, SignalType::OneWay, SignalType::Speed];
            for (kind, name) in kinds.into_iter().zip(["Two-way", "One-way", "Speed"]) {
                ui.selectable_value(&mut settings.signal, kind, name);
            }
            let is_speed = settings.signal == SignalType::Speed;
            length(
                ui,
                if is_speed { "Range" } else { "Spacing" },
                &mut settings.spacing,
                50..=20_000,
            );
            return if is_speed {
                limit(ui, settings)
            };
        }
        _ => {}
    }
    ui.checkbox(&mut settings.checks_live, "Check as I go")
        .on_hover_text("Checks the map and the station rules at every move, not only on a click");
}

fn tools(ui: &mut Ui, building: &mut Building) {
    let (editor, (undos, redos)) = (&mut building.editor, building.steps);
    for (kind, name, key) in TOOLS {
        let button = tab(ui, name, editor.tool() == kind);
        let under = button.rect.center_bottom() - vec2(0.0, 2.0);
        ui.painter().text(under, Align2::CENTER_TOP, key.name(), regular(9.5), MUTED);
        if button.clicked() {
            editor.choose(kind);
        }
    }
    for (name, keys, steps, command) in
        [("Undo", "Ctrl+Z", undos, Command::Undo), ("Redo", "Ctrl+Y", redos, Command::Redo)]
    {
        let button = ui.add_enabled(steps > 0, Button::new(name).frame_when_inactive(false));
        let under = button.rect.center_bottom() - vec2(0.0, 2.0);
        ui.painter().text(under, Align2::CENTER_TOP, keys, regular(9.5), MUTED);
        if button.clicked() {
            editor.send(command);
        }
    }
}

/// Words on a ground of their own, below and to the right of a pointer.
fn tag(ui: &Ui, clear: Rect, at: Pos2, text: &str, (ink, ground): (Color32, Color32)) {
    let painter = ui.painter_at(clear);
    let galley = painter.layout(shown(text).into_owned(), semibold(12.0), ink, 320.0);
    let size = galley.size() + vec2(12.0, 8.0);
    let rect = Rect::from_min_size((at + vec2(14.0, 16.0)).min(clear.max - size), size);
    painter.rect_filled(rect, 6, ground);
    painter.galley(rect.min + vec2(6.0, 4.0), galley, ink);
}

fn pointers(ui: &Ui, (clear, view): (Rect, &View), building: &Building, session: &Viewer) {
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
    let price = session
        .snapshot
        .as_ref()
        .and_then(|snapshot| super::phrases::price(preview.cost, snapshot));
    let ink = price.as_ref().map_or(TEXT, |(_, ink)| *ink);
    let facts = preview.figures.clone().into_iter().chain(price.map(|(words, _)| words));
    let facts = facts.reduce(|all, fact| format!("{all} · {fact}")).map(|all| (all, ink));
    if let Some(((text, ink), at)) = fault.or(facts).zip(building.pointer) {
        tag(ui, clear, at, &text, (ink, theme::PANEL));
    }
}

pub(crate) fn show(
    ui: &Ui,
    (clear, view): (Rect, &View),
    building: &mut Building,
    session: &Viewer,
) {
    pointers(ui, (clear, view), building, session);
    if !building.may_build {
        return;
    }
    let area =
        Area::new(Id::new("toolbar")).order(egui::Order::Middle).movable(false).fade_in(false);
    area.fixed_pos(clear.min + vec2(10.0, 10.0)).constrain(false).show(ui, |ui| {
        ui.set_max_width((clear.width() - 20.0).clamp(100.0, 800.0));
        theme::card().inner_margin(egui::Margin { left: 6, right: 6, top: 5, bottom: 12 }).show(
            ui,
            |ui| {
                let spacing = ui.spacing_mut();
                (spacing.item_spacing, spacing.button_padding.x) = (vec2(1.0, 12.0), 7.0);
                spacing.interact_size.y = 24.0;
                ui.horizontal_wrapped(|ui| tools(ui, building));
            },
        );
        let (tool, mut settings) = (building.editor.tool(), building.editor.settings());
        if building.has_tool() {
            theme::card().inner_margin(8).show(ui, |ui| {
                ui.add(Label::new(RichText::new(building.editor.hint()).color(TEXT)).wrap());
                use ToolKind::{Move, Paste, Signal, Station, Track};
                if matches!(tool, Track | Station | Signal | Move | Paste) {
                    ui.horizontal_wrapped(|ui| options(ui, tool, &mut settings));
                }
            });
        }
        building.editor.configure(settings);
    });
}
