//! What is wrong with a railway: stuck trains, jams, lines with gaps or with no trains, and
//! schedules that cannot be met.

use std::collections::BTreeMap;

use editor_predictor::Units;
use sim_deterministic::design::{Line, Object, Stop, StopAt, Train, Work};
use sim_deterministic::units::{Seconds, Tick, Ticks};
use sim_deterministic::{
    Author, Command, Describer, Key, Problem, Service, Standstill, Stuck, World,
};

use crate::panels::phrases::{MINUTE, counted, sentence};
use crate::railway::{MapItem, Railway};

/// A train that another has kept standing until this long after its time is in a jam.
const JAMMED: Ticks = Ticks(10 * MINUTE.0);
/// The most late trains that are followed to the head of their queue, and the longest queue.
const MOST_FOLLOWED: usize = 200;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) title: String,
    pub(super) words: String,
    /// Whether trains stand, and are not only late.
    pub(super) is_grave: bool,
    pub(super) place: MapItem,
}

fn place_of(stop: &Stop, world: &World) -> Option<MapItem> {
    Some(match &stop.at {
        StopAt::Platforms(platforms) => MapItem::Station(world.design().get(platforms[0])?.station),
        StopAt::Waypoint(piece) => MapItem::Piece(*piece),
    })
}

/// The trains that cannot move again without an edit.
pub(super) fn standing(world: &World) -> Vec<Entry> {
    let words = Describer::plain(world);
    let deadlock = |ring: Vec<Key<Train>>| {
        let names: Vec<_> = ring.iter().map(|&train| words.train(train)).collect();
        let words = format!("Each holds track that another needs: {}.", names.join(", "));
        Entry {
            title: "Deadlock".to_owned(),
            words,
            is_grave: true,
            place: MapItem::Train(ring[0]),
        }
    };
    let entry = |stuck: &Stuck| Entry {
        title: format!("Stuck: {}", words.train(stuck.train)),
        words: format!("{}.", sentence(&words.stuck(stuck))),
        is_grave: true,
        place: MapItem::Train(stuck.train),
    };
    // The list is cut short, so the trains that hold up the rest come first.
    let mut stuck = world.query().stuck();
    stuck.sort_by_key(|it| (it.why.waits_for().is_some() && !it.is_behind_parked, it.since));
    let rings = stuck.iter().any(|it| it.is_deadlocked).then(|| world.query().deadlocks());
    let entries = rings.into_iter().flatten().map(deadlock).chain(stuck.iter().map(entry));
    entries.chain(jams(world, &stuck)).collect()
}

/// How long after its time a train still stands, if it is kept there by something else.
fn overdue(train: Key<Train>, world: &World) -> Option<(Ticks, Standstill)> {
    let work = world.query().assignment(train)?;
    let call = world.query().timetable().call(work.service, work.call.into())?;
    let late = Some(world.tick().since(work.start + call.departure)).filter(|&it| it >= JAMMED)?;
    Some((late, world.query().train(train)?.standstill.filter(|why| why.waits_for().is_some())?))
}

/// The trains at the head of each queue that will move in the end, but has made others very late.
fn jams(world: &World, stuck: &[Stuck]) -> Vec<Entry> {
    let is_free = |key: &Key<Train>| stuck.iter().all(|it| it.train != *key);
    let late =
        world.design().iter::<Train>().filter_map(|(key, _)| Some((key, overdue(key, world)?)));
    let mut heads: BTreeMap<Key<Train>, (usize, Ticks)> = BTreeMap::new();
    for (train, (late, _)) in late.filter(|it| is_free(&it.0)).take(MOST_FOLLOWED) {
        let ahead = |&train: &Key<Train>| world.query().train(train)?.standstill?.waits_for();
        let head = std::iter::successors(Some(train), ahead).take(MOST_FOLLOWED).last();
        let (count, longest) = heads.entry(head.unwrap_or(train)).or_default();
        (*count, *longest) = (*count + 1, late.max(*longest));
    }
    let entry = |(head, (count, late)): (Key<Train>, (usize, Ticks))| {
        let why = world.query().train(head)?.standstill?;
        let (queue, why) = (counted(count, "train"), Describer::plain(world).standstill(head, why));
        Some(Entry {
            title: format!("Jam behind {}", Describer::plain(world).train(head)),
            words: format!("It holds up {queue}, by up to {} min: {why}.", late.0 / MINUTE.0),
            is_grave: true,
            place: MapItem::Train(head),
        })
    };
    heads.into_iter().filter_map(entry).collect()
}

