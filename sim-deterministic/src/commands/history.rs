//! Each player's own edits, to be undone and redone by inverting their changesets.

use std::collections::{BTreeMap, VecDeque};

use hashes::Table;
use serde::{Deserialize, Serialize};

use super::Refusal;
use super::draft::{Change, Draft};
use crate::encoding::encode;
use crate::{Author, limits};

/// A step's key is its author, and then this many bits that count the author's steps.
const SERIAL_BITS: u32 = 48;

/// One edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Step {
    /// In order of id.
    pub(crate) changes: Vec<Change>,
    pub(crate) is_undone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Undo,
    Redo,
}

/// Where one author's steps are. It is rebuilt from them.
#[derive(Clone, Default)]
struct Stack {
    /// The key of the oldest.
    first: u64,
    /// The stored size of each.
    sizes: VecDeque<usize>,
    /// How many are not undone, which are the oldest.
    done: usize,
}

impl Stack {
    fn key(&self, place: usize) -> u64 {
        self.first + place as u64
    }

    fn is_overfull(&self) -> bool {
        self.sizes.len() > limits::UNDO_STEPS
            || self.sizes.len() > 1 && self.sizes.iter().sum::<usize>() > limits::UNDO_BYTES
    }
}

#[derive(Clone, Default)]
pub(crate) struct History {
    pub(crate) steps: Table<Step>,
    stacks: BTreeMap<Author, Stack>,
}

pub(crate) fn author_of(step: u64) -> Author {
    Author((step >> SERIAL_BITS) as u16)
}

impl History {
    /// How many of an author's edits can be undone, and how many redone.
    pub(super) fn depths(&self, author: Author) -> (usize, usize) {
        self.stacks.get(&author).map_or((0, 0), |it| (it.done, it.sizes.len() - it.done))
    }

    /// Adds an edit in place of those that were undone, and forgets the oldest if need be.
    pub(super) fn push(&mut self, author: Author, changes: Vec<Change>) {
        let first = u64::from(author.0) << SERIAL_BITS;
        let stack = self.stacks.entry(author).or_insert(Stack { first, ..Stack::default() });
        for place in stack.done..stack.sizes.len() {
            self.steps.remove(stack.key(place));
        }
        let step = Step { changes, is_undone: false };
        stack.sizes.truncate(stack.done);
        stack.sizes.push_back(encode(&step).len());
        self.steps.put(stack.key(stack.done), step);
        stack.done += 1;
        while stack.is_overfull() {
            self.steps.remove(stack.first);
            stack.sizes.pop_front();
            (stack.first, stack.done) = (stack.first + 1, stack.done - 1);
        }
    }

    fn next(&self, author: Author, direction: Direction) -> Option<u64> {
        let stack = self.stacks.get(&author)?;
        let place = match direction {
            Direction::Undo => stack.done.checked_sub(1)?,
            Direction::Redo => stack.done,
        };
        (place < stack.sizes.len()).then(|| stack.key(place))
    }

    /// Drafts the next undo or redo, if all that it touches is still as the author left it. The
    /// checks that every command meets do the rest.
    pub(super) fn draft(
        &self,
        author: Author,
        direction: Direction,
        draft: &mut Draft<'_>,
    ) -> Result<(), Refusal> {
        let step = self.next(author, direction).and_then(|key| self.steps.get(key));
        let step = step.ok_or(match direction {
            Direction::Undo if self.depths(author).1 == limits::UNDO_STEPS => Refusal::UndoLimit,
            Direction::Undo => Refusal::NothingToUndo,
            Direction::Redo => Refusal::NothingToRedo,
        })?;
        for change in &step.changes {
            let (from, to) = match direction {
                Direction::Undo => (&change.after, &change.before),
                Direction::Redo => (&change.before, &change.after),
            };
            let id = change.id().expect("a change has an object on one side");
            if draft.design().object(id) != *from {
                return Err(Refusal::ChangedSince(id));
            }
            draft.change(id, from.clone(), to.clone())?;
        }
        Ok(())
    }

    /// Takes note that what [`Self::draft`] gave has been applied.
    pub(super) fn turn(&mut self, author: Author, direction: Direction) {
        let slot = self.next(author, direction).and_then(|key| self.steps.slot(key));
        let (Some(slot), Some(stack)) = (slot, self.stacks.get_mut(&author)) else { return };
        self.steps[slot].is_undone = direction == Direction::Undo;
        stack.done = if direction == Direction::Undo { stack.done - 1 } else { stack.done + 1 };
    }

    pub(crate) fn records(&self) -> Vec<(u64, Step)> {
        self.steps.iter().map(|(key, step)| (key, step.clone())).collect()
    }

    /// The history that [`Self::records`] came from, if any could have.
    pub(crate) fn restore(records: Vec<(u64, Step)>) -> Option<Self> {
        let mut history = Self::default();
        for (key, step) in records {
            let fresh = Stack { first: key, ..Stack::default() };
            let stack = history.stacks.entry(author_of(key)).or_insert(fresh);
            let ids: Vec<_> = step.changes.iter().map(Change::id).collect::<Option<_>>()?;
            // Half the serial numbers are left, which no game will use up.
            let is_sound = key >> (SERIAL_BITS - 1) & 1 == 0
                && key == stack.key(stack.sizes.len())
                && stack.sizes.len() < limits::UNDO_STEPS
                && (step.is_undone || stack.done == stack.sizes.len())
                && ids.is_sorted_by(|a, b| a < b);
            if !is_sound {
                return None;
            }
            stack.done += usize::from(!step.is_undone);
            stack.sizes.push_back(encode(&step).len());
            history.steps.put(key, step);
        }
        Some(history)
    }
}
