//! Faults that other simulators have shipped.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

#[test]
fn blocks_shorter_than_a_frames_travel_at_1000x_still_protect() {
    let ending = |frame_ticks: i64| {
        let mut layout = Layout::default();
        // A frame of 20 s covers 400 m, and a block is 25 m.
        let points: Vec<f64> = [0.0]
            .into_iter()
            .chain((0..80).map(|block| 200.0 + 25.0 * f64::from(block)))
            .chain([2400.0])
            .collect();
        let (nodes, pieces) = layout.straight(&points);
        nodes[1..81].iter().for_each(|&node| _ = layout.signal(node));
        let [from, to] = [pieces[0], pieces[80]].map(|piece| layout.platform(piece));
        let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
        let standing = layout.train_on(pieces[80], &[slot(9000, Work::Run(run))]);
        let follower = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
        (0..20_000 / frame_ticks).for_each(|_| layout.step(frame_ticks));
        let view = layout.view(follower);
        assert_eq!(
            (view.standstill, view.holds.last()),
            (Some(Standstill::HeldBy(standing)), Some(&DirectedTrack::forward(pieces[79])))
        );
        layout.world.hash()
    };
    assert_eq!(ending(2000), ending(2));
}

#[test]
fn a_train_that_stops_exactly_at_a_signal_restarts_when_it_clears() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0, 1400.0]);
    let signal = layout.signal(nodes[2]);
    let ([from, to], depot) =
        ([0, 2].map(|piece| layout.platform(pieces[piece])), layout.depot(nodes[4]));
    let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
    let blocker = layout.train_on(pieces[2], &[slot(9000, Work::Depot(depot))]);
    let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    layout.until(200);
    assert_eq!(
        layout.view(train).covers[0].front,
        layout.world.query().piece_length(pieces[1]).unwrap().length()
    );
    assert_eq!(layout.world.query().signal_ahead(train), Some(signal));
    layout.edit(Command::Remove(vec![blocker.into()])).unwrap();
    layout.step(1);
    assert!(layout.view(train).speed > Speed::ZERO);
    layout.until(300);
    assert_eq!(layout.times(train).len(), 2);
}

#[test]
fn opposing_trains_a_reversal_and_a_side_branch_on_single_track_all_finish() {
    for offsets in (0..64).map(|case| [case % 4, case / 4 % 4, case / 16].map(|step| 90 * step)) {
        let mut layout = Layout::default();
        let mut track = SingleTrack::lay(&mut layout, 2);
        // A dead-end branch leaves the line at the east end of the first loop.
        let [a, b, c] = [(4300.0, -200.0), (5000.0, -200.0), (5200.0, -200.0)]
            .map(|(east, north)| layout.node(east, north));
        let branch =
            [(track.junctions[0], a), (a, b), (b, c)].map(|(from, to)| layout.piece(from, to));
        for (node, side) in [(a, Side::Front), (a, Side::Back), (b, Side::Back)] {
            layout.path_signal(node, side);
        }
        track.places.push(vec![layout.platform(branch[2])]);
        let [west, east] = track.ends.map(|end| layout.depot(end));
        let journeys: [(&[usize], _, _, _); 5] = [
            (&[0, 1, 2, 3, 4, 5, 6], west, east, 0),
            (&[6, 5, 4, 3, 2, 1, 0], east, west, offsets[0]),
            (&[6, 3, 6], east, east, offsets[1]),
            (&[0, 2, 7, 2, 0], west, west, offsets[2]),
            (&[0, 7, 0], west, west, 200),
        ];
        let trains = journeys.map(|(places, from, to, offset)| {
            let line = track.line(&mut layout, places.iter().copied());
            let schedule =
                [slot(100 + offset, Work::Line(line, None)), slot(101 + offset, Work::Depot(to))];
            (layout.train_of(plain_stock(), Delivery::Depot(from), &schedule), places.len(), to)
        });
        layout.until(8000);
        for (train, calls, home) in trains {
            assert_eq!(
                (layout.times(train).len(), layout.view(train).depot),
                (calls, Some(home)),
                "{offsets:?} {:?}",
                layout.view(train)
            );
        }
    }
}

#[test]
fn a_second_train_waits_outside_an_occupied_dead_end() {
    let mut layout = Layout::default();
    let track = SingleTrack::lay(&mut layout, 1);
    let depot = layout.depot(track.ends[0]);
    let line = layout.line(vec![
        stop(&track.places[0], 0, 10),
        stop(&track.places[4], 400, 600),
        stop(&track.places[0], 400, 10),
    ]);
    let [first, second] = [100, 300].map(|start| {
        layout.train_of(
            plain_stock(),
            Delivery::Depot(depot),
            &[slot(start, Work::Line(line, None)), slot(start + 1, Work::Depot(depot))],
        )
    });
    layout.until(1000);
    // The signals up to the halt are clear, but it stays in the loop.
    let view = layout.view(second);
    let in_loop = |platform: &Key<Platform>| {
        layout.world.design().get(*platform).unwrap().piece() == view.holds[0].piece
    };
    assert_eq!(view.standstill, Some(Standstill::WouldLock(first)));
    assert!(view.holds.len() == 1 && track.places[2].iter().any(in_loop), "{view:?}");
    layout.until(4000);
    assert_eq!(
        [first, second].map(|train| (layout.times(train).len(), layout.view(train).depot)),
        [(3, Some(depot)); 2]
    );
}

