//! Small layouts on the equator, in metres east and north, with every node facing east.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

pub(crate) const ME: Author = Author(1);

#[derive(Default)]
pub(crate) struct Layout {
    pub(crate) world: World,
    pub(crate) calls: Vec<MadeCall>,
}

/// A layout with its one train, and its nodes and pieces from west to east.
pub(crate) type OneTrain = (Layout, Key<Train>, Vec<Key<Node>>, Vec<Key<Piece>>);

pub(crate) fn seconds(tick: Tick) -> f64 {
    tick.0 as f64 / 100.0
}

pub(crate) fn metres(length: Length) -> f64 {
    length.bits() as f64 / f64::from(1 << 30)
}

pub(crate) fn km_h(speed: Speed) -> f64 {
    f64::from(speed.bits()) * 360.0 / f64::from(1 << 30)
}

pub(crate) fn at(east: f64, north: f64) -> Position {
    Position {
        latitude: (north / 0.011_057_43) as i32,
        longitude: (east / 0.011_131_949).round() as i32,
    }
}

/// 100 m and 100 t, 1 m/s² both ways, and no resistance: easy to work out by hand.
pub(crate) fn plain_stock() -> Stock {
    Stock {
        name: "Plain".into(),
        length: Millimetres(100_000),
        mass: Kilograms(80_000),
        load: Kilograms(20_000),
        rotating_mass: Permille(1000),
        top_speed: KmPerHour(144),
        effort: vec![(KmPerHour(0), Newtons(100_000))],
        resistance: Resistance { constant: Newtons(0), linear: Newtons(0), quadratic: Newtons(0) },
        braking: MmPerS2(1000),
        capacity: People(500),
        reversal: Seconds(0),
        units: 1,
        is_point_mass: true,
    }
}

pub(crate) fn slot(start: u32, work: Work) -> ScheduleSlot {
    ScheduleSlot { start: Seconds(start), work }
}

pub(crate) fn stop(platforms: &[Key<Platform>], leg: u32, dwell: u32) -> Stop {
    Stop::new(StopAt::Platforms(platforms.to_vec()), Seconds(leg), Seconds(dwell))
}

impl Layout {
    pub(crate) fn key<T>(&self) -> Key<T> {
        Key::counted(ME, self.world.query().last_counter(ME) + 1)
    }

    pub(crate) fn add<T: Record>(&mut self, record: T) -> Key<T> {
        let key = self.key();
        self.edit(Command::Build(vec![record.keyed(key)])).unwrap();
        key
    }

    pub(crate) fn edit(&mut self, command: Command) -> Result<(), Refusal> {
        self.world.apply(ME, &command)
    }

    pub(crate) fn node(&mut self, east: f64, north: f64) -> Key<Node> {
        self.add(Node {
            name: String::new(),
            position: at(east, north),
            height: Millimetres(0),
            bearing: Bearing(9000),
        })
    }

    pub(crate) fn piece(&mut self, from: Key<Node>, to: Key<Node>) -> Key<Piece> {
        let ends = [Joint { node: from, side: Side::Front }, Joint { node: to, side: Side::Back }];
        self.add(Piece::new(ends, KmPerHour(72)))
    }

    /// Nodes at these metres east, joined in order at 72 km/h, which is 20 m/s.
    pub(crate) fn straight(&mut self, points: &[f64]) -> (Vec<Key<Node>>, Vec<Key<Piece>>) {
        let nodes: Vec<_> = points.iter().map(|&east| self.node(east, 0.0)).collect();
        let pieces = nodes.windows(2).map(|pair| self.piece(pair[0], pair[1])).collect();
        (nodes, pieces)
    }

    pub(crate) fn signal(&mut self, node: Key<Node>) -> Key<Signal> {
        self.add(Signal::new(Joint { node, side: Side::Front }, SignalKind::OneWay))
    }

    pub(crate) fn path_signal(&mut self, node: Key<Node>, side: Side) -> Key<Signal> {
        self.add(Signal::new(Joint { node, side }, SignalKind::Path))
    }

    pub(crate) fn platform(&mut self, piece: Key<Piece>) -> Key<Platform> {
        let station = self.add(Station::new("Halt", at(0.0, 0.0)));
        self.add(Platform::new("1", station, piece))
    }

    pub(crate) fn depot(&mut self, door: Key<Node>) -> Key<Depot> {
        self.add(Depot::new("Shed", vec![door]))
    }

    pub(crate) fn line(&mut self, stops: Vec<Stop>) -> Key<Line> {
        self.add(Line::new("Line", stops))
    }

    /// Calls as platform, arrival and departure, with no least dwell.
    pub(crate) fn run(&mut self, calls: &[(Key<Platform>, u32, u32)]) -> Key<Run> {
        let line = self.line(calls.iter().map(|&(platform, ..)| stop(&[platform], 0, 0)).collect());
        let call = |&(_, arrival, departure)| Call::new(Seconds(arrival), Seconds(departure));
        self.add(Run {
            name: "Run".into(),
            number: None,
            line,
            calls: calls.iter().map(call).collect(),
        })
    }

