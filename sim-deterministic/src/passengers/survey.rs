//! Who would travel where, and how long that would take, for players to read.

use std::sync::Arc;

use super::network::Network;
use super::places::Place;
use super::search::{Enquiry, Search};
use super::{Passengers, Ride};
use crate::design::{Design, Station};
use crate::duty::Timetable;
use crate::key::Key;
use crate::units::Seconds;

/// A way from one station to another. There may be a walk before, between and after its rides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Journey {
    /// The trains to take.
    pub rides: Vec<Ride>,
    /// When it ends, from tick 0.
    pub arrival: Seconds,
}

/// Demand as the timetable stands. It can be slow to make, and is quick to ask.
pub struct DemandSurvey<'a> {
    design: &'a Design,
    passengers: &'a Passengers,
    network: Arc<Network>,
}

impl Passengers {
    pub(crate) fn survey<'a>(&'a self, timetable: Timetable<'a>) -> DemandSurvey<'a> {
        let network = self.networks.clone().get(timetable);
        DemandSurvey { design: timetable.design, passengers: self, network }
    }

    pub(crate) fn journey(
        &self,
        timetable: Timetable<'_>,
        stations: [Key<Station>; 2],
        time: Seconds,
    ) -> Option<Journey> {
        let network = self.networks.clone().get(timetable);
        let [from, to] = stations.map(|station| network.places.find(station));
        let enquiry = Enquiry::new(from?, time, to.into_iter());
        let (rides, arrival) = Search::default().run(&network, &enquiry).pop()??;
        Some(Journey { rides: rides.into_vec(), arrival })
    }
}

impl DemandSurvey<'_> {
    /// A station's share of the people around it. One that no train serves has none.
    pub fn people(&self, station: Key<Station>) -> u64 {
        let place = self.network.places.find(station);
        place.map_or(0, |it| {
            self.network.catchments.people(it, self.passengers.books.growth(station))
        })
    }

    /// The journeys that people want to begin at a station on a weekday, by where they lead. Those
    /// back to it are not counted.
    pub fn desire(&self, station: Key<Station>) -> Vec<(Key<Station>, u64)> {
        let (Network { places, catchments, .. }, company) = (&*self.network, self.design.company());
        let Some((origin, demand)) = places.find(station).zip(company.passengers) else {
            return Vec::new();
        };
        let growth = self.passengers.books.growth(station);
        let lines = catchments.desire(places, origin, (demand, growth)).into_iter();
        lines.map(|(place, journeys)| (places.keys[place as usize], journeys)).collect()
    }

    /// How long it takes from a station to each that can be reached, with the wait for a train.
    pub fn travel_times(&self, from: Key<Station>, start: Seconds) -> Vec<(Key<Station>, Seconds)> {
        let stations = &self.network.places.keys;
        let Some(origin) = self.network.places.find(from) else { return Vec::new() };
        let enquiry = Enquiry::new(origin, start, 0..stations.len() as Place);
        let ways = stations.iter().zip(Search::default().run(&self.network, &enquiry));
        ways.filter_map(|(&station, way)| Some((station, Seconds(way?.1.0 - start.0)))).collect()
    }
}
