//! The real window on a virtual display, and pictures, under Vulkan's validation layers.

mod city;
mod co_op;
mod corpus;
mod desktop;
mod driving;
mod first_line;
mod habits;
mod layers;
mod layouts;
mod new_line;
mod operating;
mod pictures;
mod recovery;
mod tutorial;
mod wayland;
