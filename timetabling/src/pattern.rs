//! One line and its runs, in a form in which a stop can be put in or taken out.

use sim_deterministic::design::{
    Call, Design, Line, PassingTime, Platform, Run, Station, Stock, Stop, StopAt,
};
use sim_deterministic::units::{Seconds, Ticks};
use sim_deterministic::{Key, LegTimer, World, limits};

use crate::route::station_name;
use crate::service::ends_where_it_began;
use crate::{Error, MARGIN, Time, Visit, opened};

/// How long trains stand at a new stop.
pub(crate) const DWELL: Seconds = Seconds(30);

/// One run at one stop. Its own times are stale, and those of passing count from the stop before.
#[derive(Clone)]
struct Timing {
    call: Call,
    leg: Time,
    dwell: Time,
}

#[derive(Clone)]
struct Halt {
    stop: Stop,
    /// One for each run.
    timings: Vec<Timing>,
}

impl Halt {
    /// The leg that leads to it is another, so what was said of the old one no longer holds.
    fn reroute(&mut self) {
        (self.stop.via, self.stop.passing) = Default::default();
        self.timings.iter_mut().for_each(|it| (it.call.via, it.call.passing) = Default::default());
    }

    fn keep_to(&mut self, platforms: Vec<Key<Platform>>) {
        for timing in &mut self.timings {
            timing.call.platform.take_if(|own| !platforms.contains(own));
        }
        self.stop.at = StopAt::Platforms(platforms);
    }

    /// A run may give one time for a call, and then its dwell comes out of the leg.
    fn set_leg(&mut self, leg: Seconds) {
        self.stop.leg = leg;
        let stop = Time::from(leg.0 + self.stop.dwell.0);
        self.timings.iter_mut().for_each(|it| it.leg = (stop - it.dwell).max(leg.0.into()));
    }
}

pub(crate) struct Pattern {
    pub(crate) key: Key<Line>,
    line: Line,
    halts: Vec<Halt>,
    /// Whether the last of those is only the first again, for the leg that closes a cycle.
    goes_round: bool,
    /// Each with how much later it now starts.
    runs: Vec<(Key<Run>, Run, Time)>,
    /// Whether it now begins further out, and whether it ends so.
    pub(crate) is_extended: [bool; 2],
    pub(crate) is_changed: bool,
}

fn seconds(time: Time) -> Result<Seconds, Error> {
    u32::try_from(time).map(Seconds).map_err(|_| Error::Backwards)
}

fn timing(run: &Run, place: usize) -> Timing {
    let (mut call, left) =
        (run.calls[place].clone(), place.checked_sub(1).map(|it| &run.calls[it]));
    let left = left.map_or(0, |it| it.departure.0);
    call.passing.iter_mut().for_each(|it| it.time.0 = it.time.0.saturating_sub(left));
    let [leg, dwell] = [call.arrival.0 - left, call.departure.0 - call.arrival.0].map(Time::from);
    Timing { call, leg, dwell }
}

/// Times legs for one type of train.
pub(crate) struct Stopwatch<'a> {
    pub(crate) timer: LegTimer<'a>,
    pub(crate) stock: Key<Stock>,
    pub(crate) design: &'a Design,
}

impl Stopwatch<'_> {
    fn platforms(&self, station: Option<Key<Station>>) -> Vec<Key<Platform>> {
        let own = self.design.iter::<Platform>().filter(|(_, it)| Some(it.station) == station);
        own.map(|(key, _)| key).take(*limits::PLATFORM_CHOICE.end()).collect()
    }

    /// Keeps two stops to the platforms between which track leads with no great detour, and times
    /// the leg. Where none of those that they name will do, any of their stations' may.
    fn join(&mut self, from: &mut Halt, to: &mut Halt) -> Result<(), Error> {
        let stations = [&*from, &*to].map(|it| self.design.station_of(&it.stop));
        let named = [&*from, &*to].map(|it| it.stop.at.platforms().to_vec());
        let all = stations.map(|it| self.platforms(it));
        let pairs = all[0].iter().flat_map(|&start| all[1].iter().map(move |&end| [start, end]));
        let mut legs: Vec<(Ticks, [Key<Platform>; 2])> =
            pairs.filter_map(|pair| Some((self.timer.between(pair, self.stock)?, pair))).collect();
        let [start, end] = stations.map(|it| station_name(it, self.design));
        let least = legs.iter().map(|it| it.0).min().ok_or(Error::NoTrack(start, end))?;
        legs.retain(|it| it.0.0 <= least.0 * 3 / 2 + 6000);
        let strangers =
            |leg: &(_, [_; 2])| (0..2).filter(|&it| !named[it].contains(&leg.1[it])).count();
        let fewest = legs.iter().map(strangers).min();
        legs.retain(|leg| Some(strangers(leg)) == fewest);
        to.reroute();
        for (side, halt) in [from, &mut *to].into_iter().enumerate() {
            let choice =
                named[side].iter().chain(all[side].iter().filter(|it| !named[side].contains(it)));
            halt.keep_to(
                choice.copied().filter(|&it| legs.iter().any(|leg| leg.1[side] == it)).collect(),
            );
        }
        let longest = legs.iter().map(|it| it.0).max().unwrap_or(least).0.unsigned_abs();
        to.set_leg(Seconds((longest * (1000 + u64::from(MARGIN.0))).div_ceil(100_000) as u32));
        Ok(())
    }
}

