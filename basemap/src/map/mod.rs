//! An archive drawn in a style: what each view needs, and the threads that make it.
//!
//! `cover` picks the meshes that draw a view, `workers` make those that are missing, and `cache`
//! keeps them within a budget.

mod cache;
mod cover;
mod workers;

use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};

use self::cache::Cache;
use self::cover::Pyramid;
use self::workers::{Recolour, Shared, State};
use crate::{Archive, Scene, Style, Theme, View};

const MAX_THREADS: usize = 4;

/// An archive drawn in a style, with the threads that mesh its tiles and a cache of the results.
pub struct Basemap {
    shared: Arc<Shared>,
    style: Style,
    pyramid: Pyramid,
    threads: Vec<JoinHandle<()>>,
}

impl Basemap {
    /// A cache size that suits a desktop.
    pub const CACHE_BYTES: usize = 256 << 20;

    /// Starts the threads. One of them calls `wake` whenever a scene would now be different.
    /// The cache exceeds `cache_bytes` only if the latest scene alone does.
    pub fn new(
        archive: Archive,
        style: Style,
        cache_bytes: usize,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self::start(archive, style, None, cache_bytes, Box::new(wake))
    }

    /// A raster archive whose pixels are changed before they are drawn.
    pub(crate) fn recoloured(
        archive: Archive,
        recolour: Recolour,
        cache_bytes: usize,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let style = Style::for_archive(&archive, Theme::Light);
        Self::start(archive, style, Some(recolour), cache_bytes, Box::new(wake))
    }

    fn start(
        archive: Archive,
        style: Style,
        recolour: Option<Recolour>,
        cache_bytes: usize,
        wake: Box<dyn Fn() + Send + Sync>,
    ) -> Self {
        let pyramid = Pyramid::of(&archive);
        let shared = Arc::new(Shared {
            archive,
            recolour,
            state: Mutex::new(State::new(Cache::new(cache_bytes), style.clone())),
            asked: Condvar::new(),
            answered: Condvar::new(),
            wake,
        });
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let start = |_| {
            let shared = shared.clone();
            let thread = thread::Builder::new().name("basemap".into());
            thread.spawn(move || shared.work()).expect("the system can start a thread")
        };
        let threads = (0..(cores - 1).clamp(2, MAX_THREADS)).map(start).collect();
        Self { shared, style, pyramid, threads }
    }

    /// The archive being drawn.
    pub fn archive(&self) -> &Archive {
        &self.shared.archive
    }

    /// The style in use.
    pub fn style(&self) -> &Style {
        &self.style
    }

    /// Changes the style. Old meshes stand in until new ones are ready.
    pub fn set_style(&mut self, style: Style) {
        let mut state = self.shared.state.lock().unwrap();
        state.cache.edition += 1;
        state.style = style.clone();
        self.style = style;
    }

    /// What can be drawn now. It asks for what is missing, and never waits.
    pub fn scene(&mut self, view: View) -> Scene {
        self.compose(&mut self.shared.state.lock().unwrap(), view)
    }

    /// Waits for every tile of a view.
    pub fn complete_scene(&mut self, view: View) -> Scene {
        let mut state = self.shared.state.lock().unwrap();
        loop {
            let scene = self.compose(&mut state, view);
            if scene.complete {
                return scene;
            }
            state = self.shared.answered.wait(state).unwrap();
        }
    }

    /// The warnings since the last call, such as one for each damaged tile.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.archive().take_warnings()
    }

    /// The memory that the cache holds now.
    pub fn cached_bytes(&self) -> usize {
        self.shared.state.lock().unwrap().cache.bytes()
    }

    fn compose(&self, state: &mut State, view: View) -> Scene {
        state.cache.begin_scene();
        let (tiles, wanted) = self.pyramid.cover(view, &self.style, &mut state.cache);
        state.cache.trim();
        let complete = wanted.is_empty();
        // What earlier views asked for and this one does not is forgotten.
        state.queue = wanted;
        if !complete {
            self.shared.asked.notify_all();
        }
        let (background, tracks_steps) = (self.style.background(), self.style.0.tracks_steps);
        Scene { view, background, tiles, complete, tracks_steps }
    }
}

impl Drop for Basemap {
    /// Waits for the threads, so that `wake` is never called afterwards.
    fn drop(&mut self) {
        if let Ok(mut state) = self.shared.state.lock() {
            state.closed = true;
        }
        self.shared.asked.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
