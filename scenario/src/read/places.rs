//! Stations with their platforms, walks and depots.

use sim_deterministic::Position;
use sim_deterministic::design::{
    Depot, DepotKind, DirectedTrack, Neighbourhood, Platform, Station, Walk,
};
use sim_deterministic::limits;
use sim_deterministic::units::Millimetres;

use super::{Heading, Reader, name, platforms};
use crate::value::{Fields, Value, all};
use crate::{plane, quantities};
use authoring::quoting::quoted;

const POSITION: [&str; 4] = ["x", "y", "lat", "lon"];
const STATION_KEYS: [&str; 9] =
    ["platforms", "population", "catchment", "x", "y", "lat", "lon", "name", "key"];

fn neighbourhood(row: Value<'_>) -> Option<Neighbourhood> {
    let fields = row.fields(&["tile", "people", "distance"])?;
    let tile = fields.need("tile", |tile| {
        let [column, row] =
            tile.pair("a column and a row")?.map(|it| quantities::whole(it, 0..=u16::MAX));
        Some([column?, row?])
    });
    let people = fields.need("people", |it| quantities::people(it, limits::RESIDENTS));
    let distance =
        fields.need("distance", |it| quantities::length(it, Millimetres(0)..=limits::CATCHMENT));
    Some(Neighbourhood { tile: tile?, people: people?, distance: distance? })
}

fn catchment(fields: &Fields<'_>) -> Option<Option<Vec<Neighbourhood>>> {
    let Some(population) = fields.get("population") else {
        return fields.maybe("catchment", |rows| rows.list(neighbourhood));
    };
    fields.forbid(&["catchment"], "cannot be used with population");
    Some(Some(vec![Neighbourhood::unshared(quantities::people(population, limits::RESIDENTS)?)]))
}

impl Reader {
    pub(super) fn places(&mut self, tables: &Fields<'_>) {
        tables.entries("stations").into_iter().for_each(|entry| self.station(entry));
        self.each(tables, &["between", "key"], |reader, fields| {
            let pair = fields.need("between", |pair| pair.pair("two stations"))?;
            let [one, other] = pair.map(|station| reader.find(station));
            Some(Walk { stations: [one?, other?] })
        });
        self.each(tables, &["doors", "kind", "name", "key"], |reader, fields| {
            let doors = fields.need("doors", |doors| doors.list(|door| reader.find(door)));
            let kind = fields.or("kind", DepotKind::Built, |it| it.word(DepotKind::WORDS));
            Some(Depot { name: name(fields)?, doors: doors?, kind: kind? })
        });
    }

    fn station(&mut self, entry: Value<'_>) {
        let lists_platforms =
            |fields: &Fields<'_>| fields.maybe("platforms", Value::entries).is_some();
        let Some(fields) = entry.fields(&STATION_KEYS).filter(lists_platforms) else {
            self.unread.insert("platforms");
            self.add::<Station>(Heading::of(entry, None), None);
            return;
        };
        let (mut platforms, mut pieces) = (Vec::new(), Vec::new());
        for platform in fields.entries("platforms") {
            let fields = platform.fields_or_first(&platforms::KEYS);
            pieces.push(fields.as_ref().and_then(|fields| self.platform_track(fields)));
            platforms.push((platform, fields));
        }
        // A script adds platforms to a station that stands by giving nothing else for it.
        let only_adds = fields.count() == 1 && !platforms.is_empty();
        let station = self.look_up(entry.key).filter(|_| only_adds).unwrap_or_else(|| {
            let (name, position) = (name(&fields), self.station_position(&fields, &pieces));
            let station = (name.zip(position).zip(catchment(&fields)))
                .map(|((name, position), catchment)| Station { name, position, catchment });
            self.add(Heading::of(entry, Some(&fields)), station)
        });
        for ((place, fields), track) in platforms.into_iter().zip(pieces) {
            let platform = fields.as_ref().and_then(|fields| {
                let (name, stop_id) = (name(fields), fields.maybe("stop_id", Value::string));
                let marks = platforms::marks(fields);
                let is_inferred = fields.or("inferred", false, Value::flag);
                Some(Platform {
                    is_inferred: is_inferred?,
                    name: name?,
                    stop_id: stop_id?,
                    station: station?,
                    track: track?,
                    marks: marks?,
                })
            });
            let id = format!("{}/{}", entry.key, place.key);
            if self
                .add(Heading { id: &id, ..Heading::of(place, fields.as_ref()) }, platform)
                .is_none()
            {
                // A stop at the station would otherwise be refused for want of this platform.
                self.names.stations.keys.insert(entry.key.to_owned(), None);
            }
        }
    }

    fn station_position(
        &self,
        fields: &Fields<'_>,
        pieces: &[Option<Vec<DirectedTrack>>],
    ) -> Option<Position> {
        if POSITION.iter().any(|key| fields.get(key).is_some()) {
            return self.position(fields);
        }
        let ends = |track: &Option<Vec<DirectedTrack>>| {
            let (first, last) = (*track.as_ref()?.first()?, *track.as_ref()?.last()?);
            let end = |way: DirectedTrack| {
                Some(self.design().get(way.piece)?.ends[usize::from(way.backward)])
            };
            Some([end(first)?, end(last.reversed())?])
        };
        let nodes = all(pieces.iter().map(ends))?
            .into_iter()
            .flatten()
            .filter_map(|end| self.design().get(end.node));
        plane::middle(nodes.map(|node| node.position).collect()).or_else(|| {
            fields
                .whole
                .refuse(format!("{} needs platforms or a position", quoted(fields.whole.key)))
        })
    }
}
