//! Lines, schedules and fleets are changed at random while trains run on sound layouts.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// Not the builder, so that no undo takes away track.
const PLAYER: Author = Author(2);

/// The platforms of each place from west to east.
type Places = Vec<Vec<Key<Platform>>>;

/// Double track with one-way signals, between termini of two platforms. A depot's door is beyond
/// the western one.
fn double_track(layout: &mut Layout, stations: usize) -> (Places, Key<Node>) {
    let (door, mut places) = (layout.node(0.0, 0.0), Vec::new());
    let mut last = [door; 2];
    for index in 0..stations {
        let (east, is_terminus) = (300.0 + 1500.0 * index as f64, index % (stations - 1) == 0);
        let throat = |layout: &mut Layout, from: [Key<Node>; 2], east| {
            let node = layout.node(east, 0.0);
            from.iter().for_each(|&from| _ = layout.piece(from, node));
            [node; 2]
        };
        let one_way = |layout: &mut Layout, node, track: usize| {
            let guards = Joint { node, side: [Side::Front, Side::Back][track] };
            layout.add(Signal::new(guards, SignalKind::OneWay));
        };
        if index > 0 {
            for (track, last) in last.iter_mut().enumerate() {
                let node = layout.node(east - 600.0, 6.0 * track as f64);
                layout.piece(std::mem::replace(last, node), node);
                one_way(layout, node, track);
            }
        }
        if index == stations - 1 {
            last = throat(layout, last, east - 200.0);
        }
        let (station, mut platforms) =
            (layout.add(Station::new("Town", at(east, 0.0))), Vec::new());
        for (track, last) in last.iter_mut().enumerate() {
            let ends = [east, east + 200.0].map(|east| layout.node(east, 6.0 * track as f64));
            layout.piece(std::mem::replace(last, ends[1]), ends[0]);
            let piece = layout.piece(ends[0], ends[1]);
            platforms.push(layout.add(Platform::new("1", station, piece)));
            if is_terminus {
                layout.path_signal(ends[0], Side::Back);
                layout.path_signal(ends[1], Side::Front);
            } else {
                one_way(layout, ends[1 - track], track);
            }
        }
        if index == 0 {
            last = throat(layout, last, east + 400.0);
        }
        places.push(platforms);
    }
    (places, door)
}

struct Railway {
    layout: Layout,
    random: fastrand::Rng,
    places: Places,
    /// The places between the ends at which a line can turn back.
    turns: Vec<usize>,
    lines: Vec<Key<Line>>,
    depot: Key<Depot>,
    stock: Key<Stock>,
    most_trains: usize,
}

impl Railway {
    fn of(seed: u64) -> Self {
        let (mut layout, mut random) = (Layout::default(), fastrand::Rng::with_seed(seed));
        let system = System::ALL[seed as usize % System::ALL.len()];
        let company = Company { signalling: system.usual(), ..Company::default() };
        layout.edit(Command::SetCompany(company)).unwrap();
        let size = random.usize(2..9);
        // No line is so short that the whole fleet could not work it.
        let most_trains = size / 2 + 2;
        let (places, door, turns) = if seed.is_multiple_of(2) {
            let (places, door) = double_track(&mut layout, size + 2);
            (places, door, Vec::new())
        } else {
            let track = SingleTrack::lay(&mut layout, size);
            (track.places, track.ends[0], (most_trains..=size).map(|it| 2 * it).collect())
        };
        let (depot, stock) =
            (layout.depot(door), layout.add(Stock { reversal: Seconds(60), ..plain_stock() }));
        let lines = Vec::new();
        let mut this = Self { layout, random, places, turns, lines, depot, stock, most_trains };
        for _ in 0..2 {
            let stops = this.stops();
            this.lines.push(this.layout.line(stops));
        }
        this
    }

