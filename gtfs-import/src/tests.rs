//! Made-up timetables, imported and run.

use std::collections::BTreeSet;

use sim_deterministic::design::{self, Kind, Run};
use sim_deterministic::units::{DAY, Ticks, WEEK};
use sim_deterministic::{Frame, MadeCall};

use super::feed::{Call, Mode, Route, Stop, Trip};
use super::*;
use authoring::earth::{LatLon, Offset};

/// Stops at these metres east and north of a point on the antimeridian, and one route.
fn timetable(mode: Mode, points: &[(f64, f64)]) -> Timetable {
    let stop = |(index, &(east, north)): (usize, &(f64, f64))| {
        let (id, at) =
            (format!("S{index}"), LatLon { lat: -17.0, lon: 179.99 } + Offset { east, north });
        Stop::new(&id, at)
    };
    Timetable {
        stops: points.iter().enumerate().map(stop).collect(),
        routes: vec![Route { id: "R".into(), name: "R".into(), mode, colour: None }],
        ..Timetable::default()
    }
}

fn line(mode: Mode, stops: usize, spacing: f64) -> Timetable {
    timetable(mode, &(0..stops).map(|stop| (spacing * stop as f64, 0.0)).collect::<Vec<_>>())
}

/// Adds a trip that runs at `speed` metres a second and takes 50 s more for each stop.
fn trip<'a>(timetable: &'a mut Timetable, stops: &[usize], start: u32, speed: f64) -> &'a mut Trip {
    let (mut time, mut at) = (start - 50, timetable.stops[stops[0]].at);
    let call = |&stop: &usize| {
        time += 50 + (at.metres_to(timetable.stops[stop].at) / speed) as u32;
        at = timetable.stops[stop].at;
        Call::new(stop, time, time)
    };
    let (calls, id) = (stops.iter().map(call).collect(), format!("T{:05}", timetable.trips.len()));
    timetable.trips.push(Trip { day: (start / DAY.0) as i8, ..Trip::new(id, 0, calls) });
    timetable.trips.last_mut().unwrap()
}

/// Imports, and runs two weeks and a day. Each call must be made in each week, and 97% on time.
fn check(timetable: Timetable) -> (Import, Vec<MadeCall>) {
    let mut import = build(timetable, Signalling::ByMode, None).unwrap();
    let ticks = Ticks(2 * WEEK.ticks().0 + DAY.ticks().0);
    let mut calls: Vec<_> =
        import.world.step(&Frame { commands: Vec::new(), ticks }).calls().cloned().collect();
    let (design, query) = (import.world.design(), import.world.query());
    let stuck: Vec<_> = query
        .stuck()
        .iter()
        .map(|it| sim_deterministic::Describer::of(&import.world).stuck(it))
        .collect();
    assert_eq!(stuck, [""; 0]);
    let is_call = |stop: &&design::Stop| !stop.at.platforms().is_empty();
    let planned =
        |(_, run): (_, &Run)| design.get(run.line).unwrap().stops.iter().filter(is_call).count();
    let mut made = std::collections::BTreeMap::new();
    calls.retain(|call| {
        *made.entry((call.service, call.index)).and_modify(|count| *count += 1).or_insert(1) <= 2
    });
    assert_eq!(calls.len(), 2 * design.iter().map(planned).sum::<usize>());
    let late = calls
        .iter()
        .filter(|call| call.arrival.since(call.planned_arrival).0.abs() > 18_000)
        .count();
    assert!(late * 100 <= calls.len() * 3, "{late} of {} calls are late", calls.len());
    (import, calls)
}

fn count(import: &Import, kind: Kind) -> usize {
    import.world.design().count(kind)
}

#[test]
fn a_quiet_shuttle_gets_one_train_one_platform_each_way_and_no_block_signals() {
    let mut timetable = line(Mode::Rail, 3, 3000.0);
    for hour in 6..20 {
        trip(&mut timetable, &[0, 1, 2], hour * 3600, 20.0);
        trip(&mut timetable, &[2, 1, 0], hour * 3600 + 1800, 20.0);
    }
    let (import, _) = check(timetable);
    // A signal for each platform, and for each of four links.
    assert_eq!(
        [Kind::Train, Kind::Platform, Kind::Signal].map(|kind| count(&import, kind)),
        [1, 6, 10]
    );
}

