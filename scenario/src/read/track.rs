//! Nodes, and the pieces between them.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::design::{Joint, Node, Piece, Side, SignalKind, Signalling, Survey};
use sim_deterministic::limits;
use sim_deterministic::units::{KmPerHour, Millimetres};
use sim_deterministic::{Bearing, Key, Position};

use super::signalling::signalling;
use super::survey::survey;
use super::{Heading, Reader, name};
use crate::bearings::{self, Point};
use crate::names::implied_name;
use crate::value::{Fields, Value};
use crate::{plane, quantities};
use authoring::earth::Offset;
use authoring::quoting::quoted;

const NODE_KEYS: [&str; 8] = ["x", "y", "lat", "lon", "height", "bearing", "name", "key"];
const PIECE_KEYS: [&str; 10] =
    ["nodes", "signalling", "limit", "depth", "sketch", "closed", "survey", "sides", "name", "key"];
const TRACK_KEYS: [&str; 8] =
    ["nodes", "signalling", "limit", "depth", "sketch", "closed", "survey", "signals"];

/// A signal that a track asks for at the start of one of its pieces.
pub(super) struct Lineside<'a> {
    pub(super) id: String,
    pub(super) place: Value<'a>,
    pub(super) guards: Joint,
    pub(super) kind: SignalKind,
}

/// A track or a single piece, with the nodes that it lists.
struct Chain<'a> {
    fields: Fields<'a>,
    nodes: Vec<Value<'a>>,
}

/// What the pieces of one track share.
#[derive(Clone, Copy)]
struct Build {
    limit: KmPerHour,
    depth: i8,
    is_sketch: bool,
    is_closed: bool,
    signalling: Option<Signalling>,
    survey: Option<Survey>,
}

pub(super) fn side(value: Value<'_>) -> Option<Side> {
    value.word(&[("front", Side::Front), ("back", Side::Back)])
}

fn on_earth(fields: &Fields<'_>) -> Option<Position> {
    let [latitude, longitude] = [("lat", 90), ("lon", 180)]
        .map(|(key, most)| fields.need(key, |it| quantities::degrees(it, most)));
    Some(Position { latitude: latitude?, longitude: longitude? })
}

impl<'a> Chain<'a> {
    fn read(value: Value<'a>, keys: &[&'a str]) -> Option<Self> {
        let fields = value.fields(keys)?;
        let nodes = fields.need("nodes", |nodes| nodes.list(|node| node.text().map(|_| node)))?;
        if nodes.len() < 2 {
            return fields.get("nodes")?.refuse("\"nodes\" needs a list of at least two");
        }
        Some(Self { fields, nodes })
    }

    fn ids(&self) -> Vec<&'a str> {
        self.nodes.iter().filter_map(|node| node.text()).collect()
    }

    fn build(&self) -> Option<Build> {
        let limit = self.fields.need("limit", quantities::speed);
        let depth = self.fields.or("depth", 0, |it| quantities::whole(it, limits::DEPTH));
        let [sketch, closed] =
            ["sketch", "closed"].map(|key| self.fields.or(key, false, Value::flag));
        let signalling = self.fields.maybe("signalling", signalling);
        let survey = self.fields.maybe("survey", survey);
        Some(Build {
            survey: survey?,
            signalling: signalling?,
            limit: limit?,
            depth: depth?,
            is_sketch: sketch?,
            is_closed: closed?,
        })
    }
}

impl Build {
    fn piece(self, name: String, ends: [Joint; 2]) -> Piece {
        let Self { limit, depth, is_sketch, is_closed, signalling, survey } = self;
        Piece { name, ends, limit, depth, is_sketch, is_closed, signalling, survey }
    }
}

impl Reader {
    pub(crate) fn layout(&mut self, tables: &Fields<'_>) -> Option<()> {
        let layout = tables.get("layout")?.fields(&["origin"])?;
        self.origin = layout.need("origin", |origin| on_earth(&origin.fields(&["lat", "lon"])?))?;
        Some(())
    }

    /// A place given as `lat` and `lon`, or as `x` and `y`.
    pub(crate) fn position(&self, fields: &Fields<'_>) -> Option<Position> {
        if fields.get("lat").or(fields.get("lon")).is_some() {
            fields.forbid(&["x", "y"], "cannot be used with lat and lon");
            return on_earth(fields);
        }
        let (x, y) = (
            fields.need("x", |it| quantities::length(it, quantities::OFFSET)),
            fields.or("y", Millimetres(0), |it| quantities::length(it, quantities::OFFSET)),
        );
        let [east, north] = [x?, y?].map(|length| f64::from(length.0) / 1000.0);
        Some(plane::moved(self.origin, Offset { east, north }))
    }

