//! Seeded runs of random clicks and keys. `INTERLOCK_SEEDS=N` tries N times as many.

use std::collections::BTreeSet;

use editor_predictor::{Event, Gesture, Land, SignalType, ToolKind};
use fastrand::Rng;
use sim_deterministic::design::{Company, Node, Piece};
use sim_deterministic::units::{Money, Seconds};
use sim_deterministic::{Author, Command, World};

use crate::checks::River;
use crate::country::Ground;
use crate::player::{Player, place, straight};
use crate::templates::working_railway;
use crate::traffic::run;

const TOOLS: [ToolKind; 16] = {
    use ToolKind::*;
    [
        Track, Track, Crossover, Station, Signal, Waypoint, Depot, Select, Move, Split, Delete,
        Paste, Station, Terminus, Loop, Junction,
    ]
};

pub(crate) fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("INTERLOCK_SEEDS").map_or(1, |times| times.parse().unwrap())
}

/// Mostly on track, at a node or between two.
fn somewhere(world: &World, rng: &mut Rng) -> [f64; 2] {
    let design = world.design();
    let piece = rng.choice(design.iter::<Piece>().collect::<Vec<_>>()).filter(|_| rng.u8(..4) > 0);
    let Some((_, piece)) = piece else {
        return [rng.f64() * 2400.0 - 200.0, rng.f64() * 800.0 - 400.0];
    };
    let curve =
        editor_predictor::geometry::Curve::of(piece, |node| design.get::<Node>(node)).unwrap();
    let (at, origin) = (curve.point((rng.f64() * 1.4 - 0.2).clamp(0.0, 1.0)), place([0.0; 2]));
    [at.x - origin.x, origin.y - at.y].map(|it| it * origin.metres_per_unit() + rng.f64() - 0.5)
}

fn event(player: &mut Player, world: &World, rng: &mut Rng) -> Event {
    match rng.u8(..40) {
        0..3 => player.editor.choose(TOOLS[rng.usize(..TOOLS.len())]),
        3 => player.set(|it| {
            (it.is_double, it.platforms, it.depth) = (rng.bool(), rng.u8(1..4), rng.i8(-1..2));
            (it.lays_signals, it.keeps_left) = (rng.u8(..4) > 0, rng.u8(..4) == 0);
            it.spacing.0 = rng.i32(50_000..900_000);
            it.signal = [SignalType::Path, SignalType::OneWay, SignalType::Speed][rng.usize(..3)];
        }),
        4 => player.reach = [0.3, 2.0, 9.0, 80.0][rng.usize(..4)],
        5 => {
            return [Event::Cancel, Event::Delete, Event::Paste, Event::Point(None)]
                [rng.usize(..4)];
        }
        6..8 => return Event::Copy,
        8 => return Event::Turn(rng.i8(..)),
        9..24 => return Event::Release,
        _ => {}
    }
    player.point(somewhere(world, rng));
    if rng.bool() { Event::Press } else { Event::Turn(0) }
}

#[test]
fn alone_the_preview_is_the_result_and_nothing_else_moves_the_hash() {
    let (mut used, mut refused) = (BTreeSet::new(), 0);
    for seed in seeds(16) {
        let (mut rng, (mut world, mut player)) = (Rng::with_seed(seed), straight(true));
        for _ in 0..400 {
            let (hash, event) = (world.hash(), event(&mut player, &world, &mut rng));
            let (preview, tool) = (player.editor.preview(), player.editor.tool());
            let (shown, scratch) = (preview.sketch.clone(), preview.scratch.clone());
            let asset_value = world.query().asset_value() + preview.cost;
            refused += usize::from(preview.fault.is_some());
            player.act(event);
            let (was_sent, flying) = (!player.wire.is_empty(), player.editor.flying().clone());
            player.editor.take_complaints();
            player.settle(&mut world);
            assert_eq!(world.hash() != hash, was_sent, "seed {seed}");
            if !was_sent || event != Event::Release {
                continue;
            }
            used.insert(format!("{tool:?}"));
            assert_eq!(world.query().asset_value(), asset_value, "seed {seed}");
            let scratch = scratch.expect("only what was previewed is sent");
            for object in scratch.design().objects() {
                assert_eq!(world.design().object(object.id()), Some(object), "seed {seed}");
            }
            for (piece, _) in scratch.design().iter::<Piece>() {
                let measured = |world: &World| {
                    (world.query().piece_length(piece), world.query().piece_speed(piece))
                };
                assert_eq!(measured(&world), measured(&scratch), "seed {seed}");
            }
            let kept: Vec<_> = shown.stretches.into_iter().filter(|it| !it.is_removed).collect();
            assert_eq!((kept, &shown.hidden), (flying.stretches, &flying.hidden), "seed {seed}");
            for id in shown.hidden {
                assert_eq!(world.design().object(id), scratch.design().object(id), "seed {seed}");
            }
        }
    }
    assert_eq!(used.len(), 13, "every tool but Select must have built something: {used:?}");
    assert!(refused > 0);
}

