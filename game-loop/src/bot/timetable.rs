//! Edits to stock, runs and trains, and those that apply to anything.

use sim_deterministic::Command;
use sim_deterministic::design::{
    Call, Delivery, Depot, Line, Node, ObjectId, Piece, Platform, Record, Resistance, Run,
    ScheduleSlot, Signal, Station, Stock, Train, Work,
};
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, Permille, Seconds, WEEK,
};

use super::Dice;

fn any_stock(dice: &mut Dice<'_>) -> Stock {
    let tonnes = dice.random.u32(20..=600);
    let effort = tonnes * dice.random.u32(200..=1400);
    Stock {
        name: dice.name("Class"),
        length: Millimetres(1000 * dice.random.i32(15..=200)),
        mass: Kilograms(1000 * tonnes),
        rotating_mass: Permille(dice.random.u16(1000..=1200)),
        top_speed: KmPerHour(dice.random.u16(40..=300)),
        effort: vec![(KmPerHour(30), Newtons(effort)), (KmPerHour(200), Newtons(effort / 5))],
        resistance: Resistance {
            constant: Newtons(15 * tonnes),
            linear: Newtons(5 * tonnes),
            quadratic: Newtons(4000),
        },
        braking: MmPerS2(dice.random.u16(300..=1400)),
    }
}

pub(super) fn stock(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Build(vec![any_stock(dice).keyed(dice.new_key())]))
}

pub(super) fn rebuild_stock(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::Replace(vec![any_stock(dice).keyed(dice.key()?)]))
}

/// A new line with one run: part of a run that exists, or calls at any platforms.
pub(super) fn run(dice: &mut Dice<'_>) -> Option<Command> {
    let calls = match dice.pick::<Run>().filter(|_| dice.random.bool()) {
        Some((_, model)) => model.calls[..=dice.below(model.calls.len())].to_vec(),
        None => {
            let mut time = 0;
            let call = |_| {
                let arrival = Seconds(time);
                let dwell = Seconds(dice.random.u32(0..40));
                let departure = Seconds(time + dice.random.u32(0..40));
                time = departure.0 + dice.random.u32(0..240);
                let via = dice.way().filter(|_| dice.random.u8(0..6) == 0).into_iter().collect();
                Some(Call { via, platform: dice.key()?, arrival, departure, dwell })
            };
            (0..3).map(call).collect::<Option<_>>()?
        }
    };
    let colour = Some([(); 3].map(|()| dice.random.u8(..)));
    let (line, record) = (dice.new_key(), Line { name: dice.name("Line"), colour });
    let run = Run { name: dice.name("Run"), line, calls };
    Some(Command::Build(vec![record.keyed(line), run.keyed(dice.new_key())]))
}

/// Puts the rest of a run later, or cuts it off.
pub(super) fn retime(dice: &mut Dice<'_>) -> Option<Command> {
    let (key, run) = dice.pick::<Run>()?;
    let (mut run, delay) = (run.clone(), dice.random.u32(0..90));
    let from = dice.below(run.calls.len());
    for call in &mut run.calls[from..] {
        (call.arrival.0, call.departure.0) = (call.arrival.0 + delay, call.departure.0 + delay);
    }
    if delay < 15 {
        run.calls.truncate(from + 1);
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
            1 => Work::Repeat(dice.key()?, Seconds(dice.random.u32(60..900))),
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
            Delivery::Track { way, front: dice.world.piece_length(way.piece)? }
        }
    };
    let (stock, in_service) = (dice.key()?, dice.world.tick());
    let train =
        Train { name: dice.name("Train"), stock, delivery, in_service, schedule: schedule(dice) };
    Some(Command::Build(vec![train.keyed(dice.new_key())]))
}

pub(super) fn set_schedule(dice: &mut Dice<'_>) -> Option<Command> {
    Some(Command::SetSchedule(dice.key()?, schedule(dice)))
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
