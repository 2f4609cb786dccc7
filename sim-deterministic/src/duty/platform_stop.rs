//! A train that stands at a platform, as those who might get on or off see it.

use super::{Timetable, Working};
use crate::design::{Line, Service, Station, Stock, Train};
use crate::key::Key;
use crate::units::Tick;

pub(crate) struct PlatformStop<'a> {
    pub(crate) now: Tick,
    pub(crate) arrival: Tick,
    pub(crate) train: Key<Train>,
    pub(crate) stock: &'a Stock,
    pub(crate) line: Key<Line>,
    /// Which of the line's stops this is.
    pub(crate) stop: u16,
    pub(crate) station: Key<Station>,
    pub(crate) timetable: Timetable<'a>,
    /// The line that the train works next from here, if people may stay aboard for that.
    pub(crate) runs_into: Option<Key<Line>>,
    /// This working, and the next if the train goes straight round into it.
    pub(super) rounds: [Option<Working>; 2],
}

impl PlatformStop<'_> {
    pub(crate) fn service(&self) -> Service {
        self.rounds[0].map_or(Service::Line(self.line), |working| working.service)
    }

    /// Whether people may get on, and off. Nobody is kept aboard at the end of the line.
    pub(crate) fn doors(&self) -> [bool; 2] {
        let stops = self.timetable.design.get(self.line).map_or(&[][..], |line| &line.stops);
        let is_end = usize::from(self.stop) + 1 == stops.len() && self.rounds[1].is_none();
        stops
            .get(usize::from(self.stop))
            .map_or([true; 2], |it| [it.picks_up, it.sets_down || is_end])
    }

    /// The station and planned arrival of a later stop. Those past the last are in the next round.
    pub(crate) fn arrival_at(&self, stop: u16) -> Option<(Option<Key<Station>>, Tick)> {
        let design = self.timetable.design;
        let stops = &design.get(self.line)?.stops;
        let (round, index) = (usize::from(stop) / stops.len(), usize::from(stop) % stops.len());
        let working = (*self.rounds.get(round)?).filter(|_| stop > self.stop)?;
        let arrival = working.start + working.planned(index, self.timetable)?.arrival;
        Some((design.station_of(&stops[index]), arrival))
    }

    pub(crate) fn stations_ahead(&self) -> Vec<Key<Station>> {
        let later = (self.stop + 1..).map_while(|stop| self.arrival_at(stop));
        later.filter_map(|(station, _)| station).collect()
    }
}
