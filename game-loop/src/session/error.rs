//! Why a session could not begin, or did not end well.

use std::path::{Path, PathBuf};

use net_lockstep::NetError;
use replay::FileError;
use scenario::TextError;

use crate::{HomeError, LoopError};

/// Why a session could not begin, or did not end well.
#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    /// Something that the user gave cannot be used.
    #[error("{0}")]
    Input(String),
    /// A file could not be read.
    #[error("cannot read {0:?}: {1}")]
    Read(PathBuf, FileError),
    /// A file could not be written.
    #[error("cannot write {0:?}: {1}")]
    Write(PathBuf, FileError),
    /// A scenario or a script is wrong.
    #[error(transparent)]
    Text(#[from] TextError),
    /// The home folder cannot be used.
    #[error(transparent)]
    Home(#[from] HomeError),
    /// The frames stopped early.
    #[error(transparent)]
    Loop(#[from] LoopError),
}

impl SessionError {
    pub(super) fn reading(path: &Path, error: impl Into<FileError>) -> Self {
        Self::Read(path.to_owned(), error.into())
    }

    pub(super) fn writing(path: &Path, error: impl Into<FileError>) -> Self {
        Self::Write(path.to_owned(), error.into())
    }
}

impl From<NetError> for SessionError {
    fn from(error: NetError) -> Self {
        Self::Loop(error.into())
    }
}
