//! The automatic builder, and the railways that it leaves.

use std::collections::BTreeSet;

use editor_predictor::geometry::{Curve, on_map};
use editor_predictor::{Event, IndexedWorld, Network, Obstacles, Place, ToolKind, join_places};
use sim_deterministic::design::{Kind, Line, Node, Piece, Station};
use sim_deterministic::units::{Money, Seconds, Ticks};
use sim_deterministic::{Author, Command, MadeCall, World};

use crate::country::{Country, apart, assert_level_platforms, offset, steepest, unit};
use crate::player::{Player, counts, place};
use crate::properties::seeds;
use crate::traffic::run;

const AUTHOR: Author = Author(1);

fn join(world: &mut World, country: &Country, towns: [usize; 2]) -> Result<String, String> {
    let [from, to] = towns.map(|town| &country.towns[town]);
    let [from, to] = [from, to].map(|(name, at)| Place { name: name.clone(), centre: place(*at) });
    let survey = IndexedWorld::of(world.clone());
    let proposal = join_places((&survey, AUTHOR), (&country.land(), &unit()), [&from, &to])?;
    world.apply(AUTHOR, &proposal.command).unwrap();
    Ok(proposal.figures)
}

fn network(country: &Country) -> World {
    let (mut world, land) = (World::default(), country.land());
    let mut network = Network::around(place([0.0; 2]), &land);
    while let Some(next) =
        network.next((&IndexedWorld::of(world.clone()), AUTHOR), (&land, &unit()))
    {
        world.apply(AUTHOR, &next.unwrap().command).unwrap();
    }
    assert_eq!(network.joined(&IndexedWorld::of(world.clone())), vec![true; country.towns.len()]);
    world
}

fn assert_punctual(world: &World, calls: &[MadeCall]) {
    for call in calls {
        let is_on_time = call.arrival.since(call.planned_arrival) <= Ticks(100);
        assert!(is_on_time && call.departure == call.planned_departure, "{call:?}");
    }
    assert!(world.query().deadlocks().is_empty());
}

/// Every piece, with 17 points along it.
fn paths(world: &World) -> Vec<(&Piece, Vec<basemap::Mercator>)> {
    let path = |(_, piece)| {
        let curve = Curve::of(piece, |node| world.design().get(node)).unwrap();
        (piece, (0..=16).map(|step| curve.point(f64::from(step) / 16.0)).collect())
    };
    world.design().iter::<Piece>().map(path).collect()
}

#[test]
fn on_any_terrain_the_network_keeps_the_rules_and_runs_a_day_on_time() {
    for seed in seeds(4) {
        let mut country = Country::seeded(seed);
        let mut world = network(&country);
        assert_eq!(counts(&world, [Kind::Station]), [5], "seed {seed}");
        assert!(
            world.design().iter::<Station>().all(|it| it.1.catchment.as_ref().unwrap().len() > 1)
        );
        assert!(steepest(&world) <= 3.5, "seed {seed}: {}", steepest(&world));
        assert_level_platforms(&world);
        for (piece, path) in paths(&world) {
            assert_eq!(country.met(&path, piece.depth).unwrap(), [""; 0], "seed {seed}");
        }
        // Only the four crossovers of each line are slow.
        let speeds =
            world.design().iter::<Piece>().map(|it| world.query().piece_speed(it.0).unwrap().0);
        let slow = speeds.filter(|&speed| speed < 100).count();
        assert_eq!(slow, 4 * world.design().count(Kind::Line), "seed {seed}");

        let calls = run(&mut world, Seconds(26 * 3600));
        assert_punctual(&world, &calls);
        let stops = world.design().iter::<Line>().map(|it| it.1.stops.len()).sum::<usize>();
        // Every 15 minutes from 05:00 to 23:45.
        assert_eq!(calls.len(), 75 * stops, "seed {seed}");
    }
}

/// When this changes on purpose, raise `scenario::RAILWAY_VERSION` too.
#[test]
fn one_country_gives_one_railway_on_every_platform() {
    let objects = network(&Country::seeded(0)).design().objects();
    let nodes = objects.iter().filter_map(|object| object.record::<Node>());
    let numbers = nodes.flat_map(|Node { position, height, bearing, .. }| {
        [position.latitude, position.longitude, height.0, bearing.0.into()]
    });
    let digest = numbers.fold(0_i64, |digest, it| digest.wrapping_mul(1_000_003) ^ i64::from(it));
    assert_eq!((objects.len(), digest), (784, 8_670_422_877_530_538_055));
}