    /// Out and back, with some calls left out each way, and any platform of each.
    fn stops(&mut self) -> Vec<Stop> {
        let end = self.places.len() - 1;
        let turn = self.random.choice(self.turns.iter().copied()).filter(|_| self.random.bool());
        let (turn, mut before) = (turn.unwrap_or(end), 0);
        let mut stops = Vec::new();
        for place in (0..turn).chain((1..=turn).rev()) {
            if place % turn == 0 || self.random.u8(0..3) > 0 {
                let mut platforms = self.places[place].clone();
                self.random.shuffle(&mut platforms);
                let leg = 130 * place.abs_diff(std::mem::replace(&mut before, place)) as u32;
                stops.push(stop(&platforms, leg, if place % turn == 0 { 120 } else { 30 }));
            }
        }
        stops[0].leg = Seconds(130 * before as u32);
        stops
    }

    /// A line from some time around now, perhaps after a spell in the depot.
    fn schedule(&mut self) -> Vec<ScheduleSlot> {
        let start = self.layout.world.tick().0 as u32 / 100 + self.random.u32(0..3600);
        let (start, line) = (start.saturating_sub(1800), self.lines[self.random.usize(0..2)]);
        let cycle = self.layout.world.design().get(line).unwrap().cycle();
        let every = self.random.bool().then(|| cycle + Seconds(self.random.u32(0..600)));
        let rest = self.random.u8(0..4) == 0;
        let work = slot(start + 3000 * u32::from(rest), Work::Line(line, every));
        rest.then(|| slot(start, Work::Depot(self.depot))).into_iter().chain([work]).collect()
    }

    fn trains(&self) -> Vec<Key<Train>> {
        self.layout.world.design().iter::<Train>().map(|(key, _)| key).collect()
    }

    fn any_edit(&mut self) -> Command {
        let trains = self.trains();
        match (self.random.u8(0..12), self.random.choice(trains.iter().copied())) {
            (0..3, Some(_)) => {
                let line = self.lines[self.random.usize(0..2)];
                Command::Replace(vec![Line::new("Line", self.stops()).keyed(line)])
            }
            (3..5, Some(train)) => Command::SetSchedule(train, self.schedule()),
            (5, Some(_)) => {
                let headway = Seconds(self.random.u32(600..1500));
                Command::Spread { trains, schedule: self.schedule(), headway }
            }
            (6, Some(_)) => Command::Undo,
            (7, Some(_)) => Command::Redo,
            (8, Some(train)) => Command::Remove(vec![train.into()]),
            (_, Some(_)) if trains.len() >= self.most_trains => Command::Undo,
            _ => {
                let train = Train {
                    name: "Train".into(),
                    stock: self.stock,
                    delivery: Delivery::Depot(self.depot),
                    in_service: self.layout.world.tick(),
                    schedule: self.schedule(),
                    held_until: Tick(0),
                };
                let counter = self.layout.world.query().last_counter(PLAYER) + 1;
                Command::Build(vec![train.keyed(Key::counted(PLAYER, counter))])
            }
        }
    }

    fn run(&mut self, seconds: i64, seed: u64) {
        self.layout.step(100 * seconds + self.random.i64(0..100));
        let (tick, stuck) = (self.layout.world.tick(), self.layout.world.query().stuck());
        assert_eq!(stuck, [], "seed {seed}, {tick:?}");
    }
}

/// Each seed is a day: 18 hours of edits, and 6 with none.
#[test]
fn no_train_is_ever_stuck_and_service_resumes() {
    let seeds = 40 * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    let (mut edits, mut undone) = (0, 0);
    for seed in 0..seeds {
        let mut railway = Railway::of(seed);
        while seconds(railway.layout.world.tick()) < 18.0 * 3600.0 {
            let edit = railway.any_edit();
            let is_undo = edit == Command::Undo;
            if railway.layout.world.apply(PLAYER, &edit).is_ok() {
                (edits, undone) = (edits + 1, undone + u32::from(is_undo));
            }
            let pause = railway.random.i64(1..900);
            railway.run(pause, seed);
        }
        railway.run(3 * 3600, seed);
        railway.layout.calls.clear();
        railway.run(3 * 3600, seed);
        for train in railway.trains() {
            let view = railway.layout.view(train);
            assert!(railway.layout.times(train).len() >= 2, "seed {seed}, {train}: {view:?}");
        }
    }
    println!("{edits} edits, of which {undone} were undos");
    assert!(edits > 80 * seeds && u64::from(undone) > 10 * seeds);
}
