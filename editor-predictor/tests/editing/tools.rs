//! What each tool builds.

use editor_predictor::geometry::on_earth;
use editor_predictor::{Event, ToolKind, is_waypoint};
use sim_deterministic::design::{
    Depot, DepotKind, Kind, Node, Object, Piece, Platform, Signal, Station, Survey, TrackMode,
    Usage, UsualDirection,
};
use sim_deterministic::{Author, Command, World};

use crate::player::{Player, counts, place, straight};

fn has_node_at(world: &World, at: [f64; 2]) -> bool {
    let wanted = on_earth(place(at));
    world.design().iter::<Node>().any(|(_, node)| node.position.distance_to(wanted).0 < 500)
}

fn can_run_between_platforms(world: &World) -> bool {
    let pieces: Vec<_> = world.design().iter::<Platform>().map(|(_, it)| it.piece()).collect();
    world.query().pathfinder().leg(pieces[0], &[], pieces[pieces.len() - 1]).is_some()
}

#[test]
fn track_goes_on_in_an_arc_and_says_its_length_radius_and_speed() {
    let (mut world, mut player) = straight(false);
    player.point([2500.0, 500.0]);
    let figures = player.editor.preview().figures.clone().unwrap();
    // A quarter of a circle of 500 m is 785 m, and the square root of 1.3 × 500 is 91.8 km/h.
    assert!(figures.starts_with("78") && figures.contains("radius 49"), "{figures}");
    assert!(figures.ends_with("91 km/h"), "{figures}");
    player.drag([2500.0, 500.0], [2500.0, 500.0]);
    player.point([2501.5, 900.0]);
    assert!(player.editor.preview().figures.as_ref().unwrap().contains("straight · 120 km/h"));
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Node, Kind::Piece]), [3, 2]);
}

#[test]
fn a_branch_cuts_the_track_and_trains_can_take_it() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Track, &[[1000.0, 1.0], [1800.0, 300.0]]);
    player.click(ToolKind::Station, &[[300.0, 0.0], [1800.0, 300.0], [2000.0, 500.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Platform]), [2, 2]);
    assert!(can_run_between_platforms(&world));
}

#[test]
fn two_stations_on_open_ground_are_joined_by_double_track_whichever_ends_are_picked() {
    for last in [[1500.0, 300.0], [1500.0, 295.0]] {
        let mut world = World::default();
        let mut player = Player::new(&world, 1);
        player.set(|it| (it.is_double, it.platforms, it.lays_signals) = (true, 2, false));
        player.click(
            ToolKind::Station,
            &[[0.0, 0.0], [200.0, 0.0], [1500.0, 300.0], [1700.0, 300.0]],
        );
        player.click(ToolKind::Track, &[[200.0, 0.0], last]);
        player.settle(&mut world);
        assert_eq!(counts(&world, [Kind::Node, Kind::Piece, Kind::Station]), [8, 6, 2]);
        let pieces: Vec<_> = world.design().iter::<Platform>().map(|(_, it)| it.piece()).collect();
        let is_joined = |from: usize, to: usize| {
            world.query().pathfinder().leg(pieces[from], &[], pieces[to]).is_some()
        };
        assert_eq!([is_joined(0, 2), is_joined(1, 3), is_joined(0, 3)], [true, true, false]);
    }
}

#[test]
fn a_crossover_leads_from_one_track_to_the_other_and_can_be_flipped() {
    for (flips, leads_east) in [(0, true), (1, false)] {
        let (mut world, mut player) = straight(true);
        player.is_shifted = true;
        player.click(ToolKind::Station, &[[300.0, 0.0], [1700.0, -5.0]]);
        player.editor.choose(ToolKind::Crossover);
        (0..flips).for_each(|_| player.act(Event::Turn(1)));
        player.drag([1000.0, 0.0], [1000.0, 0.0]);
        player.settle(&mut world);
        assert!(has_node_at(&world, [if leads_east { 1080.0 } else { 920.0 }, -5.0]));
        assert_eq!(can_run_between_platforms(&world), leads_east);
    }
}

