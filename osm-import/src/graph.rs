//! The track of a map as straight segments between its nodes.

use std::collections::{BTreeMap, BTreeSet};

use authoring::earth::{LatLon, Offset};
use authoring::track::Dropped;

use crate::extract::{Extract, Way};
use crate::tags::{NodeTags, TrackTags, WayTags};
use crate::{MapError, Selection};

/// Nodes that are joined and nearer than this many metres are one.
const SHORTEST: f64 = 1.0;
/// A segment longer than this has a node in the wrong place.
const LONGEST: f64 = 50_000.0;
/// Track that is shorter than this in all is a scrap.
const SCRAP: f64 = 70.0;
/// The most segments at one node.
const MOST_ARMS: usize = 16;

pub(crate) struct Vertex {
    pub(crate) id: i64,
    pub(crate) at: LatLon,
    pub(crate) arms: Vec<Arm>,
    pub(crate) has_buffers: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    /// In its way's direction.
    pub(crate) ends: [usize; 2],
    pub(crate) way: i64,
    pub(crate) tags: TrackTags,
    /// The map does not have it.
    pub(crate) is_gap: bool,
}

/// A segment, as it leaves one of its ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Arm {
    pub(crate) segment: usize,
    pub(crate) end: usize,
}

pub(crate) struct Graph {
    /// In the order of their ids.
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) segments: Vec<Segment>,
    /// The nodes on both sides of each gap that has been closed.
    pub(crate) gaps: Vec<[usize; 2]>,
}

impl Arm {
    pub(crate) fn reversed(self) -> Self {
        Self { end: 1 - self.end, ..self }
    }
}

/// Whether a way is the outline of something, which no train could go round.
fn is_outline(way: &Way, tags: TrackTags, places: &[Option<LatLon>]) -> bool {
    let points: Vec<LatLon> = places.iter().flatten().copied().collect();
    let is_corner = |&&[a, b, c]: &&[LatLon; 3]| (b - a).turn_to(c - b).abs() > 60_f64.to_radians();
    let is_closed = way.nodes.first() == way.nodes.last();
    tags.is_area || is_closed && points.array_windows().filter(is_corner).count() >= 2
}

/// Each pair of nodes in a row that can be used, with its way.
fn pairs(
    extract: &Extract,
    selection: &Selection,
    dropped: &mut Vec<Dropped>,
) -> Result<Vec<([i64; 2], i64, TrackTags)>, MapError> {
    let (mut pairs, mut count, mut elsewhere) = (Vec::new(), 0, None);
    for way in &extract.ways {
        let WayTags::Track(tags) = way.tags else { continue };
        let places: Vec<Option<LatLon>> = way.nodes.iter().map(|&it| extract.place(it)).collect();
        count += 1;
        let Some(&known) = places.iter().flatten().find(|&&at| selection.includes(at)) else {
            elsewhere = elsewhere.or(places.iter().flatten().next().copied());
            let why = "none of its nodes is in the file".to_owned();
            let is_lost = places.iter().all(Option::is_none) && selection.bounds.is_none();
            dropped.extend(is_lost.then(|| Dropped {
                fault: None,
                what: format!("way {}", way.id),
                why,
            }));
            continue;
        };
        let mut drop = |part: &str, why: String| {
            dropped.push(Dropped {
                fault: None,
                what: format!("{part}way {} near {known}", way.id),
                why,
            });
        };
        if is_outline(way, tags, &places) {
            drop("", "it is tagged as track, but is the outline of an area".to_owned());
            continue;
        }
        let missing = places.iter().filter(|it| it.is_none()).count();
        if missing > 0 {
            drop(
                "part of ",
                format!("{missing} of its {} nodes are not in the file", places.len()),
            );
        }
        for (&ids, &places) in way.nodes.array_windows().zip(places.array_windows()) {
            match places.map(|at| at.filter(|&at| selection.includes(at))) {
                [Some(from), Some(to)] if from.metres_to(to) > LONGEST => {
                    drop(
                        "part of ",
                        format!("nodes {} and {} are over 50 km apart", ids[0], ids[1]),
                    );
                }
                [Some(_), Some(_)] => pairs.push((ids, way.id, tags)),
                _ => {}
            }
        }
    }
    match elsewhere.filter(|_| selection.bounds.is_some()) {
        _ if !pairs.is_empty() => Ok(pairs),
        Some(at) => Err(MapError::OutsideBounds(at)),
        None => Err(MapError::NoNodes(count)),
    }
}

