use super::*;
use crate::simulator::{VERSIONS, address, player};
use crate::{HostOptions, Invite, MemberId, NetError, Player, Refusal, Role, Ruling, Versions};

fn with_password(name: &str, password: Option<&str>) -> Player {
    Player { password: password.map(str::to_owned), ..player(name) }
}

/// Why a joiner was turned away, as it and as the host say it.
fn refusal(table: &mut Table, joiner: usize) -> (NetError, String) {
    table.run_until(seconds(15.0), |table| !table.actors[joiner].is_running());
    let said = table.actors[0].heard.iter().rev().find_map(|event| match event {
        Event::Refused { why, .. } => Some(why.clone()),
        _ => None,
    });
    (table.actors[joiner].ending.clone().unwrap().unwrap_err(), said.unwrap_or_default())
}

fn assert_refused(table: &mut Table, joiner: usize, why: Refusal) {
    let host = address(0).to_string();
    assert_eq!(refusal(table, joiner), (NetError::Refused { host, why }, why.to_string()));
}

/// An invite through a member, as it is after being passed on as text.
fn invite(table: &Table, member: usize) -> Invite {
    let invite = table.actors[member].endpoint.invite(&address(member).to_string());
    invite.unwrap().to_string().parse().unwrap()
}

fn closed_game(seed: u64, host: Player) -> Table {
    let mut table = Table::new(seed, STORM);
    table.host_with(HostOptions { player: host, listen: address(0), players: 1, is_open: false });
    table
}

fn assert_refused_by(table: &mut Table, joiner: usize, member: usize, why: Refusal) {
    let host = address(member).to_string();
    assert_eq!(refusal(table, joiner).0, NetError::Refused { host, why });
}

#[test]
fn without_the_invites_secret_nobody_gets_in_at_any_member_even_to_watch() {
    let mut table = closed_game(13, player("ann"));
    let bob = table.join_by(invite(&table, 0), player("bob"), false);
    seat(&mut table, bob);
    for (member, is_spectator) in [(0, false), (0, true), (bob, false)] {
        let stranger = table.join(player("stranger"), member, is_spectator);
        assert_refused_by(&mut table, stranger, member, Refusal::InviteNeeded);
    }
    let half = table.join_by(Invite { secret: None, ..invite(&table, 0) }, player("half"), false);
    assert_refused(&mut table, half, Refusal::InviteNeeded);
    let yesterdays = invite(&closed_game(14, player("ann")), 0);
    let late = table.join_by(yesterdays, player("late"), false);
    assert_refused(&mut table, late, Refusal::WrongInvite);

    let cy = table.join_by(invite(&table, bob), player("cy"), false);
    seat(&mut table, cy);
    assert_eq!(names(&table.actors[0]), ["ann", "bob", "cy"]);
    finish(&mut table, &[0, bob, cy]);
}

#[test]
fn an_owner_revokes_the_invites_of_every_member_and_those_who_are_in_stay() {
    let mut table = closed_game(15, player("ann"));
    let bob = table.join_by(invite(&table, 0), player("bob"), false);
    seat(&mut table, bob);
    let old = [0, bob].map(|member| (member, invite(&table, member)));
    assert!(table.actors[bob].endpoint.revoke_invites().is_err());
    table.actors[0].endpoint.revoke_invites().unwrap();
    table.run(seconds(2.0));
    for (member, invite) in old {
        let eve = table.join_by(invite, player("eve"), false);
        assert_refused_by(&mut table, eve, member, Refusal::WrongInvite);
    }
    let cy = table.join_by(invite(&table, bob), player("cy"), false);
    seat(&mut table, cy);
    finish(&mut table, &[0, bob, cy]);
}

#[test]
fn the_password_does_in_place_of_an_invite_until_invites_are_revoked() {
    let friend = |name| with_password(name, Some("sesame"));
    let mut table = closed_game(16, friend("ann"));
    let bob = table.join(friend("bob"), 0, false);
    seat(&mut table, bob);
    let invited = table.join_by(invite(&table, 0), player("invited"), false);
    assert_refused(&mut table, invited, Refusal::PasswordNeeded);

    table.actors[0].endpoint.revoke_invites().unwrap();
    table.run(seconds(2.0));
    let eve = table.join(friend("eve"), 0, false);
    assert_refused(&mut table, eve, Refusal::InviteNeeded);
    let cy = table.join_by(invite(&table, 0), friend("cy"), false);
    seat(&mut table, cy);
}

