//! The track: places, lanes, the connections between them that journeys use, and turn-backs.
//!
//! A lane ends in a home signal and a track in a starting signal, and track converges only beyond
//! a signal, so a waiting train never fouls a junction.

use std::collections::{BTreeMap, BTreeSet};

use authoring::earth::LatLon;
use authoring::track::{Mark, Track, sides};
use sim_deterministic::Key;
use sim_deterministic::design::{Node, Piece, System};
use sim_deterministic::units::KmPerHour;

use super::Plans;
use super::capacity::Lane;
use super::journey::Journey;
use super::lines::{Laid, Line, Pen, sweep};
use super::places::Place;

/// The metres in a block of lineside signals, on a link that has several lanes.
const MERGING_BLOCK: f64 = 1200.0;
/// Metres between the centres of parallel tracks.
const SPACING: f64 = 4.5;
/// Metres from a platform to the points of its turn-back siding, and what that has besides a train's length.
const THROAT: f64 = 30.0;
const SIDING_OVERRUN: f64 = 20.0;
const SIDING_LIMIT: KmPerHour = KmPerHour(50);
/// Metres by which a platform or a block is longer than the longest train.
const OVERRUN: f64 = 10.0;

/// What has been laid.
pub(super) struct Sketched {
    pub(super) track: Track,
    /// By place and track.
    pub(super) tracks: Vec<Vec<Laid>>,
    /// By link and lane.
    pub(super) lanes: Vec<Vec<Laid>>,
    /// The pieces of the turn-backs, which are kept only if trains use them.
    pub(super) turn_backs: BTreeSet<Key<Piece>>,
}

/// The id of the piece from the end of one track to the start of another.
pub(super) fn connection([from, to]: [Key<Node>; 2]) -> String {
    format!("connection [{from}, {to}]")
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
    pen: Pen,
    place_use: Vec<Use>,
    link_use: Vec<Use>,
    sites: Vec<Site>,
}

pub(super) fn lay(plans: Plans<'_>) -> Sketched {
    let Plans { network, journeys, .. } = plans;
    let (mut place_use, mut link_use) =
        (vec![Use::default(); network.places.len()], vec![Use::default(); network.links.len()]);
    for Journey { class, visits, .. } in journeys {
        for visit in visits {
            let partner = visit.partner.map_or(0, |(other, _)| journeys[other].class.metres);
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
    let mut laying = Laying { plans, pen: Pen::default(), place_use, link_use, sites };
    let (tracks, lanes) = (laying.tracks(), laying.lanes());
    laying.connections(&tracks, &lanes);
    let turn_backs = laying.turn_backs(&tracks);
    Sketched { track: laying.pen.track, tracks, lanes, turn_backs }
}

impl Laying<'_> {
    /// Gives the track that is laid next the signalling of a place.
    fn signal_as(&mut self, place: usize) {
        let system = self.plans.signalling.of(self.plans.network.places[place].mode);
        self.pen.signalling =
            Some(system.usual()).filter(|&own| own != self.plans.company.signalling);
    }

    fn tracks(&mut self) -> Vec<Vec<Laid>> {
        let plans = self.plans;
        let of_place = |(index, place): (usize, &Place)| {
            self.signal_as(index);
            let Site { centre, half_platform, .. } = self.sites[index];
            let track = |track: usize| {
                let id = format!("track {} {track}", place.id);
                let start = self
                    .pen
                    .node(&format!("{id} start"), centre.shifted(-half_platform, offset(track)));
                let end = self
                    .pen
                    .signal(&format!("{id} end"), centre.shifted(half_platform, offset(track)));
                Laid {
                    start,
                    end,
                    pieces: vec![self.pen.piece(&id, [start, end], self.place_use[index].limit)],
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
                .lay(&mut self.pen)
            };
            laid.push(capacity.lanes[index].iter().enumerate().map(lane).collect());
        }
        laid
    }

    fn connections(&mut self, tracks: &[Vec<Laid>], lanes: &[Vec<Laid>]) {
        let mut needed: BTreeMap<[Key<Node>; 2], usize> = BTreeMap::new();
        for [from, to] in
            self.plans.journeys.iter().flat_map(|journey| journey.visits.array_windows())
        {
            let lane = &lanes[to.link.expect("only the first visit has no link")][to.lane];
            needed.insert([tracks[from.place][from.track].end, lane.start], from.place);
            needed.insert([lane.end, tracks[to.place][to.track].start], to.place);
        }
        for (ends, place) in needed {
            self.signal_as(place);
            self.pen.piece(&connection(ends), ends, self.place_use[place].limit);
        }
    }

    /// A siding beyond each place where runs end, which leads to those of its terminus where runs begin the
    /// other way.
    fn turn_backs(&mut self, tracks: &[Vec<Laid>]) -> BTreeSet<Key<Piece>> {
        let Plans { timetable, network, journeys, .. } = self.plans;
        let (termini, mut laid) = (timetable.termini(), BTreeSet::new());
        let mut ends: BTreeMap<_, [BTreeSet<[usize; 2]>; 2]> = BTreeMap::new();
        for journey in journeys {
            for (end, visit) in [journey.first(), journey.last()].into_iter().enumerate() {
                let Place { stop, mode, .. } = network.places[visit.place];
                ends.entry((termini[&(stop, mode)], mode)).or_default()[end]
                    .insert([visit.place, visit.track]);
            }
        }
        for [departures, arrivals] in ends.into_values() {
            for [place, track] in arrivals {
                self.signal_as(place);
                let (Site { centre, half_platform, .. }, id) =
                    (self.sites[place], &network.places[place].id);
                let is_opposite = |it: &&[usize; 2]| {
                    self.sites[it[0]].centre.direction.dot(centre.direction) < 0.0
                };
                let beyond = |it: &[usize; 2]| {
                    let Site { centre: other, half_platform, .. } = self.sites[it[0]];
                    (other.at - centre.at).dot(centre.direction) + half_platform
                };
                let Some(farthest) =
                    departures.iter().filter(is_opposite).map(beyond).reduce(f64::max)
                else {
                    continue;
                };
                let points = centre.shifted(farthest.max(half_platform) + THROAT, 0.0);
                let buffers =
                    points.shifted(f64::from(self.place_use[place].metres) + SIDING_OVERRUN, 0.0);
                let siding = [("points", points), ("buffers", buffers)]
                    .map(|(end, mark)| self.pen.node(&format!("siding {id} {end}"), mark));
                let inward = [tracks[place][track].end, siding[0]];
                laid.insert(self.pen.piece(&format!("siding {id}"), siding, SIDING_LIMIT));
                laid.insert(self.pen.piece(&connection(inward), inward, SIDING_LIMIT));
                for &[place, track] in departures.iter().filter(is_opposite) {
                    let outward = [siding[0], tracks[place][track].start];
                    laid.insert(self.pen.join(
                        &connection(outward),
                        outward.map(|node| sides(node)[1]),
                        SIDING_LIMIT,
                    ));
                }
            }
        }
        laid
    }
}
