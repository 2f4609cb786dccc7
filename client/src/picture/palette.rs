//! The railway's colours, on light ground and on dark.

use egui::Color32;

const fn rgb(hex: u32) -> Color32 {
    let [_, red, green, blue] = hex.to_be_bytes();
    Color32::from_rgb(red, green, blue)
}

pub(super) const DANGER: Color32 = rgb(0xff3b30);
pub(super) const CAUTION: Color32 = rgb(0xffc400);
pub(super) const CLEAR: Color32 = rgb(0x22dd66);
pub(super) const SELECTION: Color32 = rgb(0x38bdf8);
pub(super) const OUTLINE: Color32 = rgb(0x10151d);
/// A train that is working no line.
pub(super) const EMPTY: Color32 = rgb(0x9aa3b0);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Palette {
    pub(super) casing: Color32,
    /// Track that no line uses.
    pub(super) bare: Color32,
    /// What is not on the selected route.
    pub(super) faded: Color32,
    pub(super) platform: Color32,
    /// What an import added to its map.
    pub(super) inferred: Color32,
    pub(super) ballast: Color32,
    pub(super) sleeper: Color32,
    pub(super) rail: Color32,
    pub(super) grid: Color32,
    pub(super) text: Color32,
    pub(super) halo: Color32,
}

impl Palette {
    pub(super) fn on(dark_ground: bool) -> Self {
        let ink = |light, dark| rgb(if dark_ground { dark } else { light });
        Self {
            casing: ink(0xffffff, 0x0e131b),
            bare: ink(0xa3a9b2, 0x566273),
            faded: ink(0xc3c7cd, 0x35404f),
            platform: ink(0xb9bec7, 0x46536a),
            inferred: ink(0xd400c8, 0xff6ef3),
            ballast: ink(0xd9d4ca, 0x2b323d),
            sleeper: ink(0xa89c8a, 0x4d535c),
            rail: ink(0x454b55, 0xb9c2cf),
            grid: ink(0xe5e2da, 0x212c3b),
            text: ink(0x161c26, 0xf1f4f9),
            halo: ink(0xffffff, 0x131a25),
        }
    }
}
