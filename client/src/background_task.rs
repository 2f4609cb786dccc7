//! Slow work that the window must not wait for.

use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

pub(crate) const POLL: Duration = Duration::from_millis(50);

/// Work on a thread of its own. Dropping it throws the answer away.
pub(crate) struct BackgroundTask<T>(Option<Receiver<T>>);

impl<T> Default for BackgroundTask<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> BackgroundTask<T> {
    pub(crate) fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || drop(sender.send(work())));
        Self(Some(receiver))
    }

    pub(crate) fn is_out(&self) -> bool {
        self.0.is_some()
    }

    /// The answer, once. Until there is one, frames keep coming.
    pub(crate) fn answer(&mut self, context: &egui::Context) -> Option<T> {
        let answer = self.0.as_ref()?.try_recv();
        match answer {
            Err(TryRecvError::Empty) => context.request_repaint_after(POLL),
            _ => {
                self.0 = None;
                context.request_repaint();
            }
        }
        answer.ok()
    }
}
