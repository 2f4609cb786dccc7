//! The tuned path against the reference, on any anchor within the limits.

use hashes::Slot;

use super::*;
use crate::design::{Design, Object, Resistance, Stock};
use crate::key::{Author, Key};
use crate::units::{
    Kilograms, KmPerHour, Millimetres, MmPerS2, Newtons, People, Permille, Seconds,
};

const START: Tick = Tick(700);

/// The extremes are made likely.
fn pick(random: &mut fastrand::Rng, low: i32, high: i32) -> i32 {
    [low, high, random.i32(low..=high)][random.usize(0..6).min(2)]
}

/// Trains from the feeble to the violent, some with cliffs in their effort.
fn fleet(random: &mut fastrand::Rng, trains: usize) -> Fleet {
    let (mut fleet, mut design) = (Fleet::default(), Design::new());
    for train in (0..trains).map(Slot::at) {
        let mut force = |most| Newtons(pick(random, 0, most) as u32);
        let stock = Stock {
            name: Default::default(),
            length: Millimetres(100_000),
            effort: [0, 30, 31, 600].map(|speed| (KmPerHour(speed), force(600_000))).into(),
            resistance: Resistance {
                constant: force(9000),
                linear: force(9000),
                quadratic: force(90_000),
            },
            mass: Kilograms(pick(random, 1000, 900_000) as u32),
            load: Kilograms(0),
            rotating_mass: Permille(1000),
            top_speed: KmPerHour(600),
            braking: MmPerS2(pick(random, 500, 3000) as u16),
            capacity: People(0),
            reversal: Seconds(0),
            units: 1,
            is_point_mass: true,
        };
        design.put(Object::Stock(Key::counted(Author(1), train.index() as u64 + 1), stock));
        fleet.assign(train, ([train].into_iter().collect(), Permille(1000)), &design);
    }
    fleet
}

fn anchor(random: &mut fastrand::Rng, dynamics: &Dynamics) -> Anchor {
    let mut pick = |low: i32, high: i32| pick(random, low, high);
    let (top, rate) = (KmPerHour(600).speed().bits(), dynamics.braking);
    let speed = Speed::from_bits(pick(1, top) >> pick(0, 12) | 1);
    let position = Length::from_bits(i64::from(pick(0, 1 << 30)) << 20);
    if pick(0, 4) == 0 {
        // It set off from rest on the level, some beats ago.
        let horizon = position + Millimetres(pick(0, 50_000_000) >> pick(0, 6)).length();
        let power = |ceiling| Regime::Powering(Power { gradient: Gradient(0), ceiling, horizon });
        let rest = Anchor {
            regime: power(Speed::from_bits(top)),
            ..Anchor::standing(START, position, None)
        };
        let then = START + Ticks(i64::from(pick(0, 40) >> pick(0, 6)) * BEAT.0);
        let speed = reference::Cursor::default().advance(&rest, dynamics, then).speed;
        let ceiling = Speed::from_bits(speed.bits() + (pick(0, top - speed.bits()) >> pick(0, 5)));
        let watch = position + Millimetres(pick(0, 3_000_000)).length();
        return Anchor { speed, regime: power(ceiling), watch, ..rest };
    }
    let regime = match pick(0, 3) {
        0 => Regime::Powering(Power {
            gradient: Gradient(pick(-150_000, 150_000)),
            ceiling: Speed::from_bits(pick(speed.bits(), top | 1)),
            horizon: position + Millimetres(pick(0, 50_000_000)).length(),
        }),
        1 => Regime::Cruising,
        _ => Regime::Braking(Brake {
            rate,
            stop: position
                + braking::distance(speed, rate)
                + Length::from_bits(i64::from(pick(0, speed.bits())) * 150),
            floor: Speed::from_bits(pick(0, speed.bits() - 1)),
        }),
    };
    let watch = position + speed.over(Ticks(pick(0, 9000).into()));
    Anchor { tick: START, position, speed, regime, watch, alarm: None }
}

#[test]
fn every_instruction_set_has_trains_where_the_reference_does_and_wakes_them_on_its_beat() {
    let mut random = fastrand::Rng::with_seed(1);
    let (trains, fleet) = ((0..1000).map(Slot::at), fleet(&mut random, 1000));
    for lanes in Lanes::available().flat_map(|lanes| [lanes; 4]) {
        let mut tracker = Tracker::default();
        let mut moving = Vec::new();
        for train in trains.clone() {
            let anchor = anchor(&mut random, fleet.of(train));
            tracker.expect(train, &anchor, &fleet, START + BEAT);
            moving.push((train, anchor, reference::Cursor::default()));
        }
        for beat in (1..400).map(|beats| START + Ticks(beats * BEAT.0)) {
            let (mut listed, mut due) = (Vec::new(), Vec::new());
            tracker.list_due((lanes, &fleet), beat, 0, |train| listed.push(train));
            moving.retain_mut(|(train, anchor, cursor)| {
                let dynamics = fleet.of(*train);
                let stepped = cursor.advance(anchor, dynamics, beat);
                assert_eq!(tracker.progress(*train, anchor, dynamics, beat), stepped, "{anchor:?}");
                due.extend(anchor.is_due(beat, &stepped, dynamics).then_some(*train));
                due.last() != Some(train)
            });
            assert_eq!(listed, due, "{lanes:?} at {beat}");
            due.into_iter().for_each(|train| tracker.forget(train));
        }
        assert!(moving.is_empty());
    }
}

#[test]
fn closed_forms_equal_the_reference_at_every_tick() {
    let mut random = fastrand::Rng::with_seed(2);
    let fleet = fleet(&mut random, 100);
    for dynamics in (0..1000).map(|train| fleet.of(Slot::at(train % 100))) {
        let (anchor, mut cursor) = (anchor(&mut random, dynamics), reference::Cursor::default());
        // Full effort is worked out from its anchor each time, so only some of its ticks are tried.
        let stride = if matches!(anchor.regime, Regime::Powering(_)) { 175 } else { 1 };
        for tick in (START.0..START.0 + 7000 * 175 / stride).step_by(stride as usize).map(Tick) {
            let stepped = cursor.advance(&anchor, dynamics, tick);
            assert_eq!(tuned::progress(&anchor, dynamics, tick), stepped, "{anchor:?} at {tick}");
            if tick == tick.next_beat() && anchor.is_due(tick, &stepped, dynamics) {
                break;
            }
        }
    }
}
