//! A dense column of records that cannot be written without marking the chunk written to.

use std::ops::{Index, IndexMut};

use hashbrown::HashTable;

use crate::chunks::{Chunks, Journal};
use crate::tree::scramble;
use crate::{ChunkSize, Hash};

/// Where a record lies in its table. Slots differ between peers and must decide nothing.
///
/// Tables that see the same insertions and removals in the same order give out the same slots,
/// so several can serve as the hot and cold columns of one kind of object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

impl Slot {
    /// The slot as an index into a column kept beside the table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One section of the state: records by key and by slot, and their hash.
#[derive(Clone)]
pub struct Table<T> {
    records: Vec<Option<T>>,
    keys: Vec<u64>,
    slots: HashTable<Slot>,
    vacant: Vec<Slot>,
    chunks: Chunks,
}

impl<T> Table<T> {
    /// An empty table.
    pub fn new(size: ChunkSize) -> Self {
        Self {
            records: Vec::new(),
            keys: Vec::new(),
            slots: HashTable::new(),
            vacant: Vec::new(),
            chunks: Chunks::new(size),
        }
    }

    /// How many records there are.
    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// The slot of a key.
    #[inline]
    pub fn slot(&self, key: u64) -> Option<Slot> {
        let is_key = |slot: &Slot| self.keys[slot.index()] == key;
        self.slots.find(scramble(key), is_key).copied()
    }

    /// The key in a slot.
    #[inline]
    pub fn key(&self, slot: Slot) -> u64 {
        self.keys[slot.index()]
    }

    /// The record of a key.
    #[inline]
    pub fn get(&self, key: u64) -> Option<&T> {
        self.slot(key).map(|slot| &self[slot])
    }

    /// Every slot in use, in key order.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.chunks.members().flatten().map(|&(_, slot)| slot)
    }

    /// The slot at one place in key order. It skips whole chunks to get there.
    pub fn nth(&self, mut place: usize) -> Option<Slot> {
        for members in self.chunks.members() {
            match members.get(place) {
                Some(&(_, slot)) => return Some(slot),
                None => place -= members.len(),
            }
        }
        None
    }

    /// Every key and record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        self.slots().map(|slot| (self.key(slot), &self[slot]))
    }

    /// Adds a record, or replaces the one of that key in its slot.
    pub fn put(&mut self, key: u64, record: T) -> Slot {
        if let Some(slot) = self.slot(key) {
            self[slot] = record;
            return slot;
        }
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.records.push(None);
            self.keys.push(0);
            Slot(u32::try_from(self.keys.len() - 1).expect("callers bound their tables"))
        });
        self.records[slot.index()] = Some(record);
        self.keys[slot.index()] = key;
        let rehash = |slot: &Slot| scramble(self.keys[slot.index()]);
        self.slots.insert_unique(scramble(key), slot, rehash);
        self.chunks.insert(key, slot);
        slot
    }

    /// The record of a key, which is added if there is none. Its chunk is marked.
    pub fn entry(&mut self, key: u64, make: impl FnOnce() -> T) -> &mut T {
        let slot = self.slot(key).unwrap_or_else(|| self.put(key, make()));
        &mut self[slot]
    }

    /// Takes a record out.
    pub fn remove(&mut self, key: u64) -> Option<T> {
        let is_key = |slot: &Slot| self.keys[slot.index()] == key;
        let (slot, _) = self.slots.find_entry(scramble(key), is_key).ok()?.remove();
        self.chunks.remove(key);
        self.vacant.push(slot);
        self.records[slot.index()].take()
    }

    /// What [`crate::hash_section`] gives for these records, at the cost of the marked chunks.
    pub fn hash(&mut self, encode: impl Fn(&T, &mut Vec<u8>)) -> Option<Hash> {
        let records = &self.records;
        self.chunks.hash(|slot, buffer| {
            encode(records[slot.index()].as_ref().expect(VACANT), buffer);
        })
    }

    /// The hash of each chunk and the slots in it, in key order.
    ///
    /// # Panics
    /// If the table was written to after it was last hashed.
    pub fn chunks(&self) -> impl Iterator<Item = (Hash, impl ExactSizeIterator<Item = Slot>)> {
        self.chunks.hashed().map(|(hash, members)| (hash, members.iter().map(|&(_, slot)| slot)))
    }

    /// Its journal.
    pub fn journal(&mut self) -> Journal<'_> {
        Journal(&mut self.chunks)
    }
}

const VACANT: &str = "a slot is not used after its record is removed";

impl<T> Index<Slot> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.records[slot.index()].as_ref().expect(VACANT)
    }
}

impl<T> IndexMut<Slot> for Table<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.chunks.mark_slot(slot);
        self.records[slot.index()].as_mut().expect(VACANT)
    }
}
