//! Lines, their platforms and their fleets.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// A shuttle over hills and limits with three stops, its stock, and a depot at its west end.
fn hilly_line(seed: u64) -> (Layout, Key<Line>, Stock, Key<Depot>) {
    let (mut layout, mut random) = (Layout::default(), fastrand::Rng::with_seed(seed));
    let (mut east, mut height, mut nodes, mut pieces) = (0.0, 0, Vec::new(), Vec::new());
    for index in 0..12 {
        let node = Node {
            name: String::new(),
            position: at(east, 0.0),
            height: Millimetres(height),
            bearing: Bearing(9000),
        };
        nodes.push(layout.add(node));
        if index > 0 {
            pieces.push(layout.piece(nodes[index - 1], nodes[index]));
            layout
                .edit(Command::SetLimit(pieces[index - 1], KmPerHour(random.u16(25..160))))
                .unwrap();
            layout.path_signal(nodes[index], if random.bool() { Side::Front } else { Side::Back });
        }
        let length = random.i32(150..1500);
        (east, height) = (east + f64::from(length), height + length * random.i32(-20..20));
    }
    let platforms = [1, 5, 10].map(|piece| layout.platform(pieces[piece]));
    let line = layout.line(platforms.map(|platform| stop(&[platform], 0, 20)).to_vec());
    let effort = vec![
        (KmPerHour(20), Newtons(random.u32(60_000..150_000))),
        (KmPerHour(140), Newtons(15_000)),
    ];
    let depot = layout.depot(nodes[0]);
    (
        layout,
        line,
        Stock { effort, braking: MmPerS2(random.u16(300..1300)), ..plain_stock() },
        depot,
    )
}

/// The ticks that each leg takes the second time round.
fn legs_run(layout: &mut Layout, line: Key<Line>, stock: Stock, depot: Key<Depot>) -> Vec<i64> {
    layout.train_of(stock, Delivery::Depot(depot), &[slot(600, Work::Line(line, None))]);
    layout.until(40_000);
    layout.calls[2..6].windows(2).map(|pair| pair[1].arrival.since(pair[0].departure).0).collect()
}

#[test]
fn the_estimate_is_the_time_that_the_simulation_takes() {
    for seed in 0..30 {
        let (mut layout, line, stock, depot) = hilly_line(seed);
        let key = layout.add(stock.clone());
        let estimate: Vec<_> = layout
            .world
            .query()
            .estimate(line, key)
            .unwrap()
            .legs
            .iter()
            .map(|leg| leg.unwrap().0)
            .collect();
        assert_eq!(estimate, legs_run(&mut layout, line, stock, depot), "seed {seed}");
    }
}

#[test]
fn an_unobstructed_train_keeps_any_feasible_leg_time_within_a_second() {
    let mut worst = 0;
    for seed in 0..100 {
        let (mut layout, key, stock, depot) = hilly_line(seed);
        let (stock_key, mut line) =
            (layout.add(stock.clone()), layout.world.design().get(key).unwrap().clone());
        layout
            .world
            .query()
            .estimate(key, stock_key)
            .unwrap()
            .fill(&mut line, Permille([0, 10, 70, 400, 5000][seed as usize % 5]));
        layout.edit(Command::Replace(vec![line.clone().keyed(key)])).unwrap();
        for (stop, taken) in line.stops.iter().zip(legs_run(&mut layout, key, stock, depot)) {
            let early = stop.leg.ticks().0 - taken;
            assert!((0..=100).contains(&early), "seed {seed}: {taken} ticks for {:?}", stop.leg);
            worst = worst.max(early);
        }
    }
    println!("at worst {worst} ticks early");
}

type Two<T> = [Key<T>; 2];

