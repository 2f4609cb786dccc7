//! `replay` and its commands.

pub(crate) mod verify;

use std::path::PathBuf;

use clap::Subcommand;

use crate::report::{Failure, Report};

#[derive(Subcommand)]
pub(crate) enum Replay {
    /// Play a recording again and compare the hash of every frame
    #[command(after_help = "Example: interlock replay verify evening.ilr")]
    Verify {
        /// The recording
        recording: PathBuf,
    },
}

pub(crate) fn run(replay: &Replay, _json: bool) -> Result<Report, Failure> {
    match replay {
        Replay::Verify { recording } => verify::verify(recording),
    }
}
