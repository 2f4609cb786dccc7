//! Before a game: its terms, the host's world, and waiting for players.

use std::time::Duration;

use net_lockstep::{Event, MAX_SNAPSHOT_BYTES, Peer, PlayerId, Versions};
use replay::FileError;
use serde::{Deserialize, Serialize};
use sim_deterministic::World;
use sim_deterministic::encoding::{decode, encode};
use sim_deterministic::units::Tick;

use crate::{GameSpeed, LoopError};

/// What peers must share in order to play together.
pub const VERSIONS: Versions =
    Versions { format: replay::FORMAT_VERSION, rules: sim_deterministic::RULES_VERSION };

/// The terms of a game, which the host sends with its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    /// The speed that it starts at.
    pub speed: GameSpeed,
    /// The tick at which it ends, if it has one.
    pub until: Option<Tick>,
}

impl Game {
    /// What a joiner downloads: these terms and a save of the world.
    pub fn welcome(self, world: &mut World) -> Result<Vec<u8>, LoopError> {
        Ok(encode(&(self, replay::to_bytes(world).map_err(LoopError::Snapshot)?)))
    }

    fn from_welcome(bytes: &[u8]) -> Result<(Self, World), FileError> {
        let welcome = decode::<(Self, Vec<u8>), MAX_SNAPSHOT_BYTES>(bytes);
        let (game, save) = welcome.map_err(|_| FileError::Foreign)?;
        Ok((game, replay::from_bytes(&save)?))
    }
}

/// A game that is about to start.
pub struct Lobby {
    pub(crate) you: PlayerId,
    pub(crate) names: Vec<String>,
    /// What a joiner was sent.
    pub received: Option<(Game, World)>,
}

impl Lobby {
    /// Waits until everybody is in. `notice` hears who comes and goes, and
    /// `download` is told how much of the world has come.
    pub fn wait(
        peer: &mut Peer,
        notice: &mut dyn FnMut(&str),
        download: &mut dyn FnMut(u64, u64),
    ) -> Result<Self, LoopError> {
        let mut received = None;
        loop {
            match peer.next_event() {
                None => peer.poll(Duration::from_millis(100))?,
                Some(Event::Started { you, names }) => {
                    notice(&format!("playing: {}", names.join(", ")));
                    return Ok(Self { you, names, received });
                }
                Some(Event::Downloading { received, total }) => download(received, total),
                Some(Event::Snapshot(bytes)) => {
                    received = Some(Game::from_welcome(&bytes).map_err(LoopError::Snapshot)?);
                }
                Some(event) => announce(&event, notice),
            }
        }
    }
}

pub(crate) fn announce(event: &Event, notice: &mut dyn FnMut(&str)) {
    match event {
        Event::Joined { name } => notice(&format!("{name} joined")),
        Event::Left { name } => notice(&format!("{name} left")),
        Event::Refused { name, why } => notice(&format!("refused {name}: {why}")),
        Event::Downloading { .. } | Event::Snapshot(_) | Event::Started { .. } => {}
    }
}
