//! Joining: invites, passwords, versions, full games, roles and bans.

use super::*;
use crate::simulator::{VERSIONS, address, player};
use crate::{HostOptions, Invite, MemberId, Moderation, NetError, Player, Refusal, Role, Versions};

fn with_password(name: &str, password: Option<&str>) -> Player {
    Player { password: password.map(str::to_owned), ..player(name) }
}

/// Why a joiner was refused, as it and as the host say it.
fn refusal(sim: &mut Simulation, joiner: usize) -> (NetError, String) {
    sim.run_until(seconds(15.0), |sim| !sim.nodes[joiner].is_running());
    let said = sim.nodes[0].events.iter().rev().find_map(|event| match event {
        Event::Refused { why, .. } => Some(why.clone()),
        _ => None,
    });
    (sim.nodes[joiner].ending.clone().unwrap().unwrap_err(), said.unwrap_or_default())
}

fn assert_refused(sim: &mut Simulation, joiner: usize, why: Refusal) {
    let host = address(0).to_string();
    assert_eq!(refusal(sim, joiner), (NetError::Refused { host, why }, why.to_string()));
}

/// An invite through a member, as it is after being passed on as text.
fn invite(sim: &Simulation, member: usize) -> Invite {
    let invite = sim.nodes[member].endpoint.invite(&address(member).to_string());
    invite.unwrap().to_string().parse().unwrap()
}

fn closed_game(seed: u64, host: Player) -> Simulation {
    let mut sim = Simulation::new(seed, LOSSY);
    sim.host_with(HostOptions { player: host, listen: address(0), players: 1, is_open: false });
    sim
}

fn assert_refused_by(sim: &mut Simulation, joiner: usize, member: usize, why: Refusal) {
    let host = address(member).to_string();
    assert_eq!(refusal(sim, joiner).0, NetError::Refused { host, why });
}

#[test]
fn without_the_invites_secret_nobody_gets_in_at_any_member_even_to_watch() {
    let mut sim = closed_game(13, player("ann"));
    let bob = sim.join_by(invite(&sim, 0), player("bob"), false);
    seat(&mut sim, bob);
    for (member, is_spectator) in [(0, false), (0, true), (bob, false)] {
        let stranger = sim.join(player("stranger"), member, is_spectator);
        assert_refused_by(&mut sim, stranger, member, Refusal::InviteNeeded);
    }
    let half = sim.join_by(Invite { secret: None, ..invite(&sim, 0) }, player("half"), false);
    assert_refused(&mut sim, half, Refusal::InviteNeeded);
    let yesterdays = invite(&closed_game(14, player("ann")), 0);
    let late = sim.join_by(yesterdays, player("late"), false);
    assert_refused(&mut sim, late, Refusal::WrongInvite);

    let cy = sim.join_by(invite(&sim, bob), player("cy"), false);
    seat(&mut sim, cy);
    assert_eq!(names(&sim.nodes[0]), ["ann", "bob", "cy"]);
    finish(&mut sim, &[0, bob, cy]);
}

#[test]
fn an_owner_revokes_the_invites_of_every_member_and_those_who_are_in_stay() {
    let mut sim = closed_game(15, player("ann"));
    let bob = sim.join_by(invite(&sim, 0), player("bob"), false);
    seat(&mut sim, bob);
    let old = [0, bob].map(|member| (member, invite(&sim, member)));
    assert!(sim.nodes[bob].endpoint.revoke_invites().is_err());
    sim.nodes[0].endpoint.revoke_invites().unwrap();
    sim.run(seconds(2.0));
    for (member, invite) in old {
        let eve = sim.join_by(invite, player("eve"), false);
        assert_refused_by(&mut sim, eve, member, Refusal::WrongInvite);
    }
    let cy = sim.join_by(invite(&sim, bob), player("cy"), false);
    seat(&mut sim, cy);
    finish(&mut sim, &[0, bob, cy]);
}

#[test]
fn the_password_does_in_place_of_an_invite_until_invites_are_revoked() {
    let friend = |name| with_password(name, Some("sesame"));
    let mut sim = closed_game(16, friend("ann"));
    let bob = sim.join(friend("bob"), 0, false);
    seat(&mut sim, bob);
    let invited = sim.join_by(invite(&sim, 0), player("invited"), false);
    assert_refused(&mut sim, invited, Refusal::PasswordNeeded);

    sim.nodes[0].endpoint.revoke_invites().unwrap();
    sim.run(seconds(2.0));
    let eve = sim.join(friend("eve"), 0, false);
    assert_refused(&mut sim, eve, Refusal::InviteNeeded);
    let cy = sim.join_by(invite(&sim, 0), friend("cy"), false);
    seat(&mut sim, cy);
}

