//! Outages, suspensions and partitions, and how the game becomes one again.

use super::*;
use crate::simulator::player;
use crate::{Moderation, NetError, Refusal};

/// Those who have given up their side for another.
fn yielded(sim: &Simulation) -> Vec<usize> {
    (0..sim.nodes.len()).filter(|&it| sim.nodes[it].events.contains(&Event::Rejoined)).collect()
}

fn waiting(sim: &Simulation) -> Vec<usize> {
    let is_waiting = |node: &Node| node.endpoint.status().reconnecting.is_some();
    (0..sim.nodes.len()).filter(|&it| is_waiting(&sim.nodes[it])).collect()
}

/// Mends the network, and checks that all end in one game that has every command.
fn heal(sim: &mut Simulation) {
    let submitted: Vec<u32> = sim.nodes.iter().map(|node| node.submitted).collect();
    sim.network.cuts.clear();
    sim.run(seconds(8.0));
    finish(sim, &(0..sim.nodes.len()).collect::<Vec<_>>());
    let applied = |place| sim.nodes[0].state.applied.get(&place).copied().unwrap_or(0);
    assert_eq!((0..submitted.len()).map(applied).collect::<Vec<_>>(), submitted);
}

#[test]
fn in_a_total_outage_everybody_waits_and_then_goes_on_in_the_same_game() {
    for length in [3.3, 15.0, 30.0] {
        let mut sim = Simulation::playing(1, LOSSY, 3);
        sim.network.partition(&[0, 1, 2], &[0, 1, 2]);
        keep_building(&mut sim, length);
        assert_eq!(waiting(&sim), [0, 1, 2]);
        heal(&mut sim);
        assert!(yielded(&sim).is_empty() && departures(&sim.nodes[0]).is_empty());
        assert!(sim.nodes.iter().all(|node| node.events.contains(&Event::Reconnected)));
    }
}

#[test]
fn after_thirty_seconds_each_goes_on_alone_and_later_all_yield_to_the_host() {
    let mut sim = Simulation::playing(2, LOSSY, 3);
    sim.network.partition(&[0, 1, 2], &[0, 1, 2]);
    keep_building(&mut sim, 34.0);
    assert!(sim.nodes.iter().all(|node| names(node).len() == 1));
    keep_building(&mut sim, 26.0);
    sim.network.conditions.loss_percent = 0;
    heal(&mut sim);
    assert_eq!(yielded(&sim), [1, 2]);
}

#[test]
fn the_larger_side_goes_on_after_three_seconds_even_without_the_host() {
    let mut sim = Simulation::playing(3, LOSSY, 3);
    sim.network.partition(&[0], &[1, 2]);
    keep_building(&mut sim, 10.0);
    assert_eq!(waiting(&sim), [0]);
    assert!(sim.nodes[1].longest_pause < seconds(3.5) && names(&sim.nodes[1]).len() == 2);
    heal(&mut sim);
    assert_eq!(yielded(&sim), [0]);
}

#[test]
fn of_two_equal_sides_that_both_build_the_hosts_stays() {
    let mut sim = Simulation::playing(4, LOSSY, 4);
    sim.network.partition(&[0, 1], &[2, 3]);
    keep_building(&mut sim, 5.0);
    assert_eq!(waiting(&sim), [2, 3]);
    sim.nodes[3].endpoint.game.go_on_alone().unwrap();
    keep_building(&mut sim, 5.0);
    assert!(waiting(&sim).is_empty() && names(&sim.nodes[2]).len() == 2);
    assert!(sim.nodes[0].state.applied.get(&2) < sim.nodes[2].state.applied.get(&2));
    heal(&mut sim);
    assert_eq!(yielded(&sim), [2, 3]);
}

#[test]
fn a_host_that_was_suspended_waits_in_a_tie_and_is_the_one_to_yield() {
    let mut sim = Simulation::playing(5, LOSSY, 2);
    sim.network.partition(&[0], &[1]);
    sim.nodes[0].wakes = sim.now + seconds(20.0);
    keep_building(&mut sim, 25.0);
    assert!(sim.nodes[0].events.iter().any(|event| matches!(event, Event::Suspended(_))));
    assert_eq!(waiting(&sim), [0, 1]);
    sim.nodes.iter_mut().for_each(|node| node.endpoint.game.go_on_alone().unwrap());
    keep_building(&mut sim, 2.0);
    heal(&mut sim);
    assert_eq!(yielded(&sim), [0]);
}

