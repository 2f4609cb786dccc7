//! `stops.txt`: the platforms that are called at, under their stations.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Seek, Write};

use authoring::earth::LatLon;
use sim_deterministic::design::{Design, Platform, Station};
use sim_deterministic::{Key, World};

use super::archive::{Archive, name_or};
use super::ids::Ids;
use super::shift::Shift;
use crate::THERE;
use crate::patterns::StopKey;
use crate::polyline::{Curve, degrees};
use crate::spreadsheet::field;
use crate::week::Week;

const COLUMNS: [&str; 7] = [
    "stop_id",
    "stop_name",
    "stop_lat",
    "stop_lon",
    "location_type",
    "parent_station",
    "platform_code",
];

pub(super) struct Stop {
    pub(super) id: String,
    pub(super) station: Key<Station>,
    pub(super) platforms: BTreeSet<Key<Platform>>,
}

pub(super) struct Stops {
    pub(super) stops: Vec<Stop>,
    /// For each call of each pattern, a place in `stops`.
    pub(super) of_calls: Vec<Vec<usize>>,
    /// The id of each station that has a stop, and the places of its stops.
    pub(super) stations: BTreeMap<Key<Station>, (String, Vec<usize>)>,
}

pub(super) fn station_name(key: Key<Station>, design: &Design) -> String {
    name_or(&design.get(key).expect(THERE).name, "Station", key)
}

impl Stops {
    fn of(week: &Week<'_>, world: &World) -> Self {
        let design = world.design();
        let (mut places, mut wanted, mut stops) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut of_calls = Vec::new();
        for pattern in &week.patterns {
            let calls = pattern.calls.iter().map(|call| {
                let key = StopKey::of(pattern.service, call, design);
                let place = *places.entry(key).or_insert_with(|| {
                    let Platform { name, station, .. } = design.get(call.platform).expect(THERE);
                    wanted.push(match key {
                        StopKey::Imported(_, id) => (field(id), true),
                        StopKey::Platform(_) => {
                            (field(&format!("{}/{name}", station_name(*station, design))), false)
                        }
                    });
                    let (id, platforms) = Default::default();
                    stops.push(Stop { id, station: *station, platforms });
                    stops.len() - 1
                });
                stops[place].platforms.insert(call.platform);
                place
            });
            of_calls.push(calls.collect());
        }
        let (mut ids, mut stations) = (Ids::default(), BTreeMap::new());
        for (place, id) in ids.take_all(wanted).into_iter().enumerate() {
            let station = stops[place].station;
            let first = || (ids.take(station_name(station, design)), Vec::new());
            stations.entry(station).or_insert_with(first).1.push(place);
            stops[place].id = id;
        }
        Self { stops, of_calls, stations }
    }

    pub(super) fn write(
        archive: &mut Archive<impl Write + Seek>,
        week: &Week<'_>,
        (world, shift): (&World, Shift),
    ) -> io::Result<Self> {
        let (this, design) = (Self::of(week, world), world.design());
        let rows = this.stations.iter().flat_map(|(&station, (parent, places))| {
            let row = move |id: &str, at: LatLon, rest: [&str; 3]| {
                let ([lat, lon], [kind, parent, code]) =
                    (shift.coordinates(at), rest.map(str::to_owned));
                [id.to_owned(), station_name(station, design), lat, lon, kind, parent, code]
            };
            let stops = places.iter().map(|&place| &this.stops[place]).map(move |stop| {
                let first = stop.platforms.first().and_then(|&it| design.get(it)).expect(THERE);
                let code =
                    if stop.platforms.len() == 1 { field(&first.name) } else { String::new() };
                row(&stop.id, Curve::of(first.piece(), world).at(0.5), ["0", parent, &code])
            });
            let at = degrees(design.get(station).expect(THERE).position);
            [row(parent, at, ["1", "", ""])].into_iter().chain(stops)
        });
        archive.table("stops.txt", COLUMNS, rows)?;
        Ok(this)
    }

    pub(super) fn rows(&self) -> usize {
        self.stops.len() + self.stations.len()
    }
}
