//! Passengers and accounts as plain data, and as sections of the state.

use hashes::{Digest, Journal, Table};
use serde::{Deserialize, Serialize};

use super::accounts::{Hours, Totals};
use super::tally::DOUBLED;
use super::{
    Crowd, Homes, LineBook, Load, Party, Passengers, Patronage, Standing, Tally, Treasury,
    Visitors, count,
};
use crate::design::{Design, Kind, ObjectId};
use crate::encoding::FixedWidth;
use crate::encoding::fixed_width::read_records;
use crate::key::Key;
use crate::limits;
use crate::limits::is_storable;

/// More people than this never set out.
const MOST_PEOPLE: u64 = 1 << 60;

macro_rules! sections {
    ($($field:ident: $record:ty, of $kind:ident, in $($path:ident).+;)*) => {
        /// Each section's records, by the key of what they belong to.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub(crate) struct Records {
            $(pub(crate) $field: Vec<(u64, $record)>,)*
        }

        /// Any one record.
        #[derive(PartialEq, Eq, Serialize)]
        #[serde(untagged)]
        #[allow(non_camel_case_types)]
        enum Any<'a> {
            $($field { $field: &'a $record },)*
        }

        impl Records {
            /// The digest of each section from nothing.
            pub(crate) fn digests(&self) -> impl Iterator<Item = (&'static str, Digest)> {
                [$({
                    let records = self.$field.iter().map(|(key, record)| (*key, record));
                    (stringify!($field), Digest::of_section(records, FixedWidth::write))
                }),*].into_iter()
            }

            /// Reads each section from the bytes of its records, given its place among these.
            pub(crate) fn decode<'a>(section: impl Fn(usize) -> Vec<(u64, &'a [u8])>) -> Option<Self> {
                let mut places = 0..;
                Some(Self { $($field: read_records(section(places.next()?))?,)* })
            }

            /// Every record, by its section and what it belongs to, in that order.
            pub(crate) fn all(&self) -> impl Iterator<Item = ((&'static str, ObjectId), impl Serialize + Eq)> {
                let mut all = Vec::new();
                $(all.extend(self.$field.iter().map(|(key, $field)| {
                    ((stringify!($field), ObjectId::stored(Kind::$kind, *key)), Any::$field { $field })
                }));)*
                all.into_iter()
            }
        }

        impl Passengers {
            pub(crate) fn digests(&mut self) -> impl Iterator<Item = (&'static str, Digest)> {
                [$((stringify!($field), self.$($path).+.digest(FixedWidth::write))),*].into_iter()
            }

            pub(crate) fn journals(&mut self) -> impl Iterator<Item = &mut dyn Journal> {
                [$(self.$($path).+.journal()),*].into_iter()
            }

            pub(crate) fn records(&self) -> Records {
                Records { $($field: self.$($path).+.records(),)* }
            }

            /// Gives the same later, having copied nothing now.
            pub(crate) fn freeze(&mut self) -> impl FnOnce() -> Records + use<> {
                $(let $field = self.$($path).+.freeze();)*
                || Records { $($field: $field.records(),)* }
            }

            fn fill(&mut self, records: Records, design: &Design) -> Option<()> {
                $(fill(&mut self.$($path).+, records.$field, Kind::$kind, design)?;)*
                Some(())
            }
        }
    };
}

// In order of name, as a diff walks them.
sections! {
    accounts: Totals, of Company, in books.totals;
    crowd: Crowd, of Station, in crowds;
    goal: Standing, of Company, in books.standing;
    homes: Homes, of Station, in homes;
    line_book: LineBook, of Line, in books.line_books;
    line_figures: Hours, of Line, in books.lines;
    load: Load, of Train, in loads;
    patronage: Patronage, of Station, in books.patronage;
    station_figures: Hours, of Station, in books.stations;
    tally: Tally, of Company, in books.tally;
    treasury: Treasury, of Company, in books.treasury;
    visitors: Visitors, of Station, in visitors;
}

/// Fills a table, if the records are in order and each belongs to something.
fn fill<T: Clone>(
    table: &mut Table<T>,
    records: Vec<(u64, T)>,
    kind: Kind,
    design: &Design,
) -> Option<()> {
    // The accounts outlast an undo of the company's first settings.
    let exists = |key: u64| {
        if kind == Kind::Company {
            key == 0
        } else {
            design.slot_of(ObjectId::stored(kind, key)).is_some()
        }
    };
    let is_valid = records.is_sorted_by(|one, next| one.0 < next.0)
        && records.iter().all(|&(key, _)| exists(key));
    is_valid.then(|| records.into_iter().for_each(|(key, record)| table.put(key, record)))
}

impl Passengers {
    fn has_sound_tallies(&self) -> bool {
        let is_small = |tally: &Tally| tally.counts().all(|count| count < MOST_PEOPLE);
        let is_sound =
            |it: &Patronage| it.growth <= DOUBLED && is_small(&it.today) && is_small(&it.yesterday);
        let tally = self.tally();
        is_small(&tally)
            && self.books.patronage.iter().all(|(_, it)| is_sound(it))
            && tally.wanted == tally.set_out + tally.declined.iter().sum::<u64>() + self.at_home()
    }

    /// The passengers that [`Self::records`] came from, if any could have.
    pub(crate) fn restore(records: Records, design: &Design) -> Option<Self> {
        let mut passengers = Self::default();
        passengers.fill(records, design)?;
        let queued = passengers.crowds.iter();
        passengers.queue =
            queued.filter_map(|(key, crowd)| Some((crowd.queued?, Key::from_raw(key)))).collect();
        let rides = |party: &Party| !party.rides.is_empty();
        let is_load = |load: &Load| {
            is_storable(load.busy_until)
                && load.parties.iter().all(rides)
                && count(&load.parties) <= u64::from(limits::CAPACITY.0)
        };
        let count = passengers.headcount();
        let ended = count.delivered.saturating_add(count.gave_up);
        let is_valid = passengers.loads.iter().all(|(_, load)| is_load(load))
            && passengers.has_sound_tallies()
            && count.spawned < MOST_PEOPLE
            && count.spawned == ended.saturating_add(count.travelling)
            && (count.travelling == 0 || design.company().passengers.is_some());
        is_valid.then_some(passengers)
    }
}
