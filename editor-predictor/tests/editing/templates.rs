//! Whole railways from a few clicks, and the trains that work them.

use editor_predictor::{Event, ToolKind};
use sim_deterministic::World;
use sim_deterministic::design::{Depot, Kind, Signal, SignalKind, Train};
use sim_deterministic::units::Seconds;

use crate::player::{Player, counts};
use crate::traffic::{assert_works, greenfield, platforms_at, run, serve};

/// So many metres of line between two termini, with a station half way and a depot: six clicks.
pub(crate) fn railway(length: f64, keeps_left: bool) -> (World, Player) {
    let (mut world, mut player) = greenfield();
    player.set(|it| it.keeps_left = keeps_left);
    player.click(ToolKind::Track, &[[0.0, 0.0], [length, 0.0]]);
    player.click(ToolKind::Terminus, &[[0.0, 0.0], [length, -5.0]]);
    player.click(ToolKind::Station, &[[0.5 * length, 0.0]]);
    player.click(ToolKind::Depot, &[[0.2 * length, 0.0]]);
    player.settle(&mut world);
    (world, player)
}

/// The same, with a train every 4 minutes. Any closer, those that leave a terminus wait for those
/// that enter it.
pub(crate) fn working_railway(length: f64, keeps_left: bool) -> (World, Player) {
    let (mut world, mut player) = railway(length, keeps_left);
    let [west, halt, east] = [0.0, 0.5, 1.0].map(|it| platforms_at(&world, [it * length, 0.0]));
    let (out, home) = (usize::from(keeps_left), usize::from(!keeps_left));
    let stops = [(&west[..], 90), (&halt[out..=out], 30), (&east, 90), (&halt[home..=home], 30)];
    serve(&mut world, &stops, 240);
    player.settle(&mut world);
    (world, player)
}

#[test]
fn six_clicks_make_a_line_that_is_worked_both_ways_every_four_minutes_and_stabled_at_night() {
    for (length, keeps_left) in [(1200.0, false), (2500.0, true), (4000.0, false), (9000.0, false)]
    {
        let (mut world, _) = working_railway(length, keeps_left);
        assert_eq!(counts(&world, [Kind::Station, Kind::Platform, Kind::Depot]), [3, 6, 1]);
        assert_works(&mut world, 4 * 15);
        run(&mut world, Seconds(86_400));
        let depot = world.design().iter::<Depot>().next().map(|it| it.0);
        assert!(
            world
                .design()
                .iter::<Train>()
                .all(|it| world.query().train(it.0).unwrap().depot == depot)
        );
    }
}

#[test]
fn termini_on_open_ground_are_joined_by_track_whichever_of_their_ends_are_picked() {
    for last in [[3680.0, 0.0], [3680.0, -5.0]] {
        let (mut world, mut player) = greenfield();
        player.click(ToolKind::Terminus, &[[0.0, 0.0], [50.0, 0.0], [4000.0, 0.0], [3000.0, 0.0]]);
        player.click(ToolKind::Track, &[[320.0, 0.0], last]);
        player.click(ToolKind::Depot, &[[1000.0, 0.0]]);
        player.settle(&mut world);
        let [west, east] = [0.0, 4000.0].map(|it| platforms_at(&world, [it, 0.0]));
        serve(&mut world, &[(&west, 90), (&east, 90)], 240);
        assert_works(&mut world, 2 * 15);
    }
}

#[test]
fn on_single_track_trains_cross_at_a_loop_and_no_signal_is_one_way() {
    let (mut world, mut player) = greenfield();
    player.set(|it| (it.is_double, it.platforms) = (false, 1));
    player.click(ToolKind::Track, &[[0.0, 0.0], [4000.0, 0.0]]);
    player.click(ToolKind::Station, &[[2000.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Signal]), [0]);
    player.click(ToolKind::Terminus, &[[0.0, 0.0], [3900.0, 0.0]]);
    player.click(ToolKind::Loop, &[[2050.0, 0.0]]);
    player.click(ToolKind::Station, &[[2000.0, 5.0]]);
    player.click(ToolKind::Depot, &[[-320.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Platform, Kind::Signal]), [3, 6, 8]);
    assert!(world.design().iter::<Signal>().all(|it| it.1.kind == SignalKind::Path));
    let [west, halt, east] = [0.0, 2000.0, 4000.0].map(|it| platforms_at(&world, [it, 0.0]));
    let stops = [(&west[..], 200), (&halt[..1], 60), (&east, 240), (&halt[1..], 60)];
    assert!(serve(&mut world, &stops, 600) > 1);
    assert_works(&mut world, 4 * 6);
}