/// A one-way line with a loop, and the loop's two pieces. The second is the longer.
fn line_with_a_loop() -> (Layout, Two<Platform>, Two<Piece>, Two<Depot>) {
    let mut layout = Layout::default();
    let (nodes, pieces) =
        layout.straight(&[0.0, 200.0, 400.0, 1000.0, 1200.0, 1400.0, 1600.0, 2400.0, 2600.0]);
    let [a, b] = [1200.0, 1400.0].map(|east| layout.node(east, 10.0));
    let side = [(nodes[3], a), (a, b), (b, nodes[6])].map(|(from, to)| layout.piece(from, to))[1];
    [nodes[2], nodes[3], nodes[5], b].into_iter().for_each(|node| _ = layout.signal(node));
    let (platforms, depots) = (
        [1, 7].map(|piece| layout.platform(pieces[piece])),
        [0, 8].map(|node| layout.depot(nodes[node])),
    );
    (layout, platforms, [pieces[4], side], depots)
}

fn once(
    layout: &mut Layout,
    line: Key<Line>,
    start: u32,
    [from, to]: [Key<Depot>; 2],
) -> Key<Train> {
    layout.train_of(
        plain_stock(),
        Delivery::Depot(from),
        &[slot(start, Work::Line(line, None)), slot(start + 1, Work::Depot(to))],
    )
}

#[test]
fn a_train_takes_its_first_platform_or_another_if_that_is_taken() {
    let (mut layout, [first, last], tracks, depots) = line_with_a_loop();
    let choice = [1, 0].map(|track| layout.platform(tracks[track]));
    let line =
        layout.line(vec![stop(&[first], 0, 0), stop(&choice, 100, 300), stop(&[last], 100, 0)]);
    let trains = [100, 250].map(|start| once(&mut layout, line, start, depots));
    layout.until(1000);
    let middle: Vec<_> = layout
        .calls
        .iter()
        .filter(|call| call.index == 1)
        .map(|call| call.platform.unwrap())
        .collect();
    assert_eq!(middle, choice);
    assert!(trains.iter().all(|&train| (-1.0..=0.0).contains(&layout.worst_delay(train))));
}

#[test]
fn a_waypoint_forces_the_path_and_may_hold_the_train() {
    for holds in [false, true] {
        let (mut layout, [first, last], [_, side], depots) = line_with_a_loop();
        let mut stops = vec![stop(&[first], 0, 0), stop(&[last], 200, 0)];
        match holds {
            false => stops[1].via = vec![side],
            true => stops.insert(1, Stop { at: StopAt::Waypoint(side), ..stop(&[], 100, 60) }),
        }
        let line = layout.line(stops);
        let train = once(&mut layout, line, 100, depots);
        layout.until(if holds { 230 } else { 185 });
        let view = layout.view(train);
        assert!(
            view.holds.contains(&DirectedTrack::forward(side))
                && (view.speed == Speed::ZERO) == holds,
            "{view:?}"
        );
        layout.until(1000);
        let calls: Vec<_> = layout
            .calls
            .iter()
            .filter(|call| call.platform.is_some())
            .map(|call| seconds(call.departure))
            .collect();
        assert_eq!(calls, [100.0, if holds { 460.0 } else { 300.0 }]);
    }
}

#[test]
fn a_depot_releases_trains_in_the_order_of_their_schedules() {
    let (mut layout, [first, last], _, depots) = line_with_a_loop();
    let line = layout.line(vec![stop(&[first], 0, 60), stop(&[last], 200, 0)]);
    let trains =
        [104, 102, 103, 100, 101].map(|start| (start, once(&mut layout, line, start, depots)));
    layout.until(3000);
    let order: Vec<_> = layout
        .calls
        .iter()
        .filter(|call| call.index == 0)
        .map(|call| (seconds(call.start) as u32, call.train))
        .collect();
    assert!(order.is_sorted() && order.len() == trains.len(), "{order:?}");
}

