//! Drawing to memory.

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::gpu::Gpu;
use super::memory::{Buffer, Image, region};
use super::renderer::{Renderer, Target};
use crate::Error;
use crate::picture::Picture;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const READABLE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;

pub(crate) struct Offscreen {
    /// It goes first, and waits for the device as it does.
    renderer: Renderer,
    target: Target,
    image: Image,
    pixels: Buffer,
}

impl Offscreen {
    pub(crate) fn new([width, height]: [u32; 2]) -> Result<Self, Error> {
        let renderer = Renderer::new(Gpu::new(None)?, FORMAT, READABLE)?;
        let (gpu, size) = (&renderer.gpu, vk::Extent2D { width, height });
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let image = Image::new(gpu, size, FORMAT, vk::SampleCountFlags::TYPE_1, usage)?;
        // SAFETY: the image was just made to this size and format, and is kept with the target.
        let target = unsafe { renderer.target([image.view.handle].into_iter(), size) }?;
        let pixels =
            Buffer::new(gpu, 4 * width as usize * height as usize, MemoryLocation::GpuToCpu)?;
        Ok(Self { renderer, target, image, pixels })
    }

    pub(crate) fn longest_side(&self) -> usize {
        self.renderer.gpu.longest_side as usize
    }

    /// The picture's pixels, as red, green, blue and alpha from the top left.
    pub(crate) fn draw(&mut self, mut picture: Picture) -> Result<&[u8], Error> {
        use vk::PipelineStageFlags as Stage;
        self.renderer.uploads.pending.append(std::mem::take(&mut picture.textures));
        self.renderer.record(&picture, &self.target, 0)?;
        let (device, commands) = (&self.renderer.gpu.device, self.renderer.commands);
        let (image, buffer) = (self.image.raw.handle, self.pixels.raw.handle);
        let written = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (whole, flags) = (region([0, 0], self.target.size), vk::DependencyFlags::empty());
        // SAFETY: the pass left the image readable, and the buffer is as large as it.
        unsafe {
            device.cmd_copy_image_to_buffer(commands, image, READABLE, buffer, &[whole]);
            device.cmd_pipeline_barrier(
                commands,
                Stage::TRANSFER,
                Stage::HOST,
                flags,
                &written,
                &[],
                &[],
            );
            self.renderer.submit(vk::SubmitInfo::default())?;
        }
        self.renderer.wait()?;
        Ok(self.pixels.bytes())
    }
}
