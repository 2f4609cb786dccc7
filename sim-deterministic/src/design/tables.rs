//! One hashed table for each kind of object, and the types that stand for any of them.

use std::fmt;

use hashes::{Digest, Frozen, Hash, SharedTable, Slot, hash_sections};
use serde::{Deserialize, Serialize};

use super::mentions::Mentions;
use super::{
    Company, Coupling, Depot, DirectedTrack, Line, Node, Piece, Platform, Prices, Run, Signal,
    Station, Stock, Train, Transfer, Walk,
};
use crate::columns::cell_or;
use crate::encoding::{FixedWidth, codec};
use crate::key::{Key, Keyed};

/// A kind of record in the design.
pub trait Record: Clone + Keyed + sealed::Stored + 'static {
    /// Which kind this is.
    const KIND: Kind;

    /// This record under a key.
    fn keyed(self, key: Key<Self>) -> Object;
}

mod sealed {
    pub trait Stored: Sized {
        fn table(design: &super::Design) -> &hashes::SharedTable<Self>;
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
    ($($kind:ident in $table:ident as $name:literal;)*) => {
        /// The kinds of object. Each refers only to kinds before it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Kind {
            $(#[doc = concat!("A ", $name, ".")] $kind,)*
        }

        impl Kind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// Its name in messages, and the name of its section of the state.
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

            pub(crate) fn as_ref(&self) -> ObjectRef<'_> {
                match self { $(Self::$kind(key, record) => ObjectRef::$kind(*key, record),)* }
            }

            /// The digest of each section from nothing.
            pub(crate) fn digests(all: &[Self]) -> Vec<(&'static str, Digest)> {
                vec![$({
                    let records = all.iter().filter_map(|it| Some((it.id().key, it.record::<$kind>()?)));
                    ($name, Digest::of_section(records, FixedWidth::write))
                }),*]
            }
        }

        impl FixedWidth for Kind {
            fn write(&self, bytes: &mut hashes::Encoding) {
                self.name().to_owned().write(bytes);
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                let name = String::read(bytes)?;
                Self::ALL.iter().copied().find(|kind| kind.name() == name)
            }
        }

        impl FixedWidth for Object {
            fn write(&self, bytes: &mut hashes::Encoding) {
                self.id().write(bytes);
                match self { $(Self::$kind(_, record) => record.write(bytes),)* }
            }

            fn read(bytes: &mut &[u8]) -> Option<Self> {
                let ObjectId { kind, key } = ObjectId::read(bytes)?;
                match kind { $(Kind::$kind => Some($kind::read(bytes)?.keyed(Key::from_raw(key))),)* }
            }
        }

        /// An object that is only borrowed.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum ObjectRef<'a> {
            $($kind(Key<$kind>, &'a $kind),)*
        }

        impl ObjectRef<'_> {
            pub(crate) fn id(self) -> ObjectId {
                match self { $(Self::$kind(key, _) => key.into(),)* }
            }

            pub(crate) fn to_object(self) -> Object {
                match self { $(Self::$kind(key, record) => record.clone().keyed(key),)* }
            }
        }

        /// The design at one moment. It shares its records with the world's.
        #[derive(Clone)]
        pub(crate) struct FrozenDesign {
            $($table: Frozen<$kind>,)*
            pub(crate) count: usize,
            pub(crate) hash: Hash,
        }

