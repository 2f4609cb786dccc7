//! The simulation's side of a session: it looks on, and copies out what the window needs.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use authoring::track::{Dropped, Inference};
use editor_predictor::Gesture;
use game_loop::{DroppedEdit, Status, Watcher};
use sim_deterministic::units::{Tick, Ticks};
use sim_deterministic::{Command, Events, Frozen, MadeCall, Refusal, World};

use super::Imported;
use super::command_results::Tried;
use super::finance::Finance;
use super::railway_builder::RailwayBuilder;
use super::readings::Readings;
use super::reason::Reason;
use super::snapshot::{Interest, PastCall, TURNS, ViewSnapshot, turn_size};
use super::trains::{Roster, Source};
use super::{Message, Shared, Task};
use crate::railway::Railway;

/// Frames that come faster than this are not all copied.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(12);
/// After a longer wait than this, trains are not eased to their new places.
const LONGEST_INTERVAL: Duration = Duration::from_millis(250);
/// After a step this long, waiting for their turns would show trains far from where they are.
const LEAP: Ticks = Ticks(6000);
/// While time stands still, one look takes the turns of this many trains, or else just one turn.
const MOST_AT_REST: usize = 1024;
/// Calls remembered for the diagram, and how far back it can look.
const MOST_CALLS: usize = 250_000;
const HISTORY: Ticks = Ticks(6 * 360_000);
/// Trains are looked for this far outside the view at most, in metres.
const WIDEST_MARGIN: f64 = 5000.0;

/// The [`Watcher`] that a session's simulation is to be run with.
pub struct Feed {
    pub(super) shared: Arc<Shared>,
    railway_builder: Option<RailwayBuilder>,
    roster: Roster,
    /// This player's commands that have been run, until the builder takes them.
    tried: Vec<Tried>,
    /// The turns to be taken before every train is as the world has it.
    turns_owed: usize,
    interest: Interest,
    last_stepped: Option<Tick>,
    /// When a task that is still shown was last heard of.
    fetched: Option<Instant>,
    snapshot: Option<Arc<ViewSnapshot>>,
    calls: VecDeque<PastCall>,
    history: Arc<Vec<PastCall>>,
    /// How many of the latest calls the history has not seen, or none if it is to be made afresh.
    unseen: Option<usize>,
    why: Option<Reason>,
}