#[test]
fn no_frame_is_made_until_the_awaited_players_are_in() {
    let mut sim = Simulation::new(1, LOSSY);
    sim.host(player("ann"), 3);
    sim.join(player("bob"), 0, false);
    sim.join(player("watcher"), 0, true);
    sim.nodes[0].submit(10).unwrap();
    sim.run(seconds(5.0));
    assert_eq!((sim.nodes[0].state.frames, sim.nodes[1].roster.awaited), (0, 1));
    sim.join(player("cy"), 1, false);
    seat(&mut sim, 3);
    finish(&mut sim, &[0, 1, 2, 3]);
    assert_eq!(sim.nodes[3].state.applied[&0], 1);
}

#[test]
fn a_late_joiner_downloads_a_large_world_while_the_others_play() {
    let mut sim = Simulation::playing(2, Conditions { delay_ms: 20..25, ..IDEAL }, 2);
    sim.nodes.iter_mut().for_each(|node| node.world_bytes = 5 << 20);
    sim.join(player("late"), 0, false);
    let is_halfway = |sim: &Simulation| {
        sim.nodes[2].endpoint.status().download.is_some_and(|(done, all)| done > all / 2)
    };
    assert!(sim.run_until(seconds(10.0), is_halfway));
    seat(&mut sim, 2);
    finish(&mut sim, &[0, 1, 2]);
    assert!(sim.nodes[0].longest_pause < seconds(0.5), "{:?}", sim.nodes[0].longest_pause);
}

#[test]
fn a_player_who_crashed_comes_back_with_the_same_id_and_role() {
    let mut sim = Simulation::playing(3, LOSSY, 3);
    let id = sim.nodes[1].id().unwrap();
    sim.nodes[0].endpoint.game.moderate(id, Moderation::SetRole(Role::Owner)).unwrap();
    sim.run(seconds(1.0));
    sim.nodes[1].ending = Some(Ok(()));
    let back = sim.join(player("p1"), 2, false);
    seat(&mut sim, back);
    let own = sim.nodes[back].roster.members.last().unwrap();
    assert_eq!((own.id, own.name.as_str(), own.role), (id, "p1", Role::Owner));
    finish(&mut sim, &[0, 2, back]);
}

#[test]
fn a_taken_name_gets_a_number_and_a_taken_identity_is_refused() {
    let mut sim = Simulation::playing(4, IDEAL, 2);
    sim.join(Player { name: "p1".to_owned(), ..player("somebody else") }, 0, false);
    seat(&mut sim, 2);
    assert_eq!(names(&sim.nodes[0]), ["p0", "p1", "p1 (2)"]);
    let twin = sim.join(player("p1"), 0, false);
    assert_refused(&mut sim, twin, Refusal::AlreadyIn);
}

#[test]
fn only_the_right_password_gets_in_and_it_is_never_on_the_wire() {
    let mut sim = Simulation::new(5, LOSSY);
    sim.network.capture = Some(Vec::new());
    sim.host(with_password("host", Some("open sesame")), 1);
    for (password, why) in [(Some("open"), Refusal::WrongPassword), (None, Refusal::PasswordNeeded)]
    {
        let joiner = sim.join(with_password("guesser", password), 0, false);
        assert_refused(&mut sim, joiner, why);
    }
    let friend = sim.join(with_password("a good friend", Some("open sesame")), 0, false);
    seat(&mut sim, friend);
    for secret in [&b"open sesame"[..], b"a good friend"] {
        let mut sent = sim.network.capture.iter().flatten();
        assert!(!sent.any(|it| it.bytes.windows(secret.len()).any(|window| window == secret)));
    }
}

#[test]
fn a_joiner_with_a_password_or_a_key_does_not_trust_another_host() {
    let mut sim = Simulation::playing(6, IDEAL, 1);
    let joiner = sim.join(with_password("careful", Some("secret")), 0, false);
    assert_refused(&mut sim, joiner, Refusal::NoPassword);
    for host in ["another host", "p0"] {
        let key = Some(player(host).identity.key().fingerprint());
        let invite = Invite { key, ..invite(&sim, 0) };
        sim.join_by(invite, player("careful"), false);
    }
    assert_eq!(refusal(&mut sim, 2).0, NetError::Impostor(address(0).to_string()));
    seat(&mut sim, 3);
}

#[test]
fn an_invites_other_addresses_are_tried_when_other_games_answer_at_some() {
    let mut sim = Simulation::new(21, IDEAL);
    let newer = Player { versions: Versions { rules: 7, ..VERSIONS }, ..player("newer") };
    for host in [player("ann"), player("neighbour"), newer] {
        sim.host(host, 1);
    }
    let addresses = [1, 2, 99, 0].map(|it| address(it).to_string()).join(Invite::SEPARATOR);
    let invite = Invite { address: addresses.clone(), ..invite(&sim, 0) };
    let [bob, cy] = ["bob", "cy"].map(|name| sim.join_by(invite.clone(), player(name), false));
    sim.network.cuts.extend([(0, bob), (0, cy)]);
    sim.run(seconds(1.0));
    sim.network.cuts.remove(&(0, bob));
    seat(&mut sim, bob);
    let error = refusal(&mut sim, cy).0;
    assert!(
        matches!(error, NetError::Impostor(host) | NetError::Version { host, .. } if host == addresses)
    );
}