        impl FrozenDesign {
            /// Every object, in order of id.
            pub(crate) fn iter(&self) -> impl Iterator<Item = ObjectRef<'_>> {
                std::iter::empty()$(.chain(
                    [&self.$table].into_iter().flat_map(Frozen::iter)
                        .map(|(key, record)| ObjectRef::$kind(Key::from_raw(key), record))
                ))*
            }
        }

        /// Everything that was built and planned. Only commands change it.
        #[derive(Clone)]
        pub struct Design {
            $(pub(crate) $table: SharedTable<$kind>,)*
            pub(crate) prices: Prices,
            /// The company in force, which is read too often to be looked up.
            pub(super) company: Company,
            /// By kind.
            mentions: [Mentions; Kind::ALL.len()],
            /// The ends of each platform, by slot. A cache.
            berths: Vec<[DirectedTrack; 2]>,
        }

        impl Design {
            pub(crate) fn new() -> Self {
                Self { $($table: SharedTable::new(codec(), Kind::$kind.is_seldom_read()),)* prices: Prices::default(), company: Company::IDEAL, mentions: Default::default(), berths: Vec::new() }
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
                if let Object::Company(_, company) = &object {
                    self.company = company.clone();
                }
                let berth = object.record::<Platform>().map(|platform| (object.id(), platform.ends()));
                match object { $(Object::$kind(key, record) => self.$table.put(key.raw(), record),)* };
                if let Some((id, ends)) = berth && let Some(slot) = self.slot_of(id) {
                    *cell_or(&mut self.berths, slot, || ends) = ends;
                }
            }

            /// Gives back the memory of what was read only to build on it.
            pub(crate) fn pack(&mut self) {
                $(self.$table.pack();)*
            }

            pub(crate) fn remove(&mut self, id: ObjectId) {
                if id.kind == Kind::Company {
                    self.company = Company::IDEAL;
                }
                match id.kind { $(Kind::$kind => self.$table.remove(id.key),)* }
            }

            pub(crate) fn digests(&self) -> Vec<(&'static str, Digest)> {
                vec![$(($name, self.$table.digest())),*]
            }

            pub(crate) fn frozen(&self) -> FrozenDesign {
                FrozenDesign {
                    $($table: self.$table.frozen(),)*
                    count: Kind::ALL.iter().map(|&kind| self.count(kind)).sum(),
                    hash: hash_sections(&self.digests()),
                }
            }
        }

        $(
            impl Record for $kind {
                const KIND: Kind = Kind::$kind;

                fn keyed(self, key: Key<Self>) -> Object {
                    Object::$kind(key, self)
                }
            }

            impl Keyed for $kind {
                const KIND_NAME: &'static str = $name;
            }

            impl sealed::Stored for $kind {
                fn table(design: &Design) -> &SharedTable<Self> {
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
    Company in companies as "company";
    Node in nodes as "node";
    Piece in pieces as "piece";
    Signal in signals as "signal";
    Station in stations as "station";
    Walk in walks as "walk";
    Platform in platforms as "platform";
    Depot in depots as "depot";
    Stock in stock as "stock";
    Line in lines as "line";
    Run in runs as "run";
    Train in trains as "train";
    Transfer in transfers as "transfer";
    Coupling in couplings as "coupling";
}

impl Kind {
    /// Trains run by what the graph and the timetable have taken from these, and not by the records.
    fn is_seldom_read(self) -> bool {
        (Self::Node..=Self::Platform).contains(&self) || self == Self::Line
    }
}

impl FrozenDesign {
    pub(crate) fn objects(&self) -> Vec<Object> {
        self.iter().map(ObjectRef::to_object).collect()
    }
}

impl Object {
    /// Its record, if it is of this kind.
    pub fn record<T: Record>(&self) -> Option<&T> {
        T::within(self)
    }
}

impl Design {
    /// What things cost in this world.
    pub fn prices(&self) -> &Prices {
        &self.prices
    }

    /// A hash of every object. It costs the same however large the world is.
    pub fn hash(&self) -> Hash {
        hash_sections(&self.digests())
    }

    /// A hash of the objects of one kind.
    pub fn hash_of(&self, kind: Kind) -> Hash {
        hash_sections(&self.digests()[kind as usize..][..1])
    }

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

    /// The [ends](Platform::ends) of a platform.
    #[inline]
    pub(crate) fn berth(&self, platform: Key<Platform>) -> Option<[DirectedTrack; 2]> {
        Some(self.berths[self.platforms.slot(platform.raw())?.index()])
    }

    /// How often other objects refer to this one.
    pub(crate) fn mentions(&self, id: ObjectId) -> u32 {
        self.slot_of(id).map_or(0, |slot| self.mentions[id.kind as usize].of(slot))
    }

    /// Counts the references that an object makes, or with -1 stops counting them.
    pub(crate) fn count_mentions(&mut self, object: &Object, change: i32) {
        for id in object.references() {
            let slot = self.slot_of(id).expect("references are checked in planning");
            self.mentions[id.kind as usize].add(slot, change);
        }
    }
}
