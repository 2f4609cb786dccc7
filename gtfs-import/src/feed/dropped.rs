//! The list of what a feed holds and the timetable does not.

use std::collections::BTreeSet;

use authoring::track::{Dropped, TripFault};

/// Entries name ids and values, never line numbers, so that row order does not change the list.
#[derive(Default)]
pub(super) struct DropList {
    entries: Vec<Dropped>,
    /// Entries that can be met many times over, such as a route for each of its trips.
    once: BTreeSet<Dropped>,
    /// The first by sort order of the rows that could not be read.
    bad_row: Option<Dropped>,
}

impl DropList {
    /// Lists one run or call. Two that read alike are two entries, so that the counts add up.
    pub(super) fn count(&mut self, what: String, why: &str, fault: Option<TripFault>) {
        self.entries.push(Dropped { what, why: why.to_owned(), fault: fault.map(Box::new) });
    }

    /// Lists anything else, once however often it is met.
    pub(super) fn note(&mut self, what: String, why: impl Into<String>) {
        self.once.insert(Dropped { fault: None, what, why: why.into() });
    }

    /// Lists a fault that may be why a feed seems to have no rail or no service.
    pub(super) fn note_bad_row(&mut self, what: String, why: impl Into<String>) {
        let entry = Dropped { fault: None, what, why: why.into() };
        if self.bad_row.as_ref().is_none_or(|first| entry < *first) {
            self.bad_row = Some(entry.clone());
        }
        self.once.insert(entry);
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len() + self.once.len()
    }

    /// A clause for the end of an error message, or nothing when every row was read.
    pub(super) fn example_of_bad_row(&self) -> String {
        example(self.bad_row.as_ref())
    }

    /// A clause for the end of an error message that shows why rail runs were lost.
    pub(super) fn example_of_rail(&self) -> String {
        example(self.entries.first().or(self.bad_row.as_ref()))
    }

    pub(super) fn into_sorted(mut self) -> Vec<Dropped> {
        self.entries.extend(self.once);
        self.entries.sort();
        self.entries
    }
}

fn example(entry: Option<&Dropped>) -> String {
    entry.map_or_else(String::new, |Dropped { what, why, .. }| {
        format!("; {what} was dropped because {why}")
    })
}

/// Writes seconds from the start of a service day as GTFS does.
pub(super) fn clock(seconds: u32) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
