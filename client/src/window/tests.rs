//! The panels and the map under a pointer and keys, with no display.

mod accounts;
mod building;
mod demand;
mod goals;
mod habits;
mod new_city;
mod new_game;
mod operating;
mod player;
mod saving;
mod sorting;
mod tutorial;
mod welcome;

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, Shape, Vec2, pos2, vec2};
use game_loop::{GameSpeed, HashState, Member, Order, Pace, Role, Status, Stepper, Watcher};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Author, Command, Frame, Standstill, World};

use self::player::Player;
use super::app::App;
use crate::{Ground, Launched, Launcher, Look, Opening, SettingsFile, Start, Viewer};

const PATIENCE: Duration = Duration::from_secs(120);
const PAUSED: Pace =
    Pace { from: Tick(0), until: None, speed: GameSpeed::Times(1), is_paused: true };

fn alone(world: World) -> Viewer {
    Viewer::alone("Test", move |mut feed, orders| {
        let played = game_loop::play_alone(&mut Stepper::new(world), PAUSED, &orders, &mut feed);
        played.map_err(|error| error.to_string())
    })
}

fn step(world: &mut World, ticks: i64) {
    world.step(&Frame { commands: Vec::new(), ticks: Ticks(ticks) });
}

fn morning() -> World {
    let mut world = generators::demo().unwrap().world;
    step(&mut world, 8 * 360_000);
    world
}

#[test]
fn a_station_that_is_searched_for_shows_its_board_and_a_departure_leads_to_its_train() {
    let mut player = Player::new(alone(morning()), Look::default());
    player.search(Key::F3, "HERON");
    player.find("1 station");
    player.find("DEPARTURES");
    assert_eq!(player.app.selected().as_deref(), Some("Heronmere"));

    player.click("High Tarn");
    player.click("Time-distance diagram");
    player.find("Planned in grey");
    player.click("Blocking times");
    player.find("Conflicts in view: ");
    player.find("to High Tarn");
    assert!(player.app.selected().unwrap().contains(" unit "));
}

#[test]
fn a_board_gives_each_direction_its_own_platform_where_the_line_offers_both() {
    let folder = tempfile::tempdir().unwrap();
    let (path, metro) =
        (folder.path().join("metro.toml"), include_str!("../../../examples/metro.toml"));
    std::fs::write(&path, metro.replace("Park/1", "Park").replace("Park/2", "Park")).unwrap();
    let mut player = Player::new(alone(scenario::read_scenario(&path).unwrap()), Look::default());
    player.search(Key::F3, "Park");
    player.find("Pl. 1");
    player.find("Pl. 2");
}

#[test]
fn the_figures_follow_what_is_selected() {
    use sim_deterministic::design::{Company, Demand};
    let mut world = generators::demo().unwrap().world;
    let company = Company { passengers: Some(Demand::Population), ..Company::default() };
    world.apply(Author::SCENARIO, &Command::SetCompany(company)).unwrap();
    step(&mut world, 7 * 360_000);
    let fares = world.query().figures().fares - world.query().figures().costs;
    let whole = sim_deterministic::units::Money::whole((fares.0 as f64 / 100.0).round() as i64);
    let mut player = Player::new(alone(world), Look::default());
    player.click("Unlimited money");
    player.find("The whole railway");
    player.find(&whole.to_string());

    player.search(Key::F3, "HERON");
    player.find("Waiting");
    player.until("its own figures", |player| {
        player.place_of("The whole railway").is_none().then_some(())
    });
    player.find("Mean wait");
    assert!(player.place_of(&whole.to_string()).is_none());
}

#[test]
fn an_import_shows_its_survey_and_keeps_its_empty_runs_out_of_the_lists() {
    let path = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/program/surveyed.toml"));
    let mut world = scenario::read_scenario(path).unwrap();
    step(&mut world, 12 * 360_000 + 6000);
    let mut player = Player::new(alone(world), Look::default());
    player.click("Lines");
    player.find("1 line");
    player.click("Trains");
    player.find("Running empty");
    player.search(Key::F3, "Mill");
    player.find("Inferred platforms");
    let gap = basemap::Mercator::from_degrees(52.4, 0.206);
    player.app.camera.jump((gap, 17.0));
    player.frame(Vec::new());
    let gap = Pos2::from(player.app.camera.view.pixel(gap));
    [true, false].into_iter().for_each(|is_pressed| player.button(gap, is_pressed));
    player.find("subway");
    player.find("the map has no track here");
}

