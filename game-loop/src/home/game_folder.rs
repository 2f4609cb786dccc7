//! Keeping one stretch of play safe in a folder of its own.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use replay::Note;
use sim_deterministic::World;

use super::autosave::{self, Autosaver};
use super::log::OpenLog;
use super::manifest::{self, EARLIER_RECORDING, Manifest, RECORDING};
use super::{Home, HomeError, Rejoin, SharedLabel, Unfinished, numbered, plain, pruning, unusable};
use crate::Watcher;
use crate::recording::LiveRecording;

/// Past this size a recording begins again, so that a world left running cannot fill the disk.
const RECORDING_BYTES: u64 = if cfg!(test) { 16 << 10 } else { 256 << 20 };
/// Between tries at starting a recording, each of which compresses the whole world.
const RETRY_INTERVAL: Duration = Duration::from_secs(3);

/// The least time between writes of the manifest for a change of label, such as a moved camera.
const LABEL_INTERVAL: Duration = Duration::from_secs(30);

/// What to keep.
pub(crate) struct FolderOptions {
    /// The end of the folder's name.
    pub(crate) name: String,
    /// The real time between autosaves.
    pub(crate) autosave: Duration,
    /// Whether to record.
    pub(crate) records: bool,
    /// What to offer it as if it is cut short. Play with no window is never offered.
    pub(crate) label: Option<SharedLabel>,
    /// The play that this goes on from, which is dismissed once this is safe on the disk.
    pub(crate) continues: Option<Unfinished>,
}

/// Records and autosaves a [`Stepper`](crate::Stepper)'s world. A failure to write is told to the
/// watcher and tried again, and never stops play.
pub(crate) struct GameFolder {
    folder: PathBuf,
    _lock: File,
    _log: OpenLog,
    pub(crate) label: SharedLabel,
    manifest: Manifest,
    /// When the manifest last took in the label.
    labelled: Instant,
    is_manifest_written: bool,
    autosaver: Autosaver,
    pub(crate) recording: Option<LiveRecording>,
    /// When to try to start a recording, if one is wanted and there is none.
    recording_due: Option<Instant>,
    has_failed_to_record: bool,
    continues: Option<Unfinished>,
    /// As it was last written.
    rejoin: Rejoin,
}

impl Home {
    /// Makes the folder for one stretch of play, and room for it among the older ones.
    pub(crate) fn keep(&self, folder_options: FolderOptions) -> Result<GameFolder, HomeError> {
        let FolderOptions { name, autosave, records, label, continues } = folder_options;
        self.prune(pruning::WHOLE, pruning::LAST_STATES);
        let name = self.new_folder(&name)?;
        let folder = self.games().join(&name);
        let (is_unfinished, label) = (label.is_some(), label.unwrap_or_default());
        Ok(GameFolder {
            _lock: manifest::lock(&folder).map_err(unusable(&folder))?,
            _log: OpenLog::in_folder(&folder),
            manifest: Manifest { folder: name, is_unfinished, label: label.with(|it| it.clone()) },
            labelled: Instant::now(),
            is_manifest_written: false,
            autosaver: Autosaver::new(folder.clone(), label.clone(), autosave),
            label,
            recording: None,
            recording_due: records.then(Instant::now),
            has_failed_to_record: false,
            continues,
            rejoin: Rejoin::default(),
            folder,
        })
    }

    fn new_folder(&self, name: &str) -> Result<String, HomeError> {
        let games = self.games();
        fs::create_dir_all(&games).map_err(unusable(&games))?;
        let stem = format!("{}-{}", jiff::Zoned::now().strftime("%Y-%m-%d-%H%M%S"), plain(name));
        let mut number = 1;
        loop {
            let name = numbered(&stem, number);
            match fs::create_dir(games.join(&name)) {
                Ok(()) => return Ok(name),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(unusable(&games.join(name))(error)),
            }
        }
    }
}

impl GameFolder {
    /// Its folder.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A command has been applied.
    pub(crate) fn saw_edit(&mut self) {
        if !self.label.with(|label| std::mem::replace(&mut label.is_edited, true)) {
            self.write_manifest();
        }
    }

    fn write_manifest(&mut self) {
        (self.manifest.label, self.labelled) = (self.label.with(|it| it.clone()), Instant::now());
        self.is_manifest_written = self.manifest.write(&self.folder).is_ok();
    }

    /// Saves a world that is being given up for that of another side.
    pub(crate) fn keep_split_version(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        let path = self.folder.join(autosave::split_name(1));
        let save = (&world.freeze(), self.label.scenery());
        watcher.notice(&match autosave::rotate(&self.folder, autosave::split_name, save) {
            Ok(()) => format!("your side's version is kept as {path:?}"),
            Err(error) => format!("cannot keep your side's version as {path:?}: {error}"),
        });
        self.autosaver.hurry();
    }

    /// One that cannot be written is tried again at its next change.
    pub(crate) fn keep_rejoin(&mut self, rejoin: &Rejoin) {
        if self.rejoin != *rejoin {
            self.rejoin.clone_from(rejoin);
            let _ = rejoin.write(&self.folder);
        }
    }

    /// Does what is due. A recording that starts now is given the notes that name who is `present`.
    pub(crate) fn tend(
        &mut self,
        world: &mut World,
        present: impl Iterator<Item = Note>,
        watcher: &mut dyn Watcher,
    ) {
        if let Some(full) = self.recording.take_if(|it| it.is_larger_than(RECORDING_BYTES)) {
            let _ = full.finish(world);
            let _ = fs::rename(self.folder.join(RECORDING), self.folder.join(EARLIER_RECORDING));
            self.recording_due = Some(Instant::now());
        }
        if self.recording_due.take_if(|due| *due <= Instant::now()).is_some() {
            self.start_recording(world, watcher);
            present.for_each(|note| self.recording.iter_mut().for_each(|it| it.note(note.clone())));
        }
        let is_outdated = self.labelled.elapsed() > LABEL_INTERVAL
            && self.label.with(|label| *label != self.manifest.label);
        if !self.is_manifest_written || is_outdated {
            self.write_manifest();
        }
        if let Some(earlier) =
            self.continues.take_if(|_| self.is_manifest_written && self.recording.is_some())
        {
            let _ = earlier.dismiss();
        }
        self.autosaver.tend(world, watcher);
    }

    fn start_recording(&mut self, world: &mut World, watcher: &mut dyn Watcher) {
        let path = self.folder.join(RECORDING);
        let started = LiveRecording::start(&path, world);
        match (&started, std::mem::replace(&mut self.has_failed_to_record, started.is_err())) {
            (Err(error), false) => {
                watcher.notice(&format!("{error}; playing on, and trying again"))
            }
            (Ok(_), true) => watcher.notice(&format!("recording to {path:?} again")),
            _ => {}
        }
        self.recording_due = started.is_err().then(|| Instant::now() + RETRY_INTERVAL);
        self.recording = started.ok();
    }

    /// Saves the last state. Unless play `was_cut_short`, it is then finished.
    pub(crate) fn finish(
        &mut self,
        world: &mut World,
        was_cut_short: bool,
        watcher: &mut dyn Watcher,
    ) {
        self.autosaver.finish(world, watcher);
        self.manifest.is_unfinished &= was_cut_short;
        if !self.manifest.is_unfinished {
            Rejoin::delete(&self.folder);
        }
        self.write_manifest();
    }
}
