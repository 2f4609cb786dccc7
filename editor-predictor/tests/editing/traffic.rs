//! Lines and trains for what the tools have built.

use editor_predictor::Obstruction;
use editor_predictor::geometry::{Curve, on_map};
use sim_deterministic::design::{
    Company, Delivery, Depot, Line, Object, Piece, Platform, ScheduleSlot, Station, Stop, StopAt,
    Train, Work,
};
use sim_deterministic::units::{Permille, Seconds, Tick};
use sim_deterministic::{Author, Command, Frame, Key, MadeCall, World};

use crate::country::{apart, offset, unit};
use crate::player::Player;

/// An empty world with the signalling of a new game, and a player who lays double track.
pub(crate) fn greenfield() -> (World, Player) {
    let mut world = World::default();
    world.apply(Author::SCENARIO, &Command::SetCompany(Company::default())).unwrap();
    let mut player = Player::new(&world, 1);
    player.set(|it| (it.is_double, it.platforms) = (true, 2));
    (world, player)
}

/// Where the ends of a piece are.
pub(crate) fn ends(world: &World, piece: &Piece) -> [[f64; 2]; 2] {
    let Curve([from, .., to]) = Curve::of(piece, |node| world.design().get(node)).unwrap();
    [from, to].map(offset)
}

/// Those of the station that is nearest to a place, from the south.
pub(crate) fn platforms_at(world: &World, at: [f64; 2]) -> Vec<Key<Platform>> {
    let design = world.design();
    let gap = |station: &Station| apart(at, offset(on_map(station.position))) as u64;
    let (station, _) = design.iter::<Station>().min_by_key(|it| gap(it.1)).unwrap();
    let mut found: Vec<_> =
        design.iter::<Platform>().filter(|it| it.1.station == station).collect();
    found.sort_by_key(|it| ends(world, design.get(it.1.piece()).unwrap())[0][1].round() as i64);
    found.into_iter().map(|it| it.0).collect()
}

/// Opens a line through some stops, each with its choice of platforms and its dwell, and buys
/// the trains for a headway. The first leaves after ten minutes.
pub(crate) fn serve(world: &mut World, stops: &[(&[Key<Platform>], u32)], headway: u32) -> usize {
    let name = format!("Line {}", world.design().iter::<Line>().count() + 1);
    let (key, stock) = (Key::derived(&name), Key::derived(&name));
    let stop = |&(platforms, dwell): &(&[_], u32)| {
        Stop::new(StopAt::Platforms(platforms.to_vec()), Seconds(0), Seconds(dwell))
    };
    let mut line = Line::new(&name, stops.iter().map(stop).collect());
    let objects = vec![Object::Stock(stock, unit()), Object::Line(key, line.clone())];
    world.apply(Author::SCENARIO, &Command::Build(objects)).unwrap();
    world.query().estimate(key, stock).unwrap().fill(&mut line, Permille(70));
    let fleet = line.cycle().0.div_ceil(headway);
    let depot = world.design().iter::<Depot>().next().unwrap().0;
    let train = |number: u32| {
        let (name, start) = (format!("{name}/{number}"), Seconds(600 + number * headway));
        let work = Work::Line(key, Some(Seconds(fleet * headway)));
        let night = ScheduleSlot { start: Seconds(86_400), work: Work::Depot(depot) };
        let (delivery, schedule) =
            (Delivery::Depot(depot), vec![ScheduleSlot { start, work }, night]);
        let key = Key::derived(&name);
        let train =
            Train { name, stock, delivery, in_service: Tick(0), schedule, held_until: Tick(0) };
        Object::Train(key, train)
    };
    let (build, replace) = ((0..fleet).map(train).collect(), vec![Object::Line(key, line)]);
    world.apply(Author::SCENARIO, &Command::Edit { build, replace, remove: Vec::new() }).unwrap();
    fleet as usize
}

pub(crate) fn run(world: &mut World, time: Seconds) -> Vec<MadeCall> {
    world.step(&Frame { commands: Vec::new(), ticks: time.ticks() }).into_stops().collect()
}

/// Runs on for two hours, in the second of which there must be so many calls, none a minute late.
pub(crate) fn assert_works(world: &mut World, calls_an_hour: usize) {
    run(world, Seconds(3600));
    let calls = run(world, Seconds(3600));
    assert!(world.query().stuck().is_empty(), "{:?}", world.query().stuck());
    let latest = calls.iter().map(|it| it.departure.since(it.planned_departure).0 / 100).max();
    assert!(latest < Some(60), "a train left {latest:?} s late");
    assert_eq!(calls.len(), calls_an_hour);
}

impl Player {
    /// Lets a second pass, as the window would.
    pub(crate) fn watch(&mut self, world: &mut World) {
        run(world, Seconds(1));
        let may_be_clear = |Obstruction { object, train }| {
            let view = world.query().train(train);
            view.is_none_or(|it| it.holds.iter().all(|way| object != way.piece.into()))
        };
        self.editor.keep_up(world.tick(), world.query().balance(), may_be_clear);
        self.wire.extend(self.editor.take_commands());
        if !self.wire.is_empty() {
            self.settle(world);
        }
    }

    /// Watches until nothing is pending, and says how many seconds that took.
    pub(crate) fn wait(&mut self, world: &mut World) -> usize {
        self.settle(world);
        for seconds in 0..600 {
            if self.editor.in_flight() == 0 {
                return seconds;
            }
            self.watch(world);
        }
        panic!("{:?}", self.editor.waits());
    }
}
