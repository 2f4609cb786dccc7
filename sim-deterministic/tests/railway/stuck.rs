//! Trains that cannot move again without an edit.

use sim_deterministic::design::*;
use sim_deterministic::units::Ticks;
use sim_deterministic::units::*;
use sim_deterministic::*;
use sim_deterministic::{Event, Frame};

use crate::layout::*;

/// Each stuck train and why it is. A copy from a save, and each train asked alone, must agree.
fn stuck(layout: &Layout) -> Vec<(Key<Train>, Standstill)> {
    let all = layout.world.query().stuck();
    assert_eq!(layout.reloaded().world.query().stuck(), all);
    let trains = layout.world.design().iter::<Train>();
    let alone: Vec<_> =
        trains.filter_map(|(key, _)| layout.world.query().stuck_train(key)).collect();
    assert_eq!(alone, all);
    all.iter().map(|it| (it.train, it.why)).collect()
}

fn calls_missed(layout: &Layout, start: i64) -> u64 {
    layout.world.query().calls_missed(Tick(100 * start), &layout.world.query().stuck())
}

/// One-way track from a depot, through two platforms, to another depot.
struct OneWay {
    layout: Layout,
    pieces: Vec<Key<Piece>>,
    platforms: [Key<Platform>; 2],
    depots: [Key<Depot>; 2],
}

impl OneWay {
    fn new() -> Self {
        let mut layout = Layout::default();
        let (nodes, pieces) = layout.straight(&[0.0, 200.0, 400.0, 1000.0, 2000.0, 2200.0, 2500.0]);
        nodes[2..6].iter().for_each(|&node| _ = layout.signal(node));
        let platforms = [1, 4].map(|piece| layout.platform(pieces[piece]));
        let depots = [0, 6].map(|node| layout.depot(nodes[node]));
        Self { layout, pieces, platforms, depots }
    }

    /// A train that leaves the first platform at `start`, the second 200 s later, and then the line.
    fn train(&mut self, start: u32) -> Key<Train> {
        let run = self.layout.run(&[(self.platforms[0], 0, 0), (self.platforms[1], 200, 200)]);
        let schedule = [slot(start, Work::Run(run)), slot(start + 1, Work::Depot(self.depots[1]))];
        self.layout.train_of(plain_stock(), Delivery::Depot(self.depots[0]), &schedule)
    }
}

#[test]
fn a_train_with_no_path_is_stuck_with_all_behind_it_until_the_track_is_opened() {
    let mut line = OneWay::new();
    let trains = [100, 300, 500, 700, 900].map(|start| line.train(start));
    let OneWay { mut layout, pieces, .. } = line;
    layout.edit(Command::SetClosed(pieces[5], true)).unwrap();
    layout.until(290);
    assert_eq!(stuck(&layout), []);
    layout.until(1500);
    let [a, b, c, d, e] = trains;
    let behind = [(b, a), (c, b), (d, c), (e, d)].map(|(it, by)| (it, Standstill::HeldBy(by)));
    assert_eq!(stuck(&layout), [&[(a, Standstill::NoPath)], &behind[..]].concat());
    assert_eq!(layout.world.query().stuck()[0].since, Tick(30_000));
    assert_eq!(layout.world.query().stuck()[3].since, Tick(70_000));
    // Of ten calls, the first train has made both and the next two one each.
    assert_eq!((layout.calls.len(), calls_missed(&layout, 0)), (4, 6));
    assert_eq!(calls_missed(&layout, 1000), 1);

    // No train has tried again yet.
    layout.edit(Command::SetClosed(pieces[5], false)).unwrap();
    assert_eq!((stuck(&layout), calls_missed(&layout, 0)), (vec![], 0));
    layout.until(3000);
    assert_eq!(layout.calls.len(), 10);
}

#[test]
fn a_train_cut_off_from_its_depot_is_stuck_before_it_is_due_to_leave() {
    let mut line = OneWay::new();
    let [first, second] = [100, 300].map(|start| line.train(start));
    let mut schedule = line.layout.world.design().get(first).unwrap().schedule.clone();
    schedule[1] = slot(50_000, Work::Depot(line.depots[0]));
    line.layout.edit(Command::SetSchedule(first, schedule)).unwrap();
    line.layout.until(1000);
    let expected = [(first, Standstill::NoPath), (second, Standstill::HeldBy(first))];
    assert_eq!(stuck(&line.layout), expected);
    assert_eq!(line.layout.world.query().stuck()[0].since, Tick(30_000));
}

#[test]
fn trains_behind_one_on_hold_are_not_stuck_and_miss_calls_only_when_half_an_hour_late() {
    let mut line = OneWay::new();
    let trains = [100, 300].map(|start| line.train(start));
    let mut layout = line.layout;
    layout.until(200);
    layout.edit(Command::Hold(trains[0], Tick(1_000_000))).unwrap();
    for (until, missed) in [(2100, 0), (2101, 1), (2301, 2)] {
        layout.until(until);
        assert_eq!(layout.view(trains[1]).standstill, Some(Standstill::HeldBy(trains[0])));
        assert_eq!((stuck(&layout), calls_missed(&layout, 0)), (vec![], missed), "{until}");
    }
    layout.until(11_000);
    assert_eq!((layout.calls.len(), calls_missed(&layout, 0)), (4, 0));
}

