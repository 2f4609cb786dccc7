//! Edits to stock, runs and trains, and those that apply to anything.

use sim_deterministic::Command;
use sim_deterministic::design::{
    Call, Company, Delays, Delivery, Depot, Fares, Line, Node, ObjectId, Piece, Platform, Record,
    Resistance, Run, ScheduleSlot, Signal, Station, Stock, Stop, StopAt, Train, Walk, Work,
};
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Money, Newtons, People, Permille, Seconds, Tick,
    WEEK,
};

use super::Dice;

fn any_stock(dice: &mut Dice<'_>) -> Stock {
    let tonnes = dice.random.u32(20..=600);
    let effort = tonnes * dice.random.u32(200..=1400);
    Stock {
        name: dice.name("Class"),
        length: Millimetres(1000 * dice.random.i32(15..=200)),
        mass: Kilograms(1000 * tonnes),
        load: Kilograms(dice.random.u32(0..=200) * tonnes),
        rotating_mass: Permille(dice.random.u16(1000..=1200)),
        top_speed: KmPerHour(dice.random.u16(40..=300)),
        effort: vec![(KmPerHour(30), Newtons(effort)), (KmPerHour(200), Newtons(effort / 5))],
        resistance: Resistance {
            constant: Newtons(15 * tonnes),
            linear: Newtons(5 * tonnes),
            quadratic: Newtons(4000),
        },
        braking: MmPerS2(dice.random.u16(300..=1400)),
        capacity: People(tonnes / 2),
    }
}

pub(super) fn stock(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Build(vec![any_stock(dice).keyed(dice.new_key())]))
}

pub(super) fn rebuild_stock(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Replace(vec![any_stock(dice).keyed(dice.key()?)]))
}

fn stop(dice: &mut Dice<'_>) -> Option<Stop> {
    let at = match dice.random.u8(0..6) {
        0 => StopAt::Waypoint(dice.key()?),
        1..=2 => StopAt::Platforms(vec![dice.key()?, dice.key()?]),
        _ => StopAt::Platforms(vec![dice.key()?]),
    };
    let via = dice.key().filter(|_| dice.random.u8(0..6) == 0).into_iter().collect();
    Some(Stop {
        via,
        leg: Seconds(dice.random.u32(0..240)),
        at,
        dwell: Seconds(dice.random.u32(0..40)),
    })
}

/// A line that is part of one that exists, or stops anywhere. It is new, or takes another's place.
pub(super) fn line(dice: &mut Dice<'_>) -> Option<Command> {
    let stops = match dice.pick::<Line>().filter(|_| dice.random.bool()) {
        Some((_, model)) => model.stops[..=dice.below(model.stops.len())].to_vec(),
        None => (0..3).map(|_| stop(dice)).collect::<Option<_>>()?,
    };
    let line =
        Line { name: dice.name("Line"), colour: Some([(); 3].map(|()| dice.random.u8(..))), stops };
    Some(match dice.key().filter(|_| dice.random.u8(0..4) == 0) {
        Some(key) => Command::Replace(vec![line.keyed(key)]),
        None => Command::Build(vec![line.keyed(dice.new_key())]),
    })
}

pub(super) fn run(dice: &mut Dice<'_>) -> Option<Command> {
    let ((line, record), mut time) = (dice.pick::<Line>()?, 0);
    let call = |_| {
        let (arrival, departure) = (Seconds(time), Seconds(time + dice.random.u32(0..40)));
        time = departure.0 + dice.random.u32(0..240);
        Call {
            via: Vec::new(),
            platform: dice.key().filter(|_| dice.random.u8(0..12) == 0),
            arrival,
            departure,
        }
    };
    let calls = record.stops.iter().map(call).collect();
    Some(Command::Build(vec![Run { name: dice.name("Run"), line, calls }.keyed(dice.new_key())]))
}