#[test]
fn a_list_draws_only_the_rows_that_can_be_seen() {
    let mut player =
        Player::new(alone(generators::rings(1000, &mut |_, _| {}).unwrap()), Look::default());
    player.click("Trains");
    player.find("1,000 trains");
    let rows = player.texts.iter().filter(|(text, _)| text.contains(", train ")).count();
    assert!((15..20).contains(&rows), "{rows} rows");
}

#[test]
fn the_inspector_says_why_a_train_waits_and_leads_to_the_one_in_its_way() {
    let mut world = generators::rings(10, &mut |_, _| {}).unwrap();
    step(&mut world, 1000);
    let trains: Vec<_> = world.design().iter::<sim_deterministic::design::Train>().collect();
    let (follower, key) = (trains[0].0, trains[1].0);
    world
        .apply(game_loop::FIRST_PLAYER, &sim_deterministic::Command::Hold(key, Tick(360_000)))
        .unwrap();
    step(&mut world, 60_000);
    assert_eq!(world.query().train(follower).unwrap().standstill, Some(Standstill::HeldBy(key)));

    let mut player = Player::new(alone(world), Look::default());
    player.search(Key::F1, "train 1");
    player.find(", at a signal");
    player.click("Waits for Ring 1, train 2");
    player.find("until Mon 01:00:00");
}

#[test]
fn a_followed_train_stays_in_the_middle() {
    let mut player =
        Player::new(alone(generators::rings(10, &mut |_, _| {}).unwrap()), Look::default());
    player.search(Key::F1, "train 3");
    [Key::Num3, Key::Space].into_iter().for_each(|key| player.press(key));
    player.until("two minutes", |it| {
        (it.app.session.snapshot.as_ref()?.tick > Tick(12_000)).then_some(())
    });
    player.press(Key::Space);
    player.until("the train in the middle", |Player { app, .. }| {
        let (snapshot, status) = app.session.snapshot.as_ref().zip(app.session.status.as_ref())?;
        let pixel = Pos2::from(app.camera.view.pixel(snapshot.position(2, 1.0)?));
        (status.is_paused && pixel.distance(app.camera.clear.center()) < 0.01).then_some(())
    });
}

fn recording(path: &Path) -> Viewer {
    let mut world = morning();
    let mut recorder = replay::Recorder::create(path, &mut world).unwrap();
    for _ in 0..60 {
        step(&mut world, 6000);
        recorder.push(Frame { commands: Vec::new(), ticks: Ticks(6000) }, &mut world).unwrap();
    }
    recorder.finish(&mut world).unwrap();
    Viewer::playback("Test", (path.to_owned(), PAUSED), |ended| {
        ended.map(drop).map_err(|it| it.to_string())
    })
}

#[test]
fn a_recording_is_scrubbed_both_ways_and_played_on_from_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = Player::new(recording(&folder.path().join("hour.ilr")), Look::default());
    let (first, last) = (player.find("08:00:00"), player.find("09:00:00"));
    let tick = |player: &Player| player.app.session.snapshot.as_ref().unwrap().tick;
    for (share, minutes) in [(0.75, 42..48), (0.25, 12..18)] {
        let pos = first.lerp(last, share) - Vec2::Y * 16.0;
        [true, false].into_iter().for_each(|pressed| player.button(pos, pressed));
        player
            .until("the time", |it| minutes.contains(&(tick(it).0 / 6000 - 8 * 60)).then_some(()));
    }
    let before = tick(&player);
    player.click("Play on from here");
    player.until("the timeline to go", |it| it.app.session.timeline.is_none().then_some(()));
    assert_eq!(tick(&player), before);
}

