//! Trains, stops and waits, in words.

use serde_json::{Value, json};
use sim_deterministic::design::{Stop, StopAt, Train};
use sim_deterministic::units::Tick;
use sim_deterministic::{Key, Service, Standstill, World};

use crate::time::clock;

#[derive(Clone, Copy)]
pub(crate) struct Words<'a>(pub(crate) &'a World);

fn name_or_key<T>(name: Option<&String>, key: Key<T>) -> String {
    name.filter(|name| !name.is_empty()).cloned().unwrap_or_else(|| key.to_string())
}

impl Words<'_> {
    pub(crate) fn train(self, key: Key<Train>) -> String {
        name_or_key(self.0.design().get(key).map(|train| &train.name), key)
    }

    pub(crate) fn stop(self, stop: &Stop) -> String {
        let design = self.0.design();
        match &stop.at {
            StopAt::Platforms(platforms) => {
                let station =
                    design.get(platforms[0]).and_then(|platform| design.get(platform.station));
                name_or_key(station.map(|station| &station.name), platforms[0])
            }
            StopAt::Waypoint(piece) => format!(
                "waypoint {}",
                name_or_key(design.get(*piece).map(|piece| &piece.name), *piece)
            ),
        }
    }

    /// As in `Oxbeck (stop 6 of Coast stopper)`.
    pub(crate) fn call(self, (service, index): (Service, u16)) -> String {
        let design = self.0.design();
        let stop = service.line(design).and_then(|line| line.stops.get(usize::from(index)));
        let place = stop.map(|stop| self.stop(stop)).unwrap_or_default();
        format!("{place} (stop {} of {})", index + 1, service.name(design).unwrap_or_default())
    }

    /// A tick as a time of the week, as in `Mon 06:00:00`.
    pub(crate) fn weekly(self, tick: Tick) -> String {
        let first_weekday = i64::from(self.0.design().company().first_weekday);
        let (day, second) = (tick.0.div_euclid(8_640_000), tick.0.rem_euclid(8_640_000) / 100);
        let day = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
            [(day + first_weekday).rem_euclid(7) as usize];
        format!("{day} {:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
    }

    pub(crate) fn standstill(self, train: Key<Train>, why: Standstill) -> String {
        let mut text = why.in_brief().to_owned();
        if let Standstill::OnHold(until) = why {
            text += &format!(" until {}", clock(until));
        }
        if let Some(signal) = why.waits_for().and_then(|_| self.0.signal_ahead(train)) {
            text += &format!(
                ", at signal {}",
                name_or_key(self.0.design().get(signal).map(|signal| &signal.name), signal)
            );
        }
        if let Some(call) = self.0.call_in_hand(train) {
            text += &format!("; its call is {}", self.call(call));
        }
        text
    }

    /// Each deadlock as the names in its ring, each of which waits for the next.
    pub(crate) fn deadlocks(self) -> Vec<Value> {
        let names = |ring: Vec<Key<Train>>| json!({ "cycle": ring.into_iter().map(|train| self.train(train)).collect::<Vec<_>>() });
        self.0.deadlocks().into_iter().map(names).collect()
    }
}
