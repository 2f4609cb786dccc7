//! Ranking and thinning the labels of a view.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::space::{Footprint, Space};
use super::{CLASS_SHIFT, Label, PlacedLabel};
use crate::{PlacedTile, Rect, Scene};

/// Labels are chosen this far outside the view too, so that they slide in and do not pop up.
const MARGIN_PIXELS: f32 = 96.0;
/// A name is not written twice within this distance.
const REPEAT_PIXELS: f32 = 280.0;
/// A label may be this much longer than the straight stretch that it lies along.
const OVERHANG: f32 = 1.15;
const MAX_REMEMBERED_SIZES: usize = 20_000;

/// Chooses labels. Keep it from one picture to the next, so that they hold still while panning.
#[derive(Default)]
pub struct Labeller {
    sizes: HashMap<(Arc<str>, u32), [f32; 2]>,
    shown: HashSet<Identity>,
}

/// The same for a label in every mesh of its tile.
type Identity = [u64; 3];

fn identity(label: &Label) -> Identity {
    [label.name, label.position.x.to_bits(), label.position.y.to_bits()]
}

impl Labeller {
    /// The labels to write, none over another or over `taken`, and no name twice close by.
    /// `measure` gives the width and height in pixels of a text at a font size. Its answers are
    /// remembered.
    pub fn place(
        &mut self,
        scene: &Scene,
        taken: &[Rect],
        measure: impl FnMut(&str, f32) -> [f32; 2],
    ) -> Vec<PlacedLabel> {
        self.place_where(scene, taken, measure, |_, _, _| true)
    }

    /// The same, of those that `is_clear` allows, given a label's middle and its size.
    pub fn place_where(
        &mut self,
        scene: &Scene,
        taken: &[Rect],
        mut measure: impl FnMut(&str, f32) -> [f32; 2],
        is_clear: impl Fn(&Label, [f32; 2], [f32; 2]) -> bool,
    ) -> Vec<PlacedLabel> {
        let mut candidates: Vec<_> = scene.tiles.iter().flat_map(|t| offered(t, scene)).collect();
        // A label that is showing gives way only to one from a more important block.
        candidates.sort_by_cached_key(|(label, _)| {
            let identity = identity(label);
            (label.rank >> CLASS_SHIFT, !self.shown.contains(&identity), label.rank, identity)
        });
        self.shown.clear();
        if self.sizes.len() > MAX_REMEMBERED_SIZES {
            self.sizes.clear();
        }

        let screen = Footprint::of(Rect { min: [0.0; 2], max: scene.view.size });
        let mut space = Space::new(scene.view.size);
        taken.iter().for_each(|rect| space.take(Footprint::of(*rect)));
        let mut written: HashMap<u64, Vec<[f32; 2]>> = HashMap::new();
        let mut placed = Vec::new();
        let world_pixels = scene.view.world_pixels() as f32;
        for (label, center) in candidates {
            let near = |at: &[f32; 2]| (at[0] - center[0]).hypot(at[1] - center[1]) < REPEAT_PIXELS;
            let grown = |[width, height]: [f32; 2], by: f32| {
                Footprint::new(center, [width / 2.0 + by, height / 2.0 + by], label.angle)
            };
            // Measuring is costly, so first try what needs no size.
            if written.get(&label.name).is_some_and(|others| others.iter().any(near))
                || !space.is_free(&grown([0.0; 2], label.padding_pixels))
            {
                continue;
            }
            let size = *(self.sizes.entry((label.text.clone(), label.size.to_bits())))
                .or_insert_with(|| measure(&label.text, label.size));
            if size[0] > label.room * world_pixels * OVERHANG
                || !space.is_free(&grown(size, label.halo_pixels + label.padding_pixels))
                || !is_clear(label, center, size)
            {
                continue;
            }
            let footprint = grown(size, label.halo_pixels);
            space.take(footprint);
            written.entry(label.name).or_default().push(center);
            self.shown.insert(identity(label));
            if footprint.overlaps(&screen) {
                placed.push(PlacedLabel { label: label.clone(), center });
            }
        }
        placed
    }
}

/// The labels of a tile that could show in its part of the scene, with their pixels.
fn offered<'a>(tile: &'a PlacedTile, scene: &Scene) -> impl Iterator<Item = (&'a Label, [f32; 2])> {
    let (view, Rect { min, max }) = (scene.view, tile.clip);
    let min = min.map(|edge| if edge <= 0.0 { -MARGIN_PIXELS } else { edge });
    let max = [0, 1].map(|i| max[i] + if max[i] >= view.size[i] { MARGIN_PIXELS } else { 0.0 });
    let (corner, scale) = (tile.tile.point([0.0; 2]), view.world_pixels());
    tile.mesh.labels.iter().filter_map(move |label| {
        // No script's letters average less than a tenth of their size for each byte.
        let least_width = label.text.len() as f32 * label.size / 10.0;
        if !label.zooms.contains(view.zoom) || least_width > label.room * scale as f32 {
            return None;
        }
        let offset = [label.position.x - corner.x, label.position.y - corner.y];
        let center = [0, 1].map(|axis| tile.origin[axis] + (offset[axis] * scale) as f32);
        (0..2).all(|axis| (min[axis]..max[axis]).contains(&center[axis])).then_some((label, center))
    })
}