#[test]
fn track_removed_and_relaid_under_a_reservation_is_refused_or_safe() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 2000.0, 3000.0, 3200.0]);
    layout.signal(nodes[3]);
    let [from, to] = [0, 4].map(|piece| layout.platform(pieces[piece]));
    let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
    let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    layout.until(20);
    // Reserved, though the train is nowhere near it yet.
    for edit in
        [Command::Remove(vec![pieces[2].into()]), Command::MoveNode(nodes[2], at(1100.0, 0.0))]
    {
        assert!(
            matches!(layout.edit(edit), Err(Refusal::InUse { train: holder, .. }) if holder == train.into())
        );
    }
    // On its path but not yet reserved: the new piece takes the old one's slot, and not its key.
    layout.edit(Command::Remove(vec![pieces[3].into()])).unwrap();
    let relaid = layout.piece(nodes[3], nodes[4]);
    let mut twin = layout.reloaded();
    layout.until(140);
    assert!(layout.view(train).holds.contains(&DirectedTrack::forward(relaid)));
    layout.until(400);
    twin.until(400);
    assert_eq!((layout.times(train).len(), layout.world.hash()), (2, twin.world.hash()));
}

#[test]
fn a_delayed_sunday_2350_run_ends_on_monday_two_weeks_running() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 400.0, 8200.0, 8400.0]);
    let (depot, [near, far]) =
        (layout.depot(nodes[0]), [1, 3].map(|piece| layout.platform(pieces[piece])));
    let line = layout.line(vec![stop(&[near], 0, 30), stop(&[far], 480, 30)]);
    let (sunday_2350, week) = (WEEK.0 - 600, i64::from(WEEK.0));
    // It is due in its depot at midnight, when the week wraps.
    let train = layout.train_of(
        plain_stock(),
        Delivery::Depot(depot),
        &[slot(0, Work::Depot(depot)), slot(sunday_2350, Work::Line(line, Some(WEEK)))],
    );
    for monday in [week, 2 * week] {
        layout.until(monday - 610);
        layout.edit(Command::Hold(train, Tick(100 * (monday - 200)))).unwrap();
        layout.until(monday + 2000);
        let times = layout.times(train);
        assert_eq!(times[times.len() - 2].1, (monday - 200) as f64);
        assert!((times[times.len() - 1].0 - (monday + 220) as f64).abs() < 0.1, "{times:?}");
        assert_eq!(layout.view(train).depot, Some(depot));
    }
    assert_eq!(layout.calls.len(), 4);
}

#[test]
fn equal_routes_and_equal_departure_times_break_ties_the_same_way_after_a_reload() {
    let mut layout = Layout::default();
    // Things built and removed first leave the slots in another order than the keys.
    let (spare_nodes, spare_pieces) =
        layout.straight(&(0..12).map(|node| -5000.0 + 200.0 * f64::from(node)).collect::<Vec<_>>());
    let shed = layout.depot(spare_nodes[0]);
    let spare_trains =
        [0, 1].map(|piece| layout.train_on(spare_pieces[piece], &[slot(0, Work::Depot(shed))]));
    spare_trains
        .iter()
        .for_each(|&train| layout.edit(Command::Remove(vec![train.into()])).unwrap());
    spare_pieces
        .iter()
        .for_each(|&piece| layout.edit(Command::Remove(vec![piece.into()])).unwrap());

    let [merge, split, join, end] =
        [600.0, 800.0, 1800.0, 2000.0].map(|east| layout.node(east, 0.0));
    let origins = [10.0, -10.0].map(|north| {
        let [a, b] = [0.0, 200.0].map(|east| layout.node(east, north));
        layout.piece(b, merge);
        layout.piece(a, b)
    });
    layout.piece(merge, split);
    let routes = [(); 2].map(|()| layout.piece(split, join));
    let last = layout.piece(join, end);
    let (to, depot) = (layout.platform(last), layout.depot(end));
    let trains = origins.map(|piece| {
        let from = layout.platform(piece);
        let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
        layout.train_on(piece, &[slot(50, Work::Run(run)), slot(51, Work::Depot(depot))])
    });
    layout.until(40);
    let mut twin = layout.reloaded();
    for layout in [&mut layout, &mut twin] {
        layout.until(55);
        assert!(layout.view(trains[0]).holds.contains(&DirectedTrack::forward(routes[0])));
        assert_eq!(layout.view(trains[1]).standstill, Some(Standstill::HeldBy(trains[0])));
        layout.until(600);
    }
    assert_eq!(
        (layout.calls.len(), &layout.calls, layout.world.hash()),
        (4, &twin.calls, twin.world.hash())
    );
}

#[test]
fn a_save_at_every_tick_of_a_station_stop_continues_identically() {
    let mut layout = Layout::default();
    let (_, pieces) = layout.straight(&[0.0, 200.0, 400.0, 600.0]);
    let platforms = [0, 1, 2].map(|piece| layout.platform(pieces[piece]));
    let line = layout.line(platforms.map(|platform| stop(&[platform], 33, 8)).to_vec());
    let train = layout.train_on(pieces[0], &[slot(2, Work::Line(line, Some(WEEK)))]);
    let mut straight = layout.reloaded();
    straight.until(100);
    let (expected, (arrival, departure)) = (straight.world.hash(), straight.times(train)[1]);
    layout.until(arrival as i64 - 2);
    while seconds(layout.world.tick()) < departure + 2.0 {
        let mut resumed = layout.reloaded();
        resumed.until(100);
        assert_eq!(
            (resumed.world.hash(), &resumed.calls),
            (expected, &straight.calls),
            "{}",
            layout.world.tick()
        );
        layout.step(1);
    }
}
