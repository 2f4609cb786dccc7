//! Holds, closures and delays.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// A train that leaves at 10 s for a platform 3 km on, flat out: 170 s if nothing is in its way.
fn journey() -> OneTrain {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 2000.0, 3000.0, 3200.0]);
    nodes[1..4].iter().for_each(|&node| _ = layout.signal(node));
    let [from, to] = [0, 4].map(|piece| layout.platform(pieces[piece]));
    let run = layout.run(&[(from, 0, 0), (to, 0, 0)]);
    let train = layout.train_on(pieces[0], &[slot(10, Work::Run(run))]);
    (layout, train, nodes, pieces)
}

fn arrival(mut layout: Layout, train: Key<Train>) -> f64 {
    layout.until(2000);
    layout.times(train)[1].0.round()
}

#[test]
fn a_held_train_brakes_to_a_stand_says_why_and_goes_on_afterwards() {
    let (mut layout, train, ..) = journey();
    layout.until(60);
    layout.edit(Command::Hold(train, Tick(20_000))).unwrap();
    layout.until(70);
    assert_eq!(km_h(layout.view(train).speed).round(), 36.0);
    layout.until(150);
    assert_eq!(layout.view(train).standstill, Some(Standstill::OnHold(Tick(20_000))));
    assert_eq!(arrival(layout, train), 180.0 + 140.0);
}

#[test]
fn closed_track_is_gone_round_or_waited_for() {
    for has_bypass in [false, true] {
        let (mut layout, train, nodes, pieces) = journey();
        if has_bypass {
            let middle = layout.node(2500.0, 20.0);
            layout.piece(nodes[3], middle);
            layout.piece(middle, nodes[4]);
        }
        layout.until(20);
        layout.edit(Command::SetClosed(pieces[3], true)).unwrap();
        layout.until(400);
        assert_eq!(layout.times(train).len(), if has_bypass { 2 } else { 1 });
        layout.edit(Command::SetClosed(pieces[3], false)).unwrap();
        let expected = if has_bypass { 200.0..203.0 } else { 480.0..491.0 };
        assert!(expected.contains(&arrival(layout, train)));
    }
}

#[test]
fn a_speed_signal_slows_trains_in_its_range_and_can_be_changed_under_them() {
    let signal = |node, limit| {
        let kind = SignalKind::Speed { limit: KmPerHour(limit), range: Millimetres(1_300_000) };
        Signal::new(Joint { node, side: Side::Front }, kind)
    };
    let (mut layout, train, nodes, _) = journey();
    let key = layout.add(signal(nodes[2], 36));
    let mut changed = layout.reloaded();
    // 1,400 m at half speed cost 70 s, and slowing and speeding up 5 s and part of a beat.
    assert!((255.0..=256.0).contains(&arrival(layout, train)));
    changed.until(100);
    assert_eq!(km_h(changed.view(train).speed).round(), 36.0);
    changed.edit(Command::Replace(vec![signal(nodes[2], 54).keyed(key)])).unwrap();
    changed.until(110);
    assert_eq!(km_h(changed.view(train).speed).round(), 54.0);
}

#[test]
fn the_brake_factor_scales_braking_from_the_next_stand() {
    for (factor, at, expected) in [(300, 0, 203.0), (1500, 0, 177.0), (300, 165, 180.0)] {
        let (mut layout, train, ..) = journey();
        layout.until(at);
        layout
            .edit(Command::SetCompany(Company {
                brake_factor: Permille(factor),
                ..Company::default()
            }))
            .unwrap();
        assert_eq!(arrival(layout.reloaded(), train), expected, "{factor} at {at}");
    }
}

#[test]
fn a_curve_lowers_the_limit() {
    let (mut layout, train, nodes, pieces) = journey();
    // A reverse curve 600 m across in 1,000 m.
    for (node, east) in [(3, 2000.0), (4, 3000.0), (5, 3200.0)] {
        layout.edit(Command::MoveNode(nodes[node], at(east, 600.0))).unwrap();
    }
    pieces.iter().for_each(|&piece| layout.edit(Command::SetLimit(piece, KmPerHour(144))).unwrap());
    layout.until(80);
    let view = layout.view(train);
    assert!(
        view.covers[0].way.piece == pieces[2] && (70.0..90.0).contains(&km_h(view.speed)),
        "{}",
        km_h(view.speed)
    );
}

#[test]
fn track_that_crosses_on_one_level_conflicts_and_on_another_does_not() {
    for depth in [0, -1] {
        let (mut layout, train, ..) = journey();
        let [south, north] = [-100.0, 100.0].map(|north| {
            layout.add(Node {
                name: String::new(),
                position: at(1500.0, north),
                height: Millimetres(0),
                bearing: Bearing(0),
            })
        });
        let ends =
            [Joint { node: south, side: Side::Front }, Joint { node: north, side: Side::Back }];
        let (across, depot) =
            (layout.add(Piece { depth, ..Piece::new(ends, KmPerHour(40)) }), layout.depot(north));
        let other = layout.train_on(across, &[slot(300, Work::Depot(depot))]);
        layout.until(170);
        assert_eq!(
            layout.view(train).standstill,
            (depth == 0).then_some(Standstill::HeldBy(other))
        );
        assert_eq!(arrival(layout.reloaded(), train), if depth == 0 { 430.0 } else { 180.0 });
    }
}

#[test]
fn random_delays_follow_their_seed_and_no_other_train() {
    let delays = |seed, has_neighbour| {
        let mut layout = Layout::default();
        let delays = Some(Delays { seed, chance: Permille(250), longest: Seconds(20) });
        layout.edit(Command::SetCompany(Company { delays, ..Company::default() })).unwrap();
        let mut shuttle = |west: f64| {
            let (_, pieces) = layout.straight(&[west, west + 200.0, west + 400.0]);
            let stops =
                pieces.iter().map(|&piece| stop(&[layout.platform(piece)], 90, 10)).collect();
            let line = layout.line(stops);
            layout.train_on(pieces[0], &[slot(20, Work::Line(line, None))])
        };
        let train = shuttle(0.0);
        if has_neighbour {
            shuttle(5000.0);
        }
        layout.until(40_010);
        let calls = layout.calls.iter().filter(|call| call.train == train);
        calls.map(|call| call.departure.since(call.planned_departure).0 / 100).collect::<Vec<_>>()
    };
    let alone = delays(1, false);
    assert!(
        (70..130).contains(&alone.iter().filter(|&&delay| delay > 0).count())
            && alone.iter().max() == Some(&20)
    );
    assert_eq!(alone, delays(1, true));
    assert_ne!(alone, delays(2, false));
}
