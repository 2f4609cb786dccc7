//! What happens to each frame, wherever it came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use replay::{DesyncDump, FileError, Note, Recorder, StateHistory};
use sim_deterministic::units::Tick;
use sim_deterministic::{Author, Command, Engine, Events, Frame, Twin, World};

use crate::home::{GameFolder, Rejoin};
use crate::recording::LiveRecording;
use crate::script::ScriptCursor;
use crate::{FIRST_PLAYER, LoopError, Watcher};

/// What has been stepped so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Frames.
    pub frames: u64,
    /// Calls made.
    pub calls: u64,
    /// Calls that trains left out.
    pub cancelled: u64,
    /// Commands applied.
    pub commands: u64,
    /// Commands refused.
    pub rejected: u64,
}

/// A world, and all that goes with stepping it.
pub struct Stepper {
    pub(crate) world: World,
    engine: Engine,
    pub(crate) totals: Totals,
    /// The recording that the user asked for. The game's folder may have another.
    recording: Option<LiveRecording>,
    game_folder: Option<GameFolder>,
    interruption: Arc<AtomicBool>,
    history: Option<StateHistory>,
    /// Everyone who has been present, for a dump to name.
    players: BTreeMap<Author, String>,
    twin: Option<Twin>,
    drill: Option<Tick>,
    pub(crate) script_cursor: ScriptCursor,
    /// The player on this machine.
    pub(crate) player: Author,
}

impl Stepper {
    /// Starts from a world as it stands.
    pub fn new(world: World) -> Self {
        Self {
            world,
            engine: Engine::default(),
            totals: Totals::default(),
            recording: None,
            game_folder: None,
            interruption: Arc::default(),
            history: None,
            players: BTreeMap::new(),
            twin: None,
            drill: None,
            script_cursor: ScriptCursor::default(),
            player: FIRST_PLAYER,
        }
    }

    /// Chooses how this world is computed, and any that takes its place.
    pub fn set_engine(&mut self, engine: Engine) {
        self.engine = engine;
        self.world.set_engine(engine);
    }

    /// Records every frame from here on.
    pub fn record(&mut self, path: &Path) -> Result<(), LoopError> {
        self.recording = Some(LiveRecording::start(path, &mut self.world)?);
        Ok(())
    }

    /// Has play, alone or in a game, keep the world safe.
    pub(crate) fn keep_with(&mut self, game_folder: GameFolder) {
        self.game_folder = Some(game_folder);
    }

    /// Names a flag that is set when something other than the player's wish ends the loop.
    /// [`run`](crate::run) then stops, and play is left unfinished.
    pub(crate) fn set_interruption(&mut self, flag: Arc<AtomicBool>) {
        self.interruption = flag;
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interruption.load(Ordering::SeqCst)
    }

    pub(crate) fn recording_fault(&self) -> Option<String> {
        self.recording.as_ref()?.fault.clone()
    }

    /// Rehashes from nothing and runs the twin test at every frame from here on.
    pub fn be_paranoid(&mut self) -> Result<(), LoopError> {
        let twin = Twin::of(&self.world);
        self.twin = Some(twin.map_err(|fault| LoopError::Paranoid(self.world.tick(), fault))?);
        Ok(())
    }

    /// Slows one train, with no command, in the first frame from `tick` on in which one moves.
    pub fn drill_desync(&mut self, tick: Tick) {
        self.drill = Some(tick);
    }

    /// Has the loop issue a script's commands for the player on this machine, who is `author`.
    pub(crate) fn follow(&mut self, script: scenario::Script, author: Author) {
        (self.script_cursor, self.player) = (ScriptCursor::new(script), author);
    }

    /// The script's next command, if its time has come.
    pub(crate) fn scripted(&mut self) -> Option<Command> {
        self.script_cursor.due(&self.world)
    }

