//! Trains, stops and waits, in words.

use super::{Standstill, Stuck};
use crate::design::Service;
use crate::design::{Platform, Stop, StopAt, Train};
use crate::duty::Job;
use crate::events::Wait;
use crate::key::Key;
use crate::units::{Tick, Ticks};
use crate::world::World;

/// Says things about a world.
#[derive(Clone, Copy)]
pub struct Describer<'a> {
    world: &'a World,
    has_ids: bool,
}

impl<'a> Describer<'a> {
    /// It gives the id of a run, and the key of whatever has no name, by which files know them.
    pub fn of(world: &'a World) -> Self {
        Self { world, has_ids: true }
    }

    /// It gives no id or key, for somebody who has the map before them.
    pub fn plain(world: &'a World) -> Self {
        Self { world, has_ids: false }
    }

    fn name<T>(self, name: Option<&String>, key: Key<T>) -> Option<String> {
        let name = name.filter(|name| !name.is_empty()).cloned();
        name.or_else(|| self.has_ids.then(|| key.to_string()))
    }

    /// As in `signal 12`, or else `a signal`.
    fn titled<T>(self, kind: &str, name: Option<&String>, key: Key<T>) -> String {
        self.name(name, key).map_or_else(|| format!("a {kind}"), |name| format!("{kind} {name}"))
    }

    fn service(self, service: Service) -> Option<&'a str> {
        let design = self.world.design();
        match self.has_ids {
            true => service.name(design),
            false => service.number(design).or(service.line(design).map(|line| line.name.as_str())),
        }
    }

    /// A tick as `day 1 08:30:00.00`.
    pub fn clock(tick: Tick) -> String {
        let (seconds, hundredths) = (tick.0 / 100, tick.0 % 100);
        let (day, hour, minute) = (seconds / 86_400 + 1, seconds / 3600 % 24, seconds / 60 % 60);
        format!("day {day} {hour:02}:{minute:02}:{:02}.{hundredths:02}", seconds % 60)
    }

    /// A train's name, or its key if it has none.
    pub fn train(self, key: Key<Train>) -> String {
        self.name(self.world.design().get(key).map(|train| &train.name), key).unwrap_or_default()
    }

    /// The name of a stop's station or waypoint.
    pub fn stop(self, stop: &Stop) -> String {
        let design = self.world.design();
        match &stop.at {
            StopAt::Platforms(platforms) => {
                let station =
                    design.get(platforms[0]).and_then(|platform| design.get(platform.station));
                self.name(station.map(|station| &station.name), platforms[0]).unwrap_or_default()
            }
            StopAt::Waypoint(piece) => {
                self.titled("waypoint", design.get(*piece).map(|piece| &piece.name), *piece)
            }
        }
    }

    /// As in `Oxbeck (stop 6 of Coast stopper)`.
    pub fn call(self, (service, index): (Service, u16)) -> String {
        let design = self.world.design();
        let stop = service.line(design).and_then(|line| line.stops.get(usize::from(index)));
        let place = stop.map(|stop| self.stop(stop)).unwrap_or_default();
        format!("{place} (stop {} of {})", index + 1, self.service(service).unwrap_or_default())
    }

    /// A tick as a time of the week, as in `Mon 06:00:00`.
    pub fn weekly(self, tick: Tick) -> String {
        let first_weekday = i64::from(self.world.design().company().first_weekday);
        let (day, second) = (tick.0.div_euclid(8_640_000), tick.0.rem_euclid(8_640_000) / 100);
        let day = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
            [(day + first_weekday).rem_euclid(7) as usize];
        format!("{day} {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
    }

    /// Why a train stands, with its signal and its call.
    pub fn standstill(self, train: Key<Train>, why: Standstill) -> String {
        let mut text = why.in_brief().to_owned();
        if let Standstill::OnHold(until) = why {
            let until = if self.has_ids { Self::clock(until) } else { self.weekly(until) };
            text += &format!(" until {until}");
        }
        if let Some(signal) = why.waits_for().and_then(|_| self.world.query().signal_ahead(train)) {
            let name = self.world.design().get(signal).map(|signal| &signal.name);
            text += &format!(", at {}", self.titled("signal", name, signal));
        }
        text + &self.call_in_hand(train)
    }

    /// Why a train cannot move again, with the train in its way and its call.
    pub fn stuck(self, stuck: &Stuck) -> String {
        let other = |other| match stuck {
            Stuck { is_deadlocked: true, .. } => format!("{}, in a deadlock", self.train(other)),
            Stuck { is_behind_parked: true, .. } => {
                format!("{}, which is parked there for good", self.train(other))
            }
            _ => format!("{}, which is stuck", self.train(other)),
        };
        let brief = stuck.why.in_brief();
        let text = match stuck.why {
            Standstill::HeldBy(train) if train == stuck.train => format!("{brief} by its own rear"),
            Standstill::HeldBy(train) => format!("{brief} by {}", other(train)),
            Standstill::WouldLock(train) => format!("{brief} against {}", other(train)),
            Standstill::Behind(train) => format!("it is to leave the depot after {}", other(train)),
            Standstill::Idle
            | Standstill::GivesWay(_)
            | Standstill::Calling
            | Standstill::OnHold(_)
            | Standstill::NoPath
            | Standstill::DoesNotFit
            | Standstill::Stalled
            | Standstill::PathTooLong => brief.to_owned(),
        };
        text + &self.call_in_hand(stuck.train)
    }

    /// Why a train's timetable cannot be worked, given its longest wait.
    pub fn starved(self, wait: &Wait, length: Ticks) -> String {
        let call =
            wait.assignment.map(|it| format!("; its call is {}", self.call((it.service, it.call))));
        format!(
            "waits {} min for {} from {}, so its timetable cannot be worked{}",
            length.0 / 6000,
            self.train(wait.blocker),
            self.weekly(wait.tick),
            call.unwrap_or_default()
        )
    }

    /// As in `platform 2 of Moor`.
    pub fn platform(self, key: Key<Platform>) -> String {
        let (design, platform) = (self.world.design(), self.world.design().get(key));
        let station = platform.and_then(|it| design.get(it.station)).map(|it| it.name.as_str());
        format!(
            "{} of {}",
            self.titled("platform", platform.map(|it| &it.name), key),
            station.unwrap_or_default()
        )
    }

    /// Words that end a reason with the call or the depot that a train is bound for.
    fn call_in_hand(self, train: Key<Train>) -> String {
        let design = self.world.design();
        match design.trains.slot(train.raw()).and_then(|train| self.world.duties[train].job) {
            Some(Job::Work(it)) => format!("; its call is {}", self.call((it.service, it.call))),
            Some(Job::Stable(depot, _)) => {
                let name = self.titled("depot", design.get(depot).map(|depot| &depot.name), depot);
                format!("; it is bound for {name}")
            }
            None => String::new(),
        }
    }
}
