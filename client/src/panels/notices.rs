//! What floats over the map: the scale, recent messages, a style's fault and slow work.

use std::time::Duration;

use egui::{Align2, Area, Color32, Id, ProgressBar, Rect, Stroke, Ui, pos2, vec2};

use super::phrases::sentence;
use super::theme::{self, ACCENT, BAD};
use super::widgets::{callout, write};
use crate::fonts::regular;
use crate::viewer::Viewer;

const LINGER: Duration = Duration::from_secs(8);
const MOST_SHOWN: usize = 4;

fn float(
    ui: &Ui,
    name: &str,
    (clear, anchor, offset): (Rect, Align2, egui::Vec2),
    contents: impl FnOnce(&mut Ui),
) {
    let area =
        Area::new(Id::new(name)).constrain_to(clear).anchor(anchor, offset).interactable(false);
    area.show(ui, |ui| {
        theme::card().inner_margin(9).show(ui, |ui| {
            ui.set_max_width((clear.width() - 60.0).clamp(100.0, 420.0));
            contents(ui);
        })
    });
}

/// A few words at the foot of the map, beside the scale.
pub(super) fn plate(ui: &Ui, clear: Rect, words: &str) {
    let at = (Align2::LEFT_BOTTOM, vec2(148.0, -6.0));
    let area = Area::new(Id::new("plate")).constrain_to(clear).anchor(at.0, at.1);
    area.interactable(false).show(ui, |ui| {
        theme::card().inner_margin(5).show(ui, |ui| ui.add(egui::Label::new(words).extend()))
    });
}

/// A bar of a round length in the bottom left corner.
pub(super) fn scale(ui: &Ui, clear: Rect, view: &basemap::View, is_dark: bool) {
    let per_pixel = view.center.metres_per_unit() / view.world_pixels();
    let [short, long] = super::measures::units().of_length();
    let (name, size) = if 120.0 * per_pixel < long.1 { short } else { long };
    let most = 120.0 * per_pixel / size;
    let unit = 10_f64.powf(most.log10().floor());
    let count = [5.0, 2.0].map(|it| it * unit).into_iter().find(|&it| it <= most).unwrap_or(unit);
    let (metres, text) = (count * size, format!("{count:.1} {name}").replace(".0", ""));
    let (colour, ground) = match is_dark {
        true => (theme::MUTED, theme::PANEL),
        false => (Color32::from_gray(70), Color32::WHITE),
    };
    let (start, length) = (clear.left_bottom() + vec2(14.0, -14.0), (metres / per_pixel) as f32);
    let plate = Rect::from_min_max(start - vec2(6.0, 20.0), start + vec2(length + 6.0, 6.0));
    ui.painter().rect_filled(plate, 5, ground.gamma_multiply(0.8));
    let corners = [(0.0, -5.0), (0.0, 0.0), (length, 0.0), (length, -5.0)];
    ui.painter().line(
        corners.map(|(x, y)| pos2(start.x + x, start.y + y)).into(),
        Stroke::new(1.5, colour),
    );
    write(
        ui,
        (Align2::LEFT_BOTTOM, start + vec2(5.0, -3.0)),
        &text,
        (regular(11.0), colour),
        100.0,
    );
}

pub(super) fn messages(ui: &Ui, clear: Rect, session: &Viewer) {
    let fresh =
        session.messages.iter().rev().take(MOST_SHOWN).take_while(|it| it.heard.elapsed() < LINGER);
    let fresh: Vec<_> = fresh.collect();
    let Some(oldest) = fresh.last() else { return };
    ui.request_repaint_after(
        LINGER.saturating_sub(oldest.heard.elapsed()) + Duration::from_millis(50),
    );
    float(ui, "messages", (clear, Align2::LEFT_BOTTOM, vec2(12.0, -50.0)), |ui| {
        for message in fresh.iter().rev() {
            ui.add(egui::Label::new(super::players::set(message)).wrap());
        }
    });
}

pub(super) fn style_fault(ui: &Ui, clear: Rect, fault: &str) {
    float(ui, "fault", (clear, Align2::CENTER_TOP, vec2(0.0, 64.0)), |ui| {
        callout(ui, &format!("{fault}\nThe last good style is still in use."), BAD);
    });
}

/// What a session is doing, while it has nothing to show or is catching up.
pub(super) fn progress(ui: &mut Ui, session: &Viewer) {
    let task = session.task.map(|task| format!("{}…", sentence(task.name)));
    let latest = session.messages.back().map(|message| sentence(&message.text));
    ui.label(task.or(latest).unwrap_or_else(|| format!("Opening {}…", session.title)));
    if let Some(task) = session.task {
        ui.add(ProgressBar::new(f32::from(task.percent) / 100.0).desired_height(6.0).fill(ACCENT));
    }
}

pub(super) fn waiting(ui: &Ui, clear: Rect, session: &Viewer) {
    float(ui, "waiting", (clear, Align2::CENTER_CENTER, egui::Vec2::ZERO), |ui| {
        ui.set_width(320.0);
        progress(ui, session);
    });
}
