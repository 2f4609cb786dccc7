//! The draw calls of one picture, from the ground up.

use std::ops::Range;
use std::slice::Iter;

use ash::vk;
use basemap::PlacedTile;
use bytemuck::{bytes_of, cast_slice};
use egui::{Color32, Mesh, Rect, pos2};

use super::gpu::Gpu;
use super::pipelines::{Pipelines, PushConstants};
use super::uploads::{Texture, Uploads};
use crate::picture::{Picture, Stroke};

const HALO_COPIES: u32 = 8;

/// What is drawn from a buffer that is filled afresh for each frame.
pub(super) struct Transient<'a> {
    picture: &'a Picture,
    /// A quad for each raster tile, the map's and then the population layer's.
    rasters: Vec<Mesh>,
}

fn clip_of(tile: &PlacedTile) -> Rect {
    Rect::from_min_max(tile.clip.min.into(), tile.clip.max.into())
}

impl<'a> Transient<'a> {
    pub(super) fn of(picture: &'a Picture) -> Self {
        let quad = |tile: &PlacedTile| {
            // The scissor makes the edge, so that neighbours meet with no seam.
            let (rect, mut mesh) = (clip_of(tile).expand(1.0), Mesh::default());
            let uv = |at: egui::Pos2| {
                ((at - pos2(tile.origin[0], tile.origin[1])) / tile.side).to_pos2()
            };
            mesh.add_rect_with_uv(
                rect,
                Rect::from_min_max(uv(rect.min), uv(rect.max)),
                Color32::WHITE,
            );
            mesh
        };
        let rasters = picture.tiles.iter().chain(&picture.heat);
        let rasters = rasters.filter(|tile| tile.mesh.image.is_some()).map(quad);
        Self { picture, rasters: rasters.collect() }
    }

    /// The buffer's contents, in the order in which [`Pass::draw`] uses them.
    pub(super) fn parts(&self) -> Vec<&[u8]> {
        let meshes = self.rasters.iter().chain(self.picture.overlays.iter().map(|it| &it.mesh));
        let meshes =
            meshes.flat_map(|mesh| [cast_slice(&mesh.vertices), cast_slice(&mesh.indices)]);
        [cast_slice(&self.picture.moving)].into_iter().chain(meshes).collect()
    }
}

/// A command buffer that is recording, inside the render pass.
pub(super) struct Pass<'a> {
    pub(super) gpu: &'a Gpu,
    pub(super) commands: vk::CommandBuffer,
    pub(super) pipelines: &'a Pipelines,
    pub(super) uploads: &'a Uploads,
    /// It holds [`Transient::parts`].
    pub(super) buffer: vk::Buffer,
    pub(super) size: vk::Extent2D,
    pub(super) density: f32,
}

