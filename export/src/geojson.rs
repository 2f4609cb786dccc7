//! What was built, as a GeoJSON feature collection (RFC 7946) with a feature on each line.

use std::io::{self, Write};

use authoring::earth::LatLon;
use serde_json::{Value, json};
use sim_deterministic::design::{
    Depot, DepotKind, DirectedTrack, Kind, Node, Piece, Platform, Side, Signal, SignalKind, Station,
};
use sim_deterministic::escape::with_unicode_escapes;
use sim_deterministic::units::Millimetres;
use sim_deterministic::{Key, World};

use crate::ExportError;
use crate::polyline::{self, degrees, eastward};

const THERE: &str = "a world has all that its objects refer to";

/// Writes the track, platforms, stations, signals and depots, and counts the features.
pub fn write_geojson(world: &World, output: impl Write) -> Result<usize, ExportError> {
    let design = world.design();
    if design.count(Kind::Piece) + design.count(Kind::Station) + design.count(Kind::Depot) == 0 {
        return Err(ExportError::NothingBuilt);
    }
    let mut this = Collection { world, output: io::BufWriter::new(output), features: 0 };
    write!(this.output, r#"{{"type":"FeatureCollection","#)?;
    if let Some(credit) = &design.company().attribution {
        write!(this.output, r#""attribution":{},"#, text(&json!(credit)))?;
    }
    write!(this.output, r#""features":["#)?;
    design.iter().try_for_each(|(key, piece)| this.piece(key, piece))?;
    design.iter().try_for_each(|(key, platform)| this.platform(key, platform))?;
    design.iter().try_for_each(|(key, station)| this.station(key, station))?;
    design.iter().try_for_each(|(key, signal)| this.signal(key, signal))?;
    design.iter().try_for_each(|(key, depot)| this.depot(key, depot))?;
    writeln!(this.output, "\n]}}")?;
    this.output.flush()?;
    Ok(this.features)
}

fn text(value: &Value) -> String {
    with_unicode_escapes(&value.to_string())
}

fn metres(length: Millimetres) -> f64 {
    f64::from(length.0) / 1000.0
}

fn position(place: LatLon) -> Value {
    json!([place.lon, place.lat])
}

fn point(place: LatLon) -> Value {
    json!({ "type": "Point", "coordinates": position(place) })
}

/// The parts of a line on each side of the antimeridian, which no geometry may cross.
fn cut_at_antimeridian(line: &[LatLon]) -> Vec<Vec<LatLon>> {
    let (mut parts, mut part) = (Vec::new(), vec![line[0]]);
    for &[from, to] in line.array_windows() {
        if (to.lon - from.lon).abs() > 180.0 {
            let (edge, east) = (180_f64.copysign(from.lon), eastward(from.lon, to.lon));
            let share = if east == 0.0 { 0.0 } else { (edge - from.lon) / east };
            let cut = LatLon { lat: from.lat + (to.lat - from.lat) * share, lon: edge };
            let cut = degrees(cut.position());
            part.push(cut);
            parts.push(std::mem::replace(&mut part, vec![LatLon { lon: -edge, ..cut }]));
        }
        part.push(to);
    }
    parts.push(part);
    parts.iter_mut().for_each(Vec::dedup);
    parts.retain(|part| part.len() > 1);
    parts
}

struct Collection<'a, W> {
    world: &'a World,
    output: W,
    features: usize,
}

impl<W: Write> Collection<'_, W> {
    /// Properties that are null are left out.
    fn feature(&mut self, geometry: Value, mut properties: Value) -> io::Result<()> {
        if let Value::Object(properties) = &mut properties {
            properties.retain(|_, value| !value.is_null());
        }
        let comma = if self.features > 0 { "," } else { "" };
        let feature = json!({ "type": "Feature", "properties": properties, "geometry": geometry });
        self.features += 1;
        write!(self.output, "{comma}\n{}", text(&feature))
    }

    fn line(&mut self, track: &[DirectedTrack], properties: &Value) -> io::Result<()> {
        cut_at_antimeridian(&polyline::along(track, self.world)).into_iter().try_for_each(|part| {
            let coordinates: Vec<Value> = part.into_iter().map(position).collect();
            let geometry = json!({ "type": "LineString", "coordinates": coordinates });
            self.feature(geometry, properties.clone())
        })
    }

    fn place(&self, node: Key<Node>) -> LatLon {
        degrees(self.world.design().get(node).expect(THERE).position)
    }

    /// What stands on a sketch is as much a guess as the sketch is.
    fn is_sketch(&self, track: impl IntoIterator<Item = Key<Piece>>) -> bool {
        track.into_iter().any(|piece| self.world.design().get(piece).expect(THERE).is_sketch)
    }

    fn piece(&mut self, key: Key<Piece>, piece: &Piece) -> io::Result<()> {
        let (query, survey) = (self.world.query(), piece.survey);
        let properties = json!({
            "kind": "track",
            "inferred": piece.is_inferred() || piece.is_sketch,
            "key": key.to_string(),
            "name": piece.name,
            "length_m": query.piece_length(key).map(metres),
            "limit_kmh": query.piece_speed(key).map(|limit| limit.0),
            "depth": piece.depth,
            "closed": piece.is_closed,
            "mode": survey.map(|it| it.mode.word()),
            "usage": survey.map(|it| it.usage.word()),
            "direction": survey.map(|it| it.direction.word()),
            "gauge_mm": survey.and_then(|it| Some(it.gauge?.0)),
            "limit_inferred": survey.map(|it| it.is_limit_inferred),
        });
        self.line(&[DirectedTrack::forward(key)], &properties)
    }

    fn platform(&mut self, key: Key<Platform>, platform: &Platform) -> io::Result<()> {
        let properties = json!({
            "kind": "platform",
            "inferred": platform.is_inferred || self.is_sketch(platform.pieces()),
            "key": key.to_string(),
            "name": platform.name,
            "length_m": metres(self.world.query().platform_length(platform)),
            "station": self.world.design().get(platform.station).expect(THERE).name,
            "stop_id": platform.stop_id,
        });
        self.line(&platform.track, &properties)
    }

    fn station(&mut self, key: Key<Station>, station: &Station) -> io::Result<()> {
        let properties = json!({
            "kind": "station", "inferred": false, "key": key.to_string(), "name": station.name
        });
        self.feature(point(degrees(station.position)), properties)
    }

    fn signal(&mut self, key: Key<Signal>, signal: &Signal) -> io::Result<()> {
        let (node, side) = (signal.guards.node, signal.guards.side);
        let front = self.world.design().get(node).expect(THERE).bearing;
        let bearing = if side == Side::Front { front } else { front.reversed() };
        let (kind, limit) = match signal.kind {
            SignalKind::Path => ("path", None),
            SignalKind::OneWay => ("one-way", None),
            SignalKind::Speed { limit, .. } => ("speed", Some(limit.0)),
        };
        let properties = json!({
            "kind": "signal",
            "inferred": signal.is_inferred || self.is_sketch(self.world.query().pieces_at(node)),
            "key": key.to_string(),
            "name": signal.name,
            "signal": kind,
            "bearing": f64::from(bearing.0) / 100.0,
            "limit_kmh": limit,
        });
        self.feature(point(self.place(node)), properties)
    }

    fn depot(&mut self, key: Key<Depot>, depot: &Depot) -> io::Result<()> {
        let track = self.world.query().pieces_at(depot.doors[0]);
        let properties = json!({
            "kind": "depot",
            "inferred": depot.kind != DepotKind::Built || self.is_sketch(track),
            "key": key.to_string(),
            "name": depot.name,
            "off_map": depot.kind == DepotKind::OffMap,
        });
        let geometry = match depot.kind {
            DepotKind::Built | DepotKind::Inferred => point(self.place(depot.doors[0])),
            DepotKind::OffMap => {
                let doors = depot.doors.iter().map(|&door| position(self.place(door)));
                json!({ "type": "MultiPoint", "coordinates": doors.collect::<Vec<_>>() })
            }
        };
        self.feature(geometry, properties)
    }
}
