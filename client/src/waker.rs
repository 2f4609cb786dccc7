//! How other threads tell the window that it has something new to draw.

use std::sync::{Arc, OnceLock};

/// It does nothing until it is connected, and clones share the connection.
#[derive(Clone, Default)]
pub(crate) struct Waker(Arc<OnceLock<Box<dyn Fn() + Send + Sync>>>);

impl Waker {
    pub(crate) fn connect(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.0.get_or_init(|| Box::new(wake));
    }

    pub(crate) fn wake(&self) {
        if let Some(wake) = self.0.get() {
            wake();
        }
    }

    pub(crate) fn callback(&self) -> impl Fn() + Send + Sync + 'static + use<> {
        let waker = self.clone();
        move || waker.wake()
    }
}
