//! Kept digests against their definition.

use std::cell::Cell;
use std::collections::BTreeMap;

use hashes::{
    Codec, Column, Digest, Encoding, PAGE, SharedTable, Slot, Table, hash_sections, read_journal,
};

fn encode(value: &u32, buffer: &mut Encoding) {
    buffer.append(&value.to_le_bytes());
}

const CODEC: Codec<u32> = Codec {
    encode,
    pack: |value, bytes| bytes.extend(value.to_le_bytes()),
    unpack: |bytes| u32::from_le_bytes(bytes.split_off(..4).unwrap().try_into().unwrap()),
};

fn from_nothing(model: &BTreeMap<u64, u32>) -> Digest {
    Digest::of_section(model.iter().map(|(&key, value)| (key, value)), encode)
}

#[test]
fn the_digest_depends_on_the_records_and_not_on_their_history() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut table, mut shared_table, mut model) =
            (Table::default(), SharedTable::new(CODEC, false), BTreeMap::new());
        let (stride, mut frozen) = ([1, 3, u64::MAX / 3000][seed as usize % 3], None);
        for step in 0..5000 {
            // Keys come in order at first, as they do in loading.
            let key = stride * if step < 1500 { 2 * u64::from(step) } else { random.u64(0..3000) };
            if step >= 1500 && random.u8(0..3) == 0 {
                assert_eq!(table.remove(key), model.remove(&key));
                shared_table.remove(key);
            } else {
                *table.entry(key, || 0) = step;
                shared_table.put(key, step);
                model.insert(key, step);
            }
            if random.u8(0..100) == 0 {
                let records = || model.iter().map(|(&key, value)| (key, value));
                assert!(
                    table.iter().eq(records()) && shared_table.iter().eq(records()),
                    "seed {seed}"
                );
                assert_eq!(
                    [table.digest(encode), shared_table.digest()],
                    [from_nothing(&model); 2]
                );
                let place = random.usize(..=model.len());
                assert_eq!(
                    shared_table.nth(place).map(|slot| shared_table.key(slot)),
                    model.keys().nth(place).copied()
                );
                if let Some((copy, then)) = frozen.replace((shared_table.frozen(), model.clone())) {
                    assert!(copy.iter().map(|(key, &value)| (key, value)).eq(then));
                }
            }
        }
        model.keys().for_each(|&key| assert!(table.remove(key).is_some()));
        assert_eq!(table.digest(encode), Digest::default());
    }
}

#[test]
fn packing_a_large_shelf_does_not_show() {
    let (mut shared_table, mut model) = (SharedTable::new(CODEC, true), BTreeMap::new());
    let mut random = fastrand::Rng::with_seed(1);
    for step in 0..60_000 {
        let key = if step < 50_000 { step.into() } else { random.u64(0..50_000) };
        if step >= 50_000 && random.bool() {
            shared_table.remove(key);
            model.remove(&key);
        } else {
            shared_table.put(key, step);
            model.insert(key, step);
        }
        if step % 1000 == 0 {
            shared_table.pack();
        }
    }
    shared_table.pack();
    assert!(shared_table.frozen().iter().eq(model.iter().map(|(&key, value)| (key, value))));
    assert_eq!(shared_table.digest(), from_nothing(&model));
}

#[test]
fn one_write_rehashes_one_record() {
    let mut table = Table::default();
    (0..100_000).for_each(|key| table.put(key, 0));
    let before = table.digest(encode);
    table.put(54_321, 1);
    let encoded = Cell::new(0);
    let after = table.digest(|value, buffer| {
        encoded.set(encoded.get() + 1);
        encode(value, buffer);
    });
    assert!(before != after && encoded.get() == 1);
}

#[test]
fn an_empty_section_adds_nothing_and_a_name_and_a_key_count() {
    let (digest, empty) = (from_nothing(&[(1, 7), (2, 8)].into()), Digest::default());
    let trains = hash_sections(&[("trains", digest)]);
    assert_eq!(trains, hash_sections(&[("trains", digest), ("passengers", empty)]));
    assert_ne!(trains, hash_sections(&[("trains", empty), ("passengers", digest)]));
    assert_ne!(digest, from_nothing(&[(1, 8), (2, 7)].into()));
}

#[test]
fn a_journal_adds_up_to_the_records_and_holds_only_what_changed() {
    for seed in 0..10 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut table = Table::default();
        (0..1500).for_each(|key| table.put(key, 0));
        table.digest(encode);
        assert!(table.journal().take().is_none());
        table.journal().start();
        let mut copy = BTreeMap::new();
        for step in 0..300 {
            let edits = random.usize(0..12);
            for _ in 0..edits {
                match (random.u8(0..5), 200 * random.u64(0..8)) {
                    (0 | 1, key) => _ = table.remove(key),
                    (2 | 3, key) => table.put(key, step),
                    _ => _ = table.digest(encode),
                }
            }
            table.digest(encode);
            let changed = table.journal().take().unwrap();
            assert!(step == 0 || read_journal(&changed).count() <= edits);
            for (key, bytes) in read_journal(&changed) {
                copy.remove(&key);
                copy.extend(
                    bytes.map(|bytes| (key, u32::from_le_bytes(bytes.try_into().unwrap()))),
                );
            }
            assert!(copy.iter().map(|(&key, value)| (key, value)).eq(table.iter()), "seed {seed}");
        }
    }
}

#[test]
fn a_frozen_column_keeps_its_records_and_only_a_page_that_is_written_is_copied() {
    thread_local!(static COPIES: Cell<usize> = const { Cell::new(0) });
    struct Counted(usize);
    impl Clone for Counted {
        fn clone(&self) -> Self {
            COPIES.set(COPIES.get() + 1);
            Self(self.0)
        }
    }
    let mut column = Column::default();
    (0..3 * PAGE).for_each(|place| column.put(Slot::at(place), place as u64, Counted(place)));
    let frozen = column.freeze();
    assert_eq!((column[Slot::at(5)].0, COPIES.get()), (5, 0));

    column[Slot::at(5)].0 = 0;
    column.remove(Slot::at(6));
    assert_eq!((column[Slot::at(5)].0, COPIES.get()), (0, PAGE));
    assert!(frozen.iter().map(|(_, record)| record.0).eq(0..3 * PAGE));

    drop(frozen);
    column[Slot::at(PAGE)].0 = 0;
    assert_eq!((column.freeze().iter().count(), COPIES.get()), (3 * PAGE - 1, PAGE));

    // A table's records are large, so it copies only the one that is written.
    let mut table = Table::default();
    (0..100).for_each(|key| table.put(key, Counted(key as usize)));
    COPIES.set(0);
    let frozen = table.freeze();
    table.entry(7, || unreachable!()).0 = 0;
    assert_eq!(COPIES.get(), 1);
    assert!(frozen.records().iter().map(|(_, record)| record.0).eq(0..100));
}