impl Pattern {
    pub(crate) fn of(key: Key<Line>, world: &World) -> Option<Self> {
        let design = world.design();
        let line = opened(design.get(key)?, design);
        let runs = design.iter::<Run>().filter(|(_, run)| run.line == key);
        let runs: Vec<_> = runs.map(|(key, run)| (key, run.clone(), 0)).collect();
        let halt = |(place, stop): (usize, &Stop)| Halt {
            stop: stop.clone(),
            timings: runs.iter().map(|(_, run, _)| timing(run, place)).collect(),
        };
        let mut halts: Vec<Halt> = line.stops.iter().enumerate().map(halt).collect();
        let goes_round = runs.is_empty() && !ends_where_it_began(&line, design);
        halts.extend(goes_round.then(|| halts[0].clone()));
        Some(Self {
            key,
            line,
            halts,
            goes_round,
            runs,
            is_extended: [false; 2],
            is_changed: false,
        })
    }

    pub(crate) fn course(&self, design: &Design) -> Vec<Option<Key<Station>>> {
        self.halts.iter().map(|halt| design.station_of(&halt.stop)).collect()
    }

    /// The time from the start of each run until it is due at one of its stops.
    fn arrivals(&self, place: usize) -> Vec<Time> {
        let arrival = |run: usize| {
            let timings = self.halts[..=place].iter().map(|halt| &halt.timings[run]);
            timings.map(|it| it.leg + it.dwell).sum::<Time>() - self.halts[place].timings[run].dwell
        };
        (0..self.runs.len()).map(arrival).collect()
    }

    /// Has each run start so that it is due at a stop when it was before.
    fn keep_arrivals(&mut self, place: usize, before: Vec<Time>) {
        let moved = before.into_iter().zip(self.arrivals(place)).map(|(was, is)| was - is);
        self.runs.iter_mut().zip(moved).for_each(|((.., later), moved)| *later += moved);
    }

    pub(crate) fn add(
        &mut self,
        (station, visits): (Key<Station>, &[Visit]),
        stopwatch: &mut Stopwatch<'_>,
    ) -> Result<(), Error> {
        let platforms = stopwatch.platforms(Some(station));
        if platforms.is_empty() {
            let [from, to] = [self.course(stopwatch.design)[0], Some(station)];
            return Err(Error::NoTrack(
                station_name(from, stopwatch.design),
                station_name(to, stopwatch.design),
            ));
        }
        let timing =
            Timing { call: Call::new(Seconds(0), Seconds(0)), leg: 0, dwell: DWELL.0.into() };
        let stop = Stop::new(StopAt::Platforms(platforms), Seconds(0), DWELL);
        let new = Halt { stop, timings: vec![timing; self.runs.len()] };
        let (first_arrivals, old) = (self.arrivals(0), std::mem::take(&mut self.halts));
        let halt = |visit: &Visit| if let Visit::Old(it) = *visit { &old[it] } else { &new };
        self.halts = visits.iter().map(halt).cloned().collect();
        for (place, pair) in visits.array_windows().enumerate() {
            let Ok([from, to]) = self.halts.get_disjoint_mut([place, place + 1]) else { continue };
            match pair {
                [Visit::Old(_), Visit::Old(_)] => {}
                [_, Visit::New] | [Visit::New, _] => stopwatch.join(from, to)?,
            }
        }
        self.is_extended[1] |= visits.last() == Some(&Visit::New);
        if visits[0] == Visit::New {
            self.is_extended[0] = true;
            self.keep_arrivals(1, first_arrivals);
        }
        self.is_changed |= visits.contains(&Visit::New);
        Ok(())
    }

