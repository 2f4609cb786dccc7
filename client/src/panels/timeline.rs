//! A recording's timeline, to scrub.

use egui::{
    Align, Align2, Color32, Layout, Rect, RichText, Sense, Stroke, Ui, pos2, remap, remap_clamp,
    vec2,
};
use sim_deterministic::units::Tick;

use super::PanelContext;
use super::phrases::counted;
use super::theme::{ACCENT, BAD, EDGE, MUTED, WARNING};
use super::widgets::write;
use crate::fonts::regular;
use crate::viewer::{PlaybackOrder, Timeline};

/// A click this near a desync, in pixels, goes to its very tick.
const SNAP: f32 = 4.0;

/// The first mark in each pixel, however many there are.
fn thinned(marks: &[Tick], per_pixel: i64) -> impl Iterator<Item = Tick> {
    std::iter::successors(marks.first(), move |mark| {
        marks.get(marks.partition_point(|next| next.0 <= mark.0 + per_pixel))
    })
    .copied()
}

fn scrubber(ui: &mut Ui, cx: &PanelContext<'_>, timeline: &Timeline) {
    let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
    let track =
        Rect::from_center_size(rect.center_top() + vec2(0.0, 18.0), vec2(rect.width() - 16.0, 6.0));
    let ticks = timeline.first.0 as f64..=timeline.last.0.max(timeline.first.0 + 1) as f64;
    let pixels = f64::from(track.left())..=f64::from(track.right());
    let x = |tick: Tick| remap(tick.0 as f64, ticks.clone(), pixels.clone()) as f32;
    let under = |pointer: egui::Pos2| {
        let desync = timeline.desyncs.iter().find(|&&tick| (x(tick) - pointer.x).abs() <= SNAP);
        let tick = Tick(remap_clamp(f64::from(pointer.x), pixels.clone(), ticks.clone()) as i64);
        desync.copied().unwrap_or(tick)
    };
    let held = response.interact_pointer_pos().map(under);
    if let Some(tick) = held
        .filter(|_| response.drag_started() || response.clicked() || response.drag_delta().x != 0.0)
    {
        cx.session.cue(PlaybackOrder::Seek(tick));
    }

    let (painter, words) = (ui.painter(), cx.snapshot.railway.words());
    let knob = pos2(x(held.unwrap_or(cx.snapshot.tick)), track.center().y);
    painter.rect_filled(track, 3, EDGE);
    painter.rect_filled(track.with_max_x(knob.x), 3, ACCENT);
    let per_pixel = timeline.last.since(timeline.first).0 / track.width().max(1.0) as i64;
    for tick in thinned(&timeline.commands, per_pixel) {
        painter.vline(x(tick), track.top() - 10.0..=track.top() - 3.0, Stroke::new(1.0, WARNING));
    }
    for tick in thinned(&timeline.desyncs, per_pixel) {
        painter.vline(x(tick), track.top() - 11.0..=track.bottom() + 3.0, Stroke::new(2.0, BAD));
        painter.circle_filled(pos2(x(tick), track.top() - 11.0), 4.0, BAD);
    }
    painter.circle_filled(knob, 7.0, Color32::WHITE);
    let note = |anchor: Align2, text: &str, colour| {
        let at = pos2(anchor.pos_in_rect(&track).x, track.bottom() + 7.0);
        write(ui, (anchor, at), text, (regular(11.0), colour), 200.0)
    };
    note(Align2::LEFT_TOP, &words.weekly(timeline.first), MUTED);
    note(Align2::RIGHT_TOP, &words.weekly(timeline.last), MUTED);
    let desyncs =
        (!timeline.desyncs.is_empty()).then(|| (counted(timeline.desyncs.len(), "desync"), BAD));
    let edits =
        (!timeline.commands.is_empty()).then(|| ("Amber marks are commands".to_owned(), MUTED));
    desyncs.or(edits).map(|(text, colour)| note(Align2::CENTER_TOP, &text, colour));
    if let Some(pointer) = response.hover_pos() {
        response.on_hover_text_at_pointer(words.weekly(under(pointer)));
    }
}

pub(super) fn show(ui: &mut Ui, cx: &PanelContext<'_>, timeline: &Timeline) {
    ui.horizontal_centered(|ui| {
        ui.label(RichText::new("Replay").monospace());
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let button = ui.button("Play on from here");
            if button
                .on_hover_text("Leave the recording as it is, and go on alone from this moment")
                .clicked()
            {
                cx.session.ask_for_copy();
            }
            scrubber(ui, cx, timeline);
        });
    });
}
