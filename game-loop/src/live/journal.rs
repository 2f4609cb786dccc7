//! Which of this player's edits a world has had.
//!
//! Each edit is sent with a [`Stamp`]. Every peer keeps the same [`Tally`] of the stamps that were
//! run, which travels with a snapshot. Each keeps a [`Journal`] of its own edits, so on going over
//! to another side's world it knows which are missing there.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use sim_deterministic::{Author, Command};

/// Past this weight a journal forgets its oldest edits.
const JOURNAL_BYTES: usize = 64 << 20;
const ENTRY_BYTES: usize = 256;
/// How many of each player's refusals a tally keeps. It is above what a player can have in flight
/// at the rate limit and the longest input delay.
const REFUSALS: usize = 256;

/// Names an edit, in any side of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp {
    /// Drawn afresh each time that a program hosts or joins.
    run: u64,
    serial: u64,
}

/// Each author's last edit, and the serial numbers of its last that were refused.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally(BTreeMap<Author, (Stamp, VecDeque<u64>)>);

impl Tally {
    pub(super) fn note(&mut self, author: Author, stamp: Stamp, is_refused: bool) {
        let (last, refused) = self.0.entry(author).or_insert((stamp, VecDeque::new()));
        if std::mem::replace(last, stamp).run != stamp.run {
            refused.clear();
        }
        if is_refused {
            refused.truncate(REFUSALS);
            refused.push_front(stamp.serial);
        }
    }

    pub(super) fn last_of(&self, author: Author) -> Option<Stamp> {
        self.0.get(&author).map(|&(last, _)| last)
    }

    /// A player's edits are sent in order, so this one has been run or left out for good.
    pub(super) fn has(&self, stamp: Stamp) -> bool {
        self.0.values().any(|(last, _)| last.run == stamp.run && last.serial >= stamp.serial)
    }

    fn has_refused(&self, stamp: Stamp) -> bool {
        self.0.values().any(|(last, all)| last.run == stamp.run && all.contains(&stamp.serial))
    }

    pub(super) fn includes(&self, other: &Self) -> bool {
        other.0.values().all(|&(last, _)| self.has(last))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// It has yet to be sent to this side.
    Queued,
    Sent,
    Applied,
    /// It was refused or taken back, and is never sent again.
    Void,
}

pub(super) struct Entry {
    pub(super) stamp: Stamp,
    pub(super) command: Command,
    /// In words, with the names that things had when it was made.
    pub(super) what: String,
    /// The other players' last edits when it was made, on which it may rest.
    pub(super) after: Vec<Stamp>,
    pub(super) stage: Stage,
    /// Whether the watcher has been told what came of it.
    pub(super) is_answered: bool,
    /// Whether it was made on a side that has yielded.
    pub(super) is_carried: bool,
    bytes: usize,
}

pub(super) struct Journal {
    next: Stamp,
    entries: VecDeque<Entry>,
    bytes: usize,
}

impl Journal {
    pub(super) fn new(run: u64) -> Self {
        Self { next: Stamp { run, serial: 1 }, entries: VecDeque::new(), bytes: 0 }
    }

    pub(super) fn next_stamp(&self) -> Stamp {
        self.next
    }

    /// Adds an edit of so many `bytes`, under the next stamp.
    pub(super) fn push(
        &mut self,
        (command, bytes): (Command, usize),
        what: String,
        after: Vec<Stamp>,
        stage: Stage,
    ) {
        let (stamp, bytes) = (self.next, bytes + ENTRY_BYTES);
        let (is_answered, is_carried) = (false, false);
        self.entries.push_back(Entry {
            stamp,
            command,
            what,
            after,
            stage,
            is_answered,
            is_carried,
            bytes,
        });
        self.next.serial += 1;
        self.bytes += bytes;
        while self.bytes > JOURNAL_BYTES
            && let Some(oldest) = self.entries.pop_front_if(|entry| !entry.is_open())
        {
            self.bytes -= oldest.bytes;
        }
    }

    pub(super) fn get_mut(&mut self, stamp: Stamp) -> Option<&mut Entry> {
        let place = stamp.serial.checked_sub(self.entries.front()?.stamp.serial)?;
        self.entries.get_mut(usize::try_from(place).ok()?).filter(|entry| entry.stamp == stamp)
    }