#[test]
fn it_goes_round_a_hill_and_under_a_range() {
    let mut country = Country::of(&[("West", [-14e3, 0.0]), ("East", [-2e3, 0.0])]);
    country.hills = vec![([-8e3, 0.0], 900.0, 200.0)];
    let mut world = World::default();
    join(&mut world, &country, [0, 1]).unwrap();
    let places = |world: &World| {
        Vec::from_iter(world.design().iter::<Node>().map(|it| offset(on_map(it.1.position))))
    };
    assert!(places(&world).iter().all(|&at| apart(at, [-8e3, 0.0]) > 1000.0));

    country.hills =
        (-12..=12).map(|north| ([-8e3, 600.0 * f64::from(north)], 600.0, 200.0)).collect();
    let mut world = World::default();
    join(&mut world, &country, [0, 1]).unwrap();
    let is_under_the_crest =
        |path: &[_]| path.iter().any(|&at| (offset(at)[0] + 8e3).abs() < 200.0);
    let depths = paths(&world).into_iter().filter(|it| is_under_the_crest(&it.1));
    assert_eq!(depths.map(|it| it.0.depth).max(), Some(-1));
    let highest = world.design().iter::<Node>().map(|it| it.1.height.0).max().unwrap();
    assert!(highest < 200_000, "it climbs {highest} mm of a range that is 375 m high");
    assert!(steepest(&world) <= 3.5);
}

#[test]
fn it_calls_at_a_town_on_the_way_and_crosses_other_track_on_another_level() {
    let mut country = Country::of(&[
        ("West", [-20e3, 0.0]),
        ("East", [0.0, 0.0]),
        ("Halfway", [-12e3, 500.0]),
        ("North", [-5e3, 5e3]),
        ("South", [-5e3, -1.5e3]),
    ]);
    country.towns[2].0 = "Half\nway".repeat(40);
    let mut world = World::default();
    assert!(join(&mut world, &country, [0, 1]).unwrap().contains("3 stations"));
    join(&mut world, &country, [3, 4]).unwrap();
    let is_at_the_crossing =
        |path: &[_]| path.iter().any(|&at| apart(offset(at), [-5e3, 0.0]) < 12.0);
    let crossing = paths(&world).into_iter().filter(|it| is_at_the_crossing(&it.1));
    let depths = BTreeSet::from_iter(crossing.map(|it| it.0.depth));
    assert_eq!(Vec::from_iter(depths), [0, 1]);

    // The week's end is no different from any other night.
    let calls = run(&mut world, Seconds(8 * 86_400 + 7200));
    assert_eq!(calls.len(), 8 * 75 * (4 + 2));
    assert_punctual(&world, &calls);
}

#[test]
fn a_line_that_is_built_by_day_starts_within_minutes_and_can_still_be_undone() {
    let mut world = World::default();
    run(&mut world, Seconds(86_400 + 13 * 3600 + 437));
    join(&mut world, &Country::seeded(1), [1, 4]).unwrap();
    let (built, calls) = (world.tick(), run(&mut world, Seconds(3 * 3600)));
    assert!(calls[0].departure.since(built) <= Seconds(300).ticks() && calls.len() > 20);
    assert_punctual(&world, &calls);

    // Its trains are under way, and go with it.
    world.apply(AUTHOR, &Command::Undo).unwrap();
    assert_eq!((world.design().objects(), world.query().asset_value()), (Vec::new(), Money(0)));
    assert_eq!(run(&mut world, Seconds(3600)), []);
}

#[test]
fn places_too_near_or_too_far_are_refused() {
    let country = Country::of(&[
        ("A", [0.0; 2]),
        ("B", [700.0, 0.0]),
        ("C", [0.0, 70e3]),
        ("D", [0.0, 1250.0]),
    ]);
    let world = &mut World::default();
    assert!(join(world, &country, [0, 1]).unwrap_err().contains("0.7 km apart"));
    assert!(join(world, &country, [0, 2]).unwrap_err().contains("from 1.2 to 60 km"));
    join(world, &country, [0, 3]).unwrap();
    assert_eq!(join(world, &country, [0, 1]).unwrap_err(), "both places are served by “A”");
    let calls = run(world, Seconds(86_400));
    assert_eq!(calls.len(), 2 * 75);
    assert_punctual(world, &calls);
}

#[test]
fn the_tool_names_its_towns_previews_builds_and_is_undone_in_one_step() {
    let mut world = World::default();
    let mut player = Player::new(&world, 1);
    player.editor.set_land(Country::of(&[("Ash", [0.0; 2]), ("Elm", [6e3, 0.0])]).land());
    player.editor.set_stock(unit());
    player.click(ToolKind::Railway, &[[300.0, 200.0]]);
    player.point([5800.0, -400.0]);
    assert_eq!(player.editor.preview().figures.as_deref(), Some("Ash to Elm: 6.0 km"));
    player.drag([5800.0, -400.0], [5800.0, -400.0]);
    let began = std::time::Instant::now();
    while player.editor.poll() {
        assert!(began.elapsed().as_secs() < 300, "the survey never ended");
        std::thread::yield_now();
    }
    player.act(Event::Point(None));
    let preview = player.editor.preview();
    assert!(preview.figures.as_ref().unwrap().starts_with("Ash–Elm: 5.9 km, 2 stations"));
    assert!(preview.sketch.stretches.len() > 50 && player.wire.is_empty());

    player.drag([0.0; 2], [0.0; 2]);
    assert_eq!(player.wire.len(), 1);
    player.settle(&mut world);
    assert_eq!(counts(&world, [Kind::Station, Kind::Depot, Kind::Line, Kind::Train]), [2, 1, 1, 1]);
    player.editor.send(Command::Undo);
    player.settle(&mut world);
    assert_eq!(world.design().objects(), []);
}
