//! Games that somebody does not see through. Everybody else must name that player.

use std::ops::Range;

use super::network::STORM;
use super::table::Table;
use crate::Fault;

fn check(fault: Fault, within_ms: Range<u64>, mishap: impl Fn(&mut Table, usize)) {
    for seed in 0..9 {
        let culprit = seed % 3;
        let mut table = Table::full(seed as u64, STORM, 3, 60);
        table.run_to_frame(30);
        let began = table.now_ms;
        mishap(&mut table, culprit);
        for player in (0..3).filter(|&player| player != culprit) {
            assert_eq!(
                table.outcome(player),
                Err(fault.of(["ada", "bo", "cy"][culprit])),
                "seed {seed}"
            );
            assert!(within_ms.contains(&(table.now_ms - began)), "seed {seed}");
        }
    }
}

#[test]
fn a_peer_that_dies_is_lost_after_ten_seconds() {
    check(Fault::Silent, 9800..10_200, |table, player| table.players[player].busy_until = u64::MAX);
}

#[test]
fn a_peer_that_quits_is_lost_at_once() {
    check(Fault::Left, 0..100, |table, player| table.players[player].endpoint.leave());
}

#[test]
fn a_peer_that_finishes_early_is_lost_promptly_even_by_one_frame() {
    for length in [40, 59] {
        check(Fault::Left, 0..1500, |table, player| table.players[player].game_length = length);
    }
}

#[test]
fn a_peer_that_finishes_early_is_told_so() {
    let mut table = Table::full(1, STORM, 3, 60);
    table.players[2].game_length = 40;
    assert_eq!(table.outcome(2), Err(Fault::Left.of("cy")));
}

#[test]
fn finishing_does_not_wait_for_ever_on_a_peer_that_only_polls() {
    let mut table = Table::full(1, STORM, 3, 3);
    table.players[2].frame_ms = 1_000_000;
    assert_eq!(table.outcome(0), Err(Fault::Unfinished.of("cy")));
    assert_eq!(table.outcome(1), Err(Fault::Unfinished.of("cy")));
}