/// A game that stands still, and the orders that it is sent.
fn game() -> (Viewer, Receiver<Order>) {
    let (heard, orders) = mpsc::channel();
    let session = Viewer::game("Test", move |mut feed, orders| {
        let member = |name: &str, role, hash_state, ping: Option<u64>| Member {
            name: name.to_owned(),
            role,
            is_you: ping.is_none(),
            round_trip: ping.map(Duration::from_millis),
            hash_state,
        };
        let members = vec![
            member("Ada", Role::Owner, HashState::Agreed, None),
            member("Brunel", Role::Builder, HashState::CatchingUp, Some(42)),
        ];
        let invite = Some("192.0.2.1:4650/secret".to_owned());
        feed.status(&Status { members, invite, ..game_loop::FrameClock::new(PAUSED).status() });
        feed.desync(Tick(360_000));
        let at = basemap::Mercator::from_degrees(48.0, 2.0);
        feed.gesture("Brunel", &editor_predictor::Gesture { at, curves: Vec::new() }.encode());
        feed.chat("Brunel", "三宮で会おう");
        feed.stepped(&morning(), &sim_deterministic::Events::default()).unwrap();
        orders
            .iter()
            .take_while(|order| *order != Order::Leave)
            .for_each(|order| drop(heard.send(order)));
        Ok(())
    });
    (session, orders)
}

#[test]
fn players_show_their_ping_and_state_and_can_be_talked_to_and_kicked() {
    let (session, orders) = game();
    let mut player = Player::new(session, Look::default());
    player.press(Key::Enter);
    for words in
        ["Owner", "Builder, catching up", "42 ms", "differed at Mon 01:00:00", "三宮で会おう"]
    {
        player.find(words);
    }
    player.write("at 5, then");
    player.press(Key::Num5);
    player.press(Key::Enter);
    assert_eq!(orders.recv_timeout(PATIENCE), Ok(Order::Chat("at 5, then".to_owned())));
    player.click("•••");
    player.click("Kick");
    assert_eq!(orders.recv_timeout(PATIENCE), Ok(Order::Kick("Brunel".to_owned())));
    player.click("Revoke it");
    assert_eq!(orders.recv_timeout(PATIENCE), Ok(Order::RevokeInvites));
}

#[test]
fn the_start_screen_says_why_something_did_not_start_and_the_world_in_hand_stays() {
    let mut player = Player::new(alone(morning()), Look::default());
    player.press(Key::Escape);
    player.click("Join");
    for (field, text) in [("ADDR:PORT", " somewhere "), ("player", "Ada")] {
        player.click(field);
        player.write(text);
    }
    player.press(Key::Enter);
    player.find("Ada cannot join somewhere");
    player.click("Host");
    player.click("Host the open world");
    player.find("cannot host 28800.00 s on [::]:4650");
    player.click("Back");
    assert_eq!(player.app.title(), "Test - paused at Mon 08:00:00 - Interlock");
}

#[test]
fn a_game_on_the_local_network_is_chosen_with_a_click_and_one_by_invite_asks_for_it() {
    let mut player = Player::new(alone(World::default()), Look::default());
    player.press(Key::Escape);
    player.click("Join");
    player.click("Hosted by Brunel");
    player.find("Ask a player for the invite");
    player.click("2 in it, open to all");
    player.press(Key::Enter);
    player.find("cannot join 10.0.0.3:9");
}

#[test]
fn a_style_reloads_and_a_mistake_in_it_is_shown_while_the_last_good_one_stays() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("style.txt");
    let write = |colour: &str| {
        std::fs::write(&path, format!("[StyleBackground]\ncolor = {colour}\n")).unwrap()
    };
    write("red");
    let mut player =
        Player::new(alone(World::default()), Look { style: Some(path.clone()), ..Look::default() });
    write("bleu");
    player.find("line 2");
    assert_eq!(player.app.scene_builder.ground.plain_colour(), egui::Color32::RED);
    write("#0000ff");
    player.until("blue", |it| {
        (it.app.scene_builder.ground.plain_colour() == egui::Color32::BLUE).then_some(())
    });
    assert_eq!(player.place_of("line 2"), None);
}

