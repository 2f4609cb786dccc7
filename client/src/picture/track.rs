//! Track, drawn onto a sheet that is larger than the view and serves until the view leaves it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Weak};

use basemap::{Mercator, View};
use egui::{Color32, Pos2, Vec2};
use sim_deterministic::design::ObjectId;

use super::cover::{CELL, TrackMask};
use super::palette::{DANGER, Palette};
use super::stroke::{Projection, Stroke, by_zoom};
use crate::railway::{Bounds, Railway, Track, beside};

/// Sheets are drawn at whole and half zooms, and this much larger than the view.
const MARGIN: f32 = 1.6;
/// Track within this many pixels is drawn as one stroke.
const GRAIN: f64 = 3.0;
const MOST_STRIPES: usize = 4;
/// From here, tunnels are pale and bridges have parapets.
const LEVELS_FROM: f64 = 14.0;
const PLATFORMS_FROM: f64 = 15.0;
pub(super) const RAILS_FROM: f64 = 18.0;
const SLEEPERS_FROM: f64 = 19.0;

/// Half-widths in metres.
pub(super) const FORMATION: f32 = 1.3;
pub(super) const PLATFORM: f32 = 4.6;
const BALLAST: f32 = 1.5;
const HALF_GAUGE: f32 = 0.75;
const SLEEPER_SPACING: f32 = 0.65;
/// The pixels from one dash beside inferred track to the next.
const DASH_SPACING: f32 = 11.0;

/// Half the width of a line in pixels, besides its width on the ground.
pub(super) fn boldness(zoom: f64) -> f32 {
    by_zoom(zoom, &[(3.0, 1.0), (9.0, 1.4), (12.0, 1.8), (14.0, 1.5), (16.0, 0.45), (18.0, 0.5)])
}

pub(super) struct Subject<'a> {
    pub(super) railway: Option<&'a Arc<Railway>>,
    /// The route that stands out from the rest.
    pub(super) route: Option<u32>,
    pub(super) palette: Palette,
    pub(super) has_grid: bool,
    /// What edits are drawn in place of.
    pub(super) hidden: &'a Arc<BTreeSet<ObjectId>>,
}

impl Subject<'_> {
    fn railway(&self) -> Weak<Railway> {
        self.railway.map(Arc::downgrade).unwrap_or_default()
    }
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub(crate) id: u64,
    /// In pixels of its own view.
    pub(crate) strokes: Vec<Stroke>,
    /// The strokes of each depth, from the lowest.
    pub(crate) depths: [Range<u32>; 7],
    pub(super) cover: TrackMask,
    view: Option<View>,
    railway: Weak<Railway>,
    manner: (Option<u32>, Palette, bool),
    hidden: Arc<BTreeSet<ObjectId>>,
}

/// What is drawn at one depth, from the bottom up.
#[derive(Default)]
struct Layers {
    platforms: Vec<Stroke>,
    edgings: Vec<Stroke>,
    casings: Vec<Stroke>,
    bare: Vec<Stroke>,
    /// By how many stripes they have, so that a shared track shows over its neighbour.
    coloured: [Vec<Stroke>; MOST_STRIPES],
    ballast: Vec<Stroke>,
    sleepers: Vec<Stroke>,
    rails: Vec<Stroke>,
}

fn level(zoom: f64) -> f64 {
    (zoom * 2.0).floor() / 2.0
}

fn grid(projection: &Projection, colour: Color32) -> Vec<Stroke> {
    let (cell, Bounds { min, max }) =
        ((-projection.view.zoom.floor() - 2.0).exp2(), projection.region);
    let lines = |from: f64, to: f64| (from / cell).ceil() as i64..=(to / cell).floor() as i64;
    let (top, bottom) = (min.y.max(0.0), max.y.min(1.0));
    let line = |number: i64, ends: [(f64, f64); 2]| {
        let ends = ends.map(|(x, y)| Pos2::from(projection.view.pixel(Mercator { x, y })));
        Stroke::new(ends, if number % 4 == 0 { 0.9 } else { 0.4 }, colour)
    };
    let meridians =
        lines(min.x, max.x).map(|n| line(n, [top, bottom].map(|y| (n as f64 * cell, y))));
    let parallels =
        lines(top, bottom).map(|n| line(n, [min.x, max.x].map(|x| (x, n as f64 * cell))));
    meridians.chain(parallels).collect()
}