    /// Trains pass the station in the time that they took with the stop, but for its dwell.
    fn take_out(&mut self, place: usize) {
        let onward = (place == 0 && self.halts.len() > 1).then(|| self.arrivals(1));
        let gone = self.halts.remove(place);
        let Some(next) = self.halts.get_mut(place) else { return };
        next.stop.leg = next.stop.leg + gone.stop.leg;
        next.stop.via.splice(..0, gone.stop.via);
        next.stop.passing.clear();
        for (own, gone) in next.timings.iter_mut().zip(gone.timings) {
            own.leg = if place == 0 { 0 } else { own.leg + gone.leg };
            own.call.via.splice(..0, gone.call.via);
            own.call.passing.clear();
        }
        onward.into_iter().for_each(|before| self.keep_arrivals(0, before));
    }

    /// Takes out every call at a station. Where trains turned back there, they now do so a stop sooner.
    pub(crate) fn drop(&mut self, station: Key<Station>, design: &Design) {
        while let Some(place) = self.course(design).iter().position(|&it| it == Some(station)) {
            let course = self.course(design);
            let sides = [place.wrapping_sub(1), place + 1].map(|it| course.get(it).copied());
            self.is_changed = true;
            if self.goes_round && place == 0 && self.halts.len() > 2 {
                // The line now begins at its second stop.
                self.halts.remove(0);
                self.halts.push(self.halts[0].clone());
                continue;
            }
            self.take_out(place);
            if sides[0].is_some() && sides[0] == sides[1] {
                let (again, first) = (self.halts.remove(place), &mut self.halts[place - 1]);
                let others = again.stop.at.platforms().iter().copied();
                let mut platforms = first.stop.at.platforms().to_vec();
                platforms.extend(others.filter(|it| !first.stop.at.platforms().contains(it)));
                first.stop.at = StopAt::Platforms(platforms);
            }
        }
    }

    /// Lengthens the leg to one stop and the dwell there, for the line and all its runs or for one run.
    pub(crate) fn retime(
        &mut self,
        (place, run): (usize, Option<Key<Run>>),
        [leg, dwell]: [Time; 2],
    ) -> Result<(), Error> {
        let Some(Halt { stop, timings }) = self.halts.get_mut(place) else { return Ok(()) };
        let own =
            timings.iter_mut().zip(&self.runs).filter(|(_, it)| run.is_none_or(|run| run == it.0));
        for (timing, _) in own {
            // A run that gives one time for a call has its dwell in the leg.
            timing.leg += leg + (timing.dwell + dwell).min(0);
            timing.dwell = (timing.dwell + dwell).max(0);
            timing.call.passing.retain(|it| Time::from(it.time.0) < timing.leg);
            self.is_changed = true;
        }
        if run.is_none() {
            stop.leg = seconds(Time::from(stop.leg.0) + leg)?;
            stop.dwell = seconds(Time::from(stop.dwell.0) + dwell)?;
            self.is_changed = true;
        }
        Ok(())
    }

    pub(crate) fn run_keys(&self) -> impl Iterator<Item = Key<Run>> {
        self.runs.iter().map(|&(key, ..)| key)
    }

    /// Whether it still goes from one place to another.
    pub(crate) fn has_a_leg(&self) -> bool {
        self.halts.len() > 1 + usize::from(self.goes_round)
    }

    pub(crate) fn line(&self) -> Line {
        let mut stops: Vec<Stop> = self.halts.iter().map(|halt| halt.stop.clone()).collect();
        if let Some(last) = stops.pop_if(|_| self.goes_round) {
            stops[0] = Stop { dwell: stops[0].dwell, ..last };
        } else if self.runs.is_empty() && stops[0].at != self.line.stops[0].at {
            // It still ends where it begins.
            (stops[0].leg, stops[0].via) = Default::default();
        }
        Line { stops, ..self.line.clone() }
    }

    /// Each run as it is now, with how much later it starts.
    pub(crate) fn runs(&self) -> Result<Vec<(Key<Run>, Run, Time)>, Error> {
        let run = |(place, (key, run, later)): (usize, &(Key<Run>, Run, Time))| {
            let mut left = Seconds(0);
            let call = |Timing { call, leg, dwell }: &Timing| {
                let passing =
                    call.passing.iter().map(|it| PassingTime { time: left + it.time, ..*it });
                let (passing, arrival) = (passing.collect(), left + seconds(*leg)?);
                left = arrival + seconds(*dwell)?;
                Ok(Call { arrival, departure: left, passing, ..call.clone() })
            };
            let calls = self.halts.iter().map(|halt| &halt.timings[place]).map(call);
            Ok((*key, Run { calls: calls.collect::<Result<_, Error>>()?, ..run.clone() }, *later))
        };
        self.runs.iter().enumerate().map(run).collect()
    }
}
