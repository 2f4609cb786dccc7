//! The signals that come with track.

use editor_predictor::ToolKind;
use editor_predictor::geometry::on_map;
use sim_deterministic::World;
use sim_deterministic::design::{Kind, Side, Signal, SignalKind};

use crate::country::offset;
use crate::player::counts;
use crate::traffic::greenfield;

/// How far east the one-way signals of a track stand, and whether all are for trains going east.
pub(crate) fn on_track(world: &World, north: f64) -> (Vec<i64>, bool) {
    let (mut places, mut ways) = (Vec::new(), Vec::new());
    for (_, signal) in world.design().iter::<Signal>().filter(|it| it.1.kind == SignalKind::OneWay)
    {
        let node = world.design().get(signal.guards.node).unwrap();
        let at = offset(on_map(node.position));
        if (at[1] - north).abs() < 1.0 {
            places.push((at[0] / 10.0).round() as i64 * 10);
            ways.push((node.bearing.0 < 18_000) == (signal.guards.side == Side::Front));
        }
    }
    places.sort_unstable();
    ways.dedup();
    assert_eq!(ways.len(), 1, "{places:?}");
    (places, ways[0])
}

#[test]
fn double_track_is_divided_into_blocks_however_many_clicks_lay_it() {
    let (mut world, mut player) = greenfield();
    player.click(ToolKind::Track, &[[0.0, 0.0], [3000.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(on_track(&world, -5.0), (vec![250, 1050, 1850, 2650], true));
    assert_eq!(on_track(&world, 0.0), (vec![350, 1150, 1950, 2750], false));

    for step in [100, 330, 700] {
        let (mut world, mut player) = greenfield();
        let clicks: Vec<_> = (0..=5000).step_by(step).map(|east| [f64::from(east), 0.0]).collect();
        player.click(ToolKind::Track, &clicks);
        player.settle(&mut world);
        for (north, is_east) in [(-5.0, true), (0.0, false)] {
            let (places, way) = on_track(&world, north);
            let is_even = places.array_windows().all(|[a, b]| (450..=1200).contains(&(b - a)));
            assert!(way == is_east && is_even && places.len() >= 4, "{step}: {places:?}");
        }
    }
}

#[test]
fn new_track_keeps_to_the_side_of_what_it_joins_and_opposite_sides_are_not_joined() {
    let (mut world, mut player) = greenfield();
    player.set(|it| it.keeps_left = true);
    player.click(ToolKind::Track, &[[0.0, 0.0], [1000.0, 0.0]]);
    player.set(|it| it.keeps_left = false);
    player.click(ToolKind::Track, &[[1000.0, -5.0], [3000.0, -5.0]]);
    player.settle(&mut world);
    assert_eq!([on_track(&world, 0.0).1, on_track(&world, -5.0).1], [true, false]);

    player.click(ToolKind::Track, &[[4000.0, 0.0], [5000.0, 0.0]]);
    player.click(ToolKind::Track, &[[3000.0, 0.0], [4000.0, 0.0]]);
    assert_eq!(player.fault(), "it joins tracks on which trains keep to opposite sides");
}

#[test]
fn a_station_on_one_way_track_is_a_block_of_its_own() {
    let (mut world, mut player) = greenfield();
    player.click(ToolKind::Track, &[[0.0, 0.0], [3000.0, 0.0]]);
    player.set(|it| (it.is_double, it.platforms) = (false, 1));
    player.click(ToolKind::Station, &[[1500.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Platform]), [1, 2]);
    assert_eq!(on_track(&world, -5.0).0, [250, 1050, 1400, 1600, 1850, 2650]);
    assert_eq!(on_track(&world, 0.0).0, [350, 1150, 1400, 1600, 1950, 2750]);
}

#[test]
fn they_can_be_turned_off() {
    let (mut world, mut player) = greenfield();
    player.set(|it| it.lays_signals = false);
    player.click(ToolKind::Track, &[[0.0, 0.0], [3000.0, 0.0]]);
    for (tool, east) in [
        (ToolKind::Terminus, 0.0),
        (ToolKind::Station, 600.0),
        (ToolKind::Loop, 1500.0),
        (ToolKind::Junction, 2200.0),
    ] {
        player.click(tool, &[[east, 0.0]]);
    }
    player.settle(&mut world);
    assert_eq!(
        (counts(&world, [Kind::Signal]), world.query().undo_steps(player.author).0),
        ([0], 5)
    );
}
