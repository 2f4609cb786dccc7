//! Random worlds: a hilly loop with junctions, busy trains and mostly passengers, roughed up by the
//! bot.

use std::f64::consts::TAU;

use game_loop::{Bot, Stepper, Watcher};
use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

struct Maker {
    random: fastrand::Rng,
    world: World,
}

impl Maker {
    fn add<T: Record>(&mut self, record: T) -> Key<T> {
        let key =
            Key::counted(Author::SCENARIO, self.world.query().last_counter(Author::SCENARIO) + 1);
        self.world.apply(Author::SCENARIO, &Command::Build(vec![record.keyed(key)])).unwrap();
        key
    }

    fn piece(&mut self, from: Key<Node>, to: Key<Node>) -> Key<Piece> {
        let ends = [Joint { node: from, side: Side::Front }, Joint { node: to, side: Side::Back }];
        let limit = KmPerHour(self.random.u16(15..200));
        self.add(Piece::new(ends, limit))
    }

    fn stock(&mut self) -> Key<Stock> {
        let tonnes = self.random.u32(30..400);
        let effort = tonnes * self.random.u32(600..1500);
        let stock = Stock {
            name: "Stock".into(),
            length: Millimetres(self.random.i32(20_000..250_000)),
            mass: Kilograms(1000 * tonnes),
            load: Kilograms(50 * tonnes),
            rotating_mass: Permille(1080),
            top_speed: KmPerHour(self.random.u16(50..220)),
            effort: vec![(KmPerHour(20), Newtons(effort)), (KmPerHour(120), Newtons(effort / 4))],
            resistance: Resistance {
                constant: Newtons(1500),
                linear: Newtons(900),
                quadratic: Newtons(5000),
            },
            braking: MmPerS2(self.random.u16(300..1500)),
            capacity: People(tonnes / 4),
            reversal: Seconds(self.random.u32(0..90)),
            units: 1,
            is_point_mass: false,
        };
        self.add(stock)
    }
}

/// The signalling that a seed's world starts with.
pub(crate) fn system(seed: u64) -> System {
    System::ALL[seed as usize % System::ALL.len()]
}

pub(crate) fn random_world(seed: u64) -> World {
    let mut maker = Maker { random: fastrand::Rng::with_seed(seed), world: World::default() };
    let (count, radius) =
        (maker.random.usize(14..30), f64::from(maker.random.u32(40_000..140_000)));
    let node = |index: usize| {
        let angle = TAU * (index as f64 + 0.8 * maker.random.f64()) / count as f64;
        let position = Position {
            latitude: (radius * angle.cos()) as i32,
            longitude: (radius * angle.sin()) as i32,
        };
        let bearing = Bearing(((angle.to_degrees() + 90.0) * 100.0 % 36_000.0) as u16);
        let height = Millimetres((radius / 12.0 * (2.0 * angle).sin()) as i32);
        maker.add(Node { name: String::new(), position, height, bearing })
    };
    let nodes: Vec<_> = (0..count).map(node).collect();
    let mut platforms = Vec::new();
    for (index, &node) in nodes.iter().enumerate() {
        let piece = maker.piece(node, nodes[(index + 1) % count]);
        if index % 4 == 0 {
            let station =
                maker.add(Station::new("Halt", maker.world.design().get(node).unwrap().position));
            platforms.push(maker.add(Platform::new("1", station, piece)));
        } else if maker.random.u8(0..3) == 0 {
            maker.piece(node, nodes[(index + 2) % count]);
        }
        if maker.random.u8(0..4) > 0 {
            let kind = if seed.is_multiple_of(3) { SignalKind::Path } else { SignalKind::OneWay };
            maker.add(Signal::new(Joint { node, side: Side::Front }, kind));
        }
    }
    let depot = maker.add(Depot::new("Shed", vec![nodes[count - 1]]));
    for train in 0..maker.random.u32(2..5) {
        let stop = |&platform| {
            let (leg, dwell) =
                (Seconds(maker.random.u32(0..150)), Seconds(maker.random.u32(0..25)));
            Stop::new(StopAt::Platforms(vec![platform]), leg, dwell)
        };
        let stops = platforms.iter().map(stop).collect();
        let (line, stock) = (maker.add(Line::new("Loop", stops)), maker.stock());
        let schedule = vec![
            ScheduleSlot { start: Seconds(30 * train), work: Work::Line(line, None) },
            ScheduleSlot { start: Seconds(700), work: Work::Depot(depot) },
        ];
        let delivery = Delivery::Depot(depot);
        maker.add(Train {
            name: "Train".into(),
            stock,
            delivery,
            in_service: Tick(0),
            schedule,
            held_until: Tick(0),
        });
    }
    // Only a world without passengers skips beats, so some have none.
    let passengers = (seed % 4 != 3).then_some(Demand::Journeys(300_000));
    let company = Command::SetCompany(Company {
        passengers,
        signalling: system(seed).usual(),
        ..Company::default()
    });
    maker.world.apply(Author::SCENARIO, &company).unwrap();
    let mut counter = 0;
    for number in 0..maker.random.u64(0..40) {
        let edit = Bot { seed: !seed }.edit(number, &maker.world, Author(2), &mut counter);
        let _refused_or_not = maker.world.apply(Author(2), &edit);
    }
    maker.world
}

#[derive(Default)]
pub(crate) struct Calls(pub(crate) Vec<MadeCall>);

impl Watcher for Calls {
    fn stepped(&mut self, _: &World, events: &Events) -> std::io::Result<()> {
        self.0.extend(events.calls().cloned());
        Ok(())
    }
}

/// Runs a world on to a tick with the bot editing it.
pub(crate) fn run(
    world: World,
    seed: u64,
    until: i64,
    frame_ticks: i64,
    watcher: &mut dyn Watcher,
) -> World {
    let mut stepper = Stepper::new(world);
    game_loop::run(&mut stepper, Tick(until), Ticks(frame_ticks), Some(Bot { seed }), watcher)
        .unwrap();
    stepper.finish().0
}

/// The seeds to try. `INTERLOCK_SEEDS` multiplies how many.
pub(crate) fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap())
}
