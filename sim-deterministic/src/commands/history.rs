//! Each player's own edits, to be undone and redone by inverting their changesets.

use std::collections::{BTreeMap, VecDeque};

use hashes::Table;
use serde::{Deserialize, Serialize};

use super::{Instruction, Refusal};
use crate::design::{Object, ObjectId, Train};
use crate::encoding::encode;
use crate::key::{Author, Key};
use crate::limits;
use crate::units::{Money, Seconds};

/// A step's key is its author, and then this many bits that count the author's steps.
const SERIAL_BITS: u32 = 48;

/// One object before and after. At least one side is there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) before: Option<Object>,
    pub(crate) after: Option<Object>,
}

impl Change {
    /// The object's id, unless the two sides do not make a change.
    pub(crate) fn id(&self) -> Option<ObjectId> {
        let [before, after] = [&self.before, &self.after].map(|side| side.as_ref().map(Object::id));
        before.or(after).filter(|&id| after.is_none_or(|after| after == id))
    }
}

/// One edit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Step {
    /// In order of id.
    pub(crate) changes: Vec<Change>,
    pub(crate) is_undone: bool,
    /// What it told a train to do, which is no change to the design.
    pub(crate) instruction: Option<(Key<Train>, Instruction)>,
    /// Where selling loses money: when it was made, and what was lost when it was last done or undone.
    pub(crate) sale: Option<(Seconds, WriteOff)>,
}

impl Step {
    /// What it counts for against the limit, which undoing it does not change.
    fn size(&self) -> usize {
        encode(&self.changes).len()
    }
}

/// What is lost in selling something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct WriteOff {
    /// The part of its price that had worn away.
    pub(crate) worn: Money,
    /// All of its price that is not returned.
    pub(crate) unrefunded: Money,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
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
    pub(crate) fn depths(&self, author: Author) -> (usize, usize) {
        self.stacks.get(&author).map_or((0, 0), |it| (it.done, it.sizes.len() - it.done))
    }

    /// Adds an edit in place of those that were undone, and forgets the oldest if need be.
    pub(crate) fn push(&mut self, author: Author, step: Step) {
        let first = u64::from(author.0) << SERIAL_BITS;
        let stack = self.stacks.entry(author).or_insert(Stack { first, ..Stack::default() });
        for place in stack.done..stack.sizes.len() {
            self.steps.remove(stack.key(place));
        }
        stack.sizes.truncate(stack.done);
        stack.sizes.push_back(step.size());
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

    /// The changes that an author's next undo or redo would make, in order of id.
    pub(crate) fn changes(
        &self,
        author: Author,
        direction: Direction,
    ) -> Result<impl Iterator<Item = Change>, Refusal> {
        let step = self.next(author, direction).and_then(|key| self.steps.get(key));
        let step = step.ok_or(match direction {
            Direction::Undo if self.depths(author).1 == limits::UNDO_STEPS => Refusal::UndoLimit,
            Direction::Undo => Refusal::NothingToUndo,
            Direction::Redo => Refusal::NothingToRedo,
        })?;
        Ok(step.changes.iter().cloned().map(move |Change { before, after }| match direction {
            Direction::Undo => Change { before: after, after: before },
            Direction::Redo => Change { before, after },
        }))
    }

    /// The sale that an author's next undo or redo would reverse, if it is soon enough for that.
    pub(crate) fn reversal(
        &self,
        author: Author,
        direction: Direction,
        now: Seconds,
    ) -> Option<(Seconds, WriteOff)> {
        let (made, lost) = self.steps.get(self.next(author, direction)?)?.sale?;
        let [worn, unrefunded] = [lost.worn, lost.unrefunded].map(|sum| Money(0) - sum);
        (now.0.saturating_sub(made.0) <= limits::FULL_REFUND.0)
            .then_some((made, WriteOff { worn, unrefunded }))
    }

    /// Takes note that its [`Self::changes`] have been applied, and gives the step's instruction.
    pub(crate) fn turn(
        &mut self,
        author: Author,
        direction: Direction,
        sale: Option<(Seconds, WriteOff)>,
    ) -> Option<(Key<Train>, Instruction)> {
        let slot = self.steps.slot(self.next(author, direction)?)?;
        let stack = self.stacks.get_mut(&author)?;
        (self.steps[slot].is_undone, self.steps[slot].sale) = (direction == Direction::Undo, sale);
        stack.done = if direction == Direction::Undo { stack.done - 1 } else { stack.done + 1 };
        self.steps[slot].instruction
    }

    /// The history that had these steps, if any could have.
    pub(crate) fn restore(records: Vec<(u64, Step)>) -> Option<Self> {
        let mut history = Self::default();
        for (key, step) in records {
            let fresh = Stack { first: key, ..Stack::default() };
            let stack = history.stacks.entry(author_of(key)).or_insert(fresh);
            let ids: Vec<_> = step.changes.iter().map(Change::id).collect::<Option<_>>()?;
            // Half the serial numbers are left, which no game will use up.
            let is_valid = key >> (SERIAL_BITS - 1) & 1 == 0
                && key == stack.key(stack.sizes.len())
                && stack.sizes.len() < limits::UNDO_STEPS
                && (step.is_undone || stack.done == stack.sizes.len())
                && ids.is_sorted_by(|a, b| a < b);
            if !is_valid {
                return None;
            }
            stack.done += usize::from(!step.is_undone);
            stack.sizes.push_back(step.size());
            history.steps.put(key, step);
        }
        Some(history)
    }
}
