//! A recording of play that must go on whatever becomes of the disk.

use std::path::{Path, PathBuf};

use replay::{FileError, Note, Recorder};
use sim_deterministic::World;

use crate::LoopError;

pub(crate) struct LiveRecording {
    path: PathBuf,
    /// Or why it was given up, after which what was written reads as cut off.
    recorder: Result<Recorder, FileError>,
    /// Why the last write failed, if it did.
    pub(crate) fault: Option<String>,
}

impl LiveRecording {
    pub(crate) fn start(path: &Path, world: &mut World) -> Result<Self, LoopError> {
        let recorder = Recorder::create(path, world);
        let recorder = recorder.map_err(|error| LoopError::Recording(path.to_owned(), error))?;
        Ok(Self { path: path.to_owned(), recorder: Ok(recorder), fault: None })
    }

    pub(crate) fn is_larger_than(&self, bytes: u64) -> bool {
        self.fault.is_none()
            && self.recorder.as_ref().is_ok_and(|recorder| recorder.bytes() > bytes)
    }

    pub(crate) fn note(&mut self, note: Note) {
        if let Ok(recorder) = &mut self.recorder {
            recorder.note(note);
        }
    }

    /// Returns what a player should be told, when writing stops or starts again.
    pub(crate) fn write(
        &mut self,
        write: impl FnOnce(&mut Recorder) -> Result<(), FileError>,
    ) -> Option<String> {
        let (written, path) = (write(self.recorder.as_mut().ok()?), &self.path);
        let fault = written
            .as_ref()
            .err()
            .map(|error| format!("cannot write the recording {path:?}: {error}"));
        let had_failed = std::mem::replace(&mut self.fault, fault).is_some();
        match written {
            Ok(()) => had_failed.then(|| format!("recording to {path:?} again")),
            Err(FileError::Io(_)) => self.fault.clone().filter(|_| !had_failed),
            Err(error) => {
                self.recorder = Err(error);
                self.fault.clone()
            }
        }
    }

    pub(crate) fn finish(self, world: &mut World) -> Result<(), LoopError> {
        let finished = self.recorder.and_then(|recorder| recorder.finish(world));
        finished.map_err(|error| LoopError::Recording(self.path, error))
    }
}
