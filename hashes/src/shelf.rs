//! Records that are only ever replaced whole, in pages that copies share until one is written.

use std::sync::Arc;

use crate::index::Index;
use crate::{Digest, Slot};

const PAGE: usize = 128;

/// The keys of a page. Those that are close together, as counted ones are, take 2 bytes each.
#[derive(Clone)]
enum Keys {
    After(u64, Box<[u16; PAGE]>),
    Whole(Box<[u64; PAGE]>),
}

impl Keys {
    #[inline]
    fn get(&self, place: usize) -> u64 {
        match self {
            Self::After(first, offsets) => first + u64::from(offsets[place]),
            Self::Whole(keys) => keys[place],
        }
    }

    fn set(&mut self, place: usize, key: u64) {
        if let Self::After(first, offsets) = self {
            match key.checked_sub(*first).and_then(|offset| offset.try_into().ok()) {
                Some(offset) => offsets[place] = offset,
                None => *self = Self::Whole(Box::new(std::array::from_fn(|place| self.get(place)))),
            }
        }
        if let Self::Whole(keys) = self {
            keys[place] = key;
        }
    }
}

#[derive(Clone)]
struct Page<T> {
    keys: Keys,
    records: [Option<T>; PAGE],
}

/// The records of a [`Shelf`] at one moment.
#[derive(Clone)]
pub struct Frozen<T>(Vec<Arc<Page<T>>>);

impl<T> Frozen<T> {
    #[inline]
    fn key(&self, slot: Slot) -> u64 {
        self.0[slot.index() / PAGE].keys.get(slot.index() % PAGE)
    }

    #[inline]
    fn record(&self, slot: Slot) -> Option<&T> {
        self.0[slot.index() / PAGE].records[slot.index() % PAGE].as_ref()
    }

    /// Every key and record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        let all = (0..self.0.len() * PAGE).map(Slot::at);
        let mut slots: Vec<_> = all.filter(|&slot| self.record(slot).is_some()).collect();
        slots.sort_by_key(|&slot| self.key(slot));
        slots.into_iter().filter_map(|slot| Some((self.key(slot), self.record(slot)?)))
    }
}

/// One section of the state, by key and by slot, whose digest is always up to date.
#[derive(Clone)]
pub struct Shelf<T> {
    index: Index,
    pages: Frozen<T>,
    digest: Digest,
    encode: fn(&T, &mut Vec<u8>),
    buffer: Vec<u8>,
}

impl<T: Clone> Shelf<T> {
    /// An empty shelf, whose records are hashed as `encode` appends them.
    pub fn new(encode: fn(&T, &mut Vec<u8>)) -> Self {
        let (index, digest, buffer) = Default::default();
        Self { index, pages: Frozen(Vec::new()), digest, encode, buffer }
    }

    /// Adds a record, or replaces the one of that key in its slot.
    pub fn put(&mut self, key: u64, record: T) {
        let slot = self.slot(key).unwrap_or_else(|| self.index.add(key));
        if self.pages.0.len() <= slot.index() / PAGE {
            let keys = Keys::After(key, Box::new([0; PAGE]));
 self.pages.0.push(Arc::new(Page { keys, records: std::array::from_fn(|_| None) }));
        }
        self.write(slot, key, Some(record));
    }

    /// Takes a record out.
    pub fn remove(&mut self, key: u64) {
        if let Some(slot) = self.index.remove(key) {
            self.write(slot, key, None);
        }
    }

    fn write(&mut self, slot: Slot, key: u64, record: Option<T>) {
        let (page, place) = (Arc::make_mut(&mut self.pages.0[slot.index() / PAGE]), slot.index() % PAGE);
        let [before, after] = [&page.records[place], &record].map(|record| {
            let digest = |it| Digest::of(key, &mut self.buffer, |buffer| (self.encode)(it, buffer));
            record.as_ref().map(digest).unwrap_or_default()
        });
        self.digest -= before;
        self.digest += after;
        page.keys.set(place, key);
 page.records[place] = record;
    }

    /// A copy of the records, at the cost of a pointer for each 128.
    pub fn frozen(&self) -> Frozen<T> {
        self.pages.clone()
    }
}

impl<T> Shelf<T> {
    /// How many records there are.
    pub fn count(&self) -> usize {
        self.index.count()
    }

    /// The slot of a key.
    #[inline]
    pub fn slot(&self, key: u64) -> Option<Slot> {
        self.index.slot(key)
    }

    /// The key in a slot.
    #[inline]
    pub fn key(&self, slot: Slot) -> u64 {
        self.pages.key(slot)
    }

    /// The record of a key.
    #[inline]
    pub fn get(&self, key: u64) -> Option<&T> {
        self.slot(key).map(|slot| &self[slot])
    }

    /// Every slot in use, in key order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.index.slots()
    }

    /// The slot at one place in key order.
    pub fn nth(&self, place: usize) -> Option<Slot> {
        self.index.nth(place)
    }

    /// Every key and record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.slots().map(|slot| (self.key(slot), &self[slot]))
    }

    /// What [`Digest::of_section`] gives for these records.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

impl<T> std::ops::Index<Slot> for Shelf<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.pages.record(slot).expect(crate::column::VACANT)
    }
}
