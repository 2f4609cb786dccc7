//! Who did what, and when, in words.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use sim_deterministic::units::Tick;
use sim_deterministic::{Author, Frame, World};

use super::source::Item;
use super::{Note, Recording, end_of};
use crate::FileError;
use crate::describe::Describer;

/// What sort of thing an entry tells of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A command, applied or refused.
    Command,
    /// Somebody came, went, or ran the game: its speed, its members.
    Session,
    /// Something said.
    Chat,
    /// A desync, or going on from another peer's world.
    Desync,
}

/// One line of a log. Its text is as players gave it, control characters and all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// When.
    pub tick: Tick,
    /// What sort of thing it was.
    pub kind: EntryKind,
    /// Who: a name, or `player 2` where none is known.
    pub who: String,
    /// What they did, in words that follow the name, or what they said.
    pub what: String,
    /// Why a command was refused, if it is known to have been.
    pub refused: Option<String>,
}

fn entry(tick: Tick, kind: EntryKind, who: String, what: String) -> Entry {
    Entry { tick, kind, who, what, refused: None }
}

/// Makes entries, with the names that it has heard so far.
#[derive(Default)]
pub(crate) struct LogBuilder(pub(crate) BTreeMap<Author, String>);

impl LogBuilder {
    pub(crate) fn issued(&self, tick: Tick, author: Author, what: String) -> Entry {
        let who = self.0.get(&author).cloned().unwrap_or_else(|| format!("player {}", author.0));
        entry(tick, EntryKind::Command, who, what)
    }

    /// Steps a frame, and tells of each command by the names from just before it.
    pub(crate) fn step(&self, world: &mut World, frame: &Frame, tell: &mut dyn FnMut(Entry)) {
        for (author, command) in &frame.commands {
            let entry = self.issued(
                world.tick(),
                *author,
                Describer::Design(world.design()).command(command, world.tick()),
            );
            let refusal = world.apply(*author, command).err();
            let refused =
                refusal.map(|refusal| Describer::Design(world.design()).refusal(&refusal));
            tell(Entry { refused, ..entry });
        }
        world.step(&Frame { commands: Vec::new(), ticks: frame.ticks });
    }

    fn note(&mut self, tick: Tick, note: Note) -> Entry {
        match note {
            Note::Present { author, name } => {
                self.0.insert(author, name.clone());
                entry(tick, EntryKind::Session, name, format!("is here as player {}", author.0))
            }
            Note::Action { name, what } => entry(tick, EntryKind::Session, name, what),
            Note::Chat { name, text } => entry(tick, EntryKind::Chat, name, text),
            Note::Desync { tick: first_bad, peers } => {
                let what = format!("desynced in the frame that ended at tick {}", first_bad.0);
                let who = if peers.is_empty() { "the game".to_owned() } else { peers.join(", ") };
                entry(tick, EntryKind::Desync, who, what)
            }
        }
    }
}

impl Recording {
    /// Tells of everything that happened at these ticks, in the order recorded. The spans that
    /// have commands are played again, for the names of objects and to see what was refused.
    pub fn log(
        &self,
        ticks: RangeInclusive<Tick>,
        tell: &mut dyn FnMut(Entry),
    ) -> Result<(), FileError> {
        self.log_spans(self.spans().len(), ticks, tell)
    }

    /// The same for only the first `spans` spans.
    pub(crate) fn log_spans(
        &self,
        spans: usize,
        ticks: RangeInclusive<Tick>,
        tell: &mut dyn FnMut(Entry),
    ) -> Result<(), FileError> {
        let mut builder = LogBuilder::default();
        let mut tell = |entry: Entry| {
            if ticks.contains(&entry.tick) {
                tell(entry);
            }
        };
        for span in &self.spans()[..spans] {
            if span.is_resumed {
                let what = "goes on from another peer's world".to_owned();
                tell(entry(span.start, EntryKind::Desync, "the recording".to_owned(), what));
            }
            let is_wanted = span.start <= *ticks.end() && *ticks.start() <= span.end;
            let mut world =
                (is_wanted && span.commands > 0).then(|| self.world(span)).transpose()?;
            let (mut items, mut tick, mut commands) = (self.items(span), span.start, 0);
            while let Some(item) = items.next_item()? {
                match item {
                    Item::Note(note) => tell(builder.note(tick, note)),
                    Item::Frame(frame, _) => {
                        world.take_if(|_| commands >= span.commands || tick > *ticks.end());
                        world.iter_mut().for_each(|world| builder.step(world, &frame, &mut tell));
                        commands += frame.commands.len() as u64;
                        tick = end_of(&frame, tick);
                    }
                }
            }
        }
        Ok(())
    }
}
