//! The depots that trains use, with a door wherever one goes in or comes out.

use std::collections::{BTreeMap, BTreeSet};

use authoring::earth::LatLon;
use authoring::quoting::quoted;
use authoring::track::name;
use sim_deterministic::Key;
use sim_deterministic::design::{Depot, DepotKind, Node};

use super::{Origin, Works};
use crate::planning::{Plan, Stabling, Task, sidings_id};

pub(super) type DepotKeys = BTreeMap<Stabling, Key<Depot>>;

impl Works<'_> {
    fn nearest_station(&self, at: LatLon) -> &str {
        let nearest =
            self.timetable.stops.iter().min_by_key(|stop| stop.at.metres_to(at).to_bits());
        nearest.map_or("", |stop| &stop.station_name)
    }

    pub(super) fn depots(&mut self, plan: &Plan) -> DepotKeys {
        let mut doors: BTreeMap<Stabling, BTreeSet<Key<Node>>> = BTreeMap::new();
        for (_, task) in plan.duties.iter().flat_map(|duty| &duty.tasks) {
            let (door, metres) = match task {
                Task::In(door) => (door, door.span.end()),
                Task::Out(door) => (door, door.span.start()),
                Task::Working(_) | Task::Empty(_) => continue,
            };
            let way = door.span.way;
            self.links.cut(&mut self.track, way.link, metres);
            // A waypoint can then tell a train which end to come out at.
            if matches!(task, Task::Out(_)) && self.links.pieces(door.span).len() <= 1 {
                self.links.cut(&mut self.track, way.link, door.span.middle());
            }
            doors
                .entry(door.stabling)
                .or_default()
                .insert(self.links.joint(&self.track, way, metres).node);
        }
        let (stops, is_real) = (&self.timetable.stops, !matches!(self.origin, Origin::Sketch(_)));
        let depot = |(stabling, doors): (Stabling, BTreeSet<Key<Node>>)| {
            let doors: Vec<Key<Node>> = doors.into_iter().collect();
            let places: Vec<LatLon> =
                doors.iter().map(|door| self.track.nodes[door].position.into()).collect();
            let (id, called, kind) = match stabling {
                Stabling::Depot(key) => return (stabling, key),
                Stabling::Yard(yard) => {
                    let at = plan.yards[yard];
                    (
                        format!("yard {at}"),
                        format!("{} yard", self.nearest_station(at)),
                        DepotKind::Built,
                    )
                }
                Stabling::Sidings(stop, mode) => {
                    let stop = &stops[stop];
                    let why = format!(
                        "trains wait between runs at {}, and have no clear way to a yard",
                        quoted(&stop.station_name)
                    );
                    let id = sidings_id(stop, mode);
                    let is_new = !self.track.depots.contains_key(&Key::derived(&id));
                    (is_real && is_new).then(|| self.track.infer("sidings", why, places[0], 0.0));
                    let kind = if is_real { DepotKind::Inferred } else { DepotKind::Built };
                    (id, format!("{} sidings", stop.station_name), kind)
                }
                Stabling::OffMap => {
                    let why = "trains come from the rest of the railway here, or go to it";
                    places
                        .iter()
                        .filter(|_| is_real)
                        .for_each(|&at| self.track.infer("edge of the map", why, at, 0.0));
                    ("off the map".to_owned(), "Beyond the map".to_owned(), DepotKind::OffMap)
                }
            };
            let key = Key::derived(&id);
            let depot = self.track.depots.entry(key).or_insert(Depot {
                name: name(&called),
                doors: Vec::new(),
                kind,
            });
            depot.doors = depot
                .doors
                .iter()
                .copied()
                .chain(doors)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            (stabling, key)
        };
        doors.into_iter().map(depot).collect()
    }
}
