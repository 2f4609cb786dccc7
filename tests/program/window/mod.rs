//! The real window on a virtual display, and pictures, under Vulkan's validation layers.

mod co_op;
mod corpus;
mod desktop;
mod driving;
mod first_line;
mod layers;
mod pictures;
mod recovery;
