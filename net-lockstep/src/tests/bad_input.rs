//! Datagrams that no correct peer sends.

use super::network::{CALM, Dice};
use super::table::{Table, VERSIONS, ticket};
use crate::limits::INPUT_DELAY;
use crate::wire::{Chunk, ChunkAck, Ending, InputRun, Message, Part, Ticket};
use crate::{Fault, MAX_COMMAND_BYTES, PlayerId};

const FIRST_INPUT: i32 = INPUT_DELAY as i32;

fn to_host(part: Part) -> Message {
    Message::Play { peer: PlayerId::HOST, part }
}

fn inputs(ack: i32, start: i32, bytes: Vec<u8>) -> Message {
    to_host(Part::Inputs { ack, run: Some(InputRun { start, bytes }) })
}

/// One input as ggrs encodes it, with `due` commands and nothing else.
fn record(due: u8) -> Vec<u8> {
    [&[44, 20, 0, due][..], &[0; 19]].concat()
}

/// The host has started, and has had no input from its one joiner.
fn game_at_its_start() -> Table {
    let mut table = Table::full(1, CALM, 2, 50);
    table.run_until(|table| table.players[0].has_started());
    table
}

#[test]
fn a_strangers_garbage_does_not_disturb_a_game() {
    let mut table = Table::full(1, CALM, 3, 200);
    let mut dice = Dice(1);
    for round in 0..20_000 {
        let length = dice.roll(0..80) as usize;
        let variant = dice.roll(0..16) as u8;
        let garbage = [&b"ILCK"[..], &dice.bytes(8), &[variant], &dice.bytes(length)].concat();
        table.inject_bytes(9, &garbage[round % 2..]);
        if round % 100 == 0 {
            table.step();
        }
    }
    table.finish_cleanly();
}

#[test]
fn a_members_ticket_is_useless_from_another_address() {
    let mut table = game_at_its_start();
    table.inject_bytes(9, &Message::Done.encode(ticket(1)));
    table.finish_cleanly();
}

#[test]
fn a_flood_of_greetings_leaves_bounded_queues() {
    let mut table = game_at_its_start();
    let hello = Message::Hello { edition: VERSIONS.into(), name: "eve".into() };
    for number in 1..20_000_u64 {
        table.inject_bytes(9, &hello.encode(Ticket(number.to_le_bytes())));
    }
    let host = &mut table.players[0].endpoint;
    assert_eq!(std::iter::from_fn(|| host.poll_event()).count(), 256);
    assert_eq!(std::iter::from_fn(|| host.poll_datagram()).count(), 4096);
    table.finish_cleanly();
}

#[test]
fn malformed_inputs_never_reach_ggrs() {
    let mut table = game_at_its_start();
    let payloads: [Vec<u8>; 7] = [
        // A varint that is cut off, and one that asks for an exabyte.
        vec![0x80],
        [&[0xfd][..], &[0xff; 7], &[0x7f]].concat(),
        // A literal run that is longer than the payload.
        vec![44, 20, 0],
        // Half an input, and an input of another size.
        vec![8, 20, 0, 1, 1],
        [&[44, 19][..], &[0; 21]].concat(),
        // More inputs than lockstep allows yet, and more than it ever does.
        record(1).repeat(FIRST_INPUT as usize + 2),
        record(1).repeat(40),
    ];
    for payload in payloads {
        table.inject(1, &inputs(-1, FIRST_INPUT, payload));
    }
    for frame in [i32::MIN, -1, 0, FIRST_INPUT + 1, 500, i32::MAX] {
        table.inject(1, &inputs(frame.saturating_mul(9), frame, record(1)));
    }
    table.finish_cleanly();
}

#[test]
fn numbers_out_of_range_are_ignored() {
    let mut table = game_at_its_start();
    let chunk = Chunk { number: u64::MAX, stamp: u64::MAX, last: true, bytes: vec![1] };
    let ack = ChunkAck { next: u64::MAX, beyond: u128::MAX, stamp: u64::MAX };
    for part in [Part::Command(chunk), Part::CommandAck(ack)] {
        for peer in [0, 1, 2, 255].map(PlayerId) {
            table.inject(1, &Message::Play { peer, part: part.clone() });
        }
    }
    table.inject(1, &Message::Playing(Some(Ending { frames: 0, tail: vec![[0; 8]; 100] })));
    table.finish_cleanly();
}

#[test]
fn a_member_that_declares_a_command_it_never_sent_is_named() {
    let mut table = game_at_its_start();
    table.inject(1, &inputs(-1, FIRST_INPUT, record(1)));
    assert_eq!(table.outcome(0), Err(Fault::Misbehaved.of("bo")));
}

#[test]
fn a_member_that_sends_an_endless_command_is_named() {
    let mut table = game_at_its_start();
    for number in 0..=MAX_COMMAND_BYTES as u64 / 1000 {
        table.inject(
            1,
            &to_host(Part::Command(Chunk { number, stamp: 0, last: false, bytes: vec![0; 1000] })),
        );
    }
    assert_eq!(table.outcome(0), Err(Fault::Misbehaved.of("bo")));
}
