//! What a time-distance diagram shows, apart from how it is drawn.

use std::collections::{BTreeMap, BTreeSet};

use sim_deterministic::Key;
use sim_deterministic::design::{Design, Line, Station, StopAt};
use sim_deterministic::units::Tick;

/// The stations of a line in order, each once: the distance axis of a diagram.
#[derive(Clone, Debug)]
pub(crate) struct Corridor {
    mileposts: Vec<Milepost>,
    by_station: BTreeMap<Key<Station>, usize>,
}

/// A station's place on a corridor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Milepost {
    /// The station.
    pub(crate) station: Key<Station>,
    /// From the first station, in straight lines between neighbours.
    pub(crate) metres: f64,
}

impl Corridor {
    /// The corridor of a line. Its way back adds only stations that its way out leaves out.
    pub(crate) fn along(line: &Line, design: &Design) -> Self {
        let stations = line.stops.iter().filter_map(|stop| match &stop.at {
            StopAt::Platforms(platforms) => Some(design.get(*platforms.first()?)?.station),
            StopAt::Waypoint(_) => None,
        });
        let mut corridor = Self { mileposts: Vec::new(), by_station: BTreeMap::new() };
        let position = |station| design.get::<Station>(station).map(|station| station.position);
        for station in stations {
            let Self { mileposts, by_station } = &mut corridor;
            by_station.entry(station).or_insert_with(|| {
                let metres = mileposts.last().and_then(|last| {
                    let hop = position(last.station)?.distance_to(position(station)?);
                    Some(last.metres + f64::from(hop.0) / 1000.0)
                });
                mileposts.push(Milepost { station, metres: metres.unwrap_or(0.0) });
                mileposts.len() - 1
            });
        }
        corridor
    }

    /// Leaves out the ends that lie beyond all of `stations`, if two of those are on it.
    pub(crate) fn narrow_to(&mut self, stations: &BTreeSet<Key<Station>>) {
        let places = stations.iter().filter_map(|station| self.by_station.get(station).copied());
        if let Some((first, last)) = places.clone().min().zip(places.max()).filter(|(a, b)| a < b) {
            self.mileposts = self.mileposts[first..=last].to_vec();
            self.by_station = self.mileposts.iter().map(|post| post.station).zip(0..).collect();
        }
    }

    /// Its stations, by rising distance.
    pub(crate) fn mileposts(&self) -> &[Milepost] {
        &self.mileposts
    }

    /// How far along it a station is, if it is on it.
    pub(crate) fn metres(&self, station: Key<Station>) -> Option<f64> {
        self.by_station.get(&station).map(|&index| self.mileposts[index].metres)
    }

    /// The strokes that show one run, as times and metres, from its arrivals and departures in
    /// order. A stroke ends where the run leaves the corridor, and one that only touches it at a
    /// single station is left out.
    pub(crate) fn strokes(
        &self,
        events: impl IntoIterator<Item = (Key<Station>, Tick)>,
    ) -> Vec<Vec<(Tick, f64)>> {
        let points: Vec<_> =
            events.into_iter().map(|(station, tick)| Some((tick, self.metres(station)?))).collect();
        let strokes =
            points.split(Option::is_none).map(|part| part.iter().flatten().copied().collect());
        let moves =
            |stroke: &Vec<(Tick, f64)>| stroke.windows(2).any(|pair| pair[0].1 != pair[1].1);
        strokes.filter(moves).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_train_is_drawn_on_the_main_line_as_far_as_the_junction() {
        let world = generators::demo().unwrap().world;
        let design = world.design();
        let station = |name: &str| design.iter::<Station>().find(|it| it.1.name == name).unwrap().0;
        let main = (design.iter::<Line>().map(|(_, line)| Corridor::along(line, design)))
            .find(|it| {
                it.mileposts().len() == 9
                    && it.mileposts()[0].station == station("Saltmouth Harbour")
            })
            .unwrap();
        let end = main.metres(station("Eastlight")).unwrap();
        assert!((33_000.0..34_000.0).contains(&end), "{end}");

        let calls = ["Gullcliff", "Tarn Junction", "Slate Bridge", "Oxbeck"].map(station);
        let strokes = main.strokes(calls.into_iter().zip([0, 100, 200, 300].map(Tick)));
        let at = |index: usize| main.mileposts()[index].metres;
        assert_eq!(strokes, [[(Tick(0), at(3)), (Tick(100), at(4))]]);
    }
}