impl Pass<'_> {
    pub(super) fn draw(&self, Transient { picture, rasters }: &Transient<'_>) {
        let mut offset = size_of_val(picture.moving.as_slice()) as u64;
        let mut quads = rasters.iter();
        self.images(&picture.tiles, &mut quads, &mut offset);
        let (sheet, mut step) = (&picture.sheet, 0);
        let Picture { sheet_origin: origin, sheet_scale: scale, bold, .. } = **picture;
        let placing =
            PushConstants { origin, scale, ground: scale, bold, ..PushConstants::default() };
        let track = self.uploads.track.as_ref().expect("it was uploaded").1.raw.handle;
        let in_pixels =
            PushConstants { scale: 1.0, ground: 1.0, bold: 1.0, ..PushConstants::default() };
        let strokes = sheet.depths.clone().into_iter().zip(picture.moving_depths.clone());
        let mut layers: Vec<_> = picture.track_steps.into_iter().zip(strokes).zip(-3..).collect();
        layers.sort_by_key(|((step, _), _)| *step);
        for ((below, (still, moving)), depth) in layers {
            let heat = if depth == 0 { &picture.heat[..] } else { &[] };
            if still.is_empty() && moving.is_empty() && heat.is_empty() {
                continue;
            }
            self.map(picture, std::mem::replace(&mut step, below)..below);
            self.images(heat, &mut quads, &mut offset);
            self.strokes(track, still, placing);
            self.strokes(self.buffer, moving, in_pixels);
        }
        self.map(picture, step..u32::MAX);
        let [.., highest] = &picture.moving_depths;
        self.strokes(self.buffer, highest.end..picture.moving.len() as u32, in_pixels);
        for overlay in &picture.overlays {
            let texture = self.uploads.textures.get(&overlay.mesh.texture_id);
            self.mesh(&overlay.mesh, &mut offset, texture, overlay.clip, overlay.halo);
        }
    }

    /// Draws the raster tiles among these, each on the next of `quads`.
    fn images(&self, tiles: &[PlacedTile], quads: &mut Iter<'_, Mesh>, offset: &mut u64) {
        let images = (tiles.iter())
            .filter_map(|tile| Some((tile, self.uploads.tiles[&tile.mesh.id].image.as_ref()?)));
        for ((tile, texture), quad) in images.zip(quads) {
            self.mesh(quad, offset, Some(texture), clip_of(tile), 0.0);
        }
    }

    /// Gets ready to draw records from an offset in a buffer. False if `clip` hides everything.
    fn bind(
        &self,
        pipeline: vk::Pipeline,
        (buffer, offset): (vk::Buffer, u64),
        placing: PushConstants,
        clip: Rect,
    ) -> bool {
        let Self { commands, density, size, .. } = *self;
        let (device, sides) = (&self.gpu.device, [size.width as f32, size.height as f32]);
        let [[left, top], [right, bottom]] = [clip.min, clip.max].map(|at| {
            [0, 1].map(|axis| (at[axis] * density).round().clamp(0.0, sides[axis]) as u32)
        });
        if right <= left || bottom <= top {
            return false;
        }
        let scissor = vk::Rect2D {
            offset: vk::Offset2D { x: left as i32, y: top as i32 },
            extent: vk::Extent2D { width: right - left, height: bottom - top },
        };
        let placing =
            PushConstants { to_clip: sides.map(|side| 2.0 * density / side), density, ..placing };
        let (layout, stage) = (self.pipelines.layout.handle, vk::ShaderStageFlags::VERTEX);
        // SAFETY: the scissor is within the target, the constants are the layout's, and the buffer
        // lives until the frame is done.
        unsafe {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_set_scissor(commands, 0, &[scissor]);
            device.cmd_push_constants(commands, layout, stage, 0, bytes_of(&placing));
            device.cmd_bind_vertex_buffers(commands, 0, &[buffer], &[offset]);
        }
        true
    }

    fn triangles(&self, (buffer, offset): (vk::Buffer, u64), indices: Range<u32>, copies: u32) {
        let device = &self.gpu.device;
        // SAFETY: the buffer holds a mesh's indices from `offset`, and its vertices are bound.
        unsafe {
            device.cmd_bind_index_buffer(self.commands, buffer, offset, vk::IndexType::UINT32);
            device.cmd_draw_indexed(
                self.commands,
                indices.len() as u32,
                copies,
                indices.start,
                0,
                0,
            );
        }
    }

    /// Some steps of the style. Tiles never overlap, so each can be done in one go.
    fn map(&self, picture: &Picture, steps: Range<u32>) {
        for tile in &picture.tiles {
            let mut runs: Vec<Range<u32>> = Vec::new();
            for batch in &tile.mesh.batches {
                if steps.contains(&batch.step) && batch.zooms.contains(picture.zoom) {
                    match runs.last_mut() {
                        Some(run) if run.end == batch.indices.start => run.end = batch.indices.end,
                        _ => runs.push(batch.indices.clone()),
                    }
                }
            }
            let buffer = self.uploads.tiles[&tile.mesh.id].triangles.raw.handle;
            let (origin, scale, ground) = (tile.origin, tile.side, tile.pixels_per_metre);
            let placing = PushConstants { origin, scale, ground, ..PushConstants::default() };
            let pipeline = self.pipelines.map.handle;
            if !runs.is_empty() && self.bind(pipeline, (buffer, 0), placing, clip_of(tile)) {
                let indices = size_of_val(tile.mesh.vertices.as_slice()) as u64;
                runs.into_iter().for_each(|run| self.triangles((buffer, indices), run, 1));
            }
        }
    }

    fn strokes(&self, buffer: vk::Buffer, strokes: Range<u32>, placing: PushConstants) {
        let start = (buffer, u64::from(strokes.start) * size_of::<Stroke>() as u64);
        let pipeline = self.pipelines.strokes.handle;
        if !strokes.is_empty() && self.bind(pipeline, start, placing, Rect::EVERYTHING) {
            // SAFETY: the bound buffer has this many strokes left.
            unsafe { self.gpu.device.cmd_draw(self.commands, 4, strokes.len() as u32, 0, 0) }
        }
    }

    /// Draws the mesh that lies at `offset`, and moves that past it.
    fn mesh(
        &self,
        mesh: &Mesh,
        offset: &mut u64,
        texture: Option<&Texture>,
        clip: Rect,
        halo: f32,
    ) {
        let (vertices, indices) = (*offset, *offset + size_of_val(mesh.vertices.as_slice()) as u64);
        *offset = indices + size_of_val(mesh.indices.as_slice()) as u64;
        let Some(texture) = texture.filter(|_| !mesh.indices.is_empty()) else { return };
        let placing = PushConstants { bold: halo, ..PushConstants::default() };
        if self.bind(self.pipelines.textured.handle, (self.buffer, vertices), placing, clip) {
            let (point, layout) = (vk::PipelineBindPoint::GRAPHICS, self.pipelines.layout.handle);
            // SAFETY: the set has this layout, and lives until the frame is done.
            unsafe {
                (self.gpu.device).cmd_bind_descriptor_sets(
                    self.commands,
                    point,
                    layout,
                    0,
                    &[texture.set],
                    &[],
                );
            }
            let copies = if halo > 0.0 { HALO_COPIES } else { 1 };
            self.triangles((self.buffer, indices), 0..mesh.indices.len() as u32, copies);
        }
    }
}
