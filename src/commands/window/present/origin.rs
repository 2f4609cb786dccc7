//! Where a session's world comes from, for the window to show and the home folder to remember.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use basemap::Layers;
use client::{BUILT_IN_SEED, Launched, Viewer};
use game_loop::{Home, Label, SharedLabel, Unfinished};
use replay::Scenery;

use super::home_region;
use super::keeper::{self, Keeper, encoding_of, text_of};
use crate::commands::window::{remembered, title};

#[derive(Default)]
pub(super) struct Origin {
    pub(super) title: String,
    /// The archives that go with it.
    pub(super) layers: Layers,
    /// How it was last shown.
    pub(super) scenery: Option<Scenery>,
    /// What of that is missing.
    pub(super) notes: Vec<String>,
    pub(super) file: Option<PathBuf>,
    /// Whether it may hold edits that are in no file of the user's.
    pub(super) is_edited: bool,
    /// Whether it is only to lie behind the start screen.
    pub(super) is_backdrop: bool,
    pub(super) continues: Option<Unfinished>,
}

impl Origin {
    pub(super) fn titled(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    /// `given` are the archives that flags name.
    pub(super) fn file(path: &Path, given: Layers) -> Self {
        let ((layers, notes), scenery) =
            (remembered::layers(path, given), remembered::scenery_of(path));
        Self { layers, scenery, notes, file: Some(path.to_owned()), ..Self::titled(&title(path)) }
    }

    pub(super) fn in_region(seed: u64) -> Self {
        let title =
            if seed == BUILT_IN_SEED { "The region".to_owned() } else { format!("Region {seed}") };
        Self { layers: home_region::layers(seed), title, ..Self::default() }
    }

    pub(super) fn continuing(game: Unfinished) -> Self {
        let Label { title, map, population, heights, heights_encoding, scenery, .. } =
            game.label().clone();
        let paths = [map, population, heights];
        let missing = paths.iter().flatten().filter(|path| !Path::new(path).is_file());
        let notes = missing
            .map(|path| format!("{path} is gone; choose it again on the Map page"))
            .collect();
        let [map, population, heights] =
            paths.map(|it| it.map(PathBuf::from).filter(|it| it.is_file()));
        let heights_encoding = remembered::encoding_named(heights_encoding.as_deref());
        Self {
            title,
            layers: Layers { map, population, heights, heights_encoding },
            scenery,
            notes,
            file: game.file(),
            is_edited: game.is_unsaved(),
            is_backdrop: false,
            continues: Some(game),
        }
    }

    pub(super) fn label(&self) -> SharedLabel {
        SharedLabel::new(Label {
            title: self.title.clone(),
            map: text_of(&self.layers.map),
            population: text_of(&self.layers.population),
            heights: text_of(&self.layers.heights),
            heights_encoding: encoding_of(&self.layers),
            scenery: self.scenery.clone(),
            is_edited: self.is_edited,
            is_backdrop: self.is_backdrop,
            ..Label::default()
        })
    }

    /// Hands a session to the window, with the label that it was started under.
    pub(super) fn launch(self, session: Viewer, label: SharedLabel) -> Launched {
        let Scenery { camera, map, .. } = self.scenery.unwrap_or_default();
        Launched {
            aim: camera.map(keeper::aim).unwrap_or_default(),
            has_own_map: map.is_some() && self.layers.map.is_some(),
            notes: self.notes,
            keeper: Arc::new(Keeper::new(label, self.file)),
            session: session.on(self.layers),
        }
    }

    /// The same for play alone, where Ctrl+S writes over the world's file, unless that is one
    /// that Interlock may delete.
    pub(super) fn launch_alone(self, session: Viewer, label: SharedLabel) -> Launched {
        let is_automatic = |file: &PathBuf| Home::find().is_ok_and(|home| home.is_automatic(file));
        let session = session
            .opened_from(self.file.clone().filter(|it| !is_automatic(it)))
            .unsaved(self.is_edited && self.continues.is_some());
        self.launch(session, label)
    }
}