#[test]
fn an_express_shares_the_stoppers_track_and_gets_more_only_to_overtake() {
    let pieces = |express_start: u32| {
        let mut timetable = line(Mode::Rail, 6, 4000.0);
        trip(&mut timetable, &[0, 1, 2, 3, 4, 5], 3600, 15.0);
        trip(&mut timetable, &[5, 4, 3, 2, 1, 0], 9000, 15.0);
        trip(
            &mut timetable,
            if express_start == 0 { &[0, 1, 2, 3, 4, 5] } else { &[0, 5] },
            express_start.max(600),
            33.0,
        );
        let (import, calls) = check(timetable);
        assert!(calls.iter().all(|call| call.arrival.since(call.planned_arrival).0 < 9000));
        assert_eq!(count(&import, Kind::Platform), 12);
        count(&import, Kind::Piece) - count(&import, Kind::Signal)
    };
    assert_eq!(pieces(20_000), pieces(0));
    assert!(pieces(4000) > pieces(0));
}

#[test]
fn stock_is_as_fast_as_the_times_need() {
    for (speed, class) in
        [(25.0, "Suburban unit"), (55.0, "Intercity unit"), (75.0, "High-speed unit")]
    {
        let mut timetable = line(Mode::Rail, 3, 120_000.0);
        trip(&mut timetable, &[0, 1, 2], 3600, speed);
        let (import, _) = check(timetable);
        let (_, stock) = import.world.design().nth::<sim_deterministic::design::Stock>(0).unwrap();
        assert_eq!(stock.name, class);
    }
}

#[test]
fn service_in_one_direction_only_gets_no_return_track_and_a_small_fleet() {
    let mut timetable = line(Mode::Metro, 5, 1000.0);
    (0..200).for_each(|run| _ = trip(&mut timetable, &[0, 1, 2, 3, 4], 3600 + 240 * run, 18.0));
    assert!(count(&check(timetable).0, Kind::Train) <= 10 + 3 * 2);
}

