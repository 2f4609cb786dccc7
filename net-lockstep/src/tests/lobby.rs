//! Getting in, and being kept out.

use super::network::{CALM, STORM};
use super::table::{Table, VERSIONS, address, ticket};
use crate::wire::Message;
use crate::{ErrorKind, Event, Fault, MAX_NAME_BYTES, NetError, PlayerId, Refusal, Versions};

fn refusals(table: &Table) -> Vec<(&str, &str)> {
    let events = table.players[0].events.iter();
    events
        .filter_map(|event| match event {
            Event::Refused { name, why } => Some((name.as_str(), why.as_str())),
            _ => None,
        })
        .collect()
}

#[test]
fn a_joiner_sees_progress_then_the_snapshot_then_the_start() {
    for total in [0, 1100, 300_000] {
        let mut table = Table::hosting(1, STORM, 2, 5, total as usize);
        table.join("bo", VERSIONS);
        table.finish_cleanly();
        let [progress @ .., snapshot, started] = &table.players[1].events[..] else {
            panic!("too few events")
        };
        let whole = Event::Downloading { received: total, total };
        assert_eq!(progress.last(), (total > 0).then_some(&whole));
        assert!(*snapshot == Event::Snapshot(table.snapshot.clone()));
        assert_eq!(
            *started,
            Event::Started { you: PlayerId(1), names: vec!["ada".into(), "bo".into()] }
        );
    }
}

#[test]
fn the_lobby_waits_for_a_late_player_and_for_one_who_loads_slowly() {
    let mut table = Table::hosting(1, STORM, 3, 20, 5000);
    table.join("bo", VERSIONS);
    table.run_for(30_000);
    table.join("cy", VERSIONS).loading_ms = 40_000;
    table.run_for(40_000);
    assert!(!table.players[0].has_started());
    table.finish_cleanly();
}

#[test]
fn a_seat_is_freed_when_its_joiner_quits_or_dies() {
    let mut table = Table::hosting(1, STORM, 3, 20, 5000);
    for (player, name) in [(1, "quits"), (2, "dies")] {
        table.join(name, VERSIONS);
        table.run_for(2000);
        match name {
            "quits" => table.players[player].endpoint.leave(),
            _ => table.players[player].busy_until = u64::MAX,
        }
        table.run_until(|table| {
            table.players[0].events.contains(&Event::Left { name: name.into() })
        });
    }
    table.join("bo", VERSIONS);
    table.join("cy", VERSIONS);
    assert_eq!([0, 3, 4].map(|player| table.outcome(player)), [Ok(()), Ok(()), Ok(())]);
    assert_eq!(table.players[4].endpoint.frames_compared(), 20);
}

#[test]
fn a_host_that_closes_the_lobby_tells_those_waiting() {
    let mut table = Table::hosting(1, STORM, 3, 20, 5000);
    table.join("bo", VERSIONS);
    table.run_for(1000);
    table.players[0].endpoint.begin_finish();
    assert_eq!(table.outcome(1), Err(Fault::Left.of("ada")));
}

#[test]
fn equal_names_are_made_distinct_within_the_length_limit() {
    let longest = "é".repeat(MAX_NAME_BYTES / 2);
    let mut table = Table::hosting(1, CALM, 5, 1, 0);
    for name in ["ada", "ada", &longest, &longest] {
        table.join(name, VERSIONS);
    }
    table.finish_cleanly();
    let shortened = format!("{} (2)", "é".repeat(MAX_NAME_BYTES / 2 - 2));
    let names = ["ada", "ada (2)", "ada (3)", &longest, &shortened].map(String::from).to_vec();
    assert_eq!(table.players[0].events.last(), Some(&Event::Started { you: PlayerId(0), names }));
}

#[test]
fn a_name_with_an_escape_is_refused_and_shown_harmlessly() {
    let mut table = Table::hosting(1, CALM, 2, 1, 0);
    table
        .inject(9, &Message::Hello { edition: VERSIONS.into(), name: "\x1b[2Jeve\u{202e}".into() });
    table.step();
    assert_eq!(refusals(&table), [("?[2Jeve?", &*Refusal::BadName.to_string())]);
}

#[test]
fn other_rules_are_refused_once_and_both_sides_name_both_numbers() {
    let mut table = Table::hosting(1, STORM, 2, 1, 0);
    table.join("bo", Versions { rules: 8, ..VERSIONS });
    let error = table.outcome(1).unwrap_err();
    table.run_for(100);
    let why = "the host has rules version 7 and the joiner 8";
    assert_eq!(error.kind(), ErrorKind::Version);
    assert!(error.to_string().ends_with(why), "{error}");
    assert_eq!(refusals(&table), [("bo", why)]);
}

/// These bytes are spelled out because every version, past and future, must agree on them.
#[test]
fn a_greeting_from_a_later_protocol_gets_a_refusal_it_can_read() {
    let mut table = Table::hosting(1, CALM, 2, 1, 0);
    let head = [&b"ILCK"[..], &ticket(9).0].concat();
    table.inject_bytes(9, &[&head[..], &[0, 200, 3, 7, 2], b"bo", b"fields to come"].concat());
    let answer = table.players[0].endpoint.poll_datagram();
    assert_eq!(answer, Some((address(9), [&head[..], &[1, 1, 3, 7]].concat())));
    table.step();
    assert_eq!(refusals(&table), [("bo", "the host has protocol version 1 and the joiner 200")]);
}

#[test]
fn a_joiner_is_refused_by_a_full_lobby_and_by_a_game_that_has_begun() {
    let mut table = Table::hosting(1, STORM, 2, 3000, 0);
    table.join("bo", VERSIONS).loading_ms = 3000;
    table.run_for(1000);
    table.join("cy", VERSIONS);
    assert_eq!(table.outcome(2), Err(NetError::Refused { host: address(0), why: Refusal::Full }));
    table.run_to_frame(1);
    table.join("di", VERSIONS);
    assert_eq!(table.outcome(3), Err(NetError::Refused { host: address(0), why: Refusal::Begun }));
    assert_eq!(refusals(&table).len(), 2);
    assert_eq!(table.outcome(1), Ok(()));
}

#[test]
fn a_joiner_gives_up_on_a_silent_host_after_ten_seconds() {
    let mut table = Table::hosting(1, CALM, 2, 1, 0);
    table.players[0].busy_until = u64::MAX;
    table.join("bo", VERSIONS);
    assert_eq!(table.outcome(1), Err(NetError::NoAnswer(address(0))));
    assert!((10_000..10_100).contains(&table.now_ms));
}
