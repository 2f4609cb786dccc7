//! Ledgers that are written and read back.

use super::lines::sealed;
use super::*;
use crate::describe::HOUR;

/// An hour of the built-in world under random delays, which has holds and unmade calls.
fn sample() -> String {
    use sim_deterministic::design::{Company, Delays};
    use sim_deterministic::units::{Permille, Seconds};
    let mut world = generators::demo().unwrap().world;
    let delays = Some(Delays { seed: 1, chance: Permille(200), longest: Seconds(400) });
    let command = sim_deterministic::Command::SetCompany(Company { delays, ..Company::default() });
    world.apply(sim_deterministic::Author::SCENARIO, &command).unwrap();
    let terms = RunSettings { length: Some(HOUR), date: "2026-03-10".parse().ok() };
    let design = design_hashes(world.design());
    write(&Ledger {
        rules: sim_deterministic::RULES_VERSION,
        terms,
        design,
        outcome: crate::outcome::watch(world, HOUR, &|_| {}).unwrap(),
    })
}

#[test]
fn a_ledger_reads_back_as_it_was_written_whatever_its_line_ends() {
    let text = sample();
    assert!([",<", ",>", "x/x"].iter().all(|mark| text.contains(mark)), "{text}");
    for saved in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"))] {
        assert_eq!(write(&read(&saved).ok().unwrap()), text);
    }
}

#[test]
fn a_flipped_bit_is_damage_on_its_own_line() {
    let text = sample();
    for at in (0..40).chain((40..text.len() - 1).step_by(53)) {
        let mut bytes = text.clone().into_bytes();
        bytes[at] ^= 1 << (at % 8);
        let line = 1 + text[..at].matches('\n').count();
        let error = read(&String::from_utf8_lossy(&bytes)).err();
        assert!(matches!(error, Some(LedgerError::Damaged { line: it, .. }) if it == line), "{at}");
    }
}

#[test]
fn a_lost_line_is_damage() {
    let text = sample();
    let lines: Vec<&str> = text.lines().collect();
    for lost in 0..lines.len() {
        let error = read(&[&lines[..lost], &lines[lost + 1..]].concat().join("\n")).err();
        assert!(matches!(error, Some(LedgerError::Damaged { .. })), "{}", lines[lost]);
    }
}

#[test]
fn another_version_is_not_damage_and_keeps_its_terms() {
    let text = sample();
    let known = sim_deterministic::RULES_VERSION;
    let other = text.replace(&sealed(&format!("rules {known}")), &sealed("rules 999"));
    assert_eq!(read(&other).err(), Some(LedgerError::Version { what: "rules", found: 999, known }));
    assert_eq!(read_terms(&other), read(&text).ok().unwrap().terms);
}
