//! The track: places, lanes, the connections between them that journeys use, and depots.
//!
//! A lane ends in a home signal and a track in a starting signal, and track converges only beyond
//! a signal, so a waiting train never fouls a junction.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Depot, Node, System};
use sim_deterministic::units::KmPerHour;

use super::lines::{Laid, Line, Mark, sweep};
use super::{Plans, name};
use crate::capacity::Lane;
use crate::journey::Journey;
use crate::network::Place;
use authoring::builder::Builder;
use authoring::earth::LatLon;

/// The metres in a block of lineside signals, on a link that has several lanes.
const MERGING_BLOCK: f64 = 1200.0;
/// Metres between the centres of parallel tracks.
const SPACING: f64 = 4.5;
/// Metres from a platform to the depot's door.
const DEPOT_ROAD: f64 = 50.0;
/// Metres by which a platform or a block is longer than the longest train.
const OVERRUN: f64 = 10.0;
/// Metres between signals on a return track.
const RETURN_BLOCK: f64 = 1500.0;

/// The keys that stations and schedules refer to.
pub(super) struct TrackKeys {
    /// By place and track.
    pub(super) tracks: Vec<Vec<Laid>>,
    /// By link and lane.
    pub(super) lanes: Vec<Vec<Laid>>,
    /// By yard. One whose every run goes straight on into another has no door, and is not built.
    pub(super) depots: Vec<Key<Depot>>,
}

/// The longest and the fastest of the trains that use some track.
#[derive(Clone, Copy, Default)]
struct Use {
    metres: u16,
    limit: KmPerHour,
}

/// The size of a place, which shrinks to fit between close stops.
#[derive(Clone, Copy)]
struct Site {
    centre: Mark,
    half_platform: f64,
    /// From the centre to where the lanes begin and end.
    extent: f64,
}

fn offset(slot: usize) -> f64 {
    SPACING * (slot as f64 + 0.5)
}

struct Laying<'a> {
    plans: Plans<'a>,
    builder: &'a mut Builder,
    place_use: Vec<Use>,
    link_use: Vec<Use>,
    sites: Vec<Site>,
    /// By yard.
    doors: Vec<BTreeSet<Key<Node>>>,
}

pub(super) fn lay(plans: Plans<'_>, builder: &mut Builder) -> TrackKeys {
    let Plans { network, fleet, .. } = plans;
    let (mut place_use, mut link_use) =
        (vec![Use::default(); network.places.len()], vec![Use::default(); network.links.len()]);
    for Journey { class, visits, .. } in &fleet.journeys {
        for visit in visits {
            let partner = visit.partner.map_or(0, |(other, _)| fleet.journeys[other].class.metres);
            for used in visit
                .link
                .map(|link| &mut link_use[link])
                .into_iter()
                .chain([&mut place_use[visit.place]])
            {
                *used = Use {
                    metres: used.metres.max(class.metres + partner),
                    limit: used.limit.max(class.top_speed),
                };
            }
        }
    }
    let sites = (network.places.iter().zip(&place_use))
        .map(|(place, used)| {
            let half_platform =
                (f64::from(used.metres).midpoint(OVERRUN)).min(0.25 * place.room).max(3.0);
            let throat = (0.1 * place.room).min(half_platform).max(2.0);
            Site {
                centre: Mark { at: place.centre, direction: place.direction },
                half_platform,
                extent: half_platform + throat,
            }
        })
        .collect();
    let doors = vec![BTreeSet::new(); fleet.yards.leaders.len()];
    let mut laying = Laying { plans, builder, place_use, link_use, sites, doors };
    let (tracks, lanes) = (laying.tracks(), laying.lanes());
    laying.connections(&tracks, &lanes);
    fleet.yards.retraced.iter().for_each(|&journey| laying.return_track(&fleet.journeys[journey]));
    TrackKeys { tracks, lanes, depots: laying.depots() }
}

