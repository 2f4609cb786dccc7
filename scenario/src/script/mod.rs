//! Scripts: commands, each at a time, in the words of a scenario.
//!
//! A file is parsed at once. It is bound to a world later, by a `dry_run` that finds its mistakes
//! before anything runs.

mod dry_run;
mod lines;

use std::path::Path;

use sim_deterministic::design::{Record, Signal, SignalKind};
use sim_deterministic::units::{KmPerHour, Tick};
use sim_deterministic::{Author, Command, Key, Refusal, World};

use self::dry_run::{DryRun, verbs};
use super::names::Names;
use super::read::{Reader, Settings};
use super::source::{Source, TextError};
use super::value::{Value, all};

/// A script that is TOML, but has yet to meet its world.
pub struct ScriptFile(Source);

/// Commands for one player to issue.
pub struct Script {
    /// The commands, in order of time.
    pub cues: Vec<TimedCommand>,
    /// How many were left out because the world is past their time.
    pub skipped: usize,
    /// The last of the player's counters that new objects take.
    pub last_counter: u64,
    names: Names,
}

/// One command and its time.
pub struct TimedCommand {
    /// When it is due.
    pub at: Tick,
    /// The file and line that it is written on.
    pub place: String,
    action: Action,
}

/// Some commands replace a whole record. They are made when they are due, so that they keep what
/// other players have changed in it meanwhile.
enum Action {
    Ready(Command),
    SignalSpeed(Key<Signal>, Signal, KmPerHour),
    /// All that the script has set so far, since its last change may still be on its way.
    Company(Settings),
}

impl Action {
    fn command(&self, world: &World) -> Command {
        match self {
            Self::Ready(command) => command.clone(),
            Self::Company(settings) => settings.command(world.design().company()),
            Self::SignalSpeed(key, as_read, speed) => {
                let mut signal = world.design().get(*key).unwrap_or(as_read).clone();
                if let SignalKind::Speed { limit, .. } = &mut signal.kind {
                    *limit = *speed;
                }
                Command::Replace(vec![signal.keyed(*key)])
            }
        }
    }
}

impl TimedCommand {
    /// The command to issue to a world as it stands.
    pub fn command(&self, world: &World) -> Command {
        self.action.command(world)
    }
}

impl Script {
    /// Why the world refused a command, with objects named as the script names them.
    pub fn explain(&self, refusal: &Refusal) -> String {
        self.names.explain(refusal)
    }
}

impl ScriptFile {
    /// Reads a file and checks its syntax.
    pub fn open(path: &Path) -> Result<Self, TextError> {
        let source = Source::load(path)?;
        source.read(|_| Some(()))?;
        Ok(Self(source))
    }

    /// Finds what the script names in a world, and tries it on a copy of the design.
    pub fn prepare(&self, world: &World, author: Author) -> Result<Script, TextError> {
        self.0.read(|root| {
            let tables = root.fields(&["command", "layout"])?;
            // Without its running state, the copy refuses only what is wrong at any time.
            let mut copy = World::default();
            copy.rebuild(world.design().objects()).map_err(|refusal| root.report(refusal)).ok()?;
            let mut reader = Reader::new(copy, Some((author, world.query().last_counter(author))));
            reader.layout(&tables);
            let (keys, calendar) = ([&["at"], &verbs()[..]].concat(), reader.calendar());
            let mut time = world.tick();
            let mut entries: Vec<_> = (tables.get("command").into_iter().flat_map(Value::items))
                .filter_map(|entry| entry.fields(&keys))
                // One whose time is unreadable keeps its place, so that it finds what it names.
                .map(|fields| {
                    time = fields.need("at", |at| calendar.moment(at)).unwrap_or(time);
                    (time, fields)
                })
                .collect();
            entries.sort_by_key(|&(at, _)| at);
            let skipped = entries.partition_point(|&(at, _)| at < world.tick());
            let mut dry_run = DryRun { reader, author, settings: Settings::default() };
            let cues = all(entries[skipped..].iter().map(|(at, fields)| dry_run.cue(*at, fields)))?;
            let Reader { names, counted, .. } = dry_run.reader;
            Some(Script { cues, skipped, last_counter: counted?.1, names })
        })
    }
}
