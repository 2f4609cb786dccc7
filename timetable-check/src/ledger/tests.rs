//! Ledgers that are written and read back.

use super::lines::sealed;
use super::*;
use crate::describe::HOUR;
use crate::findings::FindingKind;

/// An hour of the built-in world under random delays, which has holds and unmade calls.
fn sample() -> String {
    use sim_deterministic::design::{Company, Delays};
    use sim_deterministic::units::{Permille, Seconds};
    let mut world = generators::demo().unwrap().world;
    let delays = Some(Delays { seed: 1, chance: Permille(200), longest: Seconds(400) });
    let command = sim_deterministic::Command::SetCompany(Company { delays, ..Company::default() });
    world.apply(sim_deterministic::Author::SCENARIO, &command).unwrap();
    let terms = RunSettings { length: Some(HOUR), date: "2026-03-10".parse().ok() };
    let design = design_hashes(world.design(), false);
    let finding = Finding {
        kind: FindingKind::Unroutable,
        line: "No \"line\" | at all".into(),
        trip: "7".into(),
        departure: Some(HOUR),
        stop: None,
        text: "it ;cannot".into(),
        is_new: false,
    };
    let other = Finding { departure: None, stop: Some("-".into()), ..finding.clone() };
    write(&Ledger {
        rules: sim_deterministic::RULES_VERSION,
        terms,
        origin: terms.date,
        design,
        keeps_hashes: true,
        fleet: [(("Coast".into(), "Unit".into()), 3)].into(),
        findings: Some(vec![finding, other]),
        outcome: crate::outcome::watch(world, HOUR, &|_| {}).unwrap(),
        ..Ledger::default()
    })
}

#[test]
fn a_ledger_reads_back_as_it_was_written_whatever_its_line_ends() {
    let text = sample();
    assert!(
        [" checked ", " held ", " after ", "x/x", "finding "]
            .iter()
            .all(|mark| text.contains(mark)),
        "{text}"
    );
    for saved in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"))] {
        assert_eq!(write(&read(&saved).ok().unwrap()), text);
    }
}

#[test]
fn a_flipped_bit_is_damage_on_its_own_line() {
    let text = sample();
    for at in (0..40).chain((40..text.len() - 1).step_by(53)) {
        if text.as_bytes()[at] == b'\n' {
            continue;
        }
        let mut bytes = text.clone().into_bytes();
        bytes[at] ^= 1 << (at % 8);
        let line = 1 + text[..at].matches('\n').count();
        let error = read(&String::from_utf8_lossy(&bytes)).err();
        assert!(matches!(error, Some(LedgerError::Damaged { line: it, .. }) if it == line), "{at}");
    }
}

#[test]
fn a_ledger_that_is_cut_off_anywhere_is_damaged() {
    let text = sample();
    let lines: Vec<&str> = text.lines().collect();
    for kept in 0..lines.len() {
        let error = read(&lines[..kept].join("\n")).err();
        assert!(matches!(error, Some(LedgerError::Damaged { .. })), "{}", lines[kept]);
    }
}

#[test]
fn any_list_of_days_reads_back_and_a_year_of_weekdays_is_one_range() {
    let (mut dice, origin) = (fastrand::Rng::with_seed(1), "2026-01-01".parse().ok());
    for _ in 0..300 {
        let (week, noise) = (dice.u8(1..128), dice.u8(..3));
        let days: Vec<i64> =
            (0..90).filter(|day| (week >> (day % 7) & 1 == 1) != (dice.u8(..40) < noise)).collect();
        for origin in [origin, None] {
            assert_eq!(times::read_days(&times::days(&days, origin), origin).unwrap(), days);
        }
    }
    let weekdays: Vec<i64> = (0..365).filter(|day| !matches!(day % 7, 2 | 3)).collect();
    assert_eq!(times::days(&weekdays, origin), "2026-01-01..2026-12-31/1100111");
}

#[test]
fn another_version_is_not_damage_and_keeps_its_terms() {
    let text = sample();
    let known = sim_deterministic::RULES_VERSION;
    let other = text.replace(&sealed(&format!("rules {known}")), &sealed("rules 999"));
    assert_eq!(read(&other).err(), Some(LedgerError::Version { what: "rules", found: 999, known }));
    assert_eq!(read_terms(&other), read(&text).ok().unwrap().terms);
}