/// Puts the rest of a run later.
pub(super) fn retime(dice: &mut Dice<'_>) -> Option<Command> {
    let (key, run) = dice.pick::<Run>()?;
    let (mut run, delay) = (run.clone(), dice.random.u32(0..90));
    let from = dice.below(run.calls.len());
    for call in &mut run.calls[from..] {
        (call.arrival.0, call.departure.0) = (call.arrival.0 + delay, call.departure.0 + delay);
    }

    Some(Command::Replace(vec![run.keyed(key)]))
}

/// A few slots that begin soon.
fn schedule(dice: &mut Dice<'_>) -> Vec<ScheduleSlot> {
    let mut time = (dice.world.tick().0 / 100 % i64::from(WEEK.0)) as u32;
    let slot = |_| {
        time += dice.random.u32(1..400);
        let work = match dice.random.u8(0..3) {
            0 => Work::Run(dice.key()?),
            1 => Work::Line(
                dice.key()?,
                dice.random.bool().then(|| Seconds(dice.random.u32(60..900))),
            ),
            _ => Work::Depot(dice.key()?),
        };
        Some(ScheduleSlot { start: Seconds(time % WEEK.0), work })
    };
    let mut slots: Vec<ScheduleSlot> = (0..3).filter_map(slot).collect();
    slots.sort_by_key(|slot| slot.start);
    slots
}

pub(super) fn train(dice: &mut Dice<'_>) -> Option<Command> {
    let delivery = match dice.key().filter(|_| dice.random.u8(0..4) > 0) {
        Some(depot) => Delivery::Depot(depot),
        None => {
            let way = dice.way()?;
            Delivery::Track { way, front: dice.world.query().piece_length(way.piece)? }
        }
    };
    let (stock, in_service) = (dice.key()?, dice.world.tick());
    let train = Train {
        name: dice.name("Train"),
        stock,
        delivery,
        in_service,
        schedule: schedule(dice),
        held_until: Tick(0),
    };
    Some(Command::Build(vec![train.keyed(dice.new_key())]))
}

pub(super) fn set_schedule(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::SetSchedule(dice.key()?, schedule(dice)))
}

pub(super) fn spread(dice: &mut Dice<'_>) -> Option<Command> {
    let trains = vec![dice.key()?, dice.key()?];
    Some(Command::Spread {
        trains,
        schedule: schedule(dice),
        headway: Seconds(dice.random.u32(60..900)),
    })
}

pub(super) fn hold(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Hold(dice.key()?, dice.world.tick() + Seconds(dice.random.u32(0..120)).ticks()))
}

pub(super) fn company(dice: &mut Dice<'_>) -> Option<Command> {
    let delays = Delays {
        seed: dice.random.u64(..),
        chance: Permille(dice.random.u16(0..300)),
        longest: Seconds(60),
    };
    let (brake_factor, delays) =
        (Permille(dice.random.u16(300..=1500)), dice.random.bool().then_some(delays));
    let (company, boarding) = (dice.world.design().company(), Money(dice.random.i64(0..500)));
    Some(Command::SetCompany(Company {
        brake_factor,
        delays,
        fares: Fares { boarding, ..company.fares },
        ..company.clone()
    }))
}

pub(super) fn any_object(dice: &mut Dice<'_>) -> Option<ObjectId> {
    fn of<T: Record>(dice: &mut Dice<'_>) -> Option<ObjectId> {
        dice.key::<T>().map(ObjectId::from)
    }
    let kinds = [
        of::<Node>,
        of::<Piece>,
        of::<Piece>,
        of::<Signal>,
        of::<Station>,
        of::<Walk>,
        of::<Platform>,
        of::<Depot>,
        of::<Stock>,
        of::<Line>,
        of::<Run>,
        of::<Train>,
    ];
    kinds[dice.below(kinds.len())](dice)
}

pub(super) fn rename(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Rename(any_object(dice)?, dice.name("Renamed")))
}

pub(super) fn remove(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Remove(vec![any_object(dice)?]))
}
