//! Games in which nothing goes wrong but the network.

use super::network::{CALM, Dice, STORM, Weather};
use super::table::Table;
use crate::limits::MAX_BACKLOG_BYTES;
use crate::{MAX_COMMAND_BYTES, NetError, PlayerId};

fn commands_of(table: &Table, player: usize) -> Vec<Vec<u8>> {
    let all = table.players[0].frames.iter().flat_map(|frame| &frame.commands);
    all.filter(|(by, _)| by.index() == player).map(|(_, body)| body.clone()).collect()
}

#[test]
fn every_command_runs_once_and_in_order_through_a_storm() {
    for (seed, seats) in (0..).zip([2, 3, 3, 3, 3, 3, 4, 8]) {
        let mut table = Table::full(seed, STORM, seats, 800);
        let mut dice = Dice(seed);
        let mut submitted: Vec<Vec<Vec<u8>>> = vec![Vec::new(); seats.into()];
        for _ in 0..60 {
            let player = dice.roll(0..seats.into()) as usize;
            let length = [0, 9, 1100, 3000][dice.roll(0..4) as usize];
            let command = dice.bytes(length);
            submitted[player].push(command.clone());
            table.players[player].endpoint.submit(command).unwrap();
            table.run_for(dice.roll(0..20));
        }
        table.finish_cleanly();
        for (player, commands) in submitted.iter().enumerate() {
            assert!(commands_of(&table, player) == *commands, "seed {seed}, player {player}");
        }
        assert!(
            table.players[0]
                .frames
                .iter()
                .all(|frame| frame.commands.is_sorted_by_key(|(by, _)| *by))
        );
    }
}

#[test]
fn a_large_command_arrives_whole_while_frames_go_on() {
    let mut table = Table::full(1, STORM, 3, 1500);
    table.run_to_frame(10);
    let paste = Dice(2).bytes(1 << 20);
    table.players[1].endpoint.submit(paste.clone()).unwrap();
    table.run_to_frame(40);
    assert!(commands_of(&table, 1).is_empty());
    table.finish_cleanly();
    assert!(commands_of(&table, 1) == [paste]);
}

#[test]
fn games_shorter_than_the_input_delay_are_compared_too() {
    for length in 0..12 {
        Table::full(length as u64, STORM, 3, length).finish_cleanly();
    }
}

#[test]
fn the_first_to_finish_waits_for_a_slow_peer() {
    for seed in 0..12 {
        let mut table = Table::full(seed, STORM, 3, 20);
        table.players[seed as usize % 3].frame_ms = 300;
        table.finish_cleanly();
    }
}

#[test]
fn any_peer_may_stop_polling_for_eight_seconds() {
    for player in 0..3 {
        let mut table = Table::full(player as u64, STORM, 3, 100);
        table.run_to_frame(50);
        table.players[player].busy_until = table.now_ms + 8000;
        table.finish_cleanly();
    }
}

#[test]
fn a_pause_that_everybody_takes_is_nobodys_silence() {
    let mut table = Table::full(1, STORM, 3, 100);
    table.run_to_frame(50);
    for player in &mut table.players {
        player.busy_until = table.now_ms + 30_000;
    }
    table.finish_cleanly();
}

#[test]
fn a_paced_game_keeps_time_on_a_lossy_link_with_little_traffic() {
    let weather = Weather { delay_ms: 75..78, ..STORM };
    let mut table = Table::full(1, weather, 3, 500);
    for player in &mut table.players {
        player.frame_ms = 20;
    }
    table.run_to_frame(1);
    let began = table.now_ms;
    table.run_to_frame(500);
    assert!(table.now_ms - began < 10_300, "{} ms", table.now_ms - began);
    let to_each_peer_each_second = table.players[1].bytes_sent / 2 / 10;
    assert!(to_each_peer_each_second < 20_000, "{to_each_peer_each_second} B/s");
}

#[test]
fn a_host_alone_starts_at_once_and_runs_commands_in_the_next_frame() {
    let mut table = Table::hosting(0, CALM, 1, 300, 0);
    table.step();
    assert!(table.players[0].has_started());
    table.players[0].endpoint.submit(vec![7]).unwrap();
    assert_eq!(table.outcome(0), Ok(()));
    let host = &table.players[0];
    assert_eq!(host.frames[0].commands, [(PlayerId(0), vec![7])]);
    assert_eq!((host.frames.len(), host.endpoint.frames_compared()), (300, 0));
}

#[test]
fn a_callers_mistakes_are_refused_and_the_game_goes_on() {
    let mut table = Table::hosting(0, CALM, 1, 10, 0);
    table.step();
    let host = &mut table.players[0].endpoint;
    let too_large = MAX_COMMAND_BYTES + 1;
    assert_eq!(host.submit(vec![0; too_large]), Err(NetError::CommandTooLarge(too_large)));
    for _ in 1..MAX_BACKLOG_BYTES / MAX_COMMAND_BYTES {
        host.submit(vec![0; MAX_COMMAND_BYTES]).unwrap();
    }
    assert_eq!(host.submit(vec![0; MAX_COMMAND_BYTES]), Err(NetError::Backlog));
    host.poll_frame().unwrap();
    assert_eq!(host.poll_frame(), Err(NetError::Unconfirmed(0)));
    host.confirm([0; 8]);
    assert_eq!(host.poll_frame().unwrap().unwrap().number, 1);
    assert_eq!(host.submit(vec![0; MAX_COMMAND_BYTES]), Ok(()));
}