/// A stroke as dashes, with half a gap at each end.
fn dashes(stroke: Stroke) -> impl Iterator<Item = Stroke> {
    let [from, to] = stroke.ends;
    let count = (from.distance(to) / DASH_SPACING).round().max(1.0);
    (0..count as u32).map(move |dash| {
        let ends = [0.2, 0.8].map(|share| from.lerp(to, (dash as f32 + share) / count));
        Stroke { ends, round: 0.02, ..stroke }
    })
}

struct Drawing<'a> {
    projection: Projection,
    railway: &'a Railway,
    subject: &'a Subject<'a>,
    depths: [Layers; 7],
    cover: &'a mut TrackMask,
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

    fn line(&mut self, track: &Track, stripes: &[Color32], ends: [Pos2; 2]) {
        let Projection { metre, view: View { zoom, .. }, .. } = self.projection;
        let (palette, level) = (self.subject.palette, (track.depth.clamp(-3, 3) + 3) as usize);
        let (has_rails, shows_level) = (zoom >= RAILS_FROM, zoom >= LEVELS_FROM);
        let shade = |colour: Color32| match shows_level && track.depth < 0 {
            true => colour.lerp_to_gamma(palette.casing, 0.5),
            false => colour,
        };
        let ground = metre * if has_rails { BALLAST + 0.25 } else { FORMATION };
        let count = stripes.len().max(1) as f32;
        let bold = if stripes.is_empty() { 0.55 } else { 0.55 + 0.45 * count };
        let whole = Stroke { bold, ..Stroke::new(ends, ground, palette.casing) };
        let is_wide = track.is_platform && zoom >= PLATFORMS_FROM;
        if !stripes.is_empty() || self.subject.route.is_none() {
            self.cover
                .add(ends, if is_wide { PLATFORM * metre } else { ground } + bold * boldness(zoom));
        }
        if is_wide {
            let (ground, colour) = (PLATFORM * metre, palette.platform);
            let platform = Stroke { ground, round: 0.12, colour, bold: 2.0, ..whole };
            let platforms = &mut self.depths[level].platforms;
            platforms.push(platform);
            if track.has_inferred_platform {
                let colour = colour.lerp_to_gamma(palette.inferred, 0.6);
                platforms.extend(dashes(Stroke { colour, ..platform }));
            }
        }
        if track.is_inferred {
            // The edging is as wide on the screen at every zoom.
            let (bold, colour) = (bold + 0.55 + 2.0 / boldness(zoom), palette.inferred);
            self.depths[level].edgings.extend(dashes(Stroke { bold, colour, ..whole }));
        }
        if track.is_closed || (!has_rails && !stripes.is_empty()) {
            let (colour, rim) =
                if track.is_closed { (DANGER, 1.6) } else { (palette.casing, 0.55) };
            // The end of a casing on one level would show as a gap in the track on the next.
            let (level, round) = match shows_level {
                true => (level, if track.is_closed { whole.round } else { 0.02 }),
                false => (0, whole.round),
            };
            self.depths[level].casings.push(Stroke { bold: bold + rim, colour, round, ..whole });
        }
        let layers = &mut self.depths[level];
        if shows_level && track.depth > 0 {
            let (ground, bold) = (ground + metre, bold + 1.6);
            layers.platforms.push(Stroke {
                ground,
                bold,
                round: 0.02,
                colour: palette.rail,
                ..whole
            });
        }
        if stripes.is_empty() {
            let colour = if self.subject.route.is_some() { palette.faded } else { palette.bare };
            layers.bare.push(Stroke { colour: shade(colour), ..whole });
        }
        for (place, &colour) in stripes.iter().enumerate() {
            let (aside, colour) = (2.0 * place as f32 + 1.0 - count, shade(colour));
            let stripe =
                Stroke { ground: ground / count, bold: bold / count, aside, colour, ..whole };
            layers.coloured[stripes.len() - 1].push(stripe);
        }
        if !has_rails {
            return;
        }
        let (along, span) = ((ends[1] - ends[0]).normalized(), ends[0].distance(ends[1]));
        let across = |metres: f32| [-1.0, 1.0].map(|side| along.rot90() * side * metres * metre);
        layers.ballast.push(Stroke::new(ends, BALLAST * metre, palette.ballast));
        for side in across(HALF_GAUGE) {
            layers.rails.push(Stroke {
                bold: 0.6,
                ..Stroke::new(ends.map(|end| end + side), 0.04 * metre, shade(palette.rail))
            });
        }
        let sleepers =
            if zoom >= SLEEPERS_FROM { (span / metre / SLEEPER_SPACING).round() } else { 0.0 };
        for sleeper in 0..sleepers as u32 {
            let middle = ends[0].lerp(ends[1], (sleeper as f32 + 0.5) / sleepers);
            let bar = Stroke::new(
                across(1.2).map(|side: Vec2| middle + side),
                0.12 * metre,
                shade(palette.sleeper),
            );
            layers.sleepers.push(Stroke { round: 0.3, ..bar });
        }
    }

    fn draw(&mut self) {
        let (projection, railway) = (self.projection, self.railway);
        railway.track_index.visit(projection.region, GRAIN * projection.pixel, &mut |entry| {
            let track = &railway.tracks[entry.item as usize];
            if self.subject.hidden.contains(&track.key.into()) {
                return;
            }
            let stripes = self.stripes(track);
            if entry.bounds == track.curve.bounds() {
                let mut line = |ends| self.line(track, &stripes, projection.line(ends));
                return track.curve.flatten(projection.region, projection.pixel, &mut line);
            }
            // A group is the diagonal of its box that runs as its heaviest piece does.
            let (Bounds { min, max }, [start, .., end]) = (entry.bounds, track.curve.0);
            let corner = |from: Mercator, to: Mercator| Mercator {
                x: if from.x < to.x { min.x } else { max.x },
                y: if from.y < to.y { min.y } else { max.y },
            };
            self.line(track, &stripes, projection.line([corner(start, end), corner(end, start)]));
        });
    }
}

