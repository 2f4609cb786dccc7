//! Where a station's platforms and its building go.
//!
//! The world knows only which track trains call at. Each platform is laid on the side of its track
//! that has more room, and the building behind a platform where it fouls no track.

use egui::{Pos2, Rect, Vec2, vec2};
use sim_deterministic::design::Platform;

use super::axes::{Axes, spaced};
use super::gap;
use super::sheet::Drawing;
use crate::railway::{Bounds, Track};
use crate::text::natural_order;

/// Metres from the middle of a track to the edge of its platform.
pub(super) const EDGE: f32 = 1.65;
const WIDEST: f32 = 5.0;
const NARROWEST: f32 = 1.2;
/// A platform is made of straight parts of about this many metres.
const PART: f32 = 6.0;
/// Other track is looked for this many metres around.
const AROUND: f32 = 45.0;
const LONGEST_FOOTBRIDGE: f32 = 100.0;

/// All of it is in pixels of a sheet.
pub(super) struct StationPlan {
    /// Its place in the railway.
    pub(super) station: u32,
    /// In order of name.
    pub(super) platforms: Vec<PlatformPlan>,
    pub(super) building: Option<Building>,
}

pub(super) struct PlatformPlan {
    pub(super) name: String,
    /// Along the middle of its track from end to end, with `y` towards the platform.
    pub(super) joints: Vec<Axes>,
    /// In metres.
    pub(super) length: f32,
    pub(super) width: f32,
    pub(super) depth: i8,
    pub(super) is_served: bool,
    pub(super) is_inferred: bool,
    /// The other track around it, as straight lines with their depths.
    neighbours: Vec<([Pos2; 2], i8)>,
}

pub(super) struct Building {
    /// From the middle of its wall on the platform, with `y` towards the street.
    pub(super) axes: Axes,
    /// In metres.
    pub(super) size: Vec2,
    /// That of its platform.
    pub(super) depth: i8,
    /// The `y` of the middle of each platform in front of it, from the farthest.
    pub(super) landings: Vec<f32>,
}

/// The `y` at which a line crosses the axis across.
fn crossing(axes: Axes, ends: [Pos2; 2]) -> Option<f32> {
    let [from, to] = ends.map(|end| {
        let offset = end - axes.origin;
        vec2(offset.dot(axes.along), offset.dot(axes.across)) / axes.along.length_sq()
    });
    ((from.x < 0.0) != (to.x < 0.0)).then(|| from.y + (to.y - from.y) * from.x / (from.x - to.x))
}

fn neighbours(own: &[(&Track, bool)], drawing: &Drawing<'_>) -> Option<Vec<([Pos2; 2], i8)>> {
    let (projection, railway, mut lines) = (drawing.projection, drawing.railway, Vec::new());
    let metre = f64::from(projection.metre) * projection.pixel;
    let bounds = own.iter().map(|(track, _)| track.curve.bounds()).reduce(Bounds::with)?;
    let region = bounds.grown(f64::from(AROUND) * metre);
    railway.tracks.index.visit(region, 0.0, &mut |entry| {
        let track = &railway.tracks[entry.item as usize];
        if own.iter().all(|(own, _)| own.key != track.key) {
            let mut add = |ends| lines.push((projection.line(ends), track.depth));
            track.curve.flatten(region, 0.25 * metre, &mut add);
        }
    });
    Some(lines)
}

impl PlatformPlan {
    fn of(platform: &Platform, drawing: &Drawing<'_>) -> Option<Self> {
        let is_shown = |track: &&Track| !drawing.subject.hidden.contains(&track.key.into());
        let tracks: Vec<(&Track, bool)> = (platform.track.iter())
            .map(|way| Some((drawing.railway.track(way.piece).filter(is_shown)?, way.backward)))
            .collect::<Option<_>>()?;
        let length: f64 = tracks.iter().map(|(track, _)| track.metres).sum();
        let parts = (length / f64::from(PART)).ceil().max(1.0);
        let (mut joints, mut start) = (Vec::new(), 0.0);
        for &(track, is_backward) in &tracks {
            let curve = if is_backward { track.curve.part(1.0..0.0) } else { track.curve };
            let ruler = curve.ruler();
            while let metres = length * joints.len() as f64 / parts - start
                && metres <= track.metres + 1e-6
                && joints.len() <= parts as usize
            {
                joints.push(drawing.projection.axes(&curve, ruler(metres / track.metres)));
            }
            start += track.metres;
        }
        let mut plan = Self {
            name: platform.name.clone(),
            joints,
            length: length as f32,
            width: WIDEST,
            depth: tracks[tracks.len() / 2].0.depth,
            is_served: tracks.iter().any(|(track, _)| !track.routes.is_empty()),
            is_inferred: platform.is_inferred,
            neighbours: neighbours(&tracks, drawing)?,
        };
        let [left, right] = [-1.0, 1.0].map(|side| plan.room(side));
        if left > right {
            plan.joints.iter_mut().for_each(|joint| joint.across = -joint.across);
        }
        plan.width = (left.max(right) - 2.0 * EDGE).clamp(NARROWEST, WIDEST);
        // One that nearly meets the platform of the next track is an island with it.
        if left.max(right) < 2.0 * (EDGE + WIDEST) + 2.0 {
            plan.width = plan.width.max(left.max(right) / 2.0 - EDGE);
        }
        Some(plan)
    }

