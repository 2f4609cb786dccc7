//! Drawing to a window, through a swapchain that follows its size.

use std::rc::Rc;
use std::time::Duration;

use ash::{Device, khr, vk};
use cpu_time::ThreadTime;
use sdl3::video::Window;

use super::gpu::{Cards, Gpu, Owned};
use super::memory::view_of;
use super::renderer::{Renderer, Target};
use crate::Error;
use crate::picture::Picture;

/// A window that is hidden may be given no image at all, and must still answer its events.
const PATIENCE: Duration = Duration::from_millis(500);

struct Swapchain {
    handle: vk::SwapchainKHR,
    calls: khr::swapchain::Device,
    _gpu: Rc<Gpu>,
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: the device is idle whenever a `Chain` is dropped.
        unsafe { self.calls.destroy_swapchain(self.handle, None) }
    }
}

/// A swapchain and what depends on it, in the order in which they are dropped.
struct Chain {
    target: Target,
    _views: Vec<Owned<vk::ImageView>>,
    /// For each image, since only getting an image back shows that its semaphore is free.
    drawn: Vec<Owned<vk::Semaphore>>,
    swapchain: Swapchain,
    /// The size of the window that it was made for. None once it no longer fits.
    fits: Option<[u32; 2]>,
}

pub(crate) struct Screen {
    /// It goes first, and waits for the device as it does.
    renderer: Renderer,
    chain: Option<Chain>,
    acquired: Owned<vk::Semaphore>,
    mode: vk::PresentModeKHR,
}

fn semaphore(gpu: &Rc<Gpu>) -> Result<Owned<vk::Semaphore>, Error> {
    let info = vk::SemaphoreCreateInfo::default();
    // SAFETY: the semaphore is new.
    Ok(unsafe { gpu.own(gpu.device.create_semaphore(&info, None)?, Device::destroy_semaphore) })
}

/// On Wayland, a queue of pictures waits for the compositor to show the last, and for a hidden
/// window it never does. So there each picture takes the place of the last.
fn present_mode(gpu: &Gpu, window: &Window) -> Result<vk::PresentModeKHR, Error> {
    use vk::PresentModeKHR as Mode;
    let (surfaces, surface) = (&gpu.instance.surfaces, gpu.instance.surface);
    // SAFETY: the device was chosen for this surface.
    let offered =
        unsafe { surfaces.get_physical_device_surface_present_modes(gpu.physical, surface) }?;
    let is_wayland = window.subsystem().current_video_driver() == "wayland";
    Ok(if is_wayland && offered.contains(&Mode::MAILBOX) { Mode::MAILBOX } else { Mode::FIFO })
}

