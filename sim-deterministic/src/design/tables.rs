//! One hashed table for each kind of object, and the types that stand for any of them.

use std::fmt;

use hashes::{ChunkSize, Hash, Journal, Slot, Table};
use serde::{Deserialize, Serialize};

use super::{
    Company, Depot, Line, Node, Piece, Platform, Run, Signal, Station, Stock, Train, Walk,
};
use crate::encoding::{Malformed, decode_next, encode_into};
use crate::key::Key;

/// A kind of record in the design.
pub trait Record: Clone + sealed::Stored + 'static {
    /// Which kind this is.
    const KIND: Kind;

    /// This record under a key.
    fn keyed(self, key: Key<Self>) -> Object;
}

mod sealed {
    pub trait Stored: Sized {
        fn table(design: &super::Design) -> &hashes::Table<Self>;
        fn within(object: &super::Object) -> Option<&Self>;
    }
}

/// The kind and key of any object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObjectId {
    pub(crate) kind: Kind,
    pub(crate) key: u64,
}

impl ObjectId {
    /// The object of a kind whose key is stored as this number.
    pub fn stored(kind: Kind, key: u64) -> Self {
        Self { kind, key }
    }

    /// Its key, if it is of this kind.
    pub fn key<T: Record>(self) -> Option<Key<T>> {
        (self.kind == T::KIND).then(|| Key::from_raw(self.key))
    }

    /// Its kind.
    pub fn kind(self) -> Kind {
        self.kind
    }
}

impl<T: Record> From<Key<T>> for ObjectId {
    fn from(key: Key<T>) -> Self {
        Self { kind: T::KIND, key: key.raw() }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.kind.name(), Key::<()>::from_raw(self.key))
    }
}

macro_rules! kinds {
    ($($kind:ident in $table:ident as $name:literal, chunks $bits:literal;)*) => {
        /// The kinds of object. Each refers only to kinds before it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Kind {
            $(#[doc = concat!("A ", $name, ".")] $kind,)*
        }

        impl Kind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its name in messages, and the name of its section in the hash tree.
            pub fn name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }
        }

        /// Any object with its key.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Object {
            $(#[doc = concat!("A ", $name, ".")] $kind(Key<$kind>, $kind),)*
        }

        impl Object {
            /// Its kind and key.
            pub fn id(&self) -> ObjectId {
                match self { $(Self::$kind(key, _) => (*key).into(),)* }
            }

            /// Reads the record that `bytes` begin with.
            pub(crate) fn decode_next(id: ObjectId, bytes: &mut &[u8]) -> Result<Self, Malformed> {
                Ok(match id.kind {
                    $(Kind::$kind => Self::$kind(Key::from_raw(id.key), decode_next(bytes, usize::MAX)?),)*
                })
            }

            /// The hash of each section from nothing, given all objects in order of id.
            pub(crate) fn hash_sections(all: &[Self]) -> Vec<(&'static str, Option<Hash>)> {
                vec![$({
                    let records: Vec<(u64, &$kind)> = (all.iter())
                        .filter_map(|object| Some((object.id().key, object.record()?)))
                        .collect();
                    ($name, hashes::hash_section(ChunkSize($bits), &records, encode_into))
                }),*]
            }
        }

        /// Everything that was built and planned. Only commands change it.
        #[derive(Clone)]
        pub struct Design {
            $(pub(crate) $table: Table<$kind>,)*
            /// How often each object is referred to, by kind and slot. A cache.
            mentions: [Vec<u32>; Kind::ALL.len()],
        }

        impl Design {
            pub(crate) fn new() -> Self {
                Self { $($table: Table::new(ChunkSize($bits)),)* mentions: Default::default() }
            }

            pub(crate) fn slot_of(&self, id: ObjectId) -> Option<Slot> {
                match id.kind { $(Kind::$kind => self.$table.slot(id.key),)* }
            }

            /// How many objects of a kind there are.
            pub fn count(&self, kind: Kind) -> usize {
                match kind { $(Kind::$kind => self.$table.count(),)* }
            }

            /// A copy of any object.
            pub fn object(&self, id: ObjectId) -> Option<Object> {
                match id.kind {
                    $(Kind::$kind => {
                        Some(self.$table.get(id.key)?.clone().keyed(Key::from_raw(id.key)))
                    })*
                }
            }

            /// A copy of every object, in order of id.
            pub fn objects(&self) -> Vec<Object> {
                let mut all = Vec::new();
                $(all.extend(self.iter::<$kind>().map(|(key, record)| record.clone().keyed(key)));)*
                all
            }

            pub(crate) fn put(&mut self, object: Object) {
                match object { $(Object::$kind(key, record) => self.$table.put(key.raw(), record),)* };
            }

            pub(crate) fn remove(&mut self, id: ObjectId) {
                match id.kind { $(Kind::$kind => drop(self.$table.remove(id.key)),)* }
            }

            pub(crate) fn hash_sections(&mut self) -> Vec<(&'static str, Option<Hash>)> {
                vec![$(($name, self.$table.hash(encode_into))),*]
            }

            /// The journal of each kind, in order.
            pub(crate) fn journals(&mut self) -> [Journal<'_>; Kind::ALL.len()] {
                [$(self.$table.journal()),*]
            }

            /// Visits each chunk of a design that has just been hashed, in order of id.
            pub(crate) fn each_chunk(
                &self,
                mut visit: impl FnMut(Kind, Hash, &mut dyn ExactSizeIterator<Item = Object>),
            ) {
                $(for (hash, slots) in self.$table.chunks() {
                    let table = &self.$table;
                    let copy = |slot| table[slot].clone().keyed(Key::from_raw(table.key(slot)));
                    visit(Kind::$kind, hash, &mut slots.map(copy));
                })*
            }
        }

        $(
            impl Record for $kind {
                const KIND: Kind = Kind::$kind;

                fn keyed(self, key: Key<Self>) -> Object {
                    Object::$kind(key, self)
                }
            }

            impl sealed::Stored for $kind {
                fn table(design: &Design) -> &Table<Self> {
                    &design.$table
                }

                fn within(object: &Object) -> Option<&Self> {
                    if let Object::$kind(_, record) = object { Some(record) } else { None }
                }
            }
        )*
    };
}

