//! The real window on a virtual display, and pictures, under Vulkan's validation layers.

mod desktop;
mod driving;
mod pictures;