impl Screen {
    /// On the card of this name, or else the fastest.
    pub(crate) fn new(window: &Window, card: &str) -> Result<Self, Error> {
        let gpu = Gpu::new(Some((window, card)))?;
        let (surfaces, surface) = (&gpu.instance.surfaces, gpu.instance.surface);
        // SAFETY: the device was chosen for this surface.
        let offered =
            unsafe { surfaces.get_physical_device_surface_formats(gpu.physical, surface) }?;
        let format = (offered.iter())
            .filter(|offer| offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .map(|offer| offer.format)
            .find(|format| {
                [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(format)
            })
            .ok_or(vk::Result::ERROR_FORMAT_NOT_SUPPORTED)?;
        let (acquired, mode) = (semaphore(&gpu)?, present_mode(&gpu, window)?);
        let renderer = Renderer::new(gpu, format, vk::ImageLayout::PRESENT_SRC_KHR)?;
        Ok(Self { renderer, chain: None, acquired, mode })
    }

    pub(crate) fn cards(&self) -> &Cards {
        &self.renderer.gpu.cards
    }

    /// Whether showing pictures keeps to the display's pace by itself.
    pub(crate) fn waits_for_display(&self) -> bool {
        self.mode == vk::PresentModeKHR::FIFO
    }

    pub(crate) fn is_software(&self) -> bool {
        self.renderer.gpu.is_software
    }

    pub(crate) fn longest_side(&self) -> usize {
        self.renderer.gpu.longest_side as usize
    }

    /// None while the window has no area.
    fn new_chain(&self, window: [u32; 2]) -> Result<Option<Chain>, Error> {
        let (gpu, format) = (&self.renderer.gpu, self.renderer.format);
        let (surfaces, surface) = (&gpu.instance.surfaces, gpu.instance.surface);
        // SAFETY: the swapchain is the surface's only one and keeps to what it says it can do, and
        // the chain keeps the views as long as the target.
        unsafe {
            let can = surfaces.get_physical_device_surface_capabilities(gpu.physical, surface)?;
            let (least, most) = (can.min_image_extent, can.max_image_extent);
            let size = vk::Extent2D {
                width: window[0].max(least.width).min(most.width),
                height: window[1].max(least.height).min(most.height),
            };
            if size.width == 0 || size.height == 0 {
                return Ok(None);
            }
            let most_images = if can.max_image_count == 0 { u32::MAX } else { can.max_image_count };
            // The lowest bit is "opaque", where that is offered.
            let alpha = 1 << can.supported_composite_alpha.as_raw().trailing_zeros();
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(surface)
                .min_image_count((can.min_image_count + 1).min(most_images))
                .image_format(format)
                .image_extent(size)
                .image_array_layers(1)
                .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
                .pre_transform(can.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
                .present_mode(self.mode)
                .clipped(true);
            let calls = khr::swapchain::Device::new(&gpu.instance.raw, &gpu.device);
            let handle = calls.create_swapchain(&info, None)?;
            let swapchain = Swapchain { handle, calls, _gpu: Rc::clone(gpu) };
            let images = swapchain.calls.get_swapchain_images(handle)?;
            let views = images.iter().map(|&image| view_of(gpu, image, format));
            let views: Vec<_> = views.collect::<Result<_, _>>()?;
            Ok(Some(Chain {
                target: self.renderer.target(views.iter().map(|view| view.handle), size)?,
                drawn: images.iter().map(|_| semaphore(gpu)).collect::<Result<_, _>>()?,
                _views: views,
                swapchain,
                fits: Some(window),
            }))
        }
    }

    /// Shows a picture in a window of this many device pixels. Returns the CPU time of recording it,
    /// or none if it must be drawn again because the window changed.
    pub(crate) fn show(
        &mut self,
        mut picture: Picture,
        window: [u32; 2],
    ) -> Result<Option<Duration>, Error> {
        use vk::Result as Code;
        self.renderer.uploads.pending.append(std::mem::take(&mut picture.textures));
        self.renderer.wait()?;
        if self.chain.as_ref().is_none_or(|chain| chain.fits != Some(window)) {
            self.renderer.gpu.wait_until_idle();
            self.chain = None;
            self.chain = self.new_chain(window)?;
        }
        let Some(chain) = &mut self.chain else { return Ok(None) };
        let Swapchain { handle, calls, .. } = &chain.swapchain;
        let (acquired, patience) = ([self.acquired.handle], PATIENCE.as_nanos() as u64);
        // SAFETY: the last frame that waited on the semaphore is done.
        let next =
            unsafe { calls.acquire_next_image(*handle, patience, acquired[0], vk::Fence::null()) };
        let image = match next {
            Ok((image, _)) => image,
            Err(Code::TIMEOUT | Code::NOT_READY) => return Ok(None),
            Err(Code::ERROR_OUT_OF_DATE_KHR) => {
                chain.fits = None;
                return Ok(None);
            }
            Err(error) => return Err(error.into()),
        };
        let began = ThreadTime::now();
        self.renderer.record(&picture, &chain.target, image as usize)?;
        let recording = began.elapsed();
        let (drawn, chains, images) = ([chain.drawn[image as usize].handle], [*handle], [image]);
        let submit = vk::SubmitInfo::default()
            .wait_semaphores(&acquired)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
            .signal_semaphores(&drawn);
        let present = vk::PresentInfoKHR::default()
            .wait_semaphores(&drawn)
            .swapchains(&chains)
            .image_indices(&images);
        // SAFETY: the frame was just recorded, into an image that was just acquired.
        let presented = unsafe {
            self.renderer.submit(submit)?;
            calls.queue_present(self.renderer.gpu.queue, &present)
        };
        match presented {
            Ok(false) => Ok(Some(recording)),
            Ok(true) | Err(Code::ERROR_OUT_OF_DATE_KHR) => {
                chain.fits = None;
                Ok(presented.is_ok().then_some(recording))
            }
            Err(error) => Err(error.into()),
        }
    }
}