impl Graph {
    pub(crate) fn of(
        extract: &Extract,
        selection: &Selection,
        dropped: &mut Vec<Dropped>,
    ) -> Result<Self, MapError> {
        let pairs = pairs(extract, selection, dropped)?;
        let ids: BTreeSet<i64> = pairs.iter().flat_map(|it| it.0).collect();
        let vertex = |&id: &i64| {
            let has_buffers = matches!(extract.features.get(&id), Some((NodeTags::BufferStop, _)));
            Some(Vertex { id, at: extract.place(id)?, arms: Vec::new(), has_buffers })
        };
        let vertices: Vec<Vertex> = ids.iter().filter_map(vertex).collect();
        let segment = |(ids, way, tags): ([i64; 2], i64, TrackTags)| {
            let ends = ids.map(|id| vertices.partition_point(|vertex| vertex.id < id));
            Segment { ends, way, tags, is_gap: false }
        };
        let mut graph =
            Self { segments: pairs.into_iter().map(segment).collect(), vertices, gaps: Vec::new() };
        graph.tidy();
        Ok(graph)
    }

    /// Makes one node of any that are joined and too close, keeps one of any segments that are drawn
    /// over each other, and gives each node its arms.
    pub(crate) fn tidy(&mut self) {
        let mut merged: BTreeMap<usize, usize> = BTreeMap::new();
        let mut is_settled = false;
        while !std::mem::replace(&mut is_settled, true) {
            for Segment { ends, .. } in &mut self.segments {
                for end in ends.iter_mut() {
                    while let Some(&into) = merged.get(end) {
                        *end = into;
                    }
                }
                let [low, high] = [ends[0].min(ends[1]), ends[0].max(ends[1])];
                if low != high && self.vertices[low].at.metres_to(self.vertices[high].at) < SHORTEST
                {
                    merged.insert(high, low);
                    is_settled = false;
                }
            }
        }
        self.vertices.iter_mut().for_each(|vertex| vertex.arms.clear());
        for segment in std::mem::take(&mut self.segments) {
            let [from, to] = segment.ends;
            let has_room =
                segment.ends.iter().all(|&end| self.vertices[end].arms.len() < MOST_ARMS);
            if from != to
                && has_room
                && !self.vertices[from].arms.iter().any(|&it| self.far(it) == to)
            {
                for (end, vertex) in segment.ends.into_iter().enumerate() {
                    self.vertices[vertex].arms.push(Arm { segment: self.segments.len(), end });
                }
                self.segments.push(segment);
            }
        }
    }

    /// Takes out the scraps of track that join nothing and could hold no train, unless that is all there is.
    pub(crate) fn drop_scraps(&mut self, dropped: &mut Vec<Dropped>) {
        let (mut is_seen, mut scraps, mut entries) =
            (vec![false; self.segments.len()], BTreeSet::new(), Vec::new());
        for first in 0..self.segments.len() {
            let (mut open, mut joined) = (vec![first], Vec::new());
            while let Some(segment) = open.pop() {
                if !std::mem::replace(&mut is_seen[segment], true) {
                    joined.push(segment);
                    open.extend(
                        self.segments[segment]
                            .ends
                            .iter()
                            .flat_map(|&end| &self.vertices[end].arms)
                            .map(|arm| arm.segment),
                    );
                }
            }
            let metres: f64 =
                joined.iter().map(|&segment| self.reach(Arm { segment, end: 0 }).metres()).sum();
            if !joined.is_empty() && metres < SCRAP {
                let Segment { way, ends, .. } = self.segments[first];
                let what = format!("way {way} near {}", self.vertices[ends[0]].at);
                entries.push(Dropped {
                    fault: None,
                    what,
                    why: format!("its {metres:.0} m of track join no other"),
                });
                scraps.extend(joined);
            }
        }
        if scraps.len() < self.segments.len() {
            let mut numbers = 0..;
            self.segments.retain(|_| numbers.next().is_some_and(|it| !scraps.contains(&it)));
            dropped.extend(entries);
            self.tidy();
        }
    }

    /// The node that an arm leads to.
    pub(crate) fn far(&self, arm: Arm) -> usize {
        self.segments[arm.segment].ends[1 - arm.end]
    }

    /// From the start of an arm to its end.
    pub(crate) fn reach(&self, arm: Arm) -> Offset {
        self.vertices[self.far(arm)].at - self.vertices[self.far(arm.reversed())].at
    }

    /// The tags of an arm, with its own direction as forward.
    pub(crate) fn tags(&self, arm: Arm) -> TrackTags {
        let tags = self.segments[arm.segment].tags;
        TrackTags {
            direction: if arm.end == 0 { tags.direction } else { tags.direction.reversed() },
            ..tags
        }
    }

    /// Whether one train could run on two arms, as far as their gauges tell.
    pub(crate) fn share_gauge(&self, arms: [Arm; 2]) -> bool {
        let [one, other] = arms.map(|arm| self.segments[arm.segment].tags.gauge);
        // Gauges that differ by less than a flange's play are worked by the same trains.
        one.zip(other).is_none_or(|(one, other)| (one.0 - other.0).abs() <= 5)
    }
}