impl Laying<'_> {
    /// Gives the track that is laid next the signalling of a place.
    fn signal_as(&mut self, place: usize) {
        let system = self.plans.signalling.of(self.plans.network.places[place].mode);
        self.builder.signalling =
            Some(system.usual()).filter(|&own| own != self.plans.company.signalling);
    }

    fn tracks(&mut self) -> Vec<Vec<Laid>> {
        let plans = self.plans;
        let of_place = |(index, place): (usize, &Place)| {
            self.signal_as(index);
            let Site { centre, half_platform, .. } = self.sites[index];
            let track = |track: usize| {
                let id = format!("track {} {track}", place.id);
                let start = centre
                    .shifted(-half_platform, offset(track))
                    .node(&format!("{id} start"), self.builder);
                let end = centre
                    .shifted(half_platform, offset(track))
                    .signal(&format!("{id} end"), self.builder);
                Laid {
                    start,
                    end,
                    first_piece: self.builder.piece(
                        Key::derived(&id),
                        [start, end],
                        self.place_use[index].limit,
                    ),
                }
            };
            (0..self.plans.capacity.tracks[index].len()).map(track).collect()
        };
        plans.network.places.iter().enumerate().map(of_place).collect()
    }

    /// The ends of a link's centre line, and the points between.
    fn centre_line(&self, link: usize) -> ([Mark; 2], Vec<LatLon>) {
        let link = &self.plans.network.links[link];
        let (from, to) = (self.sites[link.from], self.sites[link.to]);
        let ends = [from.centre.shifted(from.extent, 0.0), to.centre.shifted(-to.extent, 0.0)];
        if !link.hop.is_shaped {
            return (ends, sweep(ends));
        }
        // A place is straight and may lie off the shape, so leave room to get back onto it.
        let (course, room) = (&link.hop.course, |site: Site| 1.3 * site.extent);
        (ends, course.points_between(room(from), course.metres() - room(to)).to_vec())
    }

    fn lanes(&mut self) -> Vec<Vec<Laid>> {
        let Plans { network, capacity, .. } = self.plans;
        // How many lanes leave and enter each place so far. Each lies beside the one before.
        let mut slots = vec![[0; 2]; network.places.len()];
        let mut laid = Vec::new();
        for (index, link) in network.links.iter().enumerate() {
            self.signal_as(link.from);
            let (ends, between) = self.centre_line(index);
            let Use { metres, limit } = self.link_use[index];
            // Where lanes merge, a train must be able to wait its turn without crawling all the way.
            let system = self.plans.signalling.of(network.places[link.from].mode);
            let fewest_blocks = match (system, capacity.lanes[index].len()) {
                (System::Lineside, 2..) => (link.hop.course.metres() / MERGING_BLOCK) as usize,
                _ => 1,
            };
            let lane = |(number, lane): (usize, &Lane)| {
                let id = &format!(
                    "lane {} {} {number}",
                    network.places[link.from].id, network.places[link.to].id
                );
                let offsets = [(link.from, 0), (link.to, 1)].map(|(place, end)| {
                    slots[place][end] += 1;
                    offset(slots[place][end] - 1)
                });
                let shortest_block = f64::from(metres) + OVERRUN;
                Line {
                    id,
                    ends,
                    between: &between,
                    offsets,
                    blocks: lane.blocks.max(fewest_blocks),
                    shortest_block,
                    limit,
                }
                .lay(self.builder)
            };
            laid.push(capacity.lanes[index].iter().enumerate().map(lane).collect());
        }
        laid
    }

    /// The door by which trains come out to a place, or go in from it.
    fn door(&mut self, place: usize, is_way_out: bool) -> Key<Node> {
        let id = format!("door {} {is_way_out}", self.plans.network.places[place].id);
        if self.doors[self.plans.fleet.yards.at(place)].insert(Key::derived(&id)) {
            let Site { centre, half_platform, .. } = self.sites[place];
            let (along, beside) =
                (half_platform + DEPOT_ROAD, offset(self.plans.capacity.tracks[place].len() + 2));
            match is_way_out {
                // Its one-way signal keeps trains from backing in by it.
                true => centre.shifted(-along, beside).signal(&id, self.builder),
                false => centre.shifted(along, beside).node(&id, self.builder),
            };
        }
        Key::derived(&id)
    }

    fn connections(&mut self, tracks: &[Vec<Laid>], lanes: &[Vec<Laid>]) {
        let mut needed: BTreeMap<[Key<Node>; 2], usize> = BTreeMap::new();
        for journey in &self.plans.fleet.journeys {
            let (mut from, mut place) =
                (self.door(journey.first().place, true), journey.first().place);
            for visit in &journey.visits {
                if let Some(lane) = visit.link.map(|link| lanes[link][visit.lane]) {
                    needed.insert([from, lane.start], place);
                    from = lane.end;
                }
                let track = tracks[visit.place][visit.track];
                needed.insert([from, track.start], visit.place);
                (from, place) = (track.end, visit.place);
            }
            needed.insert([from, self.door(place, false)], place);
        }
        for (ends, place) in needed {
            self.signal_as(place);
            self.builder.piece(
                Key::derived(&format!("connection [{}, {}]", ends[0], ends[1])),
                ends,
                self.place_use[place].limit,
            );
        }
    }

    /// A track from the depot where a journey ends to the one where it began, on its left.
    fn return_track(&mut self, journey: &Journey) {
        let Plans { network, fleet, .. } = self.plans;
        let mut between = Vec::new();
        for link in journey.visits.iter().filter_map(|visit| visit.link) {
            let ([from, to], points) = self.centre_line(link);
            between.extend([&[from.at], points.as_slice(), &[to.at]].concat());
        }
        between.reverse();
        self.signal_as(journey.first().place);
        let places = [journey.last().place, journey.first().place];
        let ends = places.map(|place| Mark {
            direction: network.places[place].direction * -1.0,
            ..self.sites[place].centre
        });
        let line = Line {
            id: &format!(
                "return {} {}",
                network.places[places[0]].id, network.places[places[1]].id
            ),
            ends,
            between: &between,
            offsets: [offset(2); 2],
            blocks: usize::MAX,
            shortest_block: RETURN_BLOCK,
            limit: journey.class.top_speed,
        };
        let Laid { start, end, .. } = line.lay(self.builder);
        self.doors[fleet.yards.at(places[0])].insert(start);
        self.doors[fleet.yards.at(places[1])].insert(end);
    }

    fn depots(self) -> Vec<Key<Depot>> {
        let Plans { timetable, network, fleet, .. } = self.plans;
        let depot = |(&leader, doors): (&usize, BTreeSet<Key<Node>>)| {
            let place = &network.places[leader];
            let key = Key::derived(&place.id);
            if !doors.is_empty() {
                let name = name(&format!("{} depot", timetable.stops[place.stop].station_name));
                self.builder.add(key, Depot::new(name, doors.into_iter().collect()));
            }
            key
        };
        fleet.yards.leaders.iter().zip(self.doors).map(depot).collect()
    }
}
