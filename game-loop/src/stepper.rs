//! What happens to each frame, wherever it came from.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::Sender;

use net_lockstep::NetError;
use replay::{FileError, Note, Recorder, Testimony, Witness};
use sim_deterministic::units::Tick;
use sim_deterministic::{
    Author, Command, Divergence, Engine, Frame, Frozen, MadeCall, Refusal, Twin, World,
};

use crate::script::{Prompter, Script};
use crate::{FIRST_PLAYER, Status};

/// Why a loop stopped early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoopError {
    /// The recording could not be written.
    #[error("cannot write the recording: {0}")]
    Recording(FileError),
    /// The world could not be packed for another peer, or unpacked from one.
    #[error("cannot pass the world between peers: {0}")]
    Snapshot(FileError),
    /// Somebody went before this peer could play.
    #[error("{0} before the game began")]
    NotBegun(&'static str),
    /// The watcher could not write down what it saw.
    #[error("{0}")]
    Watcher(std::io::Error),
    /// The paranoid checks failed in the frame that ends at this tick.
    #[error("at {0} s, {1}")]
    Paranoid(Tick, Divergence),
    /// The game could not be joined, or was lost.
    #[error(transparent)]
    Net(#[from] NetError),
}

/// Whoever looks on. It cannot change the world.
pub trait Watcher {
    /// A frame has been stepped, and these calls were made in it.
    fn stepped(&mut self, world: &World, calls: &[MadeCall]) -> std::io::Result<()>;

    /// The next of those who wait for a copy of the world. Each gets it before `stepped` is called.
    fn asker(&mut self) -> Option<Sender<Frozen>> {
        None
    }

    /// One of this player's commands has come round, in the frame that is told of next.
    fn tried(&mut self, _command: &Command, _refusal: Option<&Refusal>) {}

    /// One of this player's commands will never come round.
    fn unsent(&mut self, _command: &Command, why: &str) {
        self.notice(&format!("not sent: {why}"));
    }

    /// What another member is pointing at or editing now. Nothing vouches for the bytes.
    fn gesture(&mut self, _name: &str, _bytes: &[u8]) {}

    /// Something happened that a player should hear of.
    fn notice(&mut self, _text: &str) {}

    /// The game's speed, members or pings have changed.
    fn status(&mut self, _status: &Status) {}

    /// A member said something.
    fn chat(&mut self, name: &str, text: &str) {
        self.notice(&format!("<{name}> {text}"));
    }

    /// This much of the world has been downloaded, or of the frames since caught up with.
    fn fetching(&mut self, _task: &'static str, _done: u64, _total: u64) {}

    /// The peers disagreed about the frame that ends at this tick.
    fn desync(&mut self, _tick: Tick) {}
}

/// What has been stepped so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// Frames.
    pub frames: u64,
    /// Calls made.
    pub calls: u64,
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
    recorder: Option<Recorder>,
    witness: Option<Witness>,
    /// Everyone who has been present, for a testimony to name.
    players: BTreeMap<Author, String>,
    twin: Option<Twin>,
    drill: Option<Tick>,
    pub(crate) prompter: Prompter,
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
            recorder: None,
            witness: None,
            players: BTreeMap::new(),
            twin: None,
            drill: None,
            prompter: Prompter::default(),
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
        self.recorder =
            Some(Recorder::create(path, &mut self.world).map_err(LoopError::Recording)?);
        Ok(())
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
    pub fn follow(&mut self, script: Box<dyn Script>, author: Author) {
        (self.prompter, self.player) = (Prompter::new(script), author);
    }

    /// The script's next command, if its time has come.
    pub(crate) fn scripted(&mut self) -> Option<Command> {
        self.prompter.due(&self.world)
    }

    /// The last counter that a player has used, or that their script will.
    pub(crate) fn last_counter(&self, author: Author) -> u64 {
        self.world.last_counter(author).max(self.prompter.reserved())
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// What has been stepped so far.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Steps, hashes and records one frame. If recording fails, the frame still counts.
    pub fn advance(&mut self, frame: Frame, watcher: &mut dyn Watcher) -> Result<(), LoopError> {
        let mut stepped = match &mut self.witness {
            Some(witness) => witness.step(&frame, &mut self.world),
            None => self.world.step(&frame),
        };
        // A waypoint that holds a train is no call.
        stepped.calls.retain(|call| call.platform.is_some());
        if self.drill.is_some_and(|drill| drill <= self.world.tick())
            && self.world.drill_desync().is_some()
        {
            self.drill = None;
        }
        let hash = self.world.hash();
        if let Some(witness) = &mut self.witness {
            witness.saw(&frame, &mut self.world);
        }
        self.totals.frames += 1;
        self.totals.calls += stepped.calls.len() as u64;
        self.totals.commands += (frame.commands.len() - stepped.refused.len()) as u64;
        self.totals.rejected += stepped.refused.len() as u64;
        let commands = frame.commands.iter().enumerate();
        for (place, (_, command)) in commands.filter(|(_, (author, _))| *author == self.player) {
            let refusal = stepped.refused.iter().find(|(refused, _)| *refused == place);
            let refusal = refusal.map(|(_, refusal)| refusal);
            watcher.tried(command, refusal);
            if let Some(news) = self.prompter.tried(command, refusal) {
                watcher.notice(&news);
            }
        }
        let followed =
            self.twin.as_mut().map_or(Ok(()), |twin| twin.follow(&frame, &self.world, hash));
        let recorded = self.with_recorder(|recorder, world| recorder.push(frame, world));
        self.show(&stepped.calls, watcher)?;
        followed.map_err(|fault| LoopError::Paranoid(self.world.tick(), fault))?;
        recorded
    }

    pub(crate) fn show(
        &mut self,
        calls: &[MadeCall],
        watcher: &mut dyn Watcher,
    ) -> Result<(), LoopError> {
        while let Some(asker) = watcher.asker() {
            let _ = asker.send(self.world.freeze());
        }
        watcher.stepped(&self.world, calls).map_err(LoopError::Watcher)
    }

    /// A recorder that fails is dropped, and what it wrote reads as cut off.
    fn with_recorder(
        &mut self,
        write: impl FnOnce(&mut Recorder, &mut World) -> Result<(), FileError>,
    ) -> Result<(), LoopError> {
        let written = self.recorder.as_mut().map_or(Ok(()), |it| write(it, &mut self.world));
        written.inspect_err(|_| self.recorder = None).map_err(LoopError::Recording)
    }

    pub(crate) fn note(&mut self, note: Note) {
        if let Note::Present { author, name } = &note {
            self.players.insert(*author, name.clone());
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.note(note);
        }
    }

    pub(crate) fn tend_recording(&mut self) -> Result<(), LoopError> {
        self.with_recorder(|recorder, _| recorder.tend())
    }

    /// The first bytes of the world's hash, for comparing with other peers.
    pub(crate) fn check(&mut self) -> [u8; 8] {
        self.world.hash().short()
    }

    /// Keeps the real state after each frame from here on, when a game has had `frames`.
    pub(crate) fn bear_witness(&mut self, frames: u64) {
        self.witness = Some(Witness::new(&mut self.world, frames));
    }

    pub(crate) fn forget_states_before(&mut self, frames: u64) {
        self.witness.iter_mut().for_each(|witness| witness.agreed(frames));
    }

    pub(crate) fn testify(&self, frame: u64, name: &str) -> Option<Testimony> {
        Some(self.witness.as_ref()?.testify(frame, name, &self.world)?.naming(&self.players))
    }

    /// Goes on from another peer's world. The recording keeps both.
    pub(crate) fn replace(&mut self, mut world: World) -> Result<(), LoopError> {
        let kept = self.with_recorder(Recorder::keyframe);
        world.set_engine(self.engine);
        self.world = world;
        if self.twin.is_some() {
            self.be_paranoid()?;
        }
        kept.and(self.with_recorder(Recorder::resume))
    }

    /// Ends the recording, if there is one. The world is handed back even if that fails.
    pub fn finish(mut self) -> (World, Result<(), LoopError>) {
        let ended = self.recorder.map_or(Ok(()), |recorder| recorder.finish(&mut self.world));
        (self.world, ended.map_err(LoopError::Recording))
    }
}
