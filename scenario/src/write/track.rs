//! Track and what stands on it.

use std::collections::BTreeMap;

use sim_deterministic::design::{
    Depot, DepotKind, Joint, Neighbourhood, Node, Piece, Platform, Side, Signal, SignalKind,
    Signalling, Station, StoppingMark, Survey, Usage, UsualDirection, Walk,
};
use sim_deterministic::units::KmPerHour;
use sim_deterministic::{Key, Position};

use super::{Table, Writer, list, long_list, string, thousandths, time, toml_key};
use crate::plane;
use crate::quantities::decimal;

pub(super) fn speed(speed: KmPerHour) -> String {
    format!("\"{} km/h\"", speed.0)
}

pub(super) fn signalling(signalling: Signalling) -> String {
    let Signalling { system, sighting, route_setting, release, overlap } = signalling;
    if signalling == system.usual() {
        return string(system.name());
    }
    Table::default()
        .with("system", string(system.name()))
        .with("sighting", time(sighting))
        .with("route_setting", time(route_setting))
        .with("release", time(release))
        .with("overlap", thousandths(overlap.0, "m"))
        .inline()
}

fn mark(&StoppingMark { up_to, before_end }: &StoppingMark) -> String {
    Table::default()
        .with("up_to", thousandths(up_to.0, "m"))
        .with("before_end", thousandths(before_end.0, "m"))
        .inline()
}

fn side(joint: Joint) -> String {
    string(if joint.side == Side::Front { "front" } else { "back" })
}

fn at(position: Position) -> Table {
    Table::default()
        .with("lat", decimal(position.latitude, 7))
        .with("lon", decimal(position.longitude, 7))
}

fn with_catchment(table: Table, catchment: Option<&[Neighbourhood]>) -> Table {
    let row = |near: &Neighbourhood| {
        Table::default()
            .with("tile", list(near.tile.map(|part| part.to_string())))
            .with("people", near.people.0)
            .with("distance", thousandths(near.distance.0, "m"))
            .inline()
    };
    match catchment {
        Some(&[only]) if only == Neighbourhood::unshared(only.people) => {
            table.with("population", only.people.0)
        }
        rows => table.with_some("catchment", rows.map(|rows| long_list(rows.iter().map(row)))),
    }
}

pub(super) fn node(&Node { name: _, position, height, bearing }: &Node) -> Table {
    at(position)
        .with_some("height", (height.0 != 0).then(|| thousandths(height.0, "m")))
        .with("bearing", decimal(bearing.0, 2))
}

fn survey(
    Survey { mode, usage, direction, gauge, is_inferred, is_limit_inferred }: Survey,
) -> String {
    let is_directed = direction != UsualDirection::Either;
    Table::default()
        .with("mode", string(mode.word()))
        .with_some("usage", (usage != Usage::Running).then(|| string(usage.word())))
        .with_some("direction", is_directed.then(|| string(direction.word())))
        .with_some("gauge", gauge.map(|gauge| thousandths(gauge.0, "m")))
        .with_some("inferred", is_inferred.then_some(true))
        .with_some("limit_inferred", is_limit_inferred.then_some(true))
        .inline()
}

impl Writer<'_> {
    pub(super) fn signals(&mut self) {
        let neighbours = self.neighbours();
        self.rows(|writer, _, signal: &Signal| {
            writer.signal(signal, neighbours.get(&signal.guards))
        });
    }

    pub(super) fn stations(&mut self) {
        let mut platforms: BTreeMap<Key<Station>, Vec<_>> = BTreeMap::new();
        for (key, platform) in self.design.iter::<Platform>() {
            platforms.entry(platform.station).or_default().push((key, platform));
        }
        self.sections(|writer, key, Station { name: _, position, catchment }| {
            let platforms = platforms.get(&key).into_iter().flatten();
            let rows: BTreeMap<_, _> =
                platforms.map(|&platform| writer.platform(platform)).collect();
            let head = with_catchment(at(*position), catchment.as_deref());
            rows.into_iter().fold(head, |table, (key, row)| table.with(&key, row))
        });
    }

    pub(super) fn walk(&self, Walk { stations }: &Walk) -> Table {
        Table::default().with("between", list(stations.map(|station| self.id(station))))
    }

    pub(super) fn depot(&self, Depot { name: _, doors, kind }: &Depot) -> Table {
        Table::default()
            .with("doors", long_list(doors.iter().map(|&door| self.id(door))))
            .with_some("kind", (*kind != DepotKind::Built).then(|| string(kind.word())))
    }

    /// For each side of a node, a neighbour that exactly one piece leads to.
    fn neighbours(&self) -> BTreeMap<Joint, Key<Node>> {
        let ends = self.design.iter::<Piece>().map(|(_, piece)| piece.ends);
        let single =
            ends.filter(|ends| self.names.ways(ends.map(|end| end.node), self.design).len() == 1);
        single.flat_map(|[start, end]| [(start, end.node), (end, start.node)]).collect()
    }

    pub(super) fn piece(&self, piece: &Piece) -> Table {
        let &Piece {
            name: _,
            ends,
            limit,
            depth,
            is_sketch,
            is_closed,
            signalling: own,
            survey: mapped,
        } = piece;
        let faces = |end: Joint, other: Joint| {
            let nodes = self.design.get(end.node).zip(self.design.get(other.node));
            nodes.is_some_and(|(node, other)| plane::side_towards(node, other) == end.side)
        };
        let [start, end] = ends;
        Table::default()
            .with("nodes", list(ends.map(|end| self.id(end.node))))
            .with_some(
                "sides",
                (!faces(start, end) || !faces(end, start)).then(|| list(ends.map(side))),
            )
            .with("limit", speed(limit))
            .with_some("depth", (depth != 0).then_some(depth))
            .with_some("sketch", is_sketch.then_some(true))
            .with_some("closed", is_closed.then_some(true))
            .with_some("signalling", own.map(signalling))
            .with_some("survey", mapped.map(survey))
    }

    fn signal(&self, signal: &Signal, neighbour: Option<&Key<Node>>) -> Table {
        let &Signal { name: _, guards, kind, is_inferred } = signal;
        let table = Table::default().with("at", self.id(guards.node));
        let table = match neighbour {
            Some(&neighbour) => table.with("towards", self.id(neighbour)),
            None => table.with("side", side(guards)),
        };
        let table = table.with_some("inferred", is_inferred.then_some(true));
        match kind {
            SignalKind::Path => table,
            SignalKind::OneWay => table.with("kind", string("one-way")),
            SignalKind::Speed { limit, range } => table
                .with("kind", string("speed"))
                .with("limit", speed(limit))
                .with("range", thousandths(range.0, "m")),
        }
    }

    /// A platform's key within its station's section, and its value.
    fn platform(&self, (key, platform): (Key<Platform>, &Platform)) -> (String, String) {
        let &Platform { name: _, ref stop_id, station, ref track, ref marks, is_inferred } =
            platform;
        let own_id = &self.names.id(key)[self.names.id(station).len() + 1..];
        let table = match track[..] {
            [only] => Table::default().with("piece", self.id(only.piece)),
            _ => Table::default().with("pieces", list(track.iter().map(|way| self.id(way.piece)))),
        };
        let table = table
            .with_some("marks", (!marks.is_empty()).then(|| list(marks.iter().map(mark))))
            .with_some("stop_id", stop_id.as_ref().map(string))
            .with_some("inferred", is_inferred.then_some(true));
        (
            format!("platforms.{}", toml_key(own_id)),
            self.identified(table, (key, platform), own_id).inline(),
        )
    }
}