#[test]
fn a_parked_train_is_not_stuck_but_those_that_it_keeps_in_their_depot_are() {
    let mut line = OneWay::new();
    let here = line.layout.line(vec![stop(&line.platforms[..1], 0, 600)]);
    let parked = line.layout.train_on(line.pieces[1], &[slot(0, Work::Line(here, None))]);
    let [first, second] = [100, 300].map(|start| line.train(start));
    let idle = [slot(0, Work::Depot(line.depots[0]))];
    line.layout.train_of(plain_stock(), Delivery::Depot(line.depots[0]), &idle);
    let mut layout = line.layout;
    layout.until(1000);
    assert_eq!(
        stuck(&layout),
        [(first, Standstill::HeldBy(parked)), (second, Standstill::Behind(first))]
    );
    let words = Describer::of(&layout.world).stuck(&layout.world.query().stuck()[0]);
    assert!(words.contains("by Train, which is parked there for good"), "{words}");

    // Work elsewhere, however far off, makes it a matter of waiting.
    let leaves = vec![slot(0, Work::Line(here, None)), slot(500_000, Work::Depot(line.depots[1]))];
    layout.edit(Command::SetSchedule(parked, leaves)).unwrap();
    layout.until(1010);
    assert_eq!(stuck(&layout), []);
}

#[test]
fn a_train_that_cannot_leave_its_depot_or_be_put_on_the_track_is_stuck() {
    let mut line = OneWay::new();
    let shut_in = line.train(100);
    let long = Stock { length: Millimetres(300_000), ..plain_stock() };
    let (delivery, home) = (line.layout.at_end_of(line.pieces[4]), Work::Depot(line.depots[1]));
    let too_long = line.layout.train_of(long, delivery, &[slot(0, home)]);
    line.layout.edit(Command::SetClosed(line.pieces[0], true)).unwrap();
    line.layout.until(1000);
    let expected = [(shut_in, Standstill::NoPath), (too_long, Standstill::DoesNotFit)];
    assert_eq!((stuck(&line.layout), calls_missed(&line.layout, 0)), (expected.into(), 2));
}

#[test]
fn a_train_is_stuck_behind_a_parked_one_only_if_it_has_no_other_platform() {
    for are_both_parked in [false, true] {
        let mut layout = Layout::default();
        let track = SingleTrack::lay(&mut layout, 1);
        let piece = |layout: &Layout, it: usize| {
            layout.world.design().get(track.places[2][it]).unwrap().piece()
        };
        let [parked, held] = [0, 1].map(|it| {
            let here = layout.line(vec![stop(&[track.places[2][it]], 0, 600)]);
            layout.train_on(piece(&layout, it), &[slot(0, Work::Line(here, None))])
        });
        let depot = layout.depot(track.ends[1]);
        layout.until(5);
        if !are_both_parked {
            layout.edit(Command::SetSchedule(held, vec![slot(0, Work::Depot(depot))])).unwrap();
            layout.edit(Command::Hold(held, Tick(500_000))).unwrap();
        }
        let (line, shed) = (track.line(&mut layout, 0..3), layout.depot(track.ends[0]));
        let schedule = [slot(100, Work::Line(line, None))];
        let train = layout.train_of(plain_stock(), Delivery::Depot(shed), &schedule);
        layout.until(2000);
        let why = Standstill::HeldBy(parked);
        assert_eq!(layout.view(train).standstill, Some(why));
        assert_eq!(stuck(&layout), Vec::from_iter(are_both_parked.then_some((train, why))));
    }
}

#[test]
fn a_train_that_waits_at_a_loop_for_one_that_has_stalled_is_stuck() {
    let mut layout = Layout::default();
    let track = SingleTrack::lay(&mut layout, 1);
    let depots = track.ends.map(|end| layout.depot(end));
    let [eastward, westward] = [[0, 2, 4], [4, 2, 0]].map(|places| track.line(&mut layout, places));
    let end = layout.world.design().get(track.places[4][0]).unwrap().piece();
    let delivery = Delivery::Track {
        way: DirectedTrack::forward(end).reversed(),
        front: Millimetres(150_000),
    };
    let weak = Stock { effort: vec![(KmPerHour(0), Newtons(0))], ..plain_stock() };
    let stalled = layout.train_of(weak, delivery, &[slot(50, Work::Line(westward, None))]);
    let schedule = [slot(100, Work::Line(eastward, None))];
    let train = layout.train_of(plain_stock(), Delivery::Depot(depots[0]), &schedule);
    layout.until(2000);
    assert_eq!(
        stuck(&layout),
        [(stalled, Standstill::Stalled), (train, Standstill::WouldLock(stalled))]
    );
}

#[test]
fn trains_that_take_turns_on_single_track_are_never_called_stuck() {
    let mut layout = Layout::default();
    let track = SingleTrack::lay(&mut layout, 2);
    let (depot, line) =
        (layout.depot(track.ends[0]), track.line(&mut layout, (0..6).chain((1..=6).rev())));
    for start in [100, 500, 900] {
        layout.train_of(
            plain_stock(),
            Delivery::Depot(depot),
            &[slot(start, Work::Line(line, None))],
        );
    }
    let mut waits = 0;
    layout.world.report_waits();
    for second in 1..4000 {
        let events = layout.world.step(&Frame { commands: Vec::new(), ticks: Ticks(100) }).0;
        waits += events.iter().filter(|event| matches!(event, Event::Wait(_))).count();
        assert_eq!(layout.world.query().stuck(), [], "{second}");
    }
    assert!(waits > 100, "{waits}");
}
