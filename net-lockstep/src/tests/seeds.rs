use std::ops::Range;

use crate::simulator::story::tell;

/// `INTERLOCK_SEEDS` is a count, or a range such as `17..18`.
fn seeds() -> Range<u64> {
    let text = std::env::var("INTERLOCK_SEEDS").unwrap_or("300".to_owned());
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn no_seed_breaks_a_rule() {
    let threads = std::thread::available_parallelism().unwrap().get();
    let share = |first| {
        let seeds = seeds().skip(first).step_by(threads);
        seeds.filter_map(|seed| tell(seed, true).err()).collect::<Vec<_>>()
    };
    let violations: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|it| scope.spawn(move || share(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    println!("{} seeds, {} violations", seeds().count(), violations.len());
    assert!(violations.is_empty(), "{}", violations.join("\n"));
}

#[test]
fn the_checks_fail_when_logs_are_not_pooled() {
    let violations: Vec<String> = (0..20).filter_map(|seed| tell(seed, false).err()).collect();
    let count = |words| violations.iter().filter(|it| it.contains(words)).count();
    println!("{} of 20 seeds fail without pooling", violations.len());
    assert!(count("has different frames") + count("lost a confirmed command") > 0);
}

#[test]
fn a_seed_tells_the_same_story_every_time() {
    let sent: Vec<_> = [1, 1, 2].into_iter().map(|seed| tell(seed, true).unwrap()).collect();
    assert_eq!(sent[0], sent[1]);
    assert_ne!(sent[0], sent[2]);
}
