//! The fleet and the rosters of a line's service plan.

use sim_deterministic::design::{
    Delivery, Depot, Design, Line, Platform, Record, Run, Stock, Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{DAY, Millimetres, Seconds, Ticks};
use sim_deterministic::{Author, Command, Estimate, Key, Service, World};

use crate::rosters::{Block, Fleet, turn_rounds, work_at};
use crate::{Error, MARGIN, Revision, Supply, Time, WEEK, depot_for, trains_of};

/// The layover is a twentieth of the cycle, within these.
const LAYOVER: [Time; 2] = [45, 300];
/// A train goes to its depot rather than wait longer than this, or than a cycle if that is more.
const LONGEST_LAYOVER: Time = 1800;
/// A depot this near to the first stop is reached and left again in this time.
const NEAR: (Millimetres, Time) = (Millimetres(2_000_000), 360);
/// On a line that never closes, trains take turns to go to the depot once they have been out so long.
const LONGEST_BLOCK: Time = DAY.0 as Time;

pub(crate) fn ends_where_it_began(line: &Line, design: &Design) -> bool {
    let [first, _, .., last] = &line.stops[..] else { return false };
    design.station_of(first).is_some_and(|it| Some(it) == design.station_of(last))
}

/// A line as its owner made it, without the last stop that a service plan gives it.
pub fn opened(line: &Line, design: &Design) -> Line {
    let mut open = line.clone();
    let is_closed =
        line.plan.is_some() && ends_where_it_began(line, design) && line.stops[0].leg.0 == 0;
    if let Some(last) = open.stops.pop_if(|last| is_closed && !last.picks_up) {
        let Stop { via, leg, passing, dwell, .. } = last;
        let first = open.stops[0].clone();
        open.stops[0] = Stop { via, leg, passing, dwell: first.dwell + dwell, ..first };
    }
    open
}

/// Makes the way back to the first stop a part of each working, so that passengers are taken there
/// whatever the train does next. It ends at a platform from which the next working can leave.
pub(crate) fn closed(mut line: Line, world: &World) -> Line {
    let (design, mut pathfinder) = (world.design(), world.query().pathfinder());
    if ends_where_it_began(&line, design) {
        return line;
    }
    let [first, second, ..] = &mut line.stops[..] else { return line };
    let mut last = Stop { dwell: Seconds(0), picks_up: false, ..first.clone() };
    let piece = |platform: Key<Platform>| Some(design.get(platform)?.piece());
    let onward: Vec<_> = second.at.platforms().iter().filter_map(|&it| piece(it)).collect();
    let mut leads_on =
        |from| onward.iter().any(|&to| pathfinder.leg(from, &second.via, to).is_some());
    let mut fit = first.at.platforms().to_vec();
    fit.retain(|&platform| piece(platform).is_some_and(&mut leads_on));
    if !fit.is_empty() {
        last.at = StopAt::Platforms(fit);
    }
    (first.via, first.leg, first.passing) = Default::default();
    line.stops.push(last);
    line
}

/// Times a line for a type of train, neither of which need be in the world.
pub fn estimate(line: &Line, stock: &Stock, world: &World) -> Result<Estimate, Error> {
    let (line_key, stock_key, mut world) =
        (Key::derived("\0estimate"), Key::derived("\0estimate"), world.clone());
    let objects = vec![line.clone().keyed(line_key), stock.clone().keyed(stock_key)];
    world.apply(Author::SCENARIO, &Command::Build(objects))?;
    Ok(world.query().estimate(line_key, stock_key)?)
}

/// Lengthens any leg or dwell that is too short for the supply's stock.
fn allow_for(supply: &Supply, line: &mut Line, world: &World) -> Result<(), Error> {
    let (estimate, mut timed) = (estimate(line, &supply.stock.1, world)?, line.clone());
    estimate.fill(&mut timed, MARGIN);
    let needs = timed.stops.iter().zip(&estimate.legs).zip(estimate.dwell_lacking(line));
    for (stop, ((timed, least), lacking)) in line.stops.iter_mut().zip(needs) {
        if least.is_some_and(|least| least > stop.leg.ticks()) {
            stop.leg = timed.leg;
        }
        stop.dwell = stop.dwell + lacking;
    }
    Ok(())
}

/// What the rosters of one line are made from.
struct Pace {
    line: Key<Line>,
    depot: Key<Depot>,
    cycle: Time,
    layover: Time,
    /// The time to go to the depot and come out again.
    rest: Time,
}

impl Pace {
    /// The departures that each train works between two visits to the depot.
    fn chains(&self, departures: &[Time]) -> Vec<Vec<Time>> {
        let count = departures.len();
        let weeks: Vec<Time> =
            (0..3).flat_map(|week| departures.iter().map(move |it| it + week * WEEK)).collect();
        let ready: Vec<Time> = weeks.iter().map(|it| it + self.cycle + self.layover).collect();
        let mut next = turn_rounds(&ready, &weeks, LONGEST_LAYOVER.max(self.cycle));
        next.truncate(count);
        let (mut age, mut relieved) = (vec![0; count], Time::MIN);
        for place in 0..3 * count {
            let own = place % count;
            let Some(then) = next[own] else { continue };
            let is_due =
                age[own] > LONGEST_BLOCK && relieved < weeks[place] - self.cycle - self.rest;
            if is_due || age[own] > 3 * LONGEST_BLOCK {
                (next[own], age[then % count], relieved) = (None, 0, weeks[place]);
            } else {
                age[then % count] = age[own] + weeks[then] - weeks[own];
            }
        }
        let mut is_first = vec![true; count];
        next.iter().flatten().for_each(|then| is_first[then % count] = false);
        let chain = |first: usize| {
            let after = |&(own, time): &(usize, Time)| {
                next[own].map(|then| (then % count, time + weeks[then] - weeks[own]))
            };
            std::iter::successors(Some((first, weeks[first])), after).map(|it| it.1).collect()
        };
        (0..count).filter(|&place| is_first[place]).map(chain).collect()
    }

    /// A slot lasts for as long as its interval holds.
    fn block(&self, chain: &[Time]) -> Block {
        let interval = |[one, next]: &[Time; 2]| {
            (*one, Work::Line(self.line, Some(Seconds((next - one) as u32))))
        };
        let mut slots: Vec<_> = chain.array_windows().map(interval).collect();
        slots.dedup_by_key(|slot| slot.1);
        slots.extend(slots.is_empty().then_some((chain[0], Work::Line(self.line, None))));
        let end = chain[chain.len() - 1] + self.cycle;
        slots.push((end - 1, Work::Depot(self.depot)));
        Block { slots, end, depots: [self.depot; 2], stock: None, rest: self.rest, wanted: None }
    }

    /// When each train that is out on the line now will be back at its first stop, in order.
    fn returns(&self, fleet: &Fleet<'_>, world: &World) -> Vec<(Time, Key<Train>)> {
        let (now, timetable) = (fleet.supply.now, world.query().timetable());
        let cycle = world.design().get(self.line).map_or(Ticks(0), |it| it.cycle().ticks());
        let back = |(key, train): &(Key<Train>, Train)| {
            let begun = timetable.workings(*key, now - cycle..now + Ticks(1));
            let begun = begun.filter(|it| it.0 == Service::Line(self.line)).last();
            let now = fleet.supply.time();
            let waits = matches!(work_at(train, now), Work::Line(..)).then_some(now - self.layover);
            Some((begun.map(|(_, start)| start.0 / 100 + self.cycle).or(waits)?, *key))
        };
        let mut returns: Vec<_> = fleet.trains.iter().filter_map(back).collect();
        returns.sort_unstable();
        returns
    }

    /// The departure that each train is working or stands at the platform for, from the latest.
    fn in_hand(&self, fleet: &Fleet<'_>, world: &World) -> Vec<(Time, Key<Train>)> {
        let (now, timetable) = (fleet.supply.now, world.query().timetable());
        let Some(line) = world.design().get(self.line) else { return Vec::new() };
        let (cycle, dwell) = (line.cycle().ticks(), line.stops[0].dwell.ticks());
        let own = |(key, train): &(Key<Train>, Train)| {
            let is_out = matches!(work_at(train, fleet.supply.time()), Work::Line(..));
            let ahead =
                if is_out { Seconds(LONGEST_LAYOVER as u32).ticks().max(cycle) } else { dwell };
            let mut workings = timetable.workings(*key, now - cycle + dwell..now + ahead);
            Some((workings.find(|it| it.0 == Service::Line(self.line))?.1.0 / 100, *key))
        };
        let mut departures: Vec<_> = fleet.trains.iter().filter_map(own).collect();
        departures.sort_unstable_by_key(|&it| std::cmp::Reverse(it));
        departures
    }

    /// The week's blocks. One that has a departure which a train has in hand wants that train, or
    /// two would work it. Others that are under way want trains that will be back just in time.
    fn blocks(&self, departures: &[Time], fleet: &Fleet<'_>, world: &World) -> Vec<Block> {
        let now = fleet.supply.time();
        let near = |chain: Vec<Time>| {
            let mut block = self.block(&chain);
            let by = block.bring_near(now);
            let chain: Vec<Time> = chain.into_iter().map(|it| it + by).collect();
            (chain.iter().copied().find(|&it| it > now).unwrap_or(Time::MAX), block, chain)
        };
        let mut blocks: Vec<_> = self.chains(departures).into_iter().map(near).collect();
        blocks.sort_by_key(|&(next, ..)| next);
        let mut returns = self.returns(fleet, world);
        for (departure, train) in self.in_hand(fleet, world) {
            let own = blocks.iter_mut().find(|it| it.2.binary_search(&departure).is_ok());
            if let Some((_, block, _)) = own.filter(|it| it.1.wanted.is_none()) {
                block.wanted = Some(train);
                returns.retain(|it| it.1 != train);
            }
        }
        let open = blocks.iter_mut().filter(|it| it.1.start() <= now && it.1.wanted.is_none());
        for (next, block, _) in open {
            let by = |time: Time| returns.iter().rposition(|it| it.0 <= time);
            block.wanted = by(*next - self.layover).or(by(*next)).map(|it| returns.remove(it).1);
        }
        blocks.into_iter().map(|(_, block, _)| block).collect()
    }
}

/// The trains that work nothing but a line, and then the idle ones of the supply's stock.
fn trains_for(line: Key<Line>, supply: &Supply, design: &Design) -> Vec<(Key<Train>, Train)> {
    let works_only = |train: &Train, line: Option<Key<Line>>| {
        train.schedule.iter().all(|it| it.work.line(design).is_none_or(|it| Some(it) == line))
    };
    let lines = [line];
    let own = trains_of(&lines, design).filter(|(_, train)| works_only(train, Some(line)));
    let idle =
        design.iter::<Train>().filter(|(_, it)| it.stock == supply.stock.0 && works_only(it, None));
    own.chain(idle).map(|(key, train)| (key, train.clone())).collect()
}

/// As [`serve`], with each of the line's trains first made of the supply's stock if `replaces`.
pub(crate) fn roster(
    (key, mut line): (Key<Line>, Line),
    (supply, replaces): (&Supply, bool),
    world: &World,
) -> Result<Revision, Error> {
    let (design, mut revision) = (world.design(), Revision::default());
    let Some(plan) = line.plan.clone() else {
        revision.put(key, line);
        return Ok(revision);
    };
    if design.iter::<Run>().any(|(_, run)| run.line == key) {
        return Err(Error::HasRuns);
    }
    let [first, _, ..] = &line.stops.clone()[..] else { return Err(Error::TooShort) };
    allow_for(supply, &mut line, world)?;
    let mut trains = trains_for(key, supply, design);
    let home = trains_of(&[key], design)
        .flat_map(|(_, train)| &train.schedule)
        .find_map(|slot| if let Work::Depot(depot) = slot.work { Some(depot) } else { None });
    let depot = supply.depot.or(home).or_else(|| depot_for(first.at.platforms(), world));
    let depot = depot.ok_or(Error::NoDepot)?;
    for (_, train) in &mut trains {
        train.delivery = Delivery::Depot(depot);
        train.stock = if replaces { supply.stock.0 } else { train.stock };
    }

    let place = design.station_of(first).and_then(|it| design.get(it)).map(|it| it.position);
    let doors =
        design.get(depot).into_iter().flat_map(|it| &it.doors).filter_map(|&it| design.get(it));
    let is_near =
        doors.zip(place.iter().cycle()).any(|(door, it)| door.position.distance_to(*it) <= NEAR.0);
    let cycle = Time::from(line.cycle().0);
    let (layover, rest) =
        ((cycle / 20).clamp(LAYOVER[0], LAYOVER[1]), if is_near { NEAR.1 } else { cycle });
    let pace = Pace { line: key, depot, cycle, layover, rest };
    let departures: Vec<Time> = plan.departures().iter().map(|it| it.0.into()).collect();
    let fleet = Fleet { trains, supply, home: depot, name: &line.name.clone() };
    let blocks = pace.blocks(&departures, &fleet, world);
    revision.put(key, closed(line, world));
    fleet.roster(blocks, design, &mut revision);
    Ok(revision)
}

/// Makes a line as it is given, [open](opened). If it has a service plan, its times allow for the
/// supply's stock, its own and idle trains are rostered, and what is missing is bought.
pub fn serve(
    key: Key<Line>,
    line: Line,
    supply: &Supply,
    world: &World,
) -> Result<Revision, Error> {
    roster((key, line), (supply, false), world)
}