#[test]
fn a_block_is_one_train_and_one_that_cannot_be_is_listed() {
    let mut timetable = line(Mode::Tram, 5, 600.0);
    for (stops, start) in
        [([0, 1, 2], 1000), ([2, 3, 4], 1220), ([4, 3, 2], 1540), ([0, 1, 2], 1600)]
    {
        trip(&mut timetable, &stops, start, 10.0).block = Some("B".into());
    }
    let (import, calls) = check(timetable);
    let trains: Vec<_> =
        calls.iter().filter(|call| call.index == 0).map(|call| call.train).collect();
    assert!(trains[0] == trains[1] && trains[1] == trains[2] && trains[2] != trains[3]);
    let listed: Vec<_> = import.dropped.iter().map(|entry| entry.what.as_str()).collect();
    assert_eq!(listed, [r#"the link from trip "T00002" to trip "T00003" in block "B" on day 1"#]);
}

#[test]
fn loops_repeated_stops_reversals_and_stops_in_one_spot_all_run() {
    let mut timetable = timetable(
        Mode::Tram,
        &[(0.0, 0.0), (500.0, 0.0), (500.0, 0.0), (512.0, 0.0), (300.0, 600.0)],
    );
    for start in (600..6000).step_by(600) {
        trip(&mut timetable, &[0, 1, 2, 3, 4, 0], start, 10.0);
        trip(&mut timetable, &[0, 0, 1, 1, 0], start + 200, 10.0);
        trip(&mut timetable, &[4, 4], start + 400, 10.0);
    }
    let (_, calls) = check(timetable);
    assert!(calls.iter().all(|call| call.departure >= call.planned_departure));
}

#[test]
fn a_run_with_a_stop_on_another_continent_is_listed_and_the_rest_run() {
    let mut timetable = timetable(Mode::Metro, &[(0.0, 0.0), (900.0, 0.0), (0.0, 5e6)]);
    trip(&mut timetable, &[0, 1], 600, 15.0);
    trip(&mut timetable, &[0, 2, 1], 900, 1e5);
    let (import, _) = check(timetable);
    assert_eq!((count(&import, Kind::Run), import.dropped.len()), (1, 1));
    assert!(import.dropped[0].why.contains(r#"stop "S2""#), "{:?}", import.dropped);
}

#[test]
fn service_round_the_clock_wraps_from_one_week_into_the_next() {
    let mut timetable = line(Mode::Metro, 6, 1500.0);
    for start in (300..WEEK.0 + 1).step_by(1200) {
        trip(&mut timetable, &[0, 1, 2, 3, 4, 5], start + 800, 15.0);
        trip(&mut timetable, &[5, 4, 3, 2, 1, 0], start, 15.0);
    }
    assert!(count(&check(timetable).0, Kind::Train) <= 6);
}

#[test]
fn random_networks_run_on_time_with_few_trains_and_platforms() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mode, spacing, speed) =
            [(Mode::Tram, 350.0, 8.0), (Mode::Metro, 900.0, 16.0), (Mode::Rail, 6000.0, 24.0)]
                [seed as usize % 3];
        // A grid, bent a little, with routes that wander east along it and share what they meet.
        let mut jitter = || spacing * 0.3 * random.f64();
        let grid: Vec<_> = (0..40)
            .map(|stop| {
                (spacing * f64::from(stop / 4) + jitter(), spacing * f64::from(stop % 4) + jitter())
            })
            .collect();
        let mut timetable = timetable(mode, &grid);
        for _ in 0..random.u32(2..8) {
            let (mut row, skips) = (random.usize(0..4), random.usize(1..4));
            let columns = random.usize(0..3)..random.usize(7..=10);
            let wander = |column: usize| {
                row = (row + [0, 1, 1, 1, 2][random.usize(0..5)]).saturating_sub(1).min(3);
                4 * column + row
            };
            let mut stops: Vec<usize> = columns.map(wander).step_by(skips).collect();
            let (every, speed) = (random.usize(180..1200), speed * (1.0 + 0.15 * skips as f64));
            for _ in 0..2 {
                (random.u32(300..900)..12_000)
                    .step_by(every)
                    .for_each(|start| _ = trip(&mut timetable, &stops, start, speed));
                stops.reverse();
            }
        }
        let under_way = |time: u32| {
            timetable
                .trips
                .iter()
                .filter(|trip| {
                    (trip.calls[0].departure..=trip.calls.last().unwrap().arrival).contains(&time)
                })
                .count()
        };
        let peak = (0..12_000).step_by(60).map(under_way).max().unwrap();
        let served: BTreeSet<usize> =
            timetable.trips.iter().flat_map(|trip| &trip.calls).map(|call| call.stop).collect();
        let (import, _) = check(timetable);
        assert!(count(&import, Kind::Train) <= 10 + 3 * peak, "seed {seed}");
        assert!(count(&import, Kind::Platform) <= 3 * served.len(), "seed {seed}");
    }
}

#[test]
fn times_that_no_class_keeps_get_the_one_that_loses_least_and_are_named() {
    let mut timetable = line(Mode::Rail, 4, 30_000.0);
    trip(&mut timetable, &[0, 1, 2, 3], 30_000, 120.0);
    let Import { world, dropped, .. } = build(timetable, Signalling::ByMode, None).unwrap();
    let (_, stock) = world.design().nth::<sim_deterministic::design::Stock>(0).unwrap();
    assert_eq!(stock.name, authoring::stock::HIGH_SPEED.name);
    let [Dropped { fault: None, what, why }] = &dropped[..] else { panic!("{dropped:?}") };
    assert!(what.contains(r#"route "R""#) && why.contains("late at 3 of 4 calls"), "{dropped:?}");
}
