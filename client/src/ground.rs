//! What the railway is drawn on: a map in a style, or plain ground.

use std::path::{Path, PathBuf};

use basemap::{Archive, Basemap, Heights, Layers, Population, Style, StyleWatcher, Theme};
use editor_predictor::Land;
use egui::Color32;

use crate::Error;
use crate::waker::Waker;

const HEAT_BYTES: usize = 32 << 20;

/// How the ground is to look.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// The archives that the player has named. They come before those that go with a world.
    pub layers: Layers,
    /// Draws the population layer over the map.
    pub shows_population: bool,
    /// A stylesheet's file, or the name of a built-in style.
    pub style: Option<PathBuf>,
    /// Whether the ground is dark, unless a style says. By default only plain ground is.
    pub is_dark: Option<bool>,
    /// Draws track over the whole map, whatever its depth.
    pub tracks_on_top: bool,
}

/// A map and a style that have been opened, or plain ground.
pub struct Ground {
    pub(crate) map: Option<Basemap>,
    /// The population layer, as colours.
    pub(crate) heat: Option<Basemap>,
    heights: Option<Heights>,
    /// The archives that go with the world, and those that are open.
    brought: Layers,
    opened: Layers,
    pub(crate) look: Look,
    /// The style that was asked for, as it last was without a fault.
    chosen: Option<Style>,
    watcher: Option<StyleWatcher>,
    /// What is wrong with the style's file as it is now.
    pub(crate) style_fault: Option<String>,
    pub(crate) waker: Waker,
    /// It rises whenever a layer or the style changes.
    pub(crate) edition: u64,
}

impl Ground {
    /// Opens the map and the style, and watches the style's file.
    pub fn open(look: Look) -> Result<Self, Error> {
        let waker = Waker::default();
        let (mut chosen, mut watcher) = (None, None);
        if let Some(style) = &look.style {
            chosen = style.to_str().and_then(Style::built_in);
            if chosen.is_none() {
                (watcher, chosen) = Some(StyleWatcher::open(style, waker.callback())?).unzip();
            }
        }
        let (map, heat, heights, brought, opened) = Default::default();
        let mut ground = Self {
            map,
            heat,
            heights,
            brought,
            opened,
            look,
            chosen,
            watcher,
            style_fault: None,
            waker,
            edition: 0,
        };
        ground.lay(ground.look.layers.clone())?;
        Ok(ground)
    }

    /// Opens all of these, or else changes nothing.
    fn lay(&mut self, layers: Layers) -> Result<(), Error> {
        if layers == self.opened {
            return Ok(());
        }
        let archive = layers.map.as_ref().map(Archive::open).transpose()?;
        let population = layers.population.as_ref().map(Population::open).transpose()?;
        self.heights = layers.open_heights()?;
        self.heat = population.map(|it| it.heat_map(HEAT_BYTES, self.waker.callback()));
        if layers.map != self.opened.map {
            self.map = archive.map(|archive| {
                let style = self.style_for(&archive);
                Basemap::new(archive, style, Basemap::CACHE_BYTES, self.waker.callback())
            });
        }
        (self.opened, self.edition) = (layers, self.edition + 1);
        Ok(())
    }

    /// Takes up the archives that go with a world, where the player has named none.
    pub fn bring(&mut self, layers: Layers) -> Result<(), Error> {
        self.lay(self.look.layers.clone().or(layers.clone()))?;
        self.brought = layers;
        Ok(())
    }

    /// Takes up an archive as whichever layer it is.
    pub(crate) fn choose(&mut self, path: PathBuf) -> Result<(), Error> {
        let chosen = Layers::of_file(path)?;
        let is_population = chosen.population.is_some();
        let named = chosen.or(self.look.layers.clone());
        self.lay(named.clone().or(self.brought.clone()))?;
        self.look.layers = named;
        self.look.shows_population |= is_population;
        Ok(())
    }

    /// The layers, for an editor to read.
    pub(crate) fn land(&self) -> Land {
        Land::of(
            self.map.as_ref().map(|map| (map.archive().clone(), map.style().clone())),
            self.heights.clone(),
            self.opened.population.as_ref().and_then(|path| Population::open(path).ok()),
        )
    }

    /// The file of the population layer.
    pub(crate) fn population(&self) -> Option<&Path> {
        self.opened.population.as_deref()
    }

    fn style_for(&self, archive: &Archive) -> Style {
        let theme = if self.look.is_dark == Some(true) { Theme::Dark } else { Theme::Light };
        self.chosen.clone().unwrap_or_else(|| Style::for_archive(archive, theme))
    }

    fn restyle(&mut self) {
        if let Some(style) = self.map.as_ref().map(|map| self.style_for(map.archive()))
            && let Some(map) = &mut self.map
        {
            map.set_style(style);
            self.edition += 1;
        }
    }

    pub(crate) fn is_dark(&self) -> bool {
        match &self.chosen {
            Some(style) => style.theme() == Theme::Dark,
            None => self.look.is_dark.unwrap_or(self.map.is_none()),
        }
    }

    pub(crate) fn set_dark(&mut self, is_dark: bool) {
        self.look.is_dark = Some(is_dark);
        self.restyle();
    }

    /// The colour where there is no map.
    pub(crate) fn plain_colour(&self) -> Color32 {
        match self.chosen.as_ref().map(Style::background) {
            Some([red, green, blue, _]) => Color32::from_rgb(red, green, blue),
            None if self.is_dark() => Color32::from_rgb(0x1a, 0x23, 0x30),
            None => Color32::from_rgb(0xf1, 0xef, 0xe9),
        }
    }

    pub(crate) fn attribution(&self) -> &str {
        self.map.as_ref().map_or("", |map| map.archive().attribution())
    }

    /// Takes up a style whose file has changed. Returns any new warnings.
    pub(crate) fn update(&mut self) -> Vec<String> {
        let mut warnings = self.map.as_mut().map(Basemap::take_warnings).unwrap_or_default();
        warnings.extend(self.heat.iter_mut().flat_map(Basemap::take_warnings));
        warnings.extend(self.heights.iter().flat_map(|it| it.archive().take_warnings()));
        match self.watcher.as_mut().and_then(StyleWatcher::poll) {
            Some(Ok(style)) => {
                (self.chosen, self.style_fault) = (Some(style), None);
                self.restyle();
            }
            Some(Err(fault)) => {
                warnings.push(format!("keeping the last good style: {fault}"));
                self.style_fault = Some(fault.to_string());
            }
            None => {}
        }
        warnings
    }
}
