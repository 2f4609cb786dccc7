//! Ids that no other row of a table has.

use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Ids {
    taken: HashSet<String>,
    /// The last number that was tried after each wanted id.
    repeats: HashMap<String, u32>,
}

impl Ids {
    /// The wanted id if it is free, or else `wanted (2)`, `wanted (3)` and so on.
    pub(super) fn take(&mut self, wanted: String) -> String {
        let mut id = wanted.clone();
        while !self.taken.insert(id.clone()) {
            let repeat = self.repeats.entry(wanted.clone()).or_insert(1);
            *repeat += 1;
            id = format!("{wanted} ({repeat})");
        }
        id
    }

    /// An id for each that is wanted. Those that are marked as a feed's own choose first.
    pub(super) fn take_all(&mut self, mut wanted: Vec<(String, bool)>) -> Vec<String> {
        for own in [true, false] {
            for (id, _) in wanted.iter_mut().filter(|(_, is_own)| *is_own == own) {
                *id = self.take(std::mem::take(id));
            }
        }
        wanted.into_iter().map(|(id, _)| id).collect()
    }
}