#[test]
fn no_clicks_keys_or_sizes_upset_it() {
    let keys = [
        Key::F1,
        Key::F2,
        Key::F3,
        Key::F4,
        Key::F5,
        Key::F,
        Key::Home,
        Key::Plus,
        Key::Minus,
        Key::Space,
        Key::Num4,
        Key::Escape,
    ];
    let folder = tempfile::tempdir().unwrap();
    let sessions = [
        alone(morning()),
        alone(World::default()),
        recording(&folder.path().join("hour.ilr")),
        game().0,
    ];
    for (seed, session) in (0..).zip(sessions) {
        let (mut player, mut random) =
            (Player::new(session, Look::default()), fastrand::Rng::with_seed(seed));
        for _ in 0..300 {
            let mut point = || pos2(random.f32() * player.size.x, random.f32() * player.size.y);
            let (from, to) = (point(), point());
            let label = random.choice(&player.texts).map_or(from, |(_, rect)| rect.center());
            match random.u8(..20) {
                0 => player.size = vec2(random.u32(1..1600) as f32, random.u32(1..1000) as f32),
                1..3 => player.frame(vec![
                    Event::PointerMoved(from),
                    Event::Zoom(random.f32().mul_add(24.0, -12.0).exp2()),
                ]),
                3..5 => [(from, true), (to, false)]
                    .into_iter()
                    .for_each(|(pos, is_down)| player.button(pos, is_down)),
                5..8 => [true, false].into_iter().for_each(|is_down| player.button(from, is_down)),
                8..14 => {
                    [true, false].into_iter().for_each(|is_down| player.button(label, is_down))
                }
                _ => player.press(random.choice(keys).unwrap()),
            }
            let view = player.app.camera.view;
            assert!(
                (0.0..=21.0).contains(&view.zoom) && (0.0..=1.0).contains(&view.center.x),
                "{view:?}"
            );
        }
    }
}

#[test]
fn an_import_opens_with_its_two_lists_and_a_row_leads_to_its_place() {
    use authoring::track::{Dropped, Inference};
    let viewer = Viewer::alone("Test", move |mut feed, orders| {
        let inference =
            |what, lat| Inference { what, why: "trains meet".into(), lat, lon: 9.0, metres: 0.0 };
        let dropped = Dropped {
            fault: None,
            what: "run of trip 7".into(),
            why: "the track ends at 48.00000,2.00000".into(),
        };
        feed.imported(
            vec![inference("passing loop", 45.0), inference("signal", 46.0)],
            vec![dropped],
        );
        let played =
            game_loop::play_alone(&mut Stepper::new(World::default()), PAUSED, &orders, &mut feed);
        played.map_err(|error| error.to_string())
    });
    let mut player = Player::new(viewer, Look::default());
    player.find("Imported");
    if player.place_of("Inferred 2").is_none() {
        player.press(Key::F7);
    }
    player.click("passing loop");
    player.find("passing loop: trains meet");
    player.click("Left out 1");
    player.click("run of trip 7");
    let place = basemap::Mercator::from_degrees(48.0, 2.0);
    player.until("the camera to go there", |it| {
        ((it.app.camera.view.center.x - place.x).abs() < 1e-4).then_some(())
    });
}

#[test]
fn a_player_who_is_cut_off_can_go_on_alone_and_is_later_shown_the_edits_that_no_longer_fit() {
    let session = Viewer::game("Test", |mut feed, orders| {
        let status = game_loop::FrameClock::new(PAUSED).status();
        let wait =
            game_loop::Reconnecting { missing: vec!["Ada".to_owned()], alone_in_s: Some(27) };
        feed.status(&Status { reconnecting: Some(wait), ..status.clone() });
        feed.stepped(&World::default(), &sim_deterministic::Events::default()).unwrap();
        for _ in
            orders.iter().take_while(|it| *it != Order::Leave).filter(|it| *it == Order::GoOnAlone)
        {
            let (what, why) = ("removed line Hill".to_owned(), "it is in use".to_owned());
            feed.status(&status);
            feed.edit_dropped(&game_loop::DroppedEdit { what, why });
        }
        Ok(())
    });
    let mut player = Player::new(session, Look::default());
    player.find("until Ada can be reached");
    player.find("In 27 s");
    player.click("Go on alone");
    player.find("Removed line Hill, but it is in use");
    player.click("Dismiss");
    player.until("the list to go", |it| it.place_of("no longer fit").is_none().then_some(()));
}
