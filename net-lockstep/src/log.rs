//! The recent history of a game: frames and epochs, in the order that every peer takes them.
//!
//! Entries are added as they are decided or fed, taken by the caller, and then kept a while for
//! followers. A [`LogPoint`] names a position together with the history before it.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::MemberId;
use crate::codec::{digest, encode};
use crate::epoch::Epoch;
use crate::identity::PeerId;
use crate::limits::MAX_LOG_BYTES;
use crate::transfer::weight;
use crate::wire::Checksum;

/// Kept behind the end, so that a follower whose donor has gone can go on from another.
const SPARE_ENTRIES: u64 = 8192;
const ENTRY_WEIGHT: usize = 128;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Entry {
    /// Its commands, and the chain after it once somebody has run it.
    Frame(Vec<(MemberId, ByteBuf)>, Option<Checksum>),
    Epoch(Box<Epoch>),
}

/// A place in a history. Equal points have equal histories before them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LogPoint {
    /// The entries before it.
    pub(crate) position: u64,
    /// How many of those are frames.
    pub(crate) frames: u64,
    pub(crate) digest: Checksum,
}

struct Stored {
    entry: Entry,
    after: LogPoint,
    /// Its weight and that of all before it.
    weight: u64,
}

#[derive(Default)]
pub(crate) struct Log {
    /// Where the entries that are kept begin, and the weight of those dropped.
    first: (LogPoint, u64),
    entries: VecDeque<Stored>,
    /// How many entries the caller has been given.
    taken: u64,
    /// The members at the end, and how many commands of each the history has.
    issued: BTreeMap<MemberId, (PeerId, u64)>,
}

impl Log {
    /// `issued` has a count of the commands before `point` for each member of its `epoch`.
    pub(crate) fn starting_at(point: LogPoint, epoch: &Epoch, issued: &[u64]) -> Self {
        let members = epoch.members.iter().zip(issued);
        let issued = members.map(|(member, &count)| (member.id, (member.peer_id, count))).collect();
        Self { first: (point, 0), entries: VecDeque::new(), taken: point.position, issued }
    }

    /// How many of a member's commands come before the end.
    pub(crate) fn issued(&self, member: PeerId) -> u64 {
        self.issued.values().find(|(peer_id, _)| *peer_id == member).map_or(0, |&(_, count)| count)
    }

    fn place(&self, position: u64) -> Option<usize> {
        usize::try_from(position.checked_sub(self.first.0.position)?).ok()
    }

    /// The point at a position, and the weight before it.
    fn at(&self, position: u64) -> Option<(LogPoint, u64)> {
        match self.place(position)? {
            0 => Some(self.first),
            place => self.entries.get(place - 1).map(|stored| (stored.after, stored.weight)),
        }
    }

    fn last(&self) -> (LogPoint, u64) {
        self.entries.back().map_or(self.first, |stored| (stored.after, stored.weight))
    }

    pub(crate) fn end(&self) -> LogPoint {
        self.last().0
    }

    pub(crate) fn point_at(&self, position: u64) -> Option<LogPoint> {
        self.at(position).map(|(point, _)| point)
    }

    /// The entry at a position, and the point after it.
    pub(crate) fn get(&self, position: u64) -> Option<(&Entry, LogPoint)> {
        self.entries.get(self.place(position)?).map(|stored| (&stored.entry, stored.after))
    }

    pub(crate) fn push(&mut self, entry: Entry) {
        let (end, before) = self.last();
        let (content, size, frames) = match &entry {
            Entry::Frame(commands, _) => {
                for &(author, _) in commands {
                    self.issued.entry(author).and_modify(|(_, count)| *count += 1);
                }
                (encode(commands), commands.iter().map(|(_, bytes)| weight(bytes)).sum(), 1)
            }
            Entry::Epoch(epoch) => {
                let members = epoch.members.iter();
                self.issued = members.map(|it| (it.id, (it.peer_id, it.issued))).collect();
                (encode(&epoch.id), encode(epoch).len(), 0)
            }
        };
        let after = LogPoint {
            position: end.position + 1,
            frames: end.frames + frames,
            digest: digest(&[&end.digest, &content]),
        };
        let weight = before + (size + ENTRY_WEIGHT) as u64;
        self.entries.push_back(Stored { entry, after, weight });
    }

    pub(crate) fn is_drained(&self) -> bool {
        self.taken == self.end().position
    }

    /// Whether the entries that the caller has not taken leave room for more.
    pub(crate) fn has_room(&self) -> bool {
        let taken = self.at(self.taken).map_or(0, |(_, weight)| weight);
        self.last().1 - taken < MAX_LOG_BYTES as u64
    }

    /// The next entry for the caller, and the point after it.
    pub(crate) fn take(&mut self) -> Option<(Entry, LogPoint)> {
        let (entry, after) = self.get(self.taken).map(|(entry, after)| (entry.clone(), after))?;
        self.taken += 1;
        Some((entry, after))
    }

    /// Records the chain after the frame that ends at `after`, and returns what stood there.
    pub(crate) fn confirm(&mut self, after: LogPoint, chain: Checksum) -> Option<Checksum> {
        let place = self.place(after.position - 1)?;
        match &mut self.entries.get_mut(place)?.entry {
            Entry::Frame(_, check) => check.replace(chain),
            Entry::Epoch(_) => None,
        }
    }

    /// Forgets old entries. Those from `needed` on stay unless the log is too heavy.
    pub(crate) fn trim(&mut self, needed: u64) {
        let (end, weight) = self.last();
        let wanted = needed.min(end.position.saturating_sub(SPARE_ENTRIES));
        // The last entry taken may not have been confirmed yet.
        while self.first.0.position + 1 < self.taken
            && (self.first.0.position < wanted || weight - self.first.1 > MAX_LOG_BYTES as u64)
            && let Some(stored) = self.entries.pop_front()
        {
            self.first = (stored.after, stored.weight);
        }
    }
}
