//! Where a session's world comes from, for the window to show and the home folder to remember.

use std::path::{Path, PathBuf};

use basemap::{HeightEncoding, Layers};
use client::Viewer;
use game_loop::{Home, Label, Unfinished};

use super::home_region;
use crate::commands::regions;
use crate::commands::window::title;

const ENCODINGS: [(HeightEncoding, &str); 2] =
    [(HeightEncoding::Terrarium, "terrarium"), (HeightEncoding::TerrainRgb, "terrain-rgb")];

#[derive(Default)]
pub(super) struct Origin {
    pub(super) title: String,
    /// The archives that go with it.
    pub(super) layers: Layers,
    pub(super) file: Option<PathBuf>,
    /// Whether it may hold edits that are in no file of the user's.
    pub(super) is_edited: bool,
    pub(super) continues: Option<Unfinished>,
}

impl Origin {
    pub(super) fn titled(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    pub(super) fn file(path: &Path) -> Self {
        Self {
            layers: regions::beside(path),
            file: Some(path.to_owned()),
            ..Self::titled(&title(path))
        }
    }

    pub(super) fn in_region(title: &str) -> Self {
        Self { layers: home_region::layers(), ..Self::titled(title) }
    }

    pub(super) fn unfinished(unfinished: Unfinished) -> Self {
        let Label { title, map, population, heights, heights_encoding, is_edited } =
            unfinished.label().clone();
        let [map, population, heights] =
            [map, population, heights].map(|it| it.map(PathBuf::from).filter(|it| it.is_file()));
        let mut encodings = ENCODINGS.into_iter();
        let heights_encoding =
            encodings.find(|it| heights_encoding.as_deref() == Some(it.1)).map(|it| it.0);
        let layers = Layers { map, population, heights, heights_encoding };
        Self { title, layers, file: None, is_edited, continues: Some(unfinished) }
    }

    pub(super) fn label(&self) -> Label {
        let Layers { map, population, heights, heights_encoding } = &self.layers;
        let [map, population, heights] = [map, population, heights]
            .map(|it| std::path::absolute(it.as_ref()?).ok()?.into_os_string().into_string().ok());
        let mut encodings = ENCODINGS.into_iter();
        let heights_encoding =
            encodings.find(|it| *heights_encoding == Some(it.0)).map(|it| it.1.to_owned());
        Label {
            title: self.title.clone(),
            map,
            population,
            heights,
            heights_encoding,
            is_edited: self.is_edited,
        }
    }

    /// A file that Interlock may delete is not one for Ctrl+S to write to.
    pub(super) fn describe(self, session: Viewer) -> Viewer {
        let is_automatic = |file: &PathBuf| Home::find().is_ok_and(|home| home.is_automatic(file));
        let is_unsaved = self.is_edited && self.continues.is_some();
        session
            .opened_from(self.file.filter(|it| !is_automatic(it)))
            .unsaved(is_unsaved)
            .on(self.layers)
    }
}
