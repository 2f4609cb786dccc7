//! Why a loop stopped early.

use std::path::PathBuf;

use net_lockstep::NetError;
use replay::FileError;
use sim_deterministic::Divergence;
use sim_deterministic::units::Tick;

/// Why a loop stopped early.
#[derive(Debug, thiserror::Error)]
pub enum LoopError {
    /// The recording could not be written.
    #[error("cannot write the recording {0:?}: {1}")]
    Recording(PathBuf, FileError),
    /// The world could not be compressed for another peer, or decompressed from one.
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
    /// A recording could not be written, in a loop that does not wait for room.
    #[error("the run was stopped: {0}")]
    Unrecorded(String),
    /// The game could not be joined, or was lost.
    #[error(transparent)]
    Net(#[from] NetError),
}
