//! Why a file could not be used.

use sim_deterministic::units::Tick;

/// Why a file could not be read or written. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// It is some other kind of file.
    #[error("it is not an Interlock save, recording or desync report")]
    Foreign,
    /// It is one of ours, but of another kind than was wanted.
    #[error("it is {found}, not {wanted}")]
    OtherKind {
        /// What it is.
        found: &'static str,
        /// What was wanted.
        wanted: &'static str,
    },
    /// It was written by a later version.
    #[error("it has {what} version {found}, and this Interlock has {what} version {known}")]
    Version {
        /// `format` or `rules`.
        what: &'static str,
        /// The file's version.
        found: u32,
        /// This program's version.
        known: u32,
    },
    /// It holds something that a later version wrote.
    #[error("{0}")]
    Newer(String),
    /// It ends before it holds a whole world.
    #[error("it is cut off before the end of its world")]
    CutOff,
    /// Some of its bytes are wrong.
    #[error("it is damaged in the part that starts at byte {offset}: {fault}")]
    Damaged {
        /// Where the header or block starts.
        offset: u64,
        /// What is wrong there.
        fault: String,
    },
    /// A block is past the size limit.
    #[error("it needs a block of {0} bytes, and the limit is {limit}", limit = crate::blocks::BLOCK_BYTES)]
    TooLarge(u64),
    /// Playing a recording's frames up to this tick gives another state than was recorded.
    #[error("it does not replay to the state that was recorded at {0} s")]
    DoesNotReplay(Tick),
    /// A recording does not reach this tick, or skips it.
    #[error("it does not hold the moment at {0} s")]
    NotRecorded(Tick),
}
