//! A platform to scale: its paving, its edge and its furniture.

use std::ops::Range;

use egui::Color32;

use super::axes::{about, spaced};
use super::layers::storey;
use super::palette::{CAUTION, lit};
use super::sheet::Drawing;
use super::station_plan::{EDGE, PlatformPlan};
use super::stroke::Stroke;

/// Pixels for a metre, from which each can be made out.
const MARKINGS_FROM: f32 = 2.4;
const FURNITURE_FROM: f32 = 4.5;
/// Metres from the edge to the line that people wait behind.
pub(super) const SAFETY_LINE: f32 = 0.8;
/// A platform has seats if it is this many metres wide.
const SEATED: f32 = 4.0;

impl PlatformPlan {
    /// A strip from end to end, between two distances from the edge. It reaches `lap` pixels
    /// further, so that no seam shows between its parts.
    fn strip(&self, y: Range<f32>, lap: f32, colour: Color32) -> impl Iterator<Item = Stroke> {
        self.joints.array_windows().map(move |joints: &[_; 2]| {
            let [from, to] = joints.map(|it| it.at(0.0, EDGE + y.start.midpoint(y.end)));
            let half = (y.end - y.start) / 2.0 / joints[0].pixel();
            let lap = (to - from).normalized() * lap;
            Stroke { round: 0.0, ..Stroke::new([from - lap, to + lap], half, colour) }
        })
    }
}

pub(super) fn draw(drawing: &mut Drawing<'_>, platform: &PlatformPlan) {
    let (projection, palette, width) =
        (drawing.projection, drawing.subject.palette, platform.width);
    let (metre, layers) = (projection.metre, &mut drawing.depths[storey(platform.depth)]);
    let (kerb, lap) = (0.8 + 0.08 * metre, 0.6 + 0.06 * metre);
    layers.kerbs.extend(platform.strip(0.0..width + kerb / metre, lap + kerb, palette.wall));
    for paving in platform.strip(0.0..width, lap, palette.paving) {
        drawing.cover.add(paving.ends, paving.ground);
        layers.platforms.push(paving);
        if platform.is_inferred {
            let (ground, colour) = (0.15 * paving.ground + 0.3, palette.inferred);
            layers.markings.extend(projection.dashes(Stroke { ground, colour, ..paving }));
        }
    }
    if metre >= FURNITURE_FROM {
        let at = |metres: f32| platform.at(metres / platform.length).moved(0.0, EDGE);
        let colour = lit(palette.paving, -0.05);
        let joint = |x| at(x).rect(about(0.0, 0.02), 0.0..width, colour);
        layers.markings.extend(spaced(0.0..platform.length, 2.0).map(joint));
        for axes in spaced(0.0..platform.length, 16.0).map(at).filter(|_| width >= SEATED) {
            let y = about(width - 0.5, 0.25);
            layers.roofs.extend([
                axes.shadow(0.5).rect(about(0.0, 1.1), y.clone(), palette.shadow),
                axes.rounded(about(0.0, 1.1), y, 0.08, lit(palette.station_roof, -0.2)),
            ]);
        }
    }
    if metre >= MARKINGS_FROM {
        layers.markings.extend(platform.strip(0.0..0.45, lap, lit(palette.paving, 0.8)));
        if width > 3.0 * SAFETY_LINE {
            layers.markings.extend(platform.strip(about(SAFETY_LINE, 0.09), lap, CAUTION));
        }
    }
}
