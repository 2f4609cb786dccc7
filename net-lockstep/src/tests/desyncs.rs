//! Who wins the vote after a desync, and how the others recover.

use super::*;
use crate::simulator::{address, player};

/// Gives one peer a fault, and returns whom `witness` then hears to be outvoted.
fn outvoted_after_fault(sim: &mut Simulation, faulty: usize, witness: usize) -> Vec<usize> {
    sim.run(seconds(1.0));
    sim.nodes[faulty].state.fault = 1;
    let frame = sim.nodes[faulty].state.frames;
    sim.run(seconds(3.0));
    let everybody: Vec<usize> = (0..sim.nodes.len()).collect();
    finish(sim, &everybody);
    let mut desyncs = sim.nodes[witness].events.iter().filter_map(|event| match event {
        Event::Desync(desync) => Some(desync),
        _ => None,
    });
    let (Some(desync), None) = (desyncs.next(), desyncs.next()) else { panic!("not one desync") };
    assert_eq!(desync.frame, frame);
    let is_outvoted = |&peer: &usize| desync.outvoted.contains(&sim.nodes[peer].id().unwrap());
    everybody.into_iter().filter(is_outvoted).collect()
}

#[test]
fn the_majority_wins_even_against_the_host() {
    for faulty in 0..3 {
        let mut sim = Simulation::playing(faulty as u64, LOSSY, 3);
        assert_eq!(outvoted_after_fault(&mut sim, faulty, 1), [faulty]);
        assert_eq!(sim.nodes[0].state.fault, 0);
        assert!(sim.nodes[faulty].is_seated());
    }
}

#[test]
fn on_a_tie_the_coordinator_wins() {
    let mut sim = Simulation::playing(3, LOSSY, 2);
    assert_eq!(outvoted_after_fault(&mut sim, 0, 1), [1]);
    assert_eq!(sim.nodes[1].state.fault, 1);
}

/// Of two players and a spectator, the host outvotes the guest and dies. The spectator lacks the
/// guest's commands.
fn game_whose_winner_has_died() -> Simulation {
    let mut sim = Simulation::playing(6, Conditions { delay_ms: 50..51, ..IDEAL }, 2);
    sim.join(player("watcher"), 0, true);
    sim.run(seconds(3.0));
    sim.network.partition(&[0, 1], &[2]);
    (0..5).for_each(|_| sim.nodes[1].submit(10).unwrap());
    sim.run(seconds(0.6));
    sim.nodes[0].state.fault = 1;
    assert!(sim.run_until(seconds(1.0), |sim| !sim.nodes[1].is_seated()), "nobody was outvoted");
    sim.nodes[1].submit(10).unwrap();
    sim.nodes[0].ending = Some(Ok(()));
    sim.network.cuts.clear();
    assert!(sim.nodes[2].state.applied.is_empty() && sim.nodes[1].state.applied[&1] == 5);
    sim
}

#[test]
fn if_the_winner_dies_at_once_the_outvoted_keeps_its_edits_over_a_follower_that_lacks_them() {
    let mut sim = game_whose_winner_has_died();
    sim.run(seconds(8.0));
    finish(&mut sim, &[1, 2]);
    assert_eq!(sim.nodes[2].state.applied[&1], sim.nodes[1].submitted);
}

#[test]
fn commands_that_a_snapshot_takes_back_are_run_again_once_and_in_order() {
    let mut sim = game_whose_winner_has_died();
    // Only the spectator learns of the crash, so it takes over while the guest still waits.
    sim.run(seconds(2.0));
    sim.nodes[2].endpoint.handle_closed_port(address(0));
    assert!(sim.run_until(seconds(10.0), |sim| sim.nodes[1].state.applied.is_empty()));
    seat(&mut sim, 1);
    finish(&mut sim, &[1, 2]);
    assert!(!sim.nodes[1].events.contains(&Event::Rejoined));
    assert_eq!(sim.nodes[2].state.applied[&1], sim.nodes[1].submitted);
}

#[test]
fn a_donor_that_has_missed_the_commit_does_not_take_the_outvoted_back_to_an_old_snapshot() {
    let mut sim = Simulation::playing(7, Conditions { delay_ms: 50..51, ..IDEAL }, 3);
    // Peer 1 is everybody's nearest donor, and keeps the snapshot that it makes for the spectator.
    sim.network.partition(&[0, 3], &[2]);
    sim.network.partition(&[0], &[3]);
    sim.run(seconds(5.0));
    let watcher = sim.join(player("watcher"), 1, true);
    assert!(sim.run_until(seconds(5.0), |sim| sim.nodes[watcher].state.frames > 0));
    sim.nodes[0].state.fault = 1;
    assert!(sim.run_until(seconds(2.0), |sim| !sim.nodes[0].is_seated()));
    // The commit is lost, and only the request for a snapshot gets out before a suspension.
    sim.network.lose_all_from(0);
    sim.run(seconds(0.03));
    sim.nodes[0].wakes = sim.now + seconds(2.5);
    let had = sim.nodes[0].state.frames;
    assert!(!sim.run_until(seconds(6.0), |sim| sim.nodes[0].state.frames < had));
    assert!(sim.nodes[0].is_seated());
    finish(&mut sim, &[0, 1, 2, watcher]);
}

#[test]
fn a_spectator_mends_its_own_desync_and_troubles_nobody() {
    let mut sim = Simulation::playing(4, LOSSY, 1);
    sim.join(player("watcher"), 0, true);
    sim.run(seconds(2.0));
    assert_eq!(outvoted_after_fault(&mut sim, 1, 1), [1]);
    assert!(!sim.nodes[0].events.iter().any(|event| matches!(event, Event::Desync(_))));
}

#[test]
fn a_fault_in_the_very_last_frame_is_still_caught_and_mended() {
    let mut sim = Simulation::playing(5, LOSSY, 3);
    sim.nodes.iter_mut().for_each(|node| node.until = 200);
    sim.nodes[2].frame_cost = sim.step;
    assert!(sim.run_until(seconds(20.0), |sim| sim.nodes[2].state.frames == 199));
    sim.nodes[2].state.fault = 1;
    assert!(sim.run_until(seconds(10.0), |sim| !sim.nodes[2].is_running()));
    assert_eq!(sim.nodes[2].state, sim.nodes[0].state);
}
