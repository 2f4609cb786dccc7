//! The edits that the world has not yet taken: those in flight, and those that wait.
//!
//! An edit that is refused because a train is in the way waits, and is sent again. Later edits go
//! ahead of it unless they build on it. Undo and redo name no edit, so they are in flight only
//! alone, and nothing goes ahead of them.

use std::collections::BTreeSet;

use sim_deterministic::design::{Object, ObjectId, Train};
use sim_deterministic::units::{Money, Tick, Ticks};
use sim_deterministic::{Command, Key, Refusal};

use crate::IndexedWorld;
use crate::changes::{Changes, parts};
use crate::design_view::DesignView;
use crate::dry_run::explain;
use crate::sketch::Sketch;

/// A waiting edit is tried again no sooner than this, and no later however things look.
const SOONEST_RETRY: Ticks = Ticks(200);
const LATEST_RETRY: Ticks = Ticks(6000);

/// What keeps an edit waiting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Obstruction {
    /// What the edit changes: track, a depot, a type of train or a unit of a formation.
    pub object: ObjectId,
    /// The train that is using it.
    pub train: Key<Train>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// It is to be sent as soon as the edits before it allow.
    Queued,
    Sent,
    /// A train was in its way at this tick, or before the design last changed.
    Waiting(Option<Tick>),
}

struct Entry {
    command: Command,
    cost: Money,
    /// What it replaces and removes, as the player saw that.
    found: Vec<Object>,
    stage: Stage,
    /// It stays while the edit is being tried again.
    obstruction: Option<Obstruction>,
    is_cancelled: bool,
    /// It was refused for going ahead of an edit that waits, and now stays behind all of them.
    is_behind: bool,
    /// How many later edits have gone ahead of it, which undo takes back first.
    overtaken: usize,
}

impl Entry {
    fn is_turn(&self) -> bool {
        matches!(self.command, Command::Undo | Command::Redo)
    }

    fn is_held(&self) -> bool {
        self.stage != Stage::Sent || self.obstruction.is_some()
    }

    fn changed(&self) -> BTreeSet<ObjectId> {
        let (build, replace, remove) = parts(&self.command);
        build.iter().chain(replace).map(Object::id).chain(remove.iter().copied()).collect()
    }

    fn references(&self) -> impl Iterator<Item = ObjectId> {
        let (build, replace, _) = parts(&self.command);
        build.iter().chain(replace).chain(&self.found).flat_map(Object::references)
    }

    fn builds_on(&self, earlier: &Self) -> bool {
        let (ours, theirs) = (self.changed(), earlier.changed());
        !ours.is_disjoint(&theirs)
            || self.references().any(|id| theirs.contains(&id))
            || earlier.references().any(|id| ours.contains(&id))
    }

    /// Whether all that it changes or refers to is there.
    fn has_footing(&self, site: DesignView<'_>) -> bool {
        let ((build, replace, remove), mut own) = (parts(&self.command), Changes::default());
        own.add(&self.command);
        let mut changed = replace.iter().map(Object::id).chain(remove.iter().copied());
        let mut references = build.iter().chain(replace).flat_map(Object::references);
        changed.all(|id| site.object(id).is_some())
            && references.all(|id| site.under(&own).object(id).is_some())
    }

    /// Whether sending it now would write over a change that the player had not seen.
    fn is_stale(&self, site: DesignView<'_>) -> bool {
        self.found.iter().any(|it| site.object(it.id()).as_ref() != Some(it))
    }
}

#[derive(Default)]
pub(crate) struct PendingEdits {
    /// In the order made.
    entries: Vec<Entry>,
    now: Tick,
    /// What those of them do that still stand on something.
    pub(crate) changes: Changes,
    pub(crate) flying: Sketch,
    pub(crate) waiting: Sketch,
    pub(crate) outbox: Vec<Command>,
    /// What the player is to be told.
    pub(crate) complaints: Vec<String>,
}

impl PendingEdits {
    pub(crate) fn count(&self) -> usize {
        self.entries.len()
    }

    /// The money that is spoken for.
    pub(crate) fn cost(&self) -> Money {
        self.entries.iter().fold(Money(0), |sum, entry| sum + entry.cost.max(Money(0)))
    }