#[test]
fn a_loop_beside_double_track_lies_outside_it_and_is_one_way() {
    let (mut world, mut player) = railway(4000.0, false);
    player.click(ToolKind::Loop, &[[2000.0, -5.0]]);
    player.click(ToolKind::Station, &[[2000.0, -10.0]]);
    player.settle(&mut world);
    let [west, halt, east] = [0.0, 2000.0, 4000.0].map(|it| platforms_at(&world, [it, 0.0]));
    assert_eq!(halt.len(), 3);
    let piece = world.design().get(halt[0]).unwrap().piece();
    assert!(!world.query().pathfinder().is_two_way(piece));
    serve(&mut world, &[(&west, 90), (&halt[..1], 30), (&east, 90), (&halt[2..], 30)], 240);
    assert_works(&mut world, 4 * 15);
}

#[test]
fn a_junction_that_lies_any_way_takes_the_trains_of_a_branch_between_those_of_the_line() {
    for (turns, [east, north]) in
        [[1.0, 1.0], [1.0, -1.0], [-1.0, -1.0], [-1.0, 1.0]].into_iter().enumerate()
    {
        let (mut world, mut player) = railway(6000.0, false);
        player.editor.choose(ToolKind::Junction);
        player.act(Event::Turn(turns as i8));
        player.drag([3000.0 + 900.0 * east, 0.0], [3000.0 + 900.0 * east, 0.0]);
        let far = [3000.0 + 2500.0 * east, 900.0 * north];
        player.click(ToolKind::Track, &[[3000.0 + 1150.0 * east, 67.0 * north], far]);
        player.click(ToolKind::Terminus, &[far]);
        player.settle(&mut world);
        let ends = [[3000.0 - 3000.0 * east, 0.0], [3000.0 + 3000.0 * east, 0.0], far];
        let [trunk, main, branch] = ends.map(|it| platforms_at(&world, it));
        serve(&mut world, &[(&trunk, 90), (&main, 90)], 600);
        serve(&mut world, &[(&branch, 90), (&trunk, 90)], 600);
        assert_works(&mut world, 4 * 6);
    }
}

#[test]
fn a_template_with_no_room_says_what_it_needs() {
    let (_, mut player) = railway(1200.0, false);
    for (tool, east, fault) in [
        (ToolKind::Terminus, 600.0, "a terminus goes at the end of a track"),
        (ToolKind::Junction, 1150.0, "a junction needs 180 m of line"),
        (ToolKind::Loop, 1400.0, "a loop here needs 380 m of line"),
    ] {
        player.click(tool, &[[east, 0.0]]);
        assert!(player.fault().starts_with(fault), "{}", player.fault());
        assert!(player.wire.is_empty() && player.editor.take_complaints().len() == 1);
    }
}

#[test]
fn a_blueprint_is_placed_in_another_world_with_its_signals_and_under_new_names() {
    let (first, mut player) = railway(1200.0, false);
    player.editor.choose(ToolKind::Blueprint);
    assert!(player.editor.blueprint().is_none());
    player.drag([-400.0, 50.0], [1600.0, -50.0]);
    let (blueprint, (mut world, mut player)) =
        (player.editor.blueprint().unwrap(), railway(1200.0, true));
    assert!(
        !player.editor.paste_blueprint(World::default())
            && player.editor.paste_blueprint(blueprint)
    );
    player.drag([0.0, 900.0], [0.0, 900.0]);
    player.settle(&mut world);
    let kinds = [Kind::Station, Kind::Platform, Kind::Depot, Kind::Signal];
    assert_eq!(counts(&world, kinds), counts(&first, kinds).map(|count| 2 * count));
    assert_eq!(
        crate::names::of_stations(&world),
        (1..=6).map(|it| format!("Station {it}")).collect::<Vec<_>>()
    );
}
