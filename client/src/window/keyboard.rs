//! SDL's keys as `egui`'s, on any layout.

use egui::{Key, Modifiers};
use sdl3::keyboard::{Keycode, Mod, Scancode};
use sdl3::sys::keycode::SDL_Keymod;

/// The signs that do something. Layouts put them behind Shift, or on the keys of digits.
const SIGNS: [(char, Key); 4] =
    [('/', Key::Slash), ('+', Key::Plus), ('-', Key::Minus), ('=', Key::Equals)];

pub(super) fn modifiers(held: Mod) -> Modifiers {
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

/// What a key types on the present layout, if that is in ASCII.
pub(super) fn letter(place: Scancode, held: Mod) -> Option<char> {
    let typed = |held: Mod| {
        let code = Keycode::from_scancode(place, SDL_Keymod(held.bits()), false)?;
        char::from_u32(code.to_ll().0).filter(|letter| (' '..='~').contains(letter))
    };
    // `Keycode` has no capitals.
    let small = || typed(held - (Mod::LSHIFTMOD | Mod::RSHIFTMOD | Mod::CAPSMOD));
    typed(held).or_else(|| Some(small().filter(char::is_ascii_lowercase)?.to_ascii_uppercase()))
}

/// A key by the sign that it types, or by what is printed on it, or else by where it lies. SDL
/// already gives digits for a French top row, and a US keyboard's letters for other scripts.
pub(super) fn key(code: Option<Keycode>, place: Scancode, held: Mod) -> Option<(Key, Modifiers)> {
    let (typed, modifiers) = (letter(place, held), modifiers(held));
    if let Some((_, sign)) = SIGNS.into_iter().find(|(sign, _)| Some(*sign) == typed) {
        return Some((sign, Modifiers { shift: false, ..modifiers }));
    }
    let named = |name: &str| Key::from_name(name.trim_start_matches("Keypad "));
    let key = code.and_then(|code| named(&code.name())).or_else(|| named(place.name()))?;
    Some((key, modifiers))
}