    /// Adds nodes and pieces, and returns the signals that tracks ask for.
    pub(super) fn track<'a>(&mut self, tables: &Fields<'a>) -> Vec<Lineside<'a>> {
        let tracks = tables.get("track").map(Value::items).unwrap_or_default();
        let tracks: Vec<_> =
            tracks.into_iter().map(|track| Chain::read(track, &TRACK_KEYS)).collect();
        let pieces: Vec<_> = (tables.entries("pieces").into_iter())
            .map(|entry| (entry, Chain::read(entry, &PIECE_KEYS)))
            .collect();
        let chains = || tracks.iter().chain(pieces.iter().map(|(_, chain)| chain));
        self.nodes(tables, chains().flatten());
        if chains().any(Option::is_none) {
            self.unread.insert("pieces");
        }
        for (entry, chain) in &pieces {
            let heading = Heading::of(*entry, chain.as_ref().map(|chain| &chain.fields));
            let piece = chain.as_ref().and_then(|chain| self.single_piece(chain));
            self.lay(heading, piece, &chain.as_ref().map(Chain::ids).unwrap_or_default());
        }
        tracks.iter().flatten().flat_map(|track| self.lay_track(track)).collect()
    }

    fn node(&self, fields: &Fields<'_>) -> Option<Node> {
        let (name, position) = (name(fields), self.position(fields));
        let height =
            fields.or("height", Millimetres(0), |it| quantities::length(it, limits::HEIGHT));
        let bearing =
            Bearing(fields.or("bearing", 0, quantities::bearing)?.rem_euclid(36_000) as u16);
        Some(Node { name: name?, position: position?, height: height?, bearing })
    }

    fn nodes<'a: 'b, 'b>(
        &mut self,
        tables: &Fields<'a>,
        chains: impl Iterator<Item = &'b Chain<'a>>,
    ) {
        let point = |node: &Node, is_set: bool| Point {
            position: node.position,
            axis: is_set.then(|| plane::axis(node)),
            neighbours: BTreeSet::new(),
        };
        let (mut points, mut nodes) = (BTreeMap::new(), Vec::new());
        for entry in tables.entries("nodes") {
            let fields = entry.fields_or_first(&NODE_KEYS);
            let node = fields.as_ref().and_then(|fields| self.node(fields));
            let has_bearing = fields.as_ref().is_some_and(|fields| fields.get("bearing").is_some());
            points.extend(node.as_ref().map(|node| (entry.key, point(node, has_bearing))));
            nodes.push((Heading::of(entry, fields.as_ref()), node, has_bearing));
        }
        for ids in chains.map(Chain::ids) {
            for (id, other) in
                ids.windows(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])])
            {
                if let Some(built) =
                    self.look_up(id).flatten().and_then(|key| self.design().get(key))
                {
                    points.insert(id, point(built, true));
                }
                points.entry(id).and_modify(|point| _ = point.neighbours.insert(other));
            }
        }
        bearings::infer(&mut points);
        for (heading, mut node, has_bearing) in nodes {
            if let Some(node) = node.as_mut().filter(|_| !has_bearing) {
                node.bearing = points[heading.id].bearing();
            }
            self.add(heading, node);
        }
    }

    /// The sides by which two nodes face each other.
    fn facing(&self, [from, to]: [Key<Node>; 2]) -> Option<[Joint; 2]> {
        let (start, end) = (self.design().get(from)?, self.design().get(to)?);
        Some([
            Joint { node: from, side: plane::side_towards(start, end) },
            Joint { node: to, side: plane::side_towards(end, start) },
        ])
    }

    fn single_piece(&self, chain: &Chain<'_>) -> Option<Piece> {
        let (name, build) = (name(&chain.fields), chain.build());
        let sides = chain
            .fields
            .maybe("sides", |sides| sides.pair("two sides").and_then(|_| sides.list(side)));
        let [from, to] = chain.fields.get("nodes")?.pair("two nodes")?.map(|node| self.find(node));
        let mut ends = self.facing([from?, to?])?;
        ends.iter_mut().zip(sides?.into_iter().flatten()).for_each(|(end, side)| end.side = side);
        Some(build?.piece(name?, ends))
    }

    fn lay(
        &mut self,
        heading: Heading<'_>,
        piece: Option<Piece>,
        nodes: &[&str],
    ) -> Option<[Joint; 2]> {
        let laid = self.add(heading, piece.clone()).zip(piece);
        match &laid {
            Some((key, piece)) => self.names.link(*key, piece),
            None => self.doubtful.extend(nodes.iter().map(|&id| id.to_owned())),
        }
        laid.map(|(_, piece)| piece.ends)
    }

    fn lay_track<'a>(&mut self, track: &Chain<'a>) -> Vec<Lineside<'a>> {
        let kinds = [("path", SignalKind::Path), ("one-way", SignalKind::OneWay)];
        let kind = track.fields.maybe("signals", |kind| kind.word(&kinds)).flatten();
        let (mut build, ids) = (track.build(), track.ids());
        let keys: Vec<_> = track.nodes.iter().map(|&node| self.find::<Node>(node)).collect();

        let (mut signals, mut arrived) = (Vec::new(), None);
        for end in 1..keys.len() {
            let (from, to, place) = (ids[end - 1], ids[end], track.nodes[end]);
            let id = format!("{from}..{to}");
            let ends = keys[end - 1].zip(keys[end]).and_then(|nodes| self.facing(nodes.into()));
            let piece = build
                .zip(ends)
                .map(|(build, ends)| build.piece(implied_name(&id).to_owned(), ends));
            let is_read = piece.is_some();
            let laid = self.lay(Heading { id: &id, place, key: None }, piece, &[from, to]);
            // What the world refuses in one piece it may well refuse in all that follow.
            build = build.filter(|_| laid.is_some() || !is_read);
            if laid.is_some_and(|[start, _]| Some(start) == arrived)
                && self.doubtful.is_empty()
                && !self.unread.contains("pieces")
            {
                let from = quoted(from);
                place.report(format!(
                    "the track turns back at {from}; move that node or give it a bearing"
                ));
            }
            arrived = laid.map(|[_, end]| end);
            if let Some(([guards, _], kind)) = laid.zip(kind) {
                signals.push(Lineside { id: format!("{from}>{to}"), place, guards, kind });
            }
        }
        signals
    }
}
