//! What the timetable says will happen, in the forms that boards and diagrams want.

use std::ops::Range;

use sim_deterministic::design::{Line, Run, Train};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Key, Service};

use super::Railway;

impl Railway {
    pub(crate) fn line_of(&self, service: Service) -> Option<Key<Line>> {
        service.line_key(self.design())
    }

    /// What to call a run: its train number or else its line, and where it goes.
    pub(crate) fn run_name(&self, key: Key<Run>) -> Option<String> {
        let run = self.design().get(key)?;
        let (line, words) = (self.design().get(run.line)?, self.words());
        let end = line.stops.last().filter(|_| self.pattern(run.line).is_some());
        let name = run.number.as_ref().unwrap_or(&line.name);
        Some(end.map_or_else(|| name.clone(), |end| format!("{name} to {}", words.stop(end))))
    }

    /// The arrival and the departure at each call, from the start of a working.
    pub(crate) fn times(&self, service: Service) -> Vec<[Ticks; 2]> {
        let calls = self.world().query().timetable().calls(service);
        calls.map(|call| [call.arrival, call.departure]).collect()
    }

    /// The workings that a train is to start within a time, in order.
    pub(crate) fn workings(&self, key: Key<Train>, starts: Range<Tick>) -> Vec<(Service, Tick)> {
        let design = self.design();
        let in_service = design.get(key).map(|train| train.in_service).unwrap_or_default();
        // A train that enters service joins the lap of a line that is under way.
        let is_worked = |&(service, start): &(Service, Tick)| match service {
            Service::Line(line) => {
                design.get(line).is_some_and(|line| start + line.cycle().ticks() >= in_service)
            }
            Service::Run(_) => start >= in_service,
        };
        self.world().query().timetable().workings(key, starts).filter(is_worked).collect()
    }
}
