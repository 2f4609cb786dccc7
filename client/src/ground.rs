//! What the railway is drawn on: a map in a style, or plain ground.

use std::path::{Path, PathBuf};

use basemap::{Archive, Basemap, Style, StyleWatcher, Theme};
use egui::Color32;

use crate::Error;
use crate::waker::Waker;

/// How the ground is to look.
#[derive(Clone, Debug, Default)]
pub struct Look {
    /// A PMTiles archive.
    pub map: Option<PathBuf>,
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
    pub(crate) look: Look,
    /// The style that was asked for, as it last was without a fault.
    chosen: Option<Style>,
    watcher: Option<StyleWatcher>,
    /// What is wrong with the style's file as it is now.
    pub(crate) style_fault: Option<String>,
    pub(crate) waker: Waker,
    /// It rises whenever the map or its style changes.
    pub(crate) edition: u64,
}

impl Ground {
    /// Opens the map and the style, and watches the style's file.
    pub fn open(look: Look) -> Result<Self, Error> {
        let (waker, path) = (Waker::default(), look.map.clone());
        let (mut chosen, mut watcher) = (None, None);
        if let Some(style) = &look.style {
            chosen = style.to_str().and_then(Style::built_in);
            if chosen.is_none() {
                (watcher, chosen) = Some(StyleWatcher::open(style, waker.callback())?).unzip();
            }
        }
        let mut ground =
            Self { map: None, look, chosen, watcher, style_fault: None, waker, edition: 0 };
        path.map(|path| ground.open_map(&path)).transpose()?;
        Ok(ground)
    }

    pub(crate) fn open_map(&mut self, path: &Path) -> Result<(), Error> {
        let archive = Archive::open(path)?;
        self.edition += 1;
        self.look.map = Some(path.to_owned());
        let style = self.style_for(&archive);
        self.map = Some(Basemap::new(archive, style, Basemap::CACHE_BYTES, self.waker.callback()));
        Ok(())
    }

    fn style_for(&self, archive: &Archive) -> Style {
        let theme = if self.is_dark() { Theme::Dark } else { Theme::Light };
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
            None => self.look.is_dark.unwrap_or(self.look.map.is_none()),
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
