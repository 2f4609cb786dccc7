//! Frame rate, traffic and rate limits, in virtual time.

use super::*;
use crate::simulator::player;
use crate::{MAX_COMMAND_BYTES, NetError};

const DISTANT: Conditions = Conditions { loss_percent: 5, delay_ms: 70..81, ..IDEAL };

/// The slowest peer's frames a second, and the most bytes a second from one peer to another.
fn rates(sim: &mut Simulation, length: f64) -> (f64, f64) {
    let before: Vec<u64> = sim.nodes.iter().map(|node| node.state.frames).collect();
    sim.network.traffic.clear();
    sim.run(seconds(length));
    let frames = sim.nodes.iter().zip(before).map(|(node, before)| node.state.frames - before);
    let bytes = sim.network.traffic.values().max().unwrap();
    (frames.min().unwrap() as f64 / length, *bytes as f64 / length)
}

#[test]
fn eight_far_peers_hold_fifty_frames_a_second_on_little_traffic() {
    for world_bytes in [1000, 2 << 20] {
        let mut sim = Simulation::new(1, DISTANT);
        sim.host(player("p0"), 8);
        sim.nodes[0].world_bytes = world_bytes;
        (1..8).for_each(|it| _ = sim.join(player(&format!("p{it}")), 0, false));
        assert!(sim.run_until(seconds(60.0), |sim| sim.nodes[0].state.frames > 200));
        let (frames, bytes) = rates(&mut sim, 20.0);
        println!("world of {world_bytes} B: {frames} frames/s, at most {bytes} B/s to one peer");
        assert!(frames >= 49.9 && bytes < 20_000.0);
    }
}

#[test]
fn eight_peers_hold_fifty_frames_a_second_with_only_one_open_port() {
    let mut sim = Simulation::new(2, Conditions { loss_percent: 2, delay_ms: 35..41, ..IDEAL });
    (1..8).for_each(|one| sim.network.partition(&[one], &(1..8).collect::<Vec<_>>()));
    sim.host(player("p0"), 8);
    (1..8).for_each(|it| _ = sim.join(player(&format!("p{it}")), 0, false));
    assert!(sim.run_until(seconds(60.0), |sim| sim.nodes[0].state.frames > 200));
    let (frames, bytes) = rates(&mut sim, 10.0);
    println!("all relayed: {frames} frames/s, at most {bytes} B/s to one peer");
    assert!(frames >= 49.9 && bytes < 20_000.0);
}

#[test]
fn the_input_delay_follows_the_round_trip_up_and_down() {
    let mut sim = Simulation::playing(3, IDEAL, 2);
    let delays = [1..2, 150..160, 1..2].map(|delay_ms| {
        sim.network.conditions.delay_ms = delay_ms;
        sim.run(seconds(10.0));
        assert!(rates(&mut sim, 5.0).0 >= 49.5);
        sim.nodes[1].roster.delay
    });
    assert!(delays[0] <= 6 && delays[1] >= 12 && delays[2] <= 7, "{delays:?}");
}

#[test]
fn a_five_megabyte_paste_over_a_home_uplink_stalls_nobody() {
    let conditions =
        Conditions { loss_percent: 1, delay_ms: 15..20, uplink_bytes: Some(1_000_000), ..IDEAL };
    let mut sim = Simulation::playing(4, conditions, 3);
    sim.run(seconds(3.0));
    sim.nodes.iter_mut().for_each(|node| node.longest_pause = Duration::ZERO);
    sim.nodes[1].submit(5_000_000).unwrap();
    sim.nodes[2].submit(10).unwrap();
    sim.run(seconds(1.0));
    assert_eq!(sim.nodes[0].state.applied, [(2, 1)].into());
    assert!(rates(&mut sim, 15.0).0 >= 49.5);
    assert_eq!(sim.nodes[0].state.applied[&1], 1);
    assert!(sim.nodes.iter().all(|node| node.longest_pause < seconds(0.2)));
    finish(&mut sim, &[0, 1, 2]);
}

