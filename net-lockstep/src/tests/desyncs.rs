//! Who wins the vote after a desync, and how the others recover.

use super::*;
use crate::simulator::player;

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

#[test]
fn if_the_winner_dies_at_once_the_outvoted_keeps_its_edits_over_a_follower_that_lacks_them() {
    let mut sim = Simulation::playing(6, Conditions { delay_ms: 50..51, ..IDEAL }, 2);
    sim.join(player("watcher"), 0, true);
    sim.run(seconds(3.0));
    sim.nodes[0].state.fault = 1;
    let deadline = sim.now + seconds(10.0);
    while sim.nodes[0].roster.members[1].is_seated {
        assert!(sim.now < deadline, "nobody was outvoted");
        sim.nodes[1].submit(10).unwrap();
        sim.run(sim.step);
    }
    sim.nodes[0].ending = Some(Ok(()));
    sim.run(seconds(8.0));
    finish(&mut sim, &[1, 2]);
    assert_eq!(sim.nodes[2].state.applied[&1], sim.nodes[1].submitted);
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