#[test]
fn no_frame_is_made_until_the_awaited_players_are_in() {
    let mut table = Table::new(1, STORM);
    table.host(player("ann"), 3);
    table.join(player("bob"), 0, false);
    table.join(player("watcher"), 0, true);
    table.actors[0].submit(10).unwrap();
    table.run(seconds(5.0));
    assert_eq!((table.actors[0].state.frames, table.actors[1].roster.awaited), (0, 1));
    table.join(player("cy"), 1, false);
    seat(&mut table, 3);
    finish(&mut table, &[0, 1, 2, 3]);
    assert_eq!(table.actors[3].state.applied[&0], 1);
}

#[test]
fn a_late_joiner_downloads_a_large_world_while_the_others_play() {
    let mut table = Table::playing(2, Weather { delay_ms: 20..25, ..CALM }, 2);
    table.actors.iter_mut().for_each(|actor| actor.world_bytes = 5 << 20);
    table.join(player("late"), 0, false);
    let is_halfway = |table: &Table| {
        table.actors[2].endpoint.standing().download.is_some_and(|(done, all)| done > all / 2)
    };
    assert!(table.run_until(seconds(10.0), is_halfway));
    seat(&mut table, 2);
    finish(&mut table, &[0, 1, 2]);
    assert!(table.actors[0].longest_pause < seconds(0.5), "{:?}", table.actors[0].longest_pause);
}

#[test]
fn a_player_who_crashed_comes_back_with_the_same_id_and_role() {
    let mut table = Table::playing(3, STORM, 3);
    let id = table.actors[1].id().unwrap();
    table.actors[0].endpoint.game.rule(id, Ruling::Role(Role::Owner)).unwrap();
    table.run(seconds(1.0));
    table.actors[1].ending = Some(Ok(()));
    let back = table.join(player("p1"), 2, false);
    seat(&mut table, back);
    let own = table.actors[back].roster.members.last().unwrap();
    assert_eq!((own.id, own.name.as_str(), own.role), (id, "p1", Role::Owner));
    finish(&mut table, &[0, 2, back]);
}

#[test]
fn a_taken_name_gets_a_number_and_a_taken_identity_is_refused() {
    let mut table = Table::playing(4, CALM, 2);
    table.join(Player { name: "p1".to_owned(), ..player("somebody else") }, 0, false);
    seat(&mut table, 2);
    assert_eq!(names(&table.actors[0]), ["p0", "p1", "p1 (2)"]);
    let twin = table.join(player("p1"), 0, false);
    assert_refused(&mut table, twin, Refusal::AlreadyIn);
}

#[test]
fn only_the_right_password_gets_in_and_it_is_never_on_the_wire() {
    let mut table = Table::new(5, STORM);
    table.network.capture = Some(Vec::new());
    table.host(with_password("host", Some("open sesame")), 1);
    for (password, why) in [(Some("open"), Refusal::WrongPassword), (None, Refusal::PasswordNeeded)]
    {
        let joiner = table.join(with_password("guesser", password), 0, false);
        assert_refused(&mut table, joiner, why);
    }
    let friend = table.join(with_password("a good friend", Some("open sesame")), 0, false);
    seat(&mut table, friend);
    for secret in [&b"open sesame"[..], b"a good friend"] {
        let mut sent = table.network.capture.iter().flatten();
        assert!(!sent.any(|it| it.bytes.windows(secret.len()).any(|window| window == secret)));
    }
}

#[test]
fn a_joiner_with_a_password_or_a_key_does_not_trust_another_host() {
    let mut table = Table::playing(6, CALM, 1);
    let joiner = table.join(with_password("careful", Some("secret")), 0, false);
    assert_refused(&mut table, joiner, Refusal::NoPassword);
    for host in ["another host", "p0"] {
        let key = Some(player(host).identity.key().fingerprint());
        let invite = Invite { key, ..invite(&table, 0) };
        table.join_by(invite, player("careful"), false);
    }
    assert_eq!(refusal(&mut table, 2).0, NetError::Impostor(address(0).to_string()));
    seat(&mut table, 3);
}

