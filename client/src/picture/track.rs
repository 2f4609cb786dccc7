//! Track: a line from afar, and rails on sleepers close up.

use std::collections::BTreeSet;

use basemap::{Mercator, View};
use egui::{Color32, Pos2};

use super::axes::{Axes, about, spaced};
use super::layers::{MOST_STRIPES, storey};
use super::palette::DANGER;
use super::sheet::{CLOSE_FROM, Drawing};
use super::stroke::{Projection, Stroke, by_zoom};
use super::structures;
use crate::railway::{Bounds, Track};

/// Track within this many pixels is drawn as one stroke.
const GRAIN: f64 = 3.0;
/// From here, tunnels and bridges differ from track on the ground.
pub(super) const LEVELS_FROM: f64 = 14.0;
const PLATFORMS_FROM: f64 = 14.5;
pub(super) const RAILS_FROM: f64 = 17.0;
/// Sleepers are drawn once they are this many pixels apart.
const CLOSEST_SLEEPERS: f32 = 2.6;

/// Half-widths in metres.
pub(super) const FORMATION: f32 = 1.3;
pub(super) const PLATFORM: f32 = 4.6;
const BALLAST: f32 = 1.5;
const HALF_GAUGE: f32 = 0.75;
const SLEEPER_SPACING: f32 = 0.65;

/// Half the width of a line in pixels, besides its width on the ground.
pub(super) fn boldness(zoom: f64) -> f32 {
    by_zoom(zoom, &[(3.0, 1.0), (9.0, 1.4), (12.0, 1.8), (14.0, 1.5), (16.0, 0.45), (18.0, 0.5)])
}