#[test]
fn another_version_is_refused_in_the_same_words_on_both_sides() {
    let mut sim = Simulation::playing(7, LOSSY, 1);
    let versions = Versions { rules: 7, ..VERSIONS };
    let joiner = sim.join(Player { versions, ..player("newer") }, 0, false);
    let difference = "the host has rules version 1 and the joiner 7".to_owned();
    let error = NetError::Version { host: address(0).to_string(), difference: difference.clone() };
    assert_eq!(refusal(&mut sim, joiner), (error, difference));
}

#[test]
fn a_ninth_player_is_refused_and_can_still_watch() {
    let mut sim = Simulation::playing(8, IDEAL, 8);
    let ninth = sim.join(player("ninth"), 0, false);
    assert_refused(&mut sim, ninth, Refusal::Full);
    let watcher = sim.join(player("ninth"), 0, true);
    sim.run(seconds(1.0));
    assert!(matches!(sim.nodes[watcher].submit(10), Err(NetError::NotAllowed(_))));
    finish(&mut sim, &[0, 1, 2, 3, 4, 5, 6, 7, watcher]);
}

#[test]
fn a_joiner_gives_up_after_ten_seconds() {
    let mut sim = Simulation::new(9, IDEAL);
    sim.join(player("alone"), 5, false);
    assert_eq!(refusal(&mut sim, 0).0, NetError::NoAnswer(address(5).to_string()));
    assert_eq!(sim.now.as_secs(), 10);
}

#[test]
fn the_kicked_may_come_back_and_the_banned_may_not_through_any_member() {
    let mut sim = Simulation::playing(10, LOSSY, 4);
    let [owner, kicked, banned] = [0, 1, 2].map(|it| sim.nodes[it].id().unwrap());
    assert!(sim.nodes[3].endpoint.game.moderate(owner, Moderation::Kick).is_err());
    sim.nodes[0].endpoint.game.moderate(kicked, Moderation::Kick).unwrap();
    sim.nodes[0].endpoint.game.moderate(banned, Moderation::Ban).unwrap();
    sim.run(seconds(5.0));
    assert_eq!(sim.nodes[1].ending, Some(Err(NetError::Expelled(Departure::Kicked))));
    assert_eq!(sim.nodes[2].ending, Some(Err(NetError::Expelled(Departure::Banned))));
    sim.nodes[0].endpoint.game.leave();
    sim.run(seconds(2.0));
    let (back, barred) = (sim.join(player("p1"), 3, false), sim.join(player("p2"), 3, false));
    seat(&mut sim, back);
    finish(&mut sim, &[3, back]);
    let refusal = NetError::Refused { host: address(3).to_string(), why: Refusal::Banned };
    assert_eq!(sim.nodes[barred].ending, Some(Err(refusal)));
}

#[test]
fn a_builder_made_a_spectator_loses_its_seat_and_can_be_given_it_again() {
    let mut sim = Simulation::playing(11, LOSSY, 2);
    for (role, is_seated) in [(Role::Spectator, false), (Role::Builder, true)] {
        sim.nodes[0].endpoint.game.moderate(MemberId(1), Moderation::SetRole(role)).unwrap();
        sim.run(seconds(3.0));
        assert_eq!(sim.nodes[1].is_seated(), is_seated);
        assert_eq!(sim.nodes[1].submit(10).is_ok(), is_seated);
    }
    finish(&mut sim, &[0, 1]);
}

#[test]
fn peers_that_cannot_reach_each_other_play_and_talk_through_a_third() {
    let mut sim = Simulation::new(12, LOSSY);
    sim.network.partition(&[1], &[2]);
    sim.host(player("server"), 3);
    sim.join(player("ann"), 0, false);
    sim.join(player("bob"), 0, false);
    (1..3).for_each(|peer| seat(&mut sim, peer));
    sim.nodes[1].submit(100_000).unwrap();
    let [ann, bob] = [1, 2].map(|it| sim.nodes[it].id().unwrap());
    sim.nodes[1].endpoint.game.send_direct_message(bob, b"hello".to_vec()).unwrap();
    sim.run(seconds(4.0));
    finish(&mut sim, &[0, 1, 2]);
    assert_eq!(sim.nodes[2].state.applied[&1], 1);
    assert!(
        sim.nodes[2].events.contains(&Event::DirectMessage { from: ann, bytes: b"hello".to_vec() })
    );
}
