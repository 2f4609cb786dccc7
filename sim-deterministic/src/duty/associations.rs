//! The connections, through workings and couplings that bear on a working.

use rustc_hash::FxHashMap;

use super::{Timetable, Working};
use crate::design::{Coupling, Object, Service, Station, Transfer, TransferRule};
use crate::key::Key;
use crate::units::{Seconds, Tick, Ticks};

/// A train connects with those that are due up to this long before it leaves.
const FEEDERS_WITHIN: Ticks = Seconds(30 * 60).ticks();

/// Those at a station, of one service if it is named.
type Arrivals = (Key<Station>, Option<Service>);

/// Each list is in key order. A cache.
#[derive(Clone, Default)]
pub(crate) struct Associations {
    /// By the station of the departure.
    connections: FxHashMap<Key<Station>, Vec<Key<Transfer>>>,
    /// Where people stay aboard.
    through: FxHashMap<Arrivals, Vec<Key<Transfer>>>,
    couplings: FxHashMap<Service, Vec<Key<Coupling>>>,
}

fn file<K: std::hash::Hash + Eq + Copy, T>(
    lists: &mut FxHashMap<K, Vec<Key<T>>>,
    under: K,
    (key, is_there): (Key<T>, bool),
) {
    let list = lists.entry(under).or_default();
    match (list.binary_search(&key), is_there) {
        (Err(place), true) => list.insert(place, key),
        (Ok(place), false) => _ = list.remove(place),
        (Ok(_), true) | (Err(_), false) => {}
    }
    if list.is_empty() {
        lists.remove(&under);
    }
}

impl Associations {
    /// Takes in an object, or with `is_there` false forgets it.
    pub(crate) fn note(&mut self, object: &Object, is_there: bool) {
        if let Object::Coupling(key, coupling) = object {
            coupling
                .services
                .iter()
                .for_each(|&it| file(&mut self.couplings, it, (*key, is_there)));
        }
        let Object::Transfer(key, Transfer { from, to, rule }) = object else { return };
        match rule {
            TransferRule::Connection { .. } => {
                file(&mut self.connections, to.station, (*key, is_there))
            }
            TransferRule::StayAboard => {
                let named = from.services.iter().copied().map(Some);
                for service in named.chain(from.services.is_empty().then_some(None)) {
                    file(&mut self.through, (from.station, service), (*key, is_there));
                }
            }
            TransferRule::Takes(_) | TransferRule::Forbidden => {}
        }
    }
}

impl<'a> Timetable<'a> {
    /// A service, and its line if it is a run.
    fn with_line(self, service: Service) -> impl Iterator<Item = Service> {
        let line = service.line_key(self.design).map(Service::Line);
        [service].into_iter().chain(line.filter(|&line| line != service))
    }

    /// The connections for which a call may be held.
    pub(crate) fn connections(self, working: Working) -> impl Iterator<Item = &'a Transfer> {
        let all = Some(&self.index.associations.connections).filter(|all| !all.is_empty());
        let keys = all.and_then(|all| all.get(&working.station(0, self)?)).into_iter().flatten();
        let transfers = keys.filter_map(move |&key| self.design.get(key));
        transfers
            .filter(move |it| it.to.includes(working.service, working.call.into(), self.design))
    }

    /// Whether a working has yet to finish a call that feeds a departure, and then when it arrived
    /// there, if it has.
    pub(crate) fn feeds(
        self,
        feeder: Working,
        (connection, change): (&Transfer, Seconds),
        departure: Tick,
    ) -> Option<Option<Tick>> {
        let in_time = departure - FEEDERS_WITHIN..=departure - change.ticks();
        let calls =
            (usize::from(feeder.call)..).map_while(|it| Some((it, self.call(feeder.service, it)?)));
        let mut calls = calls.take_while(|(_, call)| feeder.start + call.arrival <= *in_time.end());
        let (index, _) = calls.find(|&(index, call)| {
            in_time.contains(&(feeder.start + call.arrival))
                && index > 0
                && connection.from.includes(feeder.service, index, self.design)
        })?;
        Some(feeder.arrival().filter(|_| index == usize::from(feeder.call)))
    }

    /// Whether people may stay aboard from the call in hand into the first of the next working.
    pub(crate) fn runs_through(self, working: Working, next: Service) -> bool {
        let all = &self.index.associations.through;
        let Some(station) = working.station(0, self).filter(|_| !all.is_empty()) else {
            return false;
        };
        let named = self.with_line(working.service).map(Some).chain([None]);
        let keys = named.filter_map(|service| all.get(&(station, service))).flatten();
        keys.filter_map(|&key| self.design.get(key)).any(|Transfer { from, to, .. }| {
            from.includes(working.service, working.call.into(), self.design)
                && to.includes(next, 0, self.design)
        })
    }

    /// The couplings of a service, each with the other service that it names.
    pub(crate) fn couplings(
        self,
        service: Service,
    ) -> impl Iterator<Item = (&'a Coupling, Service)> {
        let all = &self.index.associations.couplings;
        let named = (!all.is_empty()).then(|| self.with_line(service)).into_iter().flatten();
        named.flat_map(move |own| {
            let couplings =
                all.get(&own).into_iter().flatten().filter_map(move |&it| self.design.get(it));
            couplings.map(move |it| (it, it.services[usize::from(it.services[0] == own)]))
        })
    }

    /// The couplings that begin at the call in hand.
    pub(crate) fn joinings(
        self,
        working: Working,
    ) -> impl Iterator<Item = (&'a Coupling, Service)> {
        self.couplings(working.service)
            .filter(move |(it, _)| Some(it.joins) == working.station(0, self))
    }

    /// Whether two workings are to be joined at the calls that they have in hand.
    pub(crate) fn are_to_join(self, one: Working, other: Working) -> bool {
        self.joinings(one).any(|(_, service)| service.covers(other.service, self.design))
            && one.station(0, self) == other.station(0, self)
            && one.departure(self) == other.departure(self)
            && self.stay_coupled(one, other)
    }

    /// Whether two workings that are coupled go on together from the calls that they have in hand.
    pub(crate) fn stay_coupled(self, one: Working, other: Working) -> bool {
        let [here, next] = [0, 1]
            .map(|it| one.station(it, self).filter(|&own| other.station(it, self) == Some(own)));
        let goes_on = |(coupling, service): (&Coupling, Service)| {
            service.covers(other.service, self.design) && Some(coupling.splits) != here
        };
        here.is_some() && next.is_some() && self.couplings(one.service).any(goes_on)
    }
}
