//! Running times that can be worked out by hand.

use sim_deterministic::design::*;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::layout::*;

/// A train that leaves a platform at 10 s for another 2 km on, and is due `leg` seconds later.
fn hop(stock: Stock, leg: u32) -> OneTrain {
    let mut layout = Layout::default();
    let (nodes, pieces) = layout.straight(&[0.0, 200.0, 1000.0, 1200.0, 2000.0, 2200.0]);
    let [from, to] = [0, 4].map(|piece| layout.platform(pieces[piece]));
    let run = layout.run(&[(from, 0, 0), (to, leg, leg)]);
    let train = layout.train_of(stock, layout.at_end_of(pieces[0]), &[slot(10, Work::Run(run))]);
    (layout, train, nodes, pieces)
}

fn running_time(mut layout: Layout, train: Key<Train>) -> f64 {
    layout.until(1000);
    let times = layout.times(train);
    times[1].0 - times[0].1
}

#[test]
fn a_train_takes_the_time_that_its_forces_give_and_stops_on_the_mark() {
    let (mut layout, train, _, pieces) = hop(plain_stock(), 0);
    layout.until(200);
    // 20 s and 200 m to reach 20 m/s, the same to stop, and 1,600 m between.
    // Meeting the braking curve and coming to rest each take up to a tick.
    assert!((layout.times(train)[1].0 - 130.0).abs() < 0.025, "{:?}", layout.times(train));
    let front = *layout.view(train).covers.last().unwrap();
    assert_eq!(front.front, layout.world.query().piece_length(pieces[4]).unwrap().length());
}

#[test]
fn resistance_and_rotating_mass_slow_the_start() {
    let resistance = Resistance { constant: Newtons(25_000), ..plain_stock().resistance };
    let (layout, train, ..) =
        hop(Stock { resistance, rotating_mass: Permille(1500), ..plain_stock() }, 0);
    // At 0.5 m/s² the start costs 20 s where it cost 10.
    assert!((running_time(layout, train) - 130.0).abs() <= 0.05);
}

#[test]
fn a_climb_slows_the_start_and_one_too_steep_stalls_the_train() {
    let climb = |stock: Stock| {
        let (mut layout, train, nodes, _) = hop(stock, 0);
        // 40 m in the 800 m after the platform, and level from there.
        let raised = nodes[2..].iter().map(|&key| {
            Node { height: Millimetres(40_000), ..layout.world.design().get(key).unwrap().clone() }
                .keyed(key)
        });
        layout.edit(Command::Replace(raised.collect())).unwrap();
        (layout, train)
    };
    let (layout, train) = climb(plain_stock());
    let expected = 110.0 + 10.0 / (1.0 - 9.80665 * 0.05);
    let measured = running_time(layout, train);
    assert!((measured - expected).abs() <= 0.05, "{measured} against {expected}");

    let (mut layout, train) = climb(Stock { mass: Kilograms(300_000), ..plain_stock() });
    layout.until(300);
    assert_eq!(layout.view(train).standstill, Some(Standstill::Stalled));
}

#[test]
fn a_limit_holds_from_the_front_entering_until_the_rear_has_cleared() {
    let (mut layout, train, _, pieces) = hop(plain_stock(), 0);
    layout.edit(Command::SetLimit(pieces[2], KmPerHour(36))).unwrap();
    for _ in 0..20_000 {
        layout.step(1);
        let view = layout.view(train);
        if view.covers.iter().any(|cover| cover.way.piece == pieces[2]) {
            assert!((35.9..=36.0).contains(&km_h(view.speed)), "{view:?}");
        }
    }
    // 300 m at half speed cost 15 s, and slowing and speeding up 2.5 s each. The driver notices
    // the rear clearing at the next beat, which costs up to 0.5 s more.
    let measured = running_time(layout, train);
    assert!((139.98..=140.52).contains(&measured), "{measured}");
}

#[test]
fn a_limit_lowered_under_a_train_is_met_by_ordinary_braking() {
    let (mut layout, train, _, pieces) = hop(plain_stock(), 0);
    layout.until(35);
    layout.edit(Command::SetLimit(pieces[1], KmPerHour(36))).unwrap();
    layout.until(40);
    assert!((km_h(layout.view(train).speed) - 54.0).abs() < 0.1);
    layout.until(50);
    assert!((km_h(layout.view(train).speed) - 36.0).abs() < 0.01);
}

#[test]
fn a_train_with_time_to_spare_runs_slower() {
    let (layout, train, ..) = hop(plain_stock(), 300);
    assert!((299.0..=300.0).contains(&running_time(layout, train)));
}

#[test]
fn a_drill_slows_a_train_whether_it_pulls_away_cruises_or_brakes() {
    for tick in [1250, 1500, 7000, 12_000] {
        let (mut layout, train, ..) = hop(plain_stock(), 0);
        layout.step(tick);
        let (mut twin, hash) = (layout.reloaded(), layout.world.hash());
        assert_eq!(layout.world.drill_desync(), Some(train), "at {tick}");
        assert_ne!(layout.reloaded().world.hash(), hash);
        [&mut layout, &mut twin].into_iter().for_each(|layout| layout.step(1));
        assert!(layout.view(train).covers != twin.view(train).covers, "at {tick}");
    }
}
