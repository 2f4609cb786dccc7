//! The kept tree against its definition.

use std::cell::Cell;
use std::collections::BTreeMap;

use hashes::{ChunkSize, Hash, Table, hash_section, hash_sections};

fn encode(value: &u32, buffer: &mut Vec<u8>) {
    buffer.extend(value.to_le_bytes());
}

#[test]
fn the_hash_depends_on_the_records_and_not_on_their_history() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = ChunkSize(random.u32(0..3));
        let (mut table, mut model) = (Table::new(size), BTreeMap::new());
        for step in 0..3000 {
            let key = random.u64(0..600);
            match (random.u8(0..3), table.slot(key)) {
                (0, _) => assert_eq!(table.remove(key), model.remove(&key)),
                (1, Some(slot)) => {
                    table[slot] = step;
                    model.insert(key, step);
                }
                _ => {
                    table.put(key, step);
                    model.insert(key, step);
                }
            }
            if random.u8(0..12) == 0 {
                let records: Vec<_> = model.clone().into_iter().collect();
                assert!(table.iter().map(|(key, &value)| (key, value)).eq(records.clone()));
                assert_eq!(table.hash(encode), hash_section(size, &records, encode), "seed {seed}");
            }
        }
        model.keys().for_each(|&key| assert!(table.remove(key).is_some()));
        assert_eq!(table.hash(encode), None);
    }
}

#[test]
fn one_write_rehashes_one_chunk() {
    let mut table = Table::new(ChunkSize(4));
    let slots: Vec<_> = (0..100_000).map(|key| table.put(key, 0)).collect();
    let before = table.hash(encode);
    table[slots[54_321]] = 1;
    let encoded = Cell::new(0);
    let after = table.hash(|value, buffer| {
        encoded.set(encoded.get() + 1);
        encode(value, buffer);
    });
    assert_ne!(before, after);
    assert!((1..200).contains(&encoded.get()), "{encoded:?} records");
}

#[test]
fn an_empty_section_adds_nothing_and_a_name_counts() {
    let hash = Some(Hash::of(b"records"));
    let trains = hash_sections(&[("trains", hash)]);
    assert_eq!(trains, hash_sections(&[("trains", hash), ("passengers", None)]));
    assert_ne!(trains, hash_sections(&[("trains", None), ("passengers", hash)]));
}

#[test]
fn a_journal_adds_up_to_the_records_and_holds_only_what_changed() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut table = Table::new(ChunkSize(random.u32(0..3)));
        (0..300).for_each(|key| _ = table.put(key, 0));
        table.hash(encode);
        assert!(table.journal().take().is_empty());
        table.journal().start();
        let mut copy = BTreeMap::new();
        for step in 0..300 {
            let edits = random.usize(0..8);
            for _ in 0..edits {
                match (random.u8(0..4), random.u64(0..300)) {
                    (0 | 1, key) => _ = table.remove(key),
                    (2, key) => _ = table.put(key, step),
                    _ => _ = table.hash(encode),
                }
            }
            table.hash(encode);
            let changed = table.journal().take();
            assert!(step == 0 || changed.len() <= 2 * edits);
            copy.extend(changed);
            let records = table
                .iter()
                .flat_map(|(key, value)| key.to_le_bytes().into_iter().chain(value.to_le_bytes()));
            assert!(copy.values().flatten().copied().eq(records), "seed {seed}, step {step}");
        }
    }
}
