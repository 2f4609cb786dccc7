//! Changes of level, by the tools and by altering track.

use editor_predictor::{Alteration, Extent, Land, ToolKind};
use sim_deterministic::design::{Piece, System};
use sim_deterministic::units::KmPerHour;
use sim_deterministic::{Command, Key, World};

use crate::checks::River;
use crate::country::{Ground, heights, steepest};
use crate::player::{Player, straight};
use crate::templates::{railway, working_railway};
use crate::traffic::{assert_works, ends};

/// Each piece from the west: where it starts, its level, and its height at each end.
fn profile(world: &World) -> Vec<(i32, i8, [i32; 2])> {
    let described = |(_, piece): (_, &Piece)| {
        let east = (ends(world, piece)[0][0] / 5.0).round() as i32 * 5;
        (east, piece.depth, heights(world, piece).map(|it| it.round() as i32))
    };
    let mut pieces: Vec<_> = world.design().iter().map(described).collect();
    pieces.sort_unstable();
    pieces
}

fn piece_at(world: &World, [east, north]: [f64; 2]) -> Key<Piece> {
    let is_there = |piece: &Piece| {
        let [from, to] = ends(world, piece);
        (from[0] - east) * (to[0] - east) < 0.0 && (from[1] - north).abs() < 1.0
    };
    world.design().iter().find(|it| is_there(it.1)).unwrap().0
}

fn lay(player: &mut Player, depth: i8, east: f64) {
    player.set(|it| it.depth = depth);
    player.drag([east, 0.0], [east, 0.0]);
}

#[test]
fn the_track_on_either_side_of_a_bridge_becomes_its_ramps_with_heights_or_without() {
    for land in [Land::default(), Land::default().with_relief(Ground(|_| 0.0))] {
        let (mut world, mut player) = straight(false);
        player.editor.set_land(land);
        lay(&mut player, 1, 2050.0);
        lay(&mut player, 0, 2500.0);
        player.settle(&mut world);
        let expected = [
            (0, 0, [0, 0]),
            (1825, 0, [0, 6]),
            (2000, 1, [6, 6]),
            (2050, 0, [6, 0]),
            (2225, 0, [0, 0]),
        ];
        assert_eq!(profile(&world), expected);
    }
}

#[test]
fn from_a_platform_the_new_track_is_the_ramp_and_takes_a_length_for_each_level() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Station, &[[1950.0, 0.0]]);
    player.click(ToolKind::Track, &[[2000.0, 0.0]]);
    player.set(|it| it.depth = -2);
    player.point([2300.5, 0.0]);
    assert_eq!(
        player.fault(),
        "a change of level needs a ramp: that takes 360 m of track, and this is 300 m"
    );
    lay(&mut player, -2, 2600.0);
    player.settle(&mut world);
    assert_eq!(
        profile(&world)[2..],
        [(2000, 0, [0, -6]), (2175, -1, [-6, -12]), (2350, -2, [-12, -12])]
    );
}

#[test]
fn a_ramp_meets_what_is_on_the_ground_and_cannot_be_dragged_short() {
    let (mut world, mut player) = straight(false);
    player.editor.set_land(Land::default().with_obstacles(River));
    lay(&mut player, 1, 2450.0);
    player.point([2460.0, 0.0]);
    player.set(|it| it.depth = 0);
    player.point([2900.0, 0.0]);
    assert!(player.fault().contains("would cross the map's water"), "{}", player.fault());
    player.settle(&mut world);
    player.editor.choose(ToolKind::Move);
    player.drag([1825.0, 0.0], [1940.0, 0.0]);
    assert!(player.editor.take_complaints()[0].contains("its ramp would be steeper than 7%"));
}

#[test]
fn altered_track_gets_its_ramps_and_loses_them_again() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Split, &[[800.0, 0.0], [1200.0, 0.0]]);
    player.settle(&mut world);
    let piece = piece_at(&world, [1000.0, 0.0]);
    player.editor.alter(piece, Extent::Piece, Alteration::Level(-1)).unwrap();
    player.settle(&mut world);
    let sunk = [
        (0, 0, [0, 0]),
        (625, 0, [0, -6]),
        (800, -1, [-6, -6]),
        (1200, 0, [-6, 0]),
        (1375, 0, [0, 0]),
    ];
    assert_eq!(profile(&world), sunk);
    player.editor.alter(piece, Extent::Piece, Alteration::Level(0)).unwrap();
    player.settle(&mut world);
    assert_eq!(profile(&world), sunk.map(|(east, ..)| (east, 0, [0, 0])));
}

#[test]
fn where_no_ramp_fits_nothing_is_altered_and_the_reason_is_given() {
    let (world, mut player) = railway(1200.0, false);
    for (east, fault) in
        [(1400.0, "a platform cannot be a ramp"), (1310.0, "a change of level needs a ramp")]
    {
        let said =
            player.editor.alter(piece_at(&world, [east, 0.0]), Extent::Piece, Alteration::Level(1));
        assert!(said.as_ref().is_err_and(|it| it.starts_with(fault)), "{said:?}");
    }
    assert_eq!(player.editor.take_commands(), []);
}

#[test]
fn both_tracks_between_two_stations_are_altered_by_one_command_each_time_and_still_work() {
    let (mut world, mut player) = working_railway(4000.0, false);
    let (piece, before) = (piece_at(&world, [3000.0, 0.0]), world.design().hash());
    let cab = Some(System::Cab.usual());
    for change in
        [Alteration::Limit(KmPerHour(140)), Alteration::Signalling(cab), Alteration::Level(-1)]
    {
        player.editor.alter(piece, Extent::Line, change).unwrap();
    }
    player.settle(&mut world);
    for (east, north, is_altered) in
        [(2500.0, 0.0, true), (3700.0, -5.0, true), (1500.0, 0.0, false)]
    {
        let piece = world.design().get(piece_at(&world, [east, north])).unwrap();
        assert_eq!(
            [piece.limit.0 == 140, piece.signalling == cab, piece.depth == -1],
            [is_altered; 3]
        );
    }
    assert!((3.3..3.5).contains(&steepest(&world)), "{}", steepest(&world));
    assert_works(&mut world.clone(), 4 * 15);
    (0..3).for_each(|_| player.editor.send(Command::Undo));
    player.settle(&mut world);
    assert_eq!(world.design().hash(), before);
}
