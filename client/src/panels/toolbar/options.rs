//! The settings of the tool in hand.

use editor_predictor::{Settings, SignalType, ToolKind};
use egui::{Button, DragValue, Ui};
use sim_deterministic::limits;
use sim_deterministic::units::Millimetres;

use crate::building::Building;
use crate::panels::measures::{length_field, speed_field};
use crate::panels::widgets::toggle;

fn length(ui: &mut Ui, name: &str, value: &mut Millimetres, range: std::ops::RangeInclusive<i32>) {
    let mut metres = value.0 / 1000;
    ui.label(name);
    ui.add(length_field(DragValue::new(&mut metres).range(range).speed(2)));
    *value = Millimetres(metres * 1000);
}

fn limit(ui: &mut Ui, settings: &mut Settings) {
    ui.label("Limit");
    let range = limits::SPEED.start().0..=limits::SPEED.end().0;
    ui.add(speed_field(DragValue::new(&mut settings.limit.0).range(range)));
}

pub(in crate::panels) fn level_name(depth: i8) -> String {
    match depth {
        0 => "On the ground".to_owned(),
        1.. => format!("Bridge, level {depth}"),
        _ => format!("Tunnel, level {}", -depth),
    }
}

/// A level with the buttons that lower and raise it. It gives the level that is chosen.
pub(in crate::panels) fn level_buttons(ui: &mut Ui, depth: i8, tips: [&str; 2]) -> i8 {
    let mut chosen = depth;
    for ((sign, step), tip) in [("−", -1), ("+", 1)].into_iter().zip(tips) {
        let button = ui.add_enabled(limits::DEPTH.contains(&(depth + step)), Button::new(sign));
        chosen += step * i8::from(button.on_hover_text(tip).clicked());
    }
    ui.label(level_name(depth));
    chosen
}

fn level(ui: &mut Ui, settings: &mut Settings) {
    settings.depth = level_buttons(ui, settings.depth, ["Lower (Page Down)", "Higher (Page Up)"]);
}

fn double(ui: &mut Ui, settings: &mut Settings) {
    if toggle(ui, "Double", settings.is_double).on_hover_text("Two tracks at once (B)").clicked() {
        Building::toggle_double(settings);
    }
}

fn signals(ui: &mut Ui, settings: &mut Settings) {
    let button = toggle(ui, "Signals", settings.lays_signals);
    settings.lays_signals ^= button.on_hover_text("Lays the signals with the track").clicked();
}

pub(super) fn exist_for(tool: ToolKind) -> bool {
    use ToolKind::{Junction, Loop, Signal, Station, Terminus, Track};
    matches!(tool, Track | Station | Terminus | Loop | Junction | Signal)
}

pub(super) fn show(ui: &mut Ui, tool: ToolKind, settings: &mut Settings) {
    match tool {
        ToolKind::Track => {
            double(ui, settings);
            if settings.is_double {
                signals(ui, settings);
            }
            if settings.is_double && settings.lays_signals {
                length(ui, "every", &mut settings.spacing, 50..=20_000);
                let side = if settings.keeps_left { "Keep left" } else { "Keep right" };
                let tip = "The side that trains run on, unless the track that it joins says";
                settings.keeps_left ^= ui.button(side).on_hover_text(tip).clicked();
            }
            limit(ui, settings);
            level(ui, settings);
        }
        ToolKind::Station => {
            ui.label("Platforms");
            ui.add(DragValue::new(&mut settings.platforms).range(1..=8).speed(0.05));
            length(ui, "Length on track", &mut settings.platform_length, 20..=2000);
            signals(ui, settings);
            level(ui, settings);
        }
        ToolKind::Terminus => {
            double(ui, settings);
            signals(ui, settings);
            length(ui, "Platforms of", &mut settings.platform_length, 20..=2000);
            level(ui, settings);
        }
        ToolKind::Loop => {
            signals(ui, settings);
            length(ui, "For trains of", &mut settings.platform_length, 20..=2000);
        }
        ToolKind::Junction => signals(ui, settings),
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
            if is_speed {
                limit(ui, settings);
            }
        }
        _ => {}
    }
}
