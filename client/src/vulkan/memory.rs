//! Buffers and images, with their memory.

use std::rc::Rc;

use ash::{Device, vk};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::gpu::{Gpu, Owned};
use crate::Error;

pub(super) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

struct Memory(Allocation, Rc<Gpu>);

impl Memory {
    fn new(
        gpu: &Rc<Gpu>,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
    ) -> Result<Self, Error> {
        let allocation = gpu.allocator.borrow_mut().allocate(&AllocationCreateDesc {
            name: "",
            requirements,
            location,
            // Only images are kept out of the processor's reach.
            linear: location != MemoryLocation::GpuOnly,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?;
        Ok(Self(allocation, Rc::clone(gpu)))
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let _ = self.1.allocator.borrow_mut().free(std::mem::take(&mut self.0));
    }
}

/// Bytes that both the processor and the device can reach.
pub(super) struct Buffer {
    pub(super) raw: Owned<vk::Buffer>,
    memory: Memory,
    pub(super) size: usize,
}

impl Buffer {
    pub(super) fn new(gpu: &Rc<Gpu>, size: usize, location: MemoryLocation) -> Result<Self, Error> {
        use vk::BufferUsageFlags as Use;
        let usage = Use::VERTEX_BUFFER | Use::INDEX_BUFFER | Use::TRANSFER_SRC | Use::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size.max(4) as u64).usage(usage);
        // SAFETY: the buffer is new, and its memory is what it asked for.
        unsafe {
            let raw = gpu.own(gpu.device.create_buffer(&info, None)?, Device::destroy_buffer);
            let needs = gpu.device.get_buffer_memory_requirements(raw.handle);
            let memory = Memory::new(gpu, needs, location)?;
            gpu.device.bind_buffer_memory(raw.handle, memory.0.memory(), memory.0.offset())?;
            Ok(Self { raw, memory, size })
        }
    }

    /// A buffer that holds `parts`, one after another.
    pub(super) fn of(gpu: &Rc<Gpu>, parts: &[&[u8]]) -> Result<Self, Error> {
        let size = parts.iter().map(|part| part.len()).sum();
        let mut buffer = Self::new(gpu, size, MemoryLocation::CpuToGpu)?;
        buffer.write(parts);
        Ok(buffer)
    }

    pub(super) fn write(&mut self, parts: &[&[u8]]) {
        let mut rest = self.bytes();
        for part in parts {
            rest.split_off_mut(..part.len()).expect("the parts fit").copy_from_slice(part);
        }
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory.0.mapped_slice_mut().expect("buffers are mapped")[..self.size]
    }
}

pub(super) struct Image {
    pub(super) view: Owned<vk::ImageView>,
    pub(super) raw: Owned<vk::Image>,
    _memory: Memory,
}

impl Image {
    pub(super) fn new(
        gpu: &Rc<Gpu>,
        size: vk::Extent2D,
        format: vk::Format,
        samples: vk::SampleCountFlags,
        usage: vk::ImageUsageFlags,
    ) -> Result<Self, Error> {
        if size.width.max(size.height) > gpu.longest_side {
            return Err(Error::TooLarge(gpu.longest_side));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(size.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(samples)
            .usage(usage);
        // SAFETY: the image is new and within the device's limits, and its memory is what it
        // asked for.
        unsafe {
            let raw = gpu.own(gpu.device.create_image(&info, None)?, Device::destroy_image);
            let needs = gpu.device.get_image_memory_requirements(raw.handle);
            let memory = Memory::new(gpu, needs, MemoryLocation::GpuOnly)?;
            gpu.device.bind_image_memory(raw.handle, memory.0.memory(), memory.0.offset())?;
            Ok(Self { view: view_of(gpu, raw.handle, format)?, raw, _memory: memory })
        }
    }
}

/// # Safety
/// The image has this format, and outlives every use of the view.
pub(super) unsafe fn view_of(
    gpu: &Rc<Gpu>,
    image: vk::Image,
    format: vk::Format,
) -> Result<Owned<vk::ImageView>, Error> {
    let info = vk::ImageViewCreateInfo::default()
        .image(image)
        .view_type(vk::ImageViewType::TYPE_2D)
        .format(format)
        .subresource_range(WHOLE_IMAGE);
    // SAFETY: the caller vouches for the image, and the view is new.
    Ok(unsafe { gpu.own(gpu.device.create_image_view(&info, None)?, Device::destroy_image_view) })
}

/// A copy between a tightly packed buffer and part of an image.
pub(super) fn region([x, y]: [u32; 2], size: vk::Extent2D) -> vk::BufferImageCopy {
    let layers = vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .layer_count(1);
    vk::BufferImageCopy::default()
        .image_subresource(layers)
        .image_offset(vk::Offset3D { x: x as i32, y: y as i32, z: 0 })
        .image_extent(size.into())
}
