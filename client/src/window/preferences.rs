//! Putting the player's settings into effect: their keys, the scale, and word of a bad file.

use egui::{Context, Event, Key, Modifiers, Vec2};

use crate::settings::{Change, Chord, SettingsFile};

pub(super) struct Preferences {
    pub(super) file: SettingsFile,
    /// Each key that is down, with the one that it was taken for.
    held: Vec<(Key, Key)>,
    /// The faults that the player has been told of.
    told: Vec<String>,
}

impl Preferences {
    pub(super) fn new(file: SettingsFile, context: &Context) -> Self {
        context.options_mut(|options| options.zoom_with_keyboard = false);
        Self { file, held: Vec::new(), told: Vec::new() }
    }

    /// Turns the player's keys into the default ones.
    pub(super) fn translate(&mut self, events: &mut Vec<Event>, is_typing: bool) {
        events.retain_mut(|event| {
            let Event::Key { key, pressed, modifiers, .. } = event else { return true };
            let earlier = self.held.extract_if(.., |(own, _)| own == key).last();
            if !*pressed {
                *key = earlier.map_or(*key, |(_, meant)| meant);
                return true;
            }
            let chord = Chord::of(*key, *modifiers);
            let Some(meant) = self.file.settings.keys.meaning(chord, is_typing) else {
                return false;
            };
            self.held.push((*key, meant.key));
            if meant != chord {
                (*key, *modifiers) = (meant.key, meant.modifiers());
            }
            true
        });
    }

    /// Sets the scale, as far as the window has room for something of size `least`.
    pub(super) fn apply(&mut self, context: &Context, least: Vec2) {
        let presses = |key| {
            context.input_mut(|input| input.count_and_consume_key(Modifiers::COMMAND, key)) as i32
        };
        let steps = presses(Key::Plus) + presses(Key::Equals) - presses(Key::Minus);
        if presses(Key::Num0) > 0 {
            self.file.change(Change::Scale(1.0));
        } else if steps != 0 {
            self.file.change(Change::Scale(self.file.settings.scale_after(steps)));
        }
        let window = (context.content_rect().size() * context.zoom_factor()).round();
        let room = ((window / least).min_elem() * 10.0).floor() / 10.0;
        context.set_zoom_factor((self.file.settings.scale as f32).min(room.max(1.0)));
        self.file.settings.put_in_force();
    }

    /// What has gone wrong with the file since this was last asked.
    pub(super) fn news(&mut self) -> Vec<String> {
        let told = std::mem::replace(&mut self.told, self.file.faults.clone());
        self.told.iter().filter(|fault| !told.contains(fault)).cloned().collect()
    }
}
