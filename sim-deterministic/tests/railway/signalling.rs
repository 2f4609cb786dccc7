//! Who waits for whom.

use sim_deterministic::design::*;
use sim_deterministic::*;

use crate::layout::*;

#[test]
fn a_train_waits_at_a_signal_says_for_whom_and_goes_when_the_section_clears() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0, 2000.0]);
    nodes[1..4].iter().for_each(|&node| _ = layout.signal(node));
    let [first, second] = [0, 2].map(|piece| layout.platform(pieces[piece]));
    let depot = layout.depot(nodes[4]);
    let leader = layout.train_on(pieces[2], &[slot(200, Work::Depot(depot))]);
    let run = layout.run(&[(first, 0, 0), (second, 0, 0)]);
    let follower = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);

    layout.until(190);
    let view = layout.view(follower);
    assert_eq!(view.standstill, Some(Standstill::HeldBy(leader)));
    assert_eq!(view.holds, [DirectedTrack::forward(pieces[1])]);
    assert!((metres(view.covers[0].front) - 800.0).abs() < 0.01);

    layout.until(400);
    // The leader's 100 m clear the platform after 14.1 s, and 200 m from rest to rest take 28.3.
    assert!((layout.times(follower)[1].0 - 243.3).abs() < 0.1, "{:?}", layout.times(follower));
    assert_eq!(layout.view(leader).depot, Some(depot));
}

/// Two lines that cross at one node, with a train due to leave along each at these times.
fn crossing(starts: [u32; 2]) -> (Layout, [Key<Train>; 2]) {
    let mut layout = Layout::default();
    let middle = layout.node(600.0, 0.0);
    let trains = [(20.0, starts[0]), (-20.0, starts[1])].map(|(north, start)| {
        let nodes = [(0.0, north), (200.0, north), (1000.0, -north), (1200.0, -north)];
        let [a, b, c, d] = nodes.map(|(east, north)| layout.node(east, north));
        let pieces =
            [(a, b), (b, middle), (middle, c), (c, d)].map(|(from, to)| layout.piece(from, to));
        let [from, to] = [0, 3].map(|piece| layout.platform(pieces[piece]));
        let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
        layout.train_on(pieces[0], &[slot(start, Work::Run(run))])
    });
    (layout, trains)
}

#[test]
fn paths_that_share_only_a_node_still_conflict() {
    let (mut layout, [early, late]) = crossing([12, 10]);
    layout.until(20);
    assert_eq!(layout.view(early).standstill, Some(Standstill::HeldBy(late)));
    layout.until(200);
    // The rear of the first is through after 500 m, which take 35 s.
    assert!((45.0..=46.0).contains(&layout.times(early)[0].1), "{:?}", layout.times(early));
}

#[test]
fn of_two_trains_that_ask_at_once_the_lower_key_goes_first() {
    let (mut layout, [lower, higher]) = crossing([10, 10]);
    layout.until(200);
    assert_eq!(layout.times(lower)[0].1, 10.0);
    assert!(layout.times(higher)[0].1 > 40.0);
}

#[test]
fn a_train_reverses_out_of_a_dead_end_unless_a_one_way_signal_bars_it() {
    for is_barred in [false, true] {
        let mut layout = Layout::default();
        let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0]);
        let [west, east] = [0, 2].map(|piece| layout.platform(pieces[piece]));
        if is_barred {
            layout.signal(nodes[1]);
        }
        let run = layout.run(&[(west, 0, 0), (east, 0, 100), (west, 100, 100)]);
        let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
        layout.until(400);
        if is_barred {
            assert_eq!(layout.view(train).standstill, Some(Standstill::NoPath));
        } else {
            // The new front is 1,100 m from the far end of the west platform.
            assert!((layout.times(train)[2].0 - 185.0).abs() < 0.05, "{:?}", layout.times(train));
            assert_eq!(layout.view(train).holds, [DirectedTrack::forward(pieces[0]).reversed()]);
        }
    }
}

#[test]
fn track_cut_ahead_of_a_train_stops_it_until_it_is_laid_again() {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 2000.0, 3000.0, 3200.0]);
    layout.signal(nodes[2]);
    let [from, to] = [0, 3].map(|piece| layout.platform(pieces[piece]));
    let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
    let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    layout.until(30);
    let under_it = layout.edit(Command::Remove(vec![pieces[1].into()]));
    assert_eq!(under_it, Err(Refusal::InUse { object: pieces[1].into(), train: train.into() }));
    layout.edit(Command::Remove(vec![pieces[2].into()])).unwrap();
    layout.until(300);
    assert_eq!(layout.view(train).standstill, Some(Standstill::NoPath));
    layout.piece(nodes[2], nodes[3]);
    layout.until(500);
    assert_eq!(layout.times(train).len(), 2);
}
