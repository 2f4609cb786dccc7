//! How long a change of train takes, where a rule names platforms, lines or runs.

use super::network::Route;
use super::places::{Place, Places};
use super::trips::Trip;
use crate::design::{CallsAt, Service, StationCall, Transfer};
use crate::units::Seconds;

impl Route {
    /// A trip's call, if the route has rules.
    pub(super) fn call(&self, trip: Trip, call: usize) -> Option<StationCall<'_>> {
        let (station, platforms) = self.offers.get(call % self.stops)?.as_ref()?;
        let run = self.trips.runs.get(trip.run as usize);
        let service = run.map_or(Service::Line(self.line), |&run| Service::Run(run));
        Some(StationCall { service, line: self.line, station: *station, platforms })
    }
}

/// A rule for a run overrides one for a line, and that one for platforms.
fn specificity(end: &CallsAt) -> u8 {
    match end.services.first() {
        Some(Service::Run(_)) => 16,
        Some(Service::Line(_)) => 4,
        None => u8::from(!end.platforms.is_empty()),
    }
}

impl Places {
    /// How long it takes from one call to another at these places, if the change can be made.
    pub(super) fn change(
        &self,
        [from, to]: [(Place, Option<StationCall<'_>>); 2],
    ) -> Option<Seconds> {
        let calls = from.1.zip(to.1);
        let holds = |it: &&Transfer| {
            calls.as_ref().is_some_and(|(off, on)| it.from.takes_in(off) && it.to.takes_in(on))
        };
        let rules = self.rules[to.0 as usize].iter().filter(holds);
        match rules.max_by_key(|it| specificity(&it.from) + specificity(&it.to)) {
            Some(transfer) => transfer.rule.time(),
            None if from.0 == to.0 => self.changes[to.0 as usize],
            None => self.walk(from.0, to.0),
        }
    }
}
