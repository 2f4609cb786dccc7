//! Names on the map: where each could go, and which are written.
//!
//! `candidates` are found once for each tile. For each view, `choosing` ranks them and keeps those
//! that still have room in `space`.

mod candidates;
mod choosing;
mod space;

use std::sync::Arc;

pub(crate) use candidates::propose;
pub use choosing::Labeller;

use crate::{Color, Mercator, Zooms};

/// The bits of a rank below its block's class.
const CLASS_SHIFT: u32 = 48;

/// A name that may be written on the map.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// One line, or several split by `\n`, each to be centred.
    pub text: Arc<str>,
    /// The middle of the text.
    pub position: Mercator,
    /// Radians clockwise on the screen, about the middle. Text is never upside down.
    pub angle: f32,
    /// Lower ranks are placed first.
    pub(crate) rank: u64,
    /// The font's size in pixels.
    pub size: f32,
    /// The colour of the letters.
    pub color: Color,
    /// The colour around the letters.
    pub halo_color: Color,
    /// How far the halo reaches, in pixels.
    pub halo_pixels: f32,
    /// When it may show.
    pub(crate) zooms: Zooms,
    /// The straight length of line that it may lie along, in Mercator units. Infinite at a point.
    room: f32,
    padding_pixels: f32,
    /// A hash of the name, whatever its case and line breaks.
    name: u64,
}

/// A label that has won its place.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedLabel {
    /// What to write, and how.
    pub label: Label,
    /// The pixel of the middle of the text.
    pub center: [f32; 2],
}
