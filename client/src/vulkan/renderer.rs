//! Recording and submitting one frame, wherever it goes.

use std::rc::Rc;

use ash::{Device, vk};
use gpu_allocator::MemoryLocation;

use super::gpu::{Gpu, Owned};
use super::memory::{Buffer, Image};
use super::pass::{Pass, Transient};
use super::pipelines::{Pipelines, SAMPLES};
use super::uploads::{Copying, Uploads};
use crate::Error;
use crate::picture::Picture;

/// Images to draw into, and the samples that they share.
pub(super) struct Target {
    framebuffers: Vec<Owned<vk::Framebuffer>>,
    _samples: Image,
    pub(super) size: vk::Extent2D,
}

pub(super) struct Renderer {
    pub(super) gpu: Rc<Gpu>,
    pub(super) uploads: Uploads,
    pub(super) commands: vk::CommandBuffer,
    pub(super) format: vk::Format,
    pipelines: Pipelines,
    pool: Owned<vk::CommandPool>,
    /// Signalled when no frame is in flight.
    done: Owned<vk::Fence>,
    transient: Buffer,
}

impl Renderer {
    pub(super) fn new(
        gpu: Rc<Gpu>,
        format: vk::Format,
        afterwards: vk::ImageLayout,
    ) -> Result<Self, Error> {
        let device = &gpu.device;
        // SAFETY: each handle is new, and the command buffer goes with its pool.
        let (pool, commands, done) = unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
            let pool =
                gpu.own(device.create_command_pool(&info, None)?, Device::destroy_command_pool);
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle);
            let commands = device.allocate_command_buffers(&info.command_buffer_count(1))?[0];
            let info = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
            (pool, commands, gpu.own(device.create_fence(&info, None)?, Device::destroy_fence))
        };
        Ok(Self {
            uploads: Uploads::default(),
            commands,
            format,
            pipelines: Pipelines::new(&gpu, format, afterwards)?,
            pool,
            done,
            transient: Buffer::new(&gpu, 1 << 20, MemoryLocation::CpuToGpu)?,
            gpu,
        })
    }

    /// # Safety
    /// The views have this size and the renderer's format, and outlive the target's use.
    pub(super) unsafe fn target(
        &self,
        views: impl Iterator<Item = vk::ImageView>,
        size: vk::Extent2D,
    ) -> Result<Target, Error> {
        let usage =
            vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSIENT_ATTACHMENT;
        let samples = Image::new(&self.gpu, size, self.format, SAMPLES, usage)?;
        let framebuffer = |view| {
            let attachments = [samples.view.handle, view];
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(self.pipelines.pass.handle)
                .attachments(&attachments)
                .width(size.width)
                .height(size.height)
                .layers(1);
            // SAFETY: the caller vouches for the view, and the framebuffer is new.
            Ok(unsafe {
                let made = self.gpu.device.create_framebuffer(&info, None)?;
                self.gpu.own(made, Device::destroy_framebuffer)
            })
        };
        let framebuffers = views.map(framebuffer).collect::<Result<_, Error>>()?;
        Ok(Target { framebuffers, _samples: samples, size })
    }

    /// Waits for the frame in flight.
    pub(super) fn wait(&self) -> Result<(), Error> {
        // SAFETY: the fence is this device's.
        Ok(unsafe { self.gpu.device.wait_for_fences(&[self.done.handle], true, u64::MAX) }?)
    }

    /// Records a picture into one of a target's images, and leaves the command buffer open.
    pub(super) fn record(
        &mut self,
        picture: &Picture,
        target: &Target,
        image: usize,
    ) -> Result<(), Error> {
        self.wait()?;
        let (gpu, commands, size) = (&self.gpu, self.commands, target.size);
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        // SAFETY: no frame is in flight.
        unsafe {
            gpu.device.reset_command_pool(self.pool.handle, vk::CommandPoolResetFlags::empty())?;
            let info = vk::CommandBufferBeginInfo::default().flags(once);
            gpu.device.begin_command_buffer(commands, &info)?;
        }
        let texture_layout = self.pipelines.texture_layout.handle;
        self.uploads.update(Copying { gpu, commands, texture_layout }, picture)?;
        let transient = Transient::of(picture);
        let parts = transient.parts();
        let needed: usize = parts.iter().map(|part| part.len()).sum();
        if needed > self.transient.size {
            self.transient = Buffer::new(gpu, 2 * needed, MemoryLocation::CpuToGpu)?;
        }
        self.transient.write(&parts);

        let float32 = picture.background.to_opaque().to_normalized_gamma_f32();
        let clear = [vk::ClearValue { color: vk::ClearColorValue { float32 } }];
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.pipelines.pass.handle)
            .framebuffer(target.framebuffers[image].handle)
            .render_area(size.into())
            .clear_values(&clear);
        let viewport = vk::Viewport::default().width(size.width as f32).height(size.height as f32);
        let (pipelines, uploads, buffer) =
            (&self.pipelines, &self.uploads, self.transient.raw.handle);
        let pass =
            Pass { gpu, commands, pipelines, uploads, buffer, size, density: picture.density };
        // SAFETY: the buffer is recording, and the framebuffer was made for this pass and size.
        unsafe {
            gpu.device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            gpu.device.cmd_set_viewport(commands, 0, &[viewport.max_depth(1.0)]);
            pass.draw(&transient);
            gpu.device.cmd_end_render_pass(commands);
        }
        Ok(())
    }

    /// Sends what was recorded.
    ///
    /// # Safety
    /// It follows one call of `record`, and the semaphores in `info` are fit to use.
    pub(super) unsafe fn submit(&self, info: vk::SubmitInfo<'_>) -> Result<(), Error> {
        let (device, commands) = (&self.gpu.device, [self.commands]);
        // SAFETY: `record` waited for the fence and left the buffer recording.
        unsafe {
            device.end_command_buffer(self.commands)?;
            device.reset_fences(&[self.done.handle])?;
            Ok(device.queue_submit(
                self.gpu.queue,
                &[info.command_buffers(&commands)],
                self.done.handle,
            )?)
        }
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.gpu.wait_until_idle();
    }
}