    /// The metres to the next track on one side, for most of its length.
    fn room(&self, side: f32) -> f32 {
        let mut rooms: Vec<f32> = spaced(0.0..1.0, 0.2)
            .map(|share| {
                let level = self.neighbours.iter().filter(|(_, depth)| *depth == self.depth);
                let axes = self.at(share);
                let across = level.filter_map(|&(ends, _)| Some(side * crossing(axes, ends)?));
                across.filter(|&metres| metres > 0.5).fold(AROUND / 2.0, f32::min)
            })
            .collect();
        rooms.sort_by(f32::total_cmp);
        // In whole decimetres, so that rounding cannot choose the side.
        (rooms[rooms.len() / 2] * 10.0).round() / 10.0
    }

    /// The axes on its track, a share of the way along.
    pub(super) fn at(&self, share: f32) -> Axes {
        let place = share.clamp(0.0, 1.0) * (self.joints.len() - 1) as f32;
        let from = self.joints[place as usize];
        let to = self.joints.get(place as usize + 1).unwrap_or(&from);
        Axes { origin: from.origin.lerp(to.origin, place.fract()), ..from }
    }

    /// Whether a building of this size would be clear of the track around.
    fn has_room_for(&self, axes: Axes, size: Vec2) -> bool {
        let plot = Rect::from_min_size(Pos2::new(-size.x / 2.0, 0.0), size);
        let reach = (size.y / 2.0 + EDGE + 0.5) / axes.pixel();
        let mut points = spaced(plot.left()..plot.right(), 4.0).map(|x| axes.at(x, size.y / 2.0));
        points.all(|point| self.neighbours.iter().all(|&(ends, _)| gap(point, ends) > reach))
    }
}

impl Building {
    /// It stands as near the station's own point as it can. It is larger the more platforms that it
    /// has, and smaller if they are underground.
    fn of(platforms: &[PlatformPlan], station: Pos2) -> Option<Self> {
        let more = platforms.len().min(8) as f32;
        let sites = [0.5, 0.25, 0.75].into_iter().flat_map(|share| {
            platforms.iter().map(move |it| (it, it.at(share).moved(0.0, EDGE + it.width)))
        });
        let mut sites: Vec<_> = sites.collect();
        sites.sort_by_key(|(_, axes)| (axes.origin.distance(station) * axes.pixel() / 25.0) as u32);
        sites.into_iter().find_map(|(platform, axes)| {
            let scale = if platform.depth < 0 { 0.75 } else { 1.0 };
            let size =
                scale * vec2((24.0 + 4.0 * more).min(0.45 * platform.length), 9.0 + 0.7 * more);
            let size = vec2(size.x, size.y.min(0.5 * size.x));
            let landing = |other: &PlatformPlan| {
                let middle = |joint: &Axes| joint.at(0.0, EDGE + other.width / 2.0);
                let mut parts =
                    other.joints.array_windows().map(|ends| ends.each_ref().map(middle));
                let y = parts.find_map(|ends| crossing(axes, ends))?;
                let is_parallel =
                    other.at(0.5).along.normalized().dot(axes.along.normalized()).abs() > 0.95;
                (is_parallel
                    && other.depth == platform.depth
                    && (-LONGEST_FOOTBRIDGE..0.0).contains(&y))
                .then_some(y)
            };
            platform.has_room_for(axes, size).then(|| {
                let mut landings: Vec<f32> = platforms.iter().filter_map(landing).collect();
                landings.sort_by(f32::total_cmp);
                landings.dedup_by(|a, b| (*a - *b).abs() < WIDEST / 2.0);
                Self { axes, size, depth: platform.depth, landings }
            })
        })
    }
}

impl StationPlan {
    pub(super) fn of(station: u32, drawing: &Drawing<'_>) -> Self {
        let (railway, hidden) = (drawing.railway, drawing.subject.hidden);
        let keys = railway.stations[station as usize].platforms.iter();
        let mut platforms: Vec<PlatformPlan> = keys
            .filter(|&&key| !hidden.contains(&key.into()))
            .filter_map(|&key| PlatformPlan::of(railway.design().get(key)?, drawing))
            .collect();
        platforms.sort_by(|a, b| natural_order(&a.name, &b.name));
        let at = drawing.projection.point(railway.stations[station as usize].at);
        Self { station, building: Building::of(&platforms, at), platforms }
    }
}
