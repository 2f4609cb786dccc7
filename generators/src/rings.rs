//! The benchmark world: independent one-way rings, built from ordinary objects.

use std::f64::consts::TAU;

use sim_deterministic::design::{
    Company, Delivery, DirectedTrack, Line, Node, Piece, Platform, ScheduleSlot, Station, Stock,
    Stop, StopAt, Train, Work,
};
use sim_deterministic::units::{Kilograms, KmPerHour, Millimetres, Seconds, Tick, WEEK};
use sim_deterministic::{Author, Key, Refusal, World};

use authoring::builder::Builder;
use authoring::earth::{LatLon, Offset};
use authoring::stock::SUBURBAN;

/// The most trains that [`rings`] makes.
const MOST_RING_TRAINS: u32 = 1_000_000;

const TRAINS: u32 = 10;
const STATIONS: u32 = 20;
const LIMIT: KmPerHour = KmPerHour(120);
/// The pieces from one station to the next, in metres. The first and last end at a signal, and
/// the last is the platform.
const PIECES: [u32; 3] = [1000, 850, 150];
const SPACING: u32 = PIECES[0] + PIECES[1] + PIECES[2];
/// From station to station. A whole number of laps fits in a week, so the wrap does not show.
const CYCLE: u32 = 126;
const DWELL: u32 = 30;
const LAP: u32 = STATIONS * CYCLE;
const _: () = assert!(WEEK.0.is_multiple_of(LAP));
/// How many masses of train there are.
const LOADS: u32 = 16;

/// Why the rings were not made.
#[derive(Debug, thiserror::Error)]
pub enum RingsError {
    /// They cannot have this many trains.
    #[error(
        "the number of trains is {0}, and must be a multiple of {TRAINS} from {TRAINS} to {MOST_RING_TRAINS}"
    )]
    Trains(u32),
    /// The simulation refused part of them.
    #[error("the rings cannot be built: {0}")]
    Refused(#[from] Refusal),
}

struct Rings {
    builder: Builder,
    counter: u64,
}

/// A world of 40 km rings with ten trains on each, and ideal signalling.
/// `progress` is told the rings done and to do.
pub fn rings(trains: u32, progress: &mut dyn FnMut(u64, u64)) -> Result<World, RingsError> {
    rings_beside(World::default(), trains, progress)
}

/// Adds [`rings`] to a world. They start on time if it is a whole number of 42-minute laps old.
pub fn rings_beside(
    mut world: World,
    trains: u32,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<World, RingsError> {
    if !(TRAINS..=MOST_RING_TRAINS).contains(&trains) || !trains.is_multiple_of(TRAINS) {
        return Err(RingsError::Trains(trains));
    }
    let counter = world.query().last_counter(Author::SCENARIO);
    let (mut rings, count) = (Rings { builder: Builder::default(), counter }, trains / TRAINS);
    let stock: Vec<Key<Stock>> =
        (0..LOADS.min(count)).map(|load| rings.stock(load, world.design().company())).collect();
    for ring in 0..count {
        rings.ring(ring, count.isqrt(), stock[(ring % LOADS) as usize]);
        rings.builder.build_into(&mut world)?;
        progress((ring + 1).into(), count.into());
    }
    Ok(world)
}

impl Rings {
    fn key<T>(&mut self) -> Key<T> {
        self.counter += 1;
        Key::counted(Author::SCENARIO, self.counter)
    }

    fn add<T: sim_deterministic::design::Record>(&mut self, record: T) -> Key<T> {
        let key = self.key();
        self.builder.add(key, record)
    }

    fn stock(&mut self, load: u32, company: &Company) -> Key<Stock> {
        let tonnes = SUBURBAN.tonnes - 30 + 2 * load;
        let name = format!("{} of {tonnes} t", SUBURBAN.name);
        self.add(Stock { name, mass: Kilograms(1000 * tonnes), ..company.fit(SUBURBAN.stock()) })
    }

    /// The pieces of a clockwise ring, starting at the end of a platform.
    fn track(&mut self, centre: LatLon) -> Vec<Key<Piece>> {
        let circumference = f64::from(STATIONS * SPACING);
        let mut nodes: Vec<Key<Node>> = Vec::new();
        let mut metres = 0;
        for (index, length) in (0..STATIONS).flat_map(|_| PIECES.into_iter().enumerate()) {
            let outward = Offset::heading(TAU * f64::from(metres) / circumference);
            let (node, signal) = (self.key(), self.key());
            nodes.push(self.builder.node(
                node,
                centre + outward * (circumference / TAU),
                outward.right(),
            ));
            if index < 2 {
                self.builder.signal(signal, node);
            }
            metres += length;
        }
        let piece = |index: usize| {
            let key = self.key();
            self.builder.piece(key, [nodes[index], nodes[(index + 1) % nodes.len()]], LIMIT)
        };
        (0..nodes.len()).map(piece).collect()
    }

    fn ring(&mut self, ring: u32, columns: u32, stock: Key<Stock>) {
        // A square of rings a sixth of a degree apart, around where the equator meets Greenwich.
        let [lat, lon] = [ring / columns, ring % columns]
            .map(|cell| (f64::from(cell) - f64::from(columns / 2)) / 6.0);
        let pieces = self.track(LatLon { lat, lon });
        let legs: Vec<&[Key<Piece>]> = pieces.chunks(PIECES.len()).collect();
        let name = format!("Ring {}", ring + 1);
        let stop = |(leg, index): (&&[Key<Piece>], u32)| {
            let outward = Offset::heading(TAU * f64::from(index + 1) / f64::from(STATIONS));
            let position =
                (LatLon { lat, lon } + outward * (f64::from(STATIONS * SPACING) / TAU)).position();
            let station =
                self.add(Station::new(format!("{name}, station {}", index + 1), position));
            let platform = self.add(Platform::new("1", station, leg[2]));
            Stop::new(StopAt::Platforms(vec![platform]), Seconds(CYCLE - DWELL), Seconds(DWELL))
        };
        let stops = legs.iter().zip(0..).map(stop).collect();
        let line = self.add(Line::new(name.clone(), stops));

        // Seconds until the ring's trains next arrive. The step is prime to the cycle.
        let phase = ring * 47 % CYCLE;
        for train in 0..TRAINS {
            let next_station = train * STATIONS / TRAINS;
            let start = Seconds((phase + DWELL + LAP - next_station * CYCLE) % LAP);
            self.add(Train {
                name: format!("{name}, train {}", train + 1),
                stock,
                delivery: delivery(&legs, next_station as usize, phase),
                in_service: Tick(0),
                schedule: vec![ScheduleSlot { start, work: Work::Line(line, None) }],
                held_until: Tick(0),
            });
        }
    }
}

/// Where to stand a train so that it can reach a station in `seconds`.
fn delivery(legs: &[&[Key<Piece>]], station: usize, seconds: u32) -> Delivery {
    let running = CYCLE - DWELL;
    let train = u32::from(SUBURBAN.metres);
    let along = SPACING - SPACING * seconds.min(running).pow(2) / running.pow(2);
    // The whole train must stand on one piece, and the ring is within 1% of its nominal length.
    let (piece, length, front) = match along {
        0 => (legs[(station + legs.len() - 1) % legs.len()][2], PIECES[2], PIECES[2]),
        _ if along <= PIECES[0] => (legs[station][0], PIECES[0], along),
        _ => (legs[station][1], PIECES[1], along - PIECES[0]),
    };
    let front = front.clamp(train, length - length.div_ceil(100));
    Delivery::Track { way: DirectedTrack::forward(piece), front: Millimetres(1000 * front as i32) }
}
