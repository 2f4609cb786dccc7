//! All that a peer needs in order to go on from a frame: the game's settings, the tally of edits,
//! and the world.

use std::thread::{self, JoinHandle};

use net_lockstep::MAX_SNAPSHOT_BYTES;
use replay::FileError;
use serde::{Deserialize, Serialize};
use sim_deterministic::encoding::{decode, encode};
use sim_deterministic::units::Tick;
use sim_deterministic::{World, limits};

use super::Live;
use super::journal::Tally;
use crate::{GameSpeed, LoopError};

/// What all peers share besides the world. Only orders in frames change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct GameSettings {
    /// The speed that the game goes at unless paused.
    pub(crate) speed: GameSpeed,
    /// Whether the clock is stopped.
    pub(crate) is_paused: bool,
    /// The tick at which it ends, if it has one.
    pub(crate) until: Option<Tick>,
}

impl GameSettings {
    pub(super) fn end(self) -> Tick {
        self.until.map_or(limits::LAST_TICK, |until| until.min(limits::LAST_TICK))
    }
}

pub(super) fn decode_snapshot(bytes: &[u8]) -> Result<(GameSettings, Tally, World), LoopError> {
    let decoded = decode::<(GameSettings, Tally, Vec<u8>), MAX_SNAPSHOT_BYTES>(bytes);
    let (settings, tally, save) = decoded.map_err(|_| LoopError::Snapshot(FileError::Foreign))?;
    Ok((settings, tally, replay::from_bytes(&save).map_err(LoopError::Snapshot)?))
}

impl Live<'_> {
    /// Compresses a copy of the world on another thread, so that frames go on.
    pub(super) fn begin_snapshot(&mut self) {
        let (settings, tally, world) =
            (self.settings, self.tally.clone(), self.stepper.world.freeze());
        let encode_snapshot =
            move || Ok(encode(&(settings, tally, replay::frozen_to_bytes(&world)?)));
        self.encoding = Some(thread::spawn(encode_snapshot));
    }

    pub(super) fn give_snapshot(&mut self) -> Result<(), LoopError> {
        let Some(encoding) = self.encoding.take_if(|it| JoinHandle::is_finished(it)) else {
            return Ok(());
        };
        let bytes =
            encoding.join().expect("encoding does not panic").map_err(LoopError::Snapshot)?;
        Ok(self.peer.give_snapshot(bytes)?)
    }

    pub(super) fn restore(&mut self, bytes: &[u8], frames: u64) -> Result<(), LoopError> {
        let (settings, tally, world) = decode_snapshot(bytes)?;
        let yielding = self.healing.yielding.take();
        if yielding.is_some() {
            self.keep_own_version(&tally);
        }
        (self.settings, self.tally) = (settings, tally);
        self.watcher.notice(&format!("going on from the others' world at {} s", world.tick()));
        self.stepper.replace(world, self.watcher)?;
        self.stepper.bear_history(frames);
        self.settle_skipped_edits(yielding.is_some());
        yielding.into_iter().for_each(|is_same_author| self.carry_edits_over(is_same_author));
        self.show_world()
    }
}
