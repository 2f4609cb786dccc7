//! Where a station belongs among the stops of a line.

use sim_deterministic::Key;
use sim_deterministic::design::{Design, Station};

/// The station of each stop from the first to the last, which for a line that goes round is the
/// first again. A waypoint has none.
pub(crate) type Course = [Option<Key<Station>>];

/// Where a new station goes, in every pattern and in both directions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placing {
    /// Between two that follow each other.
    Between([Key<Station>; 2]),
    /// Beyond one at which trains end or turn back.
    Beyond(Key<Station>),
}

/// One stop of a line that has been given a station.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visit {
    /// One that it had, by its place.
    Old(usize),
    /// The new station.
    New,
}

fn turns_back(course: &Course, place: usize) -> bool {
    let [before, after] = [place.wrapping_sub(1), place + 1].map(|it| course.get(it));
    let last = course.len() - 1;
    match before.zip(after) {
        Some((before, after)) => before == after,
        // The ends of a ring are no terminus.
        None => course[0] != course[last] || course.get(1) == course.get(last.wrapping_sub(1)),
    }
}

impl Placing {
    /// The place that adds least to the way as the crow flies. An extension counts once.
    pub fn of(station: Key<Station>, courses: &[&Course], design: &Design) -> Option<Self> {
        let apart = |one: Key<Station>, other: Key<Station>| {
            let [one, other] = [design.get(one)?, design.get(other)?].map(|it| it.position);
            Some(i64::from(one.distance_to(other).0))
        };
        let between = courses.iter().flat_map(|it| it.array_windows()).filter_map(|&[from, to]| {
            let (from, to) = from.zip(to).filter(|(from, to)| from != to)?;
            let detour = apart(from, station)? + apart(station, to)? - apart(from, to)?;
            Some((detour, Self::Between([from, to])))
        });
        let ends = courses.iter().flat_map(|course| {
            (0..course.len()).filter(|&place| turns_back(course, place)).filter_map(|it| course[it])
        });
        let beyond = ends.filter_map(|end| Some((apart(end, station)?, Self::Beyond(end))));
        between.chain(beyond).min().map(|(_, placing)| placing)
    }

    /// The stops of one pattern with the new station in its places, if it has any.
    pub fn visits(self, course: &Course) -> Vec<Visit> {
        let visits = |(place, &station): (usize, &Option<Key<Station>>)| {
            let (old, next) = (Visit::Old(place), course.get(place + 1));
            match self {
                Self::Between(pair) => {
                    let here = station.zip(next.copied().flatten());
                    let is_here = here
                        .is_some_and(|(one, other)| pair == [one, other] || pair == [other, one]);
                    if is_here { vec![old, Visit::New] } else { vec![old] }
                }
                Self::Beyond(end) if station != Some(end) || !turns_back(course, place) => {
                    vec![old]
                }
                Self::Beyond(_) if place == 0 => vec![Visit::New, old],
                Self::Beyond(_) if next.is_none() => vec![old, Visit::New],
                Self::Beyond(_) => vec![old, Visit::New, old],
            }
        };
        course.iter().enumerate().flat_map(visits).collect()
    }
}