    /// The edits that are `wanted`, from the oldest.
    pub(super) fn stamps(&self, wanted: impl Fn(&Entry) -> bool) -> VecDeque<Stamp> {
        self.entries.iter().filter(|entry| wanted(entry)).map(|entry| entry.stamp).collect()
    }

    /// The edits that were run, or run otherwise, in frames that this peer never saw. Each comes
    /// with whether it was refused there.
    pub(super) fn run_unseen(&self, tally: &Tally) -> Vec<(Stamp, bool)> {
        let run = self.entries.iter().filter(|it| it.stage != Stage::Void && tally.has(it.stamp));
        let results = run.map(|entry| (entry, tally.has_refused(entry.stamp)));
        let news = results.filter(|&(entry, is_refused)| entry.is_open() || is_refused);
        news.map(|(entry, is_refused)| (entry.stamp, is_refused)).collect()
    }

    /// How many of the edits that a tally lacks have been forgotten.
    pub(super) fn forgotten(&self, tally: &Tally) -> usize {
        let kept = self.entries.front().map_or(self.next, |entry| entry.stamp);
        (1..kept.serial).rev().take_while(|&serial| !tally.has(Stamp { serial, ..kept })).count()
    }

    /// Queues the edits that a tally lacks, and returns those that need not be sent: each that was
    /// undone, with its undo. Otherwise, if the edit no longer fitted, the undo would take back
    /// an earlier one.
    pub(super) fn carry_over(&mut self, tally: &Tally) -> Vec<Stamp> {
        let (mut done, mut undone, mut needless) = (Vec::new(), Vec::new(), Vec::new());
        let lacking = |entry: &&mut Entry| entry.stage != Stage::Void && !tally.has(entry.stamp);
        for entry in self.entries.iter_mut().filter(lacking) {
            (entry.stage, entry.is_carried) = (Stage::Queued, true);
            let (from, to) = match entry.command {
                Command::Undo => (&mut done, &mut undone),
                Command::Redo => (&mut undone, &mut done),
                _ => {
                    needless.append(&mut undone);
                    done.push(entry.stamp);
                    continue;
                }
            };
            if let Some(turned) = from.pop() {
                to.push(turned);
                needless.push(entry.stamp);
            }
        }
        needless.append(&mut undone);
        needless
    }
}

impl Entry {
    /// Whether this side has yet to run it.
    pub(super) fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Queued | Stage::Sent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDIT: Command = Command::Build(Vec::new());

    fn stamp(serial: u64) -> Stamp {
        Stamp { run: 7, serial }
    }

    /// A journal of edits that were all applied, and the tally of a side that has the `first`.
    fn split(commands: &[Command], bytes: usize, first: u64) -> (Journal, Tally) {
        let (mut journal, mut tally) = (Journal::new(7), Tally::default());
        for command in commands {
            journal.push((command.clone(), bytes), String::new(), Vec::new(), Stage::Applied);
        }
        tally.note(Author(1), stamp(first), false);
        (journal, tally)
    }

    #[test]
    fn an_undo_goes_with_its_edit_unless_the_other_side_has_that() {
        use Command::{Redo, Undo};
        let (mut journal, tally) = split(&[EDIT, Undo, EDIT, Undo, EDIT, Undo, Redo], 0, 1);
        let needless = journal.carry_over(&tally);
        let sent = journal.stamps(|it| it.stage == Stage::Queued && !needless.contains(&it.stamp));
        assert_eq!(sent, [stamp(2), stamp(5)]);
    }

    #[test]
    fn a_refusal_that_only_the_other_side_saw_is_learnt_from_its_tally() {
        let (journal, mut tally) = split(&[EDIT, EDIT, EDIT], 0, 1);
        tally.note(Author(1), stamp(2), true);
        tally.note(Author(2), Stamp { run: 8, serial: 3 }, true);
        assert_eq!(journal.run_unseen(&tally), [(stamp(2), true)]);
    }

    #[test]
    fn edits_that_were_too_many_to_keep_are_counted() {
        let (journal, tally) = split(&[EDIT; 5], JOURNAL_BYTES / 2, 1);
        assert_eq!(journal.forgotten(&tally), 3);
    }
}