    /// The last counter that a player has used, or that their script will.
    pub(crate) fn last_counter(&self, author: Author) -> u64 {
        self.world.query().last_counter(author).max(self.script_cursor.reserved())
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What has been stepped so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Steps, hashes and records one frame. A recording that fails is told to the watcher.
    pub fn advance(&mut self, frame: Frame, watcher: &mut dyn Watcher) -> Result<(), LoopError> {
        self.advance_repeating(frame, &[], watcher).map(drop)
    }

    /// The same, where the watcher has had a result already for each command that `repeats` marks.
    pub(crate) fn advance_repeating(
        &mut self,
        frame: Frame,
        repeats: &[bool],
        watcher: &mut dyn Watcher,
    ) -> Result<Events, LoopError> {
        let events = match &mut self.history {
            Some(history) => history.step(&frame, &mut self.world),
            None => self.world.step(&frame),
        };
        if self.drill.is_some_and(|drill| drill <= self.world.tick())
            && self.world.drill_desync().is_some()
        {
            self.drill = None;
        }
        let hash = self.world.hash();
        if let Some(history) = &mut self.history {
            history.push(&frame, &mut self.world);
        }
        self.totals.frames += 1;
        let rejected = events.refusals().count();
        self.totals.calls += events.calls().count() as u64;
        self.totals.cancelled += events.cancellations().map(|it| u64::from(it.calls)).sum::<u64>();
        self.totals.commands += (frame.commands.len() - rejected) as u64;
        self.totals.rejected += rejected as u64;
        if rejected < frame.commands.len() {
            self.game_folder.iter_mut().for_each(GameFolder::saw_edit);
        }
        let results = frame.commands.iter().zip(events.results());
        for (place, ((author, command), result)) in results.enumerate() {
            let refusal = result.err();
            tracing::debug!(
                author = author.0,
                refused = refusal.map(ToString::to_string),
                "command"
            );
            if *author != self.player || repeats.get(place) == Some(&true) {
                continue;
            }
            watcher.command_result(command, refusal);
            if let Some(news) = self.script_cursor.command_result(command, refusal) {
                watcher.notice(&news);
            }
        }
        let followed =
            self.twin.as_mut().map_or(Ok(()), |twin| twin.follow(&frame, &self.world, hash));
        self.with_recorders(watcher, |recorder, world| recorder.push(frame.clone(), world));
        self.show(&events, watcher)?;
        followed.map(|()| events).map_err(|fault| LoopError::Paranoid(self.world.tick(), fault))
    }

    pub(crate) fn show(
        &mut self,
        events: &Events,
        watcher: &mut dyn Watcher,
    ) -> Result<(), LoopError> {
        while let Some(snapshot_request) = watcher.snapshot_request() {
            let _ = snapshot_request.send(self.world.freeze());
        }
        watcher.stepped(&self.world, events).map_err(LoopError::Watcher)
    }

    fn with_recorders(
        &mut self,
        watcher: &mut dyn Watcher,
        write: impl Fn(&mut Recorder, &mut World) -> Result<(), FileError>,
    ) {
        let automatic =
            self.game_folder.as_mut().and_then(|game_folder| game_folder.recording.as_mut());
        for recording in self.recording.iter_mut().chain(automatic) {
            if let Some(news) = recording.write(|recorder| write(recorder, &mut self.world)) {
                watcher.notice(&news);
            }
        }
    }

    pub(crate) fn note(&mut self, note: Note) {
        if let Note::Present { author, name } = &note {
            self.players.insert(*author, name.clone());
        }
        let automatic =
            self.game_folder.as_mut().and_then(|game_folder| game_folder.recording.as_mut());
        self.recording.iter_mut().chain(automatic).for_each(|it| it.note(note.clone()));
    }

    /// Writes what is due. Play calls it before its first frame, and then several times a second.
    pub(crate) fn tend_files(&mut self, watcher: &mut dyn Watcher) {
        self.with_recorders(watcher, Recorder::tend);
        if let Some(game_folder) = &mut self.game_folder {
            let present = self.players.iter();
            let present =
                present.map(|(&author, name)| Note::Present { author, name: name.clone() });
            game_folder.tend(&mut self.world, present, watcher);
        }
    }

    /// Saves the world, which is that of a side that yields.
    pub(crate) fn keep_split_version(&mut self, watcher: &mut dyn Watcher) {
        self.game_folder.iter_mut().for_each(|it| it.keep_split_version(&mut self.world, watcher));
    }

    pub(crate) fn keep_rejoin(&mut self, rejoin: &Rejoin) {
        self.game_folder.iter_mut().for_each(|game_folder| game_folder.keep_rejoin(rejoin));
    }

    /// Hands the last state to the game's folder and the watcher.
    pub(crate) fn end_play(&mut self, has_failed: bool, watcher: &mut dyn Watcher) {
        let was_cut_short = has_failed || self.is_interrupted();
        if let Some(game_folder) = &mut self.game_folder {
            game_folder.finish(&mut self.world, was_cut_short, watcher);
        }
        watcher.ended(&Arc::new(self.world.freeze()));
    }

    /// The first bytes of the world's hash, for comparing with other peers.
    pub(crate) fn check(&mut self) -> [u8; 8] {
        self.world.hash().short()
    }

    /// Keeps the real state after each frame from here on, when a game has had `frames`.
    pub(crate) fn bear_history(&mut self, frames: u64) {
        self.history = Some(StateHistory::new(&mut self.world, frames));
    }

    pub(crate) fn forget_states_before(&mut self, frames: u64) {
        self.history.iter_mut().for_each(|history| history.agreed(frames));
    }

    pub(crate) fn dump(&self, frame: u64, name: &str) -> Option<DesyncDump> {
        Some(self.history.as_ref()?.dump(frame, name, &self.world)?.naming(&self.players))
    }

    /// Goes on from another peer's world. The recording keeps both.
    pub(crate) fn replace(
        &mut self,
        mut world: World,
        watcher: &mut dyn Watcher,
    ) -> Result<(), LoopError> {
        self.with_recorders(watcher, Recorder::keyframe);
        world.set_engine(self.engine);
        self.world = world;
        self.with_recorders(watcher, Recorder::resume);
        if self.twin.is_some() { self.be_paranoid() } else { Ok(()) }
    }

    /// Ends the recordings. The world is handed back even if that fails.
    pub fn finish(mut self) -> (World, Result<(), LoopError>) {
        let automatic =
            self.game_folder.as_mut().and_then(|game_folder| game_folder.recording.take());
        let [asked, kept] = [self.recording, automatic]
            .map(|it| it.map_or(Ok(()), |it| it.finish(&mut self.world)));
        (self.world, asked.and(kept))
    }
}