#[test]
fn a_spectator_who_is_cut_off_starts_no_game_however_long_it_lasts() {
    for length in [5.0, 60.0] {
        let mut sim = Simulation::playing(6, LOSSY, 1);
        sim.join(player("watcher"), 0, true);
        sim.run(seconds(2.0));
        sim.network.partition(&[0], &[1]);
        sim.run(seconds(length));
        assert!(waiting(&sim) == [1] && !sim.nodes[1].is_seated());
        assert!(sim.nodes[1].endpoint.game.go_on_alone().is_err());
        heal(&mut sim);
    }
}

#[test]
fn a_spectator_gives_up_after_ten_minutes() {
    let mut sim = Simulation::playing(7, IDEAL, 1);
    sim.join(player("watcher"), 0, true);
    sim.run(seconds(2.0));
    (sim.nodes[0].ending, sim.step) = (Some(Ok(())), seconds(0.1));
    sim.run(seconds(605.0));
    assert_eq!(sim.nodes[1].ending, Some(Err(NetError::CutOff)));
}

#[test]
fn a_player_who_moves_carries_on_and_one_who_moves_while_apart_is_found() {
    let mut sim = Simulation::playing(8, LOSSY, 3);
    sim.network.ports.insert(0, 4001);
    keep_building(&mut sim, 5.0);
    assert_eq!(departures(&sim.nodes[1]), []);
    sim.network.partition(&[0, 1], &[2]);
    keep_building(&mut sim, 5.0);
    for moved in [0, 1] {
        sim.network.ports.insert(moved, 4002);
        keep_building(&mut sim, 2.5);
    }
    heal(&mut sim);
    assert_eq!(yielded(&sim), [2]);
}

#[test]
fn of_two_players_the_guest_waits_for_a_crashed_host_only_if_its_port_is_not_known_to_be_closed() {
    for is_known in [true, false] {
        let mut sim = Simulation::playing(9, LOSSY, 2);
        (sim.nodes[0].ending, sim.reports_closed_ports) = (Some(Ok(())), is_known);
        sim.run(seconds(3.3));
        assert_eq!(names(&sim.nodes[1]).len(), if is_known { 1 } else { 2 });
    }
}

#[test]
fn a_ticket_takes_a_crashed_player_back_in_at_once_and_fails_when_the_game_is_over() {
    let mut sim = Simulation::playing(10, LOSSY, 2);
    sim.nodes[0].ending = Some(Ok(()));
    sim.run(seconds(1.0));
    let back = sim.rejoin(player("p0"), 0);
    assert!(sim.run_until(seconds(6.0), |sim| sim.nodes[back].is_seated()));
    assert_eq!(sim.nodes[back].id(), sim.nodes[0].id());
    finish(&mut sim, &[1, back]);
    let late = sim.rejoin(player("p0"), 0);
    sim.run(seconds(7.0));
    assert_eq!(sim.nodes[late].ending, Some(Err(NetError::GameGone)));
}

#[test]
fn one_who_is_kicked_or_whose_invite_is_revoked_while_away_stays_out_and_is_told() {
    for is_kicked in [true, false] {
        let mut sim = Simulation::playing(11, LOSSY, 3);
        sim.network.partition(&[0, 1], &[2]);
        let (id, owner) = (sim.nodes[2].id().unwrap(), &mut sim.nodes[0].endpoint);
        match is_kicked {
            true => owner.game.moderate(id, Moderation::Kick).unwrap(),
            false => owner.revoke_invites().unwrap(),
        }
        sim.run(seconds(8.0));
        sim.network.cuts.clear();
        sim.run(seconds(10.0));
        assert_eq!(names(&sim.nodes[0]), ["p0", "p1"]);
        assert!(sim.nodes[2].events.iter().any(|event| matches!(event, Event::NotRejoined(_))));
    }
}

#[test]
fn one_whose_place_is_taken_while_away_is_told_and_comes_back_with_its_edits_as_soon_as_one_is_free()
 {
    let mut sim = Simulation::playing(12, IDEAL, 8);
    sim.step = seconds(0.02);
    sim.network.partition(&[0, 1, 2, 3, 4, 5, 6], &[7]);
    sim.run(seconds(4.0));
    sim.nodes[7].endpoint.game.go_on_alone().unwrap();
    let newcomer = sim.join(player("p8"), 0, false);
    seat(&mut sim, newcomer);
    sim.network.cuts.clear();
    keep_building(&mut sim, 5.0);
    assert!(sim.nodes[7].events.contains(&Event::NotRejoined(Refusal::Full.to_string())));
    assert_eq!(names(&sim.nodes[7]), ["p7"]);
    sim.nodes[newcomer].endpoint.game.leave();
    assert!(sim.run_until(seconds(3.0), |sim| yielded(sim) == [7]));
    seat(&mut sim, 7);
    finish(&mut sim, &[0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(sim.nodes[0].state.applied[&7], 100);
}
