//! Edits to stock, runs and trains, and those that apply to anything.

use sim_deterministic::design::{
    Call, CallsAt, Company, Coupling, Delays, Delivery, Depot, Fares, Line, Node, ObjectId,
    PassingTime, Piece, Platform, Record, Resistance, Run, ScheduleSlot, Service, ServicePeriod,
    ServicePlan, Signal, Station, Stock, Stop, StopAt, System, Train, Transfer, TransferRule, Walk,
    Work,
};
use sim_deterministic::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Money, Newtons, People, Permille, Seconds, Tick,
    WEEK,
};
use sim_deterministic::{Command, Instruction};

use super::Random;

fn any_stock(random: &mut Random<'_>) -> Stock {
    let tonnes = random.random.u32(20..=600);
    let effort = tonnes * random.random.u32(200..=1400);
    Stock {
        name: random.name("Class"),
        length: Millimetres(1000 * random.random.i32(15..=200)),
        mass: Kilograms(1000 * tonnes),
        load: Kilograms(random.random.u32(0..=200) * tonnes),
        rotating_mass: Permille(random.random.u16(1000..=1200)),
        top_speed: KmPerHour(random.random.u16(40..=300)),
        effort: vec![(KmPerHour(30), Newtons(effort)), (KmPerHour(200), Newtons(effort / 5))],
        resistance: Resistance {
            constant: Newtons(15 * tonnes),
            linear: Newtons(5 * tonnes),
            quadratic: Newtons(4000),
        },
        braking: MmPerS2(random.random.u16(300..=1400)),
        capacity: People(tonnes / 2),
        reversal: Seconds(random.random.u32(0..120)),
        is_point_mass: random.random.bool(),
        units: random.random.u8(1..=3),
    }
}

pub(super) fn stock(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Build(vec![any_stock(random).keyed(random.new_key())]))
}

pub(super) fn rebuild_stock(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Replace(vec![any_stock(random).keyed(random.key()?)]))
}

fn stop(random: &mut Random<'_>) -> Option<Stop> {
    let at = match random.random.u8(0..6) {
        0 => StopAt::Waypoint(random.key()?),
        1..=2 => StopAt::Platforms(vec![random.key()?, random.key()?]),
        _ => StopAt::Platforms(vec![random.key()?]),
    };
    let via = random.key().filter(|_| random.random.u8(0..6) == 0).into_iter().collect();
    let (leg, dwell) = (Seconds(random.random.u32(0..240)), Seconds(random.random.u32(0..40)));
    let [picks_up, sets_down] = [(); 2].map(|()| random.random.u8(0..8) > 0);
    let passing = passing(random, leg.0);
    let stop_id = random.seldom().then(|| random.name("Stop"));
    Some(Stop { via, passing, picks_up, sets_down, stop_id, ..Stop::new(at, leg, dwell) })
}

/// Mostly none, or else one passing time up to `latest`.
fn passing(random: &mut Random<'_>, latest: u32) -> Vec<PassingTime> {
    let piece = random.key().filter(|_| random.random.u8(0..6) == 0);
    let time = Seconds(random.random.u32(0..=latest));
    piece.map(|piece| PassingTime { piece, time }).into_iter().collect()
}

fn service_plan(random: &mut Random<'_>) -> ServicePlan {
    let mut time = |latest: u32| Seconds(random.random.u32(30..latest));
    let (first, last) = (time(600), Seconds(600) + time(80_000));
    let period = ServicePeriod { days: [true; 7], from: first, to: last, headway: time(900) };
    let (cancelled, extra) = (vec![first], vec![time(3600)]);
    ServicePlan { first, last, periods: vec![period], cancelled, extra }
}

/// A line that is part of one that exists, or stops anywhere. It is new, or takes another's place.
pub(super) fn line(random: &mut Random<'_>) -> Option<Command> {
    let stops = match random.pick::<Line>().filter(|_| random.random.bool()) {
        Some((_, model)) => model.stops[..=random.below(model.stops.len())].to_vec(),
        None => (0..3).map(|_| stop(random)).collect::<Option<_>>()?,
    };
    let line = Line {
        name: random.name("Line"),
        colour: Some([(); 3].map(|()| random.random.u8(..))),
        priority: random.random.u8(0..3).try_into().ok()?,
        plan: random.random.bool().then(|| service_plan(random)),
        stops,
    };
    Some(match random.key().filter(|_| random.random.u8(0..4) == 0) {
        Some(key) => Command::Replace(vec![line.keyed(key)]),
        None => Command::Build(vec![line.keyed(random.new_key())]),
    })
}

pub(super) fn run(random: &mut Random<'_>) -> Option<Command> {
    let ((line, record), mut time) = (random.pick::<Line>()?, 0);
    let call = |_| {
        let (arrival, departure) = (Seconds(time), Seconds(time + random.random.u32(0..40)));
        time = departure.0 + random.random.u32(0..240);
        let platform = random.key().filter(|_| random.random.u8(0..12) == 0);
        Call { platform, ..Call::new(arrival, departure) }
    };
    let calls = record.stops.iter().map(call).collect();
    let number = random.random.bool().then(|| random.name("No."));
    Some(Command::Build(vec![
        Run { name: random.name("Run"), number, line, calls }.keyed(random.new_key()),
    ]))
}

/// Puts the rest of a run later.
pub(super) fn retime(random: &mut Random<'_>) -> Option<Command> {
    let (key, run) = random.pick::<Run>()?;
    let (mut run, delay) = (run.clone(), random.random.u32(0..90));
    let from = random.below(run.calls.len());
    for call in &mut run.calls[from..] {
        (call.arrival.0, call.departure.0) = (call.arrival.0 + delay, call.departure.0 + delay);
    }

    Some(Command::Replace(vec![run.keyed(key)]))
}