    pub(crate) fn train_of(
        &mut self,
        stock: Stock,
        delivery: Delivery,
        schedule: &[ScheduleSlot],
    ) -> Key<Train> {
        let stock = self.add(stock);
        let in_service = Tick(0) + schedule.first().map_or(Ticks(0), |slot| slot.start.ticks());
        self.add(Train {
            name: "Train".into(),
            stock,
            delivery,
            in_service,
            schedule: schedule.to_vec(),
            held_until: Tick(0),
        })
    }

    pub(crate) fn at_end_of(&self, piece: Key<Piece>) -> Delivery {
        Delivery::Track {
            way: DirectedTrack::forward(piece),
            front: self.world.query().piece_length(piece).unwrap(),
        }
    }

    /// A plain train that stands at the east end of a piece.
    pub(crate) fn train_on(&mut self, piece: Key<Piece>, schedule: &[ScheduleSlot]) -> Key<Train> {
        self.train_of(plain_stock(), self.at_end_of(piece), schedule)
    }

    pub(crate) fn view(&self, train: Key<Train>) -> TrainView {
        self.world.query().train(train).unwrap()
    }

    pub(crate) fn step(&mut self, ticks: i64) {
        self.calls.extend(
            self.world.step(&Frame { commands: Vec::new(), ticks: Ticks(ticks) }).into_stops(),
        );
    }

    pub(crate) fn until(&mut self, seconds: i64) {
        self.step(100 * seconds - self.world.tick().0);
    }

    /// The arrival and departure of each call that a train has made, in seconds.
    pub(crate) fn times(&self, train: Key<Train>) -> Vec<(f64, f64)> {
        let calls = self.calls.iter().filter(|call| call.train == train);
        calls.map(|call| (seconds(call.arrival), seconds(call.departure))).collect()
    }
}

impl Layout {
    /// Goes on from a copy that has been through the stored form, with new slots and cold caches.
    pub(crate) fn reloaded(&self) -> Self {
        let bytes = encoding::encode(&self.world.snapshot());
        let world = World::restore(encoding::decode::<_, { 1 << 30 }>(&bytes).unwrap()).unwrap();
        Self { world, calls: self.calls.clone() }
    }

    /// How late the latest of a train's arrivals was, in seconds.
    pub(crate) fn worst_delay(&self, train: Key<Train>) -> f64 {
        let calls = self.calls.iter().filter(|call| call.train == train);
        calls
            .map(|call| seconds(call.arrival) - seconds(call.planned_arrival))
            .fold(f64::MIN, f64::max)
    }
}

/// A single track from west to east: a dead-end platform, passing loops 3 km apart, and another
/// dead-end platform. Every signal is a two-way path signal, and each stretch of single track has
/// a halt and a pair of signals in the middle, so that nothing but the signalling keeps trains apart.
pub(crate) struct SingleTrack {
    /// The platforms of each place that has any, from west to east. Loops are every second.
    pub(crate) places: Vec<Vec<Key<Platform>>>,
    /// The nodes at the east end of each loop, and the buffer stops.
    pub(crate) junctions: Vec<Key<Node>>,
    pub(crate) ends: [Key<Node>; 2],
}

impl SingleTrack {
    pub(crate) fn lay(layout: &mut Layout, loops: usize) -> Self {
        let mut line =
            Self { places: Vec::new(), junctions: Vec::new(), ends: [layout.node(0.0, 0.0); 2] };
        let platform = |layout: &mut Layout, from: Key<Node>, east: f64, north: f64| {
            let [west_end, east_end] = [east, east + 200.0].map(|east| layout.node(east, north));
            layout.piece(from, west_end);
            layout.path_signal(west_end, Side::Back);
            layout.path_signal(east_end, Side::Front);
            let piece = layout.piece(west_end, east_end);
            (layout.platform(piece), east_end)
        };
        let mut last = line.ends[0];
        for index in 0..=2 * loops + 2 {
            let east = 200.0 + 1500.0 * index as f64;
            if index % 2 == 1 || index == 0 || index == 2 * loops + 2 {
                let (only, end) = platform(layout, last, east, 0.0);
                line.places.push(vec![only]);
                last = end;
                continue;
            }
            let [points, junction] =
                [east - 150.0, east + 350.0].map(|east| layout.node(east, 0.0));
            layout.piece(last, points);
            let tracks = [0.0, 6.0].map(|north| platform(layout, points, east, north));
            tracks.iter().for_each(|&(_, end)| _ = layout.piece(end, junction));
            line.places.push(tracks.map(|(platform, _)| platform).to_vec());
            line.junctions.push(junction);
            last = junction;
        }
        line.ends[1] = layout.node(600.0 + 1500.0 * (2 * loops + 2) as f64, 0.0);
        layout.piece(last, line.ends[1]);
        line
    }

    /// A line that calls at these places, with no time to spare.
    pub(crate) fn line(
        &self,
        layout: &mut Layout,
        places: impl IntoIterator<Item = usize>,
    ) -> Key<Line> {
        layout.line(places.into_iter().map(|place| stop(&self.places[place], 100, 20)).collect())
    }
}
