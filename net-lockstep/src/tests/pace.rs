use super::*;
use crate::simulator::player;
use crate::{MAX_COMMAND_BYTES, NetError};

const FAR: Weather = Weather { loss_percent: 5, delay_ms: 70..81, ..CALM };

/// The slowest peer's frames a second, and the most bytes a second from one peer to another.
fn rates(table: &mut Table, length: f64) -> (f64, f64) {
    let before: Vec<u64> = table.actors.iter().map(|actor| actor.state.frames).collect();
    table.network.traffic.clear();
    table.run(seconds(length));
    let frames = table.actors.iter().zip(before).map(|(actor, before)| actor.state.frames - before);
    let bytes = table.network.traffic.values().max().unwrap();
    (frames.min().unwrap() as f64 / length, *bytes as f64 / length)
}

#[test]
fn eight_far_peers_hold_fifty_frames_a_second_on_little_traffic() {
    for world_bytes in [1000, 2 << 20] {
        let mut table = Table::new(1, FAR);
        table.host(player("p0"), 8);
        table.actors[0].world_bytes = world_bytes;
        (1..8).for_each(|it| _ = table.join(player(&format!("p{it}")), 0, false));
        assert!(table.run_until(seconds(60.0), |table| table.actors[0].state.frames > 200));
        let (frames, bytes) = rates(&mut table, 20.0);
        println!("world of {world_bytes} B: {frames} frames/s, at most {bytes} B/s to one peer");
        assert!(frames >= 49.9 && bytes < 20_000.0);
    }
}

#[test]
fn eight_peers_hold_fifty_frames_a_second_with_only_one_open_port() {
    let mut table = Table::new(2, Weather { loss_percent: 2, delay_ms: 35..41, ..CALM });
    (1..8).for_each(|one| table.network.part(&[one], &(1..8).collect::<Vec<_>>()));
    table.host(player("p0"), 8);
    (1..8).for_each(|it| _ = table.join(player(&format!("p{it}")), 0, false));
    assert!(table.run_until(seconds(60.0), |table| table.actors[0].state.frames > 200));
    let (frames, bytes) = rates(&mut table, 10.0);
    println!("all relayed: {frames} frames/s, at most {bytes} B/s to one peer");
    assert!(frames >= 49.9 && bytes < 20_000.0);
}

#[test]
fn the_input_delay_follows_the_round_trip_up_and_down() {
    let mut table = Table::playing(3, CALM, 2);
    let delays = [1..2, 150..160, 1..2].map(|delay_ms| {
        table.network.weather.delay_ms = delay_ms;
        table.run(seconds(10.0));
        assert!(rates(&mut table, 5.0).0 >= 49.5);
        table.actors[1].roster.delay
    });
    assert!(delays[0] <= 6 && delays[1] >= 12 && delays[2] <= 7, "{delays:?}");
}

#[test]
fn a_five_megabyte_paste_over_a_home_uplink_stalls_nobody() {
    let weather =
        Weather { loss_percent: 1, delay_ms: 15..20, uplink_bytes: Some(1_000_000), ..CALM };
    let mut table = Table::playing(4, weather, 3);
    table.run(seconds(3.0));
    table.actors.iter_mut().for_each(|actor| actor.longest_pause = Duration::ZERO);
    table.actors[1].submit(5_000_000).unwrap();
    table.actors[2].submit(10).unwrap();
    table.run(seconds(1.0));
    assert_eq!(table.actors[0].state.applied, [(2, 1)].into());
    assert!(rates(&mut table, 15.0).0 >= 49.5);
    assert_eq!(table.actors[0].state.applied[&1], 1);
    assert!(table.actors.iter().all(|actor| actor.longest_pause < seconds(0.2)));
    finish(&mut table, &[0, 1, 2]);
}

#[test]
fn a_flood_of_commands_is_let_through_at_the_rate_limit_and_holds_up_nobody_else() {
    let mut table = Table::playing(5, CALM, 3);
    (0..3000).for_each(|_| table.actors[1].submit(10).unwrap());
    table.actors[2].submit(10).unwrap();
    assert!(rates(&mut table, 2.0).0 >= 49.0);
    let applied = &table.actors[0].state.applied;
    assert!((1200..=1400).contains(&applied[&1]) && applied[&2] == 1, "{applied:?}");
    table.run(seconds(9.0));
    assert_eq!(table.actors[0].state.applied[&1], 3000);
}

#[test]
fn what_is_past_the_limits_is_refused_at_once() {
    let mut table = Table::playing(6, CALM, 2);
    let actor = &mut table.actors[1];
    assert!(matches!(actor.submit(MAX_COMMAND_BYTES + 1), Err(NetError::TooLarge { .. })));
    (0..3).for_each(|_| actor.submit(MAX_COMMAND_BYTES).unwrap());
    assert_eq!(actor.submit(MAX_COMMAND_BYTES), Err(NetError::Backlog));
}

#[test]
fn a_slow_player_slows_the_game_and_is_named() {
    let mut table = Table::playing(7, CALM, 3);
    table.actors[2].frame_cost = seconds(0.1);
    table.run(seconds(2.0));
    let before = table.actors[0].state.frames;
    let mut named = 0;
    for _ in 0..50 {
        table.run(seconds(0.04));
        let awaited = table.actors[0].endpoint.standing().awaited;
        assert!(awaited.is_none() || awaited == table.actors[2].id());
        named += u32::from(awaited.is_some());
    }
    assert!(named > 25 && table.actors[0].state.frames - before <= 21);
}

#[test]
fn a_slow_spectator_slows_nothing() {
    let mut table = Table::playing(8, CALM, 2);
    table.join(player("watcher"), 0, true);
    table.actors[2].frame_cost = seconds(0.5);
    table.run(seconds(1.0));
    let before = table.actors[0].state.frames;
    table.run(seconds(10.0));
    assert!(table.actors[0].state.frames - before >= 499);
    assert!(table.actors[2].state.frames < before + 30);
}

#[test]
fn a_player_that_hangs_loses_its_seat_and_takes_it_again_on_waking() {
    let mut table = Table::playing(9, CALM, 3);
    table.step = seconds(0.02);
    table.actors[2].frame_cost = seconds(40.0);
    table.run(seconds(1.0));
    table.actors[2].frame_cost = Duration::ZERO;
    table.run(seconds(36.0));
    assert!(table.actors[0].state.frames > table.actors[2].state.frames + 200);
    table.run(seconds(8.0));
    assert!(table.actors[2].is_seated());
    finish(&mut table, &[0, 1, 2]);
}

#[test]
fn of_many_glimpses_few_are_sent_and_the_last_arrives_even_through_a_relay() {
    let mut table = Table::playing(10, CALM, 3);
    table.network.part(&[1], &[2]);
    table.run(seconds(2.0));
    for number in 0..250 {
        table.actors[1].endpoint.game.show(vec![number; 1000]).unwrap();
        table.run(table.step);
    }
    table.run(seconds(0.2));
    let seen = table.actors[2].heard.iter().filter_map(|event| match event {
        Event::Glimpse { bytes, .. } => Some(bytes[0]),
        _ => None,
    });
    let seen: Vec<u8> = seen.collect();
    assert!(
        (15..=24).contains(&seen.len()) && seen.is_sorted() && seen.ends_with(&[249]),
        "{seen:?}"
    );
    assert!(table.actors[1].endpoint.game.show(vec![0; 1001]).is_err());
}
