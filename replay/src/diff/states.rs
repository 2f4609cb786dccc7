//! Comparing two states, section by section and record by record, as they are hashed.

use hashes::Hash;
use sim_deterministic::design::{Kind, ObjectId};
use sim_deterministic::encoding::encode;
use sim_deterministic::{Snapshot, World};

use super::{Diff, Difference, fields};
use crate::describe::{Describer, Tree};

/// The most differences that are put into words.
const MOST_LISTED: usize = 10_000;

/// The records that differ between two lists in key order, or that only one has.
fn unequal<K: Ord + Copy, T: PartialEq>(
    lists: [impl Iterator<Item = (K, T)>; 2],
) -> impl Iterator<Item = (K, [Option<T>; 2])> {
    let mut lists = lists.map(Iterator::peekable);
    let pairs = std::iter::from_fn(move || {
        let key = lists.iter_mut().filter_map(|list| Some(list.peek()?.0)).min()?;
        Some((key, lists.each_mut().map(|list| Some(list.next_if(|next| next.0 == key)?.1))))
    });
    pairs.filter(|(_, [a, b])| a != b)
}

impl Diff {
    /// Compares two worlds as they stand.
    pub fn of_worlds(a: &World, b: &World) -> Self {
        let mut diff = Self::default();
        diff.compare([&a.snapshot(), &b.snapshot()]);
        diff.tick = (!diff.differences.is_empty()).then_some(diff.compared_at);
        diff
    }

    fn add(&mut self, make: impl FnOnce() -> Difference) {
        match self.differences.len() < MOST_LISTED {
            true => self.differences.push(make()),
            false => self.unlisted += 1,
        }
    }

    fn add_plain(&mut self, object: &str, field: &str, values: [String; 2]) {
        if values[0] != values[1] {
            self.add(|| Difference {
                object: object.into(),
                id: None,
                field: field.into(),
                values,
            });
        }
    }

    fn add_fields(&mut self, words: Describer<'_>, id: ObjectId, [a, b]: [Tree; 2]) {
        fields::compare([&a, &b], "", &mut |field, values| {
            self.add(|| Difference {
                object: words.object(id),
                id: Some(id.to_string()),
                field: field.to_owned(),
                values: words.contrast(values),
            });
        });
    }

    /// Lists every field in which two states differ. They need not be sound.
    pub(super) fn compare(&mut self, states: [&Snapshot; 2]) {
        let words = Describer::States(states);
        self.compared_at = states[0].tick().min(states[1].tick());
        self.add_plain("the world", "time", states.map(|state| format!("{} s", state.tick())));
        let designs =
            states.map(|state| state.objects().iter().map(|object| (object.id(), object)));
        for (id, objects) in unequal(designs) {
            let exists =
                |object: Option<_>| Tree::Record(vec![("exists", Tree::Flag(object.is_some()))]);
            match objects {
                [Some(a), Some(b)] => self.add_fields(words, id, [a, b].map(fields::record_of)),
                _ => self.add_fields(words, id, objects.map(exists)),
            }
        }
        for (key, trains) in unequal(states.map(Snapshot::trains)) {
            // A train that only one side has is listed with the design.
            if let [Some(a), Some(b)] = trains {
                self.add_fields(words, key.into(), [a, b].map(Tree::of));
            }
        }
        for ((section, id), records) in unequal(states.map(Snapshot::passengers)) {
            let absent = || Tree::Record(vec![(section, Tree::Nothing)]);
            self.add_fields(words, id, records.map(|it| it.as_ref().map_or_else(absent, Tree::of)));
        }
        if states[0].capital() != states[1].capital() {
            let company = ObjectId::stored(Kind::Company, 0);
            self.add_fields(words, company, states.map(|state| Tree::of(state.capital())));
        }
        for (author, counters) in unequal(states.map(|state| state.counters().iter().copied())) {
            let counters =
                counters.map(|counter| counter.map_or("none".into(), |last| last.to_string()));
            self.add_plain(&format!("player {}", author.0), "last_key_counter", counters);
        }
        for ((author, _), steps) in unequal(states.map(Snapshot::undo_steps)) {
            let summary = |step| format!("edit {:.8}", Hash::of(&encode(step)).to_string());
            let steps = steps.map(|step| step.map_or("none".into(), summary));
            self.add_plain(&format!("player {}", author.0), "undo_history", steps);
        }
        let outcomes = states.map(|state| state.outcome_hash().to_string());
        self.add_plain("the calls made so far", "outcome_hash", outcomes);
    }
}
