//! This player's edits, from the order to the result. After a split, those that the other side's
//! world lacks are sent again, and those that it refuses are listed.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use net_lockstep::{NetError, Role};
use sim_deterministic::encoding::encode;
use sim_deterministic::{Command, World};

use super::journal::{Entry, Journal, Stage, Stamp};
use super::{Live, author_of};
use crate::{DroppedEdit, Order};

/// How long an edit that does not fit waits for another player's, on which it may rest.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Edits {
    pub(super) journal: Journal,
    /// Those that have yet to be sent. New ones wait behind those that were carried over.
    queue: VecDeque<Stamp>,
    /// When the queue last moved.
    moved: Instant,
    pub(super) dropped: Vec<DroppedEdit>,
}

impl Edits {
    pub(super) fn new() -> Self {
        let journal = Journal::new(RandomState::new().hash_one(()));
        Self { journal, queue: VecDeque::new(), moved: Instant::now(), dropped: Vec::new() }
    }

    pub(super) fn are_queued(&self) -> bool {
        !self.queue.is_empty()
    }
}

fn message(command: &Command, stamp: Stamp) -> Vec<u8> {
    encode(&(Order::Edit(command.clone()), Some(stamp)))
}

impl Live<'_> {
    pub(super) fn edit(&mut self, command: Command) {
        let stamp = self.edits.journal.next_stamp();
        let message = message(&command, stamp);
        let (bytes, is_queued) = (message.len(), self.edits.are_queued());
        if is_queued {
            self.edits.queue.push_back(stamp);
        } else if let Err(error) = self.peer.submit(message) {
            return self.watcher.command_dropped(&command, &error.to_string());
        }
        let others = self.roster.members.iter().filter(|member| member.id != self.you);
        let after = others.filter_map(|member| self.tally.last_of(author_of(member.id))).collect();
        let what = replay::describe_command(self.stepper.world(), &command);
        let stage = if is_queued { Stage::Queued } else { Stage::Sent };
        self.edits.journal.push((command, bytes), what, after, stage);
    }

    /// Whether an edit that is about to be run was run before, on a side that has yielded.
    pub(super) fn is_repeat(&mut self, stamp: Stamp) -> bool {
        self.edits.journal.get_mut(stamp).is_some_and(|entry| entry.is_answered)
    }

    /// Takes note of an edit's result, which the watcher has had.
    pub(super) fn note_result(&mut self, stamp: Stamp, refusal: Option<String>) {
        let Some(entry) = self.edits.journal.get_mut(stamp) else { return };
        entry.stage = if refusal.is_some() { Stage::Void } else { Stage::Applied };
        entry.is_answered = true;
        if let Some(why) = refusal.filter(|_| entry.is_carried) {
            let what = entry.what.clone();
            self.list(what, why);
        }
    }

    /// Settles an edit that no frame here will run.
    pub(super) fn settle(&mut self, stamp: Stamp, refusal: Option<&str>) {
        let Some(entry) = self.edits.journal.get_mut(stamp) else { return };
        match refusal {
            _ if entry.is_answered => entry.is_carried = true,
            Some(why) => self.watcher.command_dropped(&entry.command, why),
            None => self.watcher.command_result(&entry.command, None),
        }
        self.note_result(stamp, refusal.map(str::to_owned));
    }

    fn list(&mut self, what: String, why: String) {
        self.watcher.notice(&format!("an edit no longer fits: you {what}, but {why}"));
        let edit = DroppedEdit { what, why };
        self.watcher.edit_dropped(&edit);
        self.edits.dropped.push(edit);
    }

    /// Settles the edits that were run in the frames that a snapshot has skipped.
    pub(super) fn settle_skipped_edits(&mut self, has_yielded: bool) {
        for (stamp, is_refused) in self.edits.journal.run_unseen(&self.tally) {
            self.edits
                .journal
                .get_mut(stamp)
                .into_iter()
                .for_each(|it| it.is_carried |= has_yielded);
            self.settle(stamp, is_refused.then_some("the others' game refused it"));
        }
    }

    /// Queues the edits that the world lacks, which is another side's.
    pub(super) fn carry_edits_over(&mut self, is_same_author: bool) {
        if let count @ 1.. = self.edits.journal.forgotten(&self.tally) {
            let why = "they were too large to keep for issuing again".to_owned();
            self.list(format!("made {count} edits before the others"), why);
        }
        for stamp in self.edits.journal.carry_over(&self.tally) {
            self.settle(stamp, None);
            self.edits.journal.get_mut(stamp).into_iter().for_each(|it| it.stage = Stage::Void);
        }
        self.edits.queue = self.edits.journal.stamps(|entry| entry.stage == Stage::Queued);
        self.edits.moved = Instant::now();
        if !is_same_author {
            // The keys of what it built are somebody else's there.
            self.drop_open_edits("you joined during the split, under a number that was taken");
        } else if self.edits.are_queued() {
            let count = self.edits.queue.len();
            self.watcher.notice(&format!("issuing your edits since the split again: {count}"));
        }
    }

    /// Sends what is queued. An edit that does not fit yet waits, if it may rest on one that
    /// another player has still to issue again.
    pub(super) fn send_queued_edits(&mut self) {
        if self.has_role(Role::Spectator) && self.edits.are_queued() {
            self.drop_open_edits("you are a spectator in the others' game");
        }
        if !self.is_seated() {
            self.edits.moved = Instant::now();
        }
        if !self.is_seated() || !self.edits.are_queued() || self.peer.status().pending_commands > 0
        {
            return;
        }
        let is_patient = self.edits.moved.elapsed() < PATIENCE;
        let is_early = |entry: &Entry| entry.after.iter().any(|&it| !self.tally.has(it));
        let early = self.edits.journal.stamps(|it| it.stage == Stage::Queued && is_early(it));
        let mut trial = (is_patient && !early.is_empty()).then(|| self.stepper.world().clone());
        while let Some(&stamp) = self.edits.queue.front()
            && let Some(entry) = self.edits.journal.get_mut(stamp)
        {
            let fails =
                |world: &mut World| world.apply(author_of(self.you), &entry.command).is_err();
            if trial.as_mut().is_some_and(fails) && early.contains(&stamp) {
                return;
            }
            match self.peer.submit(message(&entry.command, stamp)) {
                Ok(()) => entry.stage = Stage::Sent,
                Err(NetError::Backlog) => return,
                Err(error) => self.settle(stamp, Some(&error.to_string())),
            }
            self.edits.queue.pop_front();
            self.edits.moved = Instant::now();
        }
    }

    /// Lists the edits that a split has kept from being run, and that now never will be.
    pub(super) fn drop_open_edits(&mut self, why: &str) {
        let is_cut_off = self.healing.is_reconnecting;
        let is_held_up = |entry: &Entry| {
            entry.stage == Stage::Queued || entry.is_open() && (entry.is_carried || is_cut_off)
        };
        for stamp in self.edits.journal.stamps(is_held_up) {
            self.edits.journal.get_mut(stamp).into_iter().for_each(|it| it.is_carried = true);
            self.settle(stamp, Some(why));
        }
        self.edits.queue.clear();
    }
}