    pub(crate) fn launch(&mut self, survey: &IndexedWorld, command: Command, cost: Money) {
        let (site, (_, replace, remove)) =
            (DesignView::new(survey, &self.changes), parts(&command));
        let changed = replace.iter().map(Object::id).chain(remove.iter().copied());
        let found = changed.filter_map(|id| site.object(id)).collect();
        self.entries.push(Entry {
            command,
            cost,
            found,
            stage: Stage::Queued,
            obstruction: None,
            is_cancelled: false,
            is_behind: false,
            overtaken: 0,
        });
        self.dispatch();
    }

    fn place_of(&self, command: &Command) -> Option<usize> {
        self.entries.iter().position(|it| it.stage == Stage::Sent && it.command == *command)
    }

    /// Gives up a command that never reached the world.
    pub(crate) fn forget(&mut self, command: &Command) {
        if let Some(place) = self.place_of(command) {
            self.entries.remove(place);
        }
    }

    /// Takes note of what the world made of a command. It says whether that was the end of it.
    pub(crate) fn land(&mut self, command: &Command, refusal: Option<&Refusal>) -> bool {
        let Some(place) = self.place_of(command) else { return true };
        let (earlier, [entry, ..]) = self.entries.split_at_mut(place) else { return true };
        let was_early = |refusal: &Refusal| {
            let is_named =
                |it: &Entry| refusal.object().is_some_and(|id| it.changed().contains(&id));
            earlier.iter().any(|it| it.is_held() && (entry.builds_on(it) || is_named(it)))
        };
        match refusal {
            Some(_) if entry.is_cancelled => {
                self.entries.remove(place);
                return false;
            }
            Some(&Refusal::InUse { object, train }) => {
                entry.obstruction = train.key().map(|train| Obstruction { object, train });
                entry.stage = Stage::Waiting(Some(self.now));
                return false;
            }
            Some(refusal) if entry.obstruction.is_none() && was_early(refusal) => {
                (entry.stage, entry.is_behind) = (Stage::Queued, true);
                return false;
            }
            Some(_) => {}
            None if *command == Command::Undo => {
                earlier.iter_mut().for_each(|it| it.overtaken = it.overtaken.saturating_sub(1));
            }
            None => earlier.iter_mut().for_each(|it| it.overtaken += 1),
        }
        self.entries.remove(place);
        true
    }

    /// What was in the way may have been deleted, so nothing need wait for time to pass.
    pub(crate) fn design_changed(&mut self) {
        for entry in self.entries.iter_mut().filter(|it| matches!(it.stage, Stage::Waiting(_))) {
            entry.stage = Stage::Waiting(None);
        }
    }

    /// Queues again each edit whose train may have gone. It says whether there was one.
    pub(crate) fn retry(&mut self, now: Tick, may_be_clear: impl Fn(Obstruction) -> bool) -> bool {
        self.now = now;
        let mut has_queued = false;
        for entry in &mut self.entries {
            let Stage::Waiting(since) = entry.stage else { continue };
            let waited = since.map_or(LATEST_RETRY, |since| Ticks(now.since(since).0.abs()));
            if waited >= LATEST_RETRY
                || waited >= SOONEST_RETRY && entry.obstruction.is_some_and(&may_be_clear)
            {
                (entry.stage, has_queued) = (Stage::Queued, true);
            }
        }
        has_queued
    }

    /// Whether an undo or a redo only takes back the edit before it, which is still waiting.
    fn takes_back(&self, place: usize) -> bool {
        let [.., before, turn] = &self.entries[..=place] else { return false };
        let is_opposite = match turn.command {
            Command::Undo => before.command != Command::Undo && before.overtaken == 0,
            _ => turn.is_turn() && before.command == Command::Undo,
        };
        is_opposite && turn.obstruction.is_none() && before.stage != Stage::Sent
    }

