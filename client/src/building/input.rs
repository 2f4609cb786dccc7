//! The pointer and keys, as the editor's events.

use basemap::View;
use editor_predictor::{Event, Pointer, Settings, ToolKind};
use egui::{CursorIcon, Key, Modifiers, PointerButton, Pos2, Response, Ui};
use sim_deterministic::{Command, limits};

use super::Building;

/// How far from a thing the pointer may be, in pixels.
const REACH: f64 = 9.0;

/// The toolbar: each tool with its name and its key.
pub(crate) const TOOLS: [(ToolKind, &str, Key); 16] = [
    (ToolKind::Look, "Look", Key::Q),
    (ToolKind::Track, "Track", Key::T),
    (ToolKind::Crossover, "Crossover", Key::X),
    (ToolKind::Station, "Station", Key::S),
    (ToolKind::Signal, "Signal", Key::G),
    (ToolKind::Waypoint, "Waypoint", Key::W),
    (ToolKind::Depot, "Depot", Key::D),
    (ToolKind::Terminus, "Terminus", Key::U),
    (ToolKind::Loop, "Loop", Key::L),
    (ToolKind::Junction, "Junction", Key::J),
    (ToolKind::Blueprint, "Blueprint", Key::K),
    (ToolKind::Railway, "Auto", Key::A),
    (ToolKind::Select, "Select", Key::V),
    (ToolKind::Move, "Move", Key::M),
    (ToolKind::Split, "Split", Key::C),
    (ToolKind::Delete, "Delete", Key::E),
];

impl Building {
    /// Double track wants a platform on each of its tracks.
    pub(crate) fn toggle_double(settings: &mut Settings) {
        settings.is_double ^= true;
        settings.platforms = if settings.is_double { 2 } else { 1 };
    }

    /// Takes the keys that are the editor's. It leaves Escape alone if it has no tool in hand.
    pub(crate) fn keys(&mut self, ui: &Ui) {
        if !self.may_build {
            return;
        }
        let count =
            |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
        let editor = &mut self.editor;
        let redos = count(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z)
            + count(Modifiers::COMMAND, Key::Y);
        (0..redos).for_each(|_| editor.send(Command::Redo));
        (0..count(Modifiers::COMMAND, Key::Z)).for_each(|_| editor.send(Command::Undo));
        let mut settings = editor.settings();
        let rise =
            count(Modifiers::NONE, Key::PageUp) as i8 - count(Modifiers::NONE, Key::PageDown) as i8;
        settings.depth =
            (settings.depth + rise).clamp(*limits::DEPTH.start(), *limits::DEPTH.end());
        (0..count(Modifiers::NONE, Key::B)).for_each(|_| Self::toggle_double(&mut settings));
        editor.configure(settings);
        // Several can come in one frame, and their order matters.
        ui.input_mut(|input| input.events.retain(|event| !self.key(event)));
    }

    /// Says whether the event was used.
    fn key(&mut self, event: &egui::Event) -> bool {
        let editor = &mut self.editor;
        match *event {
            egui::Event::Copy => editor.handle(Event::Copy),
            egui::Event::Cut => editor.handle(Event::Copy) && editor.handle(Event::Delete),
            egui::Event::Paste(_) => editor.handle(Event::Paste),
            egui::Event::Key { key, pressed: true, modifiers, .. } if !modifiers.command => {
                match key {
                    Key::Escape => editor.handle(Event::Cancel),
                    Key::Delete | Key::Backspace => editor.handle(Event::Delete),
                    Key::R => editor.handle(Event::Turn(if modifiers.shift { -1 } else { 1 })),
                    _ => TOOLS
                        .iter()
                        .find(|tool| tool.2 == key)
                        .map(|tool| editor.choose(tool.0))
                        .is_some(),
                }
            }
            _ => false,
        }
    }

    /// Gives the editor this frame's clicks where they were made, and then the pointer's last place.
    pub(crate) fn point(&mut self, ui: &Ui, map: &Response, view: View) {
        let (events, latest, is_shifted) = ui.input(|input| {
            (input.events.clone(), input.pointer.latest_pos(), input.modifiers.shift)
        });
        let is_on_map = |pixel: Pos2| {
            map.rect.contains(pixel) && ui.layer_id_at(pixel).is_none_or(|it| it == map.layer_id)
        };
        let pointer = |pixel: Pos2| {
            let at = view.point(pixel.into());
            Pointer { at, reach: REACH * at.metres_per_unit() / view.world_pixels(), is_shifted }
        };
        for event in events {
            let egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } =
                event
            else {
                continue;
            };
            if if pressed { is_on_map(pos) } else { self.is_pressed } {
                self.is_pressed = pressed;
                self.editor.point(Some(pointer(pos)));
                self.editor.handle(if pressed { Event::Press } else { Event::Release });
            }
        }
        if map.secondary_clicked() {
            self.editor.handle(Event::Cancel);
        }
        self.pointer = latest.filter(|&pixel| self.is_pressed || is_on_map(pixel));
        self.editor.point(self.pointer.map(pointer));
        if self.has_tool() && self.pointer.is_some() {
            ui.set_cursor_icon(CursorIcon::Crosshair);
        }
    }
}
