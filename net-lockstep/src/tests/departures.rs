//! Crashes and departures.

use super::*;
use crate::Role;
use crate::simulator::player;

#[test]
fn when_the_host_crashes_the_others_play_on_within_five_seconds_and_one_is_the_owner() {
    for seed in 0..10 {
        let mut sim = Simulation::playing(seed, LOSSY, 3);
        keep_building(&mut sim, 1.0);
        sim.nodes[0].ending = Some(Ok(()));
        keep_building(&mut sim, 5.0);
        finish(&mut sim, &[1, 2]);
        let survivor = &sim.nodes[1];
        assert!(survivor.longest_pause < seconds(5.0));
        assert_eq!(departures(survivor), [("p0", Departure::Silent)]);
        assert_eq!(survivor.roster.members[0].role, Role::Owner);
        assert_eq!(survivor.state.applied[&2], sim.nodes[2].submitted);
    }
}

#[test]
fn a_second_crash_at_any_moment_of_the_change_loses_nothing() {
    for moment in 0..16 {
        let mut sim = Simulation::playing(moment, LOSSY, 4);
        keep_building(&mut sim, 0.5);
        let successor = sim.nodes[0].roster.members[1].id;
        let successor = sim.nodes.iter().position(|node| node.id() == Some(successor)).unwrap();
        sim.nodes[0].ending = Some(Ok(()));
        sim.run(seconds(2.98 + 0.008 * moment as f64));
        sim.nodes[successor].ending = Some(Ok(()));
        keep_building(&mut sim, 5.0);
        finish(&mut sim, &(1..4).filter(|&it| it != successor).collect::<Vec<_>>());
    }
}

#[test]
fn a_host_who_leaves_hardly_pauses_the_game() {
    let mut sim = Simulation::playing(1, Conditions { delay_ms: 10..15, ..IDEAL }, 3);
    keep_building(&mut sim, 1.0);
    sim.nodes[0].endpoint.game.leave();
    sim.run(seconds(1.0));
    assert_eq!(sim.nodes[0].ending, Some(Ok(())));
    finish(&mut sim, &[1, 2]);
    assert_eq!(departures(&sim.nodes[1]), [("p0", Departure::Left)]);
    assert!(sim.nodes[1].longest_pause < seconds(0.3));
}

#[test]
fn a_short_outage_only_pauses_the_game() {
    let mut sim = Simulation::playing(3, LOSSY, 3);
    sim.network.partition(&[0], &[1, 2]);
    keep_building(&mut sim, 2.0);
    sim.network.cuts.clear();
    finish(&mut sim, &[0, 1, 2]);
    assert_eq!(departures(&sim.nodes[0]), []);
}

#[test]
fn a_spectator_keeps_the_game_going_when_every_player_has_gone() {
    let mut sim = Simulation::playing(4, LOSSY, 1);
    sim.join(player("watcher"), 0, true);
    sim.run(seconds(2.0));
    (sim.nodes[0].ending, sim.reports_closed_ports) = (Some(Ok(())), true);
    sim.run(seconds(5.0));
    assert!(sim.nodes[1].is_seated());
    let back = sim.join(player("p0"), 1, false);
    seat(&mut sim, back);
    finish(&mut sim, &[1, back]);
}
