//! What an edit to the design does to passengers, and to the caches that they plan by.

use super::{Grievance, Passengers, count};
use crate::design::{Company, Design, Kind, Object, Station, Train};
use crate::duty::Timetable;
use crate::key::Key;
use crate::units::{Seconds, Tick};

/// Whether a change can alter any journey.
fn bears_on_journeys(before: Option<&Object>, after: Option<&Object>) -> bool {
    use Object::{Line, Platform, Run, Station, Train};
    match (before, after) {
        (Some(Line(_, old)), Some(Line(_, new))) => old.stops != new.stops,
        (Some(Run(_, old)), Some(Run(_, new))) => (old.line, &old.calls) != (new.line, &new.calls),
        (Some(Train(_, old)), Some(Train(_, new))) => {
            (&old.schedule, old.in_service) != (&new.schedule, new.in_service)
        }
        (Some(Platform(_, old)), Some(Platform(_, new))) => old.station != new.station,
        (Some(Station(_, old)), Some(Station(_, new))) => {
            (old.position, &old.catchment) != (new.position, &new.catchment)
        }
        _ => before.or(after).is_some_and(|object| match object.id().kind() {
            Kind::Line | Kind::Run | Kind::Train | Kind::Station | Kind::Walk | Kind::Transfer => {
                true
            }
            Kind::Company | Kind::Node | Kind::Piece | Kind::Signal => false,
            Kind::Platform | Kind::Depot | Kind::Stock | Kind::Coupling => false,
        }),
    }
}

impl Passengers {
    /// Works out the network now, so that the next beat need not.
    pub(crate) fn get_ready(&mut self, timetable: Timetable<'_>) {
        self.networks.get(timetable);
    }

    /// Takes in the changes of a command, in order of id, before the design does.
    pub(crate) fn before_edit<'a>(
        &mut self,
        changes: impl DoubleEndedIterator<Item = [Option<&'a Object>; 2]>,
        tick: Tick,
        design: &Design,
    ) {
        let (now, mut has_changed) = (tick.second(), false);
        // Trains go first, since they set people down at stations which may go too.
        for [before, after] in changes.rev() {
            if bears_on_journeys(before, after) {
                has_changed = true;
                before.into_iter().chain(after).for_each(|object| self.forget(object, design));
            }
            match (before, after) {
                (Some(Object::Train(train, _)), None) => {
                    self.set_down(*train, tick, design);
                    self.loads.remove(train.raw());
                }
                (Some(Object::Station(station, _)), None) => {
                    self.clear(*station, now);
                    self.books.stations.remove(station.raw());
                    self.books.patronage.remove(station.raw());
                }
                (Some(Object::Line(line, _)), None) => {
                    self.books.lines.remove(line.raw());
                    self.books.line_books.remove(line.raw());
                }
                (Some(Object::Company(..)), None) => {
                    self.change_company(design.company(), &Company::IDEAL, now)
                }
                (_, Some(Object::Company(_, company))) => {
                    self.change_company(design.company(), company, now)
                }
                _ => {}
            }
        }
        if has_changed && let Some(totals) = self.books.totals.slot(0) {
            self.books.totals[totals].changed = now;
            let waiting = self.crowds.iter().filter(|(_, crowd)| !crowd.parties.is_empty());
            let stations: Vec<_> = waiting.map(|(station, _)| Key::from_raw(station)).collect();
            stations.into_iter().for_each(|station| self.enqueue(station, now));
        }
    }

    fn change_company(&mut self, before: &Company, after: &Company, now: Seconds) {
        self.keep_to_terms(before, after);
        if before.habits != after.habits {
            self.networks.whole = None;
        }
        if after.passengers.is_none() {
            self.send_home(now);
        }
    }

    /// Drops what was worked out from an object.
    fn forget(&mut self, object: &Object, design: &Design) {
        let networks = &mut self.networks;
        networks.whole = None;
        match object {
            Object::Station(..) | Object::Walk(..) | Object::Transfer(..) => networks.places = None,
            Object::Line(line, _) => _ = networks.trips.remove(line),
            Object::Run(_, run) => _ = networks.trips.remove(&run.line),
            // A run that the design does not have yet is among the changes itself.
            Object::Train(_, Train { schedule, .. }) if !networks.trips.is_empty() => {
                let lines = schedule.iter().filter_map(|slot| slot.work.line(design));
                lines.for_each(|line| _ = networks.trips.remove(&line));
            }
            Object::Company(..)
            | Object::Node(..)
            | Object::Piece(..)
            | Object::Signal(..)
            | Object::Platform(..)
            | Object::Depot(..)
            | Object::Stock(..)
            | Object::Train(..)
            | Object::Coupling(..) => {}
        }
    }

    /// Has all who are at a station give up.
    fn clear(&mut self, station: Key<Station>, now: Seconds) {
        self.forsake(station);
        let Some(crowd) = self.crowds.remove(station.raw()) else { return };
        if let Some(queued) = crowd.queued {
            self.queue.remove(&(queued, station));
        }
        self.books.give_up(now, Some(station), count(&crowd.parties), Grievance::Withdrawn);
    }

    /// Has everyone give up.
    fn send_home(&mut self, now: Seconds) {
        let stations = self.crowds.iter().map(|it| it.0).chain(self.visitors.iter().map(|it| it.0));
        let stations: Vec<_> =
            stations.chain(self.homes.iter().map(|it| it.0)).map(Key::from_raw).collect();
        stations.into_iter().for_each(|station| self.clear(station, now));
        for train in self.loads.iter().map(|(train, _)| train).collect::<Vec<_>>() {
            self.books.give_up(now, None, self.aboard(train), Grievance::Withdrawn);
            self.loads.remove(train);
        }
    }
}