impl Feed {
    pub(super) fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            railway_builder: None,
            roster: Roster::default(),
            tried: Vec::new(),
            turns_owed: TURNS,
            interest: Interest::default(),
            last_stepped: None,
            fetched: None,
            snapshot: None,
            calls: VecDeque::new(),
            history: Arc::default(),
            unseen: None,
            why: None,
        }
    }

    /// Gives the window the lists of the import that made the world.
    pub fn imported(&self, inferred: Vec<Inference>, dropped: Vec<Dropped>) {
        self.shared.tell(|mailbox| mailbox.imported = Some(Imported { inferred, dropped }));
    }

    /// The flag for [`game_loop::session::Frontend`]. It is set before the order to stop is
    /// sent, unless the player chose to go.
    pub fn interruption(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.shared.interruption)
    }

    /// The world is not the one that was last seen.
    pub(super) fn start_afresh(&mut self) {
        (self.snapshot, self.why, self.unseen) = (None, None, None);
        self.roster.forget_lateness();
        self.railway_builder.iter_mut().for_each(|builder| builder.is_outdated = true);
    }

    fn remember(&mut self, world: &World, events: &Events) {
        while self.calls.pop_back_if(|call| call.times[1] > world.tick()).is_some() {}
        for call in events.calls() {
            self.roster.note(call);
            let line = call.service.line_key(world.design());
            let (&MadeCall { train, start, index, .. }, times) =
                (call, [call.arrival, call.departure]);
            self.calls.extend(line.map(|line| PastCall { line, train, start, index, times }));
        }
        self.unseen = self.unseen.map(|unseen| unseen + events.calls().count());
        self.calls.drain(..self.calls.len().saturating_sub(MOST_CALLS));
    }

    fn update_history(&mut self, Source { world, railway }: Source<'_>) {
        let unseen = self.unseen.replace(0).unwrap_or_else(|| {
            self.history = Arc::default();
            usize::MAX
        });
        let Some(route) = self.interest.line.and_then(|line| railway.route(line)) else { return };
        let latest = self.calls.range(self.calls.len().saturating_sub(unseen)..);
        let mut new = latest.filter(|call| route.lines.contains(&call.line)).peekable();
        if new.peek().is_some() {
            let all = self.history.iter().chain(new);
            let recent = all.filter(|call| world.tick().since(call.times[1]) < HISTORY);
            self.history = Arc::new(recent.copied().collect());
        }
    }

    fn explain(&mut self, world: &World, has_paused: bool) -> Option<Reason> {
        let last = self.why.take().filter(|_| !has_paused);
        self.why = Reason::of(self.interest.train()?, world, last);
        self.why.clone()
    }

    /// Hands the window a snapshot, and after it the fate of the commands that it shows.
    pub(super) fn look(&mut self, world: &World, is_at_rest: bool) {
        let shared = Arc::clone(&self.shared);
        let builder = self.railway_builder.get_or_insert_with(|| RailwayBuilder::of(world));
        let ready = move || shared.tell(|mailbox| mailbox.wants_look = true);
        let shown = builder.update(world, &mut self.tried, ready);
        let railway = Arc::clone(&builder.railway);
        self.take_snapshot(world, &railway, is_at_rest);
        if !shown.is_empty() {
            self.shared.tell(|mailbox| mailbox.command_results.tried.extend(shown));
        }
    }

    /// It does nothing if the snapshot would be the same as the last.
    fn take_snapshot(&mut self, world: &World, railway: &Arc<Railway>, is_at_rest: bool) {
        let source = Source { world, railway };
        let interest = self.shared.interest();
        let earlier = std::mem::replace(&mut self.interest, interest);
        let mut before = self.snapshot.clone();
        let step = before.as_ref().map_or(LEAP, |snapshot| world.tick().since(snapshot.tick));
        let mut is_sifted = interest.region == earlier.region;
        if let Some(outdated) = before.take_if(|it| !Arc::ptr_eq(&it.railway, railway)) {
            is_sifted &= !self.roster.carry_over(&outdated.railway, source);
            (self.turns_owed, self.why, self.unseen) = (TURNS, None, None);
        }
        let readings = before.as_ref().map(|it| &it.readings).filter(|_| interest == earlier);
        if step != Ticks(0) {
            self.turns_owed = TURNS;
        } else if self.turns_owed == 0 && readings.is_some_and(|it| it.tick == world.tick()) {
            return;
        }

        // A train does at most about a metre a tick while it waits for its turn.
        let margin = (step.0 as f64 * TURNS as f64).clamp(0.0, WIDEST_MARGIN);
        let region = interest.region.grown(margin / interest.region.middle().metres_per_unit());
        let turns = self.turns_owed.min(match step >= LEAP {
            true => TURNS,
            false if is_at_rest => (MOST_AT_REST / turn_size(railway)).max(1),
            false => 1,
        });
        (0..turns).for_each(|_| self.roster.take_turn(source, region));
        self.turns_owed -= turns;
        if is_at_rest && self.turns_owed > 0 {
            self.shared.tell(|mailbox| mailbox.wants_look = true);
        }
        if !is_sifted {
            (0..TURNS).for_each(|part| self.roster.sift(part, railway, region));
        }
        if interest.line != earlier.line {
            self.unseen = None;
        }
        self.update_history(source);

        let wanted = interest.train().and_then(|train| railway.train_place(train));
        let (near, steps) = self.roster.visible_trains(source, wanted, before.as_deref());
        // Frames come unevenly, so the pace at which trains are eased is an average.
        let lasts = before.as_ref().map_or(Duration::ZERO, |before| match before.taken.elapsed() {
            interval if interval > LONGEST_INTERVAL => Duration::ZERO,
            interval if before.lasts.is_zero() => interval,
            interval => (3 * before.lasts + interval) / 4,
        });
        let author = self.shared.mailbox().status.as_ref().map(|status| status.author);
        let snapshot = Arc::new(ViewSnapshot {
            tick: world.tick(),
            taken: Instant::now(),
            lasts,
            near,
            steps,
            is_crowded: self.roster.is_crowded(),
            roster: self.roster.parts.to_vec(),
            undo_steps: author.map_or((0, 0), |author| world.query().undo_steps(author)),
            why: self.explain(world, is_at_rest && turns > 0 && self.turns_owed == 0),
            history: Arc::clone(&self.history),
            finance: Finance::of(world, railway, interest),
            readings: Readings::of((world, railway), interest, readings.filter(|_| step.0 != 0)),
            railway: Arc::clone(railway),
        });
        // With nothing moving in view, only the clock needs drawing.
        let is_dull = !is_at_rest
            && interest == earlier
            && !snapshot.has_motion()
            && before.is_some_and(|before| before.tick.0 / 100 == snapshot.tick.0 / 100);
        self.snapshot = Some(Arc::clone(&snapshot));
        self.shared.mailbox().snapshot = Some(snapshot);
        if !is_dull {
            self.shared.waker.wake();
        }
    }

    fn say(&self, name: Option<&str>, text: &str) {
        let message = Message::new(name, text);
        self.shared.tell(|mailbox| mailbox.messages.push(message));
    }
}

