//! Map tiles, styles, meshes and queries, with no GPU.
//!
//! An `archive` gives a tile's bytes, `decode` its features, and `mesh` its triangles in a `style`.
//! `map` runs that on threads for each view and gives a `scene`, whose names `label` places.
//! `grid`, `colliders`, `towns` and `toponyms` answer the editor's questions about the ground.
//!
//! ```no_run
//! use basemap::{Archive, Basemap, Labeller, Mercator, Style, Theme, View};
//!
//! let archive = Archive::open("paris.pmtiles")?;
//! let style = Style::for_archive(&archive, Theme::Light);
//! let mut map = Basemap::new(archive, style, Basemap::CACHE_BYTES, || { /* Wake the window. */ });
//! let mut labeller = Labeller::default();
//!
//! // For each picture:
//! let center = Mercator::from_degrees(48.88, 2.33);
//! let scene = map.scene(View { center, zoom: 14.5, size: [1280.0, 720.0] });
//! for (tile, batch) in scene.batches() {
//!     // Draw the tracks whose `scene.tracks_step(depth) <= batch.step`, and then the batch.
//! }
//! let measure = |text: &str, size: f32| [text.len() as f32 * size / 2.0, size];
//! let labels = labeller.place(&scene, &[], measure);
//! # Ok::<(), basemap::ArchiveError>(())
//! ```

mod archive;
mod colliders;
mod decode;
mod geometry;
mod grid;
mod label;
mod layers;
mod map;
mod mesh;
mod place;
mod scene;
mod style;
mod toponyms;
mod towns;

pub use archive::{Archive, ArchiveError, Format};
pub use colliders::{Colliders, Crossing, Obstacle, PathTooLong};
pub use grid::{HeightEncoding, Heights, Population};
pub use label::{Label, Labeller, PlacedLabel};
pub use layers::Layers;
pub use map::Basemap;
pub use place::{Mercator, Rect, TileId, View};
pub use scene::{Batch, Image, Mesh, PlacedTile, Scene, Vertex, Zooms};
pub use style::{Color, Style, StyleError, StyleWatcher, Theme};
pub use toponyms::{Toponym, Toponyms};
pub use towns::{Town, TownKind, Towns};
