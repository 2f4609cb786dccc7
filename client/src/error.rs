//! Why there is no window or no picture.

use std::fmt::Display;

/// Why there is no window or no picture.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nowhere to put a window.
    #[error("there is no display to open a window on ({0})")]
    NoDisplay(String),
    /// Vulkan is missing, or has no usable device.
    #[error(
        "no Vulkan driver was found ({0}). Install your graphics card's driver, or on Debian and \
         Ubuntu the packages libvulkan1 and mesa-vulkan-drivers, which also work with no card"
    )]
    NoVulkan(String),
    /// The device refused or failed.
    #[error("Vulkan failed: {0}")]
    Vulkan(#[from] ash::vk::Result),
    /// The device has no memory left.
    #[error("Vulkan failed: {0}")]
    Memory(#[from] gpu_allocator::AllocationError),
    /// An image is past the device's limit.
    #[error("this device draws pictures of at most {0} pixels a side")]
    TooLarge(u32),
    /// The device or the window's surface was lost, and could not be had again.
    #[error(
        "the graphics device was lost and did not come back ({0}); the next start offers to continue"
    )]
    DeviceLost(Box<Self>),
    /// The simulation panicked.
    #[error("the simulation crashed; the next start offers to continue from just before")]
    Crashed,
    /// The map was refused.
    #[error("cannot use the map {0}")]
    Map(#[from] basemap::ArchiveError),
    /// The style was refused.
    #[error("cannot use the style {0}")]
    Style(#[from] basemap::StyleError),
}

impl Error {
    /// Whether a new device and surface may mend it.
    pub(crate) fn is_loss(&self) -> bool {
        use ash::vk::Result as Code;
        matches!(self, Self::Vulkan(Code::ERROR_DEVICE_LOST | Code::ERROR_SURFACE_LOST_KHR))
    }

    pub(crate) fn no_vulkan(cause: impl Display) -> Self {
        Self::NoVulkan(cause.to_string())
    }
}
