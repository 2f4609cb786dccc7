//! Games with random faults, one for each seed.

use std::ops::Range;

use super::scaled;
use crate::simulator::fault_injection::run_seed;

/// `INTERLOCK_ONLY_SEED` repeats a seed that failed, and `INTERLOCK_FIRST_SEED` lets a long search
/// be made in parts.
fn seeds() -> Range<u64> {
    let given = |name| std::env::var(name).ok().map(|seed| seed.parse::<u64>().unwrap());
    let first = given("INTERLOCK_FIRST_SEED").unwrap_or(0);
    match given("INTERLOCK_ONLY_SEED") {
        Some(seed) => seed..seed + 1,
        None => first..first + scaled(300),
    }
}

#[test]
fn no_seed_breaks_a_rule() {
    let threads = std::thread::available_parallelism().unwrap().get();
    let share = |first| {
        let seeds = seeds().skip(first).step_by(threads);
        seeds.map(|seed| run_seed(seed, true)).collect::<Vec<_>>()
    };
    let outcomes: Vec<Result<usize, String>> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|it| scope.spawn(move || share(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let sent: usize = outcomes.iter().flatten().sum();
    let violations: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
    println!("{} seeds, {sent} bytes sent, {} violations", seeds().count(), violations.len());
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn one_whom_a_full_game_keeps_out_to_its_end_may_end_in_another_state() {
    for seed in [11275, 20154] {
        run_seed(seed, true).unwrap();
    }
}

#[test]
fn a_place_that_a_crashed_follower_held_is_taken_in_time_by_one_who_was_kept_out() {
    run_seed(22904, true).unwrap();
}

#[test]
fn the_checks_fail_when_logs_are_not_merged() {
    let violations: Vec<String> = (0..20).filter_map(|seed| run_seed(seed, false).err()).collect();
    let count = |words| violations.iter().filter(|it| it.contains(words)).count();
    println!("{} of 20 seeds fail without merging", violations.len());
    assert!(count("has different frames") + count("lost a confirmed command") > 0);
}

#[test]
fn a_seed_plays_the_same_game_every_time() {
    let sent: Vec<_> = [1, 1, 2].into_iter().map(|seed| run_seed(seed, true).unwrap()).collect();
    assert_eq!(sent[0], sent[1]);
    assert_ne!(sent[0], sent[2]);
}
