//! The railway's colours, on light ground and on dark.

use egui::Color32;

pub(super) const fn rgb(hex: u32) -> Color32 {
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
/// The ground of a platform's number.
pub(super) const SIGN: Color32 = rgb(0x17407e);

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Palette {
    pub(super) casing: Color32,
    /// Track that no line uses.
    pub(super) bare: Color32,
    /// What is not on the selected route.
    pub(super) faded: Color32,
    /// A platform from afar.
    pub(super) platform: Color32,
    /// A platform close up.
    pub(super) paving: Color32,
    /// The edge of a platform, a bridge or a tunnel.
    pub(super) wall: Color32,
    /// A bridge's deck.
    pub(super) concrete: Color32,
    pub(super) tunnel_floor: Color32,
    /// It is translucent.
    pub(super) shadow: Color32,
    pub(super) station_roof: Color32,
    pub(super) shed_roof: Color32,
    pub(super) glass: Color32,
    /// What an import added to its map.
    pub(super) inferred: Color32,
    /// The ground beside track.
    pub(super) bed: Color32,
    pub(super) ballast: Color32,
    pub(super) sleeper: Color32,
    pub(super) rail: Color32,
    pub(super) grid: Color32,
    pub(super) text: Color32,
    /// The name of what is not on the selected route.
    pub(super) faded_text: Color32,
    pub(super) halo: Color32,
}

impl Palette {
    pub(super) fn on(dark_ground: bool) -> Self {
        let ink = |light, dark| rgb(if dark_ground { dark } else { light });
        Self {
            casing: ink(0xffffff, 0x0e131b),
            bare: ink(0x3d4759, 0xc0cbdc),
            faded: ink(0xb4b9c1, 0x465265),
            platform: ink(0xaeb5c1, 0x56647c),
            paving: ink(0xd3d5d9, 0xa2aab8),
            wall: ink(0x565e6b, 0x9aa6b8),
            concrete: ink(0xeceae5, 0x4b5463),
            tunnel_floor: ink(0xb4b6bb, 0x12161d),
            shadow: Color32::from_black_alpha(if dark_ground { 110 } else { 62 }),
            station_roof: ink(0xc4694a, 0xa85a42),
            shed_roof: ink(0x7f8da0, 0x66758a),
            glass: ink(0xc6e4f5, 0xf3dc9a),
            inferred: ink(0xd400c8, 0xff6ef3),
            bed: ink(0xdad4c8, 0x262c36),
            ballast: ink(0xc9c1b3, 0x323945),
            sleeper: ink(0x9f927e, 0x555b65),
            rail: ink(0x454b55, 0xb9c2cf),
            grid: ink(0xe5e2da, 0x212c3b),
            text: ink(0x161c26, 0xf1f4f9),
            faded_text: ink(0x566070, 0xa3aebf),
            halo: ink(0xffffff, 0x131a25),
        }
    }
}

/// A colour in more light, or with a share below zero in less.
pub(super) fn lit(colour: Color32, share: f32) -> Color32 {
    colour.lerp_to_gamma(if share < 0.0 { Color32::BLACK } else { Color32::WHITE }, share.abs())
}
