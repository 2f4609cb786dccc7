//! The line of a route, and its trains.

use sim_deterministic::design::{
    Delivery, Kind, Line, Object, ScheduleSlot, Stock, Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{DAY, Permille, Seconds, Tick};
use sim_deterministic::{Author, Command, Key, World};

use super::Route;
use super::works::{HOME, OUT, Works};
use crate::dry_run::{explain, with_references};
use crate::plan::Plan;

/// Times in seconds. The first and the last departure of a day are between these.
const FIRST: u32 = 5 * 3600;
const LAST: u32 = 23 * 3600 + 45 * 60 - 1;
const HEADWAY: u32 = 15 * 60;
const HALT: u32 = 45;
/// A stand at a terminus is long enough for a full train to empty and fill, and short enough that
/// it has gone well before the next one comes.
const SHORTEST_STAND: u32 = 150;
const LONGEST_STAND: u32 = HEADWAY - 240;
/// The least that a late train can make up at the first stop.
const RECOVERY: u32 = 60;
/// How long after the line is built its first train can leave, having come from the depot.
const NOTICE: u32 = 4 * 60;
const MARGIN: Permille = Permille(70);

const COLOURS: [[u8; 3]; 20] = [
    [0xd6, 0x27, 0x28],
    [0x1f, 0x77, 0xb4],
    [0x2c, 0xa0, 0x2c],
    [0xf0, 0x85, 0x0c],
    [0x8e, 0x52, 0xc4],
    [0x0f, 0xa3, 0xb1],
    [0xe0, 0x4f, 0xa8],
    [0x8c, 0x56, 0x3b],
    [0xb5, 0xa3, 0x00],
    [0x3b, 0x4c, 0xc0],
    [0x00, 0x7a, 0x5e],
    [0x9d, 0x17, 0x4d],
    [0x6b, 0x21, 0xa8],
    [0x74, 0xb8, 0x16],
    [0xff, 0x6f, 0x61],
    [0x12, 0x3a, 0x63],
    [0xd9, 0xa4, 0x06],
    [0x14, 0xb8, 0x8a],
    [0xb4, 0x53, 0x09],
    [0x5b, 0x8d, 0xef],
];

/// Out along one track and home along the other, with no times.
fn stops(works: &Works) -> Vec<Stop> {
    let stop = |platforms: Vec<_>, dwell: u32| {
        Stop::new(StopAt::Platforms(platforms), Seconds(0), Seconds(dwell))
    };
    let [first, halts @ .., last] = &works.platforms[..] else { unreachable!("it has two ends") };
    let mut stops = vec![stop(vec![first[HOME], first[OUT]], SHORTEST_STAND)];
    stops.extend(halts.iter().map(|it| stop(vec![it[OUT]], HALT)));
    stops.push(stop(vec![last[OUT], last[HOME]], SHORTEST_STAND));
    stops.extend(halts.iter().rev().map(|it| stop(vec![it[HOME]], HALT)));
    stops
}

/// Times a line in a world that holds nothing else.
fn timed(plan: &Plan<'_>, key: Key<Line>, stock: Key<Stock>) -> Result<Line, String> {
    let site = plan.site();
    let mut world = World::scratch(site.prices());
    let wanted = plan.changes.objects.keys().copied().chain([stock.into()]).collect();
    let company = Command::SetCompany(site.survey.world().design().company().clone());
    (world.rebuild(with_references(site, wanted)))
        .and_then(|()| world.apply(Author::SCENARIO, &company))
        .map_err(|refusal| explain(&refusal, site))?;
    let mut line = site.get(key).expect("it has been planned").clone();
    world.query().estimate(key, stock).map_err(|error| error.to_string())?.fill(&mut line, MARGIN);
    Ok(line)
}

/// A train that leaves the first stop at `first` each day and then at an interval. It is put into
/// service for its first departure after `from`, so that it is never late for it.
fn rostered(mut train: Train, work: [Work; 2], [first, interval]: [u32; 2], from: i64) -> Train {
    let last = first + (LAST - first) / interval * interval;
    // A run that has begun is finished, and the train then goes straight on to its depot.
    let day = |day: u32| {
        [(first, work[0]), (last + 60, work[1])]
            .map(|(time, work)| ScheduleSlot { start: Seconds(day * DAY.0 + time), work })
    };
    train.schedule = (0..7).flat_map(day).collect();
    let midnight = from - from % i64::from(DAY.0);
    let today = (first..=last).step_by(interval as usize).chain([DAY.0 + first]);
    let next = today.map(|time| midnight + i64::from(time)).find(|&time| time >= from);
    Train { in_service: Tick(100 * next.expect("tomorrow is later")), ..train }
}

/// Plans the line and its trains, and gives their figures.
pub(super) fn provide(
    plan: &mut Plan<'_>,
    route: &Route,
    works: &Works,
    stock: &Stock,
) -> Result<String, String> {
    let world = plan.before.survey.world();
    let known = world.design().iter::<Stock>().find(|(_, it)| *it == stock);
    let stock = known.map_or_else(|| plan.add(stock.clone()), |(key, _)| key);
    let lines = plan.before.count(Kind::Line);
    let colour = Some(COLOURS[lines % COLOURS.len()]);
    let key = plan.add(Line { colour, ..Line::new(route.name(), stops(works)) });
    let mut line = timed(plan, key, stock)?;

    let far_end = works.platforms.len() - 1;
    let journey = line.stops[1..=far_end].iter().map(|it| it.leg.0 + it.dwell.0).sum::<u32>();
    let fleet = (line.cycle().0 + RECOVERY).div_ceil(HEADWAY);
    let interval = fleet * HEADWAY;
    // Time to spare is spent at the first stop, where a late train can do without it.
    let spare = interval - line.cycle().0;
    line.stops[far_end].dwell.0 += spare.saturating_sub(LONGEST_STAND - SHORTEST_STAND);
    plan.changes.put(Object::Line(key, line));

    let from = (plan.before.survey.tick.0 / 6000 + 1) * 60 + i64::from(NOTICE);
    // Lines that are built at night have no hurry, and do not all start their trains together.
    let phase = match (from % i64::from(DAY.0)) as u32 {
        ..FIRST => (lines % 15) as u32 * 7 * 60,
        time => time,
    } % HEADWAY;
    let work = [Work::Line(key, Some(Seconds(interval))), Work::Depot(works.depot)];
    for number in 0..fleet {
        let train = Train {
            name: format!("{} {}", route.name(), number + 1),
            stock,
            delivery: Delivery::Depot(works.depot),
            in_service: Tick(0),
            schedule: Vec::new(),
            held_until: Tick(0),
        };
        let first = FIRST + phase + number * HEADWAY;
        if first > LAST {
            return Err(format!(
                "this type of train is too slow for the line: it would take {fleet} trains, and \
                 only {number} can start in a day, one every {} min",
                HEADWAY / 60
            ));
        }
        plan.add(rostered(train, work, [first, interval], from));
    }
    let trains = if fleet == 1 { "1 train".to_owned() } else { format!("{fleet} trains") };
    let minutes = (journey - SHORTEST_STAND).div_ceil(60);
    Ok(format!("{minutes} min, every {} min, with {trains}", HEADWAY / 60))
}
