//! Finding track by position.

use rstar::primitives::{GeomWithData, Line};
use rstar::{AABB, RTree, RTreeObject};
use sim_deterministic::design::{Usage, UsualDirection};

use super::{Links, Track, Way};
use crate::earth::{LatLon, Offset, nearest_on};

/// Tracks this many metres apart are of one line.
const BESIDE: [f64; 2] = [2.0, 18.0];
/// The cosine of the widest angle between tracks that are parallel.
const PARALLEL: f64 = 0.96;
/// A link is looked at every so many metres for the tracks beside it.
const STRIDE: f64 = 120.0;
/// Approaches of one link to a point are different places if they are this far apart along it.
const APART: f64 = 60.0;

/// Links that touch within this many metres of their ends are the branches of a set of points.
const AT_POINTS: f64 = 10.0;

/// A straight line of a link: its ends, and how far along the link they are.
type Stroke = (usize, [LatLon; 2], [f64; 2]);

pub(super) struct Index(RTree<GeomWithData<Line<[f64; 3]>, Stroke>>);

/// Where a link comes nearest to a point.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The link.
    pub link: usize,
    /// How far along it.
    pub metres: f64,
    /// The link's direction there.
    pub direction: Offset,
    /// From the point to the link.
    pub offset: Offset,
}

impl Index {
    pub(super) fn of(strokes: Vec<Stroke>) -> Self {
        let entry = |stroke: Stroke| {
            GeomWithData::new(Line::new(stroke.1[0].in_space(), stroke.1[1].in_space()), stroke)
        };
        Self(RTree::bulk_load(strokes.into_iter().map(entry).collect()))
    }
}

impl Place {
    /// Whether the link runs along a direction there, or against it.
    pub fn is_along(&self, direction: Offset) -> bool {
        self.direction.dot(direction).abs() >= PARALLEL
    }

    /// The way that is more along a direction than against it.
    pub fn way(&self, direction: Offset) -> Way {
        Way { link: self.link, backward: self.direction.dot(direction) < 0.0 }
    }
}

impl Links {
    /// Each approach of the track to within some metres of a point, the nearest first.
    pub fn near(&self, point: LatLon, radius: f64) -> Vec<Place> {
        // A long stroke runs below the ground, so the index is asked for more than is wanted.
        let reach = radius + 1.0;
        let place = |&(link, ends, [from, to]): &Stroke| {
            let (share, miss) = nearest_on(ends, point);
            (miss <= radius).then(|| Place {
                link,
                metres: from + (to - from) * share,
                direction: (ends[1] - ends[0]).unit() * (to - from).signum(),
                offset: ends[0].towards(ends[1], share) - point,
            })
        };
        let strokes = self.index.0.locate_within_distance(point.in_space(), reach * reach);
        let mut found: Vec<Place> = strokes.filter_map(|it| place(&it.data)).collect();
        let order = |it: &Place| (it.offset.metres().to_bits(), it.link, it.metres.to_bits());
        found.sort_by_cached_key(order);
        let mut places: Vec<Place> = Vec::new();
        for next in found {
            // Plain line draws away about as fast as it goes on, and a loop comes back.
            let is_same = |it: &Place| {
                it.link == next.link
                    && (it.metres - next.metres).abs()
                        < APART + 1.6 * (next.offset + it.offset * -1.0).metres()
            };
            if !places.iter().any(is_same) {
                places.push(next);
            }
        }
        places
    }

    /// Each pair of places where the track crosses itself, on whatever levels, in order.
    pub fn crossings(&self) -> Vec<[(usize, f64); 2]> {
        let mut found = Vec::new();
        for one in &self.index.0 {
            let (link, [a, b], [from, to]) = one.data;
            let [low, high] = [(one.envelope().lower(), -1.0), (one.envelope().upper(), 1.0)]
                .map(|(corner, margin)| corner.map(|it| it + margin));
            for other in
                self.index.0.locate_in_envelope_intersecting(&AABB::from_corners(low, high))
            {
                let (other, [c, d], [start, end]) = other.data;
                if other <= link {
                    continue;
                }
                let (own, theirs, between) = (b - a, d - c, c - a);
                let across = own.right().dot(theirs);
                let shares =
                    [between.right().dot(theirs), between.right().dot(own)].map(|it| it / across);
                if shares.iter().all(|share| (0.0..1.0).contains(share)) {
                    let places =
                        [from + (to - from) * shares[0], start + (end - start) * shares[1]];
                    let places = [(link, places[0]), (other, places[1])];
                    let is_at_end = |&(link, metres): &(usize, f64)| {
                        metres.min(self[link].metres() - metres) < AT_POINTS
                    };
                    found.extend((!places.iter().all(is_at_end)).then_some(places));
                }
            }
        }
        found.sort_by_key(|pair| pair.map(|(link, metres)| (link, metres.to_bits())));
        found
    }

    /// For evenly spread places in a range of a link, how many running lines of its own kind lie on
    /// its left and on its right.
    pub fn neighbours(&self, track: &Track, link: usize, [from, to]: [f64; 2]) -> Vec<[usize; 2]> {
        let count = ((to - from) / STRIDE) as u32 + 1;
        let at = |step: u32| {
            let metres = from + (to - from) * (f64::from(step) + 0.5) / f64::from(count);
            let mark = self.mark(track, Way { link, backward: false }, metres);
            let (own, mut sides) = (self.piece_at(track, link, metres), [0, 0]);
            for place in self.near(mark.at, BESIDE[1]) {
                let (other, right) = (
                    self.piece_at(track, place.link, place.metres),
                    place.offset.dot(mark.direction.right()),
                );
                let is_alike = own.survey.zip(other.survey).is_some_and(|(own, other)| {
                    own.mode == other.mode && other.usage == Usage::Running
                });
                let is_abreast = place.offset.dot(mark.direction).abs() < BESIDE[0];
                if is_alike
                    && is_abreast
                    && right.abs() >= BESIDE[0]
                    && place.is_along(mark.direction)
                {
                    sides[usize::from(right > 0.0)] += 1;
                }
            }
            sides
        };
        (0..count).map(at).collect()
    }

    /// From 1 for a link that is the right-hand track of its line all the way, to -1 for the left.
    pub fn side(&self, track: &Track, link: usize) -> f64 {
        let samples = self.neighbours(track, link, [0.0, self[link].metres()]);
        let votes = samples.iter().map(|[left, right]| f64::from(left.cmp(right) as i8));
        votes.sum::<f64>() / samples.len() as f64
    }

    /// The metres of a way on which the map has trains usually run against it.
    pub fn against(&self, track: &Track, way: Way) -> f64 {
        let is_against = |step: &&super::Step| {
            let usual = track.pieces[&step.way.piece].survey.map(|it| it.direction);
            let is_backward = step.way.backward != way.backward;
            usual
                == Some(if is_backward {
                    UsualDirection::Forward
                } else {
                    UsualDirection::Backward
                })
        };
        self[way.link]
            .steps
            .iter()
            .filter(is_against)
            .fold(0.0, |sum, it| sum + it.range[1] - it.range[0])
    }
}