#[test]
fn another_version_is_refused_in_the_same_words_on_both_sides() {
    let mut table = Table::playing(7, STORM, 1);
    let versions = Versions { rules: 7, ..VERSIONS };
    let joiner = table.join(Player { versions, ..player("newer") }, 0, false);
    let difference = "the host has rules version 1 and the joiner 7".to_owned();
    let error = NetError::Version { host: address(0).to_string(), difference: difference.clone() };
    assert_eq!(refusal(&mut table, joiner), (error, difference));
}

#[test]
fn a_ninth_player_is_refused_and_can_still_watch() {
    let mut table = Table::playing(8, CALM, 8);
    let ninth = table.join(player("ninth"), 0, false);
    assert_refused(&mut table, ninth, Refusal::Full);
    let watcher = table.join(player("ninth"), 0, true);
    table.run(seconds(1.0));
    assert!(matches!(table.actors[watcher].submit(10), Err(NetError::NotAllowed(_))));
    finish(&mut table, &[0, 1, 2, 3, 4, 5, 6, 7, watcher]);
}

#[test]
fn a_joiner_gives_up_after_ten_seconds() {
    let mut table = Table::new(9, CALM);
    table.join(player("alone"), 5, false);
    assert_eq!(refusal(&mut table, 0).0, NetError::NoAnswer(address(5).to_string()));
    assert_eq!(table.now.as_secs(), 10);
}

#[test]
fn the_kicked_may_come_back_and_the_banned_may_not_at_any_door() {
    let mut table = Table::playing(10, STORM, 4);
    let [owner, kicked, banned] = [0, 1, 2].map(|it| table.actors[it].id().unwrap());
    assert!(table.actors[3].endpoint.game.rule(owner, Ruling::Kick).is_err());
    table.actors[0].endpoint.game.rule(kicked, Ruling::Kick).unwrap();
    table.actors[0].endpoint.game.rule(banned, Ruling::Ban).unwrap();
    table.run(seconds(5.0));
    assert_eq!(table.actors[1].ending, Some(Err(NetError::PutOut(Departure::Kicked))));
    assert_eq!(table.actors[2].ending, Some(Err(NetError::PutOut(Departure::Banned))));
    table.actors[0].endpoint.game.leave();
    table.run(seconds(2.0));
    let (back, barred) = (table.join(player("p1"), 3, false), table.join(player("p2"), 3, false));
    seat(&mut table, back);
    finish(&mut table, &[3, back]);
    let refusal = NetError::Refused { host: address(3).to_string(), why: Refusal::Banned };
    assert_eq!(table.actors[barred].ending, Some(Err(refusal)));
}

#[test]
fn a_builder_made_a_spectator_loses_its_seat_and_can_be_given_it_again() {
    let mut table = Table::playing(11, STORM, 2);
    for (role, is_seated) in [(Role::Spectator, false), (Role::Builder, true)] {
        table.actors[0].endpoint.game.rule(MemberId(1), Ruling::Role(role)).unwrap();
        table.run(seconds(3.0));
        assert_eq!(table.actors[1].is_seated(), is_seated);
        assert_eq!(table.actors[1].submit(10).is_ok(), is_seated);
    }
    finish(&mut table, &[0, 1]);
}

#[test]
fn peers_that_cannot_reach_each_other_play_and_talk_through_a_third() {
    let mut table = Table::new(12, STORM);
    table.network.part(&[1], &[2]);
    table.host(player("server"), 3);
    table.join(player("ann"), 0, false);
    table.join(player("bob"), 0, false);
    (1..3).for_each(|peer| seat(&mut table, peer));
    table.actors[1].submit(100_000).unwrap();
    let [ann, bob] = [1, 2].map(|it| table.actors[it].id().unwrap());
    table.actors[1].endpoint.game.send_aside(bob, b"hello".to_vec()).unwrap();
    table.run(seconds(4.0));
    finish(&mut table, &[0, 1, 2]);
    assert_eq!(table.actors[2].state.applied[&1], 1);
    assert!(table.actors[2].heard.contains(&Event::Aside { from: ann, bytes: b"hello".to_vec() }));
}