impl Sheet {
    pub(super) fn draw(id: u64, view: &View, subject: &Subject<'_>) -> Self {
        // Every sheet of a level has its cells in the same places, so panning moves no name.
        let size = view.size.map(|side| (side * MARGIN / CELL / 2.0).ceil() * CELL * 2.0);
        let mut view = View { zoom: level(view.zoom), size, ..*view };
        let cell = f64::from(CELL) / view.world_pixels();
        let [x, y] = [view.center.x, view.center.y].map(|unit| (unit / cell).round() * cell);
        view.center = Mercator { x, y };
        let (projection, mut cover) = (Projection::new(view), TrackMask::new(size));
        let mut strokes =
            if subject.has_grid { grid(&projection, subject.palette.grid) } else { Vec::new() };
        let layers = subject.railway.map(|railway| {
            let mut drawing = Drawing {
                projection,
                railway,
                subject,
                depths: Default::default(),
                cover: &mut cover,
            };
            drawing.draw();
            drawing.depths
        });
        let mut start = 0;
        let depths = layers.unwrap_or_default().map(|layers| {
            let Layers {
                platforms,
                edgings,
                casings,
                bare,
                mut coloured,
                ballast,
                sleepers,
                rails,
            } = layers;
            // Where two lines run together, one lies over the other all the way.
            coloured[0].sort_unstable_by_key(|stroke| stroke.colour.to_array());
            let order = [platforms, edgings, casings, bare].into_iter().chain(coloured);
            order.chain([ballast, sleepers, rails]).for_each(|layer| strokes.extend(layer));
            std::mem::replace(&mut start, strokes.len() as u32)..start
        });
        let manner = (subject.route, subject.palette, subject.has_grid);
        Self {
            id,
            strokes,
            depths,
            cover,
            view: Some(view),
            railway: subject.railway(),
            manner,
            hidden: Arc::clone(subject.hidden),
        }
    }

    pub(super) fn serves(&self, view: &View, subject: &Subject<'_>) -> bool {
        self.view.is_some_and(|own| {
            own.zoom == level(view.zoom) && Bounds::of(&own).holds(Bounds::of(view))
        }) && self.railway.ptr_eq(&subject.railway())
            && self.hidden == *subject.hidden
            && self.manner == (subject.route, subject.palette, subject.has_grid)
    }

    /// Where its top left corner falls in a view, and the view's pixels for one of its own.
    pub(super) fn placing(&self, view: &View) -> ([f32; 2], f32) {
        let own = self.view.unwrap_or(*view);
        let own = View { center: beside(own.center, view.center), ..own };
        (view.pixel(own.point([0.0, 0.0])), (view.zoom - own.zoom).exp2() as f32)
    }
}
