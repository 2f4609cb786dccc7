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

use super::keyboard;

#[derive(Default)]
pub(super) struct Input {
    queue: VecDeque<Event>,
    modifiers: Modifiers,
    /// Whether a text field has the keys.
    is_typing: bool,
    is_composing: bool,
    /// The keys that are down. One may be let go with other modifiers, and so as another sign.
    held: Vec<(Scancode, Key)>,
    /// SDL shows a cursor only while it is kept.
    cursor: Option<(CursorIcon, Cursor)>,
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
            Sdl::KeyDown { keycode, scancode: Some(place), keymod, repeat, .. }
            | Sdl::KeyUp { keycode, scancode: Some(place), keymod, repeat, .. } => {
                return self.add_key((keycode, place, keymod), (pressed, repeat), window);
            }
            Sdl::TextEditing { ref text, start, length, .. }
                if self.is_composing || !text.is_empty() =>
            {
                self.is_composing = !text.is_empty();
                let start = usize::try_from(start).ok();
                let active_range_chars = start.map(|start| start..start + length.max(0) as usize);
                Event::Ime(ImeEvent::Preedit { text: text.clone(), active_range_chars })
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

    fn add_key(
        &mut self,
        (code, place, held): (Option<Keycode>, Scancode, Mod),
        (pressed, repeat): (bool, bool),
        window: &Window,
    ) {
        let all = keyboard::modifiers(held);
        if std::mem::replace(&mut self.modifiers, all) != all {
            self.queue.push_back(Event::ModifiersChanged(all));
        }
        let earlier = self.held.extract_if(.., |(own, _)| *own == place).last();
        let key = match pressed {
            // The input method has the keys, and Enter, Esc and the arrows are its own.
            true if self.is_composing => None,
            true => keyboard::key(code, place, held),
            false => earlier.map(|(_, key)| (key, all)),
        };
        if let Some((key, modifiers)) = key {
            self.held.extend(pressed.then_some((place, key)));
            self.queue.extend(match (key, pressed && modifiers.command) {
                // One press of these does one thing, however long it is held.
                (Key::Escape | Key::F11, _) if repeat => None,
                (Key::C, true) => Some(Event::Copy),
                (Key::X, true) => Some(Event::Cut),
                (Key::V, true) => Some(Event::Paste(
                    window.subsystem().clipboard().clipboard_text().unwrap_or_default(),
                )),
                _ => Some(Event::Key { key, physical_key: None, pressed, repeat, modifiers }),
            });
        }
        // SDL gives no text until it is asked to, so what is typed before a field's first frame
        // is made out from the keys.
        if pressed && !self.is_typing && !all.command && !all.alt {
            self.queue.extend(keyboard::letter(place, held).map(|it| Event::Text(it.into())));
        }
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

    /// `is_typing` is whether a text field has the keys.
    pub(super) fn obey(
        &mut self,
        (output, is_typing): (&PlatformOutput, bool),
        window: &Window,
        scale: f32,
    ) {
        let (video, keyboard) = (window.subsystem(), window.subsystem().text_input());
        for command in &output.commands {
            if let OutputCommand::CopyText(text) = command {
                let _ = video.clipboard().set_clipboard_text(&text.replace('\0', ""));
            }
        }
        // An input method takes the letters while text is asked for, so only a field asks.
        let is_interrupted = output.ime.is_some_and(|field| field.should_interrupt_composition);
        if self.is_typing && (!is_typing || is_interrupted && self.is_composing) {
            keyboard.stop(window);
            (self.is_typing, self.is_composing) = (false, false);
        }
        if is_typing && !std::mem::replace(&mut self.is_typing, true) {
            keyboard.start(window);
        }
        if let Some(field) = output.ime.map(|field| field.cursor_rect / scale) {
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