#[test]
fn a_station_on_double_track_gets_two_numbered_platforms_of_the_chosen_length() {
    let (mut world, mut player) = straight(true);
    player.click(ToolKind::Station, &[[50.0, 0.0]]);
    player.settle(&mut world);
    let described = |(_, it): (_, &Platform)| {
        (it.name.clone(), (world.query().piece_length(it.piece()).unwrap().0 + 500) / 1000 / 5 * 5)
    };
    let platforms: Vec<_> = world.design().iter().map(described).collect();
    assert_eq!(platforms, [("1".to_owned(), 200), ("2".to_owned(), 200)]);
    assert_eq!(counts(&world, [Kind::Station, Kind::Piece]), [1, 4]);
}

/// Whether each signal is for trains that go east.
fn eastbound(world: &World) -> Vec<bool> {
    let is_east = |(_, signal): (_, &Signal)| {
        let is_front = signal.guards.side == sim_deterministic::design::Side::Front;
        (world.design().get(signal.guards.node).unwrap().bearing.0 < 18_000) == is_front
    };
    world.design().iter().map(is_east).collect()
}

#[test]
fn a_signal_faces_by_the_side_that_is_clicked_and_a_row_by_the_drag() {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Signal, &[[500.0, -1.0], [500.0, 1.0]]);
    player.set(|it| it.spacing.0 = 600_000);
    player.drag([1900.0, 0.0], [50.0, 0.0]);
    player.settle(&mut world);
    assert_eq!(eastbound(&world), [true, false, false, false, false, false]);
    assert!([1900.0, 1300.0, 700.0, 100.0].iter().all(|&east| has_node_at(&world, [east, 0.0])));
}

#[test]
fn a_row_of_signals_says_when_it_ends_at_its_limit() {
    let (_, mut player) = straight(false);
    player.editor.choose(ToolKind::Signal);
    player.set(|it| it.spacing.0 = 5000);
    player.point([50.0, 0.0]);
    player.act(Event::Press);
    for (east, remark) in [(900.0, None), (1900.0, Some("a row ends after 200 signals"))] {
        player.point([east, 0.0]);
        assert_eq!(player.editor.preview().figures.as_deref(), remark);
    }
}

#[test]
fn a_depot_has_a_door_on_each_track_and_a_waypoint_is_a_short_named_piece() {
    let (mut world, mut player) = straight(true);
    player.click(ToolKind::Depot, &[[0.0, 0.0]]);
    player.click(ToolKind::Waypoint, &[[900.0, 0.0]]);
    player.click(ToolKind::Split, &[[400.0, -5.0]]);
    player.settle(&mut world);
    assert_eq!(world.design().iter::<Depot>().next().unwrap().1.doors.len(), 2);
    let metres = |key| f64::from(world.query().piece_length(key).unwrap().0) / 1000.0;
    let pieces = world.design().iter::<Piece>();
    assert_eq!(pieces.filter(|&(key, piece)| is_waypoint(piece, metres(key))).count(), 1);
    assert_eq!(counts(&world, [Kind::Piece]), [5]);
}

fn furnished() -> (World, Player) {
    let (mut world, mut player) = straight(false);
    player.click(ToolKind::Station, &[[1000.0, 0.0]]);
    player.click(ToolKind::Signal, &[[500.0, -1.0]]);
    player.click(ToolKind::Depot, &[[0.0, 0.0]]);
    player.editor.choose(ToolKind::Select);
    player.drag([-50.0, -50.0], [2050.0, 50.0]);
    player.settle(&mut world);
    (world, player)
}

const FURNITURE: [Kind; 6] =
    [Kind::Node, Kind::Piece, Kind::Signal, Kind::Station, Kind::Platform, Kind::Depot];

#[test]
fn a_selection_is_pasted_turned_with_all_that_stands_on_it() {
    let (mut world, mut player) = furnished();
    let before = counts(&world, FURNITURE);
    [Event::Copy, Event::Paste, Event::Turn(6)].into_iter().for_each(|it| player.act(it));
    player.drag([3000.0, 0.0], [3000.0, 0.0]);
    player.settle(&mut world);
    assert_eq!(counts(&world, FURNITURE), before.map(|count| 2 * count));
    assert!(has_node_at(&world, [3000.0, 500.0]) && has_node_at(&world, [3000.0, -1000.0]));
}

