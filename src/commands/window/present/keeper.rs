//! Keeping how a world is shown: in its saves, in its game's folder and among the recent files.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use basemap::Layers;
use client::{Bookmark, Viewpoint};
use game_loop::session::save_world;
use game_loop::{Home, SharedLabel};
use replay::{Camera, MapFile};
use sim_deterministic::World;

use crate::commands::window::remembered::ENCODINGS;
use crate::terminal::Terminal;

const PER_DEGREE: f64 = 1e7;
const PER_ZOOM: f64 = 1e3;

pub(super) fn aim(camera: Camera) -> Viewpoint {
    let [north, east] = [camera.latitude, camera.longitude].map(|it| f64::from(it) / PER_DEGREE);
    Viewpoint { center: Some((north, east)), zoom: Some(f64::from(camera.zoom) / PER_ZOOM) }
}

pub(super) fn text_of(path: &Option<PathBuf>) -> Option<String> {
    std::path::absolute(path.as_ref()?).ok()?.into_os_string().into_string().ok()
}

pub(super) fn encoding_of(layers: &Layers) -> Option<String> {
    ENCODINGS.into_iter().find(|it| layers.heights_encoding == Some(it.0)).map(|it| it.1.to_owned())
}

pub(super) struct Keeper {
    label: SharedLabel,
    /// The file that the world came from.
    source: Option<PathBuf>,
    /// The archives as they last were, once the world has been shown.
    layers: Mutex<Option<Layers>>,
}

fn remember_world(path: &Path) {
    let home = Home::find().ok().filter(|home| !home.is_automatic(path));
    home.iter().for_each(|home| home.remember_world(path));
}

fn remember_map(path: &Path) -> Option<MapFile> {
    Home::find().map_or_else(|_| MapFile::of(path), |home| home.remember_map(path))
}

impl Keeper {
    pub(super) fn new(label: SharedLabel, source: Option<PathBuf>) -> Self {
        Self { label, source, layers: Mutex::default() }
    }

    /// A layer that is not open stays as the save named it, since it may only have been moved.
    fn mark_layers(&self, layers: &Layers) {
        let paths = [&layers.map, &layers.population, &layers.heights];
        let [map, population, heights] = paths.map(|path| remember_map(path.as_ref()?));
        self.label.with(|label| {
            [label.map, label.population, label.heights] = paths.map(text_of);
            label.heights_encoding = encoding_of(layers);
            let scenery = label.scenery.get_or_insert_default();
            if heights.is_some() {
                (scenery.heights, scenery.heights_encoding) = (heights, encoding_of(layers));
            }
            scenery.map = map.or(scenery.map.take());
            scenery.population = population.or(scenery.population.take());
        });
    }
}

impl client::Keeper for Keeper {
    fn mark(&self, Bookmark { title, file, is_saved, layers, center, zoom }: &Bookmark) {
        let before =
            self.layers.lock().unwrap_or_else(PoisonError::into_inner).replace(layers.clone());
        if before.is_none() {
            self.source.iter().for_each(|path| remember_world(path));
        }
        if before.as_ref() != Some(layers) {
            self.mark_layers(layers);
        }
        let [latitude, longitude] = [center.0, center.1].map(|it| (it * PER_DEGREE).round() as i32);
        let camera = Camera { latitude, longitude, zoom: (zoom * PER_ZOOM).round() as u16 };
        self.label.with(|label| {
            (label.title, label.file, label.is_saved) = (title.clone(), text_of(file), *is_saved);
            label.scenery.get_or_insert_default().camera = Some(camera);
        });
    }

    fn save(&self, world: &mut World, path: &Path) -> Result<(), String> {
        let scenery = self.label.with(|label| label.scenery.clone());
        let saved = save_world(world, scenery.as_ref(), path, &mut Terminal::default());
        saved.map(|()| remember_world(path)).map_err(|error| error.to_string())
    }
}
