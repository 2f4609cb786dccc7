//! Trains that share two-way track.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

#[test]
fn any_trains_at_any_times_get_through_a_single_track_and_home() {
    let seeds = 22 * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap());
    for seed in 0..seeds {
        let (mut layout, mut random) = (Layout::default(), fastrand::Rng::with_seed(seed));
        let track = SingleTrack::lay(&mut layout, random.usize(0..6));
        let (depots, last) = (track.ends.map(|end| layout.depot(end)), track.places.len() - 1);
        let train = |_| {
            // Out to some place and perhaps back, calling at some of those between.
            let (from, turn, comes_back) =
                (random.usize(0..2), random.usize(1..=last), random.bool());
            let out = (0..=turn).chain((0..turn).rev().filter(|_| comes_back));
            let places: Vec<_> =
                out.filter(|&place| place == 0 || place == turn || random.bool()).collect();
            let line = track.line(
                &mut layout,
                places.iter().map(|&place| if from == 0 { place } else { last - place }),
            );
            let (start, home) = (random.u32(60..900), depots[random.usize(0..2)]);
            let schedule =
                [slot(start, Work::Line(line, None)), slot(start + 1, Work::Depot(home))];
            (
                layout.train_of(plain_stock(), Delivery::Depot(depots[from]), &schedule),
                places.len(),
                home,
            )
        };
        let trains: Vec<_> = (0..2 + seed % 11).map(train).collect();
        layout.until(60_000);
        let views: Vec<_> = trains
            .iter()
            .map(|&(train, ..)| (train, layout.view(train).standstill, layout.view(train).holds))
            .collect();
        for &(train, calls, home) in &trains {
            assert_eq!(
                (layout.times(train).len(), layout.view(train).depot),
                (calls, Some(home)),
                "seed {seed}: {views:?}"
            );
        }
    }
}

#[test]
fn shuttles_keep_crossing_all_day() {
    for (loops, trains) in [(1, 2), (1, 3), (2, 3), (3, 4)] {
        let mut layout = Layout::default();
        let track = SingleTrack::lay(&mut layout, loops);
        let (depot, last) = (layout.depot(track.ends[0]), track.places.len() - 1);
        let line = track.line(&mut layout, (0..last).chain((1..=last).rev()));
        let train = |index: u32| {
            layout.train_of(
                plain_stock(),
                Delivery::Depot(depot),
                &[slot(100 + 400 * index, Work::Line(line, None))],
            )
        };
        let trains: Vec<_> = (0..trains).map(train).collect();
        layout.until(40_000);
        for &train in &trains {
            let latest = layout.times(train).last().map(|times| times.1);
            assert!(
                latest > Some(38_000.0),
                "{loops} loops, {} trains: {latest:?} {:?}",
                trains.len(),
                layout.view(train)
            );
        }
    }
}

#[test]
fn trains_in_one_direction_follow_each_other_through_single_track() {
    let mut layout = Layout::default();
    let track = SingleTrack::lay(&mut layout, 0);
    let [west, east] = track.ends.map(|end| layout.depot(end));
    let line = track.line(&mut layout, 0..3);
    let trains = [100, 220].map(|start| {
        layout.train_of(
            plain_stock(),
            Delivery::Depot(west),
            &[slot(start, Work::Line(line, None)), slot(start + 1, Work::Depot(east))],
        )
    });
    layout.until(1000);
    assert!(
        layout.times(trains[1])[0].1 < layout.times(trains[0])[2].0,
        "the second waited for the whole line"
    );
}

#[test]
fn a_deadlock_that_the_layout_forces_names_its_ring() {
    let mut layout = Layout::default();
    let (_, pieces) = layout.straight(&[0.0, 200.0, 2000.0, 2200.0]);
    let [west, east] = [0, 2].map(|piece| layout.platform(pieces[piece]));
    let trains = [(pieces[0], [west, east]), (pieces[2], [east, west])].map(|(piece, stops)| {
        let line = layout.line(stops.map(|platform| stop(&[platform], 200, 30)).to_vec());
        layout.train_on(piece, &[slot(100, Work::Line(line, None))])
    });
    layout.until(90);
    assert_eq!(layout.world.query().deadlocks(), Vec::<Vec<_>>::new());
    layout.until(130);
    assert_eq!(layout.world.query().deadlocks(), [trains]);
    let stuck =
        layout.world.query().stuck().into_iter().map(|it| (it.train, it.since, it.is_deadlocked));
    assert_eq!(
        Vec::from_iter(stuck),
        [(trains[0], Tick(10_000), true), (trains[1], Tick(12_100), true)]
    );
    assert_eq!(layout.view(trains[0]).standstill, Some(Standstill::HeldBy(trains[1])));

    layout.edit(Command::Remove(vec![trains[1].into()])).unwrap();
    layout.step(Seconds(300).ticks().0);
    assert_eq!((layout.world.query().deadlocks().len(), layout.times(trains[0]).len()), (0, 2));
}

#[test]
fn nobody_is_held_back_for_a_reversal_that_a_train_may_not_make() {
    for has_its_tail_in_a_depot in [false, true] {
        let mut layout = Layout::default();
        let (nodes, pieces) =
            layout.straight(&[0.0, 200.0, 400.0, 2000.0, 2200.0, 2260.0, 6000.0, 6200.0, 6400.0]);
        let [west, short, east] = [1, 4, 6].map(|piece| layout.platform(pieces[piece]));
        let [west_depot, east_depot] = [0, 8].map(|door| layout.depot(nodes[door]));
        [2, 3, 5].into_iter().for_each(|node| _ = layout.path_signal(nodes[node], Side::Front));
        // The leader is longer than the short platform, so it stands across a door or a signal.
        let leaders_depot = match has_its_tail_in_a_depot {
            true => layout.depot(nodes[4]),
            false => {
                layout.signal(nodes[4]);
                west_depot
            }
        };
        // Its next stop has a platform behind it, which is the nearer, and one ahead.
        let [leader, follower] =
            [(400, leaders_depot, &[west, east][..]), (500, west_depot, &[east])].map(
                |(start, depot, onward)| {
                    let line = layout.line(vec![stop(&[short], 100, 20), stop(onward, 300, 20)]);
                    let schedule = [
                        slot(start, Work::Line(line, None)),
                        slot(start + 1, Work::Depot(east_depot)),
                    ];
                    layout.train_of(plain_stock(), Delivery::Depot(depot), &schedule)
                },
            );
        layout.edit(Command::Hold(follower, Tick(70_000))).unwrap();
        while layout.view(leader).standstill != Some(Standstill::Calling) {
            assert!(layout.world.tick() < Tick(70_000));
            layout.step(100);
        }
        layout.edit(Command::Hold(leader, Tick(150_000))).unwrap();
        layout.until(1400);
        let TrainView { depot, standstill, .. } = layout.view(follower);
        assert_eq!((depot, standstill), (None, Some(Standstill::HeldBy(leader))));
        layout.until(3000);
        assert_eq!([leader, follower].map(|train| layout.view(train).depot), [Some(east_depot); 2]);
    }
}
