//! Meshes, and which tiles are missing, within a budget of bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::mesh::Plan;
use crate::{Mesh, TileId};

/// More than an entry takes, which keeps the entries of missing tiles few enough to sort quickly.
const ENTRY_BYTES: usize = 16 << 10;

/// A mesh, and what it was made from.
#[derive(Clone)]
pub(super) struct Made {
    pub(super) mesh: Arc<Mesh>,
    pub(super) plan: Plan,
    pub(super) edition: u64,
}

/// What is known of a square. One that the archive lacks may have a mesh cut from an ancestor.
#[derive(Default)]
struct Entry {
    /// The edition in which it proved missing or unfit. Another style may find it fit.
    missing_in: Option<u64>,
    made: Option<Made>,
    bytes: usize,
    last_scene: u64,
}

pub(super) struct Cache {
    /// Counts changes of style.
    pub(super) edition: u64,
    entries: BTreeMap<TileId, Entry>,
    scene: u64,
    bytes: usize,
    budget: usize,
}

impl Cache {
    pub(super) fn new(budget: usize) -> Self {
        Self { edition: 0, entries: BTreeMap::new(), scene: 0, bytes: 0, budget }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whatever is looked up from now on is kept at least until the next scene.
    pub(super) fn begin_scene(&mut self) {
        self.scene += 1;
    }

    pub(super) fn is_missing(&mut self, tile: TileId) -> bool {
        let edition = self.edition;
        self.look_up(tile).is_some_and(|entry| entry.missing_in == Some(edition))
    }

    /// The mesh that a plan asks for, or one that serves more zooms.
    pub(super) fn ready(&mut self, plan: Plan) -> Option<Made> {
        self.any(plan.square).filter(|made| {
            made.edition == self.edition
                && made.plan.source == plan.source
                && made.plan.zooms.min <= plan.zooms.min
                && made.plan.zooms.max >= plan.zooms.max
        })
    }

    /// Any mesh of a square, even in an earlier style.
    pub(super) fn any(&mut self, square: TileId) -> Option<Made> {
        self.look_up(square)?.made.clone()
    }

    pub(super) fn store(&mut self, made: Made) {
        self.change(made.plan.square, |entry| entry.made = Some(made));
    }

    pub(super) fn mark_missing(&mut self, tile: TileId, edition: u64) {
        self.change(tile, |entry| entry.missing_in = entry.missing_in.max(Some(edition)));
    }

    /// Drops what has gone unused for longest, until the budget is met or only the scene is left.
    pub(super) fn trim(&mut self) {
        if self.bytes <= self.budget {
            return;
        }
        let mut ages: Vec<_> = self.entries.iter().map(|(id, e)| (e.last_scene, *id)).collect();
        ages.sort_unstable();
        for (last_scene, square) in ages {
            if self.bytes <= self.budget || last_scene == self.scene {
                break;
            }
            self.bytes -= self.entries.remove(&square).map_or(0, |entry| entry.bytes);
        }
    }

    fn look_up(&mut self, square: TileId) -> Option<&Entry> {
        let entry = self.entries.get_mut(&square)?;
        entry.last_scene = self.scene;
        Some(entry)
    }

    fn change(&mut self, square: TileId, change: impl FnOnce(&mut Entry)) {
        let entry = self.entries.entry(square).or_default();
        self.bytes -= entry.bytes;
        change(entry);
        entry.bytes = ENTRY_BYTES + entry.made.as_ref().map_or(0, |made| made.mesh.bytes());
        entry.last_scene = self.scene;
        self.bytes += entry.bytes;
    }
}
