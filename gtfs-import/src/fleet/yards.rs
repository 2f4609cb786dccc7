//! Depots, one for each cluster of places where runs begin or end, and empty moves between them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::Time;
use crate::feed::Timetable;
use crate::journey::Journey;
use crate::network::Network;
use authoring::stock::Class;

/// A depot serves the places within this many metres of its first.
const REACH: f64 = 700.0;
/// An empty move is given this long, and a quarter more than the slowest train it may follow.
const EMPTY_MARGIN: Time = 300;

/// A way from one depot to another with no depot between.
struct Road {
    seconds: Time,
    metres: f64,
    /// For a road that no run provides, the journey that it must be laid alongside, backwards.
    retraces: Option<usize>,
}

/// The depots that an empty train passes through, the last included, and how long it takes.
#[derive(Clone)]
pub(super) struct EmptyMove {
    pub(super) through: Vec<usize>,
    pub(super) seconds: Time,
}

pub(crate) struct Yards {
    /// The first place of each.
    pub(crate) leaders: Vec<usize>,
    /// The journeys alongside which an empty move needs a return track.
    pub(crate) retraced: BTreeSet<usize>,
    of_place: BTreeMap<usize, usize>,
    roads: BTreeMap<(usize, usize), Road>,
    moves_from: BTreeMap<(Class, usize), BTreeMap<usize, EmptyMove>>,
}

impl Yards {
    pub(super) fn find(network: &Network, timetable: &Timetable) -> Self {
        let ends = network
            .patterns
            .iter()
            .flat_map(|pattern| [pattern.places.first(), pattern.places.last()]);
        let mut ends: Vec<usize> = ends.flatten().copied().collect();
        // In order of id, so that a depot does not change its key with the number of trips.
        ends.sort_by_key(|&place| (&timetable.stops[network.places[place].stop].id, place));
        let (mut leaders, mut of_place): (Vec<usize>, _) = (Vec::new(), BTreeMap::new());
        for end in ends {
            let place = &network.places[end];
            let serves = |&leader: &usize| {
                let leader = &network.places[leader];
                leader.mode == place.mode && leader.centre.metres_to(place.centre) <= REACH
            };
            let yard = leaders.iter().position(serves).unwrap_or_else(|| {
                leaders.push(end);
                leaders.len() - 1
            });
            of_place.insert(end, yard);
        }
        Self {
            leaders,
            retraced: BTreeSet::new(),
            of_place,
            roads: BTreeMap::new(),
            moves_from: BTreeMap::new(),
        }
    }

    /// The depot of a place where a run begins or ends.
    pub(crate) fn at(&self, place: usize) -> usize {
        self.of_place[&place]
    }

    pub(crate) fn ends(&self, journey: &Journey) -> (usize, usize) {
        (self.at(journey.first().place), self.at(journey.last().place))
    }

    /// Notes the roads that journeys provide, and adds one back wherever there is no way home.
    pub(super) fn connect(&mut self, journeys: &[Journey]) {
        let mut models: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (index, journey) in journeys.iter().enumerate() {
            let (ends, seconds) =
                (self.ends(journey), journey.last().departure - journey.first().arrival);
            let road = self.roads.entry(ends).or_insert(Road {
                seconds,
                metres: journey.metres,
                retraces: None,
            });
            road.seconds = road.seconds.max(seconds);
            models.entry(ends).or_insert(index);
        }
        let mut models: Vec<_> = models.into_iter().collect();
        models.sort_by_key(|&(_, model)| journeys[model].metres as u64);
        for ((from, to), model) in models {
            if self.empty_move(journeys[model].class, to, from).is_none() {
                let back = Road { retraces: Some(model), ..self.roads[&(from, to)] };
                self.roads.insert((to, from), back);
                self.moves_from.clear();
            }
        }
    }

    /// The quickest empty move between two depots.
    pub(super) fn empty_move(
        &mut self,
        class: Class,
        from: usize,
        to: usize,
    ) -> Option<&EmptyMove> {
        let search = || {
            let mut moves: BTreeMap<usize, EmptyMove> = BTreeMap::new();
            let mut frontier = BinaryHeap::from([Reverse((0, from, Vec::new()))]);
            while let Some(Reverse((seconds, yard, through))) = frontier.pop() {
                if moves.contains_key(&yard) {
                    continue;
                }
                for (&(_, next), road) in self.roads.range((yard, 0)..(yard + 1, 0)) {
                    let running = road
                        .seconds
                        .max((road.metres * 3.6 / f64::from(class.top_speed.0)) as Time);
                    let arrival = seconds + running + running / 4 + EMPTY_MARGIN;
                    frontier.push(Reverse((arrival, next, [through.as_slice(), &[next]].concat())));
                }
                moves.insert(yard, EmptyMove { through, seconds });
            }
            moves
        };
        self.moves_from.entry((class, from)).or_insert_with(search).get(&to)
    }

    /// Has track laid for an empty move that a train will make.
    pub(super) fn provide_for(&mut self, mut from: usize, empty_move: &EmptyMove) {
        for &to in &empty_move.through {
            self.retraced.extend(self.roads[&(from, to)].retraces);
            from = to;
        }
    }
}
