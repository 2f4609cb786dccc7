//! What stays on the device from frame to frame: tiles, track and textures.

use std::collections::BTreeMap;
use std::rc::Rc;

use ash::{Device, vk};
use bytemuck::cast_slice;
use egui::{Color32, TextureId, TexturesDelta};

use super::gpu::{Gpu, Owned};
use super::memory::{Buffer, Image, WHOLE_IMAGE, region};
use crate::Error;
use crate::picture::Picture;

/// Tiles that are kept although they are out of view.
const SPARE_TILES: usize = 16;

pub(super) struct Texture {
    pub(super) set: vk::DescriptorSet,
    /// Textures are few, so each has a pool to itself and no pool can run out.
    _pool: Owned<vk::DescriptorPool>,
    image: Image,
    layout: vk::ImageLayout,
}

pub(super) struct Tile {
    /// The vertices, and then the indices.
    pub(super) triangles: Buffer,
    pub(super) image: Option<Texture>,
    last_drawn: u64,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// By the id of their mesh.
    pub(super) tiles: BTreeMap<u64, Tile>,
    pub(super) textures: BTreeMap<TextureId, Texture>,
    /// With the id of its sheet.
    pub(super) track: Option<(u64, Buffer)>,
    /// Changes to textures that no frame has carried yet.
    pub(super) pending: TexturesDelta,
    /// What the frame in flight is the last to use.
    staged: Vec<Buffer>,
    freed: Vec<TextureId>,
    frame: u64,
}

/// A command buffer that is recording, outside the render pass.
#[derive(Clone, Copy)]
pub(super) struct Copying<'a> {
    pub(super) gpu: &'a Rc<Gpu>,
    pub(super) commands: vk::CommandBuffer,
    pub(super) texture_layout: vk::DescriptorSetLayout,
}

impl Copying<'_> {
    fn texture(self, size: vk::Extent2D) -> Result<Texture, Error> {
        let Self { gpu, texture_layout, .. } = self;
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        let image =
            Image::new(gpu, size, vk::Format::R8G8B8A8_UNORM, vk::SampleCountFlags::TYPE_1, usage)?;
        let kinds = [vk::DescriptorType::SAMPLED_IMAGE, vk::DescriptorType::SAMPLER];
        let sizes = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 });
        // SAFETY: the pool and the set are new, and the texture keeps the view that the set names.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = gpu.device.create_descriptor_pool(&info, None)?;
            let pool = gpu.own(pool, Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool.handle)
                .set_layouts(std::slice::from_ref(&texture_layout));
            let set = gpu.device.allocate_descriptor_sets(&info)?[0];
            let images = [vk::DescriptorImageInfo::default()
                .image_view(image.view.handle)
                .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
            let write = vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(kinds[0]);
            gpu.device.update_descriptor_sets(&[write.image_info(&images)], &[]);
            Ok(Texture { set, _pool: pool, image, layout: vk::ImageLayout::UNDEFINED })
        }
    }

    /// Returns the buffer that the pixels travel in, to be kept until the frame is done.
    fn paint(
        self,
        texture: &mut Texture,
        region: vk::BufferImageCopy,
        pixels: &[Color32],
    ) -> Result<Buffer, Error> {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        let staged = Buffer::of(self.gpu, &[cast_slice(pixels)])?;
        let (device, image) = (&self.gpu.device, texture.image.raw.handle);
        let reading =
            (Layout::SHADER_READ_ONLY_OPTIMAL, Stage::FRAGMENT_SHADER, Access::SHADER_READ);
        let writing = (Layout::TRANSFER_DST_OPTIMAL, Stage::TRANSFER, Access::TRANSFER_WRITE);
        let change = |from: (Layout, Stage, Access), to: (Layout, Stage, Access)| {
            let barrier = vk::ImageMemoryBarrier::default()
                .image(image)
                .subresource_range(WHOLE_IMAGE)
                .old_layout(from.0)
                .src_access_mask(from.2)
                .new_layout(to.0)
                .dst_access_mask(to.2);
            let (commands, flags) = (self.commands, vk::DependencyFlags::empty());
            // SAFETY: the buffer is recording, and the image is in the layout `from`.
            unsafe {
                device.cmd_pipeline_barrier(commands, from.1, to.1, flags, &[], &[], &[barrier])
            }
        };
        change((std::mem::replace(&mut texture.layout, reading.0), reading.1, reading.2), writing);
        // SAFETY: the region lies within the image, and the buffer has a pixel for each of its own.
        unsafe {
            device.cmd_copy_buffer_to_image(
                self.commands,
                staged.raw.handle,
                image,
                writing.0,
                &[region],
            );
        }
        change(writing, reading);
        Ok(staged)
    }
}

impl Uploads {
    /// Sends what a picture needs and the device lacks, and frees what is no longer wanted.
    pub(super) fn update(&mut self, copying: Copying<'_>, picture: &Picture) -> Result<(), Error> {
        self.frame += 1;
        self.staged.clear();
        self.freed.drain(..).for_each(|id| drop(self.textures.remove(&id)));
        self.freed.extend(self.pending.free.drain());
        for (id, deltas) in self.pending.set.drain().collect::<BTreeMap<_, _>>() {
            for delta in deltas {
                let egui::ImageData::Color(image) = &delta.image;
                let [width, height] = image.size.map(|side| side as u32);
                let size = vk::Extent2D { width, height };
                if delta.is_whole() {
                    self.textures.insert(id, copying.texture(size)?);
                }
                let Some(texture) = self.textures.get_mut(&id) else { continue };
                let corner = delta.pos.unwrap_or_default().map(|side| side as u32);
                self.staged.push(copying.paint(texture, region(corner, size), &image.pixels)?);
            }
        }
        if self.track.as_ref().is_none_or(|(id, _)| *id != picture.sheet.id) {
            let strokes = Buffer::of(copying.gpu, &[cast_slice(&picture.sheet.strokes)])?;
            self.track = Some((picture.sheet.id, strokes));
        }
        for placed in picture.tiles.iter().chain(&picture.heat) {
            if !self.tiles.contains_key(&placed.mesh.id) {
                let tile = self.tile(copying, &placed.mesh)?;
                self.tiles.insert(placed.mesh.id, tile);
            }
            self.tiles.entry(placed.mesh.id).and_modify(|tile| tile.last_drawn = self.frame);
        }
        while self.tiles.len() > picture.tiles.len() + picture.heat.len() + SPARE_TILES
            && let Some((&oldest, _)) = self.tiles.iter().min_by_key(|(_, tile)| tile.last_drawn)
        {
            self.tiles.remove(&oldest);
        }
        Ok(())
    }

    fn tile(&mut self, copying: Copying<'_>, mesh: &basemap::Mesh) -> Result<Tile, Error> {
        let triangles =
            Buffer::of(copying.gpu, &[cast_slice(&mesh.vertices), cast_slice(&mesh.indices)])?;
        let mut image = None;
        if let Some(basemap::Image { width, height, rgba }) = &mesh.image {
            let size = vk::Extent2D { width: *width, height: *height };
            let premultiply = |&[r, g, b, a]: &[u8; 4]| Color32::from_rgba_unmultiplied(r, g, b, a);
            let pixels: Vec<Color32> = rgba.as_chunks().0.iter().map(premultiply).collect();
            let texture = image.insert(copying.texture(size)?);
            self.staged.push(copying.paint(texture, region([0, 0], size), &pixels)?);
        }
        Ok(Tile { triangles, image, last_drawn: self.frame })
    }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        self.pending.clear();
    }
}
