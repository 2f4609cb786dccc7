//! The hash covers every field, and no stored value can bring the step down.

use serde_json::Value;
use sim_deterministic::units::*;
use sim_deterministic::*;

use crate::worlds::*;

/// Each way of changing one thing in `value`, as a JSON pointer and what to put there.
fn changes(value: &Value, pointer: &str, found: &mut Vec<(String, Value)>) {
    let mut put = |changed: Value| found.push((pointer.to_owned(), changed));
    match value {
        Value::Null => [Value::from(1), "x".into(), [1, 2, 3].into(), "NoPath".into()]
            .into_iter()
            .for_each(put),
        Value::Bool(flag) => put((!flag).into()),
        Value::Number(number) => match number.as_i64() {
            Some(number) => [number ^ 1, 0, -1, 65_535, i32::MAX.into(), i64::MAX, i64::MIN]
                .into_iter()
                .filter(|&other| other != number)
                .for_each(|other| put(other.into())),
            None => put((number.as_u64().unwrap() ^ 1).into()),
        },
        Value::String(text) => {
            let others = [
                &format!("{text}x"),
                "Front",
                "Back",
                "Standing",
                "Cruising",
                "OnTrack",
                "Undelivered",
                "Running",
                "Positioning",
            ];
            others.into_iter().filter(|other| other != text).for_each(|other| put(other.into()));
        }
        Value::Array(items) => {
            if let Some((_, rest)) = items.split_last() {
                put(rest.into());
            }
            items
                .iter()
                .enumerate()
                .for_each(|(index, item)| changes(item, &format!("{pointer}/{index}"), found));
        }
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, field)| changes(field, &format!("{pointer}/{key}"), found)),
    }
}

#[test]
fn changing_any_field_changes_the_hash_and_is_refused_or_safe() {
    let (mut tried, mut loaded) = (std::collections::BTreeSet::new(), 0);
    for seed in seeds(6) {
        let mut world = run(
            random_world(seed),
            seed,
            9050 + 6000 * (seed as i64 % 6),
            100,
            &mut Calls::default(),
        );
        let (hash, original) = (world.hash(), serde_json::to_value(world.snapshot()).unwrap());
        assert_eq!(world.snapshot().hash(), hash);
        let mut found = Vec::new();
        changes(&original, "", &mut found);
        let mut times_seen = std::collections::BTreeMap::new();
        for (pointer, value) in found {
            // Every field of the running state, and each field of the design, undo and passengers
            // in a few objects.
            let field = pointer.replace(|letter: char| letter.is_ascii_digit(), "");
            let seen = times_seen.entry(field.clone()).and_modify(|seen| *seen += 1).or_insert(0);
            if *seen > 12
                && ["/design", "/undo/", "/passengers/"].iter().any(|it| pointer.contains(it))
            {
                continue;
            }
            let mut changed = original.clone();
            *changed.pointer_mut(&pointer).unwrap() = value.clone();
            let Ok(snapshot) = serde_json::from_value::<Snapshot>(changed) else { continue };
            assert_ne!(snapshot.hash(), hash, "seed {seed}: {pointer} = {value}");
            tried.insert(field);
            if let Ok(mut world) = World::restore(snapshot) {
                assert_ne!(world.hash(), hash, "seed {seed}: {pointer} = {value}");
                let frame = Frame { commands: Vec::new(), ticks: Ticks(12_000) };
                let stepped =
                    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| world.step(&frame)));
                assert!(stepped.is_ok(), "seed {seed}: {pointer} = {value}");
                loaded += 1;
            }
        }
    }
    for field in [
        "Powering/horizon",
        "Braking/stop",
        "route/waiting_since",
        "Work/call",
        "Piece//limit",
        "stops//dwell",
        "outcome",
        "is_undone",
        "crowd///parties//rides//departure",
        "busy_until",
        "ever/fares",
    ] {
        assert!(tried.iter().any(|tried| tried.contains(field)), "{field} was never changed");
    }
    assert!(loaded > 1000, "only {loaded} changed worlds loaded");
}

#[test]
fn a_world_keeps_its_own_prices_through_a_save_and_sells_for_what_it_paid() {
    let mut prices = serde_json::to_value(design::Prices::default()).unwrap();
    prices["station"] = 700.into();
    let mut stored = serde_json::to_value(World::default().snapshot()).unwrap();
    stored["running"]["capital"]["prices"] = prices;
    let mut world = World::restore(serde_json::from_value(stored).unwrap()).unwrap();
    let (key, position) = (Key::counted(Author(1), 1), Position { latitude: 0, longitude: 0 });
    let station = design::Record::keyed(design::Station::new("Alder", position), key);
    world.apply(Author(1), &Command::Build(vec![station])).unwrap();

    let mut world = replay::from_bytes(&replay::to_bytes(&mut world).unwrap()).unwrap();
    assert_eq!(world.query().asset_value(), Money(700));
    world.apply(Author(1), &Command::Remove(vec![key.into()])).unwrap();
    assert_eq!(world.query().asset_value(), Money(0));
}
