//! Reloading a stylesheet when its file changes.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::{Style, StyleError, read};

/// Comparing contents works on every file system, and however an editor saves.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Watches a stylesheet's file from a thread of its own, until it is dropped.
pub struct StyleWatcher {
    latest: Arc<Mutex<Option<Result<Style, StyleError>>>>,
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl StyleWatcher {
    /// Loads the file, and from then on calls `wake` whenever it has changed.
    pub fn open(
        path: impl AsRef<Path>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<(Self, Style), StyleError> {
        let path = path.as_ref().to_owned();
        let mut loaded = read(&path);
        let style = Style::from_file(&path, &loaded)?;
        let (stop, stopped) = mpsc::channel();
        let latest = Arc::new(Mutex::new(None));
        let outbox = latest.clone();
        let watch = move || {
            let mut seen = loaded.clone();
            // A pipe can be read only once.
            let watchable = path.is_file();
            while watchable && stopped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                let now = read(&path);
                // A file that is being saved is empty or missing for a moment, so let it settle.
                if now == seen && now != loaded {
                    *outbox.lock().unwrap() = Some(Style::from_file(&path, &now));
                    loaded = now.clone();
                    wake();
                }
                seen = now;
            }
        };
        let thread = thread::Builder::new().name("style".into()).spawn(watch);
        Ok((Self { latest, stop, thread: Some(thread.map_err(StyleError::new)?) }, style))
    }

    /// What the latest change gave, once. After an error, show it and keep the style in use.
    pub fn poll(&mut self) -> Option<Result<Style, StyleError>> {
        self.latest.lock().unwrap().take()
    }
}

impl Drop for StyleWatcher {
    /// Waits for the thread, so that `wake` is never called afterwards.
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
