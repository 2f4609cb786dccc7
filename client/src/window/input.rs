//! SDL's events as `egui`'s, and `egui`'s wishes as calls to SDL.

use std::collections::VecDeque;

use egui::{
    CursorIcon, Event, ImeEvent, Key, Modifiers, OutputCommand, PlatformOutput, PointerButton,
    pos2, vec2,
};
use sdl3::event::{Event as Sdl, WindowEvent};
use sdl3::keyboard::{Keycode, Mod, Scancode};
use sdl3::mouse::{Cursor, MouseButton, SystemCursor};
use sdl3::video::Window;

#[derive(Default)]
pub(super) struct Input {
    queue: VecDeque<Event>,
    modifiers: Modifiers,
    /// Whether a text field has the keys.
    is_typing: bool,
    is_composing: bool,
    /// SDL shows a cursor only while it is kept.
    cursor: Option<(CursorIcon, Cursor)>,
}

fn modifiers(held: Mod) -> Modifiers {
    let ctrl = held.intersects(Mod::LCTRLMOD | Mod::RCTRLMOD);
    let mac_cmd = cfg!(target_os = "macos") && held.intersects(Mod::LGUIMOD | Mod::RGUIMOD);
    Modifiers {
        alt: held.intersects(Mod::LALTMOD | Mod::RALTMOD),
        shift: held.intersects(Mod::LSHIFTMOD | Mod::RSHIFTMOD),
        command: if cfg!(target_os = "macos") { mac_cmd } else { ctrl },
        ctrl,
        mac_cmd,
    }
}

/// A key by what is printed on it, or where that is no Latin letter by where it lies.
fn key(code: Option<Keycode>, place: Option<Scancode>) -> Option<Key> {
    let named = |name: &str| Key::from_name(name.trim_start_matches("Keypad "));
    code.and_then(|code| named(&code.name())).or_else(|| named(place?.name()))
}

impl Input {
    /// `scale` turns the window's coordinates into logical pixels.
    pub(super) fn add(&mut self, event: &Sdl, window: &Window, scale: f32) {
        let pressed = matches!(event, Sdl::KeyDown { .. } | Sdl::MouseButtonDown { .. });
        let event = match *event {
            Sdl::MouseMotion { x, y, .. } => Event::PointerMoved(pos2(x, y) * scale),
            Sdl::MouseButtonDown { mouse_btn, x, y, .. }
            | Sdl::MouseButtonUp { mouse_btn, x, y, .. } => {
                let button = match mouse_btn {
                    MouseButton::Left => PointerButton::Primary,
                    MouseButton::Right => PointerButton::Secondary,
                    MouseButton::Middle => PointerButton::Middle,
                    _ => return,
                };
                Event::PointerButton {
                    pos: pos2(x, y) * scale,
                    button,
                    pressed,
                    modifiers: self.modifiers,
                }
            }
            Sdl::MouseWheel { x, y, .. } => Event::MouseWheel {
                unit: egui::MouseWheelUnit::Line,
                delta: vec2(-x, y),
                phase: egui::TouchPhase::Move,
                modifiers: self.modifiers,
            },
            Sdl::PinchUpdate { scale, .. } if scale > 0.0 => Event::Zoom(scale),
            Sdl::KeyDown { keycode, scancode, keymod, repeat, .. }
            | Sdl::KeyUp { keycode, scancode, keymod, repeat, .. } => {
                let modifiers = modifiers(keymod);
                if std::mem::replace(&mut self.modifiers, modifiers) != modifiers {
                    self.queue.push_back(Event::ModifiersChanged(modifiers));
                }
                let Some(key) = key(keycode, scancode) else { return };
                match (key, pressed && modifiers.command) {
                    (Key::C, true) => Event::Copy,
                    (Key::X, true) => Event::Cut,
                    (Key::V, true) => Event::Paste(
                        window.subsystem().clipboard().clipboard_text().unwrap_or_default(),
                    ),
                    _ => Event::Key { key, physical_key: None, pressed, repeat, modifiers },
                }
            }
            Sdl::TextEditing { ref text, .. } if self.is_composing || !text.is_empty() => {
                self.is_composing = !text.is_empty();
                Event::Ime(ImeEvent::Preedit { text: text.clone(), active_range_chars: None })
            }
            Sdl::TextInput { ref text, .. } => match std::mem::take(&mut self.is_composing) {
                true => Event::Ime(ImeEvent::Commit(text.clone())),
                false => Event::Text(text.clone()),
            },
            Sdl::Window { win_event: WindowEvent::MouseLeave, .. } => Event::PointerGone,
            Sdl::Window { win_event: WindowEvent::FocusLost, .. } => Event::WindowFocused(false),
            _ => return,
        };
        self.queue.push_back(event);
    }

    /// The events for one frame. `egui` sees only where a frame's events end up, so a button gets
    /// a frame to itself, and so does a key that may move the focus. Else a whole drag made during
    /// one slow frame would be lost, and so would what is typed just after a field was asked for.
    pub(super) fn take(&mut self) -> Vec<Event> {
        let is_alone = |event: &Event, is_typing: bool| match event {
            Event::PointerButton { .. } => true,
            Event::Key { key, pressed: true, repeat: false, .. } => {
                !is_typing || matches!(key, Key::Enter | Key::Tab | Key::Escape)
            }
            _ => false,
        };
        let count = match self.queue.front() {
            None => 0,
            Some(Event::PointerButton { .. }) => 1,
            Some(first) => {
                let is_typing = self.is_typing && !is_alone(first, true);
                1 + self.queue.iter().skip(1).take_while(|it| !is_alone(it, is_typing)).count()
            }
        };
        self.queue.drain(..count).collect()
    }

    pub(super) fn has_more(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(super) fn obey(&mut self, output: &PlatformOutput, window: &Window, scale: f32) {
        let (video, keyboard) = (window.subsystem(), window.subsystem().text_input());
        for command in &output.commands {
            if let OutputCommand::CopyText(text) = command {
                let _ = video.clipboard().set_clipboard_text(&text.replace('\0', ""));
            }
        }
        // SDL drops text unless it has been asked for already, so it is asked for all the time.
        if !keyboard.is_active(window) {
            keyboard.start(window);
        }
        self.is_typing = output.ime.is_some();
        if let Some(field) = output.ime.map(|field| field.rect / scale) {
            let (width, height) = (field.width() as u32, field.height() as u32);
            let rect =
                sdl3::rect::Rect::new(field.left() as i32, field.top() as i32, width, height);
            keyboard.set_rect(window, rect, 0);
        }
        if self.cursor.as_ref().is_none_or(|(icon, _)| *icon != output.cursor_icon) {
            let shape = match output.cursor_icon {
                CursorIcon::PointingHand => SystemCursor::Hand,
                CursorIcon::Text => SystemCursor::IBeam,
                CursorIcon::Grabbing => SystemCursor::SizeAll,
                CursorIcon::Crosshair => SystemCursor::Crosshair,
                CursorIcon::ResizeVertical | CursorIcon::ResizeNorth | CursorIcon::ResizeSouth => {
                    SystemCursor::SizeNS
                }
                _ => SystemCursor::Arrow,
            };
            self.cursor = Cursor::from_system(shape)
                .ok()
                .inspect(Cursor::set)
                .map(|it| (output.cursor_icon, it));
        }
    }
}
