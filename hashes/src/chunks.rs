//! The tree of one section, kept between frames so that only marked chunks are hashed again.

use std::collections::BTreeMap;

use crate::tree::{Level, hash_children, hash_records};
use crate::{ChunkSize, Hash, Slot};

type ChunkId = u32;

#[derive(Clone, Default)]
struct Chunk {
    /// The key that opens it, or 0 for the head, which takes whatever precedes the first opener.
    opener: u64,
    /// Its records in key order.
    members: Vec<(u64, Slot)>,
    hash: Option<Hash>,
}

#[derive(Clone)]
pub(crate) struct Chunks {
    size: ChunkSize,
    chunks: Vec<Chunk>,
    spare: Vec<ChunkId>,
    by_opener: BTreeMap<u64, ChunkId>,
    by_slot: Vec<ChunkId>,
    is_marked: Vec<bool>,
    marked: Vec<ChunkId>,
    /// The hash of each group, by its opener.
    groups: BTreeMap<u64, Option<Hash>>,
    section: Option<Hash>,
    buffer: Vec<u8>,
    /// What each chunk was last hashed as, by its opener, if a [`Journal`] was started.
    journal: Option<BTreeMap<u64, Box<[u8]>>>,
}

impl Chunks {
    pub(crate) fn new(size: ChunkSize) -> Self {
        Self {
            size,
            chunks: vec![Chunk::default()],
            spare: Vec::new(),
            by_opener: BTreeMap::from([(0, 0)]),
            by_slot: Vec::new(),
            is_marked: vec![false],
            marked: Vec::new(),
            groups: BTreeMap::from([(0, None)]),
            section: None,
            buffer: Vec::new(),
            journal: None,
        }
    }

    /// The members of each chunk, all in key order.
    pub(crate) fn members(&self) -> impl Iterator<Item = &[(u64, Slot)]> {
        let ids = self.by_opener.values();
        ids.map(|&id| self.chunks[id as usize].members.as_slice())
    }

    /// The hash and members of each chunk that has any, all in key order.
    pub(crate) fn hashed(&self) -> impl Iterator<Item = (Hash, &[(u64, Slot)])> {
        assert!(self.marked.is_empty(), "a table is hashed before its chunks are listed");
        let chunks = self.by_opener.values().map(|&id| &self.chunks[id as usize]);
        chunks.filter_map(|chunk| Some((chunk.hash?, chunk.members.as_slice())))
    }

    #[inline]
    pub(crate) fn mark_slot(&mut self, slot: Slot) {
        self.mark(self.by_slot[slot.index()]);
    }

    #[inline]
    fn mark(&mut self, id: ChunkId) {
        if !std::mem::replace(&mut self.is_marked[id as usize], true) {
            self.marked.push(id);
        }
    }

    fn chunk_at(&self, key: u64) -> ChunkId {
        let found = self.by_opener.range(..=key).next_back();
        *found.expect("the head chunk opens at 0").1
    }

    pub(crate) fn insert(&mut self, key: u64, slot: Slot) {
        if self.by_slot.len() <= slot.index() {
            self.by_slot.resize(slot.index() + 1, 0);
        }
        let id = self.chunk_at(key);
        self.mark(id);
        self.by_slot[slot.index()] = id;
        let members = &mut self.chunks[id as usize].members;
        let place = members.partition_point(|member| member.0 < key);
        members.insert(place, (key, slot));
        if !self.size.opens_chunk(key) {
            return;
        }
        let tail = members.split_off(place);
        members.shrink_to_fit();
        let opened = self.spare.pop().unwrap_or_else(|| {
            self.chunks.push(Chunk::default());
            self.is_marked.push(false);
            (self.chunks.len() - 1) as ChunkId
        });
        self.chunks[opened as usize].opener = key;
        self.by_opener.insert(key, opened);
        self.append(opened, tail);
        if self.size.opens_group(key) {
            self.groups.insert(key, None);
        }
    }

    pub(crate) fn remove(&mut self, key: u64) {
        let id = self.chunk_at(key);
        let members = &mut self.chunks[id as usize].members;
        members.retain(|member| member.0 != key);
        if !self.size.opens_chunk(key) {
            return self.mark(id);
        }
        let orphans = std::mem::take(&mut self.chunks[id as usize]).members;
        self.spare.push(id);
        self.by_opener.remove(&key);
        self.groups.remove(&key);
        if let Some(journal) = &mut self.journal {
            journal.insert(key, Box::default());
        }
        self.append(self.chunk_at(key), orphans);
    }

    fn append(&mut self, id: ChunkId, members: Vec<(u64, Slot)>) {
        for (_, slot) in &members {
            self.by_slot[slot.index()] = id;
        }
        self.chunks[id as usize].members.extend(members);
        self.mark(id);
    }

    pub(crate) fn hash(&mut self, encode: impl Fn(Slot, &mut Vec<u8>)) -> Option<Hash> {
        if self.marked.is_empty() {
            return self.section;
        }
        let mut stale_groups = Vec::new();
        for id in self.marked.drain(..) {
            self.is_marked[id as usize] = false;
            let chunk = &mut self.chunks[id as usize];
            chunk.hash = hash_records(chunk.members.iter().copied(), &encode, &mut self.buffer);
            // A spare chunk is empty and has the head's opener, but must not pass for the head.
            if let Some(journal) = &mut self.journal
                && (id == 0 || chunk.opener != 0)
            {
                journal.insert(chunk.opener, self.buffer[1..].into());
            }
            let group = self.groups.range(..=chunk.opener).next_back();
            stale_groups.extend(group.map(|(&opener, _)| opener));
        }
        stale_groups.sort_unstable();
        stale_groups.dedup();
        for group in stale_groups {
            let chunks = (self.by_opener.range(group..))
                .take_while(|&(&opener, _)| opener == group || !self.size.opens_group(opener))
                .filter_map(|(_, &id)| self.chunks[id as usize].hash);
            let hash = hash_children(Level::Group, chunks, &mut self.buffer);
            self.groups.insert(group, hash);
        }
        let groups = self.groups.values().flatten().copied();
        self.section = hash_children(Level::Section, groups, &mut self.buffer);
        self.section
    }
}

/// The bytes that a table's chunks are hashed as, kept for whoever must know a past state exactly.
/// It costs a copy of each chunk that changes, and nothing until it is started.
pub struct Journal<'a>(pub(crate) &'a mut Chunks);

impl Journal<'_> {
    /// Starts afresh, so that the next hash puts every chunk in the journal.
    pub fn start(self) {
        self.0.journal = Some(BTreeMap::new());
        let ids: Vec<ChunkId> = self.0.by_opener.values().copied().collect();
        ids.into_iter().for_each(|id| self.0.mark(id));
    }

    /// Whether it has been started.
    pub fn is_started(&self) -> bool {
        self.0.journal.is_some()
    }

    /// The chunks that were hashed since the last call, by the key that opens each. A chunk is
    /// its records, each after its key as 8 little-endian bytes. One that is gone has no bytes.
    pub fn take(self) -> BTreeMap<u64, Box<[u8]>> {
        self.0.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