#[test]
fn a_fleet_is_spread_at_a_headway_unless_it_is_too_small() {
    let mut layout = Layout::default();
    let track = SingleTrack::lay(&mut layout, 1);
    let depot = layout.depot(track.ends[0]);
    let line = layout.line([0, 2, 4, 2].map(|place| stop(&track.places[place], 220, 60)).to_vec());
    let schedule = vec![slot(600, Work::Line(line, None)), slot(5000, Work::Depot(depot))];
    let trains: Vec<_> =
        (0..2).map(|_| layout.train_of(plain_stock(), Delivery::Depot(depot), &schedule)).collect();
    let spread = |headway| Command::Spread {
        trains: trains.clone(),
        schedule: schedule.clone(),
        headway: Seconds(headway),
    };
    let refusal = layout.edit(spread(500)).unwrap_err().to_string();
    assert!(
        refusal.contains("120 s more") && refusal.contains("3 trains, or a headway of 560 s"),
        "{refusal}"
    );
    layout.edit(spread(570)).unwrap();
    layout.until(8000);
    let departures: Vec<_> = layout
        .calls
        .iter()
        .filter(|call| call.index == 0)
        .map(|call| seconds(call.departure))
        .collect();
    assert_eq!(departures, (0..8).map(|run| f64::from(600 + 570 * run)).collect::<Vec<_>>());
    assert!(trains.iter().all(|&train| layout.view(train).depot == Some(depot)));
}

#[test]
fn a_schedule_that_cannot_be_met_says_where_and_by_how_much() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 400.0, 2200.0, 2400.0]);
    let (depot, [near, far]) =
        (layout.depot(nodes[0]), [1, 3].map(|piece| layout.platform(pieces[piece])));
    let [tight, easy] =
        [100, 150].map(|leg| layout.line(vec![stop(&[near], 200, 30), stop(&[far], leg, 30)]));
    let mut train = |slots: &[ScheduleSlot]| {
        layout.train_of(
            plain_stock(),
            Delivery::Depot(depot),
            &[slots, &[slot(3000, Work::Depot(depot))]].concat(),
        )
    };
    let once = Some(WEEK);
    train(&[slot(1000, Work::Line(easy, None))]);
    let slow = train(&[slot(1000, Work::Line(tight, once))]);
    // It is free at 1,180 s, and due back 2,100 m away at 1,220 s.
    let torn = train(&[slot(1000, Work::Line(easy, once)), slot(1250, Work::Line(easy, once))]);
    let short = |&(train, problem): &(Key<Train>, Problem)| match problem {
        Problem::Short(short) => (train, short.service, short.stop, short.by.0 / 100),
        other => panic!("{other:?}"),
    };
    let problems: Vec<_> =
        layout.world.query().schedule_problems(&mut |_, _| {}).iter().map(short).collect();
    assert_eq!(problems, [(slow, Service::Line(tight), 1, 20), (torn, Service::Line(easy), 0, 85)]);

    layout.edit(Command::SetClosed(pieces[2], true)).unwrap();
    assert!(matches!(
        layout.world.query().schedule_problems(&mut |_, _| {})[0].1,
        Problem::Stuck(Standstill::NoPath, _)
    ));
    let stock = layout.add(plain_stock());
    assert!(
        layout
            .world
            .query()
            .estimate(easy, stock)
            .unwrap_err()
            .to_string()
            .contains("stop 2: no open track")
    );
}

#[test]
fn close_stations_are_linked_and_others_by_choice_up_to_2300_m() {
    let mut layout = Layout::default();
    let [a, b, c, d] =
        [0.0, 390.0, 2290.0, 2310.0].map(|east| layout.add(Station::new("S", at(east, 0.0))));
    layout.add(Walk { stations: [c, a] });
    assert!(
        layout.edit(Command::Build(vec![Walk { stations: [a, d] }.keyed(layout.key())])).is_err()
    );
    assert!(
        layout.edit(Command::Replace(vec![Station::new("S", at(2305.0, 0.0)).keyed(c)])).is_err()
    );
    let links: Vec<_> = layout
        .world
        .design()
        .walk_links()
        .iter()
        .map(|link| (link.stations, link.is_chosen))
        .collect();
    assert_eq!(links, [([a, b], false), ([a, c], true), ([c, d], false)]);
}
