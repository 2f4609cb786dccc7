//! The calls that a line or a run makes for passengers, in the form that a trip has them.

use sim_deterministic::design::{Design, Piece, Platform, Station, StopAt};
use sim_deterministic::units::Ticks;
use sim_deterministic::{Key, Pathfinder, Service, World};

use crate::THERE;
use crate::spreadsheet::field;

/// In seconds, as the times of a trip are.
pub(crate) const DAY: i64 = sim_deterministic::units::DAY.0 as i64;

/// Where a train stops, and the waypoints on its way there.
#[derive(Clone, Copy)]
pub(crate) struct Halt<'a> {
    pub(crate) via: &'a [Key<Piece>],
    pub(crate) piece: Key<Piece>,
    /// There is none at a waypoint.
    pub(crate) platform: Option<Key<Platform>>,
}

/// A call at a platform.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// The place of its stop in the line.
    pub(crate) stop: usize,
    pub(crate) platform: Key<Platform>,
    /// The arrival and the departure, in seconds from the start of the working.
    pub(crate) times: [i64; 2],
}

/// What makes calls share a row of `stops.txt`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum StopKey<'a> {
    /// An id from a feed, which may stand for several platforms of a station.
    Imported(Key<Station>, &'a str),
    Platform(Key<Platform>),
}

impl<'a> StopKey<'a> {
    pub(crate) fn of(service: Service, call: &Call, design: &'a Design) -> Self {
        let id = design.stop_id(service, call.stop, call.platform);
        match id.filter(|id| !field(id).is_empty()) {
            Some(id) => Self::Imported(design.get(call.platform).expect(THERE).station, id),
            None => Self::Platform(call.platform),
        }
    }
}

/// How a working of a line is joined to those before and after it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Rounds {
    /// The seconds since the working that came round into this one started, if one did.
    pub(crate) after: Option<i64>,
    /// The seconds until the working that this one goes round into starts, if there is one.
    pub(crate) before: Option<i64>,
}

/// What some workings have in common.
pub(crate) struct Pattern<'a> {
    pub(crate) service: Service,
    /// One for each stop of the line.
    pub(crate) halts: Vec<Halt<'a>>,
    /// At least two. If the train goes round, the last is the first of its next working.
    pub(crate) calls: Vec<Call>,
}

pub(crate) fn seconds(ticks: Ticks) -> i64 {
    ticks.0.div_euclid(100)
}

/// Of a choice of platforms, a train heads for the first that it can reach and go on from.
fn halts<'a>(service: Service, world: &'a World, paths: &mut Pathfinder<'_>) -> Vec<Halt<'a>> {
    let design = world.design();
    let stops = &service.line(design).expect(THERE).stops;
    let own = match service {
        Service::Run(run) => &design.get(run).expect(THERE).calls[..],
        Service::Line(_) => &[],
    };
    let choices = |index: usize| {
        let (stop, own) = (&stops[index], own.get(index));
        let via = own.map(|call| &call.via).filter(|via| !via.is_empty()).unwrap_or(&stop.via);
        let at = |platform| {
            let piece = design.get::<Platform>(platform).expect(THERE).piece();
            Halt { via, piece, platform: Some(platform) }
        };
        match (own.and_then(|call| call.platform), &stop.at) {
            (Some(platform), _) => vec![at(platform)],
            (None, StopAt::Platforms(platforms)) => platforms.iter().copied().map(at).collect(),
            (None, &StopAt::Waypoint(piece)) => vec![Halt { via, piece, platform: None }],
        }
    };
    let mut halts: Vec<Halt<'a>> = Vec::new();
    for index in 0..stops.len() {
        let mut leads =
            |from: &Halt<'_>, to: &Halt<'_>| paths.leg(from.piece, to.via, to.piece).is_some();
        let is_usable = |halt: &&Halt<'a>| {
            halts.last().is_none_or(|last| leads(last, halt))
                && (index + 1 == stops.len()
                    || choices(index + 1).iter().any(|next| leads(halt, next)))
        };
        let here = choices(index);
        let chosen = here.iter().filter(|_| here.len() > 1).find(is_usable);
        halts.push(*chosen.unwrap_or(&here[0]));
    }
    halts
}

impl<'a> Pattern<'a> {
    /// The pattern of a service, unless it takes nobody anywhere.
    pub(crate) fn of(
        (service, rounds): (Service, Rounds),
        world: &'a World,
        paths: &mut Pathfinder<'_>,
    ) -> Option<Self> {
        let halts = halts(service, world, paths);
        let planned = world.query().timetable().calls(service).zip(&halts).enumerate();
        let at_platforms = planned.filter_map(|(stop, (call, halt))| {
            let times = [call.arrival, call.departure].map(seconds);
            Some(Call { stop, platform: halt.platform?, times })
        });
        let mut calls: Vec<Call> = at_platforms.collect();
        let first = *calls.first()?;
        let cycle = i64::from(service.line(world.design())?.cycle().0);
        // An interval that is longer than the cycle is spent at the line's first stop.
        let layover = |interval: i64| if first.stop == 0 { (interval - cycle).max(0) } else { 0 };
        calls[0].times[0] -= rounds.after.map_or(0, layover);
        if let Some(interval) = rounds.before {
            let [arrival, departure] = first.times.map(|time| time + interval.max(cycle));
            calls.push(Call { times: [arrival - layover(interval), departure], ..first });
        }
        (calls.len() > 1).then_some(Self { service, halts, calls })
    }

    /// Its halts from one call up to and including the next.
    pub(crate) fn hop(&self, [from, to]: &[Call; 2]) -> Vec<Halt<'a>> {
        let count = self.halts.len();
        let last = if to.stop > from.stop { to.stop } else { to.stop + count };
        (from.stop..=last).map(|stop| self.halts[stop % count]).collect()
    }
}
