//! Choosing a device, and owning what is made on it.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::ffi::CString;
use std::ops::Deref;
use std::rc::Rc;

use ash::{khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};
use sdl3::video::Window;

use crate::Error;

/// The names of the graphics cards that can draw.
#[derive(Clone, Default)]
pub(crate) struct Cards {
    pub(crate) all: Vec<String>,
    pub(crate) in_use: String,
}

/// A device that can draw and show, and its family of queues for that.
#[derive(Clone)]
struct Card {
    physical: vk::PhysicalDevice,
    family: u32,
    kind: vk::PhysicalDeviceType,
    name: String,
}

pub(super) struct Instance {
    pub(super) raw: ash::Instance,
    pub(super) surfaces: khr::surface::Instance,
    /// Null when drawing to memory.
    pub(super) surface: vk::SurfaceKHR,
    /// The surface and the instance must not outlive these.
    _window: Option<Window>,
    _entry: ash::Entry,
}

impl Instance {
    fn new(window: Option<&Window>) -> Result<Self, Error> {
        // SAFETY: the system's Vulkan loader is made to be loaded, and is kept until the end.
        let entry = unsafe { ash::Entry::load() }.map_err(Error::no_vulkan)?;
        let names = window.map(Window::vulkan_instance_extensions).transpose();
        let names = names.map_err(Error::no_vulkan)?.into_iter().flatten();
        let names: Vec<CString> = names.filter_map(|name| CString::new(name).ok()).collect();
        let pointers: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let program = vk::ApplicationInfo::default()
            .application_name(c"Interlock")
            .api_version(vk::API_VERSION_1_1);
        // SDL asks for this where Vulkan is translated, as on macOS.
        let is_translated = names.iter().any(|name| **name == *khr::portability_enumeration::NAME);
        let mut info = vk::InstanceCreateInfo::default()
            .application_info(&program)
            .enabled_extension_names(&pointers);
        if is_translated {
            info.flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        // SAFETY: all that `info` points to outlives the call.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(Error::no_vulkan)?;
        let mut instance = Self {
            surfaces: khr::surface::Instance::new(&entry, &raw),
            raw,
            surface: vk::SurfaceKHR::null(),
            _window: window.cloned(),
            _entry: entry,
        };
        if let Some(window) = window {
            let handle = vk::Handle::as_raw(instance.raw.handle()) as sdl3::video::VkInstance;
            // SAFETY: the instance has the extensions that this window asked for.
            let surface = unsafe { window.vulkan_create_surface(handle) };
            instance.surface = vk::Handle::from_raw(surface.map_err(Error::no_vulkan)? as u64);
        }
        Ok(instance)
    }

    /// From the fastest kind.
    fn cards(&self) -> Result<Vec<Card>, Error> {
        use vk::PhysicalDeviceType as Type;
        // SAFETY: these are queries about handles that this instance gave out.
        unsafe {
            let usable = |device| {
                let properties = self.raw.get_physical_device_properties(device);
                let families = self.raw.get_physical_device_queue_family_properties(device);
                let can_show = |family| {
                    self.surface == vk::SurfaceKHR::null()
                        || (self.surfaces)
                            .get_physical_device_surface_support(device, family, self.surface)
                            .unwrap_or(false)
                };
                let (family, _) = (0..).zip(families).find(|(index, family)| {
                    family.queue_flags.contains(vk::QueueFlags::GRAPHICS) && can_show(*index)
                })?;
                let name =
                    properties.device_name_as_c_str().ok()?.to_string_lossy().trim().to_owned();
                let card = Card { physical: device, family, kind: properties.device_type, name };
                (properties.api_version >= vk::API_VERSION_1_1).then_some(card)
            };
            let devices = self.raw.enumerate_physical_devices().map_err(Error::no_vulkan)?;
            let kinds = [Type::VIRTUAL_GPU, Type::INTEGRATED_GPU, Type::DISCRETE_GPU];
            let mut cards: Vec<Card> = devices.into_iter().filter_map(usable).collect();
            cards.sort_by_key(|card| Reverse(kinds.iter().position(|&kind| kind == card.kind)));
            Ok(cards)
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device, and so the swapchain, went first.
        unsafe {
            if self.surface != vk::SurfaceKHR::null() {
                self.surfaces.destroy_surface(self.surface, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

pub(super) struct Device(ash::Device);

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: everything made on the device holds the `Gpu`, so all of that has gone.
        unsafe { self.0.destroy_device(None) }
    }
}

/// A device and its one queue. The fields are dropped in this order.
pub(super) struct Gpu {
    pub(super) allocator: RefCell<Allocator>,
    pub(super) device: Device,
    pub(super) instance: Instance,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) family: u32,
    pub(super) queue: vk::Queue,
    pub(super) cards: Cards,
    pub(super) is_software: bool,
    /// The longest side of an image.
    pub(super) longest_side: u32,
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);

impl Gpu {
    /// For a window, on the card of this name if there is one, or else for drawing to memory.
    pub(super) fn new(screen: Option<(&Window, &str)>) -> Result<Rc<Self>, Error> {
        let (window, wanted) = screen.unzip();
        let instance = Instance::new(window)?;
        let cards = instance.cards()?;
        let card = cards.iter().find(|card| Some(card.name.as_str()) == wanted).or(cards.first());
        let Card { physical, family, kind, name } = (card.cloned())
            .ok_or_else(|| Error::no_vulkan("no device can draw here with Vulkan 1.1"))?;
        // SAFETY: the device and the family are this instance's, and only extensions that the
        // device has are asked for: one that can show on a surface has swapchains.
        let (device, queue, limits) = unsafe {
            let offered = instance.raw.enumerate_device_extension_properties(physical)?;
            let subset = khr::portability_subset::NAME;
            let is_subset = offered.iter().any(|it| it.extension_name_as_c_str() == Ok(subset));
            let names = [window.map(|_| khr::swapchain::NAME), is_subset.then_some(subset)];
            let names: Vec<_> = names.into_iter().flatten().map(|name| name.as_ptr()).collect();
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&names);
            let device = Device(instance.raw.create_device(physical, &info, None)?);
            let queue = device.get_device_queue(family, 0);
            (device, queue, instance.raw.get_physical_device_properties(physical).limits)
        };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.0.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(32 << 20, 32 << 20),
        })?;
        Ok(Rc::new(Self {
            allocator: RefCell::new(allocator),
            device,
            instance,
            physical,
            family,
            queue,
            cards: Cards { all: cards.into_iter().map(|card| card.name).collect(), in_use: name },
            is_software: kind == vk::PhysicalDeviceType::CPU,
            longest_side: (limits.max_image_dimension2_d)
                .min(limits.max_framebuffer_width)
                .min(limits.max_framebuffer_height),
        }))
    }

    /// Takes charge of a handle.
    ///
    /// # Safety
    /// It was made on this device, nothing else destroys it, and `destroy` is for its type.
    pub(super) unsafe fn own<T: Copy>(self: &Rc<Self>, handle: T, destroy: Destroy<T>) -> Owned<T> {
        Owned { handle, destroy, gpu: Rc::clone(self) }
    }

    pub(super) fn wait_until_idle(&self) {
        // SAFETY: only this thread uses the queue. A device that is lost is as idle as it gets.
        let _ = unsafe { self.device.device_wait_idle() };
    }
}

/// A handle that is destroyed when it is dropped.
pub(super) struct Owned<T: Copy> {
    pub(super) handle: T,
    destroy: Destroy<T>,
    pub(super) gpu: Rc<Gpu>,
}

impl<T: Copy> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: `Gpu::own` was promised this, and things are dropped only between frames.
        unsafe { (self.destroy)(&self.gpu.device, self.handle, None) }
    }
}