kinds! {
    Company in companies as "company", chunks 4;
    Node in nodes as "node", chunks 6;
    Piece in pieces as "piece", chunks 6;
    Signal in signals as "signal", chunks 6;
    Station in stations as "station", chunks 6;
    Walk in walks as "walk", chunks 6;
    Platform in platforms as "platform", chunks 6;
    Depot in depots as "depot", chunks 4;
    Stock in stock as "stock", chunks 4;
    Line in lines as "line", chunks 4;
    Run in runs as "run", chunks 4;
    Train in trains as "train", chunks 4;
}

impl Object {
    /// Its record, if it is of this kind.
    pub fn record<T: Record>(&self) -> Option<&T> {
        T::within(self)
    }
}

impl Design {
    /// The record of a key.
    #[inline]
    pub fn get<T: Record>(&self, key: Key<T>) -> Option<&T> {
        T::table(self).get(key.raw())
    }

    /// Every record of one kind, in key order.
    pub fn iter<T: Record>(&self) -> impl Iterator<Item = (Key<T>, &T)> {
        (T::table(self).iter()).map(|(key, record)| (Key::from_raw(key), record))
    }

    /// The record at one place in key order.
    pub fn nth<T: Record>(&self, place: usize) -> Option<(Key<T>, &T)> {
        let table = T::table(self);
        let slot = table.nth(place)?;
        Some((Key::from_raw(table.key(slot)), &table[slot]))
    }

    /// The slot of an object that another refers to, and that therefore exists.
    #[inline]
    pub(crate) fn slot<T: Record>(&self, key: Key<T>) -> Slot {
        (T::table(self).slot(key.raw())).expect("commands leave no reference dangling")
    }

    /// How often other objects refer to this one.
    pub(crate) fn mentions(&self, id: ObjectId) -> u32 {
        let column = &self.mentions[id.kind as usize];
        let count = self.slot_of(id).and_then(|slot| column.get(slot.index()));
        count.copied().unwrap_or(0)
    }

    /// Counts the references that an object makes, or with -1 stops counting them.
    pub(crate) fn count_mentions(&mut self, object: &Object, change: i32) {
        for id in object.references() {
            let slot = self.slot_of(id).expect("references are checked in planning");
            let count = crate::cell(&mut self.mentions[id.kind as usize], slot);
            *count = count.wrapping_add_signed(change);
        }
    }
}
