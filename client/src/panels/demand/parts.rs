//! What the pages of the demand panel are made of.

use egui::{Align2, Button, Color32, Frame, Label, RichText, Sense, Ui, vec2};

use crate::fonts::regular;
use crate::panels::theme::{MUTED, RAISED, TEXT};
use crate::panels::widgets::write;
use crate::panels::{PanelContext, Subject};
use crate::railway::Route;
use crate::text::shown;

/// From good to bad.
pub(super) const RAMP: [Color32; 5] = [
    Color32::from_rgb(0x12, 0xa1, 0x6b),
    Color32::from_rgb(0x9a, 0xcd, 0x32),
    Color32::from_rgb(0xfb, 0xc0, 0x2d),
    Color32::from_rgb(0xf5, 0x7c, 0x1f),
    Color32::from_rgb(0xd7, 0x19, 0x3f),
];

/// Words that explain, and are not the point.
pub(super) fn note(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(shown(text)).small().weak()).wrap());
}

/// A legend of colours side by side, each over its name.
pub(super) fn scale(ui: &mut Ui, title: &str, steps: &[(Color32, String)]) {
    note(ui, title);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 24.0), Sense::hover());
    let width = rect.width() / steps.len() as f32;
    for (place, (colour, name)) in steps.iter().enumerate() {
        let corner = rect.min + vec2(width * place as f32, -2.0);
        let swatch = egui::Rect::from_min_size(corner, vec2(width - 2.0, 8.0));
        ui.painter().rect_filled(swatch, 2, *colour);
        let at = (Align2::CENTER_TOP, swatch.center_bottom() + vec2(0.0, 3.0));
        write(ui, at, name, (regular(11.0), MUTED), width);
    }
}

/// One line of a legend, for a ring or for a stroke.
pub(super) fn sign(ui: &mut Ui, colour: Color32, is_ring: bool, words: &str) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 14.0), Sense::hover());
    let (painter, at) = (ui.painter(), rect.left_center() + vec2(8.0, 0.0));
    match is_ring {
        true => painter.circle(at, 5.5, colour.gamma_multiply(0.25), (1.6, colour)),
        false => painter.hline(at.x - 8.0..=at.x + 8.0, at.y, (4.0, colour)),
    };
    let at = (Align2::LEFT_CENTER, at + vec2(14.0, 0.0));
    write(ui, at, words, (regular(11.5), MUTED), rect.width() - 22.0);
}

/// A finding: a name and a figure, over what there is to say and do about it.
pub(super) fn finding(
    ui: &mut Ui,
    name: &str,
    (figure, ink): (&str, Color32),
    rest: impl FnOnce(&mut Ui),
) {
    Frame::NONE.fill(RAISED.gamma_multiply(0.5)).corner_radius(8).inner_margin(8).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 16.0), Sense::hover());
        let font = crate::fonts::semibold(13.0);
        let at = (Align2::RIGHT_CENTER, rect.right_center());
        let room = rect.width() - write(ui, at, figure, (font.clone(), ink), rect.width()).width();
        write(ui, (Align2::LEFT_CENTER, rect.left_center()), name, (font, TEXT), room - 8.0);
        rest(ui);
    });
}

/// A row of small buttons.
pub(super) fn actions(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.scope(|ui| {
        ui.spacing_mut().interact_size.y = 22.0;
        ui.spacing_mut().button_padding = vec2(8.0, 3.0);
        ui.visuals_mut().widgets.inactive.weak_bg_fill = crate::panels::theme::EDGE;
        ui.horizontal_wrapped(contents);
    });
}

pub(super) fn action(ui: &mut Ui, words: &str) -> bool {
    let mut words = shown(words).into_owned();
    if let Some((cut, _)) = words.char_indices().nth(30) {
        words.replace_range(cut.., "…");
    }
    ui.add(Button::new(RichText::new(words).size(12.0)).wrap_mode(egui::TextWrapMode::Extend))
        .clicked()
}

/// A button that opens an editor, for a player who may edit.
pub(super) fn remedy(ui: &mut Ui, cx: &mut PanelContext<'_>, words: &str, subject: Subject) {
    if cx.may_edit() && action(ui, words) {
        cx.focus.wants_editor = Some(subject);
        ui.request_repaint();
    }
}

/// Where a route's trains are made to come more often. An import's runs are in its line's editor.
pub(super) fn timetable(route: &Route) -> Subject {
    match route.has_runs {
        true => Subject::Line(route.lines[0]),
        false => Subject::Timetable(route.lines[0], None),
    }
}
