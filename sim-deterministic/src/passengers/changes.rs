//! How long a change of train takes, where a rule names platforms, lines or runs.

use super::network::Route;
use super::places::{Place, Places};
use super::trips::Trip;
use crate::design::{CallsAt, Design, Service, Transfer};
use crate::units::Seconds;

/// One call of a service.
pub(super) type ServiceCall = (Service, usize);

impl Route {
    pub(super) fn call(&self, trip: Trip, call: usize) -> ServiceCall {
        let run = self.trips.runs.get(&trip.times);
        (run.map_or(Service::Line(self.line), |&run| Service::Run(run)), call % self.stops)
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
        [from, to]: [(Place, ServiceCall); 2],
        design: &Design,
    ) -> Option<Seconds> {
        let holds = |it: &&Transfer| {
            it.from.includes(from.1.0, from.1.1, design) && it.to.includes(to.1.0, to.1.1, design)
        };
        let rules = self.rules[to.0 as usize].iter().filter(holds);
        match rules.max_by_key(|it| specificity(&it.from) + specificity(&it.to)) {
            Some(transfer) => transfer.rule.time(),
            None if from.0 == to.0 => self.changes[to.0 as usize],
            None => self.walk(from.0, to.0),
        }
    }
}
