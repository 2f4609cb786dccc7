//! The settled interface of the parts that are still being written.
#![allow(unused_variables, dead_code)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{Mercator, Rect, Scene, View, Zooms};

/// Red, green and blue in sRGB, and alpha, not premultiplied.
pub type Color = [u8; 4];

/// Why an archive was refused. It names the file.
#[derive(Debug, thiserror::Error)]
#[error("{path}: {cause}")]
pub struct ArchiveError {
    path: PathBuf,
    cause: String,
}

/// A PMTiles file, read on demand. Clones share the open file.
#[derive(Clone, Debug)]
pub struct Archive(());

impl Archive {
    /// Reads the header, the root directory and the metadata, and no tile.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ArchiveError> {
        Err(ArchiveError { path: path.as_ref().into(), cause: "maps cannot be read yet".into() })
    }

    /// Whom to credit, as one line of plain text. It may be empty.
    pub fn attribution(&self) -> &str {
        ""
    }

    /// The centre and zoom at which the archive suggests starting.
    pub fn start(&self) -> (Mercator, f64) {
        (Mercator::default(), 0.0)
    }
}

/// Light or dark ground.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    /// For daylight.
    #[default]
    Light,
    /// For a dark room.
    Dark,
}

/// Why a style was refused: the file if there is one, the line and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StyleError(String);

/// A stylesheet. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Style(());

impl Style {
    /// The names that [`Style::built_in`] knows.
    pub const BUILT_IN: &[&str] = &[];

    /// Reads a stylesheet's text.
    pub fn parse(text: &str) -> Result<Self, StyleError> {
        Ok(Self(()))
    }

    /// Reads a stylesheet's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, StyleError> {
        Ok(Self(()))
    }

    /// A style that is built into the program, such as `openmaptiles-dark`.
    pub fn built_in(name: &str) -> Option<Self> {
        None
    }

    /// The built-in style that suits an archive's layers.
    pub fn for_archive(archive: &Archive, theme: Theme) -> Self {
        Self(())
    }

    /// The colour of the ground.
    pub fn background(&self) -> Color {
        [244, 242, 237, 255]
    }

    /// Whether the ground is light or dark, for choosing colours that stand out on it.
    pub fn theme(&self) -> Theme {
        Theme::Light
    }
}

/// Watches a stylesheet's file from a thread of its own, until it is dropped.
pub struct StyleWatcher(());

impl StyleWatcher {
    /// Loads the file, and from then on calls `wake` whenever it has changed.
    pub fn open(
        path: impl AsRef<Path>,
        wake: impl Fn() + Send + 'static,
    ) -> Result<(Self, Style), StyleError> {
        Ok((Self(()), Style(())))
    }

    /// What the latest change gave, once. After an error, show it and keep the style in use.
    pub fn poll(&mut self) -> Option<Result<Style, StyleError>> {
        None
    }
}

/// An archive drawn in a style, with the threads that mesh its tiles and a cache of the results.
pub struct Basemap(Archive, Style);

impl Basemap {
    /// A cache size that suits a desktop.
    pub const CACHE_BYTES: usize = 256 << 20;

    /// Starts the threads. One of them calls `wake` whenever a scene would now be different.
    pub fn new(
        archive: Archive,
        style: Style,
        cache_bytes: usize,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self(archive, style)
    }

    /// The archive being drawn.
    pub fn archive(&self) -> &Archive {
        &self.0
    }

    /// The style in use.
    pub fn style(&self) -> &Style {
        &self.1
    }

    /// Changes the style. Old meshes stand in until new ones are ready.
    pub fn set_style(&mut self, style: Style) {
        self.1 = style;
    }

    /// What can be drawn now. It asks for what is missing, and never waits.
    pub fn scene(&mut self, view: View) -> Scene {
        let background = self.1.background();
        Scene { view, background, tiles: Vec::new(), complete: true, tracks_steps: [u32::MAX; 7] }
    }

    /// Waits for every tile of a view.
    pub fn complete_scene(&mut self, view: View) -> Scene {
        self.scene(view)
    }

    /// The warnings since the last call, such as one for each damaged tile.
    pub fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }
}

/// A name that may be written on the map.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// One line, or several split by `\n`, each to be centred.
    pub text: Arc<str>,
    /// The middle of the text.
    pub position: Mercator,
    /// Radians clockwise on the screen, about the middle. Text is never upside down.
    pub angle: f32,
    /// Lower ranks are placed first.
    pub rank: u64,
    /// The font's size in pixels.
    pub size: f32,
    /// The colour of the letters.
    pub color: Color,
    /// The colour around the letters.
    pub halo_color: Color,
    /// How far the halo reaches, in pixels.
    pub halo_pixels: f32,
    /// When it may show.
    pub zooms: Zooms,
}

/// A label that has won its place.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedLabel {
    /// What to write, and how.
    pub label: Label,
    /// The pixel of the middle of the text.
    pub center: [f32; 2],
}

/// Chooses labels. Keep it from one picture to the next, so that they hold still while panning.
#[derive(Default)]
pub struct Labeller(());

impl Labeller {
    /// The labels to write, none over another or over `taken`, and no name twice close by.
    /// `measure` gives the width and height in pixels of a text at a font size. Its answers are
    /// remembered.
    pub fn place(
        &mut self,
        scene: &Scene,
        taken: &[Rect],
        measure: impl FnMut(&str, f32) -> [f32; 2],
    ) -> Vec<PlacedLabel> {
        Vec::new()
    }
}
