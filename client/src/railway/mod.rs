//! The design, laid out for drawing and for lists, and kept up with its edits.
//!
//! The `features` of the map are each in a `spatial_list`. `patterns` say where lines go, `routes`
//! groups those as riders know them, and `timetable` gives boards and diagrams their times. After
//! an edit, `stale` says what depends on it, and `update` makes that again with the help of `links`.

mod features;
mod links;
mod patterns;
mod routes;
mod spatial_list;
mod stale;
#[cfg(test)]
mod tests;
mod timetable;
mod update;

use std::sync::Arc;

use basemap::Mercator;
use editor_predictor::IndexedWorld;
pub(crate) use editor_predictor::geometry::{
    Bounds, Curve, apart, around, beside, metres, mix, on_map,
};
use sim_deterministic::design::{Depot, Design, Line, Piece, Signal, Station, Train};
use sim_deterministic::{Describer, Key, World};

use self::features::SignalMarker;
pub(crate) use self::features::{DepotMark, Place, Track};
use self::links::Links;
pub(crate) use self::patterns::{Pattern, open};
pub(crate) use self::routes::{Route, invented_colour};
pub(crate) use self::spatial_list::Located;
use self::spatial_list::SpatialList;

/// Points within this of each other are one. It is a few millimetres, in map units.
const NEAR: f64 = 1e-10;

/// Something on the map that can be pointed at and inspected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MapItem {
    Train(Key<Train>),
    Station(Key<Station>),
    /// The route that this line belongs to.
    Route(Key<Line>),
    Piece(Key<Piece>),
    Signal(Key<Signal>),
    Depot(Key<Depot>),
}

/// A place in one of its lists means nothing in another railway.
#[derive(Clone)]
pub(crate) struct Railway {
    /// A copy, of which only the design is kept up to date.
    pub(crate) survey: Arc<IndexedWorld>,
    pub(crate) tracks: SpatialList<Track>,
    pub(crate) markers: SpatialList<SignalMarker>,
    pub(crate) stations: SpatialList<Place>,
    /// Each depot at its first door, and one that is off the map at every door.
    pub(crate) depot_marks: SpatialList<DepotMark>,
    /// These three are in key order.
    pub(crate) depots: Vec<(Key<Depot>, Mercator)>,
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) trains: Vec<Key<Train>>,
    /// These three are in order of name, and the last two have names in lower case for searching.
    pub(crate) routes: Vec<Route>,
    pub(crate) trains_by_name: Vec<(Key<Train>, String)>,
    pub(crate) stations_by_name: Vec<(Key<Station>, String)>,
    /// The length of all its track.
    millimetres: i64,
    links: Links,
}

impl Railway {
    pub(crate) fn design(&self) -> &Design {
        self.survey.world().design()
    }

    /// For questions about the design. [`crate::Viewer::recent_world`] has trains and money too.
    pub(crate) fn world(&self) -> &World {
        self.survey.world()
    }

    /// For names and times only: what it would say of running trains is out of date.
    pub(crate) fn words(&self) -> Describer<'_> {
        Describer::plain(self.survey.world())
    }

    /// The length of its track, shared out among its trains.
    pub(crate) fn metres_per_train(&self) -> f32 {
        (self.millimetres as f64 / 1000.0) as f32 / self.trains.len().max(1) as f32
    }

    pub(crate) fn train_place(&self, train: Key<Train>) -> Option<u32> {
        Some(self.trains.binary_search(&train).ok()? as u32)
    }

    pub(crate) fn track(&self, piece: Key<Piece>) -> Option<&Track> {
        self.tracks.find(piece)
    }

    /// The tracks that end at a point, each with the parameter of that end.
    pub(crate) fn tracks_at(&self, at: Mercator) -> Vec<(&Track, f64)> {
        let mut found = Vec::new();
        self.tracks.index.visit(Bounds::at(at).grown(NEAR), 0.0, &mut |entry| {
            let track = &self.tracks[entry.item as usize];
            let is_there = |&end: &f64| apart(at, beside(track.curve.point(end), at)) < NEAR;
            found.extend([0.0, 1.0].into_iter().find(is_there).map(|end| (track, end)));
        });
        found
    }

    pub(crate) fn station(&self, key: Key<Station>) -> Option<&Place> {
        self.stations.find(key)
    }

    pub(crate) fn depot_at(&self, key: Key<Depot>) -> Option<Mercator> {
        Some(self.depot_marks.find((key, 0))?.door)
    }

    /// A line that only empty runs work has no pattern, and is in no route.
    pub(crate) fn pattern(&self, line: Key<Line>) -> Option<&Pattern> {
        Some(&self.patterns[self.patterns.binary_search_by_key(&line, |it| it.line).ok()?])
    }

    pub(crate) fn route(&self, line: Key<Line>) -> Option<&Route> {
        Some(&self.routes[self.pattern(line)?.route as usize])
    }

    /// What to call a thing, unless it has gone.
    pub(crate) fn name(&self, thing: MapItem) -> Option<String> {
        let design = self.design();
        let (name, nameless) = match thing {
            MapItem::Train(key) => (&design.get(key)?.name, "Unnamed train"),
            MapItem::Station(key) => (&design.get(key)?.name, "Unnamed station"),
            MapItem::Route(key) => (&design.get(key)?.name, "Unnamed line"),
            MapItem::Piece(key) => (&design.get(key)?.name, "Track"),
            MapItem::Signal(key) => (&design.get(key)?.name, "Signal"),
            MapItem::Depot(key) => (&design.get(key)?.name, "Depot"),
        };
        Some(if name.is_empty() { nameless } else { name }.to_owned())
    }
}

impl MapItem {
    pub(crate) fn train(self) -> Option<Key<Train>> {
        if let Self::Train(train) = self { Some(train) } else { None }
    }
}
