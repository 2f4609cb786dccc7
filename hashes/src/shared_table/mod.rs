//! Records that are only ever replaced whole, in pages that copies share until one is written.
//!
//! A `page` that nobody reads can be kept in encoded form, to save memory.

mod page;

use std::sync::Arc;

use self::page::{PAGE, Page};
use crate::index::Index;
use crate::{Digest, Encoding, Slot};

/// A shared table that packs its pages leaves this many of the newest alone, and so all of a small one.
const OPEN_PAGES: usize = 256;

/// How records are turned into bytes.
pub struct Codec<T> {
    /// Appends the bytes that a record is hashed as.
    pub encode: fn(&T, &mut Encoding),
    /// Appends a record in as few bytes as may be, to be kept in memory.
    pub pack: fn(&T, &mut Vec<u8>),
    /// Reads what was packed, and moves on past it.
    pub unpack: fn(&mut &[u8]) -> T,
}

impl<T> Copy for Codec<T> {}

impl<T> Clone for Codec<T> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The records of a [`SharedTable`] at one moment.
#[derive(Clone)]
pub struct Frozen<T> {
    pages: Vec<Arc<Page<T>>>,
    codec: Codec<T>,
}

impl<T> Frozen<T> {
    #[inline]
    fn key(&self, slot: Slot) -> u64 {
        self.pages[slot.index() / PAGE].key(slot.index() % PAGE)
    }

    #[inline]
    fn record(&self, slot: Slot) -> Option<&T> {
        self.pages[slot.index() / PAGE].records(self.codec)[slot.index() % PAGE].as_ref()
    }

    /// Every key and record, in key order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        let all = (0..self.pages.len() * PAGE).map(Slot::at);
        let mut slots: Vec<_> = all.filter(|&slot| self.record(slot).is_some()).collect();
        slots.sort_by_key(|&slot| self.key(slot));
        slots.into_iter().filter_map(|slot| Some((self.key(slot), self.record(slot)?)))
    }
}

/// One section of the state, by key and by slot, whose digest is always up to date.
#[derive(Clone)]
pub struct SharedTable<T> {
    index: Index,
    records: Frozen<T>,
    digest: Digest,
    is_seldom_read: bool,
    buffer: Encoding,
}

impl<T: Clone> SharedTable<T> {
    /// An empty shared table. If its records are seldom read, it keeps older pages encoded until
    /// they are.
    pub fn new(codec: Codec<T>, is_seldom_read: bool) -> Self {
        let (index, digest, buffer) = Default::default();
        Self { index, records: Frozen { pages: Vec::new(), codec }, digest, is_seldom_read, buffer }
    }

    /// Adds a record, or replaces the one of that key in its slot.
    pub fn put(&mut self, key: u64, record: T) {
        let (slot, pages) =
            (self.slot(key).unwrap_or_else(|| self.index.add(key)), self.records.pages.len());
        if pages <= slot.index() / PAGE {
            self.records.pages.push(Arc::new(Page::starting_at(key)));
            pages.checked_sub(OPEN_PAGES).into_iter().for_each(|page| self.pack_page(page));
        }
        self.write(slot, key, Some(record));
    }

    fn pack_page(&mut self, page: usize) {
        if let Some(page) =
            Arc::get_mut(&mut self.records.pages[page]).filter(|_| self.is_seldom_read)
        {
            page.pack(self.records.codec);
        }
    }

    /// Packs again the older pages that have been read or written, and that no copy shares.
    pub fn pack(&mut self) {
        (0..self.records.pages.len().saturating_sub(OPEN_PAGES))
            .for_each(|page| self.pack_page(page));
    }

    /// Takes a record out.
    pub fn remove(&mut self, key: u64) {
        if let Some(slot) = self.index.remove(key) {
            self.write(slot, key, None);
        }
    }

    fn write(&mut self, slot: Slot, key: u64, record: Option<T>) {
        let Frozen { pages, codec } = &mut self.records;
        let mut digest = |record: Option<&T>| {
            let digest =
                |it| Digest::of(key, &mut self.buffer, |buffer| (codec.encode)(it, buffer)).0;
            record.map(digest).unwrap_or_default()
        };
        self.digest += digest(record.as_ref());
        let page = Arc::make_mut(&mut pages[slot.index() / PAGE]);
        self.digest -= digest(page.replace(slot.index() % PAGE, key, record, *codec).as_ref());
    }

    /// A copy of the records, at the cost of a pointer for each 128.
    pub fn frozen(&self) -> Frozen<T> {
        self.records.clone()
    }
}

impl<T> SharedTable<T> {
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
        self.records.key(slot)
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

impl<T> std::ops::Index<Slot> for SharedTable<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.records.record(slot).expect(crate::column::VACANT)
    }
}
