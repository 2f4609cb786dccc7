//! The tutorial's ground, and what the player has built on it.

use std::collections::BTreeSet;

use basemap::Mercator;
use sim_deterministic::design::{Company, Difficulty, Station};
use sim_deterministic::units::{Money, People};
use sim_deterministic::{Author, Command, Key, World};

use crate::railway::{Bounds, Railway, Track, apart, metres, mix};

/// Who lives around any station, since the ground has no map.
pub(super) const NEIGHBOURS: People = People(20_000);
const MIDDLE: Mercator = Mercator { x: 0.5, y: 0.45 };
const SUGGESTED_METRES: f64 = 3000.0;
/// A terminus, with its points, lies within this many metres of the end of the track.
const TERMINUS_METRES: f64 = 450.0;

/// Plain ground with no railway, and money that a player who strays cannot run out of.
pub(crate) fn world() -> World {
    let (mut world, mut company) =
        (World::default(), Difficulty::Sandbox.company(Company::default(), Money(0)));
    company.habits.usual_catchment = NEIGHBOURS;
    world.apply(Author::SCENARIO, &Command::SetCompany(company)).expect("these are in range");
    world
}

fn ends_of(track: &Track) -> [Mercator; 2] {
    [0.0, 1.0].map(|end| track.curve.point(end))
}

fn farthest(points: &[Mercator], from: Mercator) -> Mercator {
    let order = |a: &Mercator, b: &Mercator| apart(from, *a).total_cmp(&apart(from, *b));
    points.iter().copied().max_by(order).unwrap_or(from)
}

/// The longest stretch of track that hangs together. Whatever else has been laid is left alone.
fn main_line(railway: &Railway) -> Vec<&Track> {
    let (mut seen, mut longest) = (BTreeSet::new(), Vec::new());
    let length = |tracks: &[&Track]| tracks.iter().map(|track| track.metres).sum::<f64>();
    for first in railway.tracks.iter() {
        let (mut joined, mut ahead) = (Vec::new(), vec![first]);
        while let Some(track) = ahead.pop() {
            if seen.insert(track.key) {
                joined.push(track);
                let beyond = ends_of(track).into_iter().flat_map(|end| railway.tracks_at(end));
                ahead.extend(beyond.map(|(next, _)| next));
            }
        }
        if length(&joined) > length(&longest) {
            longest = joined;
        }
    }
    longest
}

/// The player's main line, or with no track the one that is suggested.
pub(super) struct Site {
    pub(super) has_track: bool,
    /// From the west.
    pub(super) ends: [Mercator; 2],
    /// Whether trains can call and turn back at each of them.
    pub(super) has_terminus: [bool; 2],
    /// In order from the first end.
    pub(super) stations: Vec<(Key<Station>, Mercator)>,
    pub(super) has_depot: bool,
    /// Points along its track that are on no platform.
    plain: Vec<Mercator>,
}

impl Site {
    pub(super) fn of(railway: &Railway) -> Self {
        let tracks = main_line(railway);
        let joints: Vec<_> = tracks.iter().flat_map(|track| ends_of(track)).collect();
        let meeting = |is_wanted: fn(usize) -> bool| -> Vec<_> {
            joints.iter().copied().filter(|&at| is_wanted(railway.tracks_at(at).len())).collect()
        };
        let (buffers, points) = (meeting(|count| count == 1), meeting(|count| count > 2));
        let tips = if buffers.len() > 1 { &buffers } else { &joints };
        let mut ends = match tips.first().map(|&any| farthest(tips, any)) {
            Some(end) => [end, farthest(tips, end)],
            None => [-0.5, 0.5].map(|side| Mercator {
                x: MIDDLE.x + side * SUGGESTED_METRES / MIDDLE.metres_per_unit(),
                ..MIDDLE
            }),
        };
        ends.sort_by(|a, b| a.x.total_cmp(&b.x));

        let places: BTreeSet<_> = tracks.iter().filter_map(|track| track.station).collect();
        let places = places.into_iter().filter_map(|station| railway.station(station));
        let mut stations: Vec<_> = places.map(|place| (place.key, place.at)).collect();
        stations.sort_by(|a, b| apart(ends[0], a.1).total_cmp(&apart(ends[0], b.1)));
        let has_terminus = ends.map(|end| {
            let is_near = |at| metres(end, at) < TERMINUS_METRES;
            stations.iter().any(|it| is_near(it.1)) && points.iter().copied().any(is_near)
        });
        let has_depot =
            railway.depots.iter().any(|it| joints.iter().any(|&at| metres(at, it.1) < 1.0));
        let plain = tracks.iter().filter(|track| !track.is_platform()).flat_map(|track| {
            (1..16).map(|sixteenth| track.curve.point(f64::from(sixteenth) / 16.0))
        });
        let (has_track, plain) = (!tracks.is_empty(), plain.collect());
        Self { has_track, ends, has_terminus, stations, has_depot, plain }
    }

    /// From end to end, as the crow flies.
    pub(super) fn metres(&self) -> f64 {
        metres(self.ends[0], self.ends[1])
    }

    /// The plain track that is nearest to a share of the way from one end to the other.
    pub(super) fn plain_track(&self, share: f64) -> Mercator {
        let wanted = mix(self.ends[0], self.ends[1], share);
        let order = |a: &Mercator, b: &Mercator| apart(wanted, *a).total_cmp(&apart(wanted, *b));
        self.plain.iter().copied().min_by(order).unwrap_or(wanted)
    }

    /// All of it, with room for its termini.
    pub(super) fn bounds(&self) -> Bounds {
        let points = self.plain.iter().chain(&self.ends).map(|&at| Bounds::at(at));
        let bounds = points.fold(Bounds::at(self.ends[0]), Bounds::with);
        bounds.grown(TERMINUS_METRES / 2.0 / self.ends[0].metres_per_unit())
    }
}
