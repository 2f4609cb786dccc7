//! The threads that read and mesh tiles.

use std::sync::{Arc, Condvar, Mutex};

use super::cache::{Cache, Made};
use crate::mesh::{self, Plan};
use crate::{Archive, Mesh, Style, TileId};

pub(super) type Recolour = fn([u8; 4]) -> [u8; 4];

pub(super) struct Shared {
    pub(super) archive: Archive,
    /// Turns each pixel of a raster tile into the one that is drawn.
    pub(super) recolour: Option<Recolour>,
    /// Never held while a file is read or a tile meshed.
    pub(super) state: Mutex<State>,
    pub(super) asked: Condvar,
    pub(super) answered: Condvar,
    pub(super) wake: Box<dyn Fn() + Send + Sync>,
}

pub(super) struct State {
    pub(super) cache: Cache,
    pub(super) style: Style,
    /// What the latest view lacks, most urgent first.
    pub(super) queue: Vec<Plan>,
    pub(super) closed: bool,
    /// The squares that threads are working on.
    busy: Vec<TileId>,
}

impl State {
    pub(super) fn new(cache: Cache, style: Style) -> Self {
        Self { cache, style, queue: Vec::new(), closed: false, busy: Vec::new() }
    }
}

impl Shared {
    pub(super) fn work(&self) {
        while let Some((plan, style, edition)) = self.next_job() {
            // Ancestors are looked up now, to save a round trip for each missing zoom.
            let outcome = self.mesh(plan, &style).ok_or_else(|| {
                let ancestors = (0..plan.source.z).rev().map(|z| plan.source.ancestor(z));
                ancestors.take_while(|tile| self.archive.lacks(*tile)).collect::<Vec<_>>()
            });
            let mut state = self.state.lock().unwrap();
            match outcome {
                Ok(mesh) => state.cache.store(Made { mesh: Arc::new(mesh), plan, edition }),
                Err(ancestors) => {
                    for tile in ancestors.into_iter().chain([plan.source]) {
                        state.cache.mark_missing(tile, edition);
                    }
                }
            }
            state.busy.retain(|square| *square != plan.square);
            state.cache.trim();
            drop(state);
            self.answered.notify_all();
            (self.wake)();
        }
    }

    fn next_job(&self) -> Option<(Plan, Style, u64)> {
        let mut guard = self.state.lock().unwrap();
        while !guard.closed {
            let State { cache, style, queue, busy, .. } = &mut *guard;
            queue.retain(|plan| !cache.is_missing(plan.source) && cache.ready(*plan).is_none());
            if let Some(index) = queue.iter().position(|plan| !busy.contains(&plan.square)) {
                let plan = queue.remove(index);
                busy.push(plan.square);
                return Some((plan, style.clone(), cache.edition));
            }
            guard = self.asked.wait(guard).unwrap();
        }
        None
    }

    /// `None` if the tile is missing or damaged.
    fn mesh(&self, plan: Plan, style: &Style) -> Option<Mesh> {
        let bytes = self.archive.tile(plan.source).transpose()?;
        let mesh = bytes.and_then(|bytes| mesh::build(self.archive.format(), &bytes, style, plan));
        let mut mesh =
            mesh.inspect_err(|cause| self.archive.report_damage(plan.source, cause)).ok()?;
        if let (Some(image), Some(recolour)) = (&mut mesh.image, self.recolour) {
            image.rgba.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = recolour(*pixel));
        }
        Some(mesh)
    }
}
