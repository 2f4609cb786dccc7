//! Draws a [`Picture`](crate::picture::Picture) with Vulkan 1.1, to a window or to memory.
//!
//! One frame is in flight at a time, and each begins by waiting for the last. So whatever is
//! written or freed between that wait and the next submission is not in use.
//!
//! `gpu` owns the device. The `renderer` brings `uploads` up to date and records a `pass` with the
//! `pipelines`, into the `screen` or an `offscreen` image.
#![allow(unsafe_code)]

mod gpu;
mod memory;
mod offscreen;
mod pass;
mod pipelines;
mod renderer;
mod screen;
mod shaders;
mod uploads;

pub(crate) use gpu::Cards;
pub(crate) use offscreen::Offscreen;
pub(crate) use screen::Screen;
