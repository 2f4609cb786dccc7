//! Passengers, on platforms and in trains.

use egui::{Color32, Pos2, Vec2};

use super::palette::rgb;
use super::platforms::SAFETY_LINE;
use super::station_plan::{EDGE, PlatformPlan};
use super::stroke::{Pen, Stroke};

/// The radius of a person from above, in metres, and the least in pixels.
const RADIUS: f32 = 0.29;
const LEAST_RADIUS: f32 = 1.0;
/// Pixels for a metre, from which people have heads.
const HEADS_FROM: f32 = 14.0;
/// People for a square metre of a platform that looks full.
const DENSEST: f32 = 2.0;
pub(super) const COATS: [Color32; 6] =
    [rgb(0x22304a), rgb(0x8c2f39), rgb(0x2b2d33), rgb(0x1f5c8a), rgb(0x35604a), rgb(0x6a4a8c)];
const HAIR: [Color32; 3] = [rgb(0xc9a071), rgb(0x8a5a36), rgb(0xe6d3a8)];

/// Four numbers from 0 to 1 that look random, and are always the same for one seed.
pub(super) fn scatter(seed: u64) -> [f32; 4] {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = mix(mix(mix(seed + 1)));
    [0, 16, 32, 48].map(|shift| f32::from((bits >> shift) as u16) / 65_536.0)
}

/// One person, who is told from the others by `seed`.
pub(super) fn person(strokes: &mut Vec<Stroke>, at: Pos2, metre: f32, seed: u64) {
    let [coat, hair, turn, _] = scatter(!seed >> 1);
    let coat = COATS[(coat * COATS.len() as f32) as usize];
    if metre < HEADS_FROM {
        return strokes.push(Stroke::new([at; 2], (RADIUS * metre).max(LEAST_RADIUS), coat));
    }
    let shoulder = Vec2::angled(turn * std::f32::consts::PI) * 0.4 * RADIUS * metre;
    strokes.push(Stroke::new([at - shoulder, at + shoulder], 0.78 * RADIUS * metre, coat));
    strokes.push(Stroke::new([at; 2], 0.4 * RADIUS * metre, HAIR[(hair * 3.0) as usize]));
}

/// One figure for each person, until the platform is full. They gather towards its middle, and
/// each keeps their place as others come. `to_view` takes a point of the plan to the screen.
pub(super) fn crowd(
    pen: &mut Pen,
    (platform, seed): (&PlatformPlan, u64),
    people: u64,
    to_view: impl Fn(Pos2) -> Pos2,
) {
    let (projection, back) = (pen.projection, platform.width - RADIUS - 0.1);
    let front = (SAFETY_LINE + 0.4).min(back / 2.0);
    let most = (DENSEST * platform.length * (back - front)) as u64;
    let strokes = pen.at_depth(platform.depth);
    for seed in (0..people.min(most)).map(|person| seed << 24 | person) {
        let [first, second, across, _] = scatter(seed);
        let axes = platform.at(0.02 + 0.96 * egui::lerp(first..=second, 0.3));
        let at = to_view(axes.at(0.0, EDGE + egui::lerp(front..=back, across)));
        if projection.shows(at, projection.metre) {
            person(strokes, at, projection.metre, seed);
        }
    }
}
