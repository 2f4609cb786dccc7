//! The parts that panels are made of.

mod sorting;

use std::ops::Range;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, Button, Color32, FontId, Frame, Galley, Label, Layout, Pos2, Rect, Response,
    RichText, ScrollArea, Sense, Stroke, TextEdit, Ui, Vec2, vec2,
};

pub(super) use self::sorting::{Cell, Column, Sorting, numbers};
use super::landmarks;
use super::theme::{ACCENT, MUTED, PANEL, RAISED, TEXT, WELL};
use crate::fonts::{regular, semibold};
use crate::railway::Route;
use crate::text::shown;

/// One line of text, cut short if it is wider than `width`.
fn set(ui: &Ui, text: &str, font: FontId, width: f32) -> Arc<Galley> {
    let mut job =
        LayoutJob::simple_singleline(shown(text).into_owned(), font, Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0).floor());
    ui.painter().layout_job(job)
}

/// Paints one line of text at a point, and returns where it went.
pub(super) fn write(
    ui: &Ui,
    (anchor, at): (Align2, Pos2),
    text: &str,
    (font, colour): (FontId, Color32),
    width: f32,
) -> Rect {
    let galley = set(ui, text, font, width);
    let rect = anchor.anchor_size(at, galley.size());
    ui.painter().galley(rect.min, galley, colour);
    rect
}

/// Paints a route's name on its colour, and returns where it went.
pub(super) fn badge(ui: &Ui, left: Pos2, route: &Route, width: f32) -> Rect {
    let galley = set(ui, &route.name, semibold(12.0), width - 12.0);
    let rect =
        Align2::LEFT_CENTER.anchor_size(left, vec2((galley.size().x + 12.0).max(20.0), 20.0));
    let ink = if route.colour.intensity() > 0.6 { WELL } else { Color32::WHITE };
    ui.painter().rect_filled(rect, 6, route.colour);
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, ink);
    rect
}

pub(super) fn badge_button(ui: &mut Ui, route: &Route) -> Response {
    const WIDEST: f32 = 180.0;
    let width = (set(ui, &route.name, semibold(12.0), WIDEST - 12.0).size().x + 12.0).max(20.0);
    let (rect, response) = ui.allocate_exact_size(vec2(width, 20.0), Sense::CLICK);
    badge(ui, rect.left_center(), route, WIDEST);
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// A list that draws only the rows that can be seen. `paint` is given a row's number and room,
/// and the row that was clicked is returned.
pub(super) fn rows(
    ui: &mut Ui,
    area: ScrollArea,
    (count, height): (usize, f32),
    is_selected: impl Fn(usize) -> bool,
    mut paint: impl FnMut(&Ui, usize, Rect),
) -> Option<usize> {
    let mut clicked = None;
    let visible = |ui: &mut Ui, rows: Range<usize>| {
        for row in rows {
            let (rect, response) =
                ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
            if is_selected(row) || response.hovered() {
                ui.painter().rect_filled(
                    rect,
                    6,
                    if is_selected(row) { ACCENT.gamma_multiply(0.4) } else { RAISED },
                );
            }
            paint(ui, row, rect.shrink2(vec2(8.0, 0.0)));
            clicked = clicked.or(response.clicked().then_some(row));
        }
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        area.auto_shrink(false).show_rows(ui, height, count, visible);
    });
    clicked
}

/// A title over a note, in what is left of a row.
pub(super) fn two_lines(ui: &Ui, rect: Rect, title: &str, (note, colour): (&str, Color32)) {
    let at = |down: f32| (Align2::LEFT_CENTER, rect.left_center() + Vec2::Y * down);
    write(ui, at(-8.5), title, (semibold(13.0), TEXT), rect.width());
    write(ui, at(9.0), note, (regular(11.5), colour), rect.width());
}

/// One stop on a strip map, with the line running on to those that it has before and after.
pub(super) fn strip_stop(
    ui: &Ui,
    rect: Rect,
    colour: Color32,
    goes_on: [bool; 2],
    is_filled: bool,
) {
    let at = rect.left_center() + Vec2::X * 6.0;
    let ends = [(goes_on[0], rect.top()), (goes_on[1], rect.bottom())];
    let [top, bottom] = ends.map(|(goes_on, y)| if goes_on { y } else { at.y });
    ui.painter().vline(at.x, top..=bottom, Stroke::new(4.0, colour));
    ui.painter().circle(
        at,
        4.5,
        if is_filled { Color32::WHITE } else { PANEL },
        Stroke::new(2.0, colour),
    );
}

/// A panel's title, with a cross. Says whether that was clicked.
pub(super) fn heading(ui: &mut Ui, title: &str) -> bool {
    let row = ui.with_layout(Layout::right_to_left(Align::TOP), |ui| {
        let cross = Button::new(RichText::new("×").size(16.0)).frame_when_inactive(false);
        let is_closed = ui.add(cross).on_hover_text("Close").clicked();
        ui.vertical(|ui| {
            ui.add_space(3.0);
            ui.add(Label::new(RichText::new(shown(title)).heading()).wrap());
        });
        is_closed
    });
    row.inner
}

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(
        RichText::new(title.to_uppercase())
            .font(semibold(10.5))
            .color(MUTED)
            .extra_letter_spacing(0.6),
    );
}

/// A name at the left and its value at the right.
pub(super) fn fact(ui: &mut Ui, name: &str, value: &str, colour: Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let name = write(
        ui,
        (Align2::LEFT_CENTER, rect.left_center()),
        name,
        (regular(13.0), MUTED),
        rect.width(),
    );
    let room = rect.width() - name.width() - 12.0;
    write(ui, (Align2::RIGHT_CENTER, rect.right_center()), value, (regular(13.0), colour), room);
}

/// A sentence on a tinted ground.
pub(super) fn callout(ui: &mut Ui, text: &str, colour: Color32) {
    Frame::NONE.fill(colour.gamma_multiply(0.13)).corner_radius(8).inner_margin(10).show(
        ui,
        |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(shown(text)).color(colour)).wrap());
        },
    );
}

pub(super) fn field<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text)
        .hint_text(RichText::new(hint).italics())
        .margin(vec2(9.0, 6.0))
        .desired_width(f32::INFINITY)
}

pub(super) fn was_entered(ui: &Ui, field: &Response) -> bool {
    field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

/// A button that shows whether it is on.
pub(super) fn toggle(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    let button = ui.add(Button::new(text).selected(is_on));
    landmarks::note(ui, text, button.rect);
    button
}

/// The same, with no ground of its own unless it is on.
pub(super) fn tab(ui: &mut Ui, text: &str, is_on: bool) -> Response {
    let button = ui.add(Button::selectable(is_on, text));
    landmarks::note(ui, text, button.rect);
    button
}