/// The lines that no train works.
pub(super) fn unserved(railway: &Railway) -> impl Iterator<Item = Entry> {
    railway.routes.iter().filter(|route| route.trains.is_empty()).map(|route| Entry {
        title: format!("No trains: {}", route.name),
        words: "No train works this line. Give it a timetable.".to_owned(),
        is_grave: false,
        place: MapItem::Route(route.lines[0]),
    })
}

/// The legs of lines that no track serves, whether or not a train works them yet.
pub(super) fn gaps(world: &World) -> Vec<Entry> {
    let (design, words, mut pathfinder) =
        (world.design(), Describer::plain(world), world.query().pathfinder());
    let pieces = |stop: &Stop| match &stop.at {
        StopAt::Platforms(all) => {
            all.iter().filter_map(|&it| Some(design.get(it)?.piece())).collect()
        }
        StopAt::Waypoint(piece) => vec![*piece],
    };
    let mut entries = Vec::new();
    for (_, line) in design.iter::<Line>() {
        for [from, to] in line.stops.array_windows() {
            let (starts, ends) = (pieces(from), pieces(to));
            let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end)));
            let faults = pairs.map(|(a, b)| pathfinder.fault(*a, &to.via, *b).filter(|_| a != b));
            let Some(faults) = faults.collect::<Option<Vec<_>>>() else { continue };
            let leg = format!("from {} to {}", words.stop(from), words.stop(to));
            let text = match faults.into_iter().find(|&why| why != Standstill::NoPath) {
                Some(why) => format!("No train can run {leg}: {}.", why.in_brief()),
                None => format!("No track leads {leg}."),
            };
            entries.extend(place_of(to, world).map(|place| Entry {
                title: format!("No path: {}", line.name),
                words: text,
                is_grave: true,
                place,
            }));
        }
    }
    entries
}

/// What each train cannot do even with the railway to itself.
pub(super) fn unmet(mut world: World, units: Units) -> Vec<Entry> {
    // A train that joins a line in mid-lap is late once, which is no fault of its schedule.
    let from_depot = |(key, train): (_, &Train)| {
        let slot = train.schedule.iter().find(|slot| matches!(slot.work, Work::Depot(_)))?;
        Some(Object::Train(
            key,
            Train { in_service: Tick(0) + slot.start.ticks(), ..train.clone() },
        ))
    };
    let trains: Vec<_> = world.design().iter().filter_map(from_depot).collect();
    let _ = world.apply(Author::SCENARIO, &Command::Replace(trains));
    let (words, mut problems) =
        (Describer::plain(&world), world.query().schedule_problems(&mut |_, _| {}));
    problems.sort_by_key(|(_, problem)| match problem {
        Problem::Short(short) => -short.by.0,
        _ => i64::MIN,
    });
    let stop = |(service, index): (Service, u16)| {
        place_of(service.line(world.design())?.stops.get(usize::from(index))?, &world)
    };
    let entry = |(train, problem): (Key<Train>, Problem)| {
        let (text, call) = match problem {
            Problem::Short(short) => {
                let (call, by) = ((short.service, short.stop), (short.by.0 as u32).div_ceil(100));
                let (by, due) = (scenario::show_seconds(Seconds(by)), words.weekly(short.due));
                (format!("It needs {by} more to reach {} by {due}.", words.call(call)), Some(call))
            }
            Problem::TooLong(platform, by) => (
                format!(
                    "It is {} too long for {}.",
                    units.distance(f64::from(by.0) / 1000.0),
                    words.platform(platform)
                ),
                None,
            ),
            Problem::Stuck(why, call) => {
                let place = call.map(|call| format!(" at or before {}", words.call(call)));
                (
                    format!("It would be stuck{}: {}.", place.unwrap_or_default(), why.in_brief()),
                    call,
                )
            }
        };
        Some(Entry {
            title: format!("Schedule not met: {}", words.train(train)),
            words: text,
            is_grave: matches!(problem, Problem::Stuck(..)),
            place: call.and_then(stop).unwrap_or(MapItem::Train(train)),
        })
    };
    problems.into_iter().filter_map(entry).collect()
}