    fn may_send(&self, place: usize) -> bool {
        let (earlier, entry) = (&self.entries[..place], &self.entries[place]);
        let mut later = self.entries[place + 1..].iter();
        let is_in_the_way = |other: &Entry| {
            other.is_turn() || other.is_held() && (entry.is_behind || entry.builds_on(other))
        };
        let is_unsettled = |it: &Entry| it.stage == Stage::Sent || it.obstruction.is_some();
        let must_wait = earlier.iter().any(is_in_the_way)
            || later.any(|it| it.is_turn() && is_unsettled(it))
            || entry.is_turn() && self.entries.iter().any(|it| it.stage == Stage::Sent);
        !must_wait
    }

    fn dispatch(&mut self) {
        let is_queued = |all: &Self, place: usize| all.entries[place].stage == Stage::Queued;
        while let Some(place) =
            (0..self.entries.len()).find(|&it| is_queued(self, it) && self.takes_back(it))
        {
            self.entries.drain(place - 1..=place);
        }
        for place in 0..self.entries.len() {
            if is_queued(self, place) && self.may_send(place) {
                self.entries[place].stage = Stage::Sent;
                self.outbox.push(self.entries[place].command.clone());
            }
        }
    }

    fn obstructed(&self) -> impl Iterator<Item = (usize, Obstruction)> {
        let entries = self.entries.iter().enumerate().filter(|(_, it)| !it.is_cancelled);
        entries.filter_map(|(place, entry)| Some((place, entry.obstruction?)))
    }

    /// Why each edit that a train holds up is waiting.
    pub(crate) fn reasons(&self, site: DesignView<'_>) -> Vec<String> {
        let reason = |(place, Obstruction { object, train }): (usize, Obstruction)| {
            let what = match self.entries[place].command {
                Command::Undo => "Undo",
                Command::Redo => "Redo",
                _ => "An edit",
            };
            let why = explain(&Refusal::InUse { object, train: train.into() }, site);
            format!("{what} is waiting: {why}")
        };
        self.obstructed().map(reason).collect()
    }

    /// Drops one of those, by its place among the [`Self::reasons`].
    pub(crate) fn cancel(&mut self, number: usize) {
        let Some((place, _)) = self.obstructed().nth(number) else { return };
        if self.entries[place].is_turn() {
            // Those that were asked for after it were meant to follow on from it.
            let mut places = 0..;
            self.entries.retain(|it| places.next() <= Some(place) || !it.is_turn());
        }
        match self.entries[place].stage {
            Stage::Sent => self.entries[place].is_cancelled = true,
            Stage::Queued | Stage::Waiting(_) => drop(self.entries.remove(place)),
        }
    }

    /// Lays the edits over the world again, and sends those whose turn has come. One in flight
    /// that rested on something which has gone is left out, as the world is going to refuse it.
    /// One that has not been sent is dropped.
    pub(crate) fn review(&mut self, survey: &IndexedWorld) {
        let (mut sound, complaints) = (Changes::default(), &mut self.complaints);
        self.entries.retain(|entry| {
            let site = DesignView::new(survey, &sound);
            let has_footing = entry.has_footing(site);
            if entry.stage != Stage::Sent && (!has_footing || entry.is_stale(site)) {
                let why = "what a waiting edit was to change or build on is no longer as it was";
                complaints.push(format!("Dropped: {why}"));
                return false;
            } else if has_footing {
                sound.add(&entry.command);
            }
            true
        });
        self.dispatch();

        let [mut all, mut flying, mut waiting] = [(); 3].map(|()| Changes::default());
        for entry in self.entries.iter().filter(|it| !it.is_cancelled) {
            if entry.has_footing(DesignView::new(survey, &all)) {
                all.add(&entry.command);
                if entry.is_held() { &mut waiting } else { &mut flying }.add(&entry.command);
            }
        }
        self.changes = all;
        self.flying = Sketch::of(DesignView::new(survey, &Changes::default()), &flying);
        // What is being removed is as good as gone.
        self.flying.stretches.retain(|stretch| !stretch.is_removed);
        self.flying.marks.retain(|mark| !matches!(mark.1, crate::Mark::Removed));
        let site = DesignView::new(survey, &flying);
        let mut sketch = Sketch::of(site, &waiting);
        for (_, it) in self.obstructed().filter(|it| !waiting.objects.contains_key(&it.1.object)) {
            sketch.add(site, it.object, false);
        }
        // Trains still run on what is there.
        sketch.hidden.clear();
        self.waiting = sketch;
    }
}