#[test]
fn a_flood_of_commands_is_let_through_at_the_rate_limit_and_holds_up_nobody_else() {
    let mut sim = Simulation::playing(5, IDEAL, 3);
    (0..3000).for_each(|_| sim.nodes[1].submit(10).unwrap());
    sim.nodes[2].submit(10).unwrap();
    assert!(rates(&mut sim, 2.0).0 >= 49.0);
    let applied = &sim.nodes[0].state.applied;
    assert!((1200..=1400).contains(&applied[&1]) && applied[&2] == 1, "{applied:?}");
    sim.run(seconds(9.0));
    assert_eq!(sim.nodes[0].state.applied[&1], 3000);
}

#[test]
fn what_is_past_the_limits_is_refused_at_once() {
    let mut sim = Simulation::playing(6, IDEAL, 2);
    let node = &mut sim.nodes[1];
    assert!(matches!(node.submit(MAX_COMMAND_BYTES + 1), Err(NetError::TooLarge { .. })));
    (0..3).for_each(|_| node.submit(MAX_COMMAND_BYTES).unwrap());
    assert_eq!(node.submit(MAX_COMMAND_BYTES), Err(NetError::Backlog));
}

#[test]
fn a_slow_player_slows_the_game_and_is_named() {
    let mut sim = Simulation::playing(7, IDEAL, 3);
    sim.nodes[2].frame_cost = seconds(0.1);
    sim.run(seconds(2.0));
    let before = sim.nodes[0].state.frames;
    let mut named = 0;
    for _ in 0..50 {
        sim.run(seconds(0.04));
        let awaited = sim.nodes[0].endpoint.status().awaited;
        assert!(awaited.is_none() || awaited == sim.nodes[2].id());
        named += u32::from(awaited.is_some());
    }
    assert!(named > 25 && sim.nodes[0].state.frames - before <= 21);
}

#[test]
fn a_slow_spectator_slows_nothing() {
    let mut sim = Simulation::playing(8, IDEAL, 2);
    sim.join(player("watcher"), 0, true);
    sim.nodes[2].frame_cost = seconds(0.5);
    sim.run(seconds(1.0));
    let before = sim.nodes[0].state.frames;
    sim.run(seconds(10.0));
    assert!(sim.nodes[0].state.frames - before >= 499);
    assert!(sim.nodes[2].state.frames < before + 30);
}

#[test]
fn a_player_that_hangs_loses_its_seat_and_takes_it_again_on_waking() {
    let mut sim = Simulation::playing(9, IDEAL, 3);
    sim.step = seconds(0.02);
    sim.nodes[2].frame_cost = seconds(40.0);
    sim.run(seconds(1.0));
    sim.nodes[2].frame_cost = Duration::ZERO;
    sim.run(seconds(36.0));
    assert!(sim.nodes[0].state.frames > sim.nodes[2].state.frames + 200);
    sim.run(seconds(8.0));
    assert!(sim.nodes[2].is_seated());
    finish(&mut sim, &[0, 1, 2]);
}

#[test]
fn of_many_presence_updates_few_are_sent_and_the_last_arrives_even_through_a_relay() {
    let mut sim = Simulation::playing(10, IDEAL, 3);
    sim.network.partition(&[1], &[2]);
    sim.run(seconds(2.0));
    for number in 0..250 {
        sim.nodes[1].endpoint.game.set_presence(vec![number; 1000]).unwrap();
        sim.run(sim.step);
    }
    sim.run(seconds(0.2));
    let seen = sim.nodes[2].events.iter().filter_map(|event| match event {
        Event::Presence { bytes, .. } => Some(bytes[0]),
        _ => None,
    });
    let seen: Vec<u8> = seen.collect();
    assert!(
        (15..=24).contains(&seen.len()) && seen.is_sorted() && seen.ends_with(&[249]),
        "{seen:?}"
    );
    assert!(sim.nodes[1].endpoint.game.set_presence(vec![0; 1001]).is_err());
}
