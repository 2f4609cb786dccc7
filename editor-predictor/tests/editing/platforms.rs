//! Lengthening platforms.

use editor_predictor::{Land, ToolKind};
use sim_deterministic::World;
use sim_deterministic::design::{Kind, Platform};

use crate::country::{Ground, assert_level_platforms};
use crate::player::{counts, straight};
use crate::signals::on_track;
use crate::templates::railway;
use crate::traffic::platforms_at;

/// To the nearest 10 m.
pub(crate) fn lengths(world: &World, at: [f64; 2]) -> Vec<i32> {
    let metres = |key| {
        (world.query().platform_length(world.design().get(key).unwrap()).0 + 5000) / 10_000 * 10
    };
    platforms_at(world, at).into_iter().map(metres).collect()
}

#[test]
fn both_platforms_grow_at_either_end_under_their_own_keys_and_take_their_signals_along() {
    let (mut world, mut player) = railway(3000.0, false);
    let before = platforms_at(&world, [1500.0, 0.0]);
    // One click just beyond an end, and then one on the platform and one where it is to end.
    player.click(ToolKind::Station, &[[1680.0, 0.0], [1500.0, -5.0], [1000.0, 30.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Platform]), [3, 6]);
    assert_eq!(platforms_at(&world, [1500.0, 0.0]), before);
    assert_eq!(lengths(&world, [1500.0, 0.0]), [680, 680]);
    assert_eq!(on_track(&world, -5.0).0, [250, 1000, 1680, 1850, 2650, 3000]);
    assert_eq!(on_track(&world, 0.0).0, [0, 350, 1000, 1680, 1950, 2750]);

    player.click(ToolKind::Split, &[[1600.0, 0.0], [1200.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(lengths(&world, [1500.0, 0.0]), [680, 400]);
}

#[test]
fn a_terminus_grows_past_its_buffers_and_not_over_its_points() {
    let (mut world, mut player) = railway(3000.0, false);
    player.click(ToolKind::Station, &[[3320.0, 0.0], [3420.0, 0.0], [3200.0, 0.0], [2900.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Platform]), [3, 6]);
    assert_eq!(lengths(&world, [3200.0, 0.0]), [320, 320]);
    player.click(ToolKind::Station, &[[3200.0, 0.0], [2900.0, 0.0]]);
    assert_eq!(player.fault(), "there are points at this end of the platform");
}

#[test]
fn on_a_slope_a_longer_platform_is_level_still() {
    let (mut world, mut player) = straight(false);
    player.editor.set_land(Land::default().with_relief(Ground(|[east, _]: [f64; 2]| 0.01 * east)));
    player.click(ToolKind::Track, &[[0.0, 500.0], [2000.0, 500.0]]);
    player.click(ToolKind::Station, &[[1000.0, 500.0], [1200.0, 500.0]]);
    player.settle(&mut world);
    assert_eq!(world.design().iter::<Platform>().next().unwrap().1.track.len(), 2);
    assert_level_platforms(&world);
}
