//! From keys to slots.
//!
//! Keys are mostly counted, and loaded in order, so 64 neighbouring keys share one entry. That
//! keeps the index of millions of records small enough for the processor's cache.

use std::collections::BTreeMap;

use hashbrown::HashTable;

use crate::scramble;

/// Where a record lies. Slots differ between peers and must decide nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// With no alignment, a slot and a byte beside it take 5 bytes and not 8.
#[repr(Rust, packed)]
pub struct Slot(u32);

impl Slot {
    /// The slot as an index into a column kept beside its table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The slot that has this [`Self::index`].
    #[inline]
    pub fn at(index: usize) -> Self {
        Self(index as u32)
    }
}

/// The slots of a block's keys, in key order.
#[derive(Clone)]
enum Slots {
    From(u32),
    Listed(Box<[Slot]>),
}

/// The keys that differ only in their last 6 bits.
#[derive(Clone)]
struct Block {
    number: u64,
    /// A bit for each that is there.
    present: u64,
    slots: Slots,
}

fn split(key: u64) -> (u64, u64) {
    (key >> 6, 1 << (key & 63))
}

impl Block {
    /// How many keys come before the one with this bit.
    #[inline]
    fn rank(&self, bit: u64) -> u32 {
        // Counting bits is slow where the target lacks the instruction, and most hashed keys are alone.
        match self.present & (bit - 1) {
            0 => 0,
            before => before.count_ones(),
        }
    }

    #[inline]
    fn slot(&self, rank: u32) -> Slot {
        match &self.slots {
            Slots::From(first) => Slot(first + rank),
            Slots::Listed(slots) => slots[rank as usize],
        }
    }

    fn all(&self) -> impl Iterator<Item = Slot> {
        (0..self.present.count_ones()).map(|rank| self.slot(rank))
    }

    fn relist(&mut self, edit: impl FnOnce(&mut Vec<Slot>)) {
        let mut slots = self.all().collect();
        edit(&mut slots);
        self.slots = Slots::Listed(slots.into());
    }
}

#[derive(Clone, Default)]
pub(crate) struct Index {
    blocks: HashTable<Block>,
    /// How many keys each block has, by its number.
    order: BTreeMap<u64, u8>,
    vacant: Vec<Slot>,
    /// No slot from this on has been used.
    end: u32,
}

impl Index {
    pub(crate) fn count(&self) -> usize {
        self.end as usize - self.vacant.len()
    }

    #[inline]
    fn block(&self, number: u64) -> Option<&Block> {
        self.blocks.find(scramble(number), |block| block.number == number)
    }

    #[inline]
    pub(crate) fn slot(&self, key: u64) -> Option<Slot> {
        let (number, bit) = split(key);
        let block = self.block(number).filter(|block| block.present & bit != 0)?;
        Some(block.slot(block.rank(bit)))
    }

    /// In key order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.order.keys().filter_map(|&number| self.block(number)).flat_map(Block::all)
    }

    pub(crate) fn nth(&self, mut place: usize) -> Option<Slot> {
        for (&number, &count) in &self.order {
            match place.checked_sub(count.into()) {
                None => return Some(self.block(number)?.slot(place as u32)),
                Some(further) => place = further,
            }
        }
        None
    }

    /// Gives a slot to a key that has none.
    pub(crate) fn add(&mut self, key: u64) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.end = self.end.checked_add(1).expect("callers bound their tables");
            Slot(self.end - 1)
        });
        let (number, bit) = split(key);
        let (is_it, rehash) = (|it: &Block| it.number == number, |it: &Block| scramble(it.number));
        let empty = Block { number, present: 0, slots: Slots::From(slot.0) };
        let block = self.blocks.entry(scramble(number), is_it, rehash).or_insert(empty).into_mut();
        let rank = block.rank(bit);
        if block.present > bit
            || !matches!(block.slots, Slots::From(first) if first + rank == slot.0)
        {
            block.relist(|slots| slots.insert(rank as usize, slot));
        }
        block.present |= bit;
        *self.order.entry(number).or_default() += 1;
        slot
    }

    pub(crate) fn remove(&mut self, key: u64) -> Option<Slot> {
        let (slot, (number, bit)) = (self.slot(key)?, split(key));
        let mut entry = self.blocks.find_entry(scramble(number), |it| it.number == number).ok()?;
        let block = entry.get_mut();
        block.relist(|slots| slots.retain(|&other| other != slot));
        block.present &= !bit;
        match block.present.count_ones() {
            0 => _ = (entry.remove(), self.order.remove(&number)),
            count => _ = self.order.insert(number, count as u8),
        }
        self.vacant.push(slot);
        Some(slot)
    }
}
