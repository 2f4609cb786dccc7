//! Where buttons are in this frame, and the ring that points a newcomer at one or at a place.

use egui::{Color32, Id, LayerId, Order, Painter, Rect, Stroke, StrokeKind, Ui};

/// Nothing else in the window has this colour.
const RING: Color32 = Color32::from_rgb(0xff, 0x3d, 0xbb);
/// The main button of the open editor, while a click on it would send the draft.
pub(super) const EDITORS_BUTTON: &str = "editor's button";

fn id(name: &str) -> Id {
    Id::new(("landmark", name))
}

/// Says where the button of this name has been drawn.
pub(super) fn note(ui: &Ui, name: &str, rect: Rect) {
    if ui.is_visible() {
        let pass = ui.ctx().cumulative_pass_nr();
        ui.data_mut(|data| data.insert_temp(id(name), (pass, rect)));
    }
}

/// Where it is, if it has been drawn in this frame.
pub(super) fn find(ui: &Ui, name: &str) -> Option<Rect> {
    let (pass, rect): (u64, Rect) = ui.data(|data| data.get_temp(id(name)))?;
    (pass == ui.ctx().cumulative_pass_nr()).then_some(rect)
}

/// Draws the ring over everything. It does not pulse, so that a paused window can sleep.
pub(super) fn ring(ui: &Ui, rect: Rect, radius: f32) {
    let layer = LayerId::new(Order::Debug, Id::new("ring"));
    let painter = Painter::new(ui.ctx().clone(), layer, ui.content_rect());
    for stroke in [Stroke::new(8.0, RING.gamma_multiply(0.25)), Stroke::new(3.0, RING)] {
        painter.rect_stroke(rect.expand(1.0), radius, stroke, StrokeKind::Outside);
    }
}
