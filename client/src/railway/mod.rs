//! The design, laid out for drawing and for lists. It is made afresh when the design changes.
//!
//! `routes` groups lines as riders know them, and `timetable` gives boards and diagrams their
//! times.

mod routes;
mod timetable;

use std::collections::HashMap;
use std::sync::Arc;

use basemap::Mercator;
use editor_predictor::IndexedWorld;
pub(crate) use editor_predictor::geometry::{Bounds, Curve, Index, apart, beside, mix, on_map};
use sim_deterministic::design::{
    Depot, DepotKind, Design, Line, Piece, Platform, Side, Signal, SignalKind, Station, Train,
};
use sim_deterministic::{Describer, Key, World};

pub(crate) use self::routes::{Pattern, Route, invented_colour, open};
use crate::text::natural_order;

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

pub(crate) struct Track {
    pub(crate) key: Key<Piece>,
    pub(crate) curve: Curve,
    pub(crate) metres: f64,
    pub(crate) depth: i8,
    pub(crate) is_platform: bool,
    /// The station of its platform, by its place.
    pub(crate) station: Option<u32>,
    /// Whether it came from a map or a feed, and no player laid it.
    pub(crate) is_imported: bool,
    pub(crate) is_closed: bool,
    pub(crate) is_inferred: bool,
    pub(crate) has_inferred_platform: bool,
    /// The routes that use it, in order.
    pub(crate) routes: Vec<u32>,
    /// The stop signal that a train passes to enter it, forward and backward.
    pub(crate) guards: [Option<u32>; 2],
}

pub(crate) struct SignalMarker {
    pub(crate) key: Key<Signal>,
    pub(crate) at: Mercator,
    /// The way that its trains are going, on the screen.
    pub(crate) heading: egui::Vec2,
    pub(crate) can_stop: bool,
    pub(crate) is_inferred: bool,
    /// Whether it guards imported track.
    pub(crate) is_imported: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct DepotMark {
    pub(crate) key: Key<Depot>,
    pub(crate) kind: DepotKind,
    pub(crate) door: Mercator,
    /// Whether it is an import's, or stands on imported track.
    pub(crate) is_imported: bool,
}

pub(crate) struct Place {
    pub(crate) key: Key<Station>,
    pub(crate) at: Mercator,
    pub(crate) platforms: Vec<Key<Platform>>,
    /// The routes that call, in order.
    pub(crate) routes: Vec<u32>,
    /// Whether a line starts or ends here.
    pub(crate) is_terminus: bool,
}

impl Place {
    /// The heaviest is the last to be left off the map.
    pub(crate) fn weight(&self) -> u32 {
        2 * self.routes.len() as u32 + u32::from(self.is_terminus)
    }
}

/// Each list is in key order, and an index names items by their place in its list.
pub(crate) struct Railway {
    /// A copy, of which only the design is kept up to date.
    pub(crate) survey: Arc<IndexedWorld>,
    pub(crate) tracks: Vec<Track>,
    track_places: HashMap<Key<Piece>, u32>,
    pub(crate) track_index: Index,
    pub(crate) markers: Vec<SignalMarker>,
    pub(crate) marker_index: Index,
    pub(crate) stations: Vec<Place>,
    pub(crate) station_index: Index,
    pub(crate) depots: Vec<(Key<Depot>, Mercator)>,
    /// Each depot at its first door, and one that is off the map at every door.
    pub(crate) depot_marks: Vec<DepotMark>,
    pub(crate) depot_index: Index,
    pub(crate) patterns: Vec<Pattern>,
    /// These alone are in order of name.
    pub(crate) routes: Vec<Route>,
    pub(crate) trains: Vec<Key<Train>>,
    /// The length of its track, shared out among its trains.
    pub(crate) metres_per_train: f32,
    pub(crate) trains_by_name: Vec<(u32, String)>,
    pub(crate) stations_by_name: Vec<(u32, String)>,
}

/// Places and names in lower case, for searching.
fn by_name<'a>(names: impl Iterator<Item = &'a String>) -> Vec<(u32, String)> {
    let mut listed: Vec<_> = (0..).zip(names.map(|name| crate::text::searchable(name))).collect();
    listed.sort_by(|a, b| natural_order(&a.1, &b.1));
    listed
}

fn markers(design: &Design) -> Vec<SignalMarker> {
    let marker = |(key, signal): (_, &Signal)| {
        let node = design.get(signal.guards.node)?;
        let forward = egui::Vec2::angled((f32::from(node.bearing.0) / 100.0 - 90.0).to_radians());
        let heading = if signal.guards.side == Side::Front { forward } else { -forward };
        let can_stop = !matches!(signal.kind, SignalKind::Speed { .. });
        let (at, is_inferred) = (on_map(node.position), signal.is_inferred);
        Some(SignalMarker { key, at, heading, can_stop, is_inferred, is_imported: false })
    };
    design.iter().filter_map(marker).collect()
}

fn tracks(world: &World, markers: &[SignalMarker]) -> Vec<Track> {
    let design = world.design();
    let joints =
        (0..).zip(markers).filter(|(_, marker)| marker.can_stop).filter_map(|(place, marker)| {
            let guards = design.get(marker.key)?.guards;
            Some(((guards.node, guards.side == Side::Front), place))
        });
    let guards: HashMap<_, u32> = joints.collect();
    let track = |(key, piece): (_, &Piece)| {
        Some(Track {
            key,
            curve: Curve::of(piece, |node| design.get(node))?,
            metres: f64::from(world.query().piece_length(key)?.0) / 1000.0,
            depth: piece.depth,
            is_platform: false,
            station: None,
            is_imported: piece.is_sketch || piece.survey.is_some(),
            is_closed: piece.is_closed,
            is_inferred: piece.is_inferred(),
            has_inferred_platform: false,
            routes: Vec::new(),
            guards: piece.ends.map(|end| guards.get(&(end.node, end.side == Side::Front)).copied()),
        })
    };
    design.iter().filter_map(track).collect()
}

