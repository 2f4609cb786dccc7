//! Games in which somebody's hashes go wrong.

use super::network::STORM;
use super::table::Table;
use crate::Desync;

const LENGTH: u64 = 40;

/// Each of `errors` is a player and the frame from which it errs.
fn check(seats: u8, errors: &[(usize, u64)], frame: u64, outvoted: &[&str]) {
    let mut table = Table::full(frame, STORM, seats, LENGTH as usize);
    for &(player, from) in errors {
        table.players[player].errs_from = from;
    }
    table.finish_together();
    let outvoted = outvoted.iter().map(|&name| name.to_owned()).collect();
    assert_eq!(table.players[0].endpoint.desync(), Some(&Desync { frame, outvoted }));
}

#[test]
fn of_two_peers_the_host_stands_at_any_frame_from_first_to_last() {
    for frame in 0..LENGTH {
        check(2, &[(frame as usize % 2, frame)], frame, &["bo"]);
    }
}

#[test]
fn of_three_peers_the_odd_one_is_outvoted_at_any_frame_from_first_to_last() {
    for frame in 0..LENGTH {
        for (player, name) in ["ada", "bo", "cy"].into_iter().enumerate() {
            check(3, &[(player, frame)], frame, &[name]);
        }
    }
}

#[test]
fn an_even_split_goes_to_the_hosts_side() {
    check(4, &[(0, 9), (2, 9)], 9, &["bo", "di"]);
}

#[test]
fn a_later_desync_does_not_hide_the_first() {
    check(3, &[(1, 12), (2, 10)], 10, &["cy"]);
}
