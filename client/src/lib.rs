//! The window: SDL3, a Vulkan renderer and panels.
//!
//! A [`Viewer`] runs a world on a thread of its own, where a [`Feed`] copies out what is to be
//! seen. The window draws from those copies and can only send orders back. [`render`] draws the
//! same picture with no window.
//!
//! In one frame, `window` takes input and the `viewer`'s latest snapshot, runs the `panels` and the
//! editor in `building`, has `picture` turn `railway` and `ground` into triangles, and gives those
//! to `vulkan`. `demand` works out the overlays. The player's `settings` are in force throughout.

mod background_task;
mod building;
mod camera;
mod demand;
mod error;
mod focus;
mod fonts;
mod ground;
mod panels;
mod picture;
mod place_names;
mod railway;
mod settings;
mod start;
mod still;
mod text;
mod viewer;
mod vulkan;
mod waker;
mod window;

pub use error::Error;
pub use ground::{Ground, Look};
pub use panels::GameSearch;
pub use settings::SettingsFile;
pub use start::{BUILT_IN_SEED, Start};
pub use still::{Still, Viewpoint, render};
pub use viewer::{Feed, Viewer};
pub use window::{Bookmark, Closing, Keeper, Launched, Launcher, Opening, Past, Window};
