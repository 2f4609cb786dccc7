//! What there is to draw of an edit.

use std::collections::BTreeSet;

use basemap::Mercator;
use sim_deterministic::design::{Kind, Object, ObjectId, Platform};

use crate::changes::Changes;
use crate::design_view::DesignView;
use crate::geometry::{Curve, Heading, on_map};
use crate::is_waypoint;

/// One piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// Its shape.
    pub curve: Curve,
    /// Its level.
    pub depth: i8,
    /// Whether it has a platform.
    pub is_platform: bool,
    /// Whether the edit takes it away.
    pub is_removed: bool,
}

/// Something that stands at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    /// An end of a piece.
    Node,
    /// A signal, for trains that go this way.
    Signal(Heading),
    /// A station.
    Station,
    /// A depot's door.
    Depot,
    /// A waypoint.
    Waypoint,
    /// Something that the edit takes away.
    Removed,
}

/// Shapes to draw over the railway, and the objects that they stand in for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sketch {
    /// Track.
    pub stretches: Vec<Stretch>,
    /// All else.
    pub marks: Vec<(Mercator, Mark)>,
    /// The originals, which are not to be drawn.
    pub hidden: BTreeSet<ObjectId>,
}

impl Sketch {
    pub(crate) fn of(before: DesignView<'_>, changes: &Changes) -> Self {
        let (after, mut sketch) = (before.under(changes), Self::default());
        let mut ids = BTreeSet::new();
        for (&id, object) in &changes.objects {
            ids.insert(id);
            match object {
                Some(Object::Node(..)) => ids.extend(after.referrers(id)),
                Some(Object::Platform(_, platform)) => {
                    ids.extend(platform.pieces().map(ObjectId::from))
                }
                Some(_) => {}
                None => {
                    let gone = id.key().and_then(|key| before.get::<Platform>(key));
                    ids.extend(gone.into_iter().flat_map(Platform::pieces).map(ObjectId::from));
                }
            }
        }
        for id in ids {
            if matches!(changes.objects.get(&id), Some(None)) {
                sketch.add(before, id, true);
            } else {
                sketch.add(after, id, false);
            }
            if id.kind() != Kind::Node && before.object(id).is_some() {
                sketch.hidden.insert(id);
            }
        }
        sketch
    }

    pub(crate) fn add(
        &mut self,
        site: DesignView<'_>,
        id: ObjectId,
        is_removed: bool,
    ) -> Option<()> {
        let mut mark =
            |at, mark| self.marks.push((at, if is_removed { Mark::Removed } else { mark }));
        match site.object(id)? {
            Object::Node(_, node) if !is_removed => mark(on_map(node.position), Mark::Node),
            Object::Piece(key, piece) => {
                let (curve, is_platform) = (site.curve(key)?, site.is_platform(key));
                if !is_platform && !piece.name.is_empty() && is_waypoint(&piece, curve.metres()) {
                    mark(curve.point(0.5), Mark::Waypoint);
                }
                self.stretches.push(Stretch { curve, depth: piece.depth, is_platform, is_removed });
            }
            Object::Signal(_, signal) => {
                mark(site.place(signal.guards.node)?, Mark::Signal(site.leaving(signal.guards)?));
            }
            Object::Station(_, station) => mark(on_map(station.position), Mark::Station),
            Object::Depot(_, depot) => {
                let doors = depot.doors.iter().filter_map(|&door| site.place(door));
                doors.for_each(|door| mark(door, Mark::Depot));
            }
            Object::Company(..)
            | Object::Node(..)
            | Object::Walk(..)
            | Object::Platform(..)
            | Object::Stock(..)
            | Object::Line(..)
            | Object::Run(..)
            | Object::Train(..)
            | Object::Transfer(..)
            | Object::Coupling(..) => {}
        }
        Some(())
    }
}