impl Drawing<'_> {
    /// The colours across a piece, from its left.
    fn stripes(&self, track: &Track) -> Vec<Color32> {
        let mut colours = Vec::new();
        for &route in
            track.routes.iter().filter(|&&it| self.subject.route.is_none_or(|only| only == it))
        {
            let colour = self.railway.routes[route as usize].colour;
            if colours.len() < MOST_STRIPES && !colours.contains(&colour) {
                colours.push(colour);
            }
        }
        // The two tracks of a line run opposite ways, and must agree on which side is which.
        if colours.len() > 1
            && let Some(bounds) = self.railway.routes[track.routes[0] as usize].bounds
        {
            let ([width, height], [start, .., end]) = (bounds.size(), track.curve.0);
            if if width > height { end.x < start.x } else { end.y < start.y } {
                colours.reverse();
            }
        }
        colours
    }

    /// The colour of track with no stripes, and its half-width in units of boldness.
    fn plain(&self, track: &Track) -> (Color32, f32) {
        let (palette, zoom) = (self.subject.palette, self.projection.view.zoom);
        // From afar, an import's yards and sidings would drown its lines.
        let strength = match (track.routes.is_empty(), track.is_imported) {
            (false, _) => 0.0,
            (true, true) => by_zoom(zoom, &[(12.0, 0.15), (15.0, 0.6)]),
            (true, false) => 1.0,
        };
        let bolder = if track.is_imported { 0.0 } else { 0.45 * strength };
        (palette.faded.lerp_to_gamma(palette.bare, strength), 0.55 + bolder)
    }

    fn line(&mut self, track: &Track, stripes: &[Color32], ends: [Pos2; 2]) {
        let projection @ Projection { metre, view: View { zoom, .. }, .. } = self.projection;
        let (palette, level) = (self.subject.palette, storey(track.depth));
        let (has_rails, shows_level) = (zoom >= RAILS_FROM, zoom >= LEVELS_FROM);
        let is_tunnel = shows_level && track.depth < 0;
        let ground = metre * if has_rails { BALLAST + 0.2 } else { FORMATION };
        let (count, (plain, plain_bold)) = (stripes.len().max(1) as f32, self.plain(track));
        let bold = if stripes.is_empty() { plain_bold } else { 0.55 + 0.45 * count };
        // A round end on one level would lie across the rails on the next.
        let round = if has_rails { 0.08 } else { 1.0 };
        let whole = Stroke { bold, round, ..Stroke::new(ends, ground, palette.casing) };
        let is_wide = track.is_platform() && (PLATFORMS_FROM..CLOSE_FROM).contains(&zoom);
        let is_faded = stripes.is_empty() && !track.routes.is_empty();
        if !is_faded {
            self.cover
                .add(ends, if is_wide { PLATFORM * metre } else { ground } + bold * boldness(zoom));
        }
        if is_wide {
            let (ground, colour) = (PLATFORM * metre, palette.platform);
            let platform = Stroke { ground, round: 0.12, colour, bold: 3.0, ..whole };
            let platforms = &mut self.depths[level].platforms;
            platforms.push(platform);
            if track.has_inferred_platform {
                let colour = colour.lerp_to_gamma(palette.inferred, 0.6);
                platforms.extend(projection.dashes(Stroke { colour, ..platform }));
            }
        }
        if track.is_inferred {
            // The edging is as wide on the screen at every zoom.
            let (bold, colour) = (bold + 0.55 + 2.0 / boldness(zoom), palette.inferred);
            self.depths[level].edgings.extend(projection.dashes(Stroke { bold, colour, ..whole }));
        }
        let stands_out = !stripes.is_empty() || !(is_faded || track.is_imported);
        if track.is_closed || (!has_rails && stands_out) {
            let (colour, rim) =
                if track.is_closed { (DANGER, 1.6) } else { (palette.casing, 0.55) };
            // The end of a casing on one level would show as a gap in the track on the next.
            let (level, round) = match shows_level {
                true => (level, if track.is_closed { whole.round } else { 0.02 }),
                false => (0, whole.round),
            };
            self.depths[level].casings.push(Stroke { bold: bold + rim, colour, round, ..whole });
        }
        if shows_level {
            structures::beneath(self, track.depth, whole);
        }
        let layers = &mut self.depths[level];
        if stripes.is_empty() && is_tunnel && !is_faded && !has_rails {
            let colour = plain.lerp_to_gamma(palette.casing, 0.55);
            layers.bare.push(Stroke { colour, ..whole });
            layers.dashes.extend(projection.dashes(Stroke { colour: plain, ..whole }));
        } else if stripes.is_empty() {
            layers.bare.push(Stroke { colour: plain, ..whole });
        }
        let paleness = if is_tunnel && zoom < CLOSE_FROM { 0.35 } else { 0.0 };
        for (place, &colour) in stripes.iter().enumerate() {
            let aside = 2.0 * place as f32 + 1.0 - count;
            let colour = colour.lerp_to_gamma(palette.casing, paleness);
            let stripe =
                Stroke { ground: ground / count, bold: bold / count, aside, colour, ..whole };
            layers.coloured[stripes.len() - 1].push(stripe);
        }
        if has_rails {
            self.rails(level, ends);
        }
    }

    fn rails(&mut self, level: usize, ends @ [from, to]: [Pos2; 2]) {
        let (palette, metre) = (self.subject.palette, self.projection.metre);
        let (axes, length) = (Axes::new(from, to - from, metre), from.distance(to) / metre);
        let layers = &mut self.depths[level];
        let ballast = Stroke::new(ends, BALLAST * metre, palette.ballast);
        layers.ballast.push(Stroke { round: 0.3, ..ballast });
        // Rails that are thinner than a pixel would be too bold in their own colour.
        let steel = palette.ballast.lerp_to_gamma(palette.rail, (metre / 6.0).min(1.0));
        for side in [-HALF_GAUGE, HALF_GAUGE] {
            let ends = [-0.3 * BALLAST, length + 0.3 * BALLAST].map(|x| axes.at(x, side));
            layers.rails.push(Stroke { bold: 0.6, ..Stroke::new(ends, 0.04 * metre, steel) });
        }
        if SLEEPER_SPACING * metre >= CLOSEST_SLEEPERS {
            let sleeper = |x| axes.rect(about(x, 0.12), about(0.0, 1.2), palette.sleeper);
            layers.sleepers.extend(spaced(0.0..length, SLEEPER_SPACING).map(sleeper));
        }
    }
}

/// Returns the stations whose platforms it met, by their places in the railway.
pub(super) fn draw(drawing: &mut Drawing<'_>) -> BTreeSet<u32> {
    let (projection, railway, mut stations) =
        (drawing.projection, drawing.railway, BTreeSet::new());
    railway.tracks.index.visit(projection.region, GRAIN * projection.pixel, &mut |entry| {
        let track = &railway.tracks[entry.item as usize];
        if drawing.subject.hidden.contains(&track.key.into()) {
            return;
        }
        let stripes = drawing.stripes(track);
        if entry.bounds == track.curve.bounds() {
            structures::along(drawing, track);
            let station = track.station.filter(|_| projection.view.zoom >= CLOSE_FROM);
            stations.extend(station.and_then(|it| railway.stations.place(it)));
            let mut line = |ends| drawing.line(track, &stripes, projection.line(ends));
            return track.curve.flatten(projection.region, projection.pixel, &mut line);
        }
        // A group is the diagonal of its box that runs as its heaviest piece does.
        let (Bounds { min, max }, [start, .., end]) = (entry.bounds, track.curve.0);
        let corner = |from: Mercator, to: Mercator| Mercator {
            x: if from.x < to.x { min.x } else { max.x },
            y: if from.y < to.y { min.y } else { max.y },
        };
        drawing.line(track, &stripes, projection.line([corner(start, end), corner(end, start)]));
    });
    stations
}