impl Watcher for Feed {
    fn stepped(&mut self, world: &World, events: &Events) -> std::io::Result<()> {
        let last = self.last_stepped.replace(world.tick());
        if last > Some(world.tick()) {
            self.start_afresh();
        }
        if self.shared.wants_copy.swap(false, Ordering::SeqCst) {
            let copy = Box::new(world.clone());
            self.shared.tell(|mailbox| mailbox.copy = Some(copy));
        }
        if self.fetched.take_if(|fetched| fetched.elapsed() > LONGEST_INTERVAL).is_some() {
            self.shared.tell(|mailbox| mailbox.task = None);
        }
        self.remember(world, events);
        let is_at_rest = last == Some(world.tick());
        let is_early =
            self.snapshot.as_ref().is_some_and(|it| it.taken.elapsed() < SHORTEST_INTERVAL);
        if is_at_rest || !is_early {
            self.look(world, is_at_rest);
        }
        Ok(())
    }

    fn snapshot_request(&mut self) -> Option<Sender<Frozen>> {
        self.shared.mailbox().snapshot_requests.pop()
    }

    fn command_result(&mut self, command: &Command, refusal: Option<&Refusal>) {
        self.tried.push((command.clone(), refusal.cloned()));
        // An instruction changes no design, and a paused world has nothing else to show for it.
        self.turns_owed = TURNS;
    }

    fn command_dropped(&mut self, command: &Command, why: &str) {
        self.shared
            .tell(|mailbox| mailbox.command_results.unsent.push((command.clone(), why.to_owned())));
    }

    fn edit_dropped(&mut self, edit: &DroppedEdit) {
        self.shared.tell(|mailbox| mailbox.dropped_edits.push(edit.clone()));
    }

    fn gesture(&mut self, name: &str, bytes: &[u8]) {
        let gesture = Gesture::decode(bytes);
        self.shared
            .tell(|mailbox| _ = mailbox.command_results.gestures.insert(name.to_owned(), gesture));
    }

    fn notice(&mut self, text: &str) {
        self.say(None, text);
    }

    fn status(&mut self, status: &Status) {
        // Pings change all the time, and would keep a paused window drawing.
        let without_pings = |mut status: Status| {
            status
                .members
                .iter_mut()
                .for_each(|it| it.round_trip = it.round_trip.and(Some(Duration::ZERO)));
            status
        };
        let before = self.shared.mailbox().status.replace(status.clone());
        if before.map(without_pings) != Some(without_pings(status.clone())) {
            self.shared.waker.wake();
        }
    }

    fn chat(&mut self, name: &str, text: &str) {
        self.say(Some(name), text);
    }

    fn progress(&mut self, name: &'static str, done: u64, total: u64) {
        if self.fetched.replace(Instant::now()).is_none() {
            self.start_afresh();
        }
        let task =
            Some(Task { name, percent: (100 * u128::from(done) / u128::from(total.max(1))) as u8 });
        if std::mem::replace(&mut self.shared.mailbox().task, task) != task {
            self.shared.waker.wake();
        }
    }

    fn ended(&mut self, world: &Arc<Frozen>) {
        self.shared.mailbox().last = Some(Arc::clone(world));
    }

    fn desync(&mut self, tick: Tick) {
        self.shared.tell(|mailbox| mailbox.desync = Some(tick));
    }
}
