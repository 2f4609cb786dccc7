//! What one peer has to say about a desync.

use std::collections::{BTreeMap, BTreeSet};
use std::env::consts::{ARCH, OS};

use serde::{Deserialize, Serialize};
use sim_deterministic::stored::{ReadError, State};
use sim_deterministic::units::Tick;
use sim_deterministic::{Author, Frame, Patch, Snapshot, World};

use super::history::MOST_FRAMES;
use crate::FileError;
use crate::blocks::{Block, BlockKind, FileKind, Reader, StateReader, encode_block};
use crate::recording::{end_of, is_in_time, is_possible};

/// How many commands from before the last agreed state are kept.
pub(crate) const EARLIER_COMMANDS: usize = 10;
/// The most bytes in a peer's name, or in anything said of its machine.
const TEXT_BYTES: usize = 256;

/// What a peer was running on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// Interlock's version, and whether it is a debug build.
    pub version: String,
    /// The operating system and the architecture.
    pub system: String,
    /// The processor's model, where the system says.
    pub cpu: String,
    /// The motion path.
    pub kernel: String,
}

impl Machine {
    pub(super) fn running(world: &World) -> Self {
        let processors = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let field = |name: &str| {
            let mut fields = processors.lines().filter_map(|line| line.split_once(':'));
            fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
        };
        // Arm processors give numbers in place of a name.
        let numbers = || {
            Some(format!("implementer {}, part {}", field("CPU implementer")?, field("CPU part")?))
        };
        let cpu = field("model name").map(str::to_owned).or_else(numbers);
        let build = if cfg!(debug_assertions) { " (debug)" } else { "" };
        Self {
            version: format!("{}{build}", env!("CARGO_PKG_VERSION")),
            system: format!("{OS} {ARCH}"),
            cpu: cpu.map_or("unknown".to_owned(), |cpu| {
                cpu[..cpu.floor_char_boundary(TEXT_BYTES)].to_owned()
            }),
            kernel: world.query().kernel_name().to_owned(),
        }
    }
}

/// A command in words. Its objects' earlier names, and whether it was refused, cannot be had later.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DescribedCommand {
    pub(crate) tick: Tick,
    pub(crate) author: Author,
    pub(crate) what: String,
    pub(crate) refused: Option<String>,
}

/// A dump but for its two states.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct DumpHeader {
    pub(crate) peer: String,
    pub(crate) machine: Machine,
    pub(crate) first_bad_frame: u64,
    pub(crate) tick: Tick,
    /// The last commands before the first state.
    pub(crate) earlier: Vec<DescribedCommand>,
    /// The frames from the first state to the second. There are none if no agreed state was left.
    #[serde(with = "sim_deterministic::stored::frames")]
    pub(crate) frames: Vec<Frame>,
    /// Those who issued any of these commands, where they are known.
    pub(crate) names: Vec<(Author, String)>,
}

/// One peer's last agreed state, the frames since, and the state that it really came to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DesyncDump {
    pub(crate) header: DumpHeader,
    pub(crate) start: Snapshot,
    pub(crate) after: Snapshot,
}

pub(super) struct Ending<'a>(&'a DumpHeader, Patch);

impl Serialize for Ending<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.0, State::Patch(&self.1)).serialize(serializer)
    }
}

/// An account and the state that it came to, as they were read and before they are checked.
pub(super) struct Unchecked {
    header: DumpHeader,
    start: Snapshot,
    after: Snapshot,
}

impl Unchecked {
    /// Reads what [`DesyncDump::ending`] gave.
    pub(super) fn read(reader: &mut StateReader<'_>, start: Snapshot) -> Result<Self, ReadError> {
        Ok(Self { header: reader.value()?, after: reader.patched(start.clone())?, start })
    }

    /// The dump, if it is one that a history could have given. The later state need not be a
    /// sound one, since it is the evidence of a fault.
    pub(super) fn check(self, block: &Block) -> Result<DesyncDump, FileError> {
        let Self { header, start, after } = self;
        let Machine { version, system, cpu, kernel } = &header.machine;
        let mut ticks =
            header.earlier.iter().map(|told| told.tick).chain([header.tick, start.tick()]);
        let is_in_order = |state: &Snapshot| {
            state.objects().is_sorted_by(|a, b| a.id() < b.id())
                && state.trains().is_sorted_by(|a, b| a.0 < b.0)
                && state.counters().is_sorted_by(|a, b| a.0 < b.0)
        };
        let is_valid = [&header.peer, version, system, cpu, kernel]
            .into_iter()
            .chain(header.names.iter().map(|(_, name)| name))
            .all(|text| text.len() <= TEXT_BYTES)
            && header.earlier.len() <= EARLIER_COMMANDS
            && header.frames.len() <= MOST_FRAMES
            && header.frames.iter().all(is_possible)
            && ticks.all(is_in_time)
            && header.frames.iter().fold(start.tick(), |tick, frame| end_of(frame, tick))
                >= header.tick
            && is_in_time(after.tick())
            && is_in_order(&start)
            && is_in_order(&after);
        match is_valid {
            true => Ok(DesyncDump { header, start, after }),
            false => Err(block.damaged("no peer could have made this dump")),
        }
    }
}

impl DesyncDump {
    /// The same, with the authors of its commands named.
    pub fn naming(mut self, players: &BTreeMap<Author, String>) -> Self {
        let DumpHeader { earlier, frames, names, .. } = &mut self.header;
        let later = frames.iter().flat_map(|frame| &frame.commands).map(|(author, _)| author);
        let authors: BTreeSet<_> = earlier.iter().map(|told| &told.author).chain(later).collect();
        let named = |author: &Author| Some((*author, players.get(author)?.clone()));
        *names = authors.into_iter().filter_map(named).collect();
        self
    }

    /// The end of the first bad frame.
    pub(crate) fn tick(&self) -> Tick {
        self.header.tick
    }

    /// The name of the peer that gave it.
    pub fn peer(&self) -> &str {
        &self.header.peer
    }

    /// What that peer was running on.
    pub fn machine(&self) -> &Machine {
        &self.header.machine
    }

    /// All of it but the state that it starts from.
    pub(super) fn ending(&self) -> Ending<'_> {
        Ending(&self.header, self.after.patch(&self.start))
    }

    /// Its bytes, to send to another peer.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        let block =
            encode_block(BlockKind::Evidence, &(State::Snapshot(&self.start), self.ending()))?;
        Ok([FileKind::DesyncDump.header(), block].concat())
    }

    /// Reads what another peer sent, trusting none of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let block = Reader::new(bytes).only_block(FileKind::DesyncDump, BlockKind::Evidence)?;
        let read =
            block.read(|reader| reader.snapshot().and_then(|start| Unchecked::read(reader, start)));
        read?.check(&block)
    }
}