#[test]
fn with_a_map_trains_and_little_money_a_blue_preview_is_built_or_waits_and_a_red_one_is_not_sent() {
    let (mut built, mut waited, mut faults) = (0, 0, BTreeSet::new());
    for seed in seeds(8) {
        let (mut rng, (mut world, mut player)) =
            (Rng::with_seed(seed), working_railway(2000.0, false));
        let capital = Some(world.query().asset_value() + Money::whole(1_500_000));
        let company = Company { capital, ..Company::default() };
        world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
        let hills = Ground(|[east, north]: [f64; 2]| 5.0 * libm::sin(east / 200.0) + 0.01 * north);
        player.editor.set_land(Land::default().with_obstacles(River).with_relief(hills));
        run(&mut world, Seconds(900));
        player.settle(&mut world);
        for _ in 0..500 {
            let event = event(&mut player, &world, &mut rng);
            // The button is up again before the click that is looked at.
            [event, Event::Release].into_iter().for_each(|event| player.act(event));
            player.deliver_all(&mut world);
            player.editor.take_complaints();

            player.point(somewhere(&world, &mut rng));
            let (preview, pending) = (player.editor.preview(), player.editor.in_flight());
            let (fault, is_shown) = (preview.fault.clone(), preview.scratch.is_some());
            if rng.bool() {
                continue;
            }
            [Event::Press, Event::Release].into_iter().for_each(|event| player.act(event));
            let was_sent = player.editor.in_flight() > pending;
            assert_eq!(was_sent, is_shown && fault.is_none(), "seed {seed}: {fault:?}");
            assert_eq!(
                player.editor.take_complaints().len(),
                usize::from(fault.is_some()),
                "seed {seed}"
            );
            faults.extend(fault.map(|it| it.chars().take(8).collect::<String>()));
            player.deliver_all(&mut world);
            assert_eq!(player.editor.take_complaints(), [""; 0], "seed {seed}");
            built += usize::from(was_sent);
            waited += usize::from(player.editor.in_flight() > pending);
            (0..10).for_each(|_| player.watch(&mut world));
        }
    }
    assert!(built > 100 && waited > 10, "{built} and {waited}");
    assert!(
        ["it costs", "it would", "a change", "track ca"].iter().all(|it| faults.contains(*it)),
        "{faults:?}"
    );
}

#[test]
fn alone_nothing_that_builds_on_edits_in_flight_is_refused() {
    for seed in seeds(8) {
        let (mut rng, (mut world, mut player)) = (Rng::with_seed(seed), straight(true));
        // Where the player aims, which is the world as it will be.
        let mut future = world.clone();
        for _ in 0..400 {
            let (event, sent) = (event(&mut player, &future, &mut rng), player.wire.len());
            player.act(event);
            for command in player.wire.range(sent..) {
                assert_eq!(future.apply(player.author, command), Ok(()), "seed {seed}");
            }
            player.deliver(&mut world, usize::from(rng.u8(..20) == 0));
        }
    }
}

#[test]
fn three_players_who_edit_and_undo_under_latency_leave_a_valid_world() {
    let mut refusals = 0;
    for seed in seeds(8) {
        let (mut rng, (mut world, _)) = (Rng::with_seed(seed), straight(true));
        let mut players = [1, 2, 3].map(|author| Player::new(&world, author));
        for _ in 0..900 {
            let player = &mut players[rng.usize(..3)];
            let event = event(player, &world, &mut rng);
            player.act(event);
            if rng.u8(..30) == 0 {
                player.editor.send(if rng.u8(..3) > 0 { Command::Undo } else { Command::Redo });
            }
            let _ = player.editor.highlights();
            if rng.u8(..8) == 0 {
                player.editor.take_complaints();
                let hash = world.hash();
                player.deliver(&mut world, 1);
                if player.editor.take_complaints().iter().any(|it| !it.starts_with("Dropped")) {
                    refusals += 1;
                    assert_eq!(world.hash(), hash, "seed {seed}");
                }
            }
        }
        for player in &mut players {
            player.deliver_all(&mut world);
            assert!(player.editor.in_flight() == 0 && player.editor.flying().hidden.is_empty());
        }
        assert_eq!(World::default().rebuild(world.design().objects()), Ok(()), "seed {seed}");
    }
    assert!(refusals > 0);
}

#[test]
fn a_gesture_fits_its_packet_and_any_bytes_decode_to_places_on_earth_or_nothing() {
    let (_, mut player) = straight(true);
    player.point([2500.0, 300.0]);
    let mut gesture = player.editor.gesture().unwrap();
    let heard = Gesture::decode(&gesture.encode()).unwrap();
    assert_eq!((heard.at, heard.curves.len()), (gesture.at, 2));
    assert!((heard.curves[1].0[0].x - gesture.curves[1].0[0].x).abs() < 1e-10);
    gesture.curves = gesture.curves.repeat(500);
    let (bytes, mut rng) = (gesture.encode(), Rng::with_seed(0));
    assert!(bytes.len() <= 1000);
    for _ in 0..2000 {
        let mut bytes = bytes[..rng.usize(1..bytes.len())].to_vec();
        (0..8).for_each(|_| *rng.choice(bytes.iter_mut()).unwrap() = rng.u8(..));
        let curves = Gesture::decode(&bytes).into_iter().flat_map(|it| it.curves);
        assert!(curves.flat_map(|it| it.0).all(|it| it.x.abs() < 1.1 && it.y.abs() < 1.1));
    }
}