#[test]
fn a_station_goes_along_with_its_platforms() {
    let (mut world, mut player) = furnished();
    player.editor.choose(ToolKind::Move);
    player.drag([0.0, 0.0], [0.0, 300.0]);
    player.settle(&mut world);
    let station = world.design().iter::<Station>().next().unwrap().1;
    assert!(station.position.distance_to(on_earth(place([1000.0, 300.0]))).0 < 500);
    assert!(has_node_at(&world, [2000.0, 300.0]));
}

#[test]
fn deleting_takes_along_what_cannot_stand_and_no_more() {
    let (mut world, mut player) = furnished();
    player.click(ToolKind::Delete, &[[500.0, -1.0], [1000.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(counts(&world, FURNITURE), [5, 4, 0, 0, 0, 1]);

    let (mut world, mut player) = furnished();
    player.act(Event::Delete);
    player.settle(&mut world);
    assert_eq!(world.design().objects(), []);
}

const SURVEY: Survey = Survey {
    mode: TrackMode::Rail,
    usage: Usage::Running,
    direction: UsualDirection::Forward,
    gauge: None,
    is_inferred: true,
    is_limit_inferred: false,
};

/// The furnished track as an import would leave it: inferred, and for trains that go east.
fn imported() -> (World, Player) {
    let (mut world, mut player) = furnished();
    let mut objects = world.design().objects();
    for object in &mut objects {
        match object {
            Object::Piece(_, piece) => piece.survey = Some(SURVEY),
            Object::Signal(_, signal) => signal.is_inferred = true,
            Object::Platform(_, platform) => platform.is_inferred = true,
            Object::Depot(_, depot) => depot.kind = DepotKind::OffMap,
            _ => {}
        }
    }
    world.apply(Author::SCENARIO, &Command::Replace(objects)).unwrap();
    player.settle(&mut world);
    (world, player)
}

fn surveyed(world: &World) -> usize {
    world.design().iter::<Piece>().filter(|(_, piece)| piece.survey == Some(SURVEY)).count()
}

#[test]
fn the_halves_of_surveyed_track_keep_its_survey_and_its_direction() {
    let (mut world, mut player) = imported();
    player.click(ToolKind::Split, &[[100.0, 0.0], [1900.0, 0.0]]);
    player.settle(&mut world);
    assert_eq!(surveyed(&world), 6);
    for (_, piece) in world.design().iter::<Piece>() {
        let [start, end] = piece.ends.map(|end| world.design().get(end.node).unwrap().position);
        assert!(start.longitude < end.longitude);
    }
}

#[test]
fn surveyed_track_that_is_bent_is_slowed_by_its_curve() {
    let (mut world, mut player) = imported();
    player.act(Event::Cancel);
    player.editor.choose(ToolKind::Move);
    player.drag([500.0, 0.0], [500.0, 150.0]);
    player.settle(&mut world);
    let is_slowed =
        |&(key, piece): &(_, &Piece)| world.query().piece_speed(key) < Some(piece.limit);
    assert_eq!((surveyed(&world), world.design().iter().filter(is_slowed).count()), (2, 2));
}

#[test]
fn a_copy_of_imported_track_is_ordinary_track() {
    let (mut world, mut player) = imported();
    [Event::Copy, Event::Paste].into_iter().for_each(|it| player.act(it));
    player.drag([1000.0, 500.0], [1000.0, 500.0]);
    player.settle(&mut world);
    assert_eq!((counts(&world, FURNITURE), surveyed(&world)), ([10, 8, 2, 2, 2, 1], 4));
    assert_eq!(world.design().iter::<Signal>().filter(|(_, it)| it.is_inferred).count(), 1);
    assert_eq!(world.design().iter::<Platform>().filter(|(_, it)| it.is_inferred).count(), 1);
}
