//! Records by slot that cannot be written without being marked for hashing, in pages that
//! threads can work on side by side.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use crate::cells::{Cell, Cells};
use crate::{Digest, Encoding, Slot};

/// The slots in a [`Page`].
pub const PAGE: usize = 1024;

pub(crate) const VACANT: &str = "a slot is not used after its record is removed";

/// In a journal, the length of a record that is gone.
const REMOVED: u32 = u32::MAX;

/// The records of [`PAGE`] neighbouring slots.
#[derive(Clone)]
pub struct Page<T> {
    cells: Cells<T>,
    /// A bit for each cell that may have changed, and whether there is any.
    marks: [u64; PAGE / 64],
    is_marked: bool,
    digest: Digest,
    buffer: Encoding,
    /// What is to go in the column's journal, if it has one.
    journal: Option<Vec<u8>>,
}

/// Appends a length, a key and a record.
fn note(journal: &mut Vec<u8>, length: u32, key_and_record: &[u8]) {
    journal.extend_from_slice(&length.to_le_bytes());
    journal.extend_from_slice(key_and_record);
}

/// The entries of a journal, in order: each key with its bytes, or with none if it was removed.
pub fn read_journal(mut journal: &[u8]) -> impl Iterator<Item = (u64, Option<&[u8]>)> {
    std::iter::from_fn(move || {
        let (&length, rest) = journal.split_first_chunk()?;
        let (&key, rest) = rest.split_first_chunk()?;
        let length = Some(u32::from_le_bytes(length)).filter(|&length| length != REMOVED);
        let (record, rest) = rest.split_at_checked(length.unwrap_or(0) as usize)?;
        journal = rest;
        Some((u64::from_le_bytes(key), length.and(Some(record))))
    })
}

impl<T: Clone> Page<T> {
    /// The key in a slot.
    #[inline]
    pub fn key(&self, slot: Slot) -> u64 {
        self.cells.get(slot.index() % PAGE).key
    }

    #[inline]
    fn mark(&mut self, place: usize) {
        self.marks[place / 64] |= 1 << (place % 64);
        self.is_marked = true;
    }

    /// Hashes the marked records, so that [`Column::digest`] need not.
    #[inline]
    pub fn settle(&mut self, encode: impl Fn(&T, &mut Encoding)) {
        if std::mem::take(&mut self.is_marked) {
            self.hash_marked(encode);
        }
    }

    fn hash_marked(&mut self, encode: impl Fn(&T, &mut Encoding)) {
        for (word, mut marks) in std::mem::take(&mut self.marks).into_iter().enumerate() {
            while marks != 0 {
                let cell = self.cells.get_mut(64 * word + marks.trailing_zeros() as usize);
                marks &= marks - 1;
                let Some(record) = &cell.record else { continue };
                let (digest, bytes) =
                    Digest::of(cell.key, &mut self.buffer, |buffer| encode(record, buffer));
                self.digest -= std::mem::replace(&mut cell.digest, digest);
                self.digest += digest;
                if let Some(journal) = &mut self.journal {
                    note(journal, (bytes.len() - size_of::<u64>()) as u32, bytes);
                }
            }
        }
    }

    /// Whether any record waits to be hashed.
    pub fn is_marked(&self) -> bool {
        self.is_marked
    }
}

impl<T> Index<Slot> for Page<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.cells.get(slot.index() % PAGE).record.as_ref().expect(VACANT)
    }
}

impl<T: Clone> IndexMut<Slot> for Page<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.mark(slot.index() % PAGE);
        self.cells.get_mut(slot.index() % PAGE).record.as_mut().expect(VACANT)
    }
}

/// One section of the state, in the slots of some table.
#[derive(Clone)]
pub struct Column<T> {
    pages: Vec<Page<T>>,
    journal: Option<Vec<u8>>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), journal: None }
    }
}

impl<T: Clone> Column<T> {
    /// The key in a slot.
    #[inline]
    pub fn key(&self, slot: Slot) -> u64 {
        self.pages[slot.index() / PAGE].key(slot)
    }

    /// Fills a vacant slot.
    pub fn put(&mut self, slot: Slot, key: u64, record: T) {
        while self.pages.len() <= slot.index() / PAGE {
            let (cells, marks, is_marked, digest, buffer) = Default::default();
            let journal = self.journal.as_ref().map(|_| Vec::new());
            self.pages.push(Page { cells, marks, is_marked, digest, buffer, journal });
        }
        let (page, place) = (&mut self.pages[slot.index() / PAGE], slot.index() % PAGE);
        let cells = page.cells.all_mut();
        while cells.len() <= place {
            cells.push(Cell { key, digest: Digest::default(), record: None });
        }
        (cells[place].key, cells[place].record) = (key, Some(record));
        page.mark(place);
    }

    /// Empties a slot.
    pub fn remove(&mut self, slot: Slot) -> Option<T> {
        let page = &mut self.pages[slot.index() / PAGE];
        let cell = page.cells.get_mut(slot.index() % PAGE);
        page.digest -= std::mem::take(&mut cell.digest);
        if let Some((journal, own)) = self.journal.as_mut().zip(page.journal.as_mut()) {
            journal.append(own);
            note(journal, REMOVED, &cell.key.to_le_bytes());
        }
        cell.record.take()
    }

    /// The pages, each of which has the slots from [`PAGE`] times its place.
    pub fn pages(&mut self) -> &mut [Page<T>] {
        &mut self.pages
    }

    /// What [`Digest::of_section`] gives for these records, at the cost of the marked ones.
    #[inline]
    pub fn digest(&mut self, encode: impl Fn(&T, &mut Encoding) + Copy) -> Digest {
        let settled = self.pages.iter_mut().map(|page| {
            page.settle(encode);
            if let Some((journal, own)) = self.journal.as_mut().zip(page.journal.as_mut()) {
                journal.append(own);
            }
            page.digest
        });
        settled.sum()
    }

    /// Its records as they are now. Nothing is copied, except a page that is written while the
    /// result is still held.
    pub fn freeze(&mut self) -> FrozenColumn<T> {
        FrozenColumn(self.pages.iter_mut().map(|page| page.cells.share()).collect())
    }
}

/// The records of a [`Column`] at one moment.
pub struct FrozenColumn<T>(Vec<Arc<Vec<Cell<T>>>>);

impl<T> FrozenColumn<T> {
    /// Every key and record, in order of slot.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &T)> {
        let cells = self.0.iter().flat_map(|page| page.iter());
        cells.filter_map(|cell| Some((cell.key, cell.record.as_ref()?)))
    }
}

/// The bytes that a column's records are hashed as, kept for whoever must know a past state
/// exactly. It costs a copy of each record that changes, and nothing until it is started.
pub trait Journal {
    /// Starts afresh, so that the next digest puts every record in the journal.
    fn start(&mut self);

    /// What was hashed or removed since the last call, for [`read_journal`], if it was started.
    fn take(&mut self) -> Option<Vec<u8>>;
}

impl<T: Clone> Journal for Column<T> {
    fn start(&mut self) {
        self.journal = Some(Vec::new());
        for page in &mut self.pages {
            page.journal = Some(Vec::new());
            (0..page.cells.all().len()).for_each(|place| page.mark(place));
        }
    }

    fn take(&mut self) -> Option<Vec<u8>> {
        self.journal.as_mut().map(std::mem::take)
    }
}

impl<T> Index<Slot> for Column<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self.pages[slot.index() / PAGE][slot]
    }
}

impl<T: Clone> IndexMut<Slot> for Column<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.pages[slot.index() / PAGE][slot]
    }
}
