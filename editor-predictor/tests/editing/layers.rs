//! The tools on land that has heights and people.

use basemap::{Mercator, TileId};
use editor_predictor::geometry::on_map;
use editor_predictor::{Census, Land, ToolKind};
use sim_deterministic::World;
use sim_deterministic::design::{Neighbourhood, Node, Station};

use crate::country::{Ground, apart, assert_level_platforms, offset, steepest};
use crate::player::{Player, straight};

fn on(ground: fn([f64; 2]) -> f64) -> (World, Player) {
    let world = World::default();
    let mut player = Player::new(&world, 1);
    player.editor.set_land(Land::default().with_relief(Ground(ground)));
    (world, player)
}

/// The furthest that a node is above or below the ground.
fn earthworks(world: &World, ground: fn([f64; 2]) -> f64) -> f64 {
    let gap = |(_, node): (_, &Node)| {
        (f64::from(node.height.0) / 1000.0 - ground(offset(on_map(node.position)))).abs()
    };
    world.design().iter::<Node>().map(gap).fold(0.0, f64::max)
}

#[test]
fn track_follows_gentle_ground_over_a_crest_and_says_how_steep_it_is() {
    let crest = |[east, _]: [f64; 2]| 100.0 - 0.02 * (east - 1000.0).abs();
    let (mut world, mut player) = on(crest);
    player.click(ToolKind::Track, &[[0.0, 0.0]]);
    player.point([800.0, 0.0]);
    let figures = player.editor.preview().figures.clone().unwrap();
    assert!(figures.contains("straight · 2.0% up"), "{figures}");
    player.drag([2050.0, 0.0], [2050.0, 0.0]);
    player.settle(&mut world);
    assert!(earthworks(&world, crest) < 0.01);
    assert!(world.design().iter::<Node>().any(|(_, node)| node.height.0 > 99_000));
}

#[test]
fn a_cliff_is_cut_through_and_not_refused() {
    let cliff = |[east, _]: [f64; 2]| if east < 1500.0 { 10.0 } else { 70.0 };
    let (mut world, mut player) = on(cliff);
    player.click(ToolKind::Track, &[[0.0, 0.0], [3000.0, 0.0], [3100.0, 0.0]]);
    player.settle(&mut world);
    assert!((3.4..3.52).contains(&steepest(&world)), "{}", steepest(&world));
    assert!(earthworks(&world, cliff) < 30.0);
}

#[test]
fn track_between_two_heights_shares_the_climb_evenly() {
    let slope = |[east, _]: [f64; 2]| if east < 500.0 { 0.0 } else { 50.0 };
    let (mut world, mut player) = on(slope);
    for clicks in [[-300.0, 0.0], [1000.0, 1300.0], [0.0, 1000.0]] {
        player.click(ToolKind::Track, &clicks.map(|east| [east, 0.0]));
    }
    player.settle(&mut world);
    assert!((4.9..5.6).contains(&steepest(&world)), "{}", steepest(&world));
}

#[test]
fn platforms_are_level_on_a_slope_and_what_is_moved_takes_the_new_ground() {
    let slope = |[east, north]: [f64; 2]| 100.0 + 0.02 * east + 0.1 * north;
    let (mut world, mut player) = on(slope);
    player.click(ToolKind::Track, &[[0.0, 0.0], [1000.0, 0.0]]);
    player.click(ToolKind::Station, &[[500.0, 0.0], [0.0, 500.0], [200.0, 500.0]]);
    player.editor.choose(ToolKind::Move);
    player.drag([100.0, 500.0], [100.0, 900.0]);
    player.settle(&mut world);
    assert_eq!(world.design().iter::<Station>().count(), 2);
    assert_level_platforms(&world);
    assert!(earthworks(&world, slope) < 2.1);
}

/// A hundred people in each tile to the north, in a layer that ends 5 km to the south.
struct North;

impl Census for North {
    fn people(&mut self, tile: TileId) -> f64 {
        if offset(tile.point([0.5; 2]))[1] > 0.0 { 100.0 } else { 0.2 }
    }

    fn covers(&self, at: Mercator) -> bool {
        offset(at)[1] > -5000.0
    }
}

fn catchment(world: &World) -> Option<Vec<Neighbourhood>> {
    world.design().iter::<Station>().next().unwrap().1.catchment.clone()
}

#[test]
fn a_station_lists_the_inhabited_tiles_within_reach_wherever_it_is_put() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Station, &[[0.0, 50.0], [200.0, 50.0]]);
    player.settle(&mut world);
    assert_eq!(catchment(&world), None);

    player.editor.set_land(Land::default().with_census(North));
    player.editor.choose(ToolKind::Move);
    player.drag([100.0, 50.0], [100.0, 3000.0]);
    player.settle(&mut world);
    // A circle of 1.5 km holds 42 tiles of 409 m.
    let all_round = catchment(&world).unwrap();
    assert!((39..=45).contains(&all_round.len()), "{}", all_round.len());
    for Neighbourhood { tile: [x, y], people, distance } in &all_round {
        let middle = offset(TileId { z: 16, x: (*x).into(), y: (*y).into() }.point([0.5; 2]));
        assert!((apart(middle, [100.0, 3000.0]) - f64::from(distance.0) / 1000.0).abs() < 6.0);
        assert_eq!(people.0, 100);
    }

    // A player with no such layer does not lose what is still in reach.
    player.editor.set_land(Land::default());
    player.drag([100.0, 3000.0], [100.0, 4500.0]);
    player.settle(&mut world);
    assert!((12..=21).contains(&catchment(&world).unwrap().len()));

    player.editor.set_land(Land::default().with_census(North));
    player.drag([100.0, 4500.0], [100.0, -2000.0]);
    player.settle(&mut world);
    assert_eq!(catchment(&world), Some(Vec::new()));
    player.drag([100.0, -2000.0], [100.0, -9000.0]);
    player.settle(&mut world);
    assert_eq!(catchment(&world), None);
}
