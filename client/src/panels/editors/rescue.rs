//! What a controller can tell a train to do.

use egui::{Button, Ui};
use sim_deterministic::design::Train;
use sim_deterministic::units::{DAY, Tick};
use sim_deterministic::{Command, Instruction, Key};

use crate::panels::PanelContext;

const INSTRUCTIONS: [(Instruction, &str, &str); 4] = [
    (
        Instruction::SendToDepot,
        "Send to depot",
        "It stays there until its next slot begins. If it cannot move for 5 minutes it is hauled away.",
    ),
    (
        Instruction::Reverse,
        "Reverse",
        "It turns back at the first place where the track and its signals allow that",
    ),
    (Instruction::SkipStop, "Skip a stop", "It leaves out its next call"),
    (
        Instruction::ResetLateness,
        "Reset lateness",
        "It runs empty to the first call that it can make on time",
    ),
];

/// A button that holds a train, or lets it go.
pub(super) fn hold(ui: &mut Ui, cx: &mut PanelContext<'_>, key: Key<Train>) {
    let (now, design) = (cx.snapshot.tick, cx.snapshot.railway.design());
    let (name, tip, until) = match design.get(key).is_some_and(|it| it.held_until > now) {
        true => ("Let go", "It goes on with its work", Tick(0)),
        false => ("Hold", "It brakes to a stand, and waits for up to a day", now + DAY.ticks()),
    };
    if ui.button(name).on_hover_text(tip).clicked() {
        cx.send(Command::Hold(key, until));
    }
}

/// A button for each instruction. The one that the train has yet to finish with is lit.
pub(in crate::panels) fn buttons(ui: &mut Ui, cx: &mut PanelContext<'_>, train: Key<Train>) {
    let summary = cx.snapshot.railway.train_place(train).map(|place| cx.snapshot.summary(place));
    let Some(summary) = summary.filter(|_| cx.may_edit()) else { return };
    let size = egui::vec2((ui.available_width() - ui.spacing().item_spacing.x) / 2.0, 24.0);
    for pair in INSTRUCTIONS.chunks(2) {
        ui.horizontal(|ui| {
            for &(instruction, name, tip) in pair {
                let button =
                    Button::new(name).small().selected(summary.instruction == Some(instruction));
                if ui.add_sized(size, button).on_hover_text(tip).clicked() {
                    cx.send(Command::Instruct(train, instruction));
                }
            }
        });
    }
}