fn depot_marks(design: &Design) -> Vec<DepotMark> {
    let marks = design.iter::<Depot>().flat_map(|(key, &Depot { kind, ref doors, .. })| {
        let shown = if kind == DepotKind::OffMap { doors.len() } else { 1 };
        let doors = doors.iter().take(shown).filter_map(|&door| design.get(door));
        let is_imported = kind != DepotKind::Built;
        doors.map(move |door| DepotMark { key, kind, door: on_map(door.position), is_imported })
    });
    marks.collect()
}

fn index_of(points: impl Iterator<Item = (Mercator, u32)>) -> Index {
    Index::new(points.map(|(at, weight)| (Bounds::at(at), weight)))
}

impl Railway {
    pub(crate) fn of(world: World) -> Self {
        let design = world.design();
        let mut markers = markers(design);
        let mut tracks = tracks(&world, &markers);
        let track_places: HashMap<_, _> = tracks.iter().map(|track| track.key).zip(0..).collect();
        for track in tracks.iter().filter(|track| track.is_imported) {
            track.guards.iter().flatten().for_each(|&it| markers[it as usize].is_imported = true);
        }
        let place = |(key, station): (_, &Station)| Place {
            key,
            at: on_map(station.position),
            platforms: Vec::new(),
            routes: Vec::new(),
            is_terminus: false,
        };
        let mut stations: Vec<Place> = design.iter().map(place).collect();
        for (key, platform) in design.iter::<Platform>() {
            let station = stations.binary_search_by_key(&platform.station, |place| place.key).ok();
            station.into_iter().for_each(|place| stations[place].platforms.push(key));
            for piece in platform.pieces() {
                let track = &mut tracks[track_places[&piece] as usize];
                (track.is_platform, track.station) = (true, station.map(|place| place as u32));
                track.has_inferred_platform |= platform.is_inferred;
            }
        }
        let (routes, patterns) = routes::trace(&world, (&mut tracks, &track_places), &mut stations);
        let depot_marks = depot_marks(design);
        let mut depots: Vec<_> = depot_marks.iter().map(|mark| (mark.key, mark.door)).collect();
        depots.dedup_by_key(|depot| depot.0);
        let trains: Vec<_> = design.iter::<Train>().map(|(key, _)| key).collect();
        let mut railway = Self {
            track_index: Index::new(
                tracks.iter().map(|track| (track.curve.bounds(), track.routes.len().min(1) as u32)),
            ),
            marker_index: index_of(markers.iter().map(|marker| (marker.at, 0))),
            station_index: index_of(stations.iter().map(|station| (station.at, station.weight()))),
            depot_index: index_of(depot_marks.iter().map(|mark| (mark.door, 0))),
            metres_per_train: tracks.iter().map(|track| track.metres).sum::<f64>() as f32
                / trains.len().max(1) as f32,
            trains,
            trains_by_name: by_name(design.iter::<Train>().map(|(_, train)| &train.name)),
            stations_by_name: by_name(design.iter::<Station>().map(|(_, station)| &station.name)),
            tracks,
            track_places,
            markers,
            stations,
            depots,
            depot_marks,
            patterns,
            routes,
            survey: Arc::new(IndexedWorld::of(world)),
        };
        for place in 0..railway.depot_marks.len() {
            let tracks = railway.tracks_at(railway.depot_marks[place].door);
            railway.depot_marks[place].is_imported |= tracks.iter().all(|it| it.0.is_imported);
        }
        railway
    }

    pub(crate) fn design(&self) -> &Design {
        self.survey.world().design()
    }

    /// The world as it was at its last edit.
    pub(crate) fn world(&self) -> &World {
        self.survey.world()
    }

    /// For names and times only: what it would say of running trains is out of date.
    pub(crate) fn words(&self) -> Describer<'_> {
        Describer::plain(self.survey.world())
    }

    pub(crate) fn track_place(&self, piece: Key<Piece>) -> Option<u32> {
        self.track_places.get(&piece).copied()
    }

    pub(crate) fn track(&self, piece: Key<Piece>) -> Option<&Track> {
        Some(&self.tracks[self.track_place(piece)? as usize])
    }

    /// The tracks that end at a point, each with the parameter of that end.
    pub(crate) fn tracks_at(&self, at: Mercator) -> Vec<(&Track, f64)> {
        /// A few millimetres, in map units.
        const NEAR: f64 = 1e-10;
        let mut found = Vec::new();
        self.track_index.visit(Bounds::at(at).grown(NEAR), 0.0, &mut |entry| {
            let track = &self.tracks[entry.item as usize];
            let is_there = |&end: &f64| apart(at, beside(track.curve.point(end), at)) < NEAR;
            found.extend([0.0, 1.0].into_iter().find(is_there).map(|end| (track, end)));
        });
        found
    }

    pub(crate) fn station(&self, key: Key<Station>) -> Option<&Place> {
        Some(&self.stations[self.stations.binary_search_by_key(&key, |place| place.key).ok()?])
    }

    pub(crate) fn depot_at(&self, key: Key<Depot>) -> Option<Mercator> {
        Some(self.depots[self.depots.binary_search_by_key(&key, |depot| depot.0).ok()?].1)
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