fn service(random: &mut Random<'_>) -> Option<Service> {
    if random.random.bool() {
        random.key().map(Service::Line)
    } else {
        random.key().map(Service::Run)
    }
}

pub(super) fn transfer(random: &mut Random<'_>) -> Option<Command> {
    let station = random.key()?;
    let [from, to] = [(); 2].map(|()| {
        let services = service(random).filter(|_| random.random.bool()).into_iter().collect();
        CallsAt { station, platforms: Vec::new(), services }
    });
    let time = Seconds(random.random.u32(0..200));
    let rule = match random.random.u8(0..4) {
        0 => TransferRule::Takes(time),
        1 => TransferRule::Forbidden,
        2 => TransferRule::Connection { change: Seconds(30), wait: time },
        _ => TransferRule::StayAboard,
    };
    Some(Command::Build(vec![Transfer { from, to, rule }.keyed(random.new_key())]))
}

pub(super) fn coupling(random: &mut Random<'_>) -> Option<Command> {
    let mut services = [service(random)?, service(random)?];
    services.sort_unstable();
    let (joins, splits, wait) = (random.key()?, random.key()?, Seconds(random.random.u32(0..200)));
    Some(Command::Build(vec![Coupling { services, joins, splits, wait }.keyed(random.new_key())]))
}

/// A few slots that begin soon.
fn schedule(random: &mut Random<'_>) -> Vec<ScheduleSlot> {
    let mut time = (random.world.tick().0 / 100 % i64::from(WEEK.0)) as u32;
    let slot = |_| {
        time += random.random.u32(1..400);
        let work = match random.random.u8(0..3) {
            0 => Work::Run(random.key()?),
            1 => Work::Line(
                random.key()?,
                random.random.bool().then(|| Seconds(random.random.u32(60..900))),
            ),
            _ => Work::Depot(random.key()?),
        };
        Some(ScheduleSlot { start: Seconds(time % WEEK.0), work })
    };
    let mut slots: Vec<ScheduleSlot> = (0..3).filter_map(slot).collect();
    slots.sort_by_key(|slot| slot.start);
    slots
}

pub(super) fn train(random: &mut Random<'_>) -> Option<Command> {
    let delivery = match random.key().filter(|_| random.random.u8(0..4) > 0) {
        Some(depot) => Delivery::Depot(depot),
        None => {
            let way = random.way()?;
            Delivery::Track { way, front: random.world.query().piece_length(way.piece)? }
        }
    };
    let (stock, in_service) = (random.key()?, random.world.tick());
    let train = Train {
        name: random.name("Train"),
        stock,
        delivery,
        in_service,
        schedule: schedule(random),
        held_until: Tick(0),
    };
    Some(Command::Build(vec![train.keyed(random.new_key())]))
}

pub(super) fn set_schedule(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::SetSchedule(random.key()?, schedule(random)))
}

pub(super) fn spread(random: &mut Random<'_>) -> Option<Command> {
    let trains = vec![random.key()?, random.key()?];
    Some(Command::Spread {
        trains,
        schedule: schedule(random),
        headway: Seconds(random.random.u32(60..900)),
    })
}

pub(super) fn hold(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Hold(
        random.key()?,
        random.world.tick() + Seconds(random.random.u32(0..120)).ticks(),
    ))
}

pub(super) fn instruct(random: &mut Random<'_>) -> Option<Command> {
    use Instruction::{ResetLateness, Reverse, SendToDepot, SkipStop};
    let all = [SendToDepot, Reverse, SkipStop, ResetLateness];
    Some(Command::Instruct(random.key()?, all[random.below(all.len())]))
}

pub(super) fn replace_stock(random: &mut Random<'_>) -> Option<Command> {
    let (key, train) = random.pick::<Train>()?;
    Some(Command::Replace(vec![Train { stock: random.key()?, ..train.clone() }.keyed(key)]))
}

pub(super) fn company(random: &mut Random<'_>) -> Option<Command> {
    let delays = Delays {
        seed: random.random.u64(..),
        chance: Permille(random.random.u16(0..300)),
        longest: Seconds(60),
    };
    let (brake_factor, delays) =
        (Permille(random.random.u16(300..=1500)), random.random.bool().then_some(delays));
    let (company, boarding) = (random.world.design().company(), Money(random.random.i64(0..500)));
    let signalling = match random.random.u8(0..4) {
        0 => System::ALL[random.below(System::ALL.len())].usual(),
        _ => company.signalling,
    };
    Some(Command::SetCompany(Company {
        signalling,
        brake_factor,
        delays,
        attribution: random.seldom().then(|| random.name("Map")),
        fares: Fares { boarding, ..company.fares },
        loan: Money(random.random.i64(0..=company.economy.loan_limit.0.min(10_000_000))),
        ..company.clone()
    }))
}

pub(super) fn any_object(random: &mut Random<'_>) -> Option<ObjectId> {
    fn of<T: Record>(random: &mut Random<'_>) -> Option<ObjectId> {
        random.key::<T>().map(ObjectId::from)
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
        of::<Transfer>,
        of::<Coupling>,
    ];
    kinds[random.below(kinds.len())](random)
}

pub(super) fn rename(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Rename(any_object(random)?, random.name("Renamed")))
}

pub(super) fn remove(random: &mut Random<'_>) -> Option<Command> {
    Some(Command::Remove(vec![any_object(random)?]))
}
