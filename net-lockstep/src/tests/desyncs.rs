use super::*;
use crate::simulator::player;

/// Gives one peer a fault, and returns whom `witness` then hears to be outvoted.
fn outvoted_after_fault(table: &mut Table, faulty: usize, witness: usize) -> Vec<usize> {
    table.run(seconds(1.0));
    table.actors[faulty].state.fault = 1;
    let frame = table.actors[faulty].state.frames;
    table.run(seconds(3.0));
    let everybody: Vec<usize> = (0..table.actors.len()).collect();
    finish(table, &everybody);
    let mut desyncs = table.actors[witness].heard.iter().filter_map(|event| match event {
        Event::Desync(desync) => Some(desync),
        _ => None,
    });
    let (Some(desync), None) = (desyncs.next(), desyncs.next()) else { panic!("not one desync") };
    assert_eq!(desync.frame, frame);
    let is_outvoted = |&peer: &usize| desync.outvoted.contains(&table.actors[peer].id().unwrap());
    everybody.into_iter().filter(is_outvoted).collect()
}

#[test]
fn the_majority_stands_even_against_the_host() {
    for faulty in 0..3 {
        let mut table = Table::playing(faulty as u64, STORM, 3);
        assert_eq!(outvoted_after_fault(&mut table, faulty, 1), [faulty]);
        assert_eq!(table.actors[0].state.fault, 0);
        assert!(table.actors[faulty].is_seated());
    }
}

#[test]
fn on_a_tie_the_coordinator_stands() {
    let mut table = Table::playing(3, STORM, 2);
    assert_eq!(outvoted_after_fault(&mut table, 0, 1), [1]);
    assert_eq!(table.actors[1].state.fault, 1);
}

#[test]
fn if_the_winner_dies_at_once_the_outvoted_keeps_its_edits_over_a_follower_that_lacks_them() {
    let mut table = Table::playing(6, Weather { delay_ms: 50..51, ..CALM }, 2);
    table.join(player("watcher"), 0, true);
    table.run(seconds(3.0));
    table.actors[0].state.fault = 1;
    let deadline = table.now + seconds(10.0);
    while table.actors[0].roster.members[1].is_seated {
        assert!(table.now < deadline, "nobody was outvoted");
        table.actors[1].submit(10).unwrap();
        table.run(table.step);
    }
    table.actors[0].ending = Some(Ok(()));
    table.run(seconds(8.0));
    finish(&mut table, &[1, 2]);
    assert_eq!(table.actors[2].state.applied[&1], table.actors[1].submitted);
}

#[test]
fn a_spectator_mends_its_own_desync_and_troubles_nobody() {
    let mut table = Table::playing(4, STORM, 1);
    table.join(player("watcher"), 0, true);
    table.run(seconds(2.0));
    assert_eq!(outvoted_after_fault(&mut table, 1, 1), [1]);
    assert!(!table.actors[0].heard.iter().any(|event| matches!(event, Event::Desync(_))));
}

#[test]
fn a_fault_in_the_very_last_frame_is_still_caught_and_mended() {
    let mut table = Table::playing(5, STORM, 3);
    table.actors.iter_mut().for_each(|actor| actor.until = 200);
    table.actors[2].frame_cost = table.step;
    assert!(table.run_until(seconds(20.0), |table| table.actors[2].state.frames == 199));
    table.actors[2].state.fault = 1;
    assert!(table.run_until(seconds(10.0), |table| !table.actors[2].is_running()));
    assert_eq!(table.actors[2].state, table.actors[0].state);
}
